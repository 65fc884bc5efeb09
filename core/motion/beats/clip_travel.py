"""The root's path and the footsteps for a clip on the whole body, with the ways in and out."""

import cmath
import itertools
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...arrays import Floats
from ...body import SIDES
from ...capture.contacts import ankles_and_feet
from ...capture.poses import placed
from ...capture.record import Capture
from ...capture.stances import Stance, stances_of
from ...errors import InputError
from ...math.filters import RATE
from ...math.interpolation import smoothstep
from ...math.joins import coasted
from ...math.planar import from_planar, to_planar
from ...math.vectors import unit
from ...pose import Pose
from ..data.context import Context
from ..data.goals import FootGoal
from ..data.playback import ClipLegs
from ..data.timeline import Timeline
from ..environment.ground_profile import SPACING, ground_profile
from ..environment.space import MOST_TICKS, too_long
from .locomotion import settle

_SWING, _SWING_PER_METRE = 20, 12
"""Ticks that a step into the clip or out of it lasts."""
_BOTH_DOWN, _WEIGHT_SHIFT = 4, 8
"""Ticks between those steps, and before the first."""
_NEAR_ENOUGH, _ALIKE_ENOUGH = 0.06, np.radians(25)
"""A foot this near its place in the clip's first stance stays where it is."""
_MOVING = 0.3
"""m/s from which a clip is under way at one of its ends."""
_FIRST_STEP, _LONGEST_FIRST_STEP = 0.35, 0.6
"""The length of the first step towards such a clip: as seconds of its travel, and in metres."""
_RUN_UP_SECONDS = (0.4, 1.3)
_BRAKE_SECONDS, _BRAKING = 0.3, 2.8
"""A stop takes this long, and longer by the speed over these m/s²."""
_TURN_COAST = 15
_STANCE_AHEAD = 12
"""Ticks of travel by which a foot lands ahead of the body."""


def travel_with(
    context: Context, timeline: Timeline, capture: Capture, blends: Sequence[int], index: int
) -> tuple[int, Pose, ClipLegs]:
    """Write the travel and the steps. Returns the clip's first tick, and the clip as placed."""
    settle(timeline)
    trajectory, balls = timeline.trajectory, context.limbs.ball[:, 0]
    here, heading = complex(to_planar(trajectory.point())), trajectory.heading()
    pose = placed(capture.pose, heading, from_planar(here, 0.0))
    stances, angles = stances_of(replace(capture, pose=pose), balls)
    velocity = complex(np.diff(to_planar(pose.root[:2]))[0])
    steps = [_goal(stance, balls) for stance in stances]
    run_up = _run_up(steps, here, velocity)
    # The clip starts as far on as the character goes in getting up to its speed.
    shift = velocity * float(smoothstep(np.arange(run_up) / run_up).sum() + 1)
    pose = placed(pose, 0.0, from_planar(shift, 0.0))
    steps = [replace(step, place=step.place + shift) for step in steps]
    way_out = _way_out(pose, blends[1])
    ankles = ankles_and_feet(pose)[0]
    steps += _landings(context, timeline, steps, ankles, way_out)
    steps = _with_way_in(context, timeline, steps, moving=abs(velocity) * RATE > _MOVING)
    lead = round(max(blends[0], run_up, *(_WEIGHT_SHIFT - step.lift for step in steps)))
    start, first = timeline.now, timeline.now + lead
    speeds = smoothstep(np.arange(1.0 - lead, 0), -run_up, 0)
    turned = coasted(np.array(pose.heading[0] - pose.heading[1]), lead - 1, _TURN_COAST)[::-1]
    turned *= smoothstep(np.arange(lead - 1) / min(lead - 1, 2 * _TURN_COAST))
    places = np.concatenate([here + velocity * np.cumsum(speeds), to_planar(pose.root), way_out[0]])
    headings = np.concatenate([heading + turned, pose.heading, way_out[1]])
    _write_travel(
        context, timeline, places, headings, f"Beat {index + 1}: the clip '{capture.name}'"
    )
    last = first + capture.frames - 1
    timeline.goals.feet += [FootGoal(side, start, start, last + 1, 0j, 0.0) for side in range(2)]
    for step in sorted(steps, key=lambda step: step.lift):
        lift, strike = first + step.lift, first + step.strike
        release = max(last, strike) + 1
        timeline.goals.feet.append(replace(step, lift=lift, strike=strike, release=release))
        trajectory.stand(round(release) - timeline.now)
    at, ground = pose.positions(), from_planar(0 * pose.heading, pose.root[:, 2])
    spans = [np.linalg.norm(at[f"foot.{s}"] - at[f"thigh.{s}"], axis=1) for s in SIDES]
    ankles = (ankles - ground[:, None]).transpose(2, 1, 0)
    return first, pose, ClipLegs((pose.hips - ground).T, ankles, angles, np.array(spans))


def _goal(stance: Stance, balls: Floats) -> FootGoal:
    """With times from the clip's first tick. `release` is when the clip lifts the foot again."""
    place = stance.ball + 1j * cmath.exp(1j * stance.yaw) * balls[stance.side]
    return FootGoal(stance.side, 0.0, stance.first, stance.last, complex(place), stance.yaw)


