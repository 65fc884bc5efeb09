"""A job's characters, planned together."""

from dataclasses import replace

import bpy

from ...core.arrays import Floats
from ...core.errors import InputError
from ...core.jobs.job import Job
from ...core.motion.planner import Planner
from ...core.solver import last_frame_of, motion_of
from ...core.stage import Stage
from ...core.targets import path_change, settle
from ..baking import key_motion
from ..scene.solving import plan_in_scene
from ..scene.targets import keyed_targets, with_targets
from .scene_setup import JobCharacter


def plan_characters(
    scene: bpy.types.Scene, characters: list[JobCharacter], stage: Stage
) -> dict[str, Planner | InputError]:
    parts = {one.armature.name: (one.rig.body, one.shot) for one in characters}
    named = {one.armature.name: one for one in characters}
    return plan_in_scene(scene, parts, stage, lambda name, shared: named[name].staged(shared))


def key_targets(
    scene: bpy.types.Scene, job: Job, characters: list[JobCharacter], stage: Stage
) -> Stage:
    """Key those whose skin or props a beat names, and return a stage with the props' tracks."""
    named = keyed_targets(scene, {one.armature: one.shot for one in characters})
    paths: dict[str, Floats] = {}

    def key() -> dict[str, float]:
        nonlocal stage
        plans, changes = plan_characters(scene, characters, stage), {}
        for one in (one for one in characters if one.armature in named):
            name = one.armature.name
            # An error is reported with all the others, when everyone is solved.
            if isinstance(plan := plans[name], Planner):
                fixed = job.frames[1] if job.frames else None
                motion = motion_of(plan, last_frame_of([plan], fixed, None))
                keying = replace(one.spec.keying, reduce_keys=False)
                key_motion(one.armature, one.rig, stage, motion, keying)
                tracked = {n: obj for n, obj in named[one.armature].items() if n in stage.tracks}
                stage = with_targets(stage, scene, tracked, int(motion.frames[-1]))
                changes[name] = path_change(paths.get(name), motion.pose.root, one.rig.body.leg)
                paths[name] = motion.pose.root
        return changes

    if named:
        settle(key)
    return stage
