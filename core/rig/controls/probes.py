"""Moves controls one at a time, and records what the bones do."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ...arrays import Floats
from ...math.quaternions import from_rotation_vectors, to_rotation_vectors
from ...math.vectors import length, unit
from ..channels import location_channels, rotation_channels
from ..skeleton import Skeleton
from .mechanism import Exposure, Mechanism

_TURN = np.array([0.11, 0.07, 0.09])
"""Radians about a control's own axes: enough to measure, and within the usual limits."""
_DISOBEYS = 0.2


@dataclass(frozen=True, eq=False)
class Movement:
    """The rigid motion of every bone from the zero pose: x goes to turns @ x + shifts."""

    turns: Floats
    shifts: Floats

    def moved(self, bones: Sequence[int] | int, points: Floats) -> Floats:
        """(n, 3) points, each with its bone or all with one."""
        return np.asarray((self.turns[bones] @ points[..., None])[..., 0] + self.shifts[bones])


class Probes:
    """The zero pose has every bone that an animator could reach at rest."""

    def __init__(self, skeleton: Skeleton, mechanism: Mechanism, watched: Sequence[int]) -> None:
        self.skeleton, self.mechanism = skeleton, mechanism
        self.reach = np.array([mechanism.upstream([bone]) for bone in watched])
        """(watched, bones): whether each bone can move each watched one."""
        cleared = self.reach.any(axis=0) & (mechanism.exposure < Exposure.HIDDEN)
        self.cleared: list[int] = np.flatnonzero(cleared & ~mechanism.driven).tolist()
        self.heads, self.axes = self.posed({}, {})
        self.turned: dict[int, Movement] = {}
        self.shifted: dict[int, Movement] = {}
        """Both lack a bone that does not itself do as it is told, as a constraint overrides it."""
        self._tried: tuple[set[int], set[int]] = set(), set()

    def posed(
        self, turns: Mapping[int, Floats], moves: Mapping[int, Floats]
    ) -> tuple[Floats, Floats]:
        """Heads and axes, with these local rotation vectors and locations on the zero pose."""
        bones, none = list(dict.fromkeys([*self.cleared, *turns, *moves])), np.zeros(3)
        names = [self.skeleton.names[bone] for bone in bones]
        vectors, places = (np.array([[by.get(b, none) for b in bones]]) for by in (turns, moves))
        modes = [self.skeleton.bones[bone].mode for bone in bones]
        rotations = rotation_channels(names, modes, from_rotation_vectors(vectors))
        return self.mechanism.evaluate(rotations.merged(location_channels(names, places)))

    def movement(self, heads: Floats, axes: Floats) -> Movement:
        turns = axes @ self.axes.swapaxes(1, 2)
        return Movement(turns, heads - (turns @ self.heads[..., None])[..., 0])

    def local(self, bone: int, shift: Floats) -> Floats:
        """The location that moves a bone by a vector in model space."""
        axes = self.axes[bone]
        if not self.skeleton.bones[bone].local_location:
            axes = self.skeleton.location_axes(bone)
        return np.asarray(shift @ axes / self.skeleton.units[bone])

    def turn(self, bones: Iterable[int]) -> None:
        """Record what turning each of these bones does."""
        free = self.mechanism.free[:, 1]
        for group in self._groups((b for b in bones if free[b].any()), self._tried[0]):
            movement = self.movement(*self.posed({b: _TURN * free[b] for b in group}, {}))
            for bone in group:
                turn = to_rotation_vectors(movement.turns[bone])
                if _obeys(turn, self.axes[bone] @ (_TURN * free[bone])):
                    self.turned[bone] = movement

    def shift(self, bones: Iterable[int], middle: Floats, down: Floats) -> None:
        """The same for moving them, in directions that bend limbs rather than stretch them.

        `middle` is that of the trunk, and `down` is as long as the moves.
        """
        free, size = self.mechanism.free[:, 0].all(axis=1), np.linalg.norm(down)

        def way(bone: int) -> Floats:
            inward = middle - self.heads[bone]
            return down if np.linalg.norm(inward) < 5 * size else unit(inward) * size

        for group in self._groups((b for b in bones if free[b]), self._tried[1]):
            movement = self.movement(*self.posed({}, {b: self.local(b, way(b)) for b in group}))
            for bone in group:
                if _obeys(movement.moved(bone, self.heads[bone]) - self.heads[bone], way(bone)):
                    self.shifted[bone] = movement

    def _groups(self, bones: Iterable[int], tried: set[int]) -> list[list[int]]:
        """Bones that can be probed together, as no watched bone depends on two of them."""
        groups: list[list[int]] = []
        for bone in (bone for bone in bones if bone not in tried):
            tried.add(bone)
            apart = (g for g in groups if not self.reach[self.reach[:, bone]][:, g].any())
            if (group := next(apart, None)) is None:
                groups.append(group := [])
            group.append(bone)
        return groups


def _obeys(done: Floats, told: Floats) -> bool:
    """The sign is left out, as a mirrored armature's turns go the other way."""
    return min(length(done - told), length(done + told)) < _DISOBEYS * length(told)
