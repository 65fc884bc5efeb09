"""Reads the ground along a line: its height, its stairs and gaps, and the room above it."""

import itertools
from dataclasses import dataclass, field

import numpy as np

from ...arrays import Floats, Ints, Mask
from ...body import Body
from ...math.filters import running_max, smooth
from ...math.interpolation import clamp, smoothstep
from ...math.planar import from_planar
from .ground import GroundQuery
from .probes import probe_obstacles

SPACING = 0.04  # Metres between samples of a line.
EDGE = 0.045  # Metres of height between two samples that no walkable slope makes.
STEP = 0.42  # Metres: the highest edge that is ground to step onto, not furniture or a wall.
SHIN = 0.06  # Metres above the ground at which level rays look for thin obstacles.
_CHORD = 10  # Samples that one level ray spans.
_BATCH = 200
"""Rays cast at once."""
_LEVEL_CHANGE = 0.3 * STEP
"""Metres of rise or fall after which the remaining rays are cast again from the new level."""
_WIDEST_GAP = 0.7  # Metres without ground that a stride spans.
_GRADE_RADIUS = 15  # Samples of smoothing.
_LEVEL_GRADE = 0.08
"""The steepest grade that does not slow a walk."""
_SLOWING_PER_GRADE = 1.05
"""The share of the speed lost for each unit of grade above that."""
_LEAST_SPEED_SHARE = 0.4
"""The share of the speed that is kept on any slope."""
_STEEP_GRADE = 0.2
"""Above this grade, the vertical speed is limited."""
_MOST_VERTICAL_SPEED = 0.36
"""In m/s."""
_LONGEST_TREAD = 0.62
"""Metres. A longer one is a landing."""
_UP_CADENCE, _DOWN_CADENCE = 1.34, 1.57  # Steps a second that people take on stairs.
_SHALLOW_RISE = 0.15
"""Metres. Lower risers are taken at a quicker cadence."""
_SHALLOW_GAIN = 3.5
"""The share added to the cadence for each metre that a riser is lower than that."""
_MOST_HURRY = 0.95
"""The largest share that hurrying adds to the speed on stairs."""
_HURRY_SPEEDS = (1.6, 3.0)
"""The speeds on level ground, in m/s, between which that share grows from zero."""
_FLIGHT_LEAD = 0.1
"""Stair speed starts one tread and this many metres before a flight."""
_FLIGHT_TAIL = 0.6
"""It ends this many treads after the flight."""
_HEEL_ROOM = 0.05, -0.01
"""Metres from the heel to the edge behind it, for a riser and for a drop."""
_TOE_ROOM = 0.06
"""Metres from the toes to a riser ahead."""
_BALL_ROOM = 0.03
"""Metres from the ball of the foot to a drop ahead."""
_LANDING_ROOM = 0.08, 0.04
"""Further metres kept from the near and the far edge of a landing."""
_TWO_STEPS = 0.45
"""A landing takes two footsteps if the ankle's first and last places are this many metres apart."""
_ONE_STEP = 0.42
"""A shorter landing takes one footstep if it is this many metres long, or else none."""
_HEADROOM = 0.07
"""Metres kept between the head and a ceiling."""
_DUCK_EVERY = 4
"""Samples between the upward rays that find ceilings."""
_DUCK_RADIUS = 14
"""Samples over which ducking is smoothed."""
_WAIST = 0.6
"""Upward rays start at this share of the body's height."""
_HEAD_HALF_WIDTH = 0.05
"""As a share of the body's height."""
_DEEPEST_DUCK = 0.4
"""As a share of the body's height."""


@dataclass(frozen=True, eq=False)
class GroundProfile:
    """Arrays with a value for each sample of the line."""

    floor: Floats
    climb: Floats
    duck: Floats
    stair_speed: Floats
    """Of a walker who takes each tread, or climbs a steep slope; infinite elsewhere."""
    ease: Floats
    """The share of its speed that a walker keeps on the slope."""
    footholds: list[float] = field(default_factory=list)
    """Fractional samples at which an ankle belongs."""
    unsupported: int | None = None
    """The first sample of a stretch without ground that is too long to step over."""


def stair_hurry(speed: Floats | float) -> Floats:
    """The factor on `stair_speed` for a character that would go at `speed` on the level."""
    return np.asarray(1 + _MOST_HURRY * smoothstep(speed, *_HURRY_SPEEDS))


