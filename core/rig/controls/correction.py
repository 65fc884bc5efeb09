"""Corrects the keys of controls by what the evaluated rig makes of them."""

from dataclasses import dataclass, replace

import numpy as np

from ...arrays import Floats
from ...body import SIDES
from ...math.quaternions import blend_rotations, continuous, from_quaternions, to_quaternions
from ...math.rotations import about
from ...math.vectors import Z
from ...pose import Pose
from ..bindings import BoneBinding, RestOffset
from ..channels import Channels, Evaluate
from ..retarget import Retarget
from ..roles import part_of
from ..skeleton import NO_BONE, Skeleton

_MOST_PASSES, _SETTLED = 4, 0.01
"""The second is in legs: what is left after a pass that moves no control further is too small."""
_ENDS = ("hips", "foot", "hand")
"""Parts whose controls go wherever it takes to put the deform bones' joints in place."""


@dataclass(frozen=True, eq=False)
class Corrector:
    """Each pass evaluates every frame, so only a rig that needs it has one."""

    skeleton: Skeleton
    retarget: Retarget
    bindings: dict[int, BoneBinding]
    bones: dict[str, int]
    """The deform bone of each role."""

    def corrected(
        self, channels: Channels, pose: Pose, origin: Floats, yaw: float, evaluate: Evaluate
    ) -> Channels:
        """`channels` are the rig's for this pose, with model space at `origin` and `yaw`."""
        retarget, wanted = self.retarget, _Sources(pose, origin, yaw)
        turns, places = retarget.locals(pose, origin, yaw)
        for _ in range(_MOST_PASSES):
            heads, axes = evaluate_frames(channels, evaluate)
            change = self._correct(turns, places, wanted, heads, axes)
            keys = retarget.channels(turns, places)
            names = {self.skeleton.names[bone] for bone in self.bindings}
            rows = [row for row, channel in enumerate(keys.moving) if channel.bone in names]
            channels = channels.merged(
                Channels(tuple(keys.moving[row] for row in rows), keys.values[rows])
            )
            if change < _SETTLED * pose.body.leg:
                break
        return channels

    def _correct(
        self, turns: Floats, places: Floats, wanted: "_Sources", heads: Floats, axes: Floats
    ) -> float:
        """Change the local values in place, and return the largest move of a control."""
        skeleton, retarget, frames = self.skeleton, self.retarget, len(heads)
        errors = {bone: self._error(bone, wanted, heads, axes) for bone in self.bindings}
        errors[NO_BONE] = np.tile(np.eye(3), (frames, 1, 1)), np.zeros((frames, 3))
        largest = 0.0
        for bone, binding in self.bindings.items():
            name, (turn, shift) = skeleton.names[bone], errors[bone]
            # The bones that carry this one are corrected too, and take it along.
            one, other = (errors[b][0] for b in (binding.turned_by[0], binding.turned_by[-1]))
            space = blend_rotations(one, other, np.full(frames, 0.5)) @ axes[:, bone]
            if name in retarget.turned:
                row = retarget.turned.index(name)
                space = space @ from_quaternions(turns[row]).swapaxes(1, 2)
                local = space.swapaxes(1, 2) @ turn @ axes[:, bone]
                turns[row] = continuous(to_quaternions(local)[None])[0]
            if name in retarget.moved:
                carrier = errors[binding.carried_by]
                move: Floats = _applied(turn - carrier[0], heads[:, bone]) + shift - carrier[1]
                own = space @ skeleton.axes[bone].T @ skeleton.location_axes(bone)
                local = _applied(own.swapaxes(1, 2), move) / skeleton.units[bone]
                places[:, retarget.moved.index(name)] += local
                largest = max(largest, float(np.abs(move).max()))
        return largest

    def _error(
        self, bone: int, wanted: "_Sources", heads: Floats, axes: Floats
    ) -> tuple[Floats, Floats]:
        """The (frames, 3, 3) turn and (frames, 3) shift that take a control to where it belongs."""
        rest = self.bindings[bone].rest
        turn, head = wanted.of(rest, self.skeleton.heads[bone])
        turn, now = turn @ self.skeleton.axes[bone] @ axes[:, bone].swapaxes(1, 2), heads[:, bone]
        roles = [f"thigh.{side}" for side in SIDES] if rest.source == "hips" else [rest.source]
        if part_of(rest.source) in _ENDS:
            head = wanted.of(rest, rest.pivot)[1]
            now = heads[:, [self.bones[role] for role in roles]].mean(axis=1)
        return turn, head - _applied(turn, now)


class _Sources:
    """A pose in model space."""

    def __init__(self, pose: Pose, origin: Floats, yaw: float) -> None:
        inward = about(Z, -yaw)
        turns = {role: pose.rotation(role) for role in pose.body.roles}
        self._turns = {r: inward @ t for r, t in (turns | {"root": about(Z, pose.heading)}).items()}
        joints = pose.positions() | {"root": pose.root}
        self._joints = {role: (at - origin) @ inward.T for role, at in joints.items()}

    def of(self, rest: RestOffset, point: Floats) -> tuple[Floats, Floats]:
        """The turn from rest of what follows a role rigidly, and where a point of it goes."""
        turn = self._turns[rest.source] @ rest.turn
        return turn, self._joints[rest.source] + turn @ (point - rest.pivot)


def evaluate_frames(channels: Channels, evaluate: Evaluate) -> tuple[Floats, Floats]:
    """(frames, bones, 3) heads and (frames, bones, 3, 3) axes."""
    posed = [evaluate(replace(channels, values=frame[:, None])) for frame in channels.values.T]
    return np.array([heads for heads, _ in posed]), np.array([axes for _, axes in posed])


def _applied(turns: Floats, vectors: Floats) -> Floats:
    return np.asarray((turns @ vectors[..., None])[..., 0])
