"""Sets to walk through, as (vertices, triangles) in metres.

Unless it says otherwise, each has floor at the origin and leads off towards -Y.
"""

import itertools

import numpy as np


def quads(faces):
    """Unwelded faces from (n, 4, 3) corners."""
    vertices = np.reshape(faces, (-1, 3)).astype(float)
    first = np.arange(0, len(vertices), 4)[:, None, None]
    return vertices, (first + np.array([[0, 1, 2], [0, 2, 3]])).reshape(-1, 3)


def join(*parts):
    firsts = np.cumsum([0, *(len(vertices) for vertices, _ in parts)])
    return (
        np.concatenate([vertices for vertices, _ in parts]),
        np.concatenate([part[1] + first for part, first in zip(parts, firsts, strict=False)]),
    )


def place(points, degrees=0.0, offset=(0, 0, 0), scale=1.0):
    """Points scaled, turned about Z and then moved."""
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    turn = np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])
    return np.asarray(points, float) * scale @ turn + offset


def moved(part, degrees=0.0, offset=(0, 0, 0), scale=1.0):
    return place(part[0], degrees, offset, scale), part[1]


def prism(outline, bottom, top):
    low, high = ([(x, y, z) for x, y in outline] for z in (bottom, top))
    return quads([high, low[::-1], *([low[i - 1], low[i], high[i], high[i - 1]] for i in range(4))])


def box(x0, x1, y0, y1, bottom, top):
    return prism([(x0, y0), (x1, y0), (x1, y1), (x0, y1)], bottom, top)


def floor(half=12.0):
    return box(-half, half, -half, half, -0.2, 0)


def strip(profile, width=4.0):
    """An open surface through (distance ahead, height) points."""
    x = width / 2
    return quads(
        [
            [(-x, -far, z1), (x, -far, z1), (x, -near, z0), (-x, -near, z0)]
            for (near, z0), (far, z1) in itertools.pairwise(profile)
        ]
    )


def flight(rise=0.17, tread=0.28, count=8, width=1.2, open_risers=False):
    """Steps alone: the first riser is at y = 0, and the last tread ends at -count * tread."""
    steps = []
    for i in range(count):
        top, nosing = rise * (i + 1), 0.025 * open_risers
        bottom = top - 0.04 if open_risers else 0
        steps.append(box(-width / 2, width / 2, -tread * (i + 1), nosing - tread * i, bottom, top))
    return join(*steps)


def stairs(rise=0.17, tread=0.28, count=8, width=1.2, open_risers=False):
    """A floor, a flight from y = -2 and a 3 m landing. Returns the set and a goal on top."""
    end, top = -2 - tread * count, rise * count
    steps = moved(flight(rise, tread, count, width, open_risers), offset=(0, -2, 0))
    landing = box(-width / 2, width / 2, end - 3, end, top - 0.1, top)
    return join(floor(), steps, landing), (0, end - 1.5, top)


def turning_stairs(rise=0.17, tread=0.28, count=6, degrees=90):
    """Two flights with a quarter (90) or half (180) landing, and a goal on top."""
    end, half = -2 - tread * count, rise * count
    steps = flight(rise, tread, count)
    upper = join(steps, box(-0.6, 0.6, -tread * count - 2, -tread * count, half - 0.1, half))
    at = (0.6, end - 0.6, half) if degrees == 90 else (1.4, end, half)
    landing = box(-0.6, 0.6 if degrees == 90 else 2.0, end - 1.2, end, half - 0.1, half)
    parts = floor(), moved(steps, offset=(0, -2, 0)), landing, moved(upper, degrees, at)
    return join(*parts), tuple(place((0, -tread * count - 1.2, half), degrees, at))


def spiral_stairs(rise=0.18, count=18, degrees=20.0, inner=0.15, outer=1.35):
    """Open treads round a post at (0.75, -2), then a landing. Returns the set and a goal on it."""
    corners = (inner, 0), (outer, 0), (outer, degrees), (inner, degrees)
    tread = prism([place((-r, 0, 0), a)[:2] for r, a in corners], -0.05, 0)
    centre, top, turn = np.array([0.75, -2, 0]), rise * count, degrees * count
    treads = [
        moved(tread, degrees * i, centre + np.array([0, 0, rise * (i + 1)])) for i in range(count)
    ]
    post = moved(box(-0.1, 0.1, -0.1, 0.1, 0, top + 1), offset=centre)
    landing = moved(box(-outer, -inner, -2.5, 0, top - 0.05, top), turn, centre)
    goal = place((-(inner + outer) / 2, -1.8, top), turn, centre)
    return join(floor(), post, landing, *treads), tuple(goal)


