"""From evaluated bones back to a Pose: the inverse of `retarget`."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..body import SIDES, Body
from ..errors import InputError
from ..math.rotations import swing_between
from ..math.vectors import length
from ..pose import Pose
from .anatomy import Anatomy
from .bindings import AxisDriver, finger_drivers, rest_offsets
from .channels import Channels, rotation_channels
from .generated import original_name
from .hands import FINGER_JOINTS, FINGERS
from .neutral import Neutral
from .roles import ARM, LEG, part_of
from .skeleton import NO_BONE, Skeleton

_SHORTEST_AIMED = 0.02
"""In legs: a shorter segment has no direction worth matching."""


@dataclass(frozen=True, eq=False)
class _FingerBone:
    slot: tuple[int, int, int]
    """Its side, finger and joint."""
    row: int
    parent_row: int
    to_neutral: Floats
    """(3, 3) from model space to the neutral hand."""
    driver: AxisDriver


class Readback:
    """Which bones of an armature tell its pose, and how."""

    def __init__(
        self, skeleton: Skeleton, anatomy: Anatomy, neutral: Neutral, keyed: Sequence[AxisDriver]
    ) -> None:
        self.body, self._skeleton = neutral.body, skeleton
        names, roles = anatomy.skeleton.names, self.body.roles
        bones = [names[anatomy.roles[role]] for role in roles]
        if anatomy.skeleton is not skeleton:
            # A control rig spreads a limb's twist over its deform bones, so read the originals.
            bones = [
                original_name(skeleton, bone) if part_of(role) in (*ARM, *LEG) else bone
                for role, bone in zip(roles, bones, strict=True)
            ]
        offsets = rest_offsets(anatomy, neutral)
        self._to_neutral = np.array([offsets[role].turn for role in roles])
        self._fingers: list[_FingerBone] = []
        for driver in finger_drivers(anatomy, neutral):
            if driver.slot is not None:
                hand = roles.index(f"hand.{driver.signal}")
                parent = len(bones) - 1 if driver.slot[2] else hand
                finger = _FingerBone(
                    driver.slot, len(bones), parent, self._to_neutral[hand], driver
                )
                self._fingers.append(finger)
                bones.append(names[driver.bone])
        self.bones = tuple(bones)
        self._rest = skeleton.axes[[skeleton.index[bone] for bone in bones]]
        self._keyed = [(driver.bone, driver.slot) for driver in keyed if driver.slot is not None]

    def pose(self, heads: Floats, axes: Floats) -> Pose:
        """See `RigAdapter.read`."""
        body, changes = self.body, self._changes(axes)
        if heads.shape != axes.shape[:-1]:
            raise InputError(f"heads must have the shape {axes.shape[:-1]}, to go with axes.")
        at = dict(zip(body.roles, heads.swapaxes(0, 1), strict=False))
        rotations = changes[:, : len(body.roles)] @ self._to_neutral.swapaxes(1, 2)
        # Bones between the roles may bend too, so point each segment at the next joint.
        for role, (start, end) in _aims(body).items():
            turn = rotations[:, body.roles.index(role)]
            own = turn @ (body.joints[end] - body.joints[start])
            turn[:] = swing_between(own, at[end] - at[start]) @ turn
        hips, pelvis = (at["thigh.L"] + at["thigh.R"]) / 2, rotations[:, 0]
        soles = [at[f"foot.{s}"][:, 2] - h for s, h in zip(SIDES, body.ankle_height, strict=True)]
        root = np.column_stack([hips[:, :2], np.minimum(*soles)])
        return Pose(body, hips, rotations, self._curl(changes), root, heading_of_pelvis(pelvis))

    def fingers(self, axes: Floats) -> Floats | None:
        """See `Rig.read_fingers`."""
        changes = self._changes(axes)
        if not self._fingers:
            return None
        turns = np.tile(np.eye(3), (len(axes), len(SIDES), FINGERS, FINGER_JOINTS, 1, 1))
        for bone in self._fingers:
            turns[:, *bone.slot] = bone.to_neutral @ _local(changes, bone) @ bone.to_neutral.T
        for side in range(len(SIDES)):
            own = {bone.slot[1] for bone in self._fingers if bone.slot[0] == side} - {0}
            for finger in range(1, FINGERS) if own else ():
                turns[:, side, finger] = turns[:, side, min(own, key=lambda f: abs(f - finger))]
        return turns

    def finger_channels(self, turns: Floats) -> Channels:
        """See `Rig.finger_channels`."""
        skeleton = self._skeleton
        local = np.empty((len(turns), len(self._keyed), 3, 3))
        for column, (bone, slot) in enumerate(self._keyed):
            hand = self.body.roles.index(f"hand.{SIDES[slot[0]]}")
            axes = self._to_neutral[hand] @ skeleton.axes[bone]
            local[:, column] = axes.T @ turns[:, *slot] @ axes
        bones = [skeleton.bones[bone] for bone, _ in self._keyed]
        return rotation_channels([b.name for b in bones], [b.mode for b in bones], local)

    def carrier_of(self, name: str) -> int:
        """The index of the role that a bone hangs from, or failing that is nearest to."""
        skeleton = self._skeleton
        joints = [skeleton.index[bone] for bone in self.bones[: len(self.body.roles)]]
        bone = own = skeleton.index.get(name, NO_BONE)
        while bone != NO_BONE and bone not in joints:
            bone = skeleton.bones[bone].parent
        if bone != NO_BONE:
            return joints.index(bone)
        return int(np.linalg.norm(skeleton.heads[joints] - skeleton.heads[own], axis=1).argmin())

    def _changes(self, axes: Floats) -> Floats:
        """(frames, bones, 3, 3) from model space at rest to the world."""
        if axes.shape[1:] != self._rest.shape:
            raise InputError(f"axes must have the shape (frames, {len(self.bones)}, 3, 3).")
        return np.asarray(axes @ self._rest.swapaxes(1, 2))

    def _curl(self, changes: Floats) -> Floats:
        """The curl that fits the fingers' angles about their hinges best; 1 without fingers."""
        fitted, weights = np.zeros((len(changes), len(SIDES))), np.zeros(len(SIDES))
        for bone in self._fingers:
            turn, axis, gain = _local(changes, bone), bone.driver.axis, bone.driver.gain
            sines = (turn - turn.swapaxes(1, 2))[:, [2, 0, 1], [1, 2, 0]] @ axis
            cosines = np.trace(turn, axis1=1, axis2=2) - turn @ axis @ axis
            fitted[:, bone.slot[0]] += gain * np.arctan2(sines, cosines)
            weights[bone.slot[0]] += gain**2
        return np.divide(fitted, weights, out=np.ones_like(fitted), where=weights > 0)


def heading_of_pelvis(pelvis: Floats) -> Floats:
    """(frames,) unwrapped radians about Z, from (frames, 3, 3). Bowing leaves it unchanged."""
    return np.unwrap(np.arctan2(pelvis[:, 1, 0], pelvis[:, 0, 0]))


def _local(changes: Floats, bone: _FingerBone) -> Floats:
    return np.asarray(changes[:, bone.parent_row].swapaxes(1, 2) @ changes[:, bone.row])


def _aims(body: Body) -> dict[str, tuple[str, str]]:
    """For each role that has them, the two joints whose line its segment carries."""
    carriers = list(body.parents.values())
    aims = {p: (p, role) for role, p in body.parents.items() if p and carriers.count(p) == 1}
    return {
        role: (start, end)
        for role, (start, end) in (aims | {"hips": ("thigh.R", "thigh.L")}).items()
        if length(body.joints[end] - body.joints[start]) > _SHORTEST_AIMED * body.leg
    }
