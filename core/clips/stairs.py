"""Loops up and down a flight of stairs that has no end."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats
from ..errors import InputError
from ..motion.gait import gait_over
from ..motion.performance import Performance
from ..motion.signals import RATE
from ..motion.survey import SPACING, survey
from .clip import Clip
from .spec import ClipSpec
from .studio import Studio, cycle, left_landings

_RISE, _TREAD = 0.17, 0.28
"""Metres, for the reference body."""
_RISES, _TREADS, _CADENCES = (0.06, 0.3), (0.18, 0.55), (0.7, 3.2)
"""What it climbs one stair to a step: metres, and steps a second."""
_STAIRS = 20


@dataclass(frozen=True)
class _Flight:
    """A Ground in scene units. It leads towards -Y from the middle of a tread at the origin."""

    rise: float
    tread: float

    def level(self, y: Floats) -> Floats:
        return np.asarray(self.rise * np.floor(0.5 - y / self.tread))

    def heights(self, points: Floats, depth: float) -> Floats:
        level = self.level(points[:, 1])
        return np.where((level <= points[:, 2]) & (level >= points[:, 2] - depth), level, np.nan)

    def cast(self, origins: Floats, directions: Floats, reach: float) -> tuple[Floats, Floats]:
        """The solver casts for what is overhead, and nothing is."""
        return np.full(len(origins), np.inf), np.zeros((len(origins), 3))


def stairs(studio: Studio, spec: ClipSpec) -> Clip:
    """Two stairs. Whole frames move the speed a little or, if that was asked for, the tread."""
    space, stage, sign = studio.space, studio.stage, 1 if spec.do == "stairs_up" else -1
    rise = spec.rise or round(_RISE * space.size, 3)
    tread = spec.tread or round(_TREAD * space.size, 3)
    _check({"rise": (rise, _RISES, space.size), "tread": (tread, _TREADS, space.size)})
    speed = spec.speed or space.real_speed(_surveyed(_on(studio, sign * rise, tread), tread)[0])
    _check({"speed": (speed, _CADENCES, space.real_speed(tread / space.size))})
    frames = max(round(2 * tread / speed * stage.fps), 4)
    if spec.speed:
        tread = speed * frames / stage.fps / 2
    speed = 2 * tread * stage.fps / frames
    performance, period = _on(studio, sign * rise, tread), studio.period(frames)
    _climb(performance, sign, tread, period)
    start = next(down for down in left_landings(performance) if down > period * _STAIRS / 5)
    stride = np.array([0, -2 * tread, 2 * sign * rise]) / stage.unit_scale
    clip = cycle(performance, start + np.linspace(0, period, frames + 1), stride).closed()
    return replace(clip, speed=speed, direction=0.0, facts={"rise": rise, "tread": tread})


def _check(sizes: dict[str, tuple[float, tuple[float, float], float]]) -> None:
    problems = [
        f"A {name} of {value:g} does not suit legs of this length. "
        f"Use {low * scale:.2g} to {high * scale:.2g}."
        for name, (value, (low, high), scale) in sizes.items()
        if not low * scale <= value <= high * scale
    ]
    if problems:
        raise InputError(*problems)


def _on(studio: Studio, rise: float, tread: float) -> Performance:
    flight = _Flight(rise / studio.stage.unit_scale, tread / studio.stage.unit_scale)
    return replace(studio, stage=replace(studio.stage, ground=flight)).performance()


def _surveyed(performance: Performance, tread: float) -> tuple[float, float]:
    """In the solver's units: the speed that it takes the flight at, and where one ankle goes."""
    actor = performance.actor
    going = tread / actor.space.size
    line = -1j * np.arange(0, _STAIRS * going, SPACING)
    found = survey(actor.world.floor(0), actor.body, line, 0.0, {})
    holds = np.array(found.footholds[2:-2]) * SPACING
    return float(found.stair_speed.min()), float(np.mean(holds - going * np.arange(len(holds))))


def _climb(performance: Performance, sign: int, tread: float, period: float) -> None:
    """Write the travel directly: a surveyed way meets each tread a centimetre early or late."""
    actor, track = performance.actor, performance.actor.track
    going, hold = tread / actor.space.size, _surveyed(performance, tread)[1]
    pace = 2 * going / period
    ahead = pace * np.arange(1, round(_STAIRS * period / 2))
    flight = actor.world.stage.ground
    assert isinstance(flight, _Flight)
    floor = flight.level(-ahead * actor.space.units) / actor.space.units
    track.extend(-1j * ahead, floor, 0.0, climb=sign)
    first = hold % going + actor.tuning.at(0).ankle_back
    track.footholds += ((first + going * np.arange(_STAIRS - 1)) / pace).tolist()
    performance.now = track.now
    middle = track.now // 2
    actor.tempo = 2 * RATE / period / float(gait_over(actor, middle - 40, middle + 40).cadence[40])
