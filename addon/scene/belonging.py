"""Which objects are part of a character, and which are no part of the visible set."""

from collections.abc import Collection, Iterator

import bpy

_CARRYING = {"CHILD_OF", "COPY_TRANSFORMS", "COPY_LOCATION"}


def armatures_of(obj: bpy.types.Object) -> Iterator[bpy.types.Object]:
    """The armatures that deform or carry an object, or any of its parents."""
    seen, pending = set(), [obj]
    while pending:
        current = pending.pop()
        if current is None or current in seen:
            continue
        seen.add(current)
        if current.type == "ARMATURE":
            yield current
            continue
        pending.append(current.parent)
        for modifier in current.modifiers:
            if modifier.type in {"ARMATURE", "MESH_DEFORM"}:
                pending.append(modifier.object)
            elif modifier.type == "SURFACE_DEFORM":
                pending.append(modifier.target)
        for constraint in current.constraints:
            if constraint.type in _CARRYING:
                pending.append(constraint.target)
            elif constraint.type == "ARMATURE":
                pending += [entry.target for entry in constraint.targets]


def widgets() -> set[bpy.types.Object]:
    """Every object that some bone is drawn as."""
    poses = (obj.pose for obj in bpy.data.objects if obj.pose)
    return {bone.custom_shape for pose in poses for bone in pose.bones} - {None}


def cutters(objects: Collection[bpy.types.Object]) -> set[bpy.types.Object]:
    """The objects that cut doors and windows out of others."""
    found = set()
    for modifier in (modifier for obj in objects for modifier in obj.modifiers):
        if modifier.type == "BOOLEAN" and modifier.show_viewport:
            if modifier.operand_type == "OBJECT":
                found.add(modifier.object)
            elif modifier.collection:
                found.update(modifier.collection.all_objects)
    return found - {None}


def belongs_to_character(obj: bpy.types.Object) -> bool:
    """Whether an object is an armature, or its skin, clothes, prop or bone widget."""
    return any(armatures_of(obj.original)) or obj.original in widgets()
