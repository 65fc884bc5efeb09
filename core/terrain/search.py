"""The way through a field: first from region to region, then cell by cell. Lengths are in cells."""

import heapq
import math
from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from ..arrays import Ints
from .field import BLOCK, TILE, WALL, Field
from .gaps import EFFORT, leaps_from
from .growing import least_of_each
from .walkable import DX, DY

Ends: TypeAlias = Mapping[int, float]
"""Nodes on which a way may begin or end, and what it costs to use each."""
Place: TypeAlias = tuple[float, float, float]
HASTE = 1.15
"""Trusting the distance left a little too much keeps the search narrow in the open."""
PATIENCE = 1500
"""Regions searched without getting nearer, once it is known that there is no way."""
FEW = 80
"""Regions are too coarse to choose a side of a table, so a short search goes on a little longer
and leaves all that it has seen for the cells to choose from."""
LEAST_TILES, MOST_TILES = 400, 1500
_EIGHT = np.arange(8)
_MOVES = DX[:8] + 1j * DY[:8]


@dataclass(frozen=True, eq=False)
class Outcome:
    """Paths of nodes with a jump between each and the next, or else how near one can get."""

    stretches: list[Ints]
    nearest: int = WALL
    gave_up: bool = False


def exits(field: Field, region: int, jump: float = 0.0) -> list[tuple[int, float, int, int]]:
    """Each region that one leads to, the cost, and the take-off and landing if it is a jump."""
    found = field.exits.get((region, jump))
    if found is None:
        found = (
            [*exits(field, region), *_leaps(field, region, jump)] if jump else _walks(field, region)
        )
        field.exits[region, jump] = found
    return found


def _walks(field: Field, region: int) -> list[tuple[int, float, int, int]]:
    here = field.regions[region]
    reached = field.follow(here.nodes[:, None], _EIGHT)
    others = field.region[reached]
    inside, ways = np.nonzero((others != region) & (others >= 0))
    tolls = field.cost[here.nodes[inside]] + field.cost[reached[inside, ways]]
    others = others[inside, ways]
    best = least_of_each(others, tolls)
    walks = []
    for other, toll in zip(others[best].tolist(), tolls[best].tolist(), strict=True):
        there = field.regions[other]
        # Awkward regions are thin strips, crossed rather than followed to their middles.
        mean = (here.cost + there.cost) / 2
        length = math.dist(here.centre, there.centre)
        walks.append((other, length * min(mean, 3) + max(mean - 3, 0) * 2 + toll - 2, WALL, WALL))
    return walks


def _leaps(field: Field, region: int, jump: float) -> Iterator[tuple[int, float, int, int]]:
    here = field.regions[region]
    for start, end in leaps_from(field, here.nodes, jump):
        other = int(field.region[end])
        yield other, math.dist(here.centre, field.regions[other].centre) + EFFORT, start, end


def flood(field: Field, seeds: Iterable[int], jump: float = 0.0) -> Iterator[int]:
    """Every region that can be reached from some, nearest first."""
    queue = list(dict.fromkeys(seeds))
    seen = set(queue)
    for region in queue:
        yield region
        new = {way[0] for way in exits(field, region, jump)} - seen
        seen |= new
        queue += sorted(new, key=lambda other: field.regions[other].centre)


def search(field: Field, starts: Ends, goals: Ends, target: Place, jump: float) -> Outcome:
    """A* over regions. The goal's side is flooded meanwhile, to notice if it is shut in."""
    regions, finish, best = field.regions, _by_region(field, goals), _by_region(field, starts)
    before: dict[int, tuple[int, int, int]] = {}
    queue = [(cost, regions[region].centre, region) for region, cost in best.items()]
    heapq.heapify(queue)
    closed: dict[int, float] = {}
    tiles: set[tuple[int, int]] = set()
    nearest, idle = math.inf, 0
    allowed = min(LEAST_TILES + 6 * math.dist(queue[0][1], target) / TILE, MOST_TILES)
    verdicts, shut_in = _verdicts(flood(field, finish, jump), closed), not finish
    while queue and len(tiles) < allowed and not (shut_in and idle > PATIENCE):
        _, centre, region = heapq.heappop(queue)
        if region < 0:
            rivals = list(closed) if len(closed) < 2 * FEW else []
            return Outcome(_stretches(field, ~region, before, starts, goals, rivals))
        if region in closed:
            continue
        closed[region] = distance = math.dist(centre, target)
        nearest, idle = min(nearest, distance), 0 if distance < nearest else idle + 1
        tiles.add(regions[region].tile)
        if region in finish:
            total = best[region] + distance + finish[region] + BLOCK * (len(closed) < FEW)
            heapq.heappush(queue, (total, centre, ~region))
        if idle > PATIENCE / 5 and idle % 4 == 0:
            shut_in = shut_in or next(verdicts, False)
        for other, cost, takeoff, landing in exits(field, region, jump):
            total = best[region] + cost
            if other not in closed and total < best.get(other, math.inf):
                best[other], before[other] = total, (region, takeoff, landing)
                there = regions[other].centre
                heapq.heappush(queue, (total + HASTE * math.dist(there, target), there, other))
    return Outcome([], _nearest(field, closed, target), bool(queue) and not shut_in)


