"""Each person's model, style and speed, from the seed, their number and their re-rolls alone."""

import math
import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from ..body import REFERENCE_LEG, Body
from ..parameters import PARAMETERS
from ..shot import Shot
from ..stage import Stage
from ..styles import load_style
from .spec import Crowd

_CONTROL_SPREAD = {
    "tempo": 0.5,
    "lift": 0.6,
    "knees": 0.6,
    "sway": 0.9,
    "arms": 1.3,
    "lean": 0.5,
    "looseness": 0.9,
}
"""How far each plain control goes either way at the greatest variety."""
_SPEED_SPREAD, _STATURE_SPREAD = 0.3, 0.2
_CROWD_SPEED = 0.9
"""People who share a floor walk a little slower than they would alone."""
T = TypeVar("T")


class Rng:
    """Seeded draws. They use only `random()`, whose sequence is the same in every Python."""

    def __init__(self, *key: object) -> None:
        self._random = random.Random(repr(key)).random

    def between(self, low: float, high: float) -> float:
        return low + (high - low) * self._random()

    def chance(self, share: float) -> bool:
        return self._random() < share

    def index(self, count: int) -> int:
        return int(self._random() * count)

    def choice(self, items: Sequence[T]) -> T:
        return items[self.index(len(items))]

    def shuffled(self, items: Iterable[T]) -> list[T]:
        return sorted(items, key=lambda _: self._random())


@dataclass(frozen=True, eq=False)
class Person:
    """One of a crowd, numbered from 1."""

    number: int
    roll: int
    """How often they have been re-rolled."""
    body: Body
    shot: Shot
    """Their style, controls and seed."""
    speed: float
    """m/s on open floor."""
    running_from: float
    """m/s at which their walk would start to become a run."""
    size: float
    """Their leg against the reference body's."""
    hand: int = 1
    """The side that they gesture with and hold a phone in. A bag is in the other."""
    phones: bool = False
    has_bag: bool = False


def model_of(crowd: Crowd, number: int, models: int) -> int:
    """Which model a person is a copy of. Each is used once before any is used again."""
    lap, place = divmod(number - 1, models)
    return Rng(crowd.seed, "models", lap).shuffled(range(models))[place]


def stature_of(crowd: Crowd, number: int) -> float:
    """A person's size against their model's. A re-roll keeps it."""
    rng = Rng(crowd.seed, "stature", number)
    return round(1 + _STATURE_SPREAD * crowd.variety * (rng.between(0, 1) - rng.between(0, 1)), 3)


def person_of(crowd: Crowd, number: int, roll: int, body: Body, stage: Stage) -> Person:
    rng = Rng(crowd.seed, "manner", number, roll)
    preset = rng.choice(crowd.presets or [None])
    style = load_style(preset) if preset else {}
    size = body.leg / REFERENCE_LEG * stage.unit_scale
    walking, running = (
        (style.get(name) or PARAMETERS[name].default or 0.0) * math.sqrt(size)
        for name in ("walk_speed", "run_start_speed")
    )
    haste = 1 + _SPEED_SPREAD * crowd.variety * rng.between(-1, 1)
    controls = {
        name: round(min(max(reach * crowd.variety * rng.between(-1, 1), -1), 1), 2)
        for name, reach in _CONTROL_SPREAD.items()
    }
    shot = Shot(preset=preset, controls=controls, seed=rng.index(2**31), in_stride=True)
    speed = (crowd.speed or _CROWD_SPEED * walking) * haste
    habits = int(rng.chance(0.7)), rng.chance(crowd.phoning), rng.chance(crowd.bags)
    return Person(number, roll, body, shot, speed, running, size, *habits)


def radius_of(body: Body, stage: Stage) -> float:
    """The room that a body claims, in scene units. A slight one is given an adult's."""
    return max(body.half_width, min(0.25 / stage.unit_scale, 0.2 * body.height))
