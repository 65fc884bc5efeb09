"""Marked doors open for a crowd: a sliding one by itself, and a hinged one as it is pushed."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats
from ..math.interpolation import smoothstep
from ..math.planar import from_planar, to_planar
from ..motion.data.leaf import Leaf, leaf_of
from ..motion.environment.space import Space
from ..props import PropMove
from ..stage import Stage
from ..terrain.routes import Route

SQUARE = 1.25
"""Metres before and after a hinged door for which people walk square to it, clear of its leaf."""
_SENSED = 2.6
"""Metres at which a sliding door starts to open."""
_REACHED, _THROUGH, _WIDE_OPEN = 0.7, 0.05, np.radians(92)
"""Metres before and past the doorway between which a leaf is pushed open."""
_CLOSING = 2.2
"""Seconds."""
_PUSHED_AT = 0.6, 1.15
"""The share of the leaf's width, and the metres up, at which a hand meets it."""


@dataclass(frozen=True, eq=False)
class Door:
    """In the planner's space."""

    name: str
    leaf: Leaf
    ways: tuple[int, ...]
    """The signs of the openings that it has room for."""

    @property
    def middle(self) -> complex:
        return complex(self.leaf.place(self.leaf.width / 2 + 0j))


@dataclass(frozen=True, eq=False)
class Push:
    """A palm on a leaf, over the planned frames."""

    points: Floats
    """(frames, 3) in the scene."""
    weights: Floats


def doors_in(stage: Stage, space: Space) -> tuple[Door, ...]:
    """Those that are marked and have no keys of their own."""
    inward = np.linalg.inv(_outward(space))
    props = {
        n: it for n, it in stage.props.items() if it.door and not np.ptp(it.motion, axis=0).any()
    }
    leaves = {name: leaf_of(prop, inward) for name, prop in props.items()}
    doors = []
    for name, leaf in leaves.items():
        if props[name].door == "sliding" or not leaf.can_swing:
            # One of a pair slides away from the other.
            others = [
                leaf.own(it.place(it.width / 2 + 0j)) for it in leaves.values() if it is not leaf
            ]
            behind = any(abs(it + leaf.width / 2) < leaf.width / 2 for it in others)
            doors.append(Door(name, replace(leaf, slides=True), (1 if behind else -1,)))
        else:
            middle = space.outward(from_planar(leaf.place(0.6 * leaf.width + 0j), leaf.bottom + 1))
            ways = from_planar(1j * leaf.along * np.array([1, -1]), 0.0)
            free = stage.ground.cast(np.array([middle] * 2), ways, leaf.width * space.units)[0]
            roomy = tuple(sign for sign, it in zip((1, -1), free, strict=True) if np.isinf(it))
            doors.append(Door(name, leaf, roomy or (1, -1)))
    return tuple(doors)


def squared_up(route: Route, doors: tuple[Door, ...], space: Space) -> Route:
    """With corners that lead straight through each hinged door on the way."""
    for door in (door for door in doors if not door.leaf.slides):
        points, leaf = space.inward(route.points), door.leaf
        own = leaf.own(to_planar(points)) - leaf.width / 2
        for leg in np.flatnonzero(own.imag[:-1] * own.imag[1:] < 0):
            share = own.imag[leg] / (own.imag[leg] - own.imag[leg + 1])
            at = points[leg] + share * (points[leg + 1] - points[leg])
            if abs(to_planar(at) - door.middle) < leaf.width / 2 and abs(at[2] - leaf.bottom) < 0.5:
                kept = np.abs(own) > SQUARE
                kept[[0, -1]] = True
                ways = 1j * leaf.along * np.sign(own.imag[leg]) * SQUARE * np.array([1, -1])
                gates, index = (
                    space.outward(from_planar(door.middle + ways, at[2])),
                    kept[: leg + 1].sum(),
                )
                cuts = np.insert(route.clearance[kept], index, [0.08 * space.units] * 2)
                route = Route(np.insert(route.points[kept], index, gates, axis=0), cuts)
                break
    return route


def door_motion(
    door: Door, tracks: Mapping[int, Floats], frames: Floats, rate: float, space: Space
) -> tuple[PropMove, dict[int, Push]]:
    """Its move for people with (frames, 3) tracks in the scene, and who pushes it, by number."""
    leaf, passes = door.leaf, []
    for number, track in tracks.items():
        points = space.inward(track)
        own = leaf.own(to_planar(points)) - leaf.width / 2
        own[~(np.abs(points[:, 2] - leaf.bottom) < 1)] = np.nan
        crossing = (own.imag[:-1] * own.imag[1:] < 0) & (
            np.abs(own.real[1:]) < leaf.width * (0.6 + leaf.slides)
        )
        passes += [(row, number, own) for row in np.flatnonzero(crossing).tolist()]
    rows, opening, pushes = np.arange(len(frames)), np.zeros(len(frames)), {}
    for row, number, own in sorted(passes, key=lambda one: one[:2]):
        onward, far = int(np.sign(own.imag[row + 1])), ~(np.abs(own) < _SENSED)
        first, last = (
            rows[:row][far[:row]].max(initial=0),
            rows[row:][far[row:]].min(initial=rows[-1]),
        )
        past = np.maximum.accumulate(
            np.nan_to_num(own.imag * onward, nan=-_SENSED) * (rows >= first)
            - _SENSED * (rows < first)
        )
        arrives = int(np.searchsorted(past, -_REACHED))
        way = int(np.sign(opening[arrives])) or (onward if onward in door.ways else door.ways[0])
        by_hand = way == onward and not leaf.slides
        early = np.interp(rows, (first, min(first + 0.9 * rate, row)), (0, 1))
        opens = smoothstep(past, -_REACHED, _THROUGH) if by_hand else smoothstep(early, 0, 1)
        clear = min(int(np.searchsorted(past, SQUARE)), last)
        share = opens * (1 - smoothstep(rows, clear, clear + _CLOSING * rate))
        if by_hand and abs(opening[arrives]) < 0.3:
            place = leaf.place(_PUSHED_AT[0] * leaf.width - 0.05j * way, way * _WIDE_OPEN * opens)
            weights = smoothstep(past, -_REACHED - 0.55, -_REACHED) * (
                1 - smoothstep(opens, 0.4, 0.95)
            )
            pushes[number] = Push(
                space.outward(from_planar(place, leaf.bottom + _PUSHED_AT[1])), weights
            )
        opening = np.where(share > np.abs(opening), way * share, opening)
    outward = _outward(space)
    motion = leaf.motion(opening * (leaf.width if leaf.slides else _WIDE_OPEN))
    shown = frames >= space.first_frame
    move = PropMove(
        door.name,
        space.first_frame,
        (outward @ motion @ np.linalg.inv(outward))[shown],
        carried=False,
    )
    return move, pushes


def _outward(space: Space) -> Floats:
    matrix = np.diag([space.units] * 3 + [1.0])
    matrix[:3, 3] = space.origin
    return matrix
