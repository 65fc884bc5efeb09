"""From raw frames to a Capture."""

from dataclasses import replace

import numpy as np

from ..arrays import Floats, Ints, Mask
from ..body import SIDES
from ..errors import InputError
from ..math.filters import smooth
from ..math.rotations import about
from ..math.vectors import Z
from ..pose import Pose
from ..rig.channels import Channels
from .calibration import levelled, with_flat_feet, with_true_hinges
from .contacts import find_contacts, hidden_travel, runs, sole_points
from .limbs import without_flips
from .poses import body_shape, frames_of, from_origin, joined, placed, smoothed, with_context
from .record import Capture

_LIMBS = (("thigh", "foot"), ("upper_arm", "hand"))
MOST_FRAMES = 20_000
_MOST_FPS = 1000
_ROOT_SECONDS = 0.7
"""The radius of the filter that takes the hips' sway out of root and heading."""
_LONGEST_STRIDE = 2.5
"""Seconds. A cycle up to this long is filtered over exactly its own length."""
_SAME_POSE = 0.004
"""In legs: joints this near are in the same place."""
_CUT = 0.25
"""In legs: the least jump of a joint from a calibration pose into the motion."""
_IDLE_FINGERS = np.radians(12)
_LEAST_STEP = 0.12
"""In legs: contacts that differ less in height are on one floor."""


def analyse(
    name: str,
    pose: Pose,
    fps: float,
    fingers: Floats | None = None,
    extras: Channels | None = None,
    calibrate: bool = True,
) -> Capture:
    """Clean a Z-up pose, and find its cycle, travel, contacts and floor.

    `calibrate` takes soles and hinges from the motion, for a body that had no skin to show them.
    """
    check_length(name, len(pose.hips), fps)
    if not (np.isfinite(pose.hips).all() and np.isfinite(pose.rotations).all()):
        raise InputError(f"The clip '{name}' holds values that are not numbers. Export it again.")
    first = _calibration_frames(pose)
    kept = np.arange(first, len(pose.hips))
    pose, cyclic = _closed(frames_of(pose, kept))
    kept = np.resize(kept, len(pose.hips))
    pose, flips = without_flips(with_true_hinges(pose), fps) if calibrate else (pose, 0)
    pose, own = with_context(pose, cyclic)
    travel = hidden_travel(pose, fps)
    pose = pose if travel is None else placed(pose, 0.0, travel)
    # The floor of a cycle that was made on the spot is level by construction.
    pose = levelled(pose, fps) if travel is None else pose
    pose = with_flat_feet(pose, fps) if calibrate else pose
    contacts = find_contacts(pose, fps)
    stride = cyclic and len(kept) < _LONGEST_STRIDE * fps
    pose = _with_root(pose, contacts, len(kept) - 2 if stride else round(_ROOT_SECONDS * fps))
    if fingers is not None and _are_idle(fingers):
        fingers, pose = None, replace(pose, finger_curl=np.ones_like(pose.finger_curl))
    warnings = []
    if flips:
        warnings.append(f"In the clip '{name}', a foot flips over on {flips} frames. It is mended.")
    if not contacts.any():
        warnings.append(f"No foot is ever planted in the clip '{name}', so none can be locked.")
    return Capture(
        name,
        from_origin(frames_of(pose, own)),
        fps,
        contacts[own],
        None if fingers is None else fingers[kept],
        cyclic,
        travel is not None,
        extras and replace(extras, values=extras.values[:, kept]),
        tuple(warnings),
    )


def check_length(name: str, frames: float, fps: float) -> None:
    """Refuse a clip that is too short or too long to read."""
    if not 0 < fps <= _MOST_FPS:
        raise InputError(
            f"The clip '{name}' has {fps:g} frames a second. Give it between 0 and {_MOST_FPS}."
        )
    if frames < 2:
        raise InputError(f"The clip '{name}' is a single pose. Use one of two frames or more.")
    if frames > MOST_FRAMES:
        raise InputError(
            f"The clip '{name}' has {frames:,.0f} frames, and the limit is {MOST_FRAMES:,}. "
            "Cut out the part that you need."
        )


