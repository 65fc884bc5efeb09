"""Places footsteps on the ground: height, tilt, and a shift to clear an edge or a wall."""

import numpy as np

from ...arrays import Floats
from ...math.planar import from_planar, to_planar
from ..data.context import Context
from ..data.footstep import Footstep
from ..data.gait import Gait
from ..data.parameters import pick
from ..data.timeline import Timeline
from ..environment.ground import GroundQuery
from .support import FootSupport

_KNEE = 0.62  # Metres above the floor at which something is a wall, and not the step after next.
_WALL_ROOM, _MOST_PUSH = 0.6, 0.2  # Foot widths kept from a wall, and metres moved for it at most.
_WALL_NORMAL, _NO_HIT = 0.3, 9  # The greatest z of a wall's normal; metres that stand for a miss.


def place_feet(
    context: Context,
    timeline: Timeline,
    gait: Gait,
    footsteps: list[Footstep],
    pinned: bool = False,
) -> None:
    """Set the height and tilt of footsteps, moving them a little where they are not pinned."""
    if context.stage.movers and len(footsteps) > 1:
        for one in footsteps:
            place_feet(context, timeline, gait, [one], pinned)
        return
    if not footsteps:
        return
    index = gait.index(np.array([one.midstance for one in footsteps]))
    floor = timeline.base.ground(max(footsteps[0].strike, 0))
    if floor.is_level:
        for one, height in zip(footsteps, gait.travel.floor[index].tolist(), strict=True):
            one.height, one.normal = height, 0j
        return
    levels = np.array([
        one.height if pinned else one.jump.floors[1] if one.jump else level
        for one, level in zip(footsteps, gait.travel.floor[index], strict=True)
    ])  # fmt: skip
    at, forward = np.array([(one.at, -1j * np.exp(1j * one.yaw)) for one in footsteps]).T
    root = from_planar(gait.travel.place[index], levels + _KNEE)
    moves = 0 * at if pinned else _off_walls(context, floor, root, at, forward)
    probes = pick(gait.params.foot_probe_height, index), pick(gait.params.foot_probe_depth, index)
    support = FootSupport(context, probes, floor, at + moves, forward, levels)
    placements = support.placements(pinned)
    ankle, strike = from_planar(at[0], levels[0]), footsteps[0].strike
    if placements.lost[0] and timeline.base.had_mover(ankle, strike):
        timeline.warn(
            "A foot comes down where moving ground no longer is. "
            "Wait until it has stopped before stepping on or off it."
        )
    tolerance = pick(gait.params.foot_probe_tolerance, index)
    level = np.abs(placements.slope) * (context.body.heel + support.ball) < tolerance
    level_across = np.abs(placements.bank) * context.body.foot_width < tolerance
    heights = placements.height + level * np.maximum(placements.slope * support.ball, 0)
    tilts = placements.slope * ~level + 1j * placements.bank * ~level_across
    if not floor.is_flat:
        heights += support.bumps(placements.shift, heights, tilts)
    uphill = forward * tilts
    normals = -uphill / np.sqrt(1 + np.abs(uphill) ** 2)
    columns = moves + placements.shift * forward, heights, normals, placements.cramped
    for one, move, height, normal, cramped in zip(
        footsteps, *(c.tolist() for c in columns), strict=True
    ):
        one.at, one.moved = one.at + move, one.moved + move
        one.height, one.normal, one.cramped = height, normal, cramped


def _off_walls(
    context: Context, floor: GroundQuery, root: Floats, at: Floats, forward: Floats
) -> Floats:
    """The moves that keep the heel and toes of each foot on the body's side of any wall."""
    body = context.body
    runs = at - to_planar(root) + forward * np.array([[-body.heel], [body.tip]]) + 1e-9
    lengths, room = np.abs(runs), _WALL_ROOM * body.foot_width
    ways = from_planar(runs / lengths, 0.0).reshape(-1, 3)
    distances, normals = floor.cast(np.tile(root, (2, 1)), ways, float(lengths.max()) + 2 * room)
    beyond = lengths.ravel() - np.minimum(distances, _NO_HIT)
    depths = (room - beyond * (normals * ways).sum(axis=1)) * (np.abs(normals[:, 2]) < _WALL_NORMAL)
    depths = np.clip(depths, 0, _MOST_PUSH) * (beyond > -2 * room)
    pushes = (depths * to_planar(normals)).reshape(2, -1)
    return np.where(np.abs(pushes[0]) > np.abs(pushes[1]), pushes[0], pushes[1])
