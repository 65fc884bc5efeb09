"""What a sitting does to the hips, the trunk, the arms and the feet.

The curves follow recorded people (CMU database). Going down, the hips move back first and the
trunk leans furthest halfway, which keeps the weight over the feet until the seat takes it. Going
up, the trunk leans before the hips leave, and they come forward last.
"""

from dataclasses import replace

import numpy as np

from ...arrays import Floats
from ...math.filters import RATE
from ...math.interpolation import clamp, lerp, smootherstep, smoothstep
from ...math.noise import drift
from ...math.planar import TAU, from_planar, phasor, to_planar
from ..data.context import Context
from ..data.curves import Curves
from ..data.gait import Gait
from ..data.kinematics import SIGNS, ankle_from_ball
from ..data.sitting import LOWERING, RISING, FootRest, Shift, Sitting, sittings_within
from ..data.timeline import Timeline
from .pelvis import Pelvis
from .phase import GaitPhase
from .stance import Foot, Stances

_BACK, _FORWARD = (-2, 80), (0, 88)
"""Ticks from the start of lowering between which the hips go back, and of rising forward."""
_LOWERING_BOW, _RISING_BOW = (-14, 48, 116), (-32, 20, 76)
"""Ticks from those starts at which the trunk begins to lean, leans most, and is upright."""
_RISING_SHARE = 0.84
"""Momentum helps a rise, so people lean less for it."""
_GLANCE = (-46, 8, 70)
_GLANCES = {"head_yaw": 0.75, "twist": 0.17, "bend": 0.13, "head_pitch": 0.12}
"""Radians, at the most, of the look back at the seat."""
_PUSHES = {"twist": -0.13, "bend": 0.08}
"""Radians: one arm and leg push harder than the other."""
_PELVIS_SHARE, _BOW_HUNCH, _BOW_NOD = 0.62, 0.1, 0.12
"""Of the lean: the pelvis's pitch, the curl of the chest, and the head's pitch."""
_SEATED = {"pelvis_pitch": -0.2, "hunch": 0.09, "arm_out": 0.14}
"""Radians. A seated pelvis rolls back and the spine rounds."""
_RECLINE_SHARE = 0.5
_SLIDE_LIFT, _SHIFT_LEAN = 0.008, 0.16
"""Metres that the hips are lifted to slide, and radians of lean that take the weight off them."""
_FOOT_SHARE, _FOOT_LIFT = 0.58, 0.035
"""The share of a shift that one foot's step takes, and metres that it is lifted."""
_DANGLE, _DANGLE_HERTZ = 0.035, 0.55
"""Metres and Hz that hanging feet swing by."""
_KNEES_APART = 0.07
_TURNING, _TURN_SHARES = 60, {"twist": 0.5, "pelvis_yaw": 0.1}
"""Ticks that a turn in the seat takes, and the parts' shares. The head makes up the rest."""
_ONE_FOOT = FootRest._fields.index("yaw")


def _bump(ticks: Floats, times: tuple[float, float, float]) -> Floats:
    return np.asarray(smoothstep(ticks, *times[:2]) - smoothstep(ticks, *times[1:]))


def _arch(share: Floats) -> Floats:
    """From 0 to 1 and back, level at both ends."""
    return np.asarray((4 * clamp(share) * (1 - clamp(share))) ** 2)


def _share(shift: Shift, ticks: Floats) -> Floats:
    return np.asarray((ticks - shift.start) / (shift.end - shift.start))


def sitting_offsets(context: Context, timeline: Timeline, gait: Gait, phase: GaitPhase) -> Curves:
    ticks, curves = gait.ticks, dict[str, Floats]()

    def add(amounts: dict[str, float], weight: Floats) -> None:
        for name, amount in amounts.items():
            curves[name] = curves.get(name, 0.0) + amount * weight

    for one in sittings_within(timeline.sittings, ticks):
        down, up = _bump(ticks - one.start, _LOWERING_BOW), _bump(ticks - one.rise, _RISING_BOW)
        lean = one.bow * (down + _RISING_SHARE * up)
        for shift in one.shifts:
            if shift.before.feet[0][:_ONE_FOOT] != shift.after.feet[0][:_ONE_FOOT]:
                lean += _SHIFT_LEAN * _arch(_share(shift, ticks)) * (1 - down - up)
        add({"lean": 1, "pelvis_pitch": _PELVIS_SHARE, "hunch": _BOW_HUNCH}, lean)
        add({"head_pitch": _BOW_NOD}, lean)
        glance = _bump(ticks - one.start, _GLANCE)
        add({k: v if k == "head_pitch" else one.side * v for k, v in _GLANCES.items()}, glance)
        add(_PUSHES, one.side * up)
        seated = smoothstep(ticks, one.contact - LOWERING / 4, one.settled)
        seated -= smoothstep(ticks, one.stirs, one.rise + RISING / 4)
        add(_SEATED, seated)
        turn = np.zeros(len(ticks))
        for start, angle in one.turns:
            turn = lerp(turn, angle, smootherstep(ticks - start, 0, _TURNING))
        add(_TURN_SHARES, turn * seated)
        add({"head_yaw": 1.0}, turn * seated)
    for goal in timeline.goals.pelvis if curves else ():
        add({"pelvis_pitch": _RECLINE_SHARE * goal.lean}, goal.weight(ticks))
    return curves


