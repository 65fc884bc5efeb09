"""The pelvis, trunk and arms through a jump. `flight` has the legs."""

import math
from dataclasses import replace

import numpy as np

from ...arrays import Floats
from ...math.filters import RATE
from ...math.interpolation import hermite, lerp, spline
from ..data.context import Context
from ..data.curves import Curves
from ..data.gait import Gait
from ..data.jump import ON_ONE_LEG, ON_TOES, JumpPlan
from ..data.kinematics import SIGNS
from ..data.timeline import Timeline
from ..data.variation import leading_side
from .offsets import Offsets
from .phase import GaitPhase

_STANDING = {
    "lean": (0.0, 1.0, 0.22, 0.1, 0.2, 0.75, 0.0),
    "arm_forward": (0.0, -0.55, 0.45, 0.8, 0.3, 0.35, 0.0),
    "elbow": (0.0, 0.1, 1.05, 1.2, 0.65, 0.85, 0.0),
    "arm_out": (0.0, 0.08, 0.12, 0.3, 0.38, 0.18, 0.0),
}
_RUNNING = {
    "lean": (0.0, 0.1, -0.12, -0.2, 0.02, 0.3, 0.0),
    "arm_forward": (0.0, -0.15, 0.35, 0.6, 0.4, 0.15, 0.0),
    "elbow": (0.0, -0.25, -0.1, -0.55, -0.85, -0.45, 0.0),
    "arm_out": (0.0, 0.05, 0.15, 0.4, 0.45, 0.2, 0.0),
}
"""Radians at the start, the bottom of the dip, take-off, a third and five sixths of the flight,
the bottom of the landing and the end. Arms go back to load, up with the push, out for balance and
forward to catch. A standing jump's lean is for each `_FULL_BOW` metres that the hips dip."""
_FULL_BOW = 0.36
_HIPS_BACK, _PELVIS_SHARE = 0.16, 0.7
"""For each radian of bow: metres that the hips go back to stay balanced, and their own pitch."""
_DRIVE = (0.0, -0.25, 0.75, 1.0, 0.45, -0.1, 0.0)
"""How far the stronger arm leads the other, at the same moments."""
_STANDING_DRIVE = {"arm_forward": 0.11, "elbow": 0.1, "twist": -0.085, "bend": -0.06}
_RUNNING_DRIVE = {"arm_forward": 0.6, "elbow": 0.15, "twist": -0.12, "bend": -0.17}
"""Radians for the left arm's leading. In a run it is the arm opposite the free knee."""
_HARDEST = 38.0
"""m/s² that legs give when they push off or catch a fall."""


def jumps_within(timeline: Timeline, gait: Gait) -> list[JumpPlan]:
    return [j for j in timeline.jumps if j.end > gait.ticks[0] and j.start < gait.ticks[-1]]


def _hip_heights(
    jump: JumpPlan, ticks: Floats, usual: Floats, standing: float, reach: Floats
) -> tuple[slice, Floats]:
    """The ticks that a jump covers and the height of the hips on them.

    `usual` is their height without the jump, and `reach` the most that the planted legs allow.
    """
    contact = ON_ONE_LEG if jump.running else ON_TOES
    before, after = (floor + standing for floor in jump.floors)
    first, last = (min(max(t - ticks[0], 0), len(ticks) - 1) for t in (jump.liftoff, jump.land))
    leave = min(before + contact, reach[math.floor(first)])
    meet = min(after + contact, reach[math.ceil(last)])
    # The arc keeps its apex and its time even where a leg cannot hold the hips as high as planned.
    top = max(before + jump.apex, leave + 0.005, meet + 0.005)
    roots, air = (math.sqrt(top - leave), math.sqrt(top - meet)), jump.land - jump.liftoff
    up, down = (2 * root * sum(roots) / air for root in roots)
    low = min(before - jump.countermovement, leave - _room_to_stop(up))
    lower = min(after - jump.landing_dip, meet - _room_to_stop(down))
    push = min(2 * (leave - low) / up, 0.55 * (jump.liftoff - jump.start))
    catch = min(2 * (meet - lower) / down, 0.45 * (jump.end - jump.land))

    def as_usual(tick: float) -> tuple[float, float, float]:
        early, now, late = np.interp([tick - 1, tick, tick + 1], ticks, usual)
        return tick, now, (late - early) / 2

    knots = [
        as_usual(jump.start),
        (jump.liftoff - push, low, 0.0),
        (jump.liftoff, leave, up),
        (jump.land, meet, -down),
        (jump.land + catch, lower, 0.0),
        as_usual(jump.end),
    ]
    span = slice(*np.searchsorted(ticks, [jump.start, jump.end]))
    return span, spline(ticks[span], knots)


