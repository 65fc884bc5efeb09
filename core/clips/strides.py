"""The stride of a travelling clip: how long it lasts, and when each foot lands and lifts."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..errors import InputError
from ..math.filters import RATE
from ..math.planar import wrap
from ..motion.data.gait import Gait
from ..motion.data.timeline import Strafe
from .clip_solver import ClipSolver
from .spec import GaitSpec

_FASTEST_WALK, _FASTEST = 2.4, 12.0
"""m/s of the reference body. Past the first, a gait that should walk breaks into a run."""
_LONGEST_STEP = 1.35
"""The most by which a stride may be lengthened, to last as long as the other clips of its gait."""
_HURRY = 1.08
"""The most by which a gait's cadence may rise, so that more of its clips last equally long."""
_SOONER_OFF = 0.04
"""The share of a stride by which a walker's foot leaves sooner. Blends sink most at toe-off."""
_FEWEST_FRAMES = 4
_STEADY = 80
"""Ticks at one speed after which the gait has settled."""
_DIRECTIONS = (0, 45, 90, 135, 180)
"""Degrees of travel, for the tables below. They are chosen so that neighbours blend: the hips of
two differ by at most 15 degrees, and no foot is far from where the other clip has it."""
_HIPS = (0, 15, 20, 5, 0)
"""Degrees that the hips turn with the travel."""
_SPREAD = (0, 0.04j, 0.06 + 0.082j, 0.065 + 0.03j, 0)
"""As `Strafe.spread`, going to the left: room for the feet to pass each other."""
_ROLL = (0.9, 0.82, 0.56, 1, 1)
"""The share of their usual angles by which the feet roll. Backwards, the solver has its own."""
_LONGEST_STANCE = (1.02, 0.86, 0.57, 0.52, 0.56)
"""Metres that the body may pass over a foot."""
_CROUCHED_STANCE = 0.35
"""The share less in a full crouch, other than straight ahead."""
_BACKWARD = math.radians(112)
"""The direction past which the feet keep to the lines of a backward walk."""
_ROLLS = ("heel_strike_angle", "heel_lift_angle", "run_heel_lift_angle")
_BANK = math.radians(20)


@dataclass(frozen=True)
class Movement:
    """How a clip travels."""

    gait: GaitSpec
    speed: float
    """m/s."""
    direction: float
    """Degrees to the left."""

    @property
    def way(self) -> complex:
        """The unit x + iy of its direction, for a character that faces -Y."""
        angle = math.radians(self.direction)
        return complex(round(math.sin(angle), 15), -round(math.cos(angle), 15))

    @property
    def strafe(self) -> Strafe | None:
        if not self.way.real:
            return None
        angle, spread = wrap(math.radians(self.direction)), complex(self._of(_SPREAD))
        hips = math.copysign(math.radians(self._of(_HIPS)), angle)
        lanes = angle - math.copysign(math.pi, angle) * (abs(angle) > _BACKWARD)
        return Strafe(hips, lanes, spread if angle > 0 else spread.conjugate())

    @property
    def longest_stance(self) -> float:
        crouch = self.gait.crouch * self._of((0, 1, 1, 1, 1))
        return float(self._of(_LONGEST_STANCE) * (1 - _CROUCHED_STANCE * crouch))

    @property
    def roll(self) -> float:
        return float(self._of(_ROLL))

    def _of(self, table: Sequence[complex]) -> Any:
        return np.interp(abs(math.degrees(wrap(math.radians(self.direction)))), _DIRECTIONS, table)


