"""Clearance and traversal cost of each walkable span. Lengths are in cells.

Positions and directions in plan are complex numbers, x + iy.
"""

import math

import numpy as np

from ..arrays import Floats, Ints, Mask
from .indexing import group_argmin
from .raster import edges_in_cells
from .walkable import DX, DY, Floors, Solids, neighbours
from .walker import Walker

SIGHT = 2.5
"""Walls and drops are tracked up to this distance, in walker radii."""
LEAST_ROOM = 0.8
"""The least passable clearance, with the shoulders turned, in walker radii."""
OVERHANG = 0.4
"""How much nearer a walker may go to a drop than to a wall, in walker radii."""
IMPASSABLE = 200.0
NOWHERE = 1e12 + 0j


def obstacles(
    solids: Solids, floors: Floors, links: Ints, size: int, walker: Walker
) -> tuple[Floats, Mask]:
    """The nearest point of a wall or a drop to each place, and whether it is a drop."""
    x, y = np.divmod(floors.columns, solids.stride)
    centres = x + 0.5 + 1j * (y + 0.5)
    inner = (np.minimum(x, y) > 0) & (np.maximum(x, y) < size - 1)
    places, sides = np.nonzero((links < 0) & inner[:, None])
    points, drops = _borders(solids, floors, places, sides, walker)
    points, drops = np.append(points, NOWHERE), np.append(drops, False)
    allowance = drops * OVERHANG * walker.radius
    nearest = np.full(len(centres), -1)
    best = group_argmin(places, np.abs(points[:-1] - centres[places]) + allowance[:-1])
    nearest[places[best]] = best
    around = np.vstack([np.arange(len(centres)), neighbours(links)])
    changed = nearest >= 0
    for _ in range(math.ceil(SIGHT * walker.radius)):
        active = np.flatnonzero(changed[around].any(axis=0))
        offered = nearest[around[:, active]]
        choice = (np.abs(points[offered] - centres[active]) + allowance[offered]).argmin(axis=0)
        changed = np.zeros(len(centres), bool)
        changed[active] = choice > 0
        nearest[active] = offered[choice, np.arange(len(active))]
    return points[nearest], drops[nearest]


def _borders(
    solids: Solids, floors: Floors, places: Ints, sides: Ints, walker: Walker
) -> tuple[Floats, Mask]:
    """The exact boundary point on each unlinked side, since whole cells would narrow a door."""
    columns, z = floors.columns[places], floors.z[places]
    x, y = np.divmod(columns, solids.stride)
    centres, outward = x + 0.5 + 1j * (y + 0.5), DX[sides] + 1j * DY[sides]
    points, drops = centres + outward / 2, np.ones(len(places), bool)

    asked, faces = solids.between(columns, z - 0.5 * walker.step, z + 0.1)
    starts, ends, met = _edges(solids.corners[faces], x[asked], y[asked])
    tips, which = np.concatenate([starts[met], ends[met]]), np.tile(asked[np.nonzero(met)[1]], 2)
    best = group_argmin(which, -((tips - centres[which]) / outward[which]).real)
    points[which[best]] = tips[best]

    beside = columns + DX[sides] * solids.stride + DY[sides]
    asked, faces = solids.between(beside, z + walker.step, z + walker.step + walker.duck_height)
    points[asked], drops[asked] = (centres + outward / 2)[asked], False
    starts, ends, met = _edges(
        solids.corners[faces], (x + DX[sides])[asked], (y + DY[sides])[asked]
    )
    starts, runs, which = starts[met], (ends - starts)[met], asked[np.nonzero(met)[1]]
    feet = starts + runs * ((centres[which] - starts) / (runs + 1e-30)).real.clip(0, 1)
    best = group_argmin(which, np.abs(feet - centres[which]))
    points[which[best]] = feet[best]
    return points, drops


def _edges(corners: Floats, x: Ints, y: Ints) -> tuple[Floats, Floats, Mask]:
    starts, ends, met = edges_in_cells(corners, x, y)
    return starts[0] + 1j * starts[1], ends[0] + 1j * ends[1], met


def costs(
    floors: Floors, links: Ints, clearance: Floats, drops: Mask, walker: Walker
) -> tuple[Floats, Floats]:
    """The cost per cell of travel at each span, and the uphill direction of any stairs there.

    Going in the unit direction u costs |stairs x u| squared more, so paths turn square to them.
    """
    around = neighbours(links)
    rises = floors.z[around] - floors.z
    risers = rises * (floors.level & floors.level[around] & (np.abs(rises) > 0.15 * walker.step))
    climb = _blurred((risers[0] - risers[2] + 1j * (risers[1] - risers[3])) / 2, around)
    grade = np.abs(climb)
    on_stairs = ((grade - 0.15) / 0.15).clip(0, 1)
    room = clearance / walker.radius
    leeway = room + OVERHANG * drops
    low = _nearness(floors.ceiling - floors.z < walker.height, around, walker.radius) > 0
    # Feet fall to both sides of the path, so it keeps a little away from a step that it passes.
    edging = _nearness((np.abs(risers) > 0.3 * walker.step).any(axis=0), around, walker.radius)
    tallest = np.abs(rises).max(axis=0) / walker.step
    price = (
        1
        + 3 * np.maximum(2 - room, 0) ** 2
        + on_stairs * np.maximum(SIGHT - room, 0) ** 2
        + 100 * np.maximum(1 - leeway, 0)
        + 4 * np.maximum(grade - 0.75, 0)
        + tallest**2
        + 2 * (tallest > 0.75)
        + 4 * floors.bridged
        + 2 * low
        + 1.5 * edging / walker.radius
        + 2 * _near_flanks(floors, around, risers, walker)
    )
    price[(leeway < LEAST_ROOM) | (links < 0).all(axis=1)] += IMPASSABLE
    return price, 2 * np.sqrt(on_stairs) * climb / (grade + 1e-30)


def _near_flanks(floors: Floors, around: Ints, risers: Floats, walker: Walker) -> Floats | int:
    """How near each place is to the side of a flight's lowest steps, which could be stepped onto.

    Only there do three levels meet at one point.
    """
    if not risers.any():
        return 0
    square = np.array([np.arange(len(floors.z)), around[0], around[1], around[1][around[0]]])
    levels = 1 + (np.diff(np.sort(floors.z[square], axis=0), axis=0) > 0.15 * walker.step).sum(0)
    near = (levels > 2) & floors.level[square].all(axis=0)
    near[square[:, near]] = True
    return _nearness(near, around, 1.5 * walker.radius)


def _nearness(near: Mask, around: Ints, reach: float) -> Floats:
    """Falloff round marked spans: `reach` on and beside them, and 0 beyond `reach` cells."""
    total = np.zeros(len(near))
    for _ in range(round(reach) * bool(near.any())):
        near = near | near[around].any(axis=0)
        total += near
    return total


def _blurred(values: Floats, around: Ints) -> Floats:
    """The mean over seven cells by seven, along the floor."""
    if not values.any():
        return values
    for axis in (around[::2], around[1::2]):
        total = values.copy()
        for side in axis:
            shifted = values
            for _ in range(3):
                shifted = shifted[side]
                total += shifted
        values = total / 7
    return values
