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


def gait_over(actor: Actor, start: int, end: int) -> Gait:
    ticks = np.arange(start, end, dtype=float)
    params, travel = actor.tuning.over(ticks), actor.track.window(start, end)
    velocity = rate_of(travel.place)
    velocity[ticks <= actor.track.tape.start] = velocity[
        min(max(actor.track.tape.start + 1 - start, 0), len(ticks) - 1)
    ]
    speed = np.abs(velocity)
    crouch = np.maximum(actor.track.crouch(ticks), crouch_for_duck(smooth(travel.duck, 15), params))
    climb = smooth(travel.climb, 20)
    # Legs keep their rhythm into a brake, and shorten their steps instead.
    lasting = np.maximum(speed, 0.95 * smooth(padded(speed, 16, 0)[: len(speed)], 8))
    run = ease(
        smooth(mix(speed, lasting, 0.6), 8),
        params.run_start_speed,
        params.run_start_speed + params.run_transition,
    )
    heading = travel.heading + _swivel(travel, velocity, speed)
    left = turn_by(heading)
    going = velocity * left.conj()
    sideways = np.abs(going.real) * smooth(travel.aimed, 15)
    turning = np.abs(rate_of(heading))
    drifts = dict(
        zip(DRIFTS, params.variation * drift(actor.shot.seed, ticks, len(DRIFTS)), strict=True)
    )
    backward = smooth(ease(going.imag / (speed + 0.05), 0.3, 0.8), 12)
    cadence = _cadence(params, lasting, run, turning, backward, sideways) * (
        1 + 0.015 * drifts["cadence"]
    )
    grade = clamp(smooth(rate_of(travel.floor), 25) / (smooth(speed, 25) + 0.05), -0.6, 0.6) * (
        1 - np.abs(climb)
    )
    # Hurrying on stairs means quicker steps, each on its own tread.
    cadence = np.maximum(cadence, np.minimum(np.abs(climb) * speed / 0.36, 3.2))
    # Downhill, steps are quick and land close; uphill, the foot reaches ahead to pull.
    cadence *= 1 + 0.45 * clamp(-grade) * (1 - run)
    # A step that climbed more than a stair would leave the hips down with the trailing leg.
    cadence += smooth(clamp(speed * np.abs(grade) / _TALLEST_STEP - cadence, 0, 1.2), 10)
    cadence = cadence * actor.tempo
    duty, lead = _stance(params, speed, run, climb, cadence)
    duty, lead = duty + actor.duty_shift, lead * (1 + actor.duty_shift / duty)
    # A short foot lengthens the rear leg less, so more of the stride must be ahead.
    lead *= 1 + 2.4 * min(max(0.142 - float(actor.limbs.ball.mean()), 0.0), 0.05)
    lead *= 1 + 0.7 * grade
    lead = mix(lead, 1.15 * duty, backward)
    push = smooth(rate_of(velocity), 8) * left.conj()
    half_width = params.step_width / 2 * (1 - 0.3 * run) + 0.5 * sideways / cadence + 0.025 * crouch
    half_width += 0.02 * smooth(ease(turning, 0.5, 2.5), 12)
    # Feet go to the outside of a curve, which banks the body into it.
    bank = 0.7 * np.tan(saturate(push.real / 9.81, params.max_turn_lean)) * ease(speed, 0.3, 1.2)
    places = travel.place + left * (SIGNS * half_width - bank + 1j * params.ankle_back)
    yaws = heading + SIGNS * (_TOE_OUT * (1 - 0.5 * run) + 0.08 * crouch + 0.2 * clamp(-climb))
    stirring = np.append(
        (np.abs(np.diff(places)) + np.abs(np.diff(yaws))).max(axis=0) > 1e-5, False
    )
    return Gait(
        ticks, params, travel, speed, push, run, ease(speed, 2.5, 4.4), crouch, climb, cadence, duty, lead, heading,
        backward, stirring, half_width, places, yaws, drifts,
    )  # fmt: skip


def _swivel(travel: Travel, velocity: Floats, speed: Floats) -> Floats | float:
    """Nobody side-steps at speed: the hips turn to the line of travel, forwards or backwards."""
    if not travel.aimed.any():
        return 0.0
    angle = np.angle(velocity * 1j * turn_by(-travel.heading))
    angle = np.where(np.abs(angle) > math.radians(112), angle - np.sign(angle) * math.pi, angle)
    return smooth(angle * travel.aimed * mix(0.0, 0.8, ease(speed, 0.45, 1.3)), 30)


def _cadence(
    params: Params, speed: Floats, run: Floats, turning: Floats, backward: Floats, sideways: Floats
) -> Floats:
    shorter = 1 - 0.25 * backward
    walking = params.step_frequency * np.sqrt(speed / params.walk_speed)
    walking = np.maximum(walking, speed / (params.step_length * shorter))
    # Runners gain speed by longer steps far more than by quicker ones (CMU database).
    faster = speed / _USUAL_RUN
    running = 0.935 * params.run_step_frequency * faster**0.22
    longest = params.run_step_length * shorter * np.sqrt(np.maximum(faster, 1.0))
    running = np.maximum(running, speed / longest)
    # A foot lands every other step. Turns faster than steering allows take no more steps for it.
    for_turn = 2 * np.minimum(turning, params.turn_speed) / params.max_turn_per_step
    least = np.maximum(np.maximum(for_turn, sideways / _WIDEST_SIDESTEP), params.min_step_frequency)
    return np.asarray(np.minimum(np.maximum(mix(walking, running, run), least), 7.5))


def _stance(
    params: Params, speed: Floats, run: Floats, climb: Floats, cadence: Floats
) -> tuple[Floats, Floats]:
    walking = params.duty_factor + 0.11 * clamp(1 - speed / params.walk_speed, -0.4, 0.5)
    walking -= 0.06 * clamp(-climb)
    within_reach = (
        _LONGEST_RUNNING_STANCE * (params.run_duty_factor / 0.35) * cadence / (2 * speed + 1e-6)
    )
    duty = mix(walking, np.minimum(params.run_duty_factor, within_reach), run)
    rolls = clamp(params.heel_lift_angle / math.radians(45))
    lead = mix(mix(1.0, params.walk_landing_lead, rolls), params.run_landing_lead, run)
    # A stroller keeps the body further behind the front foot.
    lead *= 1 + 0.1 * clamp(1 - speed / 1.3)
    lead = mix(lead, np.where(climb > 0, 1.2, 0.7), np.abs(climb))
    return duty, duty * lead * mix(1.03, 0.97, run)


def phase_of(gait: Gait) -> Floats:
    """Steps that the cadence adds up to from the window's start."""
    return np.asarray(np.cumsum(gait.cadence) / RATE)