def seated_pelvis(timeline: Timeline, gait: Gait, pelvis: Pelvis) -> Pelvis:
    """The pelvis of a standing body, taken onto each seat."""
    ticks, position = gait.ticks, pelvis.position
    for one in sittings_within(timeline.sittings, ticks):
        hips = np.tile(one.stations[0].hips, (len(ticks), 1))
        for shift in one.shifts:
            share, way = _share(shift, ticks), shift.after.hips - shift.before.hips
            hips += smoothstep(share)[:, None] * way
            hips[:, 2] += min(_SLIDE_LIFT, float(np.linalg.norm(way))) * _arch(share)
        back = smootherstep(ticks - one.start, *_BACK) - smootherstep(ticks - one.rise, *_FORWARD)
        place = lerp(to_planar(position), to_planar(hips), back)
        position = from_planar(place, lerp(position[:, 2], hips[:, 2], one.lowered(ticks)))
    if position is pelvis.position:
        return pelvis
    joints: Floats = pelvis.hip_joints + position - pelvis.position
    return replace(pelvis, position=position, hip_joints=joints)


def seated_feet(
    context: Context, timeline: Timeline, gait: Gait, stances: Stances, feet: Foot
) -> Curves:
    """Moves `feet` off their prints while the body is seated. Returns the curves that change."""
    sittings = sittings_within(timeline.sittings, gait.ticks)
    if not sittings:
        return {}
    planted, balls = stances.planted.copy(), from_planar(*stances.balls(stances.row, gait.ticks))
    sides = np.array([[0], [1]])
    for one in sittings:
        lowered = one.lowered(gait.ticks)
        x, y, z, yaw, pitch, hangs, moved, lift = _rests(one, gait.ticks)
        swing = np.sin(TAU * _DANGLE_HERTZ / RATE * gait.ticks) * SIGNS * gait.params.variation
        swing *= _DANGLE * hangs * clamp(drift(context.shot.seed, gait.ticks, 1) + 1 / 2)
        rests = from_planar(x + 1j * y + 1j * swing * phasor(yaw), z)
        balls = lerp(balls, rests, moved[..., None])
        balls[..., 2] += lift
        feet.sole.yaw[:] = lerp(feet.sole.yaw, yaw, moved)
        feet.pitch += pitch * lowered
        feet.toe -= pitch * lowered * (1 - hangs)
        offset, rise = ankle_from_ball(
            context.body, context.limbs, sides, feet.sole, feet.pitch, feet.toe
        )
        own = stances.planted & (lowered > 0)
        feet.place[own] = (to_planar(balls) + offset)[own]
        feet.height[own] = (balls[..., 2] + rise)[own]
        planted &= (lift == 0) & (hangs < 1e-9)
    return {"planted": planted, "ball": balls.transpose(2, 0, 1)}


def knee_spread(timeline: Timeline, gait: Gait) -> Floats | float:
    """(2, ticks) radians that the knees fall apart."""
    sittings = sittings_within(timeline.sittings, gait.ticks)
    return sum((_KNEES_APART * SIGNS * one.lowered(gait.ticks) for one in sittings), 0.0)


def _rests(sitting: Sitting, ticks: Floats) -> Floats:
    """(fields of `FootRest` and then the lift, 2, ticks)."""
    first = np.c_[sitting.stations[0].feet, np.zeros(2)]
    rests = np.repeat(first.T[..., None], len(ticks), axis=2)
    for shift in sitting.shifts:
        change, share = np.subtract(shift.after.feet, shift.before.feet), _share(shift, ticks)
        if not change[:, :_ONE_FOOT].any():
            rests[:-1] += change.T[..., None] * smoothstep(share)
            continue
        # The foot on the side moved to goes first. Both leave a high seat's floor together.
        leftward = (complex(*change[0, :2]) * np.exp(-1j * shift.before.heading)).real
        delays = np.array([[0.0], [1.0]])[:: 1 if leftward >= 0 else -1]
        hanging = bool(shift.before.feet[0].hangs or shift.after.feet[0].hangs)
        length = lerp(_FOOT_SHARE, 1.0, hanging * 3 / 4)
        own = (share - delays * (1 - length)) / length
        rests[:-1] += change.T[..., None] * smootherstep(own)
        rests[-1] += (_FOOT_LIFT + np.abs(change[:, 2:3]) / 2 * (not hanging)) * _arch(own)
    return rests
