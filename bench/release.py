"""The core's cost for a character's frame, against the first release's in the same run."""

import itertools
import time

import numpy as np

from gaitsmith import core
from harness import RELEASED, Figure, released_core

ROUNDS = range(60)
SEEDS = itertools.count(1)


def walk(core):
    return core.Shot([core.MoveTo((0, -14, 0))], seed=next(SEEDS)), 600


def long_walk(core):
    return core.Shot([core.MoveTo((0, -70, 0))], seed=next(SEEDS)), 3000


def route(core):
    beats = [core.Wait(1), core.MoveTo((0, -4, 0)), core.MoveTo((5, -4, 0), run=True), core.Jump()]
    beats += [core.MoveTo((12, -4, 0), run=True), core.TurnTo(0), core.Wait(1)]
    return core.Shot(beats, seed=next(SEEDS)), None


def frame_cost(core, scene):
    (shot, frames), body, stage = scene(core), core.Body.average(), core.Stage(fps=60)
    start = time.thread_time()
    count = len(core.solve(body, shot, stage, frames).frames)
    return (time.thread_time() - start) / count


def figures():
    with released_core() as released:
        for name, scene in (("A walk", walk), ("A long walk", long_walk), ("A route", route)):
            # In turns, so that a busy moment slows both.
            costs = np.array([[frame_cost(c, scene) for c in (core, released)] for _ in ROUNDS])
            (now, then), ratio = np.median(costs, axis=0), np.median(costs[:, 0] / costs[:, 1])
            note = f"{now * 1e6:.1f} µs and {then * 1e6:.1f} µs"
            yield Figure(f"{name}, a frame against {RELEASED}", ratio, at_most=1.2, note=note)
