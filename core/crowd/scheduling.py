"""Collision avoidance: the cheapest schedule along a path, by dynamic programming over time.

A state is a cell of the path, a lane, and the rate at which the last step passed cells. The whole
future of the others is known, so a person drifts aside long before a meeting, and waits beside a
doorway instead of meeting someone in it.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from ..math.filters import running_max
from .lanes import LANES
from .parts import IN_QUEUE
from .routes import SERVICE
from .timed_path import CELL, TimedPath
from .traffic import HEADROOM, STEP, Traffic

USUAL_RATE = round(STEP / CELL)
"""The rate of a person who is not held up."""
_RATES = np.arange(USUAL_RATE + 2)
_CHANGES = {0: 0.0, -1: 0.12, 1: 0.12, -2: 0.6, 2: 0.6}
"""What each change of rate between two steps costs."""
_PACE = np.array([1.3, 1.15, 0.8, 0.45, 0.17, 0.0, 0.35], np.float32)
_STAIR_PACE = np.array([np.inf, np.inf, 8, 4, 1.2, 0.0, 0.35], np.float32)
"""Nobody stands on stairs, and below the usual rate a tread takes two steps."""
_PATIENT_PACE = np.array([0.0, 0.5, 0.4, 0.2, 0.1, 0.0, 0.35], np.float32)
_MOVING_UP, _IN_QUEUE = 0.4, 0.08
"""What each metre from the head of a queue costs, and the share of personal space kept there."""
_HIDDEN_PACE = np.array([1.1, 0.9, 0.65, 0.4, 0.15, 0.0, 0.35], np.float32)
_GAP, _RIDING = 0.06, 0.35
"""Metres between two bodies at the very least, and more for a rider, who keeps less to the plan."""
_PERSONAL_SPACE, _INTRUSION = 0.6, 2.5
_BEHIND, _AHEAD = 70, 20
"""Cells that are kept in mind on each side of the best one."""
_PROGRESS = 0.2
"""What each cell passed counts for in choosing the best one, so that it is not one that waits."""
_BEAM_WIDTH = 40.0
"""States that cost this much more than the best one are dropped from the window's ends."""
_INFINITE = np.float32(np.inf)


@dataclass(frozen=True, eq=False)
class Schedule:
    """Where a person is at the start and after each step, as far as there is any way through."""

    cells: Ints
    lanes: Ints


@dataclass(frozen=True, eq=False)
class _Table:
    first: int
    costs: Floats
    """(rates, cells from `first`, lanes): the least that it costs to get into each state."""


