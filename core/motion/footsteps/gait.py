"""The manner of stepping that each tick of a trajectory calls for."""

import math
from dataclasses import dataclass

import numpy as np

from ...arrays import Floats
from ...math.filters import padded, rate_of, running_max, smooth
from ...math.interpolation import clamp, lerp, saturate, smoothstep
from ...math.noise import drift
from ...math.planar import phasor
from ..data.context import Context
from ..data.gait import Gait
from ..data.kinematics import GRAVITY, SIGNS
from ..data.parameters import Params, crouch_for_duck
from ..data.profile import GaitShape
from ..data.stride_layer import stride_profiles
from ..data.timeline import Strafe, Timeline
from ..data.trajectory import TrajectoryWindow
from ..data.variation import personal_profile
from .stagger import staggered

DRIFTS = ("cadence", "lean", "gaze", "nod", "left_arm", "right_arm")
_CADENCE_DRIFT = 0.015
_SPRINT_SPEEDS = (3.0, 5.0)
"""m/s between which a jog becomes a sprint."""
_HARD_EFFORT = (1.0, 4.5)
"""m/s² between which a runner's arms and trunk come to work as in a sprint."""
_UNDER_WAY = (0.05, 0.9)
"""m/s between which the arms and trunk take up a run that is meant."""
_INTENT = 0.35
"""How far the legs' idea of the speed is drawn to the speed that is meant, in a run."""
_CAREFUL_PACE = (0.4, 0.85)
"""Shares of the walking speed between which steps stop being balanced one by one."""
_USUAL_RUN = 3.0
"""m/s at which a run's cadence and step length are stated."""
_RUN_CADENCE, _RUN_CADENCE_POWER = 0.935, 0.22
"""Runners gain speed by longer steps far more than by quicker ones (CMU database)."""
_FIRST_STEPS = 0.85
"""The least cadence on the way into or out of a run, against the run's."""
_FASTEST_CADENCE = 7.5
_BACKWARD_SHORTENING = 0.25
_TALLEST_STEP, _WIDEST_SIDESTEP, _HURRIED_TREAD = 0.2, 0.27, 0.36
"""Metres that one step may climb, go sideways, and cover on stairs."""
_FASTEST_CLIMB, _DOWNHILL_CADENCE = 3.2, 0.45
"""Steps a second on stairs; and the gain in cadence for each unit of downward grade."""
_LONGEST_RUNNING_STANCE = 0.67 / 0.35
"""Metres that the body passes over a running foot, for each unit of `run_duty_factor`."""
_SLOW_DUTY, _DOWNSTAIRS_DUTY = 0.11, -0.06
"""Added to the duty at a standstill, and going down stairs."""
_STANDING_WIDTH = 0.2
"""The share by which people stand wider than they walk."""
_NARROWEST_STAND = 0.7
"""The least `width_gain` at rest: feet that walk on one line cannot stand on it."""
_CROUCH_WIDTH, _TURNING_WIDTH = 0.025, 0.02
_CROUCH_TOE_OUT, _DOWNSTAIRS_TOE_OUT = 0.08, 0.2
_BANKED_HEIGHT = 0.7
"""Metres: feet go this times the tangent of the bank to the outside of a curve."""
_SIDESTEP_SPEEDS, _SWIVEL = (0.45, 1.3), 0.8
"""m/s between which the legs come to turn by this share towards a sideways course."""
_BACKWARD_COURSE = math.radians(112)
_FULL_ROLL = math.radians(45)
"""The heel lift at which a walk is no longer flat-footed."""
_LEADS = {"up": 1.2, "down": 0.7, "backward": 1.15}
_LEAD_PER_GRADE, _LEAD_PER_BRAKE, _STROLL_LEAD = 0.7, 0.06, 0.1
"""A foot lands further ahead uphill, for each m/s² of braking, and in a stroll."""
_USUAL_INSTEP, _LEAD_PER_INSTEP = 0.142, 2.4
"""A shorter foot lengthens the rear leg less, so more of the stride must be ahead."""


@dataclass(frozen=True, eq=False)
class _RootMotion:
    """The root's motion in the legs' frame."""

    speed: Floats
    lasting: Floats
    """The speed, held for a moment: legs keep their rhythm into a brake and shorten their steps."""
    heading: Floats
    lanes: Floats
    acceleration: Floats
    sideways: Floats
    """m/s across a held facing."""
    turning: Floats
    backward: Floats
    climb: Floats
    grade: Floats
    """Rise over run of a slope that is no stairs."""


