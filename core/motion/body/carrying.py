"""Where a held prop goes, and how its weight bends the body."""

import math

import numpy as np

from ...arrays import Floats
from ...math.filters import running_max, smooth
from ...math.interpolation import lerp, smootherstep
from ...math.planar import from_planar, to_planar, wrap
from ...math.vectors import Y, Z, unit
from ..data.context import Context
from ..data.curves import Curves
from ..data.gait import Gait
from ..data.goals import HandPath
from ..data.holding import FINGERS_CLOSE, Grip, HoldGoal, Placing, turned
from ..data.kinematics import SIGNS, arm_length
from ..data.timeline import Timeline
from .phase import GaitPhase

_STEADY, _LIVELY = 22, 0.3
"""Ticks either way over which the arm evens out the body's bob, and the share that remains."""
_TURN_IN = 0.3
"""Radians by which a carrying forearm points in towards the middle."""
_ELBOW_OUT, _ELBOW_AHEAD = 0.14, 0.08
"""Radians from hanging of the upper arm."""
_FOREARM_SLOPE = (0.08, 0.55)
"""Radians that the forearm points down, and its share of the fingers' slope."""
_BELLY = 0.17
"""Metres ahead of the shoulders at which a prop in both hands starts."""
_ARMS_DOWN = (0.8, 0.93)
"""The share of the arms' length at which both hands carry a light prop and a heavy one."""
_HEAVY = 0.25
_THIGH_ROOM, _HANGING = 0.07, 0.99
"""Metres between a shoulder and what hangs from it, and the share of the arm's length used."""
_OFF_THE_SURFACE, _HOP = 22, 0.025
"""Ticks in which a prop leaves its surface or settles on it, and metres that it then rises."""
_LOOK_DOWN, _OVER_TABLE, _RISING = 0.3, 0.03, 20
"""A surface up to these metres above a carried base lifts it: this clear, over these ticks."""
_DRAWN_OUT = 0.15
"""The share of a lift after which a prop from a shelf starts to go down."""
_SHELF, _MOST_DRAWN, _RAY_TICKS = 0.15, 0.22, 3
"""Metres below the shoulder from which a prop is drawn back from a surface and not raised over it,
by how many at most, and the ticks between rays."""
_LEAN_BACK, _BEND_AWAY, _FREE_ARM_OUT, _SAG = 0.6, 0.75, 1.6, 0.06
"""Per body weight carried: radians of the trunk and of the free arm, and metres of the hips."""
_MOST_LOAD = 0.4


def held_paths(
    context: Context, timeline: Timeline, gait: Gait, hold: HoldGoal, shoulders: Floats
) -> list[HandPath]:
    """The path of each of a grip's hands. `shoulders` is (2, ticks, 3)."""
    grip, ticks = hold.grip, gait.ticks
    shoulder = shoulders[list(grip.sides)].mean(axis=0)
    turn_in = 0.0 if grip.hangs else -_TURN_IN * float(np.mean(SIGNS[list(grip.sides)]))
    yaw = smooth(gait.travel.heading, _STEADY) + turn_in
    root = from_planar(gait.travel.place, gait.travel.floor)
    steady = root + np.stack([smooth(axis, _STEADY) for axis in (shoulder - root).T], axis=1)
    steady[:, 2] = smooth(shoulder[:, 2], _STEADY)
    base = lerp(steady, shoulder, 1.0 if grip.hangs else _LIVELY)
    base = base + turned(_carried_at(context, grip, hold.load), yaw)
    ends = [(hold.taken, hold.contact + FINGERS_CLOSE, hold.carried)]
    if hold.left is not None:
        ends.append((hold.left, hold.placed, hold.lowering))
    for end in ends:
        base, yaw = _towards(gait, (base, yaw), shoulder, *end)
    base = _clear_of_the_set(timeline, hold, ticks, (base, yaw), shoulder)
    for placing, resting, away in ends:
        free = smootherstep(
            ticks, resting, resting + math.copysign(_OFF_THE_SURFACE, away - resting)
        )
        base = lerp(placing.base, base, free[:, None])
    return [
        HandPath(base + turned(palm, yaw), turned(normal, yaw), turned(pointing, yaw))
        for palm, normal, pointing in zip(grip.palm, grip.normal, grip.pointing, strict=True)
    ]