def ground_profile(
    floor: GroundQuery,
    body: Body,
    line: Floats,
    level: float,
    restarts: dict[int, float],
    later: dict[int, GroundQuery] | None = None,
) -> GroundProfile:
    """Probe x + iy samples, about `SPACING` apart, starting on the floor at `level`.

    `restarts` gives the level at samples that are reached through the air. Where ground moves,
    `later` gives it as it lies from some samples on.
    """
    count = len(line)
    zeros, free = np.zeros(count), np.full(count, np.inf)
    if floor.is_level or count < 2:
        return GroundProfile(zeros + level, zeros, zeros, free, zeros + 1)
    grounds = {0: floor} | {at: ground for at, ground in (later or {}).items() if at < count}
    spans = itertools.starmap(slice, itertools.pairwise([*sorted(grounds), count]))
    pieces = [(grounds[span.start], span) for span in spans]
    borders = sorted({*grounds, *(at for at in restarts if at < count), count})
    found, reached = np.empty(count), level
    for start, end in itertools.pairwise(borders):
        floor, reached = grounds.get(start, floor), restarts.get(start, reached) if start else level
        found[start:end], reached = _follow(floor, line[start:end], reached)
    known = np.isfinite(found)
    last_known = np.maximum.accumulate(np.where(known, np.arange(count), -1))
    heights = np.where(last_known < 0, level, found[last_known])
    rises = np.diff(heights)
    is_edge = (np.abs(rises) > EDGE) | (known[1:] != known[:-1])
    slope = np.append(np.where(is_edge, 0.0, rises), 0.0) / SPACING
    grade = np.abs(smooth(slope, _GRADE_RADIUS))
    kept = clamp(1 - _SLOWING_PER_GRADE * (grade - _LEVEL_GRADE), _LEAST_SPEED_SHARE, 1.0)
    climb, speed = (
        zeros.copy(),
        np.where(grade > _STEEP_GRADE, _MOST_VERTICAL_SPEED / (grade + 1e-9), free),
    )
    footholds: list[float] = []
    profile = np.concatenate([_with_boards(g, line[s], heights[s], is_edge[s]) for g, s in pieces])
    is_edge |= np.diff(profile != heights)
    if is_edge.any():
        metres = np.append(0.0, np.cumsum(np.abs(np.diff(line))))
        treads = _treads(np.flatnonzero(is_edge), profile, known, metres)
        holds = [hold for tread in treads for hold in tread.footholds(body)]
        footholds = np.interp(holds, metres, np.arange(count)).tolist()
        _mark_flights(treads, metres, climb, speed)
    missing = np.flatnonzero(np.arange(count) - last_known > _WIDEST_GAP / SPACING)
    unsupported = int(last_known[missing[0]]) + 1 if len(missing) else None
    duck = np.concatenate([duck_over(g, body, line[s], heights[s]) for g, s in pieces])
    return GroundProfile(heights, climb, duck, speed, kept, footholds, unsupported)


def _follow(floor: GroundQuery, line: Floats, level: float) -> tuple[Floats, float]:
    """Heights of the storey that is walked on, NaN where there is none, and the level reached."""
    heights = np.empty(len(line))
    done, batch = 0, _BATCH
    while done < len(line):
        found = floor.heights(from_planar(line[done : done + batch], level + STEP), 2 * STEP)
        # Rays that started from the old level cannot be trusted once the floor has left it.
        left = np.flatnonzero(np.abs(found - level) > _LEVEL_CHANGE)
        good = int(left[0]) + 1 if len(left) else len(found)
        heights[done : done + good] = found[:good]
        if len(left):
            level = float(found[good - 1])
        done, batch = done + good, (3 * good + 8 if len(left) else _BATCH)
    return heights, level


@dataclass(frozen=True)
class _Tread:
    """Unbroken ground between two edges, in metres along the line."""

    start: float
    end: float
    rise_in: float
    rise_out: float
    """The change of height at each edge: NaN at an end of the line, zero at a gap."""

    @property
    def on_flight(self) -> bool:
        return self.end - self.start < _LONGEST_TREAD and self.rise_in * self.rise_out > 0

    def footholds(self, body: Body) -> list[float]:
        first = self.start + body.heel + _HEEL_ROOM[0 if self.rise_in < 0 else 1]
        last = self.end - (body.tip + _TOE_ROOM if self.rise_out > 0 else body.ball + _BALL_ROOM)
        if self.on_flight:
            middle = (first + last) / 2
            return [min(middle, last) if self.rise_in > 0 else middle]
        edges = (first + _LANDING_ROOM[0], self.rise_in), (last - _LANDING_ROOM[1], self.rise_out)
        ends = [hold for hold, rise in edges if not np.isnan(rise)]
        if len(ends) == 2 and last - first < _TWO_STEPS:
            # Too short for two steps: one foot goes on it, or it is stepped over.
            return [(first + last) / 2] if self.end - self.start > _ONE_STEP else []
        return [hold for hold in ends if self.start < hold < self.end]


