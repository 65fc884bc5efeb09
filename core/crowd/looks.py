"""What a person looks at: the way ahead, glances in passing, and a look round in a pause."""

import numpy as np

from ..arrays import Floats
from ..motion.signals import smooth
from ..motion.space import flat, raised
from .people import Dice, Person
from .venue import Venue
from .ways import Way

_FAR = 5.0
"""Metres to what is looked at."""


def gaze_of(
    way: Way, at: Floats, places: Floats, person: Person, venue: Venue, dice: Dice
) -> Floats:
    """(frames, 3) in the planner's space, given the cell and the place on each frame."""
    cells, walked = np.arange(len(way)), np.cumsum(way.stride)
    here = np.interp(at, cells, walked)
    ahead = -1j * np.interp(here + 0.4, walked, way.left)
    pausing = np.gradient(here) * venue.rate < 0.05
    stairs = smooth(np.interp(here + 0.8, walked, way.stairs), round(0.5 * venue.rate))
    yaw, pitch = _glances(pausing, venue.rate, dice) * (1 - stairs)
    # On stairs, people watch the treads.
    falling = np.interp(here + 1.0, walked, way.floor) < places[:, 2]
    pitch -= 0.05 + stairs * smooth(np.where(falling, 0.4, 0.1), round(0.5 * venue.rate))
    eyes = places[:, 2] + 0.93 * person.body.height / venue.space.units
    return raised(
        flat(places) + _FAR * np.exp(1j * (np.angle(ahead) + yaw)), eyes + _FAR * np.tan(pitch)
    )


def _glances(pausing: Floats, rate: float, dice: Dice) -> Floats:
    """(2, frames) radians to the left and upwards."""
    angles = np.zeros((2, len(pausing)))
    frame, side, due = 0, dice.choice((-1, 1)), dice.between(0, 9) * rate
    while frame < len(pausing):
        length = 1
        if pausing[frame] or frame >= due:
            length, side = round(dice.between(0.9, 1.7) * rate) + 1, -side
            reach = 1.1 if pausing[frame] else 0.7
            angles[0, frame : frame + length] = side * reach * dice.between(0.4, 1)
            angles[1, frame : frame + length] = reach * dice.between(-0.1, 0.3)
            due = frame + dice.between(4, 10) * rate
        frame += length
    return np.array([smooth(angle, round(0.4 * rate)) for angle in angles])
