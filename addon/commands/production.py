"""Carrying out one order: check everything, solve, key, and write all of its files or none."""

import json
import math
from dataclasses import replace

import bpy

from ...core import solve
from ...core.arrays import Floats
from ...core.errors import InputError
from ...core.jobs.job import Job, size_problems
from ...core.jobs.labels import write_labels
from ...core.jobs.order import Order
from ...core.jobs.report import report_of
from ...core.jobs.saving import writing
from ...core.result import Motion
from ...core.stage import Stage
from ...models.sets import add_floor
from ..baking import Baked, key_motion
from ..files import linked_files, open_scene, save_scene
from ..hair import bake_job_hair
from ..hair.editing import write_specs
from ..preview import render_preview
from ..ui import shots, solving
from . import crowds
from .casting import Actor, Progress, cast, find_hair, noting, set_clock, stage_for
from .playback import label_camera, record

_FLOOR_REACH = (10, 100)
"""Metres each way of the floor that is shown where a job has no scene."""


def check(order: Order, progress: Progress) -> list[str]:
    """Raise InputError for all that can be found without solving. Returns the warnings."""
    _, actors, _, stage = _prepare(order, progress)
    if problems := _start_problems(actors, stage):
        raise InputError(*problems)
    return [f"{actor.place}: {warning}" for actor in actors for warning in actor.rig.warnings]


def produce(order: Order, progress: Progress) -> list[str]:
    """Bake in place of the open scene, and return the warnings."""
    job = order.draft.job
    scene, actors, calls, stage = _prepare(order, progress)
    motions = _solve(job, actors, stage, progress)
    if motions:
        scene.frame_end = int(motions[0].frames[-1])
    bakes: list[Baked] = []
    for actor, motion in zip(actors, motions, strict=True):
        progress("Writing keys", len(bakes), len(actors))
        bakes.append(key_motion(actor.armature, actor.rig, stage, motion, actor.part.keying))
    warnings = [
        f"{actor.place}: {warning}"
        for actor, baked in zip(actors, bakes, strict=True)
        for warning in (*baked.warnings, *_cut_short(baked.motion))
    ]
    made = crowds.populate_crowds(scene, calls, stage, bakes, progress)
    people = [extra for extras in made for extra in extras]
    warnings += crowds.warnings_of(calls, made, job.output)
    progress("Simulating hair", 0, 0)
    hair = bake_job_hair(scene, job.hair) if job.hair else []
    warnings += [f"hair on '{row['object']}': {text}" for row in hair for text in row["warnings"]]
    if job.output.suffix.casefold() == ".blend":
        roots = [motion.pose.root for motion in (*motions, *(one.act.motion for one in people))]
        _keep_ground(scene, job, roots, stage)
        _make_editable(scene, actors, bakes)
        write_specs(scene, job.hair)
    else:
        crowds.strike_marks(scene, calls)
    scene.frame_set(scene.frame_start)
    with writing() as outputs:
        progress("Saving", 0, 0)
        warnings += save_scene(job.output, outputs, bakes, job.engine)
        if order.preview:
            progress("Rendering the preview", 0, 0)
            render_preview(scene, _subjects(scene, actors), outputs.named(order.preview))
        if order.report or job.labels:
            everyone = [*actors, *crowds.as_actors(calls, made)]
            motions += [extra.act.motion for extra in people]
            recording = record(scene, everyone, motions, stage, job.labels, progress)
            write_labels(job, crowds.in_sight(recording, made), order.swept, outputs)
        if order.report:
            report = report_of(job, recording, order.swept, warnings, hair)
            report["crowds"] = crowds.crowd_rows(recording, made)
            text = json.dumps(report, indent=1, ensure_ascii=False)
            outputs.beside(order.report).write_text(f"{text}\n", encoding="utf-8")
    return warnings


