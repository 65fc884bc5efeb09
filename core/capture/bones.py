"""A Capture from the evaluated bones of any skeleton that can be mapped."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats
from ..body import SIDES
from ..errors import InputError
from ..math.vectors import nearest_axis
from ..pose import Pose
from ..rig.adapter import RigAdapter
from ..rig.build import build_rig
from ..rig.channels import Channels
from ..rig.rig import Rig
from ..rig.skeleton import Skeleton, Skin
from .analysis import analyse
from .calibration import hinge_errors, upright
from .record import Capture

_MOST_MISS = 0.06
"""In legs: how far from its bone a joint may usually be, if the rest pose is a true one."""
_MOST_KNEE_ROLL = np.radians(60)
"""Knees that bend further from backwards than this were misread from the rest pose."""


@dataclass(frozen=True, eq=False)
class BoneTracks:
    """Every bone of a skeleton on every frame, in the world."""

    name: str
    skeleton: Skeleton
    heads: Floats
    """(frames, bones, 3)"""
    axes: Floats
    """(frames, bones, 3, 3) unit axes as columns."""
    fps: float

    def of(self, adapter: RigAdapter) -> tuple[Floats, Floats]:
        """The heads and axes that it reads."""
        rows = [self.skeleton.index[bone] for bone in adapter.pose_bones]
        return self.heads[:, rows], self.axes[:, rows]


def from_rig(tracks: BoneTracks, rig: Rig, extras: Channels | None = None) -> Capture:
    """Through a rig that was measured on its skin, so that its soles and hinges are trusted."""
    return _capture(tracks, rig, extras, calibrate=False)


def from_skeleton(
    tracks: BoneTracks,
    rig: Rig | None = None,
    roles: Mapping[str, str] | None = None,
    extras: Channels | None = None,
) -> Capture:
    """Without a skin. `rig` is that of the rest pose, if it could be mapped.

    A BVH's rest pose may be no pose at all, with every bone along one axis. Where it does not fit
    the motion, the frame that is nearest to standing takes its place.
    """
    if rig is None or not _fits(tracks, rig):
        rig = _standing_rig(tracks, roles)
    return _capture(tracks, rig, extras, calibrate=True)


def _capture(tracks: BoneTracks, rig: Rig, extras: Channels | None, calibrate: bool) -> Capture:
    pose = upright(_read(tracks, rig), rig.frame[2])
    fingers = rig.read_fingers(tracks.of(rig)[1])
    return analyse(tracks.name, pose, tracks.fps, fingers, extras, calibrate)


def _read(tracks: BoneTracks, adapter: RigAdapter) -> Pose:
    """At the size that the clip plays at, which keys on a scale may change."""
    heads, axes = tracks.of(adapter)
    body = adapter.body
    legs = [[body.roles.index(f"{p}.{s}") for p in ("thigh", "shin", "foot")] for s in SIDES]
    leg = np.median(np.linalg.norm(np.diff(heads[:, legs], axis=2), axis=3).sum(axis=(1, 2))) / 2
    if not leg > 0:
        raise InputError(f"The clip '{tracks.name}' scales its skeleton to nothing. Remove that.")
    return adapter.read(heads * (body.leg / leg), axes)


def _fits(tracks: BoneTracks, rig: Rig) -> bool:
    pose, (heads, _) = _read(tracks, rig), tracks.of(rig)
    body, at = rig.body, pose.positions()
    joints = np.stack([at[role] for role in body.roles[1:]], axis=1)
    bones = heads[:, 1 : len(body.roles)]
    joints, bones = (one - one.mean(axis=1, keepdims=True) for one in (joints, bones))
    bones = bones * np.linalg.norm(joints) / np.linalg.norm(bones)
    misses = np.median(np.linalg.norm(joints - bones, axis=2), axis=0)
    knees = [abs(error) for role, error in hinge_errors(pose).items() if role.startswith("thigh")]
    return bool(misses.max() < _MOST_MISS * body.leg and max(knees, default=0) < _MOST_KNEE_ROLL)


def _standing_rig(tracks: BoneTracks, roles: Mapping[str, str] | None) -> Rig:
    errors = []
    for frame in _likely_frames(tracks):
        try:
            rig = _rig_at(tracks, frame, roles)
        except InputError as error:
            errors.append(error)
            continue
        with suppress(InputError):
            rig = _rig_at(tracks, _straightest(_read(tracks, rig)), rig.roles)
        if _fits(tracks, rig):
            return rig
    problems = errors[0].problems if errors else ("Its knees or joints do not move as a person's.",)
    raise InputError(*(f"The skeleton of the clip '{tracks.name}': {p}" for p in problems))


def _likely_frames(tracks: BoneTracks) -> Iterator[int]:
    """The first, which is often a T-pose, the tallest, and a few more."""
    heights = np.ptp(tracks.heads[..., 2], axis=1)
    spaced = np.linspace(0, len(heights) - 1, 4).astype(int).tolist()
    return iter(dict.fromkeys([0, int(heights.argmax()), *spaced]))


def _straightest(pose: Pose) -> int:
    """The frame on which the head is highest above feet that are together."""
    at = pose.positions()
    lines = np.stack([at["head"] - at[f"foot.{side}"] for side in SIDES])
    up = nearest_axis(lines.mean(axis=(0, 1)))
    apart = np.linalg.norm(at["foot.L"] - at["foot.R"], axis=1)
    return int(((lines @ up).min(axis=0) - 0.1 * apart).argmax())


def _rig_at(tracks: BoneTracks, frame: int, roles: Mapping[str, str] | None) -> Rig:
    skeleton, heads, axes = tracks.skeleton, tracks.heads[frame], tracks.axes[frame]
    lengths = np.linalg.norm(skeleton.tails - skeleton.heads, axis=1, keepdims=True)
    posed = replace(skeleton, heads=heads, tails=heads + axes[:, :, 1] * lengths, axes=axes)
    return build_rig(posed, Skin.bare(len(heads)), roles)
