"""The posture with which the whole body brings a hand within reach of a point.

It is the one of least effort among all depths of squat and angles of bow. People who pick
something off the floor range from a squat with the trunk at 46 degrees to a stoop at 77, with the
hips 7 to 16 cm behind the ankles (CMU and ACCAD motion capture); the costs give the middle way.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...arrays import Floats
from ...body import SIDES, Body
from ...math.interpolation import clamp, smoothstep
from ...math.planar import phasor, to_planar
from .kinematics import FULL_REACH, SHRUG, arm_length

DEEPEST, MOST_LEAN = 0.66, 1.3
"""Metres that the hips sink and radians that the trunk bows, at most, with both feet planted."""
TIPTOE = 0.07
"""Metres that the hips rise on tiptoe."""
PELVIS_SHARE = 0.62
"""Of a bow, the share that is made at the hip joints. The spine's curve gives the rest."""
ROOM_HEIGHTS = np.array([0.3, 0.5, 0.7, 0.9, 1.1, 1.3, 1.5, 1.7])
"""Metres above the floor at which the free space ahead is measured."""
_TRUNK_SHARE = 0.72
"""Of the chest's roll and turn, the share that the line from the hips to the neck makes."""
_LEANS = np.linspace(-0.07, MOST_LEAN, 36)
_DROPS = np.r_[np.linspace(-TIPTOE, 0, 4), np.linspace(0.02, DEEPEST, 24)]
_HIPS_BACK = (0.13, 0.07)
"""Metres that the hips go back to keep the weight over the feet: per sine of the bow, and per
metre of squat."""
_SOFT_KNEES = 0.05
"""Metres that the hips sink per squared radian of bow."""
_TURN_SHARE, _MOST_TURN = 0.5, 0.6
"""The chest turns by this share of a point's bearing, and by at most these radians."""
_SHOULDER_LEAD, _SHOULDER_DIP = 0.22, 0.3
"""Radians by which the chest turns and rolls to bring one shoulder forward, and down."""
_SIDE_BEND = 0.5
"""Radians of sideways bend per metre that a point lies outside the shoulder."""
_LEAN_COST, _DROP_COSTS, _TIPTOE_COST = 0.6, (2.0, 1.6), 5.0
"""Effort per squared radian of bow; per metre and squared metre of squat; per metre of rise."""
_STRETCH_COST, _CRAMP_COST, _MISS_COST = 14.0, 20.0, 200.0
"""Effort per squared share of the arm past its ease or under `_CRAMPED`; per metre of miss."""
_CRAMPED = 0.55
_EASE_BY_SLOPE = ((-0.8, -0.2, 0.3, 0.9), (0.12, -0.04, -0.06, 0.06))
"""By the sine of its slope, the share of its length that an arm is at ease beyond the usual: it
hangs straight for nothing, and is tiring to hold out."""
_SAG = 0.025
"""Metres by which a relaxed shoulder hangs below its place in the neutral pose."""
_MARGIN = 0.045
"""The share of an arm's length that is kept in hand for the body's sway."""
_HEAD_ROOM, _KNEE_ROOM = 0.17, 0.08
"""Metres kept free ahead of the middle of the head and of the knee joints."""


class Posture(NamedTuple):
    """What a reach adds to the body's stance. Metres and radians, with the signs of `Offsets`."""

    drop: float = 0.0
    """Of the hips. It is negative on tiptoe."""
    back: float = 0.0
    lean: float = 0.0
    twist: float = 0.0
    bend: float = 0.0


@dataclass(frozen=True, eq=False)
class Footing:
    """Places to reach from, as arrays of one length, and what the body is free to do there."""

    hips: Floats
    """(n, 3): the middle of the hip joints before the reach."""
    heading: Floats
    lean: float = 0.0
    """Radians that the trunk is bowed already."""
    sunk: float = 0.0
    """Metres that the hips are below their standing height already."""
    deepest: float = DEEPEST
    most_lean: float = MOST_LEAN
    seated: bool = False
    """Whether something else holds the pelvis in place."""
    room: Floats | None = None
    """(n, heights): metres that are free ahead of the hips at each of `ROOM_HEIGHTS`."""


class Reaches(NamedTuple):
    """The best posture at each stance."""

    postures: Floats
    """(n, fields of `Posture`)."""
    effort: Floats
    """0 standing at ease, and about 2 for the floor."""
    miss: Floats
    """Metres by which the arm is too short, or the head or knees lack room."""


