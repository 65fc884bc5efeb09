"""A seated body's hands lie on its thighs, on the seat's arms or on the table.

This is a layer and not a constraint, so that a touch, a prop or a clip takes a hand from there.
"""

import numpy as np

from ...arrays import Floats
from ...body import REFERENCE_LEG, SIDES
from ...math.interpolation import clamp, smootherstep
from ...math.noise import drift
from ...math.planar import from_planar, phasor
from ...math.vectors import Z, dot, unit
from ...pose import Pose
from ..data.context import Context
from ..data.curves import Curves
from ..data.kinematics import arm_length
from ..data.sitting import LOWERING, Sitting, sittings_within
from ..data.timeline import Timeline
from .hand_ik import hand_ik
from .leg_ik import leg_ik

_ARRIVING, _LEAVING = (4, 74), (16, 74)
"""Ticks from the start of lowering between which the hands come to rest, and of rising leave."""
_LEANING = ((-30, 34), (40, 90))
"""The same for a hand that has to be on a table before the body goes down past its edge."""
_ALONG, _NEAREST = 0.6, 0.25
"""Shares of the thigh from the hip: where a palm lies, and at the nearest."""
_EASY_ARM = 0.93
_OUTSIDE, _INWARD, _TABLE_INWARD = 0.3, 0.3, 0.45
"""Radians: of the palm round the thigh from its top, and of the fingers towards the middle."""
_WANDER = 0.035
"""The share of the thigh that a resting hand wanders by."""
_CURL = 0.55
_ARRAYS = ("hips", "rotations", "finger_curl", "root", "heading")


def resting_hands(context: Context, timeline: Timeline, curves: Curves, pose: Pose) -> None:
    for one in sittings_within(timeline.sittings, curves["tick"]):
        span = slice(*np.searchsorted(curves["tick"], (one.start - LOWERING, one.end)))
        if span.start < span.stop:
            part = Pose(pose.body, *(getattr(pose, name)[span] for name in _ARRAYS))
            _seated(context, timeline, one, {n: c[..., span] for n, c in curves.items()}, part)


def _seated(
    context: Context, timeline: Timeline, sitting: Sitting, curves: Curves, pose: Pose
) -> None:
    leg_ik(context, timeline, curves, pose)
    ticks, at = curves["tick"], pose.positions()
    weights = [
        smootherstep(ticks - sitting.start, *arriving)
        - smootherstep(ticks - sitting.rise, *leaving)
        for side in (0, 1)
        for arriving, leaving in [_LEANING if _leans(sitting, side) else (_ARRIVING, _LEAVING)]
    ]
    rests = [_rest(context, sitting, curves, pose, at, side) for side in (0, 1)]
    palm, normal, pointing = np.transpose(rests, (1, 3, 0, 2))
    own = {"palm": palm, "normal": normal, "pointing": pointing}
    own |= {"touch": np.array(weights), "grip": np.full((2, len(ticks)), _CURL)}
    hand_ik(context, timeline, curves | own, pose)


def _leans(sitting: Sitting, side: int) -> bool:
    """Whether a hand uses its rest. In a swivel, the far one would be caught under the table."""
    if (palm := sitting.palms[side]) is None:
        return False
    first = sitting.stations[0]
    aside = (palm - first.hips) @ from_planar(phasor(np.array(first.heading)), 0.0)
    return not sitting.swivels or aside * (1 - 2 * side) > 0


def _rest(
    context: Context, sitting: Sitting, curves: Curves, pose: Pose, at: dict[str, Floats], side: int
) -> Floats:
    """(3, frames, 3): the palm, its normal and where the fingers point."""
    body, name, sign, ticks = context.body, SIDES[side], 1 - 2 * side, curves["tick"]
    left, back, up = np.moveaxis(pose.rotation(f"thigh.{name}"), 2, 0)
    hip, length = at[f"thigh.{name}"], context.limbs.thigh[side, 0]
    normal = -np.cos(_OUTSIDE) * back + sign * np.sin(_OUTSIDE) * left
    start = hip + REFERENCE_LEG * body.flesh.lap * normal
    # The palm slides up the thigh as far as a short arm or a reclining back needs.
    to_shoulder = at[f"upper_arm.{name}"] - start
    under = -dot(to_shoulder, up)
    spare = (_EASY_ARM * arm_length(body)) ** 2 - dot(to_shoulder, to_shoulder) + under**2
    furthest = (under + np.sqrt(np.logaddexp(0, 100 * spare) / 100) + body.palm[0]) / length
    fixed = sitting.palms[side] if _leans(sitting, side) else None
    along = _ALONG + _WANDER * drift(context.shot.seed + 1, ticks, 2)[side][:, None]
    along = clamp(np.minimum(along, furthest), _NEAREST)
    lap = np.array([start - along * length * up, normal, unit(-up - sign * _INWARD * left)])
    if fixed is None:
        return lap
    turn = phasor(np.array(sitting.stations[-1].heading))
    aside = ((fixed - sitting.stations[-1].hips) @ from_planar(turn, 0.0)) * sign
    inward = _TABLE_INWARD * (aside < abs(body.joints["upper_arm.L"][0]))
    rest = np.array([fixed, Z, from_planar(turn * (-1j - sign * inward), 0.0)])[:, None]
    return np.asarray(rest + 0 * lap)
