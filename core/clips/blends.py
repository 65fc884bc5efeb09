"""The clip halfway between two, with its feet put right.

An engine blends the bones' rotations, which leaves a leg longer than the mean of its two reaches.
That error grows with the square of the poses' difference, so a clip between them quarters it.
"""

from dataclasses import replace

import numpy as np

from ..arrays import Floats
from ..body import SIDES
from ..math.interpolation import lerp
from ..math.rotations import orthonormal
from .clip import Clip, instep_of, with_ankles

_SOONER, _RAISED = 0.08, 0.024
"""Next to an idle, the error is worst as a foot leaves. It leaves sooner by this share of the
stride, and is this many legs higher."""
_RAISING = (0, 0.04, 0.2, 0.3), (0, 1, 1, 0)


def halfway(one: Clip, other: Clip) -> Clip:
    """Of two loops, at the same shares of their lengths. One without steps holds its first pose."""
    stepping = [clip for clip in (one, other) if clip.events] or [one, other]
    frames = round(np.mean([clip.frames for clip in stepping]))
    body, shares = one.pose.body, np.linspace(0, 1, frames + 1)

    def mean(own: Floats, theirs: Floats) -> Floats:
        pairs = zip((own, theirs), (one, other), strict=True)
        return np.asarray(sum(_at(it, shares * (clip in stepping)) for it, clip in pairs) / 2)

    pose = replace(
        one.pose,
        hips=mean(one.pose.hips, other.pose.hips),
        rotations=orthonormal(mean(one.pose.rotations, other.pose.rotations)),
        finger_curl=mean(one.pose.finger_curl, other.pose.finger_curl),
        root=np.zeros((frames + 1, 3)),
        heading=np.zeros(frames + 1),
    )
    joints, ankles = (one.pose.positions(), other.pose.positions()), {}
    for side, height in zip(SIDES, body.ankle_height, strict=True):
        foot, sole = f"foot.{side}", np.array([instep_of(body, side), [0, body.heel, -height]])
        points = [
            at[foot][:, None] + sole @ clip.pose.rotation(foot).swapaxes(1, 2)
            for at, clip in zip(joints, (one, other), strict=True)
        ]
        asked = mean(*points) - sole @ pose.rotation(foot).swapaxes(1, 2)
        # Whichever of the ball and the heel asks for the higher ankle is the one on the ground.
        ankles[side] = np.column_stack([asked[:, 0, :2], asked[..., 2].max(axis=1)])
    briefest = min(stepping, key=lambda clip: clip.contacts().mean())
    events = [it._replace(frame=it.frame * frames / briefest.frames) for it in briefest.events]
    for index, event in enumerate(events):
        if event.kind == "foot_up" and event.side and len(stepping) == 1:
            events[index] = event._replace(frame=max(event.frame - _SOONER * frames, 0.01))
            since = (shares - events[index].frame / frames) % 1
            ankles[event.side][:, 2] += body.leg * _RAISED * np.interp(since, *_RAISING)
    pose, events = with_ankles(pose, ankles), sorted(events, key=lambda event: event.frame)
    root = mean(one.root, other.root)
    metres = max(stepping, key=lambda clip: clip.speed)
    pace = (
        np.linalg.norm(root[-1])
        / frames
        / (np.linalg.norm(metres.root[-1]) / metres.frames + 1e-30)
    )
    heading = mean(one.heading, other.heading)
    direction = float(np.degrees(np.arctan2(root[-1, 0], -root[-1, 1])).round(3)) if pace else None
    return Clip(pose, root, heading, True, tuple(events), float(metres.speed * pace), direction)


def _at(values: Floats, shares: Floats) -> Floats:
    """Rows at shares of the way through them."""
    rows = shares * (len(values) - 1)
    below = np.minimum(rows.astype(int), len(values) - 2)
    weights = (rows - below).reshape(-1, *[1] * (values.ndim - 1))
    return np.asarray(lerp(values[below], values[below + 1], weights))
