"""Values on each frame of a clip, for a game's animation graph."""

import numpy as np

from ..arrays import Floats
from ..math.planar import to_planar
from .clip import Clip

_AT_REST = 0.25
"""The share of its first speed under which a clip's end counts as a stop."""


def curves_of(clip: Clip, fps: float, unit_scale: float) -> dict[str, Floats]:
    """In metres and seconds over the ground, whether or not the file keeps the root's motion."""
    steps = np.abs(np.diff(to_planar(clip.root))) * unit_scale
    distance = np.append(0, np.cumsum(steps))
    speed = np.gradient(distance) * fps
    if speed[-1] < _AT_REST * speed[0]:
        distance -= distance[-1]  # Distance matching looks a stop up by the way that is left.
    left, right = clip.contacts().T.astype(float)
    return {"contact_l": left, "contact_r": right, "speed": speed, "distance": distance}