def _prepare(
    order: Order, progress: Progress
) -> tuple[bpy.types.Scene, list[Actor], list[crowds.Call], Stage]:
    """Go as far as each problem allows, so that one run lists them all."""
    draft, job = order.draft, order.draft.job
    if draft.doubts("scene"):
        raise InputError(*order.problems())
    progress("Opening the scene", 0, 0)
    try:
        scene = open_scene(job.scene)
    except InputError as error:
        raise InputError(*order.problems(), *error.problems) from error
    set_clock(scene, job)
    found: list[str] = []
    actors, stage = cast(scene, draft, found, progress), None
    calls = crowds.call_crowds(scene, draft, found)
    if len(actors) == len(job.characters):
        find_hair(scene, job, found)
    with noting(found, "labels"):
        label_camera(scene, job.labels)
    progress("Reading the ground", 0, 0)
    with noting(found):
        stage = stage_for(scene, job, actors)
    for call in calls:
        with noting(found, call.place):
            if stage and not draft.doubts("ground"):
                crowds.casting_of(scene, call, stage)
    problems = order.problems(linked_files()) + found
    if problems and stage and not draft.doubts("ground"):
        placed = [actor for actor in actors if not draft.doubts(actor.place, "position")]
        problems += _start_problems(placed, stage)
    if problems or not stage:
        raise InputError(*problems)
    return scene, actors, calls, stage


def _start_problems(actors: list[Actor], stage: Stage) -> list[str]:
    """Stand each character on its start for one frame."""
    problems: list[str] = []
    for actor in actors:
        with noting(problems, actor.place):
            standing = replace(actor.shot, beats=(), pins=(), in_stride=False)
            solve(actor.rig.body, standing, stage, stage.first_frame)
    return problems


def _solve(job: Job, actors: list[Actor], stage: Stage, progress: Progress) -> list[Motion]:
    """Every character's motion, over the same frames: who finishes early stands and waits."""
    motions, problems = [], list[str]()
    for done, actor in enumerate(actors):
        progress("Solving", done, len(actors))
        with noting(problems, actor.place):
            last_frame = job.frames[1] if job.frames else None
            motions.append(solve(actor.rig.body, actor.shot, stage, last_frame))
        if motions and (too_large := size_problems(len(motions[-1].frames), job.head_count)):
            raise InputError(*problems, *too_large)
    if problems:
        raise InputError(*problems)
    last = max((int(motion.frames[-1]) for motion in motions), default=0)
    for done, actor in enumerate(actors):
        if motions[done].frames[-1] < last:
            progress("Solving the waits", done, len(actors))
            motions[done] = solve(actor.rig.body, actor.shot, stage, last)
    return motions


def _cut_short(motion: Motion) -> list[str]:
    end = max((last for _, last in motion.beat_frames), default=0)
    if end <= motion.frames[-1] + 1:
        return []
    return [
        f"Its beats last until frame {end:.0f}, after the bake's end. Extend or remove 'frames'."
    ]


def _keep_ground(scene: bpy.types.Scene, job: Job, roots: list[Floats], stage: Stage) -> None:
    """Tell the sidebar what the ground was, and lay a floor where the job had none."""
    if not roots:
        return
    ground = job.ground
    if not job.scene and not ground:
        furthest = max(abs(root[:, :2]).max() for root in roots)
        reach = math.ceil(furthest * stage.unit_scale) + _FLOOR_REACH[0]
        floor = add_floor(scene, min(reach, _FLOOR_REACH[1]))
        floor.scale.xy = [math.ceil(reach / _FLOOR_REACH[1])] * 2
        ground = (floor.name,)
    shots.write_ground(scene, ground)


def _make_editable(scene: bpy.types.Scene, actors: list[Actor], bakes: list[Baked]) -> None:
    """Put the job into the sidebar, so that the saved file can be directed further by hand."""
    for actor, baked in zip(actors, bakes, strict=True):
        shots.write_shot(actor.armature, actor.shot)
        shots.write_keying(actor.armature, actor.part.keying)
        solving.adopt(scene, baked)


def _subjects(scene: bpy.types.Scene, actors: list[Actor]) -> list[bpy.types.Object]:
    """Whom a preview follows: in a job of hair alone, whoever is there."""
    others = [obj for obj in scene.objects if obj.type == "ARMATURE" and obj.visible_get()]
    return [actor.armature for actor in actors] or others
