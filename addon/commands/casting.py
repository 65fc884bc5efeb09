"""Setting a job's scene: opening it, finding its characters, and checking them against it."""

import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

import bpy

from ...core.errors import InputError, suggest
from ...core.jobs.job import Job, Part
from ...core.jobs.reading import Draft, roles_of
from ...core.rig import Rig
from ...core.shot import Shot
from ...core.stage import Stage
from ...core.terrain.ground import Plane
from ...models.mannequin import add_mannequin
from ..baking import check_writable
from ..crowd.populating import not_ground
from ..files import import_model, pick_armature
from ..rigs import read_rig, store_mapping, stored_mapping
from ..scene import read_stage

Progress = Callable[[str, int, int], None]


@dataclass(frozen=True, eq=False)
class Actor:
    """A character of a job, found in the open scene."""

    place: str
    """How messages name it."""
    part: Part
    armature: bpy.types.Object
    rig: Rig
    shot: Shot
    """The part's, with its start filled in."""


@contextmanager
def noting(problems: list[str], place: str = "") -> Iterator[None]:
    """Add bad input to `problems` and go on."""
    try:
        yield
    except InputError as error:
        problems.extend(f"{place}: {problem}" if place else problem for problem in error.problems)


def set_clock(scene: bpy.types.Scene, job: Job) -> None:
    """Give the scene the job's rate and first frame, and its last frame if that is known."""
    if job.fps:
        scene.render.fps = round(job.fps)
        scene.render.fps_base = round(job.fps) / job.fps
    if job.frames:
        scene.frame_start, scene.frame_end = job.frames
    elif job.characters:
        scene.frame_start = 1
    scene.use_preview_range = False
    scene.frame_set(scene.frame_start)


def cast(
    scene: bpy.types.Scene, draft: Draft, problems: list[str], progress: Progress
) -> list[Actor]:
    """The characters that can be played. What stops the others is added to `problems`."""
    actors, present = [], list(scene.objects)
    for index, part in enumerate(draft.job.characters):
        place = f"character {index + 1}"
        progress("Reading the characters", index, len(draft.job.characters))
        if any(draft.doubts(place, key) for key in ("armature", "model", "mapping", "roles")):
            continue
        with noting(problems, place):
            armature = _armature(scene, part, present)
            check_writable(armature)
            if not armature.data.library:
                armature.data.pose_position = "POSE"  # In its rest position it would not move.
            rig = _rig(armature, part)
            actors.append(Actor(place, part, armature, rig, _placed(part, rig)))
    return actors


def find_hair(scene: bpy.types.Scene, job: Job, problems: list[str]) -> None:
    """Add to `problems` the grooms and armatures that the hair names and the scene lacks."""
    for number, spec in enumerate(job.hair, 1):
        for name, kind in ((spec.object, "CURVES"), (spec.armature, "ARMATURE")):
            if name:
                with noting(problems, f"hair {number}"):
                    find_object(list(scene.objects), name, kind)


def stage_for(scene: bpy.types.Scene, job: Job, actors: list[Actor]) -> Stage:
    """The set. A job without a scene has a level floor."""
    armatures, shots = [actor.armature for actor in actors], [actor.shot for actor in actors]
    shots += [not_ground(scene)] if job.crowds else []
    stage = read_stage(scene, armatures, job.ground, shots)
    return stage if job.scene or job.ground else replace(stage, ground=Plane(), movers=())


def find_object(objects: list[bpy.types.Object], name: str, kind: str | None) -> bpy.types.Object:
    """The object of this name and any given type, however the name's accents were composed."""
    wanted = unicodedata.normalize("NFC", name)
    named = [obj for obj in objects if unicodedata.normalize("NFC", obj.name) == wanted]
    for obj in named:
        if kind in (obj.type, None):
            return obj
    remedy = suggest(name, [obj.name for obj in objects if kind in (obj.type, None)])
    other = f" (that is a {named[0].type.lower()} object)" if named else ""
    raise InputError(f"The scene has no {(kind or 'object').lower()} '{name}'{other}. {remedy}")


def _armature(
    scene: bpy.types.Scene, part: Part, present: list[bpy.types.Object]
) -> bpy.types.Object:
    if part.armature and not part.model:
        return find_object(present, part.armature, "ARMATURE")
    if part.model:
        armature = pick_armature(import_model(part.model), part.armature)
    else:
        armature = add_mannequin(scene)
    if part.name:
        if bpy.data.objects.get(part.name) not in (None, armature):
            raise InputError(f"The scene already has a '{part.name}'. Choose another 'name'.")
        armature.name = part.name
    bpy.context.view_layer.update()
    return armature


def _rig(armature: bpy.types.Object, part: Part) -> Rig:
    """The job's choices go over those stored on the armature, and are stored in their turn."""
    roles = stored_mapping(armature)[0] | roles_of(part)
    rig = read_rig(armature, roles, part.legs)
    if part.roles or part.mapping or part.legs:
        store_mapping(armature, roles, part.legs)
    return rig


def _placed(part: Part, rig: Rig) -> Shot:
    position, heading = rig.placement()
    return replace(
        part.shot,
        position=part.shot.position if part.has_position else position,
        heading=part.shot.heading if part.has_heading else heading,
    )
