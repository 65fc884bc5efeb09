"""The manner of stepping that each tick of a track calls for."""

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Mask
from .actor import SIGNS, Actor
from .gestures import crouch_for_duck
from .signals import RATE, clamp, drift, ease, mix, padded, rate_of, saturate, smooth, turn_by
from .track import Travel
from .tuning import Params

_USUAL_RUN = 3.0
"""m/s at which a run's cadence and step length are stated."""
_TOE_OUT = math.radians(5)
_TALLEST_STEP = 0.2
_WIDEST_SIDESTEP = 0.27
_LONGEST_RUNNING_STANCE = 0.67
"""Metres that the body passes over a running foot; people keep this nearly whatever their speed."""
DRIFTS = ("cadence", "lean", "gaze", "nod", "left_arm", "right_arm", "weight")


@dataclass(frozen=True, eq=False)
class Gait:
    """Arrays over a window of ticks. Directions are x + iy."""

    ticks: Floats
    params: Params
    travel: Travel
    speed: Floats
    push: Floats
    """Acceleration as left + i·back of the legs, in m/s²."""
    run: Floats
    """0 walks and 1 runs."""
    sprint: Floats
    """0 at a jog and 1 at a fast run."""
    crouch: Floats
    climb: Floats
    cadence: Floats
    """Steps a second."""
    duty: Floats
    lead: Floats
    """The share of a step from a foot's landing until the root is over it."""
    stance_heading: Floats
    """That of the legs, which swivel towards the way they go when the facing is held."""
    backward: Floats
    """1 where it travels backwards."""
    stirring: Mask
    """Whether the places of the feet move on to the next tick."""
    half_width: Floats
    places: Floats
    """(2, ticks): where each ankle would stand."""
    yaws: Floats
    """(2, ticks): which way each foot would point."""
    drifts: dict[str, Floats]
    """Seeded wanderings of about ±1 times `variation`."""

    def index(self, ticks: Floats) -> Floats:
        """The nearest samples to some ticks, which may lie outside the window."""
        return np.asarray(np.rint(clamp(ticks - self.ticks[0], 0, len(self.ticks) - 1)).astype(int))


@dataclass(frozen=True, eq=False)
class _Going:
    """How the root moves, as the legs feel it."""

    speed: Floats
    lasting: Floats
    """The speed, held for a moment: legs keep their rhythm into a brake and shorten their steps."""
    heading: Floats
    push: Floats
    sideways: Floats
    """m/s across a held facing."""
    turning: Floats
    backward: Floats
    climb: Floats
    grade: Floats
    """Rise over run of a slope that is no stairs."""


def gait_over(actor: Actor, start: int, end: int) -> Gait:
    ticks = np.arange(start, end, dtype=float)
    params, travel = actor.tuning.over(ticks), actor.track.window(start, end)
    going = _going(travel, actor.track.tape.start - start)
    ducking = crouch_for_duck(smooth(travel.duck, 15), params)
    crouch = np.maximum(actor.track.crouch(ticks), ducking)
    felt = smooth(mix(going.speed, going.lasting, 0.6), 8)
    run = ease(felt, params.run_start_speed, params.run_start_speed + params.run_transition)
    wanderings = params.variation * drift(actor.shot.seed, ticks, len(DRIFTS))
    drifts = dict(zip(DRIFTS, wanderings, strict=True))
    cadence = _cadence(params, going, run) * (1 + 0.015 * drifts["cadence"])
    cadence = _on_terrain(cadence, going, run) * actor.tempo
    duty = _duty(params, going, run, cadence) + actor.duty_shift
    half_width = params.step_width / 2 * (1 - 0.3 * run) + 0.5 * going.sideways / cadence
    half_width += 0.025 * crouch + 0.02 * smooth(ease(going.turning, 0.5, 2.5), 12)
    # Feet go to the outside of a curve, which banks the body into it.
    bank = 0.7 * np.tan(saturate(going.push.real / 9.81, params.max_turn_lean))
    aside = SIGNS * half_width - bank * ease(going.speed, 0.3, 1.2)
    places = travel.place + turn_by(going.heading) * (aside + 1j * params.ankle_back)
    toe_out = _TOE_OUT * (1 - 0.5 * run) + 0.08 * crouch + 0.2 * clamp(-going.climb)
    yaws = going.heading + SIGNS * toe_out
    moves = (np.abs(np.diff(places)) + np.abs(np.diff(yaws))).max(axis=0)
    return Gait(
        ticks=ticks,
        params=params,
        travel=travel,
        speed=going.speed,
        push=going.push,
        run=run,
        sprint=ease(going.speed, 2.5, 4.4),
        crouch=crouch,
        climb=going.climb,
        cadence=cadence,
        duty=duty,
        lead=duty * _lead(params, going, run, float(actor.limbs.ball.mean())),
        stance_heading=going.heading,
        backward=going.backward,
        stirring=np.append(moves > 1e-5, False),
        half_width=half_width,
        places=places,
        yaws=yaws,
        drifts=drifts,
    )


