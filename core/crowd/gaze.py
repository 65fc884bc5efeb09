"""What a person looks at: the way ahead, glances in passing, and a look round in a pause."""

import numpy as np

from ..arrays import Floats
from ..math.filters import smooth
from ..math.planar import from_planar, to_planar
from .environment import CrowdEnvironment
from .people import Person, Rng
from .timed_path import TimedPath

_FAR = 5.0
"""Metres to what is looked at."""


def gaze_of(
    path: TimedPath, at: Floats, places: Floats, person: Person, env: CrowdEnvironment, rng: Rng
) -> Floats:
    """(frames, 3) in the planner's space, given the cell and the place on each frame."""
    cells, walked = np.arange(len(path)), np.cumsum(path.stride)
    here = np.interp(at, cells, walked)
    ahead = -1j * np.interp(here + 0.4, walked, path.left)
    pausing = np.gradient(here) * env.rate < 0.05
    stairs = smooth(np.interp(here + 0.8, walked, path.stairs), round(0.5 * env.rate))
    yaw, pitch = _glances(pausing, env.rate, rng) * (1 - stairs)
    # On stairs, people watch the treads.
    falling = np.interp(here + 1.0, walked, path.floor) < places[:, 2]
    pitch -= 0.05 + stairs * smooth(np.where(falling, 0.4, 0.1), round(0.5 * env.rate))
    eyes = places[:, 2] + 0.93 * person.body.height / env.space.units
    return from_planar(
        to_planar(places) + _FAR * np.exp(1j * (np.angle(ahead) + yaw)), eyes + _FAR * np.tan(pitch)
    )


def _glances(pausing: Floats, rate: float, rng: Rng) -> Floats:
    """(2, frames) radians to the left and upwards."""
    angles = np.zeros((2, len(pausing)))
    frame, side, due = 0, rng.choice((-1, 1)), rng.between(0, 9) * rate
    while frame < len(pausing):
        length = 1
        if pausing[frame] or frame >= due:
            length, side = round(rng.between(0.9, 1.7) * rate) + 1, -side
            reach = 1.1 if pausing[frame] else 0.7
            angles[0, frame : frame + length] = side * reach * rng.between(0.4, 1)
            angles[1, frame : frame + length] = reach * rng.between(-0.1, 0.3)
            due = frame + rng.between(4, 10) * rate
        frame += length
    return np.array([smooth(angle, round(0.4 * rate)) for angle in angles])
