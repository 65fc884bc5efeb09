"""Runs one bake request: checks it, solves, keys, and writes all of its files or none."""

import gc
import json
import math
from contextlib import ExitStack, nullcontext
from dataclasses import replace

import bpy

from ...core import solve
from ...core.arrays import Floats
from ...core.errors import InputError
from ...core.jobs.filenames import name_warnings
from ...core.jobs.job import Job
from ...core.jobs.labels import write_labels
from ...core.jobs.random_routes import with_random_route
from ...core.jobs.report import report_of
from ...core.jobs.request import BakeRequest
from ...core.jobs.saving import writing
from ...core.motion.cast.plan import own_problems
from ...core.motion.planner import Planner
from ...core.result import Motion
from ...core.solver import last_frame_of, motion_of
from ...core.stage import Stage
from ...models.sets import add_floor
from ..baking import Baked, key_motion
from ..files import linked_files, open_scene, save_scene
from ..hair import bake_job_hair
from ..hair.editing import write_specs
from ..rigs.skin import indexed_meshes
from ..ui import shots, solving
from . import crowds
from .checks import check_characters
from .job_styles import with_fitted_styles
from .memory import Budget, compact, unevaluated
from .pictures import add_camera, key_camera, render_pictures
from .playback import label_camera, record
from .previews import write_preview
from .scene_setup import (
    JobCharacter,
    Progress,
    find_characters,
    find_hair,
    mark_doors,
    noting,
    set_clock,
    stage_for,
)
from .sight import with_sights
from .targets import key_targets, plan_characters

_FLOOR_REACH = (10, 100)
"""Metres each way of the floor that is shown where a job has no scene."""


def check(request: BakeRequest, progress: Progress) -> list[str]:
    """Raise InputError for all that can be found without solving. Returns the warnings."""
    warnings: list[str] = []
    with ExitStack() as setup:
        _, characters, _, stage, _ = _prepare(request, progress, setup, warnings)
    if problems := _start_problems(_routed(characters, stage), stage):
        raise InputError(*problems)
    return warnings + [
        f"{character.place}: {warning}"
        for character in characters
        for warning in character.rig.warnings
    ]


def run_job(request: BakeRequest, progress: Progress) -> list[str]:
    """Bake in place of the open scene, and return the warnings."""
    try:
        with ExitStack() as scope:
            return _run(request, progress, scope)
    except MemoryError:
        raise InputError(
            "Memory ran out during the bake. Free some, or bake fewer characters or frames at once."
        ) from None


def _run(request: BakeRequest, progress: Progress, scope: ExitStack) -> list[str]:
    job, warnings = request.draft.job, list[str]()
    with ExitStack() as setup:
        scene, characters, job_crowds, stage, budget = _prepare(request, progress, setup, warnings)
        characters = _routed(characters, stage)
        stage = key_targets(scene, job, characters, stage)
        motions = _solve(scene, job, characters, stage, budget, progress)
        # The plans refer to each other, and would otherwise be kept while the keys are written.
        gc.collect()
        if motions:
            scene.frame_end = int(motions[0].frames[-1])
        crowd_setups = [crowds.prepare(scene, crowd, stage) for crowd in job_crowds]
    scope.enter_context(indexed_meshes(bpy.data.objects))
    # Evaluating the whole scene from here on would double the memory that its keys take.
    bakes: list[Baked] = []
    digests = [solving.motion_digest(motion) for motion in motions]
    for index, character in enumerate(characters):
        progress("Writing keys", index, len(characters))
        baked = key_motion(
            character.armature, character.rig, stage, motions[index], character.spec.keying
        )
        motions[index] = compact(baked.motion)
        bakes.append(replace(baked, motion=motions[index]))
    if job.camera:
        key_camera(scene, job.camera, motions[0].pose, stage)
    bakes, faults = check_characters(scene, characters, bakes)
    warnings += faults
    made = crowds.populate_crowds(scene, job_crowds, crowd_setups, bakes, progress)
    people = [one for agents in made for one in agents]
    warnings += crowds.warnings_of(job_crowds, made, job.output)
    hair = []
    if job.hair:
        progress("Simulating hair", 0, 0)
        hair = bake_job_hair(scene, job.hair)
    warnings += [f"hair on '{row['object']}': {text}" for row in hair for text in row["warnings"]]
    if is_blend := job.output.suffix.casefold() == ".blend":
        roots = [motion.pose.root for motion in (*motions, *(one.agent.motion for one in people))]
        _keep_ground(scene, job, roots, stage)
        _make_editable(scene, characters, bakes, digests)
        write_specs(scene, job.hair)
    else:
        crowds.remove_helpers(scene, job_crowds)
    warnings += name_warnings(request.outputs(), request.source.parent)
    with writing() as outputs:
        progress("Saving", 0, 0)
        with unevaluated() if is_blend else nullcontext():
            warnings += save_scene(job.output, outputs, bakes, job.engine)
        if request.preview:
            progress("Rendering the preview", 0, 0)
            write_preview(scene, bakes, people, outputs.named(request.preview))
        if request.report or job.labels:
            everyone = [*characters, *crowds.as_characters(job_crowds, made)]
            motions += [one.agent.motion for one in people]
            recording = record(scene, everyone, motions, stage, job.labels, progress)
        if job.labels:
            seen = crowds.in_sight(recording, made)
            seen = with_sights(scene, everyone, seen, progress) if job.labels.visibility else seen
            write_labels(job, seen, request.swept, outputs)
            render_pictures(scene, job, seen, outputs, progress)
        if request.report:
            report = report_of(job, recording, request.swept, warnings, hair)
            report["crowds"] = crowds.crowd_rows(recording, made)
            text = json.dumps(report, indent=1, ensure_ascii=False)
            outputs.beside(request.report).write_text(f"{text}\n", "utf-8", newline="\n")
    return warnings


