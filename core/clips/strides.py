"""Clips that travel over level ground: loops, and the starts and stops that join them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats
from ..beats import MoveTo
from ..errors import InputError
from ..motion.gait import gait_over
from ..motion.signals import RATE
from .clip import Clip
from .spec import GaitSpec
from .standing import JOIN, STIRRING, rest, stand
from .studio import Studio, cut, cycle, left_landings, onward, up_to

_STEADYING = 200
"""Ticks at one speed after which nothing remembers the start, or foresees the stop."""
_CRUISE = 3 * _STEADYING
_FASTEST_WALK, _FASTEST = 2.4, 12.0
"""m/s of the reference body. Past the first, a gait that should walk breaks into a run."""
_LONGEST_STEP = 1.35
"""How much longer than it would like a clip may step, to keep time with its family."""
_HURRY = 1.08
"""How much a family may quicken its steps, so that more of its clips last equally long."""
_FEWEST_FRAMES = 4
_BRAKING = (0.15, 0.25, 0.35, 0.45, 0.55, 0.65)
"""Shares of a stride into a stop at which it may begin to brake."""


@dataclass(frozen=True)
class Way:
    """How a clip travels."""

    gait: GaitSpec
    speed: float
    """m/s."""
    direction: float
    """Degrees to the left."""

    @property
    def unit(self) -> Floats:
        """(3,) of its direction, for a character that faces -Y."""
        angle = math.radians(self.direction)
        return np.array([round(math.sin(angle), 15), -round(math.cos(angle), 15), 0.0])


@dataclass(frozen=True)
class Metre:
    """The timing of a stride."""

    frames: int
    """Of one stride, which is two steps."""
    period: int
    """The ticks that it is solved in."""
    duty: float | None
    """The share of a stride that a foot is down; None leaves it to the solver."""


def usual_speed(studio: Studio, gait: GaitSpec) -> float:
    """The gait's own m/s, or else the style's at this body's size."""
    params = studio.params
    upright = params.run_speed if gait.run else params.walk_speed
    speed = upright + (min(upright, params.crouch_max_speed) - upright) * gait.crouch
    return gait.speed or round(studio.space.real_speed(speed), 2)


def breaks_into_run(studio: Studio, way: Way) -> bool:
    """Whether it was meant to walk, and is too fast for legs of this length to do so."""
    return not way.gait.run and studio.space.speed(way.speed) > _FASTEST_WALK


def metres_for(studio: Studio, family: Sequence[Way]) -> dict[Way, Metre]:
    """The timing of the clip that goes most nearly forward, for all that can step as far.

    Any other takes a shorter stride, with its contacts at the same shares of it.
    """
    lead = min(family, key=lambda way: way.unit[1])
    usual = {way: _stride_frames(studio, way) for way in family}

    def following(frames: int) -> dict[Way, Metre]:
        shared = _fitted(studio, lead, frames, None)
        wanted = {
            way: shared.frames if shared.frames <= own * _LONGEST_STEP else own
            for way, own in usual.items()
        }
        return {way: _fitted(studio, way, wanted[way], shared.duty) for way in family}

    metres = following(usual[lead])
    near = [one.frames for one in metres.values() if one.frames * _HURRY >= metres[lead].frames]
    return metres if min(near) == metres[lead].frames else following(min(near))


def _stride_frames(studio: Studio, way: Way) -> int:
    return max(round(2 * RATE / _Trip(studio, way).steady()[0] / studio.frame), _FEWEST_FRAMES)