def gait_over(context: Context, timeline: Timeline, start: int, end: int) -> Gait:
    ticks, seed = np.arange(start, end, dtype=float), context.shot.seed
    params, travel = timeline.parameters.over(ticks), timeline.trajectory.window(start, end)
    profiles = timeline.parameters.profiles(ticks)
    if (walking := GaitShape(profiles, 0 * ticks, 0 * ticks)).has("stagger"):
        reach = walking["stagger"] * np.minimum(params.variation, 1.0)
        travel = staggered(context, timeline, travel, ticks, reach)
    root = _root_motion(travel, timeline.trajectory.samples.start - start, timeline.strafe)
    crouch = np.maximum(timeline.crouch(ticks), crouch_for_duck(smooth(travel.duck, 15), params))
    run, carriage = _running(params, root, travel.cruise)
    sprint = smoothstep(root.speed, *_SPRINT_SPEEDS)
    profiles += stride_profiles(timeline.strides(ticks), root.speed, root.climb)
    if seed:
        profiles = [*profiles, (personal_profile(seed), 1 + params.individuality)]
    shape = upper = GaitShape(profiles, run, sprint)
    if carriage.any():
        effort = smooth(smoothstep(np.abs(root.acceleration), *_HARD_EFFORT), 12)
        upper = GaitShape(profiles, carriage, np.maximum(sprint, effort))
    drifts = dict(zip(DRIFTS, params.variation * drift(seed, ticks, len(DRIFTS)), strict=True))
    cadence = _cadence(params, root, run, carriage, shape["cadence_gain"])
    cadence *= 1 + _CADENCE_DRIFT * drifts["cadence"]
    cadence = _on_terrain(cadence, root, run) * timeline.cadence_scale
    duty = _duty(params, root, run, cadence) + shape["stance_offset"]
    brisk = smoothstep(root.speed / params.walk_speed, *_CAREFUL_PACE)
    width = shape["width_gain"] + np.maximum(_NARROWEST_STAND - shape["width_gain"], 0) * (
        1 - brisk
    )
    half_width = params.step_width / 2 * width * (1 + _STANDING_WIDTH * (1 - brisk))
    half_width += 0.5 * root.sideways / cadence + _CROUCH_WIDTH * crouch
    half_width += _TURNING_WIDTH * smooth(smoothstep(np.abs(root.turning), 0.5, 2.5), 12)
    bank = saturate(root.acceleration.real / GRAVITY, params.max_turn_lean * upper["bank_gain"])
    aside = SIGNS * half_width - _BANKED_HEIGHT * np.tan(bank) * smoothstep(root.speed, 0.3, 1.2)
    places = travel.place + phasor(root.heading) * (aside + 1j * params.ankle_back)
    if timeline.strafe:
        places += SIGNS * timeline.strafe.spread * phasor(travel.heading) * _strafing(root.speed)
    toe_out = _CROUCH_TOE_OUT * crouch + _DOWNSTAIRS_TOE_OUT * clamp(-root.climb)
    yaws = root.heading + SIGNS * (np.radians(shape["toe_out"]) + toe_out)
    moves = (np.abs(np.diff(places)) + np.abs(np.diff(yaws))).max(axis=0)
    odd = np.maximum(np.maximum(np.abs(root.climb), root.backward), clamp(2 * root.sideways))
    return Gait(
        ticks=ticks,
        params=params,
        travel=travel,
        speed=root.speed,
        acceleration=root.acceleration,
        run=run,
        sprint=sprint,
        shape=shape,
        carriage=carriage,
        upper=upper,
        care=np.maximum(1 - brisk, odd) * (1 - carriage),
        turning=root.turning,
        crouch=crouch,
        climb=root.climb,
        cadence=cadence,
        duty=duty,
        lead=duty * _lead(params, root, run, shape, float(context.limbs.ball.mean())),
        stance_heading=root.heading,
        lane_heading=root.lanes,
        backward=root.backward,
        moving=np.append(moves > 1e-5, False),
        half_width=half_width,
        places=places,
        yaws=yaws,
        drifts=drifts,
    )


def _root_motion(travel: TrajectoryWindow, first: int, strafe: Strafe | None) -> _RootMotion:
    """`first` is the sample on which the trajectory begins, which may be before the window."""
    velocity = rate_of(travel.place)
    if first >= 0:
        velocity[: first + 1] = velocity[min(first + 1, len(velocity) - 1)]
    speed = np.abs(velocity)
    heading = lanes = travel.heading + _swivel(travel, velocity, speed)
    if strafe:
        heading, lanes = (travel.heading + angle * _strafing(speed) for angle in strafe[:2])
    to_own = phasor(-heading)
    own, climb = velocity * to_own, smooth(travel.climb, 20)
    grade = smooth(rate_of(travel.floor), 25) / (smooth(speed, 25) + 0.05)
    return _RootMotion(
        speed=speed,
        lasting=np.maximum(speed, 0.95 * smooth(padded(speed, 16, 0)[: len(speed)], 8)),
        heading=heading,
        lanes=lanes,
        acceleration=smooth(rate_of(velocity), 8) * to_own,
        sideways=np.abs(own.real) * smooth(travel.aimed, 15),
        turning=rate_of(heading),
        backward=smooth(smoothstep(own.imag / (speed + 0.05), 0.3, 0.8), 12),
        climb=climb,
        grade=clamp(grade, -0.6, 0.6) * (1 - np.abs(climb)),
    )


def _strafing(speed: Floats) -> Floats:
    return smooth(smoothstep(speed, 0.0, _SIDESTEP_SPEEDS[0]), 12)


