"""From a clip to the one stride that stands for it."""

import numpy as np

from ..arrays import Floats
from ..capture.editing import looped
from ..capture.record import Capture
from ..motion.data.kinematics import SIGNS
from ..styles.stride import ENTRIES, Stride, read_stride, resampled
from .contacts import contacts_of
from .cycles import MeanStride, mean_stride, shifted

_LOOPS = 4
"""A cycle is repeated, so that whole strides can be cut wherever it starts."""
_LONGEST_LOOPED = 400
_MOST_COLLAR = np.radians(8)
"""Skeletons differ in how their collarbones lie at rest, so little of that is kept."""


def clip_stride(clip: Capture) -> MeanStride:
    """Raises InputError for a clip with no steady stride."""
    if clip.cyclic and clip.frames < _LONGEST_LOOPED:
        clip = looped(clip, _LOOPS)
    down = clip.contacts.any(axis=2).T.astype(float)
    return mean_stride(clip.name, clip.pose, clip.fps, {"down": down})


def recorded(name: str, mean: MeanStride, gait: str) -> Stride:
    """As a style holds it: from a left landing, with each curve's few harmonics."""
    feet = left, right = contacts_of(name, mean)
    curves = {key: shifted(curve, left.landing) for key, curve in mean.curves.items()}
    planted = curves["down"] * (curves["down"] >= curves["down"].max(axis=1, keepdims=True) / 2)
    curves["toe_out"] = SIGNS * np.average(curves["foot_yaw"], 1, planted)[:, None]
    curves["knee_out"] = SIGNS * curves["knee_yaw"]
    for key in ("collar_forward", "collar_drop"):
        held = curves[key].mean(axis=1, keepdims=True)
        curves[key] += _MOST_COLLAR * np.tanh(held / (3 * _MOST_COLLAR)) - held
    numbers = {
        "speed": [[mean.speed]],
        "seconds": [[mean.seconds]],
        "right_landing": [[right.landing - left.landing]],
        "duty": [[foot.lift - foot.landing] for foot in feet],
        "hop_at": [[foot.hop[0] - foot.landing if foot.hop else 0.0] for foot in feet],
        "hop_duty": [[foot.hop[1] - foot.hop[0] if foot.hop else 0.0] for foot in feet],
    }
    values: dict[str, Floats] = {}
    for key, entry in ENTRIES.items():
        value = np.array(numbers[key]) if key in numbers else curves[key]
        value = resampled(value, entry.samples or 1)
        values[key] = (np.degrees(value) if entry.is_angle else value).clip(entry.low, entry.high)
    # Rounded as in its file, so that a clip and the file made of it give the same motion.
    return read_stride(Stride(gait, values).document())
