"""Obstacle avoidance for a driven character: walls, edges, stairs and low ceilings ahead."""

import cmath
import math
from dataclasses import dataclass, fields
from operator import attrgetter

import numpy as np

from ...arrays import Floats
from ...math.filters import RATE
from ...math.planar import from_planar, heading_of, wrap
from ...terrain.ground import Ground
from ...terrain.steering import deflect, free_run, openness, surroundings
from ..data.context import Context
from ..data.parameters import Params, crouch_for_duck
from ..data.timeline import Timeline
from ..environment.ground_profile import stair_hurry
from .navigation import walker_for
from .projection import profile_along

_LOOK_EVERY = 15  # Ticks between probes of the ground ahead.
_HARDEST_STOP = 7.0  # m/s² of braking after a swerve towards a wall.
_LEAST_CLEARANCE = 0.95
"""The share of its usual clearance from walls and edges that an emergency stop keeps."""
_PROBE_METRES = 0.4
"""The probe's length at rest."""
_PROBE_SECONDS = 0.4
"""Seconds of travel added to that length."""
_BRAKING = 1.7
"""The braking distance added is v² / (this * deceleration). Being under 2, it leaves a margin."""
_STOP_MARGIN = 0.3
"""Metres added to the distance of an emergency stop."""
_GROUND_MARGIN = 2
"""Metres of ground fetched beyond the probe, so that the next probes can be skipped."""
_FLOOR_ABOVE = 0.45
"""Metres above the last floor height from which the next is probed."""
_FLOOR_DEPTH = 0.95
"""That ray's length in metres."""
_SLIDING = 1e-3
"""Radians of deflection that count as sliding along a wall."""
_OFF_COURSE = 0.05
"""Radians from the wanted course beyond which the present course is probed too."""
_DEFLECTED = 0.06
"""Radians of deflection that count as the present course being blocked."""
_LEAST_FREE = 0.05
"""A free distance below this many metres counts as none."""
_SHORTENING = 0.6
"""A blocked probe is tried again at this share of its length."""
_BEHIND = 0.6
"""Metres of ground profile read behind the root."""
_LEAST_AHEAD = 0.1
"""The least metres read ahead of it."""
_REACTION = 0.5
"""Seconds before braking starts."""
_DUCKING = 0.5
"""The amount of crouch above which `crouch_max_speed` applies."""


@dataclass(slots=True)
class RootState:
    """The state of a steered root on one tick."""

    place: complex
    course: float
    """The heading of its travel."""
    heading: float
    speed: float = 0.0
    acceleration: float = 0.0
    course_rate: float = 0.0
    """The rate of turn of the course."""
    heading_rate: float = 0.0
    """That of the heading, against the course where the two are tied."""
    reversing: float = 0.0
    """How much of an about-turn it is in, from 0 to 1."""
    corner: int = 0
    """The index of the next waypoint; past the last, it has arrived."""

    @property
    def velocity(self) -> complex:
        return -1j * cmath.exp(1j * self.course) * self.speed

    def copy(self) -> "RootState":
        return RootState(*_state_values(self))


_state_values = attrgetter(*(field.name for field in fields(RootState)))


@dataclass(frozen=True, eq=False)
class Lookahead:
    """What the ground ahead allows."""

    course: float | None = None
    """A course that slides along a wall."""
    top_speed: float = math.inf
    free: float = math.inf
    """Metres to a wall or an edge."""
    obstacles: tuple[Floats, Floats] | None = None
    """x + iy of points on the walls and edges all round, and the room to keep from each."""

    def safe_speed(self, state: RootState) -> float:
        """The fastest from which it can still stop, whichever way it has turned since it looked."""
        if self.obstacles is None or not state.speed:
            return math.inf
        ahead = (self.obstacles[0] - state.place) * (1j * cmath.exp(-1j * state.course))
        return math.sqrt(2 * _HARDEST_STOP * max(free_run(ahead, self.obstacles[1]).min(), 0))


def is_due(offset: int) -> int:
    """The ticks until the next probe if one is due this far into a prediction, else 0.

    Only its first second is ever played, so the rest, which shapes steps, is probed less often.
    """
    every = _LOOK_EVERY if offset < 4 * _LOOK_EVERY else 3 * _LOOK_EVERY
    return 0 if (offset - 4 * _LOOK_EVERY) % every else every


