"""What hair needs of an armature: its skin, its simulated bone chains and its body colliders."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from itertools import islice

import bpy
import numpy as np

from ...core.arrays import Mask
from ...core.errors import InputError
from ...core.hair.chains import find_roots
from ...core.hair.control_chains import on_controls
from ...core.hair.fitting import Capsule, fit_capsules
from ...core.rig.roles import ARM, part_of
from ...core.rig.skeleton import Skeleton, Skin
from ..rigs import read_rig
from ..rigs.bones import Armature, read_armature
from ..rigs.skin import read_skin, worn_meshes
from .colliders import Collider, placed
from .playback import Playback, bone_reader

MOST_VERTICES = 100_000
"""Of one mesh, whose weights are looked at."""


@dataclass(frozen=True, eq=False)
class HairRig:
    """Any armature. Only a humanoid has roles, and so fitted colliders."""

    armature: bpy.types.Object
    read: Armature
    skin: Skin
    roles: dict[str, int]
    height: float
    """In scene units; 0 if it is no humanoid."""
    roots: dict[int, str]
    """The first bone of each swinging part, with the preset that suits it."""
    _capsules: dict[frozenset[int], list[Capsule]] = field(default_factory=dict)

    @property
    def skeleton(self) -> Skeleton:
        """Its bones at rest."""
        return self.read.skeleton

    def hangs_low(self, bone: int) -> bool:
        """Whether a bone starts nearer to the hips than to the head, as a skirt or a tail does."""
        if not self.roles:
            return False
        ends = self.skeleton.heads[[self.roles["hips"], self.roles["head"]]]
        return not np.linalg.norm(ends - self.skeleton.heads[bone], axis=1).argmin()

    def colliders(self, playback: Playback, swinging: Collection[int] = ()) -> list[Collider]:
        """Capsules that fit the body, without the skin of its chains or of `swinging` bones."""
        playback.include([self.armature])
        if not self.roles:
            return []
        skeleton = self.skeleton
        if (key := frozenset(swinging)) not in self._capsules:
            loose = skeleton.carries[[*self.roots, *swinging]].any(0)
            self._capsules[key] = fit_capsules(skeleton, self.skin, self.roles, loose)
        with playback.at_rest() as rest:
            matrices = bone_reader(self.armature, skeleton.names)(rest)
        colliders = []
        for each in self._capsules[key]:
            # Sizes leave out any scale in the pose, as the rest position does.
            matrix, size = matrices[each.bone], self.read.sizes[each.bone]
            into = matrix[:3, :3] @ skeleton.axes[each.bone].T / size
            centre = into @ (each.centre - skeleton.heads[each.bone]) + matrix[:3, 3]
            scale, name = float(np.linalg.norm(into @ each.axis)), skeleton.names[each.bone]
            place = placed(centre, into @ each.axis)
            sizes = (each.radius * scale, each.half * scale)
            arm = part_of(each.label) in ARM
            colliders.append(Collider(self.armature, name, place, *sizes, upper=arm))
        return colliders


def read_hair_rig(armature: bpy.types.Object) -> HairRig:
    """Changes nothing."""
    if armature.mode == "EDIT":
        raise InputError(f"'{armature.name}' is in Edit Mode. Switch to Object or Pose Mode.")
    try:
        rig = read_rig(armature)
    except InputError:
        rig = None
    if not armature.pose or not armature.pose.bones:
        raise InputError(f"'{armature.name}' has no bones. Pick another armature.")
    read = read_armature(armature)
    meshes = worn_meshes(armature)
    skin = read_skin(armature, read, meshes)
    skin = replace(skin, weighted=skin.weighted | _weighted(read.skeleton, meshes))
    named = rig.roles.items() if rig else ()
    roles = {role: read.skeleton.index[name] for role, name in named if name}
    roots = find_roots(read.skeleton, skin, roles)
    if rig and rig.hierarchy:
        skin, roots = on_controls(read.skeleton, skin, roots, roles, rig.hierarchy)
    return HairRig(armature, read, skin, roles, rig.body.height if rig else 0.0, roots)


def _weighted(skeleton: Skeleton, meshes: list[bpy.types.Object]) -> Mask:
    """The bones with weights. A rig's sample of its skin can miss a lock that lies on another."""
    names = set()
    for obj in meshes:
        vertices, groups = obj.data.vertices, obj.vertex_groups.keys()
        sample = islice(vertices, 0, None, len(vertices) // MOST_VERTICES + 1)
        used = {each.group for vertex in sample for each in vertex.groups if each.weight > 0.05}
        names |= {groups[index] for index in used if index < len(groups)}
    return np.array([bone.deform and bone.name in names for bone in skeleton.bones])
