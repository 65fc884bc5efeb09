"""Sitting down on a plain seat behind the character, staying there, and standing up."""

from dataclasses import replace

import numpy as np

from ..arrays import Floats
from ..beats import MoveTo, Sit, Stand, Wait
from ..motion.planner import Planner
from ..terrain.mesh import TriangleMesh
from .clip import Clip
from .clip_solver import BREATH, ClipSolver, events_of, onward, up_to
from .standing import JOIN, rest, stand

_HEIGHT, _DEPTH, _HALF_WIDTH, _FIRST_GAP = 0.46, 0.45, 0.3, 0.2
"""Metres of the seat for the reference body, and from the character to its edge at first."""
_FACES = ((0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3))


def sitting(solver: ClipSolver, height: float | None) -> dict[str, Clip]:
    """By their `do`. The root stays where the character stood."""
    size = solver.space.size
    height = height or round(_HEIGHT * size, 3)
    # The seat is moved to where the character can sit down without a step towards it.
    tried = _seated(solver, height, _FIRST_GAP * size)[0]
    gap = (_FIRST_GAP - tried.timeline.trajectory.point()[1]) * size
    planner, ready = _seated(solver, height, gap)
    seated = planner.now + JOIN
    planner.play([Wait((BREATH + 4 * JOIN) * solver.space.tick)])
    stirs = planner.now - JOIN
    planner.play([Stand(), MoveTo((0.0, 0.0, 0.0), heading=0.0, straight=True)])
    frames = max(round(BREATH / solver.frame), 2)

    def part(ticks: Floats) -> Clip:
        still = np.zeros(len(ticks))
        clip = Clip.along(planner.pose(ticks)[0], np.outer(still, [0, 0, 0]), still)
        facts = {"height": height, "behind": float(gap)}
        return replace(clip, events=events_of(planner, ticks), facts=facts)

    idle, join = stand(solver, 0.0), JOIN / solver.frame
    loop = part(np.linspace(seated, seated + BREATH, frames + 1)).closed()
    down = part(up_to(ready, seated, solver.frame)).starting_as(idle, join)
    up = part(onward(stirs, planner.finish, solver.frame)).starting_as(loop, join)
    return {"sit_down": down, "sit_idle": loop, "stand_up": up.ending_as(idle, join)}


def _seated(solver: ClipSolver, height: float, gap: float) -> tuple[Planner, int]:
    """Having sat down on a box whose edge is `gap` metres behind; and the tick before it began."""
    size = solver.space.size
    spans = (-_HALF_WIDTH * size, _HALF_WIDTH * size), (gap, gap + _DEPTH * size), (0, height)
    corners = np.stack(np.meshgrid(*spans, indexing="ij"), axis=-1).reshape(-1, 3)
    triangles = np.array(_FACES)[:, [[0, 1, 2], [0, 2, 3]]].reshape(-1, 3)
    seat = TriangleMesh(corners / solver.stage.unit_scale, triangles)
    planner = replace(solver, stage=replace(solver.stage, surfaces={"seat": seat})).planner()
    ready = rest(planner, 0.0)
    planner.play([Sit("seat", heading=0.0)])
    return planner, ready
