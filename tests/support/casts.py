"""Solves several characters together, and measures them against each other."""

from string import ascii_uppercase

import numpy as np

from gaitsmith.core import MoveTo, Shot, Stage, TriangleMesh, solve_cast
from support.motion import ADULT, Take
from support.sets import join


def go(x, y, **keys):
    return MoveTo((x, y, 0), **keys)


def part(beats, x=0, y=0, body=ADULT, **shot):
    return body, Shot(beats, (x, y, 0), **shot)


def stage_of(*pieces):
    return Stage(TriangleMesh(*join(*pieces)), fps=60)


def play(*parts, stage=None):
    """A take for each part. They are named A, B and so on."""
    stage = stage or Stage(fps=60)
    motions = solve_cast(dict(zip(ascii_uppercase, parts, strict=False)), stage)
    return [Take(motion, stage) for motion in motions.values()]


def end_of(take, beat):
    """The row on which a beat, counted from 1, ends."""
    return round(take.motion.beat_frames[beat - 1][1] - take.motion.frames[0])


def apart(one, other):
    return np.linalg.norm((one.hips - other.hips)[:, :2], axis=1)


def facing_error(one, other, row=-1):
    """Degrees from where one's hips face to the other's hips."""
    left, line = (one.at["thigh.L"] - one.at["thigh.R"])[row], (other.hips - one.hips)[row]
    return abs(np.degrees(np.angle(complex(*line[:2]) / (-1j * complex(*left[:2])))))