@dataclass(frozen=True)
class Stride:
    """Two steps, from a landing of the left foot, in the solver's units."""

    movement: Movement
    frames: int
    period: int
    """The ticks that it is solved in."""
    speed: float
    right: float
    """The share of it after which the right foot lands."""
    duties: tuple[float, float]
    """The share of it for which each foot is down."""

    @property
    def frame(self) -> float:
        """Ticks in a frame."""
        return self.period / self.frames

    @property
    def velocity(self) -> complex:
        return self.speed * self.movement.way

    def lands(self, step: int) -> float:
        """The tick of a step, counted from a landing of the left foot."""
        return self.period * (step // 2 + step % 2 * self.right)


def usual_speed(solver: ClipSolver, gait: GaitSpec) -> float:
    """The gait's own m/s, or else the style's at this body's size."""
    params = solver.params
    upright = params.run_speed if gait.run else params.walk_speed
    speed = upright + (min(upright, params.crouch_max_speed) - upright) * gait.crouch
    return gait.speed or round(solver.space.real_speed(speed) * gait.pace, 2)


def breaks_into_run(solver: ClipSolver, movement: Movement) -> bool:
    """Whether it was meant to walk, and is too fast for legs of this length to do so."""
    return not movement.gait.run and solver.space.speed(movement.speed) > _FASTEST_WALK


def strides_for(solver: ClipSolver, family: Sequence[Movement]) -> dict[Movement, Stride]:
    """The stride of the clip that goes most nearly forward, for all that can step as far.

    Any other takes a shorter stride, with its contacts at the same shares of it.
    """
    lead = min(family, key=lambda movement: movement.way.imag)
    gaits = {movement: _steady_gait(solver, movement) for movement in family}
    usual = {one: 2 * RATE / float(it.cadence[_STEADY]) / solver.frame for one, it in gaits.items()}
    duties = gaits[lead].duty[:, _STEADY]
    duties = duties - _SOONER_OFF * (duties > 0.55)

    def longest(movement: Movement) -> int:
        ticks = movement.longest_stance / duties.max() / solver.space.speed(movement.speed) * RATE
        reached = ticks / solver.frame
        return max(int(min(reached, usual[movement] * _LONGEST_STEP)), _FEWEST_FRAMES)

    frames = max(min(round(usual[lead]), longest(lead)), _FEWEST_FRAMES)
    frames = min(frames, *(most for most in map(longest, family) if most * _HURRY >= frames))
    # Feet lift on whole ticks, as they land on them: between two, a contact is blurred.
    period = solver.period(frames)
    left, right = ((np.round(duties * period) + 1e-3) / period).tolist()
    lands = round(float(gaits[lead].shape["step_time"][1, _STEADY]) / 2 * period) / period

    def stride(movement: Movement) -> Stride:
        own = min(frames, longest(movement))
        usual = solver.period(own)
        ticks = min((left * it % 1, it) for it in (usual - 2, usual, usual + 2))[1]
        ticks = period if own == frames else ticks
        speed = solver.space.speed(movement.speed) * own * solver.frame / ticks
        return Stride(movement, own, ticks, speed, lands, (left, right))

    return {movement: stride(movement) for movement in family}


def _steady_gait(solver: ClipSolver, movement: Movement) -> Gait:
    """The gait that the solver would choose at an even speed."""
    speed = solver.space.speed(movement.speed)
    if speed > _FASTEST:
        raise InputError(
            f"{movement.speed:g} m/s is too fast for legs of this length. Use at most "
            f"{solver.space.real_speed(_FASTEST):.3g}, or check the model's scale."
        )
    planner = solver.planner(**gait_parameters(solver, movement))
    timeline = planner.timeline
    timeline.strafe = movement.strafe
    timeline.set_crouch(movement.gait.crouch, -1000)
    timeline.trajectory.extend(
        speed * movement.way * np.arange(1, 2 * _STEADY) / RATE, 0, 0, cruise=speed
    )
    return planner.gait(0, 2 * _STEADY)


def gait_parameters(
    solver: ClipSolver, movement: Movement, banks: bool = False
) -> dict[str, float]:
    """Parameters that keep a brisk walk a walk and a slow run a run."""
    params, speed = solver.params, solver.space.speed(movement.speed)
    changes = {"max_turn_lean": max(params.max_turn_lean, _BANK)} if banks else {}
    if movement.roll < 1:
        changes |= {name: getattr(params, name) * movement.roll for name in _ROLLS}
    if movement.gait.run:
        start = min(params.run_start_speed, 0.95 * speed - params.run_transition)
    else:
        start = max(params.run_start_speed, 1.05 * speed)
    if start != params.run_start_speed and not breaks_into_run(solver, movement):
        changes["run_start_speed"] = start
    return changes