def _verdicts(island: Iterator[int], reached: Container[int]) -> Iterator[bool]:
    """False for each region round the goal, then True if they end without meeting the search."""
    for region in island:
        if region in reached:
            return
        yield False
    yield True


def _by_region(field: Field, ends: Ends) -> dict[int, float]:
    dearest_first = sorted(ends, key=ends.__getitem__, reverse=True)
    return {int(field.region[node]): ends[node] for node in dearest_first}


def _nearest(field: Field, distances: dict[int, float], target: Place) -> int:
    close = heapq.nsmallest(30, distances, key=distances.__getitem__)
    nodes = np.concatenate([field.regions[region].nodes for region in close])
    apart = np.hypot(np.abs(field.plan[nodes] - complex(*target[:2])), field.z[nodes] - target[2])
    return int(nodes[apart.argmin()])


def _stretches(
    field: Field,
    region: int,
    before: dict[int, tuple[int, int, int]],
    starts: Ends,
    goals: Ends,
    rivals: list[int],
) -> list[Ints]:
    stretches, corridor = [], [region]
    while region in before:
        region, takeoff, landing = before[region]
        if takeoff != WALL:
            stretches.append(_cells(field, corridor, {landing: 0.0}, goals))
            corridor, goals = [], {takeoff: 0.0}
        corridor.append(region)
    return [_cells(field, corridor, starts, goals, rivals), *stretches[::-1]]


def _cells(
    field: Field, corridor: list[int], starts: Ends, goals: Ends, rivals: Iterable[int] = ()
) -> Ints:
    """The cheapest path of nodes within a corridor of regions, its neighbours and its rivals."""
    wider = {way[0] for region in corridor for way in exits(field, region)}.union(corridor, rivals)
    ordered = sorted((field.regions[region] for region in wider), key=lambda each: each.centre)
    nodes = np.concatenate([region.nodes for region in ordered])
    reached = field.follow(nodes[:, None], _EIGHT)
    local = np.full(field.size, len(nodes), np.int32)
    local[nodes] = np.arange(len(nodes))
    links, lengths = local[reached].astype(np.int64), np.abs(_MOVES)
    across = (field.stairs[nodes, None] * _MOVES.conj() / lengths).imag
    weights = lengths * ((field.cost[nodes, None] + field.cost[reached]) / 2 + across**2)
    weights[links == len(nodes)] = np.inf
    totals, before = np.full(len(nodes) + 1, np.inf), np.full(len(nodes) + 1, -1)
    totals[local[list(starts)]], totals[-1] = list(starts.values()), np.inf
    front = np.flatnonzero(np.isfinite(totals))
    while len(front):
        targets = links.take(front, axis=0).ravel()
        offers = (totals[front][:, None] + weights.take(front, axis=0)).ravel()
        better = np.flatnonzero(offers < totals[targets] - 1e-6)
        # Of several writes to one place the last stays, so write the cheapest last.
        better = better[(-offers[better]).argsort(kind="stable")]
        targets, sources = targets[better], front[better >> 3]
        totals[targets], before[targets] = offers[better], sources
        front = targets[before[targets] == sources]
    ends = local[list(goals)]
    path = [ends[(totals[ends] + list(goals.values())).argmin()]]
    while before[path[-1]] >= 0:
        path.append(before[path[-1]])
    return nodes[path[::-1]]
