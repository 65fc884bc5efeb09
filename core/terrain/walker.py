"""The size and abilities of a body, for pathfinding."""

import math
from dataclasses import dataclass, replace

from ..errors import InputError


@dataclass(frozen=True)
class Walker:
    """Lengths are in scene units."""

    radius: float
    """The room that it needs on each side of its middle."""
    height: float
    duck_height: float
    """The lowest ceiling that it can pass under."""
    step: float
    """The tallest rise that it can step up, down or over."""
    gap: float
    """The widest gap that it can step across."""
    jump: float
    """The widest gap that it may jump; 0 for none."""
    slope: float
    """The steepest ground that it can stand on, in radians."""

    def __post_init__(self) -> None:
        sizes = self.radius, self.height, self.duck_height, self.step
        if not all(0 <= value < math.inf for value in vars(self).values()) or not all(sizes):
            raise InputError(
                f"{self} cannot walk. Give it a radius, heights and a step above 0, "
                "and no value that is negative or not finite."
            )

    @staticmethod
    def of_height(height: float, jump: bool = False) -> "Walker":
        """An ordinary adult of the given height."""
        adult = Walker(0.25, 1.85, 1.35, 0.35, 0.35, 1.5 * jump, math.radians(38))
        return adult.scaled(height / 1.83)

    @property
    def cell(self) -> float:
        """The side of a navigation cell: half of the shortest stair tread."""
        return max(min(self.radius / 2, self.step / 2.8), self.radius / 5)

    def scaled(self, factor: float) -> "Walker":
        """The same abilities at another size."""
        lengths = ("radius", "height", "duck_height", "step", "gap", "jump")
        return replace(self, **{name: getattr(self, name) * factor for name in lengths})
