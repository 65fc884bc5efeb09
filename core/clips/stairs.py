"""Loops up and down a flight of stairs that has no end."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats
from ..errors import InputError
from ..math.filters import RATE
from ..motion.environment.ground_profile import SPACING, ground_profile
from ..motion.planner import Planner
from .clip import Clip
from .clip_solver import ClipSolver, cycle, left_landings
from .spec import ClipSpec

_RISE, _TREAD = 0.17, 0.28
"""Metres, for the reference body."""
_RISES, _TREADS, _CADENCES = (0.06, 0.3), (0.18, 0.55), (0.7, 3.2)
"""Limits of climbing one stair to a step: metres, and steps a second."""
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


def stairs(solver: ClipSolver, spec: ClipSpec) -> Clip:
    """Two stairs. Whole frames move the speed a little or, if that was asked for, the tread."""
    space, stage, sign = solver.space, solver.stage, 1 if spec.do == "stairs_up" else -1
    rise = spec.rise or round(_RISE * space.size, 3)
    tread = spec.tread or round(_TREAD * space.size, 3)
    _check({"rise": (rise, _RISES, space.size), "tread": (tread, _TREADS, space.size)})
    speed = spec.speed or space.real_speed(_measured(_on(solver, sign * rise, tread), tread)[0])
    _check({"speed": (speed, _CADENCES, space.real_speed(tread / space.size))})
    frames = max(round(2 * tread / speed * stage.fps), 4)
    if spec.speed:
        tread = speed * frames / stage.fps / 2
    speed = 2 * tread * stage.fps / frames
    planner, period = _on(solver, sign * rise, tread), solver.period(frames)
    _climb(planner, sign, tread, period)
    start = next(down for down in left_landings(planner) if down > period * _STAIRS / 5)
    stride = np.array([0, -2 * tread, 2 * sign * rise]) / stage.unit_scale
    clip = cycle(planner, start + np.linspace(0, period, frames + 1), stride).closed()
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


def _on(solver: ClipSolver, rise: float, tread: float) -> Planner:
    flight = _Flight(rise / solver.stage.unit_scale, tread / solver.stage.unit_scale)
    return replace(solver, stage=replace(solver.stage, ground=flight)).planner()


def _measured(planner: Planner, tread: float) -> tuple[float, float]:
    """In the solver's units: the speed that it takes the flight at, and where one ankle goes."""
    context, timeline = planner.context, planner.timeline
    going = tread / context.space.size
    line = -1j * np.arange(0, _STAIRS * going, SPACING)
    found = ground_profile(timeline.base.ground(0), context.body, line, 0.0, {})
    holds = np.array(found.footholds[2:-2]) * SPACING
    return float(found.stair_speed.min()), float(np.mean(holds - going * np.arange(len(holds))))


def _climb(planner: Planner, sign: int, tread: float, period: float) -> None:
    """Write the travel directly: a probed path meets each tread a centimetre early or late."""
    context, timeline, trajectory = planner.context, planner.timeline, planner.timeline.trajectory
    going, hold = tread / context.space.size, _measured(planner, tread)[1]
    pace = 2 * going / period
    ahead = pace * np.arange(1, round(_STAIRS * period / 2))
    flight = context.stage.ground
    assert isinstance(flight, _Flight)
    floor = flight.level(-ahead * context.space.units) / context.space.units
    trajectory.extend(-1j * ahead, floor, 0.0, climb=sign)
    first = hold % going + timeline.parameters.at(0).ankle_back
    trajectory.footholds += ((first + going * np.arange(_STAIRS - 1)) / pace).tolist()
    planner.now = trajectory.now
    middle = trajectory.now // 2
    timeline.cadence_scale = (
        2 * RATE / period / float(planner.gait(middle - 40, middle + 40).cadence[40])
    )
