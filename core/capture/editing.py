"""Trim, resample, loop and mirror a Capture. Each gives a new one that starts at the origin."""

from dataclasses import replace

import numpy as np

from ..arrays import Floats, Ints
from ..errors import InputError
from ..math.interpolation import hermite, smoothstep
from ..math.quaternions import continuous, from_quaternions, to_quaternions
from ..math.rotations import about
from ..math.vectors import Z, unit
from ..pose import Pose
from ..rig.roles import opposite
from .analysis import check_length
from .contacts import find_contacts
from .poses import frames_of, from_origin, repeated, with_context
from .record import Capture

_SEAM_SECONDS = 0.5
"""The end of a clip that is no cycle is blended into its start over this long."""
_ROUNDING = 1e-6
"""Frames."""
_FLIP = np.array([-1.0, 1, 1])


def trimmed(capture: Capture, start: float = 0.0, end: float | None = None) -> Capture:
    """From `start` to `end` seconds, to the nearest frames. An end past the clip's is its end."""
    end = capture.duration if end is None else min(end, capture.duration)
    if not (0 <= start < end and round(start * capture.fps) < round(end * capture.fps)):
        raise InputError(
            f"Nothing of the clip '{capture.name}' lies from {start:g} to {end:g} s. "
            f"Give a start and a later end between 0 and {capture.duration:.3g} s."
        )
    kept = np.arange(round(start * capture.fps), round(end * capture.fps) + 1)
    part = _reindexed(capture, from_origin(frames_of(capture.pose, kept)), kept)
    return replace(part, cyclic=capture.cyclic and len(kept) == capture.frames)


def resampled(capture: Capture, fps: float) -> Capture:
    """At another frame rate, by cubics. A cycle is stretched by up to half a frame to close."""
    steps = capture.duration * fps
    check_length(capture.name, max(steps + 1, 2), fps)
    if capture.cyclic or steps < 1:
        at = np.linspace(0, capture.frames - 1, max(1, round(steps)) + 1)
    else:
        at = np.arange(int(steps + _ROUNDING) + 1) * (capture.fps / fps)
    pose, own = with_context(capture.pose, capture.cyclic)
    inside = at + (own.start or 0)
    hips, curl, root, heading = (
        _cubic(curve, inside) for curve in (pose.hips, pose.finger_curl, pose.root, pose.heading)
    )
    extras = capture.extras
    return replace(
        capture,
        pose=Pose(pose.body, hips, _cubic_turns(pose.rotations, inside), curl, root, heading),
        fps=fps,
        contacts=capture.contacts[at.round().astype(int)],
        fingers=None if capture.fingers is None else _cubic_turns(capture.fingers, at),
        extras=extras and replace(extras, values=_cubic(extras.values.T, at, 0.0).T),
    )


def looped(capture: Capture, count: int) -> Capture:
    """`count` times over, travelling on. A clip that is no cycle is first blended into one."""
    if count < 1:
        raise InputError(f"The clip '{capture.name}' cannot play {count} times. Give 1 or more.")
    period = capture.frames - 1
    check_length(capture.name, count * period + 1, capture.fps)
    cycle = capture if capture.cyclic else _blended_to_cycle(capture)
    kept = np.append(np.tile(np.arange(period), count), period)
    return _reindexed(cycle, repeated(cycle.pose, count), kept)


def mirrored(capture: Capture) -> Capture:
    """Left for right. Bones without a role have no known counterparts, and are left out."""
    pose, body, flip = capture.pose, capture.body, np.outer(_FLIP, _FLIP)
    joints = {opposite(role): at * _FLIP for role, at in body.joints.items()}
    other = replace(body, joints=joints, ankle_height=body.ankle_height[::-1])
    rotations = pose.rotations[:, [body.roles.index(opposite(role)) for role in other.roles]]
    hips, root, curl = pose.hips * _FLIP, pose.root * _FLIP, pose.finger_curl[:, ::-1]
    lost = f"The clip '{capture.name}' is mirrored, so only the body and the fingers play."
    return replace(
        capture,
        pose=Pose(other, hips, rotations * flip, curl, root, -pose.heading),
        contacts=capture.contacts[:, ::-1],
        fingers=None if capture.fingers is None else capture.fingers[:, ::-1] * flip,
        extras=None,
        warnings=capture.warnings + (lost,) * (capture.extras is not None),
    )


def _reindexed(capture: Capture, pose: Pose, frames: Ints) -> Capture:
    extras = capture.extras
    return replace(
        capture,
        pose=pose,
        contacts=capture.contacts[frames],
        fingers=None if capture.fingers is None else capture.fingers[frames],
        extras=extras and replace(extras, values=extras.values[:, frames]),
    )


def _blended_to_cycle(capture: Capture) -> Capture:
    """The difference between its first and last pose grows in over its last frames."""
    pose, last = capture.pose, capture.frames - 1
    frames = np.arange(last + 1.0)
    share = smoothstep(frames, max(0.0, last - _SEAM_SECONDS * capture.fps), last)

    def closed(curves: Floats) -> Floats:
        return np.asarray(curves + np.multiply.outer(share, curves[0] - curves[-1]))

    def closed_turns(turns: Floats) -> Floats:
        gap = continuous(to_quaternions(turns[-1].swapaxes(-1, -2) @ turns[0])[..., None, :])
        part = np.multiply.outer(share, gap[..., 0, :] - [1, 0, 0, 0]) + np.array([1, 0, 0, 0])
        return np.asarray(turns @ from_quaternions(unit(part)))

    facing = about(Z, pose.heading)
    sway = closed(np.einsum("fji,fj->fi", facing, pose.hips - pose.root))
    pose = replace(
        pose,
        hips=pose.root + np.einsum("fij,fj->fi", facing, sway),
        rotations=facing[:, None] @ closed_turns(facing[:, None].swapaxes(2, 3) @ pose.rotations),
        finger_curl=closed(pose.finger_curl),
    )
    around, own = with_context(pose, True)
    extras = capture.extras
    return replace(
        capture,
        pose=pose,
        contacts=find_contacts(around, capture.fps)[own],
        fingers=None if capture.fingers is None else closed_turns(capture.fingers),
        cyclic=True,
        extras=extras and replace(extras, values=closed(extras.values.T).T),
    )


def _cubic(curves: Floats, at: Floats, bend: float = 1.0) -> Floats:
    """(frames, ...) at fractional frames: Catmull-Rom, or with no `bend` straight lines."""
    first = np.minimum(at.astype(int), len(curves) - 2)
    share = (at - first).reshape(-1, *[1] * (curves.ndim - 1))
    start, end, slopes = curves[first], curves[first + 1], np.gradient(curves, axis=0)
    leaving, arriving = (bend * slopes[i] + (1 - bend) * (end - start) for i in (first, first + 1))
    return np.asarray(hermite(share, start, leaving, end, arriving))


def _cubic_turns(turns: Floats, at: Floats) -> Floats:
    quaternions = np.moveaxis(continuous(np.moveaxis(to_quaternions(turns), 0, -2)), -2, 0)
    return from_quaternions(unit(_cubic(quaternions, at)))