class Avoidance:
    """Looks ahead during one run under a steady input, remembering where the floor is open."""

    def __init__(self, context: Context, timeline: Timeline, speed: float) -> None:
        self._context, self._timeline, self._speed = context, timeline, speed
        self._floor, self._walker = timeline.base.ground(timeline.now), walker_for(context)
        self._level = float(timeline.trajectory.point()[2])
        self._centre, self._open = 0j, 0.0

    def look(self, state: RootState, wanted: float, params: Params, ticks: int) -> Lookahead:
        """The limits on a wanted course, valid for some ticks."""
        if self._floor.is_level or (state.speed == 0 and self._speed == 0):
            return Lookahead()
        fastest = state.speed + params.acceleration * _LOOK_EVERY / RATE
        reach = _PROBE_METRES + fastest**2 / (_BRAKING * params.deceleration)
        reach += fastest * (params.speed_easing + _PROBE_SECONDS)
        sight = _STOP_MARGIN + fastest * ticks / RATE + fastest**2 / (2 * _HARDEST_STOP)
        needed, units = max(reach, sight), self._context.space.units
        if abs(state.place - self._centre) + needed < self._open:
            return Lookahead()
        here = from_planar([state.place], self._level + _FLOOR_ABOVE)
        found = self._floor.heights(here, _FLOOR_DEPTH)[0]
        here[:, 2] = self._level = float(found) if np.isfinite(found) else self._level
        around, position = needed + _GROUND_MARGIN, self._context.space.outward(here[0])
        ground = self._floor.around(here, around)
        clear, even = np.divide(openness(ground, position, around * units, self._walker), units)
        self._centre, self._open = state.place, min(clear, even)
        course, free, obstacles, top = None, reach, None, math.inf
        if clear < reach:
            course, free = self._slide(ground, position, (state.course, wanted), reach)
        if clear < sight:
            points, keep = surroundings(ground, position, sight * units, self._walker)
            if len(points):
                obstacles = state.place + points / units, _LEAST_CLEARANCE * keep / units
        if even < free + _BEHIND:
            top = self._top_speed(state, free, fastest, params)
        return Lookahead(course, top, free if free < reach - 1e-6 else math.inf, obstacles)

    def _slide(
        self, ground: Ground, position: Floats, courses: tuple[float, float], reach: float
    ) -> tuple[float | None, float]:
        """From the present and the wanted course, one that slides, and the metres that are free."""
        (present, wanted), units = courses, self._context.space.units

        def probe(course: float, metres: float) -> tuple[float, float]:
            way = np.array([math.sin(course), -math.cos(course)])
            way, free = deflect(ground, position, way, metres * units, self._walker)
            return heading_of(complex(*way)), free / units

        course, free = probe(wanted, reach)
        slides = abs(wrap(course - wanted)) > _SLIDING
        if slides or abs(wrap(present - wanted)) > _OFF_COURSE:
            # Until it has turned, the free distance is measured along its present course.
            free = reach
            while free > _LEAST_FREE:
                onward, room = probe(present, free)
                if abs(wrap(onward - present)) < _DEFLECTED:
                    free = room
                    break
                free *= _SHORTENING
            free = free if free > _LEAST_FREE else 0.0
        return course if slides else None, min(free, reach)

    def _top_speed(self, state: RootState, metres: float, fastest: float, params: Params) -> float:
        """The fastest from which it can slow for the stairs, slopes and beams on its course."""
        along = np.array([0.0, max(metres, _LEAST_AHEAD) + _BEHIND])
        line = state.place - 1j * cmath.exp(1j * state.course) * (along - _BEHIND)
        ground, spacing = profile_along(self._context, self._timeline, line, along, self._level)
        ducking = crouch_for_duck(ground.duck, params) > _DUCKING
        stairs = ground.stair_speed * stair_hurry(self._speed)
        limits = np.minimum(stairs, self._speed * ground.ease)
        limits[ducking] = np.minimum(limits[ducking], params.crouch_max_speed)
        ahead = np.maximum(np.arange(len(limits)) * spacing - _BEHIND - fastest * _REACTION, 0)
        return float(np.sqrt(limits**2 + params.deceleration * ahead).min())
