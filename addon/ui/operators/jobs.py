# mypy: disable-error-code="valid-type"
"""The scene's shots to a job file, and a job file's shots into the scene."""

from dataclasses import replace
from pathlib import Path

import bpy
from bpy.props import StringProperty
from bpy_extras.io_utils import ExportHelper, ImportHelper

from ....core.errors import InputError
from ....core.jobs.job import CharacterSpec, Job
from ....core.jobs.reading import read_job, roles_of
from ....core.jobs.writing import write_job
from ...keys import is_editable
from ...rigs import read_rig, store_mapping, stored_mapping
from ...scene.props import DOOR, door_kind
from .. import characters, live, shots
from ..translations import rpt_
from .base import OnCharacter, Reporting
from .outputs import JOB, saving, typed_path

_FILES = {"default": "*.toml;*.json", "options": {"HIDDEN"}}


def _part_of(armature: bpy.types.Object) -> CharacterSpec:
    settings = characters.settings_of(armature)
    roles, legs = stored_mapping(armature)
    return CharacterSpec(
        shots.read_shot(armature),
        armature=armature.name,
        has_position=settings.use_position,
        has_heading=settings.use_heading,
        roles=roles,
        legs=legs,
        keying=shots.read_keying(armature),
    )


def job_of(scene: bpy.types.Scene, output: Path) -> Job:
    """A job that bakes the scene's characters as their sidebars do."""
    return Job(
        output=output,
        characters=tuple(map(_part_of, characters.characters_in(scene))),
        scene=Path(bpy.data.filepath) if bpy.data.filepath else None,
        ground=shots.read_ground(scene),
        fps=round(scene.render.fps / scene.render.fps_base, 4),
        frames=(scene.frame_start, scene.frame_end),
    )


class GAITSMITH_OT_job_export(OnCharacter, ExportHelper, bpy.types.Operator):
    """Save the shots of the scene's characters as a job, for the command line or another file"""

    bl_idname = "gaitsmith.job_export"
    bl_label = "Export Job"
    bl_options: set[str] = set()

    filename_ext = ".toml"
    check_extension = None
    filter_glob: StringProperty(**_FILES)

    def run(self, context: bpy.types.Context) -> None:
        path = typed_path(self.filepath, (".toml", ".json"), ".toml")
        job = job_of(context.scene, path.with_name(f"{path.stem}_baked.blend"))
        if problems := [it for part in job.characters for it in shots.shot_problems(part.shot)]:
            raise InputError(*problems)
        with saving([path], JOB):
            write_job(job, path)
        if job.scene is None:
            self.report({"WARNING"}, rpt_("Save the .blend and export again to bake this job"))
        else:
            self.report({"INFO"}, rpt_("Saved {path}").format(path=path))


def _player(context: bpy.types.Context, part: CharacterSpec, alone: bool) -> bpy.types.Object:
    """The armature that a job's character names or, if it is the only one, the current one."""
    name = part.name or part.armature
    armature = context.scene.objects.get(name) if name else None
    if armature is None or armature.type != "ARMATURE":
        armature = characters.current(context) if alone else None
    if armature is None:
        text = rpt_("The scene has no armature '{name}'. Add or select the job's character first.")
        raise InputError(text.format(name=name or (part.model.stem if part.model else "Mannequin")))
    if not is_editable(armature):
        raise InputError(rpt_("The armature is linked: make an editable library override of it"))
    if characters.is_character(armature):
        characters.settings_of(armature)
    read_rig(armature, roles_of(part) or None, part.legs)
    return armature


def _cast(context: bpy.types.Context, job: Job) -> list[bpy.types.Object]:
    """Who plays each part, once the whole job is known to fit this scene."""
    problems, cast = shots.missing([*(job.ground or ()), *job.doors]), []
    for part in job.characters:
        problems += shots.shot_problems(part.shot)
        try:
            cast.append(_player(context, part, len(job.characters) == 1))
        except InputError as error:
            problems += error.problems
    if problems:
        raise InputError(*problems)
    return cast


class GAITSMITH_OT_job_import(Reporting, ImportHelper, bpy.types.Operator):
    """Load a job's shots, ground and timing onto the armatures of this scene"""

    bl_idname = "gaitsmith.job_import"
    bl_label = "Import Job"

    filter_glob: StringProperty(**_FILES)

    def run(self, context: bpy.types.Context) -> None:
        job, scene = read_job(Path(bpy.path.abspath(self.filepath))), context.scene
        cast = _cast(context, job)
        shots.write_ground(scene, job.ground)
        for door in filter(None, map(scene.objects.get, job.doors)):
            door[DOOR] = door_kind(door) or "hinged"
        if job.fps:
            scene.render.fps = max(round(job.fps), 1)
            scene.render.fps_base = scene.render.fps / job.fps
        if job.frames:
            scene.frame_start, scene.frame_end = job.frames
        for part, armature in zip(job.characters, cast, strict=True):
            if (roles := roles_of(part)) or part.legs:
                store_mapping(armature, roles or stored_mapping(armature)[0], part.legs)
            position, heading = read_rig(armature).placement()
            shot = part.shot if part.has_position else replace(part.shot, position=position)
            shots.write_shot(armature, shot if part.has_heading else replace(shot, heading=heading))
            shots.write_keying(armature, part.keying)
        for armature in cast:
            live.after_edit(scene, armature)
        if job.hair or job.labels or job.sweep:
            self.report({"WARNING"}, rpt_("Hair, labels and sweeps are left to the command line"))


CLASSES = (GAITSMITH_OT_job_export, GAITSMITH_OT_job_import)
