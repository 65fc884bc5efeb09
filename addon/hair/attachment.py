"""Makes a groom follow a bone, an object or a scalp that it does not follow already."""

import bpy
import numpy as np
from mathutils import Matrix

from ...core.arrays import Floats
from ...core.errors import InputError, suggest
from ...core.hair.spec import HairSpec
from .environment import find_object
from .nodes import our_modifiers
from .playback import Playback, bone_reader, world_matrix
from .scalp import Scalp, carrying_modifiers

CONSTRAINT = "Gaitsmith Hair Roots"


def detach(groom: bpy.types.Object) -> None:
    """Removes the constraint that an attachment added."""
    if constraint := groom.constraints.get(CONSTRAINT):
        groom.constraints.remove(constraint)


class Attachment:
    """Measured at rest, on the probe that stands in for the groom."""

    def __init__(self, playback: Playback, probe: bpy.types.Object, spec: HairSpec) -> None:
        detach(probe)
        playback.include([probe])
        named = find_object(playback.source, spec.attach) if spec.attach else None
        self.target: bpy.types.Object | None = named or probe.data.surface
        self.scalp = self.target if self.target and self.target.type == "MESH" else None
        self._bone = spec.attach_bone or ""
        self._triangles: Scalp | None = None
        self._inverse: Floats | None = None
        if self.target is None:
            return
        self._check(probe, self.target, spec)
        playback.include([self.target])
        if carrying_modifiers(probe):
            return
        if self.scalp:
            deforms = self.scalp.modifiers or self.scalp.data.shape_keys
            if deforms or probe.parent != self.scalp:
                self._triangles = Scalp(self.scalp, probe, playback)
        elif probe.parent is None:
            with playback.at_rest() as rest:
                bone = bone_reader(self.target, [self._bone])(rest)[0] if self._bone else None
                place = world_matrix(self.target, rest) if bone is None else bone
            self._inverse = np.linalg.pinv(place)

    def apply(self, groom: bpy.types.Object, roots: Floats) -> None:
        """Ties a groom, or its probe, by (strands, 3) roots in its own space."""
        if self._triangles:
            self._triangles.carry(groom, roots, at=len(list(our_modifiers(groom))))
        elif self._inverse is not None:
            constraint = groom.constraints.new("CHILD_OF")
            constraint.name = CONSTRAINT
            constraint.target, constraint.subtarget = self.target, self._bone
            constraint.inverse_matrix = Matrix(self._inverse.tolist())

    def _check(self, probe: bpy.types.Object, target: bpy.types.Object, spec: HairSpec) -> None:
        bones = target.data.bones.keys() if target.type == "ARMATURE" else []
        if target.name == spec.object:
            raise InputError(f"'{spec.object}' cannot grow from itself. Choose another object.")
        if self._bone and self._bone not in bones:
            choices = suggest(self._bone, bones)
            raise InputError(f"'{target.name}' has no bone '{self._bone[:80]}'. {choices}")
        parent = (probe.parent, probe.parent_bone if probe.parent_type == "BONE" else "")
        if carrying_modifiers(probe):
            elsewhere = target != probe.data.surface
        else:
            elsewhere = not self.scalp and probe.parent and parent != (target, self._bone)
        if elsewhere:
            raise InputError(
                f"'{spec.object}' already follows another object. "
                f"Clear its parent or surface, or do not attach it to '{target.name}'."
            )
