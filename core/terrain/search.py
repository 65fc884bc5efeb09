"""Hierarchical pathfinding: A* over regions, then a search over cells. Lengths are in cells."""

import heapq
import math
from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from ..arrays import Ints
from .gaps import JUMP_COST, jumps_from
from .indexing import group_argmin
from .nav_graph import BLOCK, TILE, WALL, NavGraph
from .walkable import DX, DY

Ends: TypeAlias = Mapping[int, float]
"""Nodes on which a path may begin or end, and the cost of using each."""
Place: TypeAlias = tuple[float, float, float]
H_WEIGHT = 1.15
"""Weighted A*: overestimating the distance left keeps the search narrow on open ground."""
MOST_IDLE = 1500
"""With an unreachable goal, stop after this many regions that get no nearer to it."""
SHORT_SEARCH = 80
"""Regions are too coarse to choose a side of a table, so a search of fewer than this many goes
on a little longer, and passes all that it has visited to the search over cells."""
LEAST_TILES, MOST_TILES = 400, 1500
_EIGHT = np.arange(8)
_MOVES = DX[:8] + 1j * DY[:8]


@dataclass(frozen=True, eq=False)
class SearchResult:
    """Paths of nodes with a jump between each and the next, or else the nearest reachable node."""

    stretches: list[Ints]
    nearest: int = WALL
    gave_up: bool = False


def exits(graph: NavGraph, region: int, jump: float = 0.0) -> list[tuple[int, float, int, int]]:
    """Each region that one leads to, the cost, and the take-off and landing if it is a jump."""
    found = graph.exits.get((region, jump))
    if found is None:
        found = (
            [*exits(graph, region), *_jumps(graph, region, jump)] if jump else _walks(graph, region)
        )
        graph.exits[region, jump] = found
    return found


def _walks(graph: NavGraph, region: int) -> list[tuple[int, float, int, int]]:
    here = graph.regions[region]
    reached = graph.follow(here.nodes[:, None], _EIGHT)
    others = graph.region[reached]
    inside, ways = np.nonzero((others != region) & (others >= 0))
    borders = graph.cost[here.nodes[inside]] + graph.cost[reached[inside, ways]]
    others = others[inside, ways]
    best = group_argmin(others, borders)
    walks = []
    for other, border in zip(others[best].tolist(), borders[best].tolist(), strict=True):
        there = graph.regions[other]
        # High-cost regions are thin strips, crossed rather than followed to their centres.
        mean = (here.cost + there.cost) / 2
        length = math.dist(here.centre, there.centre)
        walks.append((other, length * min(mean, 3) + max(mean - 3, 0) * 2 + border - 2, WALL, WALL))
    return walks


def _jumps(graph: NavGraph, region: int, jump: float) -> Iterator[tuple[int, float, int, int]]:
    here = graph.regions[region]
    for start, end in jumps_from(graph, here.nodes, jump):
        other = int(graph.region[end])
        yield other, math.dist(here.centre, graph.regions[other].centre) + JUMP_COST, start, end


def flood(graph: NavGraph, seeds: Iterable[int], jump: float = 0.0) -> Iterator[int]:
    """Every region that can be reached from some, nearest first."""
    queue = list(dict.fromkeys(seeds))
    seen = set(queue)
    for region in queue:
        yield region
        new = {way[0] for way in exits(graph, region, jump)} - seen
        seen |= new
        queue += sorted(new, key=lambda other: graph.regions[other].centre)


