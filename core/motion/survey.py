"""Reads the ground along a line: its height, its stairs and gaps, and the room above it."""

import itertools
from dataclasses import dataclass, field

import numpy as np

from ..arrays import Floats, Ints, Mask
from ..body import Body
from .feelers import feel
from .floor import Floor
from .signals import clamp, highest, smooth
from .space import raised

SPACING = 0.04
"""Metres between samples of a line."""
EDGE = 0.045
"""A change of height between two samples that no walkable slope makes."""
STEP = 0.42
"""The highest edge that is ground to step onto, and not furniture or a wall."""
_LONGEST_TREAD = 0.62
_UP_CADENCE, _DOWN_CADENCE = 1.34, 1.57
"""Steps a second that people take on stairs."""
_CLIMBING = 0.36
"""m/s at which a walker gains or loses height on a steep slope."""
_HEADROOM = 0.07
SHIN = 0.06
"""The height at which the ground is felt for thin things."""
_CHORD = 10


@dataclass(frozen=True, eq=False)
class Survey:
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


def survey(
    floor: Floor, body: Body, line: Floats, level: float, restarts: dict[int, float]
) -> Survey:
    """Survey x + iy samples, about `SPACING` apart, starting on the floor at `level`.

    `restarts` gives the level at samples that are reached through the air.
    """
    count = len(line)
    zeros, free = np.zeros(count), np.full(count, np.inf)
    if floor.is_level or count < 2:
        return Survey(zeros + level, zeros, zeros, free, zeros + 1)
    borders = [0, *sorted(index for index in restarts if 0 < index < count), count]
    found = np.concatenate([
        _follow(floor, line[start:end], restarts.get(start, level) if start else level)
        for start, end in itertools.pairwise(borders)
    ])  # fmt: skip
    known = np.isfinite(found)
    last_known = np.maximum.accumulate(np.where(known, np.arange(count), -1))
    heights = np.where(last_known < 0, level, found[last_known])
    rises = np.diff(heights)
    is_edge = (np.abs(rises) > EDGE) | (known[1:] != known[:-1])
    slope = np.append(np.where(is_edge, 0.0, rises), 0.0) / SPACING
    grade = np.abs(smooth(slope, 15))
    kept = clamp(1 - 1.05 * (grade - 0.08), 0.4, 1.0)
    climb, speed = zeros.copy(), np.where(grade > 0.2, _CLIMBING / (grade + 1e-9), free)
    footholds: list[float] = []
    profile = heights if floor.is_flat else _with_boards(floor, line, heights, is_edge)
    is_edge |= np.diff(profile != heights)
    if is_edge.any():
        metres = np.append(0.0, np.cumsum(np.abs(np.diff(line))))
        treads = _treads(np.flatnonzero(is_edge), profile, known, metres)
        holds = [hold for tread in treads for hold in tread.footholds(body)]
        footholds = np.interp(holds, metres, np.arange(count)).tolist()
        _mark_flights(treads, metres, climb, speed)
    missing = np.flatnonzero(np.arange(count) - last_known > 0.7 / SPACING)
    unsupported = int(last_known[missing[0]]) + 1 if len(missing) else None
    duck = duck_over(floor, body, line, heights)
    return Survey(heights, climb, duck, speed, kept, footholds, unsupported)


def _follow(floor: Floor, line: Floats, level: float) -> Floats:
    """Heights of the one storey that is walked on; NaN where there is nothing to stand on."""
    heights = np.empty(len(line))
    done, batch = 0, 200
    while done < len(line):
        found = floor.heights(raised(line[done : done + batch], level + STEP), 2 * STEP)
        # Rays that started from the old level cannot be trusted once the floor has left it.
        left = np.flatnonzero(np.abs(found - level) > 0.3 * STEP)
        good = int(left[0]) + 1 if len(left) else len(found)
        heights[done : done + good] = found[:good]
        if len(left):
            level = float(found[good - 1])
        done, batch = done + good, (3 * good + 8 if len(left) else 200)
    return heights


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
        first = self.start + body.heel + (0.05 if self.rise_in < 0 else -0.01)
        last = self.end - (body.tip + 0.06 if self.rise_out > 0 else body.ball + 0.03)
        if self.on_flight:
            middle = (first + last) / 2
            return [min(middle, last) if self.rise_in > 0 else middle]
        ends = [
            hold
            for hold, rise in ((first + 0.08, self.rise_in), (last - 0.04, self.rise_out))
            if not np.isnan(rise)
        ]
        if len(ends) == 2 and last - first < 0.45:
            # Too short for two steps: one foot goes on it, or it is stepped over.
            return [(first + last) / 2] if self.end - self.start > 0.42 else []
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
        # Shallow stairs are taken more like a ramp.
        cadence *= 1 + 3.5 * max(0.0, 0.15 - rise)
        span = (metres > flight[0].start - going - 0.1) & (metres < flight[-1].end + 0.6 * going)
        climb[span] = direction
        speed[span] = np.minimum(speed[span], going * cadence)


def _chords(count: int) -> tuple[Ints, Ints]:
    """The samples at both ends of short straight pieces of a line."""
    firsts = np.arange(0, count - 1, _CHORD)
    return firsts, np.minimum(firsts + _CHORD, count - 1)


def _with_boards(floor: Floor, line: Floats, heights: Floats, is_edge: Mask) -> Floats:
    """The heights with whatever stands between two samples, so that no foot is put across it."""
    firsts, lasts = _chords(len(line))
    even = ~np.logical_or.reduceat(is_edge, firsts)
    firsts, lasts, points = firsts[even], lasts[even], raised(line, heights + SHIN)
    met, shares, tops = feel(floor, points[firsts], points[lasts], STEP - SHIN)
    profile = heights.copy()
    profile[np.rint(firsts[met] + shares * (lasts - firsts)[met]).astype(int)] += SHIN + tops
    return profile


def duck_over(floor: Floor, body: Body, line: Floats, heights: Floats) -> Floats:
    """How far the head must come down at each sample of a line."""
    if floor.is_flat:
        return np.zeros(len(line))
    start, (firsts, lasts) = 0.6 * body.height, _chords(len(line))
    origins = raised(line[::4], heights[::4] + start)
    up = np.broadcast_to(np.array([0.0, 0.0, 1.0]), origins.shape)
    room = body.height + _HEADROOM - start
    short = np.maximum(room - floor.cast(origins, up, room)[0], 0.0).repeat(4)[: len(line)]
    runs = line[lasts] - line[firsts]
    lanes = np.array([[-1j], [1j]]) * 0.05 * body.height * runs / (np.abs(runs) + 1e-9)
    crowns = (raised(line[at] + lanes, heights[at] + body.height) for at in (firsts, lasts))
    met, shares, drops = feel(
        floor, next(crowns).reshape(-1, 3), next(crowns).reshape(-1, 3), -0.4 * body.height
    )
    at = np.rint(np.tile(firsts, 2)[met] + shares * np.tile(lasts - firsts, 2)[met]).astype(int)
    np.maximum.at(short, at, _HEADROOM - drops)
    if not short.any():
        return short
    # The head is down before the beam, and a bent body is longer from front to back.
    return smooth(highest(short, 28), 14)