def _swivel(travel: TrajectoryWindow, velocity: Floats, speed: Floats) -> Floats | float:
    """Nobody side-steps at speed: the hips turn to the line of travel, forwards or backwards."""
    if not travel.aimed.any():
        return 0.0
    angle = np.angle(velocity * 1j * phasor(-travel.heading))
    angle = np.where(np.abs(angle) > _BACKWARD_COURSE, angle - np.sign(angle) * math.pi, angle)
    return smooth(angle * travel.aimed * _SWIVEL * smoothstep(speed, *_SIDESTEP_SPEEDS), 30)


def _running(params: Params, root: _RootMotion, cruise: Floats) -> tuple[Floats, Floats]:
    """How much the legs run, and how much the trunk and arms do."""
    speeds = params.run_start_speed, params.run_start_speed + params.run_transition
    felt = smooth(lerp(root.speed, root.lasting, 0.6), 8)
    meant = smoothstep(cruise, *speeds)
    if not meant.any():
        run = smoothstep(felt, *speeds)
        return run, run
    soon = running_max(root.speed, 12)
    meant = smooth(meant * smoothstep(soon, *_UNDER_WAY), 16)
    drawn = np.maximum(np.minimum(smooth(cruise, 16), speeds[1] + params.run_transition) - felt, 0)
    run = smoothstep(felt + _INTENT * drawn * meant * (1 - np.abs(root.climb)), *speeds)
    return run, np.maximum(run, meant)


def _cadence(
    params: Params, root: _RootMotion, run: Floats, carriage: Floats, gain: Floats
) -> Floats:
    speed, shorter = root.lasting, 1 - _BACKWARD_SHORTENING * root.backward
    walking = gain * params.step_frequency * np.sqrt(speed / params.walk_speed)
    walking = np.maximum(walking, speed / (params.step_length * shorter))
    faster, usual = speed / _USUAL_RUN, gain * _RUN_CADENCE * params.run_step_frequency
    longest = params.run_step_length * shorter * np.sqrt(np.maximum(faster, 1.0))
    running = np.maximum(usual * faster**_RUN_CADENCE_POWER, speed / longest)
    # A foot lands every other step. Turns faster than steering allows take no more steps for it.
    for_turn = 2 * np.minimum(np.abs(root.turning), params.turn_speed) / params.max_turn_per_step
    least = np.maximum(for_turn, root.sideways / _WIDEST_SIDESTEP)
    least = np.maximum(least, params.min_step_frequency)
    least = lerp(
        least, np.maximum(least, _FIRST_STEPS * usual), carriage * (1 - np.abs(root.climb))
    )
    return np.asarray(clamp(lerp(walking, running, run), least, _FASTEST_CADENCE))


def _on_terrain(cadence: Floats, root: _RootMotion, run: Floats) -> Floats:
    # Hurrying on stairs means quicker steps, each on its own tread; so does going downhill.
    hurried = np.minimum(np.abs(root.climb) * root.speed / _HURRIED_TREAD, _FASTEST_CLIMB)
    cadence = np.maximum(cadence, hurried) * (
        1 + _DOWNHILL_CADENCE * clamp(-root.grade) * (1 - run)
    )
    # A step that climbed more than a stair would leave the hips down with the trailing leg.
    needed = root.speed * np.abs(root.grade) / _TALLEST_STEP
    return np.asarray(cadence + smooth(clamp(needed - cadence, 0, 1.2), 10))


def _duty(params: Params, root: _RootMotion, run: Floats, cadence: Floats) -> Floats:
    walking = params.duty_factor + _SLOW_DUTY * clamp(1 - root.speed / params.walk_speed, -0.4, 0.5)
    walking += _DOWNSTAIRS_DUTY * clamp(-root.climb)
    in_reach = _LONGEST_RUNNING_STANCE * cadence / (2 * root.speed + 1e-6)
    return np.asarray(lerp(walking, params.run_duty_factor * np.minimum(1, in_reach), run))


def _lead(
    params: Params, root: _RootMotion, run: Floats, shape: GaitShape, instep: float
) -> Floats:
    """(2, ticks): how far ahead a foot lands, as a share of half its stance."""
    rolls = clamp(params.heel_lift_angle / _FULL_ROLL)
    lead = lerp(lerp(1.0, params.walk_landing_lead, rolls), params.run_landing_lead, run)
    lead *= 1 + _STROLL_LEAD * clamp(1 - root.speed / 1.3)
    lead *= 1 + _LEAD_PER_BRAKE * clamp(root.acceleration.imag, -4, 4)
    lead = lerp(lead, np.where(root.climb > 0, _LEADS["up"], _LEADS["down"]), np.abs(root.climb))
    lead *= 1 + _LEAD_PER_INSTEP * min(max(_USUAL_INSTEP - instep, 0.0), 0.05)
    lead = lead * (1 + _LEAD_PER_GRADE * root.grade) * shape["lead_gain"]
    return np.asarray(lerp(lead, _LEADS["backward"], root.backward))