def solve_postures(
    body: Body, footing: Footing, wrists: Floats, sides: tuple[int, ...], ease: float
) -> Reaches:
    """For (n, hands, 3) wrists. `ease` is the share of its length that an arm likes to use."""
    arm, signs = arm_length(body), 1.0 - 2.0 * np.array(sides)
    shoulders = np.array([body.joints[f"upper_arm.{SIDES[side]}"] for side in sides])
    shoulders = shoulders - body.joints["hips"]
    offsets = wrists - footing.hips[:, None]
    # From here on, axes are stance, lean, drop and hand; places are left + i·back.
    place = (to_planar(offsets) * phasor(-footing.heading)[:, None])[:, None, None]
    height = offsets[:, None, None, :, 2]
    lean = clamp(_LEANS, _LEANS[0], max(footing.most_lean - footing.lean, 0))[:, None, None]
    drop = _DROPS[:, None] + _SOFT_KNEES * lean**2
    drop = clamp(drop, -TIPTOE * (footing.sunk == 0), max(footing.deepest - footing.sunk, 0))
    if footing.seated:
        drop = 0 * lean
    back = (_HIPS_BACK[0] * np.sin(lean) + _HIPS_BACK[1] * clamp(drop)) * (not footing.seated)
    twist, bend = _turn_and_bend(place, height, shoulders, lean, float(signs.mean()), arm)
    bowed = lean + footing.lean
    at, z = _on_trunk(shoulders, bowed, twist, bend)
    rise = height - (z - drop)
    span = np.hypot(np.abs(place - at - 1j * back), rise)
    collar = (SHRUG + _SAG * np.maximum(-rise / span, 0) ** 4) * ("shoulder.L" in body.joints)
    stretch = (span - collar) / arm
    easy = ease + np.interp(rise / span, *_EASE_BY_SLOPE)
    miss = arm * np.maximum(stretch - FULL_REACH + _MARGIN, 0).max(axis=-1)
    if footing.room is not None:
        miss = miss + _lack_of_room(body, footing, bowed[..., 0], drop[..., 0], back[..., 0])
    squat = np.maximum(drop, 0)
    effort = (
        _LEAN_COST * lean**2 * (1 + bowed**2 / 5)
        + squat * (_DROP_COSTS[0] + _DROP_COSTS[1] * squat)
        + _TIPTOE_COST * (squat - drop)
        + _STRETCH_COST * np.maximum(stretch - easy, 0) ** 2
        + _CRAMP_COST * np.maximum(_CRAMPED - stretch, 0) ** 2
    ).mean(axis=-1) + _MISS_COST * miss
    rows = np.arange(len(effort))
    best = (rows, *np.unravel_index(effort.reshape(len(rows), -1).argmin(1), effort.shape[1:]))
    fields = (drop, back, lean, twist, bend)
    chosen = [np.broadcast_to(field[..., 0], effort.shape)[best] for field in fields]
    return Reaches(np.stack(chosen, axis=1), effort[best], miss[best])


def _turn_and_bend(
    place: Floats, height: Floats, shoulders: Floats, lean: Floats, sign: float, arm: float
) -> tuple[Floats, Floats]:
    """The chest's turn towards the point, and the roll that lowers or lifts one shoulder."""
    aside = (place - shoulders[:, 0]).mean(axis=-1, keepdims=True)
    rise = (height - shoulders[:, 2]).mean(axis=-1, keepdims=True)
    far = smoothstep(np.hypot(np.abs(aside), rise), 0.5 * arm, 1.1 * arm)
    bearing = np.arctan2(aside.real, np.maximum(-aside.imag, 0) + arm / 2)
    # Turning a bowed trunk would swing it past the point, so only an upright one leads.
    twist = _TURN_SHARE * bearing - sign * _SHOULDER_LEAD * far * np.cos(lean) ** 2
    dip = sign * _SHOULDER_DIP * (smoothstep(-rise, arm, 2 * arm) - smoothstep(rise, 0, 2 * arm))
    bend = dip + _SIDE_BEND * far * aside.real * smoothstep(-rise, -arm, arm)
    return clamp(twist, -_MOST_TURN, _MOST_TURN), bend


def _on_trunk(points: Floats, lean: Floats, twist: Floats, bend: Floats) -> tuple[Floats, Floats]:
    """Left + i·back and height, from the hips, of (k, 3) points that the chest carries."""
    x, y, z = points.T
    bowed = (z - 1j * y) * np.exp(1j * lean)
    # The pelvis does not roll, so the trunk as a whole tips by less than the shoulders do.
    side = x * np.cos(bend) + bowed.real * np.sin(_TRUNK_SHARE * bend)
    up = bowed.real * np.cos(_TRUNK_SHARE * bend) - x * np.sin(bend)
    return side * np.exp(1j * twist) - 1j * bowed.imag * np.exp(1j * _TRUNK_SHARE * twist), up


def _lack_of_room(body: Body, footing: Footing, lean: Floats, drop: Floats, back: Floats) -> Floats:
    """(n, leans, drops): metres by which the head, chest or knees would be in something."""
    assert footing.room is not None
    hips, sunk = body.joints["hips"][2], footing.sunk + np.maximum(drop, 0)
    trunk = (body.height + body.joints["head"][2]) / 2 - hips
    thigh = body.leg / 2
    knee = np.sqrt(np.maximum(thigh**2 - ((body.leg - sunk) / 2) ** 2, 0)) - back / 2
    parts = [(knee + _KNEE_ROOM, hips - thigh - sunk / 3)] * (not footing.seated)
    for length in (trunk, trunk / 2):
        ahead = length * np.sin(lean) - back + _HEAD_ROOM
        parts.append((ahead, hips - sunk + length * np.cos(lean) - _HEAD_ROOM / 2))
    lack = np.zeros((len(footing.room), *np.broadcast(lean, drop).shape))
    for ahead, height in parts:
        level = np.abs(height[..., None] - ROOM_HEIGHTS).argmin(axis=-1)
        lack = np.maximum(lack, ahead - footing.room[:, level])
    return lack