def _fitted(studio: Studio, way: Way, longest: int, duty: float | None) -> Metre:
    """A step that the legs cannot reach is cut short by the solver, and would miss its frame."""
    for frames in range(longest, max(longest // 2, _FEWEST_FRAMES - 1), -max(longest // 20, 1)):
        # Feet lift on whole ticks, as they land on them, or else as soon after one as can be.
        period, share = studio.period(frames), duty
        if share is None:
            usual = _Trip(studio, way, Metre(frames, period, None)).steady()[1]
            share = (round(usual * period) + 1e-3) / period
        elif share * period % 1 > 0.01:
            period = min((share * ticks % 1, ticks) for ticks in (period - 2, period, period + 2))[
                1
            ]
        if _Trip(studio, way, metre := Metre(frames, period, share)).keeps_time():
            return metre
    raise InputError(
        f"No stride of whole frames at {studio.stage.fps:g} fps suits its speeds. Raise the fps, "
        "or give clips of very different speeds a gait each."
    )


def move(studio: Studio, way: Way, metre: Metre) -> Clip:
    """One stride, from a landing of the left foot to the next."""
    trip = _Trip(studio, way, metre)
    trip.land_on_ticks()
    start = trip.landing_after(trip.cruising + _STEADYING)
    length = way.speed * metre.frames / studio.stage.fps / studio.stage.unit_scale
    ticks = start + np.linspace(0, trip.period, metre.frames + 1)
    clip = cycle(trip.performance, ticks, way.unit * length).closed()
    return replace(clip, speed=way.speed, direction=way.direction)


def start(studio: Studio, way: Way, metre: Metre) -> Clip:
    """From the idle's first pose to the loop's."""
    trip, loop = _Trip(studio, way, metre), move(studio, way, metre)
    end = trip.landing_after(trip.cruising + JOIN / 2)
    clip = cut(trip.performance, up_to(trip.ready, end, trip.period / metre.frames))
    clip = clip.starting_as(stand(studio, way.gait.crouch), STIRRING / studio.frame)
    clip = clip.ending_as(loop, JOIN / studio.frame)
    return replace(clip, speed=way.speed, direction=way.direction)


def stop(studio: Studio, way: Way, metre: Metre) -> Clip:
    """From the loop's first pose to the idle's."""
    trip, loop = _Trip(studio, way, metre), move(studio, way, metre)
    landing, period = trip.landing_after(trip.cruising + _STEADYING), trip.period

    def braking_after(share: float) -> Clip:
        """Going a little further brings the braking to a share of a stride after a landing."""
        longer = _Trip(studio, way, metre, (landing + share * period - trip.braking) % period)
        begin = longer.landing_after(longer.braking - (share + 0.5) * period)
        ticks = onward(begin, longer.performance.finish, period / metre.frames)
        return cut(longer.performance, ticks)

    # Steps are altered well ahead of a stop, and least where the stride happens to fit it.
    clip = min(map(braking_after, _BRAKING), key=loop.distance_to)
    clip = clip.starting_as(loop, JOIN / studio.frame)
    clip = clip.ending_as(stand(studio, way.gait.crouch), JOIN / studio.frame)
    return replace(clip, speed=way.speed, direction=way.direction)


class _Trip:
    """From rest along a straight line to rest, with a long stretch at an even speed."""

    def __init__(self, studio: Studio, way: Way, metre: Metre | None = None, longer: float = 0):
        space, params = studio.space, studio.params
        speed = space.speed(way.speed)
        if speed > _FASTEST:
            raise InputError(
                f"{way.speed:g} m/s is too fast for legs of this length. Use at most "
                f"{space.real_speed(_FASTEST):.3g}, or check the model's scale."
            )
        self.period = metre.period if metre else 0
        """Ticks in a stride, where it has a metre."""
        speed *= metre.frames * studio.frame / self.period if metre else 1
        self.performance = performance = studio.performance(**_manner(studio, way, speed))
        self.ready = rest(performance, way.gait.crouch)
        changing = speed**2 / 2 * (1 / params.acceleration + 1 / params.deceleration)
        length = changing + speed * ((_CRUISE + longer) / RATE + params.speed_easing)
        x, y, _ = (way.unit * length * space.units).tolist()
        facing = 0.0 if way.direction % 360 else None
        real = space.real_speed(speed)
        performance.play([MoveTo((x, y, 0.0), straight=True, speed=real, facing=facing)])
        actor = performance.actor
        speeds = np.abs(np.diff(actor.track.window(0, performance.now).place)) * RATE
        self.cruising, self.braking = np.flatnonzero(speeds > 0.97 * speeds.max())[[0, -1]].tolist()
        if metre:
            actor.tempo = 2 * RATE / self.period / self.steady()[0]
            actor.duty_shift = metre.duty - self.steady()[1] if metre.duty else 0.0

    def steady(self) -> tuple[float, float]:
        """Its cadence and duty at full speed."""
        middle = (self.cruising + self.braking) // 2
        gait = gait_over(self.performance.actor, middle - 80, middle + 80)
        return float(gait.cadence[80]), float(gait.duty[80])

    def land_on_ticks(self) -> None:
        """Shift the steps so that feet land on whole ticks. Between two, a landing is blurred."""
        actor, tick = self.performance.actor, self.cruising + _STEADYING // 2
        lead = gait_over(actor, tick - 80, tick + 80).lead[80]
        actor.track.footholds.append(tick - 1e-6 + lead * self.period / 2)

    def landing_after(self, tick: float) -> float:
        """Of the left foot."""
        return next((down for down in left_landings(self.performance) if down > tick), math.inf)

    def keeps_time(self) -> bool:
        """Whether both feet land and lift on the metre."""
        first, duty = self.landing_after(self.cruising + _STEADYING), self.steady()[1]
        steps = [one for one in self.performance.prints if one.down >= first][:3]
        times = (np.array([(one.down, one.up) for one in steps]) - first) / self.period
        wanted = np.add.outer([0, 0.5, 1], [0, duty])
        return len(steps) == 3 and bool(np.abs(times - wanted).max() < 1e-4)


def _manner(studio: Studio, way: Way, speed: float) -> dict[str, float]:
    """Parameters that keep a brisk walk a walk and a slow run a run."""
    if breaks_into_run(studio, way):
        return {}
    params = studio.params
    if way.gait.run:
        start = min(params.run_start_speed, speed - params.run_transition)
    else:
        start = max(params.run_start_speed, speed)
    return {} if start == params.run_start_speed else {"run_start_speed": start}
