"""Props as obstacles. Feet never step on one, so routes meet them as tall boxes."""

import itertools
from weakref import WeakKeyDictionary

import numpy as np

from ...arrays import Floats
from ...math.filters import RATE
from ...math.planar import to_planar
from ...terrain.ground import Ground
from ...terrain.mesh import TriangleMesh, joined
from ..data.context import Context
from ..data.props import handlings_of, held_at, is_door, prop_motion
from ..data.timeline import Timeline
from ..environment.ground import moved
from ..environment.moving_base import as_mesh

_TALL, _NEAR, _SPACING = 1.0, 0.24, 0.1
"""Metres: the least height of a box, how near a way may pass one, and the step of that test."""
_OPEN = 0.6
"""Metres that a corner of a door has moved once it is open."""
_KEPT = 16
_TRIANGLES = np.array([
    [0, 1, 3], [0, 3, 2], [4, 5, 7], [4, 7, 6], [0, 1, 5], [0, 5, 4],
    [2, 3, 7], [2, 7, 6], [0, 2, 6], [0, 6, 4], [1, 3, 7], [1, 7, 5],
])  # fmt: skip
_joins: WeakKeyDictionary[TriangleMesh, dict[bytes, TriangleMesh]] = WeakKeyDictionary()


def prop_boxes(context: Context, timeline: Timeline) -> dict[str, Floats]:
    """(8, 3) corners of each solid prop at rest, in scene units, as in `Prop.box`.

    A door counts where it will have stopped when the character gets there. While it is shut it is
    left out, as the route may lead through it.
    """
    now, space, boxes = timeline.now, context.space, {}
    held, speed = (
        {hold.name for hold in held_at(timeline, now)},
        timeline.parameters.at(now).walk_speed,
    )
    here = timeline.base.outward(timeline.trajectory.point()[None], now)
    for name, prop in context.stage.props.items():
        if not prop.solid or name in held:
            continue
        tick = float(now)
        if door := is_door(context, name):
            tick += RATE * float(distances_to(prop.box, here)[0]) / space.units / speed
            moves = handlings_of(context, timeline, name, space.frame_at(tick))
            tick = max([tick, *(space.tick_at(one.last_frame) for one in moves)])
        motion = prop_motion(context, timeline, name, np.array([tick]))[0]
        if not door or np.abs(moved(motion, prop.box) - prop.box).max() > _OPEN * space.units:
            undo = np.linalg.inv(timeline.base.carried(np.array([tick]))[0])
            boxes[name] = moved(undo @ motion, prop.box)
    return boxes


def sampled(points: Floats, spacing: float) -> Floats:
    """(n, 3) points along a polyline, no further apart than `spacing`."""
    legs = [
        np.linspace(start, end, int(np.linalg.norm(end - start) / spacing) + 2)
        for start, end in itertools.pairwise(points)
    ]
    return np.concatenate([points[:1], *legs])


def distances_to(box: Floats, points: Floats) -> Floats:
    """In plan, from (..., 3) points to (..., 8, 3) upright boxes."""
    corner = to_planar(box[..., 0, :])
    length, width = to_planar(box[..., 1, :]) - corner, to_planar(box[..., 2, :]) - corner
    local = (to_planar(points) - corner) * np.conj(length) / (np.abs(length) + 1e-12)
    across = np.abs(local.imag - (width * np.conj(length)).imag / (np.abs(length) + 1e-12) / 2)
    along = np.abs(local.real - np.abs(length) / 2)
    outside = np.maximum([along - np.abs(length) / 2, across - np.abs(width) / 2], 0)
    return np.asarray(np.hypot(*outside))


def is_in_the_way(context: Context, box: Floats, way: Floats) -> bool:
    """Whether a box stands on a polyline on the floor. Both are in scene units."""
    units = context.space.units
    points = sampled(way, _SPACING * units)
    level = (box[:, 2].min() < points[:, 2] + _TALL * units) & (box[:, 2].max() > points[:, 2])
    return bool((level & (distances_to(box, points) < _NEAR * units)).any())


def with_boxes(context: Context, ground: Ground, boxes: list[Floats]) -> TriangleMesh:
    """The same mesh for the same boxes, so that what was searched on it is kept."""
    mesh, corners = as_mesh(ground, context.space), np.array(boxes)
    tall = corners[:, :1, 2] + _TALL * context.space.units
    corners[:, 4:, 2] = np.maximum(corners[:, 4:, 2], tall)
    known, key = _joins.setdefault(mesh, {}), (corners.round(5) + 0.0).tobytes()
    if key not in known:
        if len(known) >= _KEPT:
            del known[next(iter(known))]
        known[key] = joined([mesh, *(TriangleMesh(box, _TRIANGLES) for box in corners)])
    return known[key]