def _are_idle(fingers: Floats) -> bool:
    """Fingers that stay near their flat rest pose were not recorded, and look better relaxed."""
    cosines = (np.trace(fingers, axis1=-2, axis2=-1) - 1) / 2
    return bool(np.ptp(fingers, axis=0).max() < 0.01 and cosines.min() > np.cos(_IDLE_FINGERS))


def _calibration_frames(pose: Pose) -> int:
    """How many frames at the start, two at most, are a T-pose or A-pose cut to the motion."""
    start = frames_of(pose, slice(12))
    jumps = np.linalg.norm(np.diff(body_shape(start), axis=0), axis=2).max(axis=1)
    jumps += np.linalg.norm(np.diff(start.hips, axis=0), axis=1) / pose.body.leg
    at, body = start.positions(), pose.body
    limbs = [(f"{a}.{s}", f"{b}.{s}") for s in SIDES for a, b in _LIMBS]
    straight = all(np.linalg.norm(at[a][0] - at[b][0]) > 0.95 * body.length(a, b) for a, b in limbs)
    for count in (2, 1):
        later = jumps[count:]
        if straight and len(later) > 1 and jumps[count - 1] > max(_CUT, 3 * later.max()):
            return count
    return 0


def _closed(pose: Pose) -> tuple[Pose, bool]:
    """Whether it is a cycle. One that stops a frame short of its first pose gets that frame."""
    if len(pose.hips) < 4:
        return pose, False
    ends: Ints = np.array([0, 1, -2, -1])
    first, second, before, last = body_shape(frames_of(pose, ends))

    def gap(one: Floats, other: Floats) -> float:
        return float(np.linalg.norm(one - other, axis=1).max())

    step = max(gap(first, second), gap(before, last))
    if gap(first, last) < max(_SAME_POSE, 0.2 * step):
        return pose, True
    onward = last + (second - first + last - before) / 2
    # Over all joints, since a hand-keyed knee may turn a corner at the seam.
    misses, steps = (np.linalg.norm(first - end, axis=1).mean() for end in (onward, last))
    if misses > 0.6 * steps:
        return pose, False
    # The step across the seam is taken as the mean of those on either side of it.
    heading, hips = pose.heading[ends], pose.hips[ends]
    yaw = float(heading[3] - heading[0] + (heading[1] - heading[0] + heading[3] - heading[2]) / 2)
    # What is left of a straight cycle's turn is the error of that estimate.
    yaw = yaw if abs(yaw) > np.radians(3) else 0.0
    turn = about(Z, yaw)
    target = hips[3] + (turn @ (hips[1] - hips[0]) + hips[3] - hips[2]) / 2
    shift = target - turn @ hips[0]
    shift[np.abs(shift) < 5 * _SAME_POSE * pose.body.leg] = 0
    return joined(pose, placed(frames_of(pose, slice(1)), yaw, shift)), True


def _with_root(pose: Pose, contacts: Mask, radius: int) -> Pose:
    soles = sole_points(pose)[..., 2].min(axis=2)
    prints = sorted(
        ((start + end) / 2, float(np.median(soles[start:end, side])))
        for side in range(2)
        for start, end in runs(contacts[:, side].any(axis=1))
    )
    times, heights = np.transpose(prints or [(0, soles.min())])
    ground = np.interp(np.arange(len(soles)), times, heights)
    if np.ptp(heights) < _LEAST_STEP * pose.body.leg:
        ground[:] = np.quantile(soles[contacts.any(axis=2)], 0.3) if prints else heights
    # Carrying the pelvis's last swing on past an end would turn the whole clip by degrees.
    heading = smooth(np.pad(pose.heading, radius, "reflect"), radius)[radius : radius + len(soles)]
    root = np.column_stack([smoothed(pose.hips[:, :2], radius), ground])
    return replace(pose, root=root, heading=heading)