def search(graph: NavGraph, starts: Ends, goals: Ends, target: Place, jump: float) -> SearchResult:
    """A* over regions. The goal's side is flooded meanwhile, to notice if it is shut in."""
    regions, finish, best = graph.regions, _by_region(graph, goals), _by_region(graph, starts)
    before: dict[int, tuple[int, int, int]] = {}
    queue = [(cost, regions[region].centre, region) for region, cost in best.items()]
    heapq.heapify(queue)
    closed: dict[int, float] = {}
    tiles: set[tuple[int, int]] = set()
    nearest, idle = math.inf, 0
    allowed = min(LEAST_TILES + 6 * math.dist(queue[0][1], target) / TILE, MOST_TILES)
    enclosure, enclosed = _enclosure(flood(graph, finish, jump), closed), not finish
    while queue and len(tiles) < allowed and not (enclosed and idle > MOST_IDLE):
        _, centre, region = heapq.heappop(queue)
        if region < 0:
            visited = list(closed) if len(closed) < 2 * SHORT_SEARCH else []
            return SearchResult(_stretches(graph, ~region, before, starts, goals, visited))
        if region in closed:
            continue
        closed[region] = distance = math.dist(centre, target)
        nearest, idle = min(nearest, distance), 0 if distance < nearest else idle + 1
        tiles.add(regions[region].tile)
        if region in finish:
            total = best[region] + distance + finish[region] + BLOCK * (len(closed) < SHORT_SEARCH)
            heapq.heappush(queue, (total, centre, ~region))
        if idle > MOST_IDLE / 5 and idle % 4 == 0:
            enclosed = enclosed or next(enclosure, False)
        for other, cost, takeoff, landing in exits(graph, region, jump):
            total = best[region] + cost
            if other not in closed and total < best.get(other, math.inf):
                best[other], before[other] = total, (region, takeoff, landing)
                there = regions[other].centre
                heapq.heappush(queue, (total + H_WEIGHT * math.dist(there, target), there, other))
    return SearchResult([], _nearest(graph, closed, target), bool(queue) and not enclosed)


def _enclosure(island: Iterator[int], reached: Container[int]) -> Iterator[bool]:
    """False for each region round the goal, then True if they end without meeting the search."""
    for region in island:
        if region in reached:
            return
        yield False
    yield True


def _by_region(graph: NavGraph, ends: Ends) -> dict[int, float]:
    dearest_first = sorted(ends, key=ends.__getitem__, reverse=True)
    return {int(graph.region[node]): ends[node] for node in dearest_first}


def _nearest(graph: NavGraph, distances: dict[int, float], target: Place) -> int:
    close = heapq.nsmallest(30, distances, key=distances.__getitem__)
    nodes = np.concatenate([graph.regions[region].nodes for region in close])
    apart = np.hypot(np.abs(graph.plan[nodes] - complex(*target[:2])), graph.z[nodes] - target[2])
    return int(nodes[apart.argmin()])


def _stretches(
    graph: NavGraph,
    region: int,
    before: dict[int, tuple[int, int, int]],
    starts: Ends,
    goals: Ends,
    visited: list[int],
) -> list[Ints]:
    stretches, corridor = [], [region]
    while region in before:
        region, takeoff, landing = before[region]
        if takeoff != WALL:
            stretches.append(_cells(graph, corridor, {landing: 0.0}, goals))
            corridor, goals = [], {takeoff: 0.0}
        corridor.append(region)
    return [_cells(graph, corridor, starts, goals, visited), *stretches[::-1]]


def _cells(
    graph: NavGraph, corridor: list[int], starts: Ends, goals: Ends, visited: Iterable[int] = ()
) -> Ints:
    """The cheapest path of nodes in a corridor of regions, its neighbours and `visited`."""
    wider = {way[0] for region in corridor for way in exits(graph, region)}.union(corridor, visited)
    ordered = sorted((graph.regions[region] for region in wider), key=lambda each: each.centre)
    nodes = np.concatenate([region.nodes for region in ordered])
    reached = graph.follow(nodes[:, None], _EIGHT)
    local = np.full(graph.size, len(nodes), np.int32)
    local[nodes] = np.arange(len(nodes))
    links, lengths = local[reached].astype(np.int64), np.abs(_MOVES)
    across = (graph.stairs[nodes, None] * _MOVES.conj() / lengths).imag
    weights = lengths * ((graph.cost[nodes, None] + graph.cost[reached]) / 2 + across**2)
    weights[links == len(nodes)] = np.inf
    totals, before = np.full(len(nodes) + 1, np.inf), np.full(len(nodes) + 1, -1)
    totals[local[list(starts)]], totals[-1] = list(starts.values()), np.inf
    front = np.flatnonzero(np.isfinite(totals))
    while len(front):
        targets = links.take(front, axis=0).ravel()
        offers = (totals[front][:, None] + weights.take(front, axis=0)).ravel()
        better = np.flatnonzero(offers < totals[targets] - 1e-6)
        # With repeated indices the last assignment wins, so sort the cheapest last.
        better = better[(-offers[better]).argsort(kind="stable")]
        targets, sources = targets[better], front[better >> 3]
        totals[targets], before[targets] = offers[better], sources
        front = targets[before[targets] == sources]
    ends = local[list(goals)]
    path = [ends[(totals[ends] + list(goals.values())).argmin()]]
    while before[path[-1]] >= 0:
        path.append(before[path[-1]])
    return nodes[path[::-1]]
