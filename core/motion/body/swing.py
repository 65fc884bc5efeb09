"""A foot in the air.

Seen from above it follows a smooth line between its prints. Its height comes from the knee's
own measured curve, and is then raised over whatever is in the way.
"""

import math

import numpy as np

from ...arrays import Floats
from ...math.filters import upper_envelope
from ...math.interpolation import clamp, lerp, smootherstep, smoothstep
from ...math.planar import from_planar, phasor, to_planar
from ...math.two_bone_ik import STRAIGHTEST_SWING, bend_at, span_at
from ..data.kinematics import SIGNS, Sole
from ..data.parameters import pick
from .clearance import SwingSamples, touching_heights
from .flight import flown_knees, flown_places
from .stance import Foot
from .strides import SwingOffsets, swing_offsets
from .swing_table import Swings

_APART = 0.11
"""Metres kept between the ankles as one passes the other."""
_DETOUR_FADE = 6
"""Ticks at either end of a swing over which a foot leaves its line, and comes back to it."""
_QUICK_SWING = 21
"""Ticks under which a walker's knee has no time to fold in full."""
_MOST_POINTED = math.radians(-98)
_ROUGHNESS = np.array([1.0, -4.0, 6.0, -4.0, 1.0])
_CALMING = 24
_MISFIT = 0.005
"""A flat sole cannot fit curved ground exactly, and may start or end this far inside it."""


def swinging_feet(swings: Swings, planted: Foot, detour: Floats) -> Foot:
    """The feet at the swings' samples.

    `planted` is (2, ticks), valid where a foot is down, and `detour` (2, ticks) metres outwards.
    """
    ends, turned = swings.ends, smoothstep(swings.share, 0.0, 0.9)
    sole = Sole(*(swings.blend(part, turned) for part in ends.sole))
    styled = swing_offsets(swings)
    pitch, place = _pitch(swings) + styled.pitch, _place(swings) + styled.place
    place += _avoid_other_foot(swings, place, sole.yaw, planted)
    if detour.any():
        free = smoothstep(swings.since, 0, _DETOUR_FADE) * smoothstep(swings.until, 0, _DETOUR_FADE)
        place += free * (SIGNS * detour * phasor(swings.gait.lane_heading))[swings.airborne]
    toe = ends.toe[0, 1][swings.of] * (1 - smoothstep(swings.since, 0, 9))
    toe += np.maximum(-pitch, 0) * (1 - smoothstep(swings.until, 0, 6))
    toe += styled.toes * np.maximum(-pitch - toe, 0)
    foot = Foot(place, _arc(swings), sole, pitch, toe)
    _lift(swings, foot, planted, styled)
    return foot


def _lift(swings: Swings, foot: Foot, planted: Foot, styled: SwingOffsets) -> None:
    """Settle the height of feet that have only their plain arc."""
    context, timeline, of, side = swings.context, swings.timeline, swings.of, swings.airborne[0]
    hip_joint, knees = swings.hip_joints[swings.airborne], swings.end_knees()
    spread = np.abs(foot.place - to_planar(hip_joint)) ** 2
    thigh, shin = context.limbs.thigh[side, 0], context.limbs.shin[side, 0]

    def height_for(knee: Floats) -> Floats:
        squared = span_at(thigh, shin, knee) ** 2 - spread
        # A foot far behind a sprinter would have to rise above the hip; the knee opens instead.
        squared = np.where(squared > 0.12, squared, 0.12**2 / (0.24 - np.minimum(squared, 0.12)))
        return np.asarray(hip_joint[:, 2] - np.sqrt(squared))

    upright = 1 - smoothstep(swings.gait.crouch[swings.middle], 0, 0.5)
    by_knee = np.where(swings.from_jump, 1.0, swings.full * upright)[of]
    foot.height = lerp(foot.height, height_for(_knee(swings, knees)), by_knee) + styled.height
    straightest = (
        0.8 * swings.blend(knees, smoothstep(swings.share, 0, 0.5)) * ~swings.from_jump[of]
    )
    floors, gap = _floors(swings, foot)
    foot.height += clamp(floors.max(axis=0) + gap - foot.height, 0, styled.most_lowered)
    need = np.maximum(
        floors.max(axis=0) + gap, height_for(clamp(straightest, STRAIGHTEST_SWING, 0.25))
    )
    foot.height += _raise(swings, need - foot.height)
    rigid = floors[:2] if context.limbs.has_toes else floors
    lowest = rigid.max(axis=0) - (0.0 if timeline.base.ground(0).is_flat else _MISFIT)
    calm = height_for(_calmed(swings, foot, planted))
    away = smoothstep(np.minimum(swings.since, swings.until), 0, 1.5)
    lowest = np.minimum(foot.height + 0.004 * away, lowest + 0.002 * away)
    foot.height = clamp(calm, lowest, foot.height + 0.02)
    foot.height = np.maximum(foot.height, rigid.max(axis=0) + styled.least_gap)
    if context.limbs.has_toes:
        # Long toes that would still scrape bend out of the way.
        toes = max(context.body.tip - float(context.limbs.ball.mean()), 0.03)
        droop = clamp(-foot.pitch - foot.toe, -1.5, 1.5)
        short = np.maximum(floors[2] - foot.height + 0.003, 0) * smoothstep(away, 0, 0.15)
        foot.toe += clamp(droop - np.arcsin(clamp(np.sin(droop) - short / toes, -1, 1)), 0, 0.7)


