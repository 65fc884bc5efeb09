"""Grooms, root motions and colliders for the hair tests and benchmarks."""

import numpy as np

from gaitsmith.core.hair.options import HairOptions
from gaitsmith.core.hair.simulate import finish, simulate
from gaitsmith.core.hair.track import Colliders, Track, Transforms

HEAD = 0.1
"""The radius of the head, which is at the origin."""


def strand(points=16, length=0.3, direction=(0, 0, -1)):
    """(3, points, 1): a straight strand from the origin."""
    return np.outer(direction, np.linspace(0, length, points))[:, :, None].astype(float)


def curl(points=24, length=0.2, turns=3):
    t = np.linspace(0, 1, points)
    angle = 2 * np.pi * turns * t
    return np.array([0.015 * np.sin(angle), 0.015 * (1 - np.cos(angle)), -length * t])[:, :, None]


def wig(count=60, points=16, length=0.35, seed=0):
    """Strands that leave the top and back of the head, lie over it and hang down the back."""
    random = np.random.default_rng(seed)
    around = random.uniform(-0.3, np.pi + 0.3, count)
    start = random.uniform(0.15, 1.4, count)
    along = np.linspace(0, length, points)[:, None]
    radius = HEAD + 0.001 + np.minimum(along * 0.3, random.uniform(0.005, 0.02, count))
    angle = np.minimum(start + along / (HEAD + 0.01), np.pi / 2)
    drop = along - (angle - start) * (HEAD + 0.01)
    out = radius * np.sin(angle)
    x, y, z = out * np.cos(around), out * np.sin(around), radius * np.cos(angle) - drop
    behind = np.maximum(y, 0.09)
    return np.array([x, y + (behind - y) * ease(-z, 0.02, 0.24), z])


def ease(time, start, seconds):
    t = np.clip((time - start) / seconds, 0, 1)
    return t * t * (3 - 2 * t)


def motion(time, axis=2, angle=0.0, x=0.0, y=0.0, z=0.0):
    """(frames, 4, 4): a turn about one axis through the origin, then a shift."""
    matrices = np.tile(np.eye(4), (len(time), 1, 1))
    a, b = (axis + 1) % 3, (axis + 2) % 3
    matrices[:, a, a] = matrices[:, b, b] = np.cos(angle)
    matrices[:, b, a], matrices[:, a, b] = np.sin(angle), -np.sin(angle)
    for index, shift in enumerate((x, y, z)):
        matrices[:, index, 3] = shift
    return matrices


def seconds(duration, fps=24):
    return np.arange(round(duration * fps) + 1) / fps


def colliders(*shapes):
    """Each shape is (matrices, radius, half length); no radius makes a plane."""
    places = Transforms.of(np.stack([shape[0] for shape in shapes], 1))
    radius, half = (np.array([shape[i] for shape in shapes], float) for i in (1, 2))
    return Colliders(places, radius, half, radius == 0, radius < 0, places.frames(slice(1)))


def bust(time, head, floor=None):
    """The head, and a neck and shoulders that follow its place but not its turn."""
    x, y, z = head[:, :3, 3].T
    neck, shoulders = motion(time, x=x, y=y, z=z - 0.13), motion(time, 1, np.pi / 2, x, y, z - 0.33)
    ground = [] if floor is None else [(motion(time, z=floor), 0, 0)]
    return colliders((head, HEAD, 0), (neck, 0.05, 0.06), (shoulders, 0.08, 0.14), *ground)


def track(groom, matrices, fps=24, **more):
    return Track(Transforms.carried(groom[:, 0].T, matrices[:, None]), fps, **more)


def solve(groom, surroundings, **options):
    """(frames, strands, points, 3) in the world."""
    sway = finish(simulate(groom, surroundings, HairOptions().changed(options)))
    return sway.in_world(surroundings.roots).transpose(1, 3, 2, 0)


def length_error(points, groom):
    rest = np.linalg.norm(np.diff(groom.T, axis=1), axis=-1)
    return np.abs(np.linalg.norm(np.diff(points, axis=2), axis=-1) / rest - 1).max()


def depth(points, shapes):
    """How far the deepest point is inside a collider, worked out apart from the solver."""
    deepest = -np.inf
    w, x, y, z = shapes.places.turns
    axes = np.stack([2 * (x * z + w * y), 2 * (y * z - w * x), 1 - 2 * (x * x + y * y)], -1)
    for index, radius in enumerate(shapes.radius):
        offset = points - shapes.places.positions[:, :, index].T[:, None, None]
        axis = axes[:, index][:, None, None]
        height = (offset * axis).sum(-1, keepdims=True)
        core = axis * np.clip(height, -shapes.half[index], shapes.half[index])
        distance = np.linalg.norm(offset - core, axis=-1) - radius if radius else height
        deepest = max(deepest, -distance.min())
    return deepest