def ramp(degrees, run=4.0, width=4.0):
    """Level for 2 m, a slope, and level again. Returns the set and a goal beyond the slope."""
    top = run * np.tan(np.radians(degrees))
    return strip([(-2, 0), (2, 0), (2 + run, top), (6 + run, top)], width), (0, -4 - run, top)


def height_field(height, half=16.0, cells=160):
    """A welded grid of 2 * cells ** 2 triangles over `height(x, y)`."""
    x, y = np.meshgrid(*[np.linspace(-half, half, cells + 1)] * 2, indexing="ij")
    index = np.arange(x.size).reshape(x.shape)
    a, b, c, d = index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]
    triangles = np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3)
    return np.stack([x, y, height(x, y)], axis=-1).reshape(-1, 3), triangles


def hills(half=16.0, cells=160):
    """Gentle bumps; 51,200 triangles by default."""
    return height_field(lambda x, y: 0.12 * np.sin(1.1 * y) * np.cos(0.8 * x), half, cells)


def rubble(seed=0, count=70, tallest=0.12):
    """Tilted slabs strewn from y = -1.5 to -6 across a floor."""
    random, slabs = np.random.default_rng(seed), []
    for _ in range(count):
        x, y = random.uniform(0.1, 0.3, 2)
        vertices, triangles = box(-x, x, -y, y, -0.1, random.uniform(0.03, tallest))
        vertices[:, 2] += vertices[:, 0] * random.uniform(-0.2, 0.2)
        at = random.uniform(-1.5, 1.5), random.uniform(-6, -1.5), 0
        slabs.append(moved((vertices, triangles), random.uniform(0, 180), at))
    return join(floor(), *slabs)


def wall(y, door=None, width=0.9, x0=-12.0, x1=12.0, bottom=0.0, top=2.8):
    """A wall across the way, with a doorway centred on x = `door`."""
    if door is None:
        return box(x0, x1, y - 0.05, y + 0.05, bottom, top)
    left, right = door - width / 2, door + width / 2
    spans = (x0, left, bottom), (right, x1, bottom), (left, right, bottom + 2.05)
    return join(*(box(a, b, y - 0.05, y + 0.05, z, top) for a, b, z in spans))


def table(x, y, z=0.0):
    legs = [
        box(a - 0.02, a + 0.02, b - 0.02, b + 0.02, 0, 0.72)
        for a, b in itertools.product((-0.75, 0.75), (-0.4, 0.4))
    ]
    return moved(join(box(-0.8, 0.8, -0.45, 0.45, 0.72, 0.75), *legs), offset=(x, y, z))


STOREY = 3.06


def building(storeys=3):
    """Storeys of 16 by 12 m (x from -8, y from -10), each with a partition, a door and tables.

    A flight along the right wall leads up to the first floor, the next is along the left wall,
    and so on. (0, 0, STOREY * n) and (0, -8, STOREY * n) are clear floor.
    """
    height = STOREY * storeys
    parts = [box(-8, 8, -10, 2, -0.2, 0), box(-8.2, 8.2, -10.2, 2.2, height - 0.2, height)]
    parts += [box(x, x + 0.2, -10, 2, 0, height) for x in (-8.2, 8)]
    parts += [box(-8.2, 8.2, y, y + 0.2, 0, height) for y in (-10.2, 2)]
    for level in range(storeys):
        z = STOREY * level
        parts += [table(-3, -2, z), table(3, -7.5, z), table(2.5, -2.5, z)]
        parts.append(wall(-5, 2.0 * (-1) ** level, 0.9, -6.6, 6.6, z, z + STOREY - 0.2))
        if level:
            well = [
                box(-8, 6.6, -10, 2, z - 0.2, z),
                box(6.6, 8, -10, -7.04, z - 0.2, z),
                box(6.6, 8, -2, 2, z - 0.2, z),
                box(6.55, 6.6, -7.04, -2, z, z + 1),
                box(6.6, 8, -2, -1.95, z, z + 1),
                moved(flight(0.17, 0.28, 18, 1.4), offset=(7.3, -2, z - STOREY)),
            ]
            parts.append(join(*well) if level % 2 else moved(join(*well), 180, (0, -8, 0)))
    return join(*parts)
