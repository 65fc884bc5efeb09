"""Whether a rig's deform bones stay together and follow the solved pose.

The rig is evaluated in three test poses: standing, bent at every joint, and bent again after a
move and a turn. Whatever its design, a sound rig moves rigidly from the second to the third.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints, Mask
from ..body import Body
from ..errors import InputError
from ..math.rotations import about
from ..math.vectors import X, Z
from ..pose import Pose
from ..rig import Rig
from ..rig.controls.driving import COPY_REMEDY
from ..rig.roles import part_of
from ..rig.skeleton import Skeleton, Skin

_BENDS = {"hips": 0.2, "spine": 0.4, "neck": 0.3, "shoulder": 0.4, "thigh": -0.9, "shin": 0.6}
_BENDS |= {"upper_arm": -0.7, "forearm": -1.5, "hand": -1.5}
"""Radians about X of each segment in the bent pose."""
_TURN = 2.4
"""Radians about Z from the second pose to the third."""
_MOST_GAP = 0.1
_MOST_MISS = 0.05
"""In leg lengths: between a bone and the body, and between a joint and its solved place."""
_BLEND = 0.1
"""Further leg lengths for a bone that rightly goes partly with two parts, as a skirt's does."""
_MOST_TWIST = np.radians(45)
_MOST_SKIN = 0.02
"""The share of the skin that may be affected before a warning becomes a refusal."""


@dataclass(frozen=True, eq=False)
class PosedBones:
    """Evaluated bones in each of the test poses, in model space."""

    heads: Floats
    """(poses, bones, 3)."""
    axes: Floats
    """(poses, bones, 3, 3, 3): unit axes of each bone, and of its two ends if it is bendy."""


@dataclass(frozen=True, eq=False)
class BoneErrors:
    """How far each bone is from moving with the body."""

    gaps: Floats
    """(bones,) in leg lengths."""
    twists: Floats
    """(bones,) radians."""

    @property
    def faulty(self) -> Mask:
        """(bones,): whether the error would show."""
        return np.asarray((self.gaps > _MOST_GAP) | (self.twists > _MOST_TWIST))


def trial_poses(body: Body) -> Pose:
    """The three test poses, as frames."""
    bends = np.array([_BENDS.get(part_of(role), 0.0) for role in body.roles])
    heading = np.array([0, 0, _TURN])
    rotations = about(Z, heading)[:, None] @ about(X, np.outer([0, 1, 1], bends))
    root = np.outer([0, 0, 1], [2, -3, 0.5]) * body.leg
    hips = root + np.outer([0.98, 0.72, 0.72], body.joints["hips"])
    return Pose(body, hips, rotations, np.zeros((3, 2)), root, heading)


def bone_errors(skeleton: Skeleton, rig: Rig, posed: PosedBones) -> BoneErrors:
    """Measured against the evaluated mapped bones, so a body that is whole but misplaced passes."""
    heads, axes = posed.heads, posed.axes
    mapped = np.array([skeleton.index[rig.roles[role]] for role in rig.body.roles])

    def gaps(before: int, carriers: Ints) -> Floats:
        turns = axes[before + 1, carriers, 0] @ axes[before, carriers, 0].swapaxes(1, 2)
        carried = (heads[before] - heads[before, carriers, None]) @ turns.swapaxes(1, 2)
        apart = carried + heads[before + 1, carriers, None] - heads[before + 1]
        return np.asarray(np.linalg.norm(apart, axis=2).min(axis=0))

    # Bending, a bone may go with any part of the body. Travelling, all go with the hips.
    apart = np.maximum(gaps(0, mapped) - _BLEND * rig.body.leg, gaps(1, mapped[:1]))
    turns = axes[2] @ axes[1].swapaxes(2, 3)
    traces = (turns * turns[mapped[0], 0]).sum(axis=(2, 3)).min(axis=1)
    return BoneErrors(apart / rig.body.leg, np.arccos(np.clip((traces - 1) / 2, -1, 1)))


def check_skin(skeleton: Skeleton, skin: Skin, errors: BoneErrors, leg: float) -> list[str]:
    """Warn of a little skin that tears or twists, and raise InputError for more.

    `leg` is the leg's length in metres.
    """
    faulty = errors.faulty & skin.weighted
    if not faulty.any():
        return []
    owned = np.bincount(skin.owners, minlength=len(faulty)) * faulty
    worst = [bone for bone in np.argsort(-owned, kind="stable").tolist() if faulty[bone]]
    names = ", ".join(f"'{skeleton.names[bone]}'" for bone in worst[:3])
    names += f" and {len(worst) - 3} more" if len(worst) > 3 else ""
    gap, twist = errors.gaps[faulty].max(), np.degrees(errors.twists[faulty].max())
    fault = f"tears by {gap * leg:.2g} m" if gap > _MOST_GAP else f"twists by {twist:.0f}°"
    found = f"In a test pose the skin {fault}, at the bone{'s' * (len(worst) > 1)} {names}."
    if owned.sum() <= _MOST_SKIN * len(skin.owners):
        return [
            (
                f"{found} Parent what is left behind, and any bone that it is constrained to, to "
                "the body."
            )
        ]
    if any(bone.constraints for bone in skeleton.bones):
        raise InputError(
            f"{found} Constraints tie it to bones that no control of the body moves. Check the "
            f"controls in the Rig panel, or {COPY_REMEDY}."
        )
    raise InputError(
        f"{found} Check the mapping in the Rig panel or the job's `roles`, or parent what is "
        "left behind to the body."
    )


def check_joints(skeleton: Skeleton, rig: Rig, posed: PosedBones, leg: float) -> list[str]:
    """Warn if a mapped bone does not reach its solved place. `leg` is in metres."""
    if rig.controls:
        return []  # Its own trial allowed for what the rig adds, such as an automatic shoulder.
    for role, wanted in trial_poses(rig.body).positions().items():
        name = rig.roles[role]
        miss = np.linalg.norm(posed.heads[:, skeleton.index[name]] - wanted, axis=1).max()
        # The solved hips are the middle of the hip joints, which is no bone's head.
        if role != "hips" and miss > _MOST_MISS * rig.body.leg:
            text = (
                f"In a test pose the bone '{name}' is {miss / rig.body.leg * leg:.2g} m from where "
                "the motion puts it. Remove the constraint or driver that holds it or its parents."
            )
            return [text]
    return []