def _going(travel: Travel, first: int) -> _Going:
    """`first` is the sample on which the track begins, which may be before the window."""
    velocity = rate_of(travel.place)
    if first >= 0:
        velocity[: first + 1] = velocity[min(first + 1, len(velocity) - 1)]
    speed = np.abs(velocity)
    heading = travel.heading + _swivel(travel, velocity, speed)
    to_own = turn_by(-heading)
    own, climb = velocity * to_own, smooth(travel.climb, 20)
    grade = smooth(rate_of(travel.floor), 25) / (smooth(speed, 25) + 0.05)
    return _Going(
        speed=speed,
        lasting=np.maximum(speed, 0.95 * smooth(padded(speed, 16, 0)[: len(speed)], 8)),
        heading=heading,
        push=smooth(rate_of(velocity), 8) * to_own,
        sideways=np.abs(own.real) * smooth(travel.aimed, 15),
        turning=np.abs(rate_of(heading)),
        backward=smooth(ease(own.imag / (speed + 0.05), 0.3, 0.8), 12),
        climb=climb,
        grade=clamp(grade, -0.6, 0.6) * (1 - np.abs(climb)),
    )


def _swivel(travel: Travel, velocity: Floats, speed: Floats) -> Floats | float:
    """Nobody side-steps at speed: the hips turn to the line of travel, forwards or backwards."""
    if not travel.aimed.any():
        return 0.0
    angle = np.angle(velocity * 1j * turn_by(-travel.heading))
    angle = np.where(np.abs(angle) > math.radians(112), angle - np.sign(angle) * math.pi, angle)
    return smooth(angle * travel.aimed * mix(0.0, 0.8, ease(speed, 0.45, 1.3)), 30)


def _cadence(params: Params, going: _Going, run: Floats) -> Floats:
    speed, shorter = going.lasting, 1 - 0.25 * going.backward
    walking = params.step_frequency * np.sqrt(speed / params.walk_speed)
    walking = np.maximum(walking, speed / (params.step_length * shorter))
    # Runners gain speed by longer steps far more than by quicker ones (CMU database).
    faster = speed / _USUAL_RUN
    running = 0.935 * params.run_step_frequency * faster**0.22
    longest = params.run_step_length * shorter * np.sqrt(np.maximum(faster, 1.0))
    running = np.maximum(running, speed / longest)
    # A foot lands every other step. Turns faster than steering allows take no more steps for it.
    for_turn = 2 * np.minimum(going.turning, params.turn_speed) / params.max_turn_per_step
    least = np.maximum(for_turn, going.sideways / _WIDEST_SIDESTEP)
    least = np.maximum(least, params.min_step_frequency)
    return np.asarray(np.minimum(np.maximum(mix(walking, running, run), least), 7.5))


def _on_terrain(cadence: Floats, going: _Going, run: Floats) -> Floats:
    # Hurrying on stairs means quicker steps, each on its own tread; so does going downhill.
    cadence = np.maximum(cadence, np.minimum(np.abs(going.climb) * going.speed / 0.36, 3.2))
    cadence *= 1 + 0.45 * clamp(-going.grade) * (1 - run)
    # A step that climbed more than a stair would leave the hips down with the trailing leg.
    needed = going.speed * np.abs(going.grade) / _TALLEST_STEP
    return np.asarray(cadence + smooth(clamp(needed - cadence, 0, 1.2), 10))


def _duty(params: Params, going: _Going, run: Floats, cadence: Floats) -> Floats:
    walking = params.duty_factor + 0.11 * clamp(1 - going.speed / params.walk_speed, -0.4, 0.5)
    walking -= 0.06 * clamp(-going.climb)
    longest = _LONGEST_RUNNING_STANCE * params.run_duty_factor / 0.35
    running = np.minimum(params.run_duty_factor, longest * cadence / (2 * going.speed + 1e-6))
    return np.asarray(mix(walking, running, run))


def _lead(params: Params, going: _Going, run: Floats, instep: float) -> Floats:
    """How far ahead a foot lands, as a share of half its stance."""
    rolls = clamp(params.heel_lift_angle / math.radians(45))
    lead = mix(mix(1.0, params.walk_landing_lead, rolls), params.run_landing_lead, run)
    # A stroller keeps the body further behind the front foot.
    lead *= 1 + 0.1 * clamp(1 - going.speed / 1.3)
    lead = mix(lead, np.where(going.climb > 0, 1.2, 0.7), np.abs(going.climb))
    # A short foot lengthens the rear leg less, so more of the stride must be ahead.
    lead *= mix(1.03, 0.97, run) * (1 + 2.4 * min(max(0.142 - instep, 0.0), 0.05))
    # Downhill the foot lands close, and uphill it reaches ahead to pull.
    return np.asarray(mix(lead * (1 + 0.7 * going.grade), 1.15, going.backward))


def phase_of(gait: Gait) -> Floats:
    """Steps that the cadence adds up to from the window's start."""
    return np.asarray(np.cumsum(gait.cadence) / RATE)