def _treads(edges: Floats, heights: Floats, known: Floats, metres: Floats) -> list[_Tread]:
    at = [0.0, *((metres[edges] + metres[edges + 1]) / 2), float(metres[-1])]
    rises = [np.nan, *(heights[edges + 1] - heights[edges]), np.nan]
    solid = [known[0], *known[edges + 1]]
    treads: list[_Tread] = []
    for index, is_solid in enumerate(solid):
        # A bevelled or sloping riser shows as two edges a sample apart.
        if is_solid and at[index + 1] - at[index] > 1.5 * SPACING:
            treads.append(_Tread(at[index], at[index + 1], rises[index], rises[index + 1]))
    return treads


def _mark_flights(treads: list[_Tread], metres: Floats, climb: Floats, speed: Floats) -> None:
    for direction, group in itertools.groupby(treads, lambda t: t.on_flight * np.sign(t.rise_in)):
        flight = list(group)
        if not flight[0].on_flight:
            continue
        going = (flight[-1].end - flight[0].start) / len(flight)
        rise = float(np.mean([abs(tread.rise_in) for tread in flight]))
        cadence = _UP_CADENCE if direction > 0 else _DOWN_CADENCE
        cadence *= 1 + _SHALLOW_GAIN * max(0.0, _SHALLOW_RISE - rise)
        span = metres > flight[0].start - going - _FLIGHT_LEAD
        span &= metres < flight[-1].end + _FLIGHT_TAIL * going
        climb[span] = direction
        speed[span] = np.minimum(speed[span], going * cadence)


def _chords(count: int) -> tuple[Ints, Ints]:
    """The samples at both ends of short straight pieces of a line."""
    firsts = np.arange(0, count - 1, _CHORD)
    return firsts, np.minimum(firsts + _CHORD, count - 1)


def _with_boards(floor: GroundQuery, line: Floats, heights: Floats, is_edge: Mask) -> Floats:
    """The heights with whatever stands between two samples, so that no foot is put across it."""
    if floor.is_flat or len(line) < 2:
        return heights
    firsts, lasts = _chords(len(line))
    even = ~np.logical_or.reduceat(is_edge, firsts)
    firsts, lasts, points = firsts[even], lasts[even], from_planar(line, heights + SHIN)
    met, shares, tops = probe_obstacles(floor, points[firsts], points[lasts], STEP - SHIN)
    profile = heights.copy()
    profile[np.rint(firsts[met] + shares * (lasts - firsts)[met]).astype(int)] += SHIN + tops
    return profile


def duck_over(floor: GroundQuery, body: Body, line: Floats, heights: Floats) -> Floats:
    """How far the head must come down at each sample of a line."""
    if floor.is_flat:
        return np.zeros(len(line))
    start, (firsts, lasts) = _WAIST * body.height, _chords(len(line))
    origins = from_planar(line[::_DUCK_EVERY], heights[::_DUCK_EVERY] + start)
    up = np.broadcast_to(np.array([0.0, 0.0, 1.0]), origins.shape)
    room = body.height + _HEADROOM - start
    short = np.maximum(room - floor.cast(origins, up, room)[0], 0.0)
    short, runs = short.repeat(_DUCK_EVERY)[: len(line)], line[lasts] - line[firsts]
    lanes = np.array([[-1j], [1j]]) * _HEAD_HALF_WIDTH * body.height * runs / (np.abs(runs) + 1e-9)
    crowns = (from_planar(line[at] + lanes, heights[at] + body.height) for at in (firsts, lasts))
    met, shares, drops = probe_obstacles(
        floor,
        next(crowns).reshape(-1, 3),
        next(crowns).reshape(-1, 3),
        -_DEEPEST_DUCK * body.height,
    )
    at = np.rint(np.tile(firsts, 2)[met] + shares * np.tile(lasts - firsts, 2)[met]).astype(int)
    np.maximum.at(short, at, _HEADROOM - drops)
    # The head is down before the beam, and a bent body is longer from front to back.
    return smooth(running_max(short, 2 * _DUCK_RADIUS), _DUCK_RADIUS) if short.any() else short
