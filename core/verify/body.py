"""A solved body against the scene: passing through things, standing on air, sunk in the ground."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, Mask
from ..body import SIDES
from ..result import Motion
from ..terrain.ground import Plane
from .solids import Deforming, Scenery, Segments, Solid, Static

_SOLE_GAP = 0.12
"""Leg lengths above or below the ground at which a planted sole is grossly wrong."""
_SPACING = 0.35
"""Leg lengths of travel between the frames on which static ground is tested."""
_FOOT_SAMPLES = 8.0
"""Times a second that planted feet are tested."""
_MOST_COLLISIONS = 3


class Finding(NamedTuple):
    """One thing that is wrong."""

    subject: str
    """The same for all findings with one cause."""
    fault: str
    remedy: str
    moves: bool
    """Whether the cause is something that moves."""

    def __str__(self) -> str:
        return f"{self.fault} {self.remedy}"


def check_body(
    motion: Motion, scenery: Scenery, fps: float, seen: Mask | None = None
) -> list[Finding]:
    """For one character. Frames that are not `seen` are left out."""
    seen = np.ones(len(motion.frames), bool) if seen is None else seen
    joints = motion.pose.positions()
    collisions = {one.subject: one for one in _collisions(motion, joints, scenery, seen)}
    return [*list(collisions.values())[:_MOST_COLLISIONS], *_footing(motion, joints, scenery, fps)]


def _collisions(
    motion: Motion, joints: dict[str, Floats], scenery: Scenery, seen: Mask
) -> Iterator[Finding]:
    knees = (joints["shin.L"] + joints["shin.R"]) / 2
    hips, head = joints["hips"], joints["head"]
    if scenery.moving:
        points = [knees, hips, head, joints["upper_arm.L"], joints["upper_arm.R"]]
        segments = _body_segments(np.stack(points, axis=1), np.arange(len(seen)), seen)
        remedy = "Retime it or the beats, such as with a wait until the way is clear."
        for solid in scenery.moving:
            for name, frame in _first_hits(solid, segments, motion):
                yield Finding(name, f"It passes through {name} on frame {frame}.", remedy, True)
    if not isinstance(scenery.static.ground, Plane):
        travel = np.linalg.norm(np.diff(head, axis=0, prepend=head[:1]), axis=1).cumsum()
        rows = np.unique(travel // (_SPACING * motion.pose.body.leg), return_index=True)[1]
        rows = np.union1d(rows, [len(seen) - 1, *np.flatnonzero(np.diff(seen))])
        # Knees come close to risers, so the lowest point is at mid-thigh.
        segments = _body_segments(np.stack([(knees + hips) / 2, hips, head], axis=1), rows, seen)
        remedy = (
            "Lead the beats round it, let move_to find the way, or leave it out of the ground if "
            "it is not solid."
        )
        for name, frame in _first_hits(scenery.static, segments, motion):
            yield Finding(name, f"It passes through {name} near frame {frame}.", remedy, False)


def _body_segments(points: Floats, rows: Ints, seen: Mask) -> Segments:
    """In order of time: each of (frames, points, 3) swept between rows, and the body's axis.

    The first three points are that axis, from the bottom up.
    """
    count = points.shape[1]
    starts, ends = np.r_[np.arange(count), 0, 1], np.r_[np.arange(count), 1, 2]
    following = np.append(rows[1:], rows[-1])
    shown = seen[rows] & seen[following]
    first = np.repeat(rows[shown, None], len(starts), axis=1)
    second = np.where(starts == ends, following[shown, None], first)
    return Segments(
        np.stack([points[first, starts], points[second, ends]], axis=2).reshape(-1, 2, 3),
        np.stack([first, second], axis=2).reshape(-1, 2),
    )


def _first_hits(solid: Solid, segments: Segments, motion: Motion) -> Iterator[tuple[str, int]]:
    """The object and the frame at the start of each run of hits, a second or so apart."""
    hits = np.flatnonzero(solid.hits(segments))
    rows = segments.rows[hits, 1]
    starts = hits[np.diff(rows, prepend=-np.inf) > 24][:_MOST_COLLISIONS]
    found: dict[str, int] = {}
    for hit in starts:
        name = solid.name_of(segments[hit[None]])
        frame = int(motion.frames[segments.rows[hit, 1]])
        found.setdefault(_quoted(name), frame)
    yield from found.items()


def _footing(
    motion: Motion, joints: dict[str, Floats], scenery: Scenery, fps: float
) -> list[Finding]:
    """The first planted foot that has no surface near its heel, its ball or its toes."""
    body, count = motion.pose.body, len(motion.frames)
    sampled = np.union1d(np.arange(0, count, max(round(fps / _FOOT_SAMPLES), 1)), [count - 1])
    index, sides = np.nonzero(motion.contacts[sampled])
    rows, along = sampled[index], np.array([body.heel, -body.ball, -body.tip])
    soles = np.empty((len(rows), 3, 3))
    for number, side in enumerate(SIDES):
        own = rows[sides == number]
        offsets = np.stack([0 * along, along, np.full(3, -body.ankle_height[number])], axis=1)
        turned = offsets @ motion.pose.rotation(f"foot.{side}")[own].swapaxes(1, 2)
        soles[sides == number] = joints[f"foot.{side}"][own, None] + turned
    gap = _SOLE_GAP * body.leg
    probes = _vertical(soles.reshape(-1, 3), rows.repeat(3), gap, -gap)
    wrong = np.flatnonzero(~scenery.supports(probes).reshape(-1, 3).any(axis=1))
    if not len(wrong):
        return []
    first, last = motion.frames[rows[wrong[[0, -1]]]]
    when = (
        f"on frame {first:.0f}" if first == last else f"between frames {first:.0f} and {last:.0f}"
    )
    return [_footing_fault(scenery, soles[wrong[0]], int(rows[wrong[0]]), body.leg, when)]


def _footing_fault(scenery: Scenery, sole: Floats, row: int, leg: float, when: str) -> Finding:
    x, y, z = np.round(sole[1], 2) + 0.0
    where = f"{when}, first at ({x:g}, {y:g}, {z:g})"
    above = _vertical(sole[1:2], np.array([row]), leg, 0)
    for solid in (*scenery.moving, scenery.static):
        if solid.hits(above)[0]:
            name = _quoted(solid.name_of(above))
            return _finding(f"sunk in {name}", f"A foot is sunk in {name} {where}.", solid)
    # Moving ground is the cause only if it is near this place at some time.
    rows = np.arange(2 * row + 2)
    ever = _vertical(np.tile(sole[1], (len(rows), 1)), rows, leg / 2, -leg / 2)
    for solid in scenery.moving:
        if len(hits := np.flatnonzero(solid.hits(ever))):
            name = _quoted(solid.name_of(ever[hits[:1]]))
            return _finding(f"off {name}", f"It stands in mid-air {where}, as {name} moves.", solid)
    return _finding("mid-air", f"It stands in mid-air {where}.", scenery.static)


def _finding(subject: str, fault: str, cause: Solid) -> Finding:
    remedy = "Step on or off it where and when it is level with the floor, or stop it first."
    if isinstance(cause, Static):
        remedy = "Keep the beats on walkable ground, or add the mesh there to the ground."
    elif isinstance(cause, Deforming):
        remedy = "Ground that changes shape is not followed: move it as a whole object instead."
    return Finding(subject, fault, remedy, not isinstance(cause, Static))


def _quoted(name: str | None) -> str:
    return f"'{name}'" if name else "the set"


def _vertical(points: Floats, rows: Ints, top: float, bottom: float) -> Segments:
    """Downward segments between two heights relative to (n, 3) points."""
    ends = points[:, None] + np.array([[0, 0, top], [0, 0, bottom]])
    return Segments(ends, np.stack([rows, rows], axis=1))
