"""Sets up a job's scene: opens it, finds its characters and checks them against it."""

import unicodedata
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace

import bpy
from mathutils import Matrix

from ...core.errors import InputError, suggest
from ...core.jobs.job import CharacterSpec, Job
from ...core.jobs.reading import Draft, roles_of
from ...core.rig import Rig
from ...core.shot import Shot
from ...core.stage import Stage
from ...core.terrain.ground import Plane
from ...models.units import metres_per_unit
from ..baking import check_writable
from ..capture.library import with_clips
from ..crowd.populating import not_ground
from ..files import pick_armature
from ..rigs import read_rig, store_mapping, stored_mapping
from ..rigs.bones import world_matrix
from ..rigs.skin import character_meshes, indexed_meshes
from ..scene import read_stage
from ..scene.props import DOOR, door_kind
from ..verify.deformation import checked_rig
from .model_cache import ModelCache

Progress = Callable[[str, int, int], None]


@dataclass(frozen=True, eq=False)
class JobCharacter:
    """A character of a job, found in the open scene."""

    place: str
    """How messages name it."""
    spec: CharacterSpec
    armature: bpy.types.Object
    rig: Rig
    shot: Shot
    """The spec's, with its start filled in."""

    def staged(self, stage: Stage) -> Stage:
        """The job's stage, with the clips that this character plays."""
        return with_clips(stage, self.shot, self.armature)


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


def find_characters(
    scene: bpy.types.Scene, draft: Draft, problems: list[str], progress: Progress, setup: ExitStack
) -> Iterator[JobCharacter]:
    """The characters that can be baked. What stops the others is added to `problems`.

    Imported ones are disabled in the viewport until `setup` closes.
    """
    present = list(scene.objects)
    imported = [spec.model for spec in draft.job.characters if spec.model or not spec.armature]
    models = ModelCache(scene, imported, setup)
    setup.enter_context(indexed_meshes(bpy.data.objects))
    for index, spec in enumerate(draft.job.characters):
        place = f"character {index + 1}"
        progress("Reading the characters", index, len(draft.job.characters))
        if any(draft.is_invalid(place, key) for key in ("armature", "model", "mapping", "roles")):
            continue
        with noting(problems, place):
            armature = _armature(spec, present, models)
            check_writable(armature)
            if not armature.data.library:
                armature.data.pose_position = "POSE"  # In its rest position it would not move.
            rig = _rig(armature, spec)
            yield JobCharacter(place, spec, armature, rig, _placed(spec, rig))


def mark_doors(scene: bpy.types.Scene, job: Job, problems: list[str]) -> None:
    for name in job.doors:
        with noting(problems, "doors"):
            door = find_object(list(scene.objects), name, None)
            door[DOOR] = door_kind(door) or "hinged"


def find_hair(scene: bpy.types.Scene, job: Job, problems: list[str]) -> None:
    """Add to `problems` the grooms and armatures that the hair names and the scene lacks."""
    for number, spec in enumerate(job.hair, 1):
        for name, kind in ((spec.object, "CURVES"), (spec.armature, "ARMATURE")):
            if name:
                with noting(problems, f"hair {number}"):
                    find_object(list(scene.objects), name, kind)


def stage_for(scene: bpy.types.Scene, job: Job, characters: list[JobCharacter]) -> Stage:
    """The set. A job without a scene has a level floor."""
    armatures, shots = (
        [character.armature for character in characters],
        [character.shot for character in characters],
    )
    shots += [not_ground(scene)] if job.crowds else []
    stage = read_stage(scene, armatures, job.ground, shots, cast=set(armatures))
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
    spec: CharacterSpec, present: list[bpy.types.Object], models: ModelCache
) -> bpy.types.Object:
    if spec.armature and not spec.model:
        return find_object(present, spec.armature, "ARMATURE")
    objects = models.add(spec.model)
    armature = pick_armature(objects, spec.armature)
    if spec.name:
        if bpy.data.objects.get(spec.name) not in (None, armature):
            raise InputError(f"The scene already has a '{spec.name}'. Choose another 'name'.")
        armature.name = spec.name
    return armature


def _rig(armature: bpy.types.Object, spec: CharacterSpec) -> Rig:
    """The job's choices go over those stored on the armature, and are stored in their turn."""
    roles = stored_mapping(armature)[0] | roles_of(spec)
    if spec.height:
        _resize(armature, spec.height, read_rig(armature, roles, spec.legs))
    rig = checked_rig(armature, read_rig(armature, roles, spec.legs))
    if spec.roles or spec.mapping or spec.legs:
        store_mapping(armature, roles, spec.legs)
    return rig


def _resize(armature: bpy.types.Object, metres: float, rig: Rig) -> None:
    """About the point that it stands on, with any skin that does not hang from it."""
    factor = metres / metres_per_unit(bpy.context.scene) / rig.body.height
    stands = Matrix.Translation(rig.placement()[0])
    grown = stands @ Matrix.Scale(factor, 4) @ stands.inverted()
    parts = {armature, *character_meshes(armature)}
    carried = {child for part in parts for child in part.children_recursive}
    for part in parts - carried:
        part.matrix_world = grown @ Matrix(world_matrix(part).tolist())


def _placed(spec: CharacterSpec, rig: Rig) -> Shot:
    position, heading = rig.placement()
    return replace(
        spec.shot,
        position=spec.shot.position if spec.has_position else position,
        heading=spec.shot.heading if spec.has_heading else heading,
    )
