"""Blend a clip's fingers, and the bones that have no role, into a rig's channels."""

import numpy as np

from ..arrays import Floats
from ..math.planar import wrap
from ..pose import Detail
from .channels import AT_REST, Channel, Channels
from .readback import Readback


def with_detail(channels: Channels, detail: Detail, readback: Readback) -> Channels:
    """Outside the clip, a bone that nothing else drives is at rest."""
    played = detail.extras
    if detail.fingers is not None:
        fingers = readback.finger_channels(detail.fingers)
        played = played.merged(fingers) if played else fingers
    if played is None:
        return channels
    weights = detail.weights[:, [readback.carrier_of(c.bone or "") for c in played.moving]].T
    kept = np.flatnonzero(weights.any(axis=1)).tolist()
    moving, values, weights = (
        [played.moving[row] for row in kept],
        played.values[kept],
        weights[kept],
    )
    rows = {channel: row for row, channel in enumerate(channels.moving)}
    result = np.empty((len(moving), channels.values.shape[1]))
    for row, channel in enumerate(moving):
        resting = _resting(channel, played, values[row])
        result[row] = channels.values[rows[channel]] if channel in rows else resting
    under = result[:, detail.frames]
    _on_the_near_side(moving, values, under)
    result[:, detail.frames] = under + (values - under) * weights
    return channels.merged(Channels(tuple(moving), result))


def _resting(channel: Channel, played: Channels, values: Floats) -> float:
    if channel.property in AT_REST:
        return AT_REST[channel.property][channel.component]
    return played.fixed.get(channel, float(values[0]))


def _on_the_near_side(moving: list[Channel], values: Floats, under: Floats) -> None:
    """In place: of the values that mean the same rotation, those that start nearest."""
    quaternions: dict[str | None, list[int]] = {}
    for row, channel in enumerate(moving):
        if channel.property == "rotation_quaternion":
            quaternions.setdefault(channel.bone, []).append(row)
        elif channel.property == "rotation_euler":
            gap = values[row, 0] - under[row, 0]
            values[row] += wrap(gap) - gap
    for rows in quaternions.values():
        if (
            len(rows) == len(AT_REST["rotation_quaternion"])
            and values[rows, 0] @ under[rows, 0] < 0
        ):
            values[rows] *= -1