class Scheduler:
    """Schedules one path. Speeds and the radius are in the planner's space."""

    def __init__(self, path: TimedPath, traffic: Traffic, radius: float, fastest: float) -> None:
        self._path, self._traffic, self._radius = path, traffic, radius
        lanes = (path.left * path.spread)[:, None] * LANES
        self._places = (path.place[:, None] + lanes).astype(np.complex64)
        self._before = np.maximum(np.arange(len(path)) - _RATES[:, None], 0)
        walked = np.cumsum(path.stride)
        self._speed = ((walked - walked[self._before]) / STEP).astype(np.float32)
        self._pace = np.where(path.stairs, _STAIR_PACE[:, None], _PACE[:, None])
        self._pace[:, ~path.present] = _HIDDEN_PACE[:, None]
        self._pace[:, path.patient] = _PATIENT_PACE[:, None]
        staying = np.isfinite(path.stay)
        self._pace[staying & staying[self._before] & (_RATES != USUAL_RATE)[:, None]] = np.inf
        self._gaps = (radius + _GAP + _RIDING * running_max(staying & path.stairs, 12)).astype("f")
        self._has_due, self._queues = bool(np.isfinite(path.due).any()), bool(path.queue.any())
        self._pace[-1, (self._speed[-1] > fastest) & (self._speed[USUAL_RATE] < fastest)] = np.inf
        # People change lanes by steering, which takes some speed.
        steering = np.where(self._speed > 0.3, 0.1 + 0.25 / (self._speed**2 + 1e-6), np.inf)
        self._steering = np.where(path.present, steering, 0).astype(np.float32)

    def schedule(self, starts: range, walking: int) -> Schedule:
        """Start on any of some cells, and be in sight and on the move for `walking` steps."""
        costs = np.full((len(_RATES), len(starts), len(LANES)), _INFINITE)
        costs[USUAL_RATE] = self._path.lane_costs[starts.start : starts.stop]
        tables = [_Table(starts.start, costs)]
        for step in range(1, self._traffic.steps + 1):
            table = self._advance(tables[-1], step, step <= walking)
            if table is None:
                break
            tables.append(table)
        return self._trace_back(tables)

    def _advance(self, table: _Table, step: int, walking: bool) -> _Table | None:
        first, count = table.first, table.costs.shape[1]
        best = table.costs.copy()
        for change, cost in list(_CHANGES.items())[1:]:
            to = slice(max(change, 0), len(_RATES) + min(change, 0))
            source = slice(max(-change, 0), len(_RATES) + min(-change, 0))
            np.minimum(best[to], table.costs[source] + np.float32(cost), out=best[to])
        moved = np.full((len(_RATES), count + _RATES[-1], len(LANES)), _INFINITE)
        for rate in _RATES:
            moved[rate, rate : rate + count] = best[rate]
        cells = slice(first, min(first + moved.shape[1], len(self._path)))
        costs = moved[:, : cells.stop - first]
        steered = costs + self._steering[:, cells, None]
        np.minimum(costs[..., 1:], steered[..., :-1], out=costs[..., 1:])
        np.minimum(costs[..., :-1], steered[..., 1:], out=costs[..., :-1])
        costs += self._pace[:, cells, None] + self._path.lane_costs[cells]
        if walking:
            is_busy = ~self._path.present[cells] | np.isfinite(self._path.stay[cells])
            costs[(self._speed[:, cells] < 0.33) | is_busy] = np.inf
        if self._has_due:
            costs[:, np.abs(self._path.due[cells] - step * STEP) > 1.5 * CELL] = np.inf
        if self._queues:
            costs += self._queuing(cells, step)[:, None]
        self._add_crowding(costs, cells, step)
        by_cell = costs.min(axis=0).min(axis=1)
        leader = int((by_cell - _PROGRESS * np.arange(len(by_cell))).argmin())
        if by_cell[leader] == np.inf:
            return None
        alive = np.flatnonzero(by_cell < by_cell[leader] + _BEAM_WIDTH)
        kept = slice(max(alive[0], leader - _BEHIND), min(alive[-1], leader + _AHEAD) + 1)
        return _Table(first + kept.start, costs[:, kept] - by_cell[leader])

    def _queuing(self, cells: slice, step: int) -> Floats:
        """(cells,): the price of not moving up, infinite ahead of one's own place in the line."""
        wait = np.nan_to_num(self._path.turn[cells] - step * STEP)
        behind = self._path.queue[cells] - IN_QUEUE * np.maximum(np.ceil(wait / SERVICE), 0)
        price = _MOVING_UP * (np.maximum(behind, 0) + np.maximum(-wait, 0))
        return np.where(self._path.patient[cells] & (behind < 0), _INFINITE, price.astype("f"))

    def _add_crowding(self, costs: Floats, cells: slice, step: int) -> None:
        """Price each state by how near its step passes to each other person's."""
        traffic, path = self._traffic, self._path
        starts, ends = traffic.places[step - 1], traffic.places[step]
        line = path.place[cells]
        reach = (
            LANES[-1] + self._radius + traffic.radii + _PERSONAL_SPACE + np.abs(ends - starts) / 2
        )
        middle = line[len(line) // 2]
        others = np.flatnonzero(np.abs(ends - middle) < np.abs(line - middle).max() + 2 * reach)
        if not len(others):
            return
        passing = (
            path.place[self._before[USUAL_RATE // 2, cells], None] - (starts + ends)[others] / 2
        )
        near = (np.abs(passing) < reach[others]) & path.present[cells, None]
        near &= np.abs(path.floor[cells, None] - traffic.floors[step, others]) < HEADROOM + 0.3
        rows, columns = np.nonzero(near)
        if not len(rows):
            return
        others, at = others[columns], rows + cells.start
        end = self._places[at] - ends[others, None]
        run = self._places[self._before[:, at]] - (starts[others, None] + end)
        share = -(end.real * run.real + end.imag * run.imag) / (run.real**2 + run.imag**2 + 1e-9)
        share = np.minimum(np.maximum(share, 0), 1)
        apart = np.sqrt((end.real + share * run.real) ** 2 + (end.imag + share * run.imag) ** 2)
        gap = apart - (traffic.radii[others, None] + self._gaps[at, None])
        price = np.maximum(1 - gap / _PERSONAL_SPACE, 0) ** 2 * _INTRUSION
        if self._queues:
            price[:, path.patient[at]] *= _IN_QUEUE
        price[gap < 0] = np.inf
        firsts = np.flatnonzero(np.diff(rows, prepend=-1))
        costs[:, rows[firsts]] += np.add.reduceat(price, firsts, axis=1)

    def _trace_back(self, tables: list[_Table]) -> Schedule:
        last = tables[-1]
        rate, row, lane = map(int, np.unravel_index(last.costs.argmin(), last.costs.shape))
        cells, lanes = [last.first + row], [lane]
        for table in tables[-2::-1]:
            cell, steering = cells[-1] - rate, float(self._steering[rate, cells[-1]])
            costs = table.costs[:, cell - table.first].tolist()
            _, rate, lane = min(
                (
                    costs[rate - change][old] + cost + (steering if old != lane else 0),
                    rate - change,
                    old,
                )
                for change, cost in _CHANGES.items()
                if 0 <= rate - change < len(_RATES)
                for old in range(max(lane - 1, 0), min(lane + 2, len(LANES)))
            )
            cells.append(cell)
            lanes.append(lane)
        return Schedule(np.array(cells[::-1]), np.array(lanes[::-1]))
