"""Things to sit on, as (vertices, triangles) in metres. Each stands on the origin and faces -Y."""

import itertools

import numpy as np

from .sets import box, join, quads


def legs(x, y, top):
    corners = itertools.product((-x, x - 0.04), (-y, y - 0.04))
    return join(*(box(a, a + 0.04, b, b + 0.04, 0, top) for a, b in corners))


def stool(height=0.46, width=0.4, depth=0.4):
    x, y = width / 2, depth / 2
    return join(box(-x, x, -y, y, height - 0.04, height), legs(x, y, height - 0.04))


def chair(height=0.46, width=0.46, depth=0.44, arms=False):
    """With a back of two posts and two thin rails."""
    x, y = width / 2, depth / 2
    parts = [box(a, a + 0.03, y - 0.03, y, height, height + 0.44) for a in (-x, x - 0.03)]
    parts += [box(-x, x, y - 0.02, y, height + z, height + z + 0.1) for z in (0.15, 0.34)]
    for a in (-x - 0.05, x) * arms:
        parts.append(box(a, a + 0.05, -y, y, height + 0.19, height + 0.22))
        parts.append(box(a, a + 0.04, -y, -y + 0.04, 0, height + 0.19))
    return join(stool(height, width, depth), *parts)


def disc(radius, bottom, top, count=24):
    ring = [(radius * np.cos(a), radius * np.sin(a)) for a in np.linspace(0, 2 * np.pi, count + 1)]
    pairs = list(itertools.pairwise(ring))
    caps = [[(0, 0, z), (*a, z), (*b, z), (0, 0, z)] for a, b in pairs for z in (bottom, top)]
    return quads([*caps, *([(*a, bottom), (*b, bottom), (*b, top), (*a, top)] for a, b in pairs)])


def bar_stool(height=0.76):
    return join(disc(0.18, height - 0.05, height), disc(0.03, 0, height - 0.05), disc(0.2, 0, 0.02))


def sofa(width=1.8, height=0.42):
    """`width` is between its arms."""
    x = width / 2
    arms = [box(a, a + 0.26, -0.3, 0.52, 0, height + 0.2) for a in (-x - 0.26, x)]
    return join(box(-x, x, -0.3, 0.3, 0, height), box(-x, x, 0.3, 0.52, 0, height + 0.42), *arms)


def bench(length=1.8, height=0.45):
    """Slats, with no back."""
    x = length / 2
    slats = [box(-x, x, y, y + 0.07, height - 0.03, height) for y in np.arange(-0.19, 0.15, 0.1)]
    return join(*slats, legs(x - 0.1, 0.18, height - 0.03))


def bed(height=0.52):
    """Its head is at +Y."""
    pillow = box(-0.5, 0.5, 0.6, 0.95, height, height + 0.12)
    return join(box(-0.7, 0.7, -1, 1, 0, height), box(-0.7, 0.7, 1, 1.06, 0, 1.1), pillow)


def desk(edge, top=0.75, thickness=0.04, width=1.6):
    """A table ahead of the origin, whose near edge is at y = -`edge`."""
    x = width / 2
    vertices, triangles = legs(x - 0.03, 0.42, top - thickness)
    under = vertices - (0, edge + 0.45, 0), triangles
    return join(box(-x, x, -edge - 0.9, -edge, top - thickness, top), under)
