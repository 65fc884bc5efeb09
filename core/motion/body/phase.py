"""The phase of the stride, which the whole body moves to."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Floats
from ...math.filters import padded, running_max, smooth
from ...math.interpolation import lerp, smoothstep
from ...math.planar import cosine
from ..data.gait import Gait
from ..data.profile import GaitShape
from .stance import Stances

_WAKING = 22


@dataclass(frozen=True, eq=False)
class GaitPhase:
    """The rhythm that the whole body moves to."""

    phase: Floats
    """Strides: whole as the left foot lands."""
    stepping: Floats
    """1 while steps follow each other and 0 at rest."""
    since_start: Floats
    """0 on the first frame of a shot, where the body is at rest, and 1 soon after."""
    pace: Floats
    """Speed against the walking speed; about 1 in a run too."""

    def wave(self, peak: Floats | float, lead: int = 0, harmonic: int = 1) -> Floats:
        """A cosine that peaks at a phase, `lead` ticks early to make up for a spring's lag."""
        phase = self.phase
        if lead:
            phase = padded(phase, 0, lead)[lead:]
        return cosine(harmonic * (phase - peak))

    def curve(self, shape: GaitShape, name: str, lead: int = 0, harmonic: int = 1) -> Floats:
        """The wave that a profile gives by `name`_gain and `name`_peak."""
        gain = shape[f"{name}_gain"]
        return gain * self.wave(shape[f"{name}_peak"], lead, harmonic) if gain.any() else gain


def phase_of(gait: Gait, stances: Stances, first: int) -> GaitPhase:
    """`first` is the tick on which the trajectory begins."""
    walked = ~stances.planted & ~np.append(stances.from_jump[1:], False)[stances.row]
    stepping = smooth(running_max(walked.any(axis=0).astype(float), 9), 14)
    pace = lerp(np.minimum(smooth(gait.speed, 12) / gait.params.walk_speed, 1.45), 1.0, gait.run)
    return GaitPhase(
        stances.stride_phase(gait.ticks),
        stepping,
        smoothstep(gait.ticks, first, first + _WAKING),
        pace,
    )
