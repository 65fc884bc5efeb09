"""Shots with a seat in them, and how far a solved body is inside the furniture."""

import numpy as np

from gaitsmith.core import Sit, Stage, TriangleMesh

from . import sets
from .motion import ADULT, shoot

LIMBS = [("hips", "neck.0"), ("neck.0", "head")] + [
    (f"{a}.{side}", f"{b}.{side}")
    for side in "LR"
    for a, b in (("thigh", "shin"), ("shin", "foot"), ("forearm", "hand"))
]


def stage_of(seat, *others):
    ground = TriangleMesh(*sets.join(sets.floor(), seat, *others))
    return Stage(ground, 60, surfaces={"Seat": TriangleMesh(*seat)})


def sat(stage, *after, body=ADULT, position=(2, 2.5, 0), **keys):
    """From behind and to the left of a seat on the origin."""
    return shoot([Sit("Seat", **keys), *after], body, stage, position=position)


def settled(take, beat=0):
    """The row on which a beat ends."""
    return min(round(take.motion.beat_frames[beat][1]) - 1, take.count - 1)


def crossings(take, every=3):
    """The bones whose middle line passes through a surface, with the first row of each."""
    found = {}
    for start, end in LIMBS:
        origins, ways = take.at[start][::every], (take.at[end] - take.at[start])[::every]
        length = np.linalg.norm(ways[0])
        hits = np.isfinite(take.ground.cast(origins, ways / length, length)[0])
        if hits.any():
            found[start] = every * int(hits.argmax())
    return found
