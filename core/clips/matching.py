"""Long takes for motion matching, and the features that a search compares."""

import itertools
import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ..arrays import Floats
from ..beats import Steer
from ..gait_phase import gait_phase
from ..math.planar import to_planar
from ..math.rotations import about
from ..math.vectors import Z
from ..motion.course import steer_through
from .clip import Clip
from .clip_solver import cut, onward
from .response import Response
from .standing import rest

FUTURE = (1 / 3, 2 / 3, 1.0)
"""Seconds ahead at which a trajectory is sampled."""
_TURNS = (0, 20, -20, 45, -45, 90, -90, 135, -135, 179, -179)
_PACES = (0.0, 0.5, 0.75, 1.0, 1.0)
"""Each turn in degrees is taken with each share of the top speed, in an order by the seed."""
_HOLDS = (1.2, 2.6)
"""Seconds for which an input lasts."""
_QUICK = {
    "acceleration": 4.0,
    "deceleration": 5.0,
    "speed_easing": 0.15,
    "turn_speed": 2.6,
    "turn_acceleration": 14.0,
}
"""The parameters of a responsive take, in the solver's units."""


def wander(response: Response, top: float, crouch: float, seconds: float, seed: int) -> Clip:
    """From rest to rest, under a player's changing input of up to `top` m/s."""
    solver, clips = response.solver, response.clips
    changes = dict(_QUICK) if response.is_quick else {}
    given = {"acceleration": clips.acceleration, "deceleration": clips.braking}
    changes |= {name: value for name, value in given.items() if value}
    fastest = max(solver.params.run_speed, solver.space.speed(top))
    planner = solver.planner(**changes, run_speed=fastest)
    ready, random = rest(planner, crouch), np.random.default_rng(seed)
    left, heading, inputs = solver.space.ticks(seconds), 0.0, []
    moves = itertools.cycle(random.permutation([*itertools.product(_TURNS, _PACES)]).tolist())
    while left > 0:
        (turn, pace), ticks = next(moves), min(solver.space.ticks(random.uniform(*_HOLDS)), left)
        heading, left = heading + turn, left - ticks
        inputs.append((Steer(speed=top * pace, heading=heading, crouch=crouch), ticks))
    steer_through(planner, inputs)
    return replace(cut(planner, onward(ready, planner.finish, solver.frame)), speed=top)


def database(takes: Mapping[str, Clip], fps: float, unit_scale: float) -> dict[str, Any]:
    """Arrays with a row for each frame of each take, in metres and seconds."""
    features = [_features(clip, fps, unit_scale) for clip in takes.values()]
    counts = [clip.frames + 1 for clip in takes.values()]
    return {
        "fps": np.array(fps),
        "takes": np.array(list(takes)),
        "joints": np.array(next(iter(takes.values())).pose.body.roles),
        "future": np.array(FUTURE),
        "take": np.repeat(np.arange(len(counts)), counts),
        "frame": np.concatenate([np.arange(count) for count in counts]),
        **{name: np.concatenate([one[name] for one in features]) for name in features[0]},
    }


def _features(clip: Clip, fps: float, unit_scale: float) -> dict[str, Floats]:
    frames, root = np.arange(clip.frames + 1), clip.root * unit_scale
    to_own = about(Z, -clip.heading)
    joints = np.stack([*clip.played(True).positions().values()], axis=1) * unit_scale

    def own(vectors: Floats) -> Floats:
        return np.asarray(np.einsum("fij,f...j->f...i", to_own, vectors), np.float32)

    def ahead(values: Floats) -> Floats:
        return np.stack([np.interp(frames + it * fps, frames, values) for it in FUTURE], axis=1)

    way = (ahead(to_planar(root)) - to_planar(root)[:, None]) * np.exp(-1j * clip.heading)[:, None]
    facing = np.exp(1j * (ahead(clip.heading) - clip.heading[:, None] - math.pi / 2))
    landings = [(it.frame, it.side) for it in clip.events if it.kind == "footstep" and it.side]
    return {
        "root_position": root.astype(np.float32),
        "root_heading": clip.heading.astype(np.float32),
        "root_velocity": own(np.gradient(root, axis=0) * fps),
        "trajectory_position": np.stack([way.real, way.imag], axis=-1).astype(np.float32),
        "trajectory_direction": np.stack([facing.real, facing.imag], axis=-1).astype(np.float32),
        "joint_position": own(joints - root[:, None]),
        "joint_velocity": own(np.gradient(joints, axis=0) * fps),
        "contact": clip.contacts(),
        "phase": gait_phase(frames, landings).astype(np.float32),
    }