def _room_to_stop(fall: float) -> float:
    """However stiff the legs are set to be, the hips need some way to gain or lose a speed in."""
    return min((fall * RATE) ** 2 / (4 * _HARDEST), 0.2)


def jump_heights(
    jumps: list[JumpPlan], ticks: Floats, height: Floats, standing: float, reach: Floats
) -> None:
    """Replace the height of the hips in each jump. `reach` is the most that legs push to."""
    landed = -math.inf
    for jump in jumps:
        # Back-to-back jumps: delay this countermovement until after the previous landing.
        start = max(jump.start, min(landed + 8, (landed + jump.liftoff) / 2))
        span, heights = _hip_heights(replace(jump, start=start), ticks, height, standing, reach)
        height[span], landed = heights, jump.land


def jump_motion(context: Context, timeline: Timeline, gait: Gait, phase: GaitPhase) -> Curves:
    """What each jump adds to the trunk and the arms."""
    total = Offsets()
    for jump in (jumps := jumps_within(timeline, gait)):
        times, effort = _moments(jump), min(0.6 + 1.1 * jump.apex, 1.25)
        shapes = {
            name: effort * np.array(row)
            for name, row in (_RUNNING if jump.running else _STANDING).items()
        }
        leading = 1 - leading_side(context.shot.seed)
        if jump.running:
            lands = (s.side for s in timeline.footsteps if s.jump is jump and s.strike == jump.land)
            leading = 1 - next(lands, 0)
            run = gait.carriage[gait.index(np.array(jump.liftoff))]
            shapes["elbow"] = lerp(0.6 * np.array(_STANDING["elbow"]), shapes["elbow"], run)
        else:
            dips = np.repeat([jump.countermovement, jump.landing_dip + 0.08], [4, 3])
            shapes["lean"] = np.array(_STANDING["lean"]) * dips / _FULL_BOW
        *rows, drive = _through(gait.ticks, times, np.array([*shapes.values(), _DRIVE]))
        curves, drive = dict(zip(shapes, rows, strict=True)), (1 - 2 * leading) * effort * drive
        total.add(**curves, pelvis_pitch=_PELVIS_SHARE * curves["lean"])
        if not jump.running:
            total.add(pelvis_shift=1j * _HIPS_BACK * curves["lean"])
        for name, gain in (_RUNNING_DRIVE if jump.running else _STANDING_DRIVE).items():
            total.add(**{name: gain * drive * (SIGNS if name in ("arm_forward", "elbow") else 1)})
    return vars(total) if jumps else {}


def _moments(jump: JumpPlan) -> Floats:
    air, dip = jump.land - jump.liftoff, 14 if jump.running else 19
    before = min(jump.start - 4, jump.liftoff - dip - 10), jump.liftoff - dip, jump.liftoff - 2
    after = jump.land + max(0.25 * (jump.end - jump.land), 6), jump.end + 10
    return np.array([*before, jump.liftoff + air / 3, jump.land - air / 6, *after])


def _through(ticks: Floats, times: Floats, values: Floats) -> Floats:
    """(rows, ticks) splines from zero to zero, which neither pause at knots nor overshoot them."""
    spans = np.diff(times)
    chords, slopes = np.diff(values) / spans, np.zeros(values.shape)
    product, total = chords[:, 1:] * chords[:, :-1], chords[:, 1:] + chords[:, :-1]
    slopes[:, 1:-1] = np.where(product > 0, 2 * product / np.where(total == 0, 1, total), 0.0)
    during = slice(*np.searchsorted(ticks, times[[0, -1]]))
    knot = np.searchsorted(times, ticks[during], "right") - 1
    span, curves = spans[knot], np.zeros((len(values), len(ticks)))
    start, end = ((values[:, at], slopes[:, at] * span) for at in (knot, knot + 1))
    curves[:, during] = hermite((ticks[during] - times[knot]) / span, *start, *end)
    return curves
