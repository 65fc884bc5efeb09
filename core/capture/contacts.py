"""When heels and balls are planted, and the travel of a clip that was made on the spot.

Lengths are in legs and speeds in legs a second, so a clip's units do not matter.
"""

import numpy as np

from ..arrays import Floats, Mask
from ..body import SIDES, Body
from ..pose import Pose
from .poses import smoothed

_NOISE_SECONDS = 0.03
"""The radius of the filter that takes out marker noise."""
_STILL = 0.2
"""A planted point of a clean clip is slower than this."""
_STILL_PER_SPEED = 0.2
"""The share of the hips' speed that is added: a runner's foot never quite stops."""
_STILL_PER_NOISE = 3.0
"""Or this many times the speed that the point stays under for the stillest seventh of the clip."""
_MOST_NOISE = 0.8
_SHORTEST_LIFT = 0.1
_SHORTEST_CONTACT = 0.05
"""Seconds. Shorter ones are noise."""
_MOST_TILT = 0.035
"""How far above the other end of its foot a planted heel or ball may be."""
_RAISED = 0.08
"""A still foot this far above a planted one is held in the air, unless it takes the weight."""
_APEX_SECONDS = 0.12
_APEX_DROP = 0.02
_NEAR_FLOOR = 0.03
_SLOWEST_BELT = 0.12
"""Stance feet that slide slower than this are noise, and not a treadmill."""


def sole_offsets(body: Body) -> Floats:
    """(2, 2, 3) from the left and right ankle to the sole under heel and ball, when neutral."""
    offsets = np.zeros((2, 2, 3))
    for index, side in enumerate(SIDES):
        toe = body.joints.get(f"toe.{side}")
        ball = -body.ball if toe is None else (toe - body.joints[f"foot.{side}"])[1]
        offsets[index, :, 1], offsets[index, :, 2] = (body.heel, ball), -body.ankle_height[index]
    return offsets


def ankles_and_feet(pose: Pose) -> tuple[Floats, Floats]:
    """The (frames, 2, 3) ankles and (frames, 2, 3, 3) rotations of the feet."""
    at, feet = pose.positions(), [f"foot.{side}" for side in SIDES]
    return np.stack([at[f] for f in feet], 1), np.stack([pose.rotation(f) for f in feet], 1)


def sole_points(pose: Pose) -> Floats:
    """(frames, 2, 2, 3): the left and right heel and ball, in the order of `Capture.contacts`."""
    ankles, feet = ankles_and_feet(pose)
    return np.asarray(ankles[:, :, None] + sole_offsets(pose.body) @ feet.swapaxes(2, 3))


def is_still(points: Floats, hips: Floats, leg: float, fps: float) -> Mask:
    """Whether each of (frames, ..., 3) points rests, by a limit that allows for its noise."""
    speeds = _speeds(points / leg, fps)
    pace = smoothed(_speeds(hips / leg, fps), round(0.25 * fps))
    limit = _STILL + _STILL_PER_SPEED * pace.reshape(-1, *[1] * (speeds.ndim - 1))
    noise = np.minimum(_STILL_PER_NOISE * np.quantile(speeds, 1 / 7, axis=0), _MOST_NOISE)
    return np.asarray(speeds < np.maximum(limit, noise))


def find_contacts(pose: Pose, fps: float) -> Mask:
    """(frames, 2, 2). It goes by speed and weight, so the floor may tilt or be a stair."""
    leg, points = pose.body.leg, sole_points(pose)
    heights = points[..., 2] / leg
    lowest = heights.min(axis=2)
    down = is_still(points, pose.hips, leg, fps)
    # A captured foot's rotation is noisier than its ankle's place.
    down |= is_still(ankles_and_feet(pose)[0], pose.hips, leg, fps)[..., None]
    down &= heights < lowest[..., None] + _MOST_TILT
    for flags in down.reshape(len(down), -1).T:
        _debounce(flags, fps)
    planted = down.any(axis=2)
    for side in range(2):
        # Another foot that is lower for all of the time is the one that bears the weight.
        hanging = planted[:, 1 - side] & (lowest[:, side] > lowest[:, 1 - side] + _RAISED)
        for start, end in runs(planted[:, side]):
            if hanging[start:end].all() or _is_apex(lowest[:, side], start, end, fps):
                down[start:end, side] = False
    return np.asarray(down)


def runs(flags: Mask) -> list[tuple[int, int]]:
    """The first frame of each stretch of True, and the frame after its last."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def hidden_travel(pose: Pose, fps: float) -> Floats | None:
    """(frames, 3) to add so that stance feet stand still, if the clip was made on the spot."""
    leg = pose.body.leg
    points = sole_points(pose).reshape(-1, 4, 3) / leg
    slides = np.diff(points[..., :2], axis=0) * fps
    heights = np.maximum(points[1:, :, 2], points[:-1, :, 2])
    heights -= np.quantile(heights.min(axis=1), 0.1)
    frames, lowest = np.arange(len(slides)), heights.argmin(axis=1)
    grounded = heights[frames, lowest] < _NEAR_FLOOR
    belt = np.median(slides[frames, lowest][grounded], axis=0)
    speed = float(np.linalg.norm(belt))
    drift = np.linalg.norm(pose.hips[-1, :2] - pose.hips[0, :2]) / leg * fps / len(slides)
    if speed < _SLOWEST_BELT or drift > 0.25 * speed:
        return None
    # A foot that swings low is near the floor too, but goes the other way.
    misfits = np.linalg.norm(slides - belt, axis=2) / speed
    cost = np.where((heights < 2 * _NEAR_FLOOR) & (misfits < 0.8), heights + 0.05 * misfits, np.inf)
    known = np.isfinite(cost.min(axis=1))
    if known.mean() < 0.2:
        return None
    stance = slides[frames, cost.argmin(axis=1)][known]
    steps = np.stack([np.interp(frames, frames[known], axis) for axis in stance.T], axis=1)
    travel = np.zeros((len(points), 3))
    travel[1:, :2] = -np.cumsum(smoothed(steps, int(_NOISE_SECONDS * fps)), axis=0) * leg / fps
    return travel


def _speeds(points: Floats, fps: float) -> Floats:
    """The slower of the steps to and from each frame, so that a short contact keeps its ends."""
    steps = np.diff(smoothed(points, round(_NOISE_SECONDS * fps)), axis=0)
    speeds = np.linalg.norm(steps, axis=-1) * fps
    padded = np.concatenate([speeds[:1], speeds, speeds[-1:]])
    return np.asarray(np.minimum(padded[:-1], padded[1:]))


def _is_apex(heights: Floats, start: int, end: int, fps: float) -> bool:
    """A foot is briefly still at the top of a jump too, but it is lower before and after."""
    reach = max(1, round(_APEX_SECONDS * fps))
    around = heights[[max(start - reach, 0), min(end - 1 + reach, len(heights) - 1)]]
    return bool(end - start < 2 * reach and around.max() < heights[start:end].max() - _APEX_DROP)


def _debounce(flags: Mask, fps: float) -> None:
    """In place. Stretches that the clip's ends cut short are kept."""
    for value, seconds in ((False, _SHORTEST_LIFT), (True, _SHORTEST_CONTACT)):
        for start, end in runs(flags == value):
            if end - start < seconds * fps and start > 0 and end < len(flags):
                flags[start:end] = not value
