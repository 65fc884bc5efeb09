"""One stay on a seat, from the first bend of the knees until the body is upright again.

Times are ticks and points are in the solver's space. The durations and shapes follow recorded
people (CMU database).
"""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ...arrays import Floats
from ...math.interpolation import smootherstep

LOWERING, RISING = 88, 72
"""Ticks in which the hips go down onto a seat, and up from it."""
TOUCHING, LEAVING = 0.88, 0.14
"""The shares of those at which the seat takes the weight, and gives it up."""
NEVER = 1e9
"""The tick on which a sitting ends that no beat has ended yet."""


class FootRest(NamedTuple):
    """Where a seated foot is. Two of them blend field by field."""

    x: float
    y: float
    z: float
    """Of the sole under the ball."""
    yaw: float
    pitch: float = 0.0
    """Toes up."""
    hangs: float = 0.0
    moved: float = 1.0
    """0 on the footprint that the character stood on."""


class Station(NamedTuple):
    """A place on the seat: where the body lands, where it rests, or one that it shifts through."""

    hips: Floats
    heading: float
    feet: tuple[FootRest, FootRest]


class Shift(NamedTuple):
    """A slide or a swivel from one station to the next."""

    start: float
    end: float
    before: Station
    after: Station


@dataclass(eq=False)
class Sitting:
    start: float
    """When the hips begin to go down."""
    stations: list[Station]
    """From the one that it lands on to the one that it rests on."""
    point: Floats
    """On the seat, under the hips."""
    bow: float
    """Radians that the trunk leans forward at most, to keep the weight over the feet."""
    side: float
    """1 to glance at the seat over the left shoulder, and -1 over the right."""
    palms: tuple[Floats | None, ...]
    """Where each hand rests; None on the thigh."""
    way_out: complex | None
    """The place with room to walk from, if it has to step there first."""
    trapped: str = ""
    """Why it cannot get up, for one that was seated from the start."""
    shifts: list[Shift] = field(default_factory=list)
    turns: list[tuple[float, float]] = field(default_factory=list)
    """The tick on which the upper body starts to turn, and to how many radians left."""
    settled: float = 0.0
    stirs: float = NEVER
    """When it starts to get up."""
    rise: float = NEVER
    """When the hips begin to go up."""

    @property
    def holds(self) -> bool:
        return self.rise == NEVER

    @property
    def contact(self) -> float:
        return self.start + TOUCHING * LOWERING

    @property
    def seat_off(self) -> float:
        return math.inf if self.holds else self.rise + LEAVING * RISING

    @property
    def end(self) -> float:
        return self.rise + RISING + LOWERING / 4

    @property
    def swivels(self) -> bool:
        return self.stations[0].heading != self.stations[-1].heading

    def lowered(self, ticks: Floats) -> Floats:
        """0 standing, and 1 on the seat."""
        down = smootherstep(ticks - self.start, 0, LOWERING)
        return np.asarray(down - smootherstep(ticks - self.rise, 0, RISING))


def sittings_within(sittings: list[Sitting], ticks: Floats) -> list[Sitting]:
    """Those that bear on some rising ticks."""
    return [one for one in sittings if one.start - LOWERING < ticks[-1] and one.end > ticks[0]]