def _place(swings: Swings) -> Floats:
    of, u, rest = swings.of, swings.share, 1 - swings.share
    # Going up, a foot rises before it sets off; going down, it is over its tread before it drops.
    early = (
        lerp(0.1, swings.shape("early"), swings.full)
        - 0.22 * swings.upstairs
        + 0.25 * swings.downstairs
    )
    late = (
        lerp(0.95, swings.shape("late"), swings.full)
        - 0.1 * swings.upstairs
        + 0.12 * swings.downstairs
    )
    progress = (
        u * u * (10 * rest * rest * (early[of] * rest + late[of] * u) + u * u * (5 * rest + u))
    )
    place = swings.between(swings.ends.place, progress)
    return (
        np.where(swings.from_jump[of], flown_places(swings), place)
        if swings.from_jump.any()
        else place
    )


def _avoid_other_foot(swings: Swings, place: Floats, yaw: Floats, others: Foot) -> Floats:
    """A bow outwards that takes the foot round the other one."""
    (side, index), of, gait = swings.airborne, swings.of, swings.gait
    outward = ((1 - 2 * swings.side) * phasor(gait.lane_heading[swings.middle]))[of]
    apart = (place - others.place[1 - side, index]) * outward.conj()
    gap = np.minimum(
        1.6 * gait.half_width[side, index], max(_APART, swings.context.body.foot_width)
    )
    # Feet at an angle bring their heels or toes nearer than their ankles.
    gap += min(swings.context.body.heel, 0.08) * smoothstep(
        np.abs(yaw - others.sole.yaw[1 - side, index]), 0.4, 1.6
    )
    beside = (1 - smoothstep(np.abs(apart.imag), 0.1, 0.3)) * swings.stances.planted[
        1 - side, index
    ]
    bow = phasor(math.pi * swings.share).imag ** 2
    needed = (gap - apart.real) * beside * bow / np.maximum(bow, 0.5) ** 2
    widths = np.maximum.reduceat(needed, np.searchsorted(of, np.arange(len(swings.left))))
    return np.asarray(outward * bow * clamp(widths, 0, 0.16)[of])


def _there_and_back(
    swings: Swings, ends: Floats, turns: tuple[Floats, Floats, Floats, Floats], lingering: float
) -> Floats:
    """A curve with two turning points, given as share, value, share, value."""
    first_at, first, second_at, second = turns
    slope = 1.35 * (second - first) / (second_at - first_at)
    halfway = ((first_at + second_at) / 2, lerp(second, first, lingering), slope)
    return swings.curve(ends, [(first_at, first, 0), halfway, (second_at, second, 0)])


def _pitch(swings: Swings) -> Floats:
    pitch = swings.ends.pitch
    start, (leaving, arriving) = pitch[0, 1], swings.rates(pitch)
    size = np.maximum(swings.full, 0.5 * (swings.upstairs + swings.downstairs)) * smoothstep(
        -start, 0, 0.7
    )
    lowest_at = np.where(swings.from_jump, 0.2, swings.shape("hang_at"))
    # Toes that leave fast cannot turn back at once, but neither may they overshoot.
    lowest = start - np.maximum(
        np.radians(swings.shape("hang")) * size, -0.34 * leaving * lowest_at
    )
    lowest = np.maximum(lowest, np.minimum(start - 0.05, _MOST_POINTED))
    lowest_at = np.minimum(lowest_at, 2.5 * (start - lowest + 1e-3) / (np.abs(leaving) + 1e-3))
    highest_at = np.full(len(start), 0.93)
    highest = (
        pitch[1, 1] - 0.5 * arriving * (1 - highest_at) + np.radians(7) * swings.run * swings.full
    )
    return _there_and_back(swings, pitch, (lowest_at, lowest, highest_at, highest), 0.5)


