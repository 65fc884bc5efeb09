"""The gait over a window of ticks: what the footstep stage hands to the body."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Mask
from ...math.interpolation import clamp
from .parameters import Params
from .profile import GaitShape
from .trajectory import TrajectoryWindow


@dataclass(frozen=True, eq=False)
class Gait:
    """Arrays over a window of ticks. Directions are x + iy."""

    ticks: Floats
    params: Params
    travel: TrajectoryWindow
    speed: Floats
    acceleration: Floats
    """As left + i·back of the legs, in m/s²."""
    run: Floats
    """0 walks and 1 runs."""
    sprint: Floats
    """0 at a jog and 1 at a fast run."""
    shape: GaitShape
    carriage: Floats
    """As `run`, for the trunk and arms, which run from the first step of a run to its last."""
    upper: GaitShape
    """The shape for those. Pushing and braking hard make them sprint."""
    care: Floats
    """1 where each step is balanced on its own: slow, backwards, sideways and on stairs."""
    turning: Floats
    """Radians a second of the legs' heading, to the left."""
    crouch: Floats
    climb: Floats
    cadence: Floats
    """Steps a second."""
    duty: Floats
    """(2, ticks): the share of a stride that each foot is down."""
    lead: Floats
    """(2, ticks): the share of a step from a foot's landing until the root is over it."""
    stance_heading: Floats
    """That of the legs, which swivel towards the way they go when the facing is held."""
    lane_heading: Floats
    """That of the two lines along which the feet pass each other. Where it differs, legs cross."""
    backward: Floats
    """1 where it travels backwards."""
    moving: Mask
    """True where either foot's target position or yaw changes by the next tick."""
    half_width: Floats
    """(2, ticks): from the root to each foot's line."""
    places: Floats
    """(2, ticks): where each ankle would stand."""
    yaws: Floats
    """(2, ticks): which way each foot would point."""
    drifts: dict[str, Floats]
    """Seeded low-frequency noise of about ±1 times `variation`."""

    def index(self, ticks: Floats) -> Floats:
        """The nearest samples to some ticks, which may lie outside the window."""
        return np.asarray(np.rint(clamp(ticks - self.ticks[0], 0, len(self.ticks) - 1)).astype(int))