def _prepare(
    request: BakeRequest, progress: Progress, setup: ExitStack, warnings: list[str]
) -> tuple[bpy.types.Scene, list[JobCharacter], list[crowds.JobCrowd], Stage, Budget]:
    """Go as far as each problem allows, so that one run lists them all."""
    draft, job = request.draft, request.draft.job
    if draft.is_invalid("scene"):
        raise InputError(*request.problems())
    progress("Opening the scene", 0, 0)
    try:
        scene = open_scene(job.scene)
    except InputError as error:
        raise InputError(*request.problems(), *error.problems) from error
    set_clock(scene, job)
    found: list[str] = []
    draft = with_fitted_styles(draft, found, warnings)
    mark_doors(scene, job, found)
    characters, stage, budget = [], None, Budget(request)
    for character in find_characters(scene, draft, found, progress, setup):
        characters.append(character)
        budget.add_character(character)
    job_crowds = crowds.set_up_crowds(scene, draft, found)
    if len(characters) == len(job.characters):
        find_hair(scene, job, found)
    if job.camera:
        add_camera(scene, job.camera)
    with noting(found, "labels"):
        label_camera(scene, job.labels)
    progress("Reading the ground", 0, 0)
    with noting(found):
        stage = stage_for(scene, job, characters)
    for crowd in job_crowds:
        with noting(found, crowd.place):
            if stage and not draft.is_invalid("ground"):
                budget.add_crowd(crowds.prepare(scene, crowd, stage).rigs, crowd.spec.crowd.count)
    problems = request.problems(linked_files()) + found
    if problems and stage and not draft.is_invalid("ground"):
        placed = [
            character
            for character in characters
            if not draft.is_invalid(character.place, "position")
        ]
        problems += _start_problems(placed, stage)
    if problems or not stage:
        raise InputError(*problems)
    if not characters:
        budget.reach(scene.frame_end - scene.frame_start + 1)
    return scene, characters, job_crowds, stage, budget


def _routed(characters: list[JobCharacter], stage: Stage) -> list[JobCharacter]:
    """With any random routes drawn."""
    problems, routed = list[str](), []
    for one in characters:
        with noting(problems, one.place):
            route = one.spec.random_route
            shot = with_random_route(one.rig.body, one.shot, stage, route) if route else one.shot
            routed.append(replace(one, shot=shot))
    if problems:
        raise InputError(*problems)
    return routed


def _start_problems(characters: list[JobCharacter], stage: Stage) -> list[str]:
    """Stand each character on its start for one frame."""
    problems: list[str] = []
    for character in characters:
        with noting(problems, character.place):
            standing = replace(character.shot, beats=(), pins=(), in_stride=False)
            solve(character.rig.body, standing, stage, stage.first_frame)
    return problems


def _solve(
    scene: bpy.types.Scene,
    job: Job,
    characters: list[JobCharacter],
    stage: Stage,
    budget: Budget,
    progress: Progress,
) -> list[Motion]:
    """Every character's motion, over the same frames: who finishes early stands and waits."""
    progress("Planning", 0, 0)
    plans = plan_characters(scene, characters, stage)
    failed, planners = own_problems(plans), {}
    problems = {one: list(failed.get(one.armature.name, ())) for one in characters}
    for one in characters:
        problems[one] = [f"{one.place}: {text}" for text in problems[one]]
        if isinstance(plan := plans.pop(one.armature.name), Planner):
            planners[one] = plan
    fixed, last = job.frames[1] if job.frames else None, stage.first_frame
    # The longest first, so that a job that is too long is refused early.
    by_length = sorted(planners, key=lambda a: -planners[a].now * planners[a].context.space.tick)
    for done, one in enumerate(by_length):
        progress("Solving", done, len(characters))
        with noting(problems[one], one.place):
            last = last_frame_of([planners[one]], fixed, last)
        budget.reach(last - stage.first_frame + 1)
    motions = []
    for done, one in enumerate(list(planners)):
        progress("Posing", done, len(characters))
        with noting(problems[one], one.place):
            if not problems[one]:
                motions.append(motion_of(planners.pop(one), last))
    if len(motions) < len(characters):
        raise InputError(*(problem for own in problems.values() for problem in own))
    return motions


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


def _make_editable(
    scene: bpy.types.Scene, characters: list[JobCharacter], bakes: list[Baked], digests: list[str]
) -> None:
    """Put the job into the sidebar, so that the saved file can be directed further by hand."""
    for character, baked, digest in zip(characters, bakes, digests, strict=True):
        shots.write_shot(character.armature, character.shot)
        shots.write_keying(character.armature, character.spec.keying)
        solving.adopt(scene, baked, digest)
