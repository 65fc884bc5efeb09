"""Props and doors, and their motion as measured from a solved shot."""

from dataclasses import replace

import numpy as np

from gaitsmith.core import Prop, Stage, TriangleMesh
from support import sets

TABLES = sets.join(sets.box(-0.4, 0.4, -2.8, -2, 0, 0.75), sets.box(1, 1.8, -9, -8.2, 0, 0.75))
ON_FAR_TABLE = (1.4, -8.35, 0.75)


def block(at, size=(0.08, 0.08, 0.1), degrees=0):
    """A box with the middle of its base at a point."""
    x, y, z = size
    return sets.moved(sets.box(-x / 2, x / 2, -y / 2, y / 2, 0, z), degrees, at)


def stage_with(ground=TABLES, **parts):
    props = {n: p if isinstance(p, Prop) else Prop(TriangleMesh(*p)) for n, p in parts.items()}
    return Stage(TriangleMesh(*sets.join(sets.floor(), ground)), 60, props=props)


def motion_of(take, stage, name):
    """(frames, 4, 4) of a prop since the first frame."""
    prop = stage.props[name]
    moves = (*prop.moves, *(move for move in take.motion.props if move.name == name))
    return replace(prop, moves=moves).motion_over(take.motion.frames, stage.first_frame)


def track_of(motion, point):
    return motion[:, :3, :3] @ np.asarray(point, float) + motion[:, :3, 3]


def doorway(hinge=-0.45, width=0.9, handles=False, beside=None, **keys):
    """A wall across y = -3 with a door in it. `beside` is the x of a corridor's side walls."""
    way, half = -np.sign(hinge), width / 2 + 0.01
    parts = [sets.box(-12, -half, -3.05, -2.95, 0, 2.6), sets.box(half, 12, -3.05, -2.95, 0, 2.6)]
    parts += [
        sets.box(x - 0.05, x + 0.05, -9, 2, 0, 2.6) for x in ((-beside, beside) if beside else ())
    ]
    leaf = [sets.box(-width / 2, width / 2, -3.02, -2.98, 0.01, 2.1)]
    x = way * (width / 2 - 0.11)
    leaf += [sets.box(x - 0.06, x + 0.06, -3.08, -2.92, 1.03, 1.05)] * handles
    matrix = np.eye(4)
    matrix[:2, 3] = hinge, -3
    return sets.join(*parts), Prop(TriangleMesh(*sets.join(*leaf)), matrix, **keys)
