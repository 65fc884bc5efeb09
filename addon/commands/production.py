"""Carrying out one order: check everything, solve, key, and write all of its files or none."""

import json
from dataclasses import replace

import bpy

from ... import core
from ...core.errors import InputError
from ...core.jobs.job import Job, size_problems
from ...core.jobs.labels import write_labels
from ...core.jobs.order import Order
from ...core.jobs.recording import Performance
from ...core.jobs.report import report_of
from ...core.jobs.saving import Outputs, writing
from ...core.result import Motion
from ...core.stage import Stage
from ...models.sets import add_floor
from ..baking import key_motion
from ..files import linked_files, open_scene, save_scene
from ..preview import render_preview
from .casting import Actor, Progress, cast, noting, set_clock, stage_for
from .playback import label_camera, record


def check(order: Order, progress: Progress) -> list[str]:
    """Raise InputError for all that can be found without solving. Returns the warnings."""
    _, actors, stage = _prepare(order, progress)
    if problems := _start_problems(actors, stage):
        raise InputError(*problems)
    return [f"{actor.place}: {warning}" for actor in actors for warning in actor.rig.warnings]


def produce(order: Order, progress: Progress) -> list[str]:
    """Bake in place of the open scene, and return the warnings."""
    job = order.draft.job
    scene, actors, stage = _prepare(order, progress)
    motions = _solve(job, actors, stage, progress)
    if motions:
        scene.frame_end = int(motions[0].frames[-1])
    warnings = []
    for done, (actor, motion) in enumerate(zip(actors, motions, strict=True)):
        progress("Writing keys", done, len(actors))
        baked = key_motion(actor.armature, actor.rig, stage, motion, actor.part.keying)
        warnings += [f"{actor.place}: {warning}" for warning in baked.warnings]
    if not job.scene and not job.ground and job.output.suffix.casefold() == ".blend":
        add_floor(scene)
    scene.frame_set(scene.frame_start)
    with writing() as outputs:
        progress("Saving", 0, 0)
        save_scene(job.output, outputs)
        if order.preview:
            progress("Rendering the preview", 0, 0)
            render_preview(scene, [a.armature for a in actors], outputs.named(order.preview))
        if order.report or job.labels:
            performances = [
                Performance(actor.armature.name, actor.shot, motion)
                for actor, motion in zip(actors, motions, strict=True)
            ]
            recording = record(scene, actors, performances, stage, job.labels, progress)
            write_labels(job, recording, order.swept, outputs)
            if order.report:
                _write_report(order, report_of(job, recording, order.swept, warnings), outputs)
    return warnings


def _write_report(order: Order, report: object, outputs: Outputs) -> None:
    text = json.dumps(report, indent=1, ensure_ascii=False, allow_nan=False)
    if order.report:
        outputs.beside(order.report).write_text(f"{text}\n", encoding="utf-8")


def _prepare(order: Order, progress: Progress) -> tuple[bpy.types.Scene, list[Actor], Stage]:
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
    with noting(found, "labels"):
        label_camera(scene, job.labels)
    progress("Reading the ground", 0, 0)
    with noting(found):
        stage = stage_for(scene, job, actors)
    problems = order.problems(linked_files()) + found
    if problems and stage and not draft.doubts("ground"):
        placed = [actor for actor in actors if not draft.doubts(actor.place, "position")]
        problems += _start_problems(placed, stage)
    if problems or not stage:
        raise InputError(*problems)
    return scene, actors, stage


def _start_problems(actors: list[Actor], stage: Stage) -> list[str]:
    """Stand each character on its start for one frame."""
    problems: list[str] = []
    for actor in actors:
        with noting(problems, actor.place):
            standing = replace(actor.shot, beats=(), pins=(), in_stride=False)
            core.solve(actor.rig.body, standing, stage, stage.first_frame)
    return problems


def _solve(job: Job, actors: list[Actor], stage: Stage, progress: Progress) -> list[Motion]:
    """Every character's motion, over the same frames: who finishes early stands and waits."""
    motions, problems = [], list[str]()
    for done, actor in enumerate(actors):
        progress("Solving", done, len(actors))
        with noting(problems, actor.place):
            motion = core.solve(actor.rig.body, actor.shot, stage, job.frames and job.frames[1])
            motions.append(motion)
        if motions and (too_large := size_problems(len(motions[-1].frames), len(actors))):
            raise InputError(*problems, *too_large)
    if problems:
        raise InputError(*problems)
    last = max((int(motion.frames[-1]) for motion in motions), default=0)
    for done, actor in enumerate(actors):
        if motions[done].frames[-1] < last:
            progress("Solving the waits", done, len(actors))
            motions[done] = core.solve(actor.rig.body, actor.shot, stage, last)
    return motions