def _carried_at(context: Context, grip: Grip, load: float) -> Floats:
    """From the shoulder, or the middle of both, to the prop's base, at yaw 0."""
    body, sign = context.body, 1 - 2 * grip.sides[0]
    arm, wrists = arm_length(body), HandPath(grip.palm, grip.normal, grip.pointing).wrist(body)
    if grip.hangs:
        out = min(grip.size[0] / 2 + _THIGH_ROOM, arm / 2)
        return np.asarray([sign * out, 0, -math.sqrt((_HANGING * arm) ** 2 - out**2)] - wrists[0])
    if len(grip.sides) == 2:
        ahead = max(_BELLY + grip.size[1] / 2, arm / 2 + wrists[0, 1])
        out = wrists[0, 0] - body.joints["upper_arm.L"][0]
        span = arm * lerp(*_ARMS_DOWN, min(load / _HEAVY, 1))
        down = math.sqrt(max(span**2 - out**2 - (ahead - wrists[0, 1]) ** 2, (arm / 4) ** 2))
        return np.array([0, -ahead, -down - wrists[0, 2]])
    upper = body.length("upper_arm.L", "forearm.L")
    out = _ELBOW_OUT + max(body.arm_clearance - _ELBOW_OUT, 0)
    slope = _FOREARM_SLOPE[0] - _FOREARM_SLOPE[1] * math.asin(grip.pointing[0, 2])
    elbow = upper * np.array([sign * math.sin(out), -_ELBOW_AHEAD, -math.cos(out)])
    forearm = -(arm - upper) * (Y * math.cos(slope) + Z * math.sin(slope))
    return np.asarray(turned(elbow, sign * _TURN_IN) + forearm - wrists[0])


def _towards(
    gait: Gait,
    carried: tuple[Floats, Floats],
    shoulder: Floats,
    placing: Placing,
    resting: float,
    away: float,
) -> tuple[Floats, Floats]:
    """The base and yaw, going from a placing on the tick `resting` to being carried on `away`.

    The blend is made as seen from the shoulder, so the prop stays within reach of a rising body.
    """
    (base, yaw), row = carried, gait.index(np.array(resting))
    share = smootherstep(gait.ticks, resting, away)
    moved = lerp(placing.base + shoulder - shoulder[row], base, share[:, None])
    # What comes off a shelf is drawn out before it goes down.
    if placing.base[2] > base[gait.index(np.array(away)), 2]:
        late = smootherstep(gait.ticks, lerp(resting, away, _DRAWN_OUT), away)
        moved[:, 2] = lerp(placing.base[2] + shoulder[:, 2] - shoulder[row, 2], base[:, 2], late)
    moved[:, 2] += _HOP * (1 - share)
    return moved, lerp(yaw[row] + wrap(placing.yaw - yaw[row]), yaw, share)


def _clear_of_the_set(
    timeline: Timeline,
    hold: HoldGoal,
    ticks: Floats,
    carried: tuple[Floats, Floats],
    shoulder: Floats,
) -> Floats:
    """The base, raised to pass over tables and drawn back from what is higher."""
    (base, yaw), ground, depth = carried, timeline.base.ground(hold.contact), hold.grip.size[1]
    held = np.flatnonzero((ticks > hold.contact) & (ticks < hold.placed))[::_RAY_TICKS]
    if ground.is_flat or not len(held) or hold.grip.hangs:
        return base
    (rise, back), shelf = np.zeros((2, len(ticks))), shoulder[held, 2] - _SHELF
    ahead = turned(-Y * depth / 2, yaw[held])
    for edge in (base[held] + ahead, base[held] - ahead):
        top = np.minimum(edge[:, 2] + _LOOK_DOWN, shelf)
        found = ground.heights(from_planar(to_planar(edge), top), 2 * _LOOK_DOWN)
        rise[held] = np.fmax(rise[held], found + _OVER_TABLE - edge[:, 2])
    outward = from_planar(to_planar(base - shoulder), 0.0)
    origins = from_planar(to_planar(shoulder[held]), np.maximum(base[held, 2], shelf))
    wanted = np.linalg.norm(outward[held], axis=1) + depth / 2 + _OVER_TABLE
    free = ground.cast(origins, unit(outward[held]), float(wanted.max()))[0]
    back[held] = np.minimum(wanted - free, _MOST_DRAWN)
    rise, back = (
        smooth(running_max(np.maximum(need, 0), _RISING), _RISING)[:, None] for need in (rise, back)
    )
    return np.asarray(base + rise * Z - back * unit(outward))


def load_offsets(context: Context, timeline: Timeline, gait: Gait, phase: GaitPhase) -> Curves:
    """The trunk leans away from a weight, to keep the two together over the feet."""
    if not timeline.goals.holds:
        return {}
    ahead, sides = np.zeros(len(gait.ticks)), np.zeros((2, len(gait.ticks)))
    for hold in timeline.goals.holds:
        load = min(hold.load, _MOST_LOAD) * smootherstep(gait.ticks, hold.contact, hold.carried)
        if hold.left is not None:
            load *= smootherstep(gait.ticks, hold.placed, hold.lowering)
        ahead += load * (not hold.grip.hangs)
        sides[list(hold.grip.sides)] += load / len(hold.grip.sides)
    left = sides[0] - sides[1]
    return {
        "lean": -_LEAN_BACK * ahead,
        "bend": -_BEND_AWAY * left,
        "arm_out": _FREE_ARM_OUT * np.maximum(-SIGNS * left, 0),
        "pelvis_height": -_SAG * sides.sum(axis=0),
    }
