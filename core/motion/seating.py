"""Seats footprints on the ground: their height and tilt, and a shift to clear an edge or a wall."""

import math

import numpy as np

from ..arrays import Floats
from .actor import Actor
from .floor import Floor
from .footing import Footing
from .footsteps import Print
from .gait import Gait
from .signals import wrap
from .space import flat, raised
from .tuning import pick

_FURTHEST_PIN = 0.55
_KNEE = 0.62
"""The height at which something is a wall, and not the step after next."""


def seat(actor: Actor, gait: Gait, prints: list[Print], pinned: bool = False) -> None:
    """Set the height and tilt of prints, moving them a little where they are not pinned."""
    if actor.world.stage.movers and len(prints) > 1:
        for one in prints:
            seat(actor, gait, [one], pinned)
        return
    if not prints:
        return
    index = gait.index(np.array([one.over for one in prints]))
    floor = actor.world.floor(max(prints[0].down, 0))
    if floor.is_level:
        for one, height in zip(prints, gait.travel.floor[index].tolist(), strict=True):
            one.height, one.normal = height, 0j
        return
    levels = np.array([
        one.height if pinned else one.leap.floors[1] if one.leap else level
        for one, level in zip(prints, gait.travel.floor[index], strict=True)
    ])  # fmt: skip
    at, forward = np.array([(one.at, -1j * np.exp(1j * one.yaw)) for one in prints]).T
    root = raised(gait.travel.place[index], levels + _KNEE)
    moves = 0 * at if pinned else _off_walls(actor, floor, root, at, forward)
    footing = Footing(actor, gait.params, floor, at + moves, forward, levels)
    seats = footing.seats(pinned)
    if actor.world.stage.movers and seats.lost.any():
        actor.warn(
            "A foot comes down where moving ground no longer is. "
            "Wait until it has stopped before stepping on or off it."
        )
    tolerance = pick(gait.params.foot_probe_tolerance, index)
    level = np.abs(seats.slope) * (actor.body.heel + footing.ball) < tolerance
    level_across = np.abs(seats.bank) * actor.body.foot_width < tolerance
    heights = seats.height + level * np.maximum(seats.slope * footing.ball, 0)
    uphill = forward * (seats.slope * ~level + 1j * seats.bank * ~level_across)
    normals = -uphill / np.sqrt(1 + np.abs(uphill) ** 2)
    columns = moves + seats.shift * forward, heights, normals, seats.cramped
    for one, move, height, normal, cramped in zip(
        prints, *(c.tolist() for c in columns), strict=True
    ):
        one.at, one.moved = one.at + move, one.moved + move
        one.height, one.normal, one.cramped = height, normal, cramped


def _off_walls(actor: Actor, floor: Floor, root: Floats, at: Floats, forward: Floats) -> Floats:
    """The moves that keep the heel and toes of each foot on the body's side of any wall."""
    body = actor.body
    runs = at - flat(root) + forward * np.array([[-body.heel], [body.tip]]) + 1e-9
    lengths, room = np.abs(runs), 0.6 * body.foot_width
    ways = raised(runs / lengths, 0.0).reshape(-1, 3)
    distances, normals = floor.cast(np.tile(root, (2, 1)), ways, float(lengths.max()) + 2 * room)
    beyond = lengths.ravel() - np.minimum(distances, 9)
    depths = (room - beyond * (normals * ways).sum(axis=1)) * (np.abs(normals[:, 2]) < 0.3)
    pushes = (np.clip(depths, 0, 0.2) * np.isfinite(distances) * flat(normals)).reshape(2, -1)
    return np.where(np.abs(pushes[0]) > np.abs(pushes[1]), pushes[0], pushes[1])


def pin(actor: Actor, gait: Gait, prints: dict[int, Print]) -> None:
    """Move the prints that the shot pins, by their number, as far as a leg can follow."""
    for wanted in actor.shot.pins:
        if (one := prints.get(wanted.step)) is None:
            continue
        point = actor.world.inward(np.array([wanted.at], float), max(one.down, 0))[0]
        move = complex(flat(point)) - one.planned
        if abs(move) > _FURTHEST_PIN:
            actor.warn(
                f"Footprint {wanted.step} is pinned too far from its step. Move or clear the pin."
            )
            move *= _FURTHEST_PIN / abs(move)
        one.at, one.moved, one.height = one.planned + move, move, float(point[2])
        if wanted.heading is not None:
            one.yaw += wrap(math.radians(wanted.heading) - one.yaw)
        seat(actor, gait, [one], pinned=True)