def _run_up(steps: list[FootGoal], here: complex, velocity: complex) -> int:
    """Ticks of gathering speed, such that the first step into the clip has a natural length."""
    speed, (least, most) = abs(velocity) * RATE, _RUN_UP_SECONDS
    if speed < _MOVING or not steps:
        return round(least * RATE)
    ahead = [((step.place - here) * abs(velocity) / velocity).real for step in steps]
    _, earliest = min(zip((step.strike for step in steps), ahead, strict=True))
    length = min(_FIRST_STEP * speed, _LONGEST_FIRST_STEP) - earliest
    return round(RATE * min(max(2 * length / speed, least), most))


def _way_out(pose: Pose, blend: int) -> tuple[Floats, Floats]:
    """The root's places and headings as it brakes from the clip's last speed."""
    place = to_planar(pose.root[-2:])
    velocity, turning = place[1] - place[0], pose.heading[-1] - pose.heading[-2]
    braking = RATE * (_BRAKE_SECONDS + abs(velocity) * RATE / _BRAKING)
    count = max(blend, round(braking))
    return (
        place[1] + coasted(np.array(velocity), count, braking),
        pose.heading[-1] + coasted(np.array(turning), count, _TURN_COAST),
    )


def _standing_place(
    context: Context, timeline: Timeline, side: int, root: complex, heading: float
) -> complex:
    params = timeline.parameters.at(timeline.now)
    aside = (1 - 2 * side) * max(0.6 * params.step_width, 0.7 * context.body.foot_width)
    return complex(root + cmath.exp(1j * heading) * (aside + 1j * params.ankle_back))


def _landings(
    context: Context,
    timeline: Timeline,
    steps: list[FootGoal],
    ankles: Floats,
    way_out: tuple[Floats, Floats],
) -> list[FootGoal]:
    """A footstep for each foot that the clip leaves in the air."""
    last, (places, headings) = len(ankles) - 1, way_out
    lifts = [max((s.release for s in steps if s.side == side), default=-1.0) for side in range(2)]
    landings, earliest = [], 0
    for side in sorted(range(2), key=lambda side: lifts[side]):
        if lifts[side] == last:
            continue
        ankle, ticks = complex(to_planar(ankles[-1, side])), _SWING
        for _ in range(2):
            over = min(ticks + _STANCE_AHEAD, len(places) - 1)
            place = _standing_place(context, timeline, side, places[over], headings[over])
            ticks = max(round(0.7 * _SWING + _SWING_PER_METRE * abs(place - ankle)), earliest)
        earliest = ticks + _SWING // 2
        landings.append(FootGoal(side, 0.0, last + ticks, last + ticks, place, headings[over]))
    return landings


def _with_way_in(
    context: Context, timeline: Timeline, steps: list[FootGoal], moving: bool
) -> list[FootGoal]:
    """Every step with its lift. The feet go to the first stance in turn, as late as they can."""
    here, heading = complex(to_planar(timeline.trajectory.point())), timeline.trajectory.heading()
    sides = [[step for step in steps if step.side == side] for side in range(2)]
    timed = [
        replace(step, lift=before.release)
        for own in sides
        for before, step in itertools.pairwise(own)
    ]
    free = 0.0
    """The tick by which the next foot back in time must be down."""
    for step in sorted((own[0] for own in sides), key=lambda s: (-s.strike, -s.release)):
        distance = abs(step.place - _standing_place(context, timeline, step.side, here, heading))
        is_alike = distance < _NEAR_ENOUGH and abs(step.yaw - heading) < _ALIKE_ENOUGH
        if is_alike and step.strike == 0 and not moving:
            continue
        strike = step.strike or free - _BOTH_DOWN * (1 if moving else 2)
        free = min(strike - _SWING - _SWING_PER_METRE * distance, free - _SWING / 2)
        timed.append(replace(step, lift=round(free), strike=round(strike)))
    return timed


def _write_travel(
    context: Context, timeline: Timeline, places: Floats, headings: Floats, subject: str
) -> None:
    trajectory = timeline.trajectory
    if timeline.now + len(places) > MOST_TICKS:
        raise too_long(context.space)
    along = np.append(0.0, np.cumsum(np.abs(np.diff(places))))
    samples = np.arange(0, along[-1] + SPACING, SPACING)
    line, level = np.interp(samples, along, places), float(trajectory.point()[2])
    profile = ground_profile(timeline.base.ground(timeline.now), context.body, line, level, {})
    waist = from_planar(line, profile.floor + context.body.joints["hips"][2])
    walls = timeline.base.ground(timeline.now).cast(
        waist[:-1], unit(np.diff(waist, axis=0)), SPACING
    )
    stops = [*np.flatnonzero(np.isfinite(walls[0])), profile.unsupported]
    if (stop := min((row for row in stops if row is not None), default=None)) is not None:
        edge = from_planar(line[stop], profile.floor[stop])
        x, y, z = timeline.base.scene_point(edge, timeline.now)
        raise InputError(
            f"{subject} leaves the ground or meets a wall at ({x:.4g}, {y:.4g}, {z:.4g}). "
            "Turn the character first, start it elsewhere, or play less of it."
        )
    floor = np.interp(along, samples, profile.floor)
    timeline.base.update_base(from_planar(places, floor), timeline.now + 1)
    trajectory.extend(places, floor, headings)
