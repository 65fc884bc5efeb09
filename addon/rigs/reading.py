"""From an armature object to a Rig."""

import contextlib
from collections.abc import Hashable, Mapping

import bpy

from ...core.errors import InputError
from ...core.rig import Rig
from ...core.rig.build import build_rig
from ...core.rig.generated import is_generated
from .bones import Armature, read_armature
from .evaluation import evaluator
from .mechanism import mode_of, read_mechanism
from .settings import stored_legs, stored_roles
from .skin import fingerprint, read_skin, worn_meshes
from .state import in_present_state

_MOST_CACHED = 32
_cache: dict[Hashable, Rig] = {}


def read_rig(
    armature: bpy.types.Object, roles: Mapping[str, str] | None = None, legs: str | None = None
) -> Rig:
    """Map and measure an armature, changing nothing.

    `roles` and `legs` default to what is stored on it. The slow part is shared between calls,
    and between copies of a character, for as long as bones and meshes stay the same.
    """
    rig, read = measure_rig(armature, roles, legs)
    return in_present_state(rig, armature, read)


def measure_rig(
    armature: bpy.types.Object, roles: Mapping[str, str] | None = None, legs: str | None = None
) -> tuple[Rig, Armature]:
    """The rig in model space, with every channel that it may hold idle, and its bones."""
    if armature.type != "ARMATURE":
        raise InputError(f"'{armature.name}' is no armature. Pick the character's armature.")
    if armature.mode == "EDIT":
        raise InputError(f"'{armature.name}' is in Edit Mode. Switch to Object or Pose Mode.")
    if len(armature.pose.bones if armature.pose else ()) != len(armature.data.bones):
        bpy.context.view_layer.update()
    if armature.pose is None or not armature.pose.bones:
        raise InputError(
            f"'{armature.name}' has no bones, or is in no scene. Pick another armature."
        )
    roles = stored_roles(armature) if roles is None else roles
    legs = (legs or stored_legs(armature)).lower()
    read, meshes = read_armature(armature), worn_meshes(armature)
    skeleton = read.skeleton
    is_probed = any(b.constraints for b in skeleton.bones) and not is_generated(skeleton.bones)
    key = (
        skeleton.bones,
        *(
            array.tobytes()
            for array in (skeleton.heads, skeleton.tails, skeleton.axes, skeleton.units)
        ),
        *(fingerprint(mesh, armature) for mesh in meshes),
        tuple(sorted(roles.items())),
        legs,
        mode_of(armature) if is_probed else None,
    )
    if (rig := _cache.get(key)) is None:
        _cache[key] = rig = _build(armature, read, meshes, roles, legs)
        if len(_cache) > _MOST_CACHED:
            del _cache[next(iter(_cache))]
    return rig, read


def clear_cache() -> None:
    """Forget every measurement, as after painting weights, which is not noticed."""
    _cache.clear()


def _build(
    obj: bpy.types.Object,
    read: Armature,
    meshes: list[bpy.types.Object],
    roles: Mapping[str, str],
    legs: str,
) -> Rig:
    skin = read_skin(obj, read, meshes)
    with contextlib.ExitStack() as stack:
        evaluate = mechanism = None
        if any(bone.constraints for bone in read.skeleton.bones):
            evaluate, evaluated = stack.enter_context(evaluator(obj, read))
            if not is_generated(read.skeleton.bones):
                mechanism = read_mechanism(obj, evaluated(), read.skeleton, evaluate)
        try:
            return build_rig(read.skeleton, skin, roles, legs, evaluate, mechanism)
        except InputError as error:
            raise InputError(*(f"{obj.name}: {problem}" for problem in error.problems)) from None
