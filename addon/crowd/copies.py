"""Copies of a character that share its meshes, materials and bones."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import bpy
from mathutils import Matrix

from .. import keys
from ..hair.nodes import our_modifiers
from ..keys.ownership import is_worth_keeping, keep, real_users
from ..rigs.bones import world_matrix
from ..scene.belonging import armatures_of, widgets

_WORN = {"MESH", "CURVES", "CURVE", "EMPTY", "LATTICE"}
_TARGETS = ("object", "target", "pole_target", "mirror_object", "space_object")


def hierarchies_of(armatures: Iterable[bpy.types.Object]) -> list[list[bpy.types.Object]]:
    """Each armature, followed by all that it deforms or carries."""
    armatures = list(armatures)
    hierarchies, shapes = {armature: [armature] for armature in armatures}, widgets()
    for obj in bpy.data.objects:
        if obj.type in _WORN and obj not in shapes and obj.users_collection:
            for armature in hierarchies.keys() & set(armatures_of(obj)):
                hierarchies[armature].append(obj)
    return [hierarchies[armature] for armature in armatures]


def copy_model(
    hierarchy: Sequence[bpy.types.Object], collection: bpy.types.Collection, name: str
) -> list[bpy.types.Object]:
    """The copies, armature first. They stand where the originals do, and are not animated."""
    copies = {obj: obj.copy() for obj in hierarchy}
    armature, place = copies[hierarchy[0]], Matrix(world_matrix(hierarchy[0]).tolist())
    for obj, copy in copies.items():
        copy.name = name if copy is armature else f"{name} {obj.name}"
        copy.use_fake_user = False
        collection.objects.link(copy)
        repoint(copy, copies)
        if copy is armature and obj.parent:
            copy.parent, copy.matrix_basis = None, place
        elif copy is not armature and obj.parent not in copies:
            copy.parent, copy.matrix_parent_inverse = armature, place.inverted_safe()
            copy.matrix_basis = Matrix(world_matrix(obj).tolist())
        for modifier in list(our_modifiers(copy)):
            copy.modifiers.remove(modifier)
    _stand_still(armature)
    _show(copies)
    return list(copies.values())


@contextmanager
def temporary_copies(
    scene: bpy.types.Scene, hierarchies: Sequence[Sequence[bpy.types.Object]]
) -> Iterator[list[bpy.types.Object]]:
    """For a while, one copy of each outfit to measure: the originals may be hidden, or posed."""
    copies: list[list[bpy.types.Object]] = []
    try:
        for hierarchy in hierarchies:
            name = f"{hierarchy[0].name} (copy)"
            copies.append(copy_model(hierarchy, scene.collection, name))
        bpy.context.view_layer.update()
        yield [made[0] for made in copies]
    finally:
        delete([obj for made in copies for obj in made])


def delete(objects: Sequence[bpy.types.Object]) -> list[str]:
    """Remove objects, with the data and the baked actions that nothing else uses.

    Actions with keys of the user's are kept, and the messages returned name them.
    """
    removed = set(objects)
    for obj in bpy.data.objects:
        if obj.parent in removed and obj not in removed and not obj.library:
            place = obj.matrix_world.copy()
            obj.parent, obj.matrix_basis = None, place
    actions = {action: obj for obj in removed for action in keys.actions_of(obj)}
    precious = [action for action, obj in actions.items() if is_worth_keeping(obj, action)]
    data = {obj.data for obj in removed if obj.data}
    bpy.data.batch_remove(removed)
    notes = [note for action in precious if not real_users(action) for note in keep(action)]
    bpy.data.batch_remove([block for block in {*actions, *data} if not block.users])
    return sorted(notes)


def repoint(copy: bpy.types.Object, copies: Mapping[Any, Any]) -> None:
    """Make a copy's parent, modifiers, constraints and drivers use the other copies."""
    if copy.parent in copies:
        inverse = copy.matrix_parent_inverse.copy()
        copy.parent, copy.matrix_parent_inverse = copies[copy.parent], inverse
    bones = copy.pose.bones if copy.pose else ()
    constraints = [*copy.constraints, *(each for bone in bones for each in bone.constraints)]
    nested = [target for each in constraints for target in getattr(each, "targets", ())]
    for holder in (*copy.modifiers, *constraints, *nested):
        for name in _TARGETS:
            if isinstance(old := getattr(holder, name, None), bpy.types.Object) and old in copies:
                setattr(holder, name, copies[old])
    for curve in copy.animation_data.drivers if copy.animation_data else ():
        for target in (each for variable in curve.driver.variables for each in variable.targets):
            if target.id in copies:
                target.id = copies[target.id]
    if copy.type == "CURVES" and copy.data.surface in copies:
        # A groom names its scalp in its data, which therefore cannot be shared.
        copy.data = copy.data.copy()
        copy.data.surface = copies[copy.data.surface]


def _stand_still(armature: bpy.types.Object) -> None:
    keys.release(armature)
    if data := armature.animation_data:
        data.action = None
        for track in list(data.nla_tracks):
            data.nla_tracks.remove(track)
    armature.property_unset("gaitsmith")  # Or else live update would bake the original's shot.


def _show(copies: Mapping[Any, Any]) -> None:
    """What is hidden alone stays hidden. A character that is hidden whole is only put aside."""
    meshes = [obj for obj in copies if obj.type == "MESH"]
    in_view = {obj for obj in meshes if obj.visible_get()}
    in_view = in_view or {obj for obj in meshes if not obj.hide_viewport} or set(meshes)
    rendered = {obj for obj in meshes if not obj.hide_render} or set(meshes)
    for obj in meshes:
        put_away = obj not in in_view and all(each.hide_render for each in obj.users_collection)
        copies[obj].hide_viewport = obj not in in_view
        copies[obj].hide_render = obj not in rendered or put_away
    next(iter(copies.values())).hide_viewport = False
