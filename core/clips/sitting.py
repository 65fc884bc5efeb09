"""Sitting down on a plain seat behind the character, staying there, and standing up."""

from dataclasses import replace

import numpy as np

from ..arrays import Floats
from ..beats import Sit, Stand, Wait
from ..body import SIDES
from ..motion.planner import Planner
from ..terrain.mesh import TriangleMesh
from .clip import Clip, with_ankles
from .clip_solver import BREATH, ClipSolver, onward
from .standing import JOIN, STIRRING, rest, stand

_HEIGHT, _DEPTH, _HALF_WIDTH, _FIRST_GAP = 0.46, 0.45, 0.3, 0.2
"""Metres of the seat for the reference body, and from the character to its edge at first."""
_FACES = ((0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3))


def sitting(solver: ClipSolver, height: float | None) -> dict[str, Clip]:
    """By their `do`. The root stays where the character stood."""
    size = solver.space.size
    height = height or round(_HEIGHT * size, 3)
    # The seat is moved to where the character can sit down without a step towards it.
    tried = _seated(solver, height, _FIRST_GAP * size)
    gap = (_FIRST_GAP - tried.timeline.trajectory.point()[1]) * size
    planner, idle = _seated(solver, height, gap), stand(solver, 0.0)
    seated = planner.now + JOIN
    planner.play([Wait((BREATH + 4 * JOIN) * solver.space.tick)])
    stirs = planner.now - STIRRING
    planner.play([Stand()])
    sitting = planner.timeline.sittings[0]

    def part(ticks: Floats) -> Clip:
        """With the feet where the idle has them, which saves the steps that widen the stance."""
        still = np.zeros(len(ticks))
        pose = Clip.along(planner.pose(ticks)[0], np.outer(still, [0, 0, 0]), still).pose
        for role in (role for role in pose.body.roles if role.startswith(("foot", "toe"))):
            pose.rotation(role)[:] = idle.pose.rotation(role)[0]
        ankles = {side: idle.pose.positions()[f"foot.{side}"][:1] for side in SIDES}
        facts = {"height": height, "behind": float(gap)}
        return Clip(with_ankles(pose, ankles), pose.root, still, facts=facts)

    join, frames = JOIN / solver.frame, max(round(BREATH / solver.frame), 2)
    loop = part(np.linspace(seated, seated + BREATH, frames + 1)).closed()
    down = part(onward(sitting.start, sitting.settled - JOIN, solver.frame)).starting_as(idle, join)
    up = part(onward(stirs, sitting.end, solver.frame)).starting_as(loop, join)
    return {
        "sit_down": down.ending_as(loop, 2 * join),
        "sit_idle": loop,
        "stand_up": up.ending_as(idle, 2 * join),
    }


def _seated(solver: ClipSolver, height: float, gap: float) -> Planner:
    """Having sat down on a box whose edge is `gap` metres behind."""
    size = solver.space.size
    spans = (-_HALF_WIDTH * size, _HALF_WIDTH * size), (gap, gap + _DEPTH * size), (0, height)
    corners = np.stack(np.meshgrid(*spans, indexing="ij"), axis=-1).reshape(-1, 3)
    triangles = np.array(_FACES)[:, [[0, 1, 2], [0, 2, 3]]].reshape(-1, 3)
    seat = TriangleMesh(corners / solver.stage.unit_scale, triangles)
    planner = replace(solver, stage=replace(solver.stage, surfaces={"seat": seat})).planner()
    rest(planner, 0.0)
    planner.play([Sit("seat", heading=0.0)])
    return planner
