"""Where the goals of the gaze turn the head."""

from typing import NamedTuple

import numpy as np

from ...arrays import Floats
from ...math.filters import smooth
from ...math.interpolation import clamp, smoothstep
from ...math.planar import phasor, to_planar
from ..data.context import Context
from ..data.gait import Gait
from ..data.timeline import Timeline
from .pelvis import Pelvis

_TURNING = 32
"""Ticks in which the head turns to a target, or back."""
_EYES = 0.07
"""Metres from the head's joint up to the eyes."""
_LOST, _BEHIND = (2.0, 2.5), (2.5, 3.1)
"""Radians aside over which a target is let go of, rather than followed over the other shoulder."""
_MOST_YAW, _PITCHES = 1.75, (-0.9, 1.0)


class Look(NamedTuple):
    """Arrays over ticks."""

    yaw: Floats
    """From the heading."""
    pitch: Floats
    """Down from level."""
    weight: Floats


def gaze_of(context: Context, timeline: Timeline, gait: Gait, pelvis: Pelvis) -> Look:
    ticks, joints = gait.ticks, context.body.joints
    yaw, pitch, looking = np.zeros((3, len(ticks)))
    for goal in timeline.goals.gaze:
        if goal.start > ticks[-1] or goal.end + _TURNING < ticks[0]:
            continue
        offset = (
            timeline.base.inward(context.space.along(goal.target, ticks), ticks) - pelvis.position
        )
        offset[:, 2] -= joints["head"][2] - joints["hips"][2] + _EYES
        aside = np.angle(to_planar(offset) * 1j * phasor(-gait.travel.heading))
        held = smoothstep(ticks - goal.start, 0, _TURNING) - smoothstep(
            ticks - goal.end, 0, _TURNING
        )
        weight = held * smooth(1 - smoothstep(np.abs(aside), *_LOST), 20)
        aside = clamp(aside, -_MOST_YAW, _MOST_YAW) * (1 - smoothstep(np.abs(aside), *_BEHIND))
        yaw += weight * smooth(aside, 8)
        pitch += weight * smooth(
            clamp(np.arctan2(-offset[:, 2], np.abs(to_planar(offset))), *_PITCHES), 8
        )
        looking += weight
    return Look(yaw, pitch, clamp(looking))
