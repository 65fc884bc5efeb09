"""What a crowd is asked to be, and where."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Mask, Point

MOST_PEOPLE = 1000
SPEEDS = (0.2, 6.0)
"""The least and most mean speed, in m/s."""
SIDES = ("right", "left")
MIX = ("sitting", "talking", "queuing", "together", "phoning", "bags")


@dataclass(frozen=True)
class Crowd:
    """How many people there are and how they behave, in the units of a job."""

    count: int = 20
    seed: int = 0
    presets: tuple[str, ...] = ()
    """Styles to draw from; by default everyone starts from the default one."""
    speed: float | None = None
    """Mean walking speed in m/s; by default each person's style and size decide."""
    variety: float = 0.5
    """0 to 1: how far people differ in speed and manner."""
    pauses: float = 0.35
    """The chance of stopping to look about on each route."""
    change_storey: float = 0.2
    """The chance that a route within the area leads to another storey."""
    keep: str = "right"
    """The side that people keep to."""
    sitting: float = 0.0
    talking: float = 0.0
    queuing: float = 0.0
    together: float = 0.0
    """Shares of the people who sit, stand talking, queue, and walk in twos and threes."""
    phoning: float = 0.0
    bags: float = 0.0
    """Shares of those who are free to."""
    talk_clip: str | None = None
    phone_clip: str | None = None
    """As in a Play beat, in place of the built-in gestures."""


@dataclass(frozen=True, eq=False)
class Area:
    """An upright box in the scene, which may be turned about Z."""

    middle: Floats
    half: Floats
    """(3,) half of its size along its own axes."""
    turn: float = 0.0
    """Radians."""

    @staticmethod
    def between(one: Point | Floats, other: Point | Floats) -> "Area":
        """The box with two opposite corners."""
        corners = np.array([one, other], float)
        return Area(corners.mean(axis=0), np.ptp(corners, axis=0) / 2)

    @property
    def bounds(self) -> Floats:
        """(2, 3) lowest and highest corner of a box round it that is square to the world."""
        (x, y, z), cos, sin = self.half, abs(np.cos(self.turn)), abs(np.sin(self.turn))
        reach = np.array([cos * x + sin * y, sin * x + cos * y, z])
        return np.array([self.middle - reach, self.middle + reach])

    def covers(self, places: Floats) -> Mask:
        """Whether x + iy places are inside it, seen from above."""
        own = (places - complex(*self.middle[:2])) * np.exp(-1j * self.turn)
        return np.asarray((np.abs(own.real) <= self.half[0]) & (np.abs(own.imag) <= self.half[1]))


@dataclass(frozen=True, eq=False)
class View:
    """A camera on one frame."""

    matrix: Floats
    """(4, 4) of its object, which looks along its -Z."""
    projection: Floats


@dataclass(frozen=True)
class Site:
    """Where people go. With nothing given, it is all of the ground."""

    area: Area | None = None
    entrances: tuple[Point, ...] = ()
    exits: tuple[Point, ...] = ()
    """With only entrances or only exits, each serves as both."""
    seats: tuple[str, ...] = ()
    """Objects of the ground to sit on; by default whatever is shaped like a chair or a bench."""
    desks: tuple[Area, ...] = ()
    sights: tuple[Point, ...] = ()
    views: tuple[View, ...] = ()
    """A camera at some moments. People keep to what it sees."""