def _knee(swings: Swings, ends: Floats) -> Floats:
    gait, index = swings.gait, swings.middle
    leaving, arriving = swings.rates(ends)
    walking = ((pick(gait.params.step_height, index) + 0.01) / 0.055) ** 0.42
    walking *= np.minimum(swings.span / _QUICK_SWING, 1.0)
    running = (pick(gait.params.run_step_height, index) / 0.15 * gait.speed[index] / 3.0) ** 0.3
    fold_at, open_at = swings.shape("fold_at"), swings.shape("open_at")
    fold = np.minimum(np.radians(swings.shape("fold")) * lerp(walking, running, swings.run), 2.45)
    fold = np.maximum(fold, ends[0, 1] + 0.34 * leaving * fold_at)
    least = np.minimum(np.radians(swings.shape("open")), ends[1, 1])
    opened = np.maximum(ends[1, 1] - np.abs(arriving) * (1 - open_at) * 0.5, least)
    knee = _there_and_back(swings, ends, (fold_at, fold, open_at, opened), 0.62)
    return (
        np.where(swings.from_jump[swings.of], flown_knees(swings, ends), knee)
        if swings.from_jump.any()
        else knee
    )


def _arc(swings: Swings) -> Floats:
    """The height of a step that is too short, steep or crouched for the knee's own curve."""
    of, u, params = swings.of, swings.share, swings.gait.params
    up, down = swings.upstairs[of], swings.downstairs[of]
    climbing = smootherstep(u, 0.12 * down - 0.06 * up, 1 - 0.3 * up) * smoothstep(u, 0, 0.08)
    heights = (
        pick(height, swings.middle) for height in (params.step_height, params.run_step_height)
    )
    height = lerp(next(heights), next(heights), swings.run) * lerp(
        0.6, 1.0, smoothstep(np.abs(swings.way), 0.05, 0.5)
    )
    arch = np.maximum(4 * u * (1 - u), 0)
    base = swings.between(swings.ends.height, lerp(smoothstep(u), climbing, up + down))
    return np.asarray(base + height[of] * arch * arch * np.sqrt(arch))


def _floors(swings: Swings, foot: Foot) -> tuple[Floats, Floats]:
    """The ankle heights at which heel, ball and toes would touch, and the gap wanted."""
    params, (side, index), of = swings.gait.params, swings.airborne, swings.of
    free = smoothstep(swings.since, 0, 5) * smoothstep(swings.until, 0, 6)
    levels = swings.stances.height[np.array([swings.left[of], swings.left[of] + 1])]
    passage = SwingSamples(
        side, swings.end[of], levels, free, pick(params.foot_probe_height, index)
    )
    midway = phasor(math.pi * swings.share).imag ** 2
    gap = pick(params.toe_clearance, index) * lerp(0.35 * free, 1.0, midway)
    gap = np.maximum(gap, (pick(params.step_height, index) - 0.03) * midway)
    return touching_heights(swings.context, swings.timeline, foot, passage), gap


def _raise(swings: Swings, short: Floats) -> Floats:
    """A smooth lift that makes up a shortfall, and is gone at both ends of the swing."""
    most = pick(swings.gait.params.max_extra_step_height, swings.airborne[1])
    spread = np.zeros(swings.stances.planted.shape)
    spread[swings.airborne] = np.minimum(short, most + 0.02)
    lift = np.array([upper_envelope(row, 5) for row in spread])[swings.airborne]
    lift *= smoothstep(swings.since, 0, 4) * smoothstep(swings.until, 0, 4)
    return np.asarray(lift + clamp(short - lift, 0, 0.012))


def _calmed(swings: Swings, foot: Foot, planted: Foot) -> Floats:
    """The swinging knees, with every corner in their curves rounded off.

    Near full stretch a millimetre at the ankle is degrees at the knee, so this is done to the
    angle, and costs the foot's path almost nothing.
    """
    limbs, ankles = swings.context.limbs, from_planar(planted.place, planted.height)
    ankles[swings.airborne] = from_planar(foot.place, foot.height)
    knees = bend_at(
        limbs.thigh, limbs.shin, np.linalg.norm(swings.hip_joints - ankles, axis=-1)
    ).ravel()
    free = np.zeros(ankles.shape[:2])
    free[swings.airborne] = 0.085 * ~swings.from_jump[swings.of]
    free[:, [0, 1, -2, -1]] = 0.0
    rates = free.ravel()
    for _ in range(_CALMING):
        roughness = np.correlate(knees, _ROUGHNESS, "same")
        roughness *= rates
        knees -= roughness
    return np.asarray(np.maximum(knees.reshape(2, -1)[swings.airborne], 0.5 * STRAIGHTEST_SWING))
