"""The bag in a person's hand."""

from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ...core.body import SIDES
from ...core.crowd.people import Person
from ...core.rig import Rig
from ...models.bags import BAGS, bag_mesh
from ..rigs.bones import heads_and_axes, world_matrix
from . import copies

_MARK = "gaitsmith_bag"
_IN_THE_FIST = 1.3
"""Times as far below the wrist as the middle of the palm."""


def set_bag(stored: Any, person: Person, rig: Rig, scale: float) -> None:
    """In place of any that they have. `scale` is their size against the rig's."""
    for index in reversed(
        [n for n, it in enumerate(stored.copies) if it.object and _MARK in it.object]
    ):
        bag = stored.copies[index].object
        stored.copies.remove(index)
        copies.delete([bag])
    if not person.has_bag:
        return
    armature, kind, side = (
        stored.armature,
        list(BAGS)[person.shot.seed % len(BAGS)],
        1 - person.hand,
    )
    shared = (obj.data for obj in stored.id_data.objects if obj.get(_MARK) == kind)
    bag = bpy.data.objects.new(
        f"{armature.name} {kind}", next(shared, None) or bag_mesh(stored.id_data, kind)
    )
    bag[_MARK], role, bones = kind, f"hand.{SIDES[side]}", armature.data.bones
    # The rest pose, read as a pose, says how the hand's segment lies in its bone.
    world = world_matrix(armature)
    rest = world @ np.array([bones[name].matrix_local for name in rig.pose_bones], float)
    turn = rig.read(*heads_and_axes(rest[None])).rotation(role)[0]
    bone = bones[rig.roles[role]]
    held = world @ np.array(bone.matrix_local @ Matrix.Translation((0, bone.length, 0)), float)
    grip = scale * np.array(
        [(2 * side - 1) * rig.body.palm[1], 0, -_IN_THE_FIST * rig.body.palm[0]]
    )
    place = np.eye(4)
    place[:3, :3] = turn * person.size
    place[:3, 3] = (world @ np.array([*bone.head_local, 1]))[:3] + turn @ grip
    bag.parent, bag.parent_type, bag.parent_bone = armature, "BONE", bone.name
    bag.matrix_basis = Matrix(np.linalg.solve(held, place).tolist())
    for collection in armature.users_collection:
        collection.objects.link(bag)
    stored.copies.add().object = bag
