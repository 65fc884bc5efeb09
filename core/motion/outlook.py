"""What a driven character makes of the ground ahead: walls, edges, stairs and low ceilings."""

import cmath
import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..terrain.ground import Ground
from ..terrain.steering import deflect, free_run, openness, surroundings
from .actor import Actor
from .gestures import crouch_for_duck
from .pursuit import survey_along
from .signals import RATE, wrap
from .space import heading_of, raised
from .tuning import Params

LOOK_EVERY = 15
"""Ticks between looks at the ground ahead."""
_HARDEST_STOP = 7.0
"""m/s² with which a character that has swerved towards a wall pulls up."""
_LAST_ROOM = 0.95
"""The share of its usual room from walls and edges that it never gives up."""


@dataclass(slots=True)
class Drive:
    """The state of a steered root on one tick."""

    place: complex
    course: float
    """The heading of its travel."""
    heading: float
    speed: float = 0.0
    push: float = 0.0
    swerve: float = 0.0
    """The rate of turn of the course."""
    spin: float = 0.0
    """That of the heading, against the course where the two are tied."""
    about: bool = False
    """In an about-turn."""
    corner: int = 0
    """The point of the way that it is making for; past the last, it has arrived."""

    @property
    def velocity(self) -> complex:
        return -1j * cmath.exp(1j * self.course) * self.speed

    def copy(self) -> "Drive":
        return Drive(
            self.place,
            self.course,
            self.heading,
            self.speed,
            self.push,
            self.swerve,
            self.spin,
            self.about,
            self.corner,
        )


@dataclass(frozen=True, eq=False)
class View:
    """What the ground ahead allows."""

    course: float | None = None
    """A course that slides along a wall."""
    top_speed: float = math.inf
    free: float = math.inf
    """Metres to a wall or an edge."""
    fence: tuple[Floats, Floats] | None = None
    """x + iy of points on the walls and edges all round, and the room to keep from each."""

    def safe_speed(self, drive: Drive) -> float:
        """The fastest from which it can still stop, whichever way it has turned since it looked."""
        if self.fence is None or not drive.speed:
            return math.inf
        ahead = (self.fence[0] - drive.place) * (1j * cmath.exp(-1j * drive.course))
        return math.sqrt(2 * _HARDEST_STOP * max(free_run(ahead, self.fence[1]).min(), 0))


def is_due(offset: int) -> int:
    """The ticks until the next look if there is one this far into a run, else 0.

    Only the first second of a run is ever shown; the rest just shapes the steps before it.
    """
    every = LOOK_EVERY if offset < 4 * LOOK_EVERY else 3 * LOOK_EVERY
    return 0 if (offset - 4 * LOOK_EVERY) % every else every


class Outlook:
    """Looks ahead during one run under a steady input, remembering where the floor is open."""

    def __init__(self, actor: Actor, speed: float) -> None:
        self._actor, self._speed = actor, speed
        self._floor, self._walker = actor.world.floor(actor.track.now), actor.walker()
        self._level = float(actor.track.point()[2])
        self._centre, self._open = 0j, 0.0

    def look(self, drive: Drive, wanted: float, params: Params, ticks: int) -> View:
        """The view for a wanted course, good for some ticks."""
        if self._floor.is_level or (drive.speed == 0 and self._speed == 0):
            return View()
        fastest = drive.speed + params.acceleration * LOOK_EVERY / RATE
        reach = 0.4 + fastest**2 / (1.7 * params.deceleration)
        reach += fastest * (params.speed_easing + 0.4)
        sight = 0.3 + fastest * ticks / RATE + fastest**2 / (2 * _HARDEST_STOP)
        needed, units = max(reach, sight), self._actor.space.units
        if abs(drive.place - self._centre) + needed < self._open:
            return View()
        here = raised([drive.place], self._level + 0.45)
        found = self._floor.heights(here, 0.95)[0]
        here[:, 2] = self._level = float(found) if np.isfinite(found) else self._level
        ground, position = self._floor.around(here, needed + 2), self._actor.space.outward(here[0])
        clear, even = np.divide(
            openness(ground, position, (needed + 2) * units, self._walker), units
        )
        self._centre, self._open = drive.place, min(clear, even)
        course, free, fence, top = None, reach, None, math.inf
        if clear < reach:
            course, free = self._way(ground, position, (drive.course, wanted), reach)
        if clear < sight:
            points, keep = surroundings(ground, position, sight * units, self._walker)
            fence = (
                (drive.place + points / units, _LAST_ROOM * keep / units) if len(points) else None
            )
        if even < free + 0.6:
            top = _top_speed(self._actor, drive, self._level, free, self._speed, params)
        return View(course, top, free if free < reach - 1e-6 else math.inf, fence)

    def _way(
        self, ground: Ground, position: Floats, courses: tuple[float, float], reach: float
    ) -> tuple[float | None, float]:
        """From the present and the wanted course, one that slides, and the metres that are free."""
        (present, wanted), units = courses, self._actor.space.units

        def probe(course: float, metres: float) -> tuple[float, float]:
            way = np.array([math.sin(course), -math.cos(course)])
            way, free = deflect(ground, position, way, metres * units, self._walker)
            return heading_of(complex(*way)), free / units

        course, free = probe(wanted, reach)
        slides = abs(wrap(course - wanted)) > 1e-3
        if slides or abs(wrap(present - wanted)) > 0.05:
            # Until it has come round, what counts is the room along the way it is really going.
            free = reach
            while free > 0.05:
                onward, room = probe(present, free)
                if abs(wrap(onward - present)) < 0.06:
                    free = room
                    break
                free *= 0.6
            free = free if free > 0.05 else 0.0
        return course if slides else None, min(free, reach)


def _top_speed(
    actor: Actor, drive: Drive, level: float, metres: float, wanted: float, params: Params
) -> float:
    """The fastest from which it can slow for the stairs, slopes and beams on its course."""
    along = np.array([0.0, max(metres, 0.1) + 0.6])
    line = drive.place - 1j * cmath.exp(1j * drive.course) * (along - 0.6)
    ground, spacing = survey_along(actor, line, along, level)
    hurry = 1.9 if wanted > params.run_start_speed else 1.0
    ducking = np.where(crouch_for_duck(ground.duck, params) > 0.5, params.crouch_max_speed, np.inf)
    limits = np.minimum(np.minimum(ground.stair_speed * hurry, ducking), wanted * ground.ease)
    fastest = drive.speed + params.acceleration * LOOK_EVERY / RATE
    ahead = np.maximum(np.arange(len(limits)) * spacing - 0.6 - fastest * 0.5, 0)
    return float(np.sqrt(limits**2 + params.deceleration * ahead).min())
