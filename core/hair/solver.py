"""One implicit step of many rods, in NumPy. `addon/hair/step.glsl` is the same for the GPU."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Protocol, TypeAlias

import numpy as np

from ..arrays import Floats
from . import algebra as al
from .articulation import Articulation
from .contact import Contacts, Shapes, floors, sweep
from .options import HairOptions
from .rods import Rods

RELAXATION = 0.025
"""Seconds: a joint's inner friction over its spring. An implicit step supplies its own length of
this, so only the rest is added, and damping does not depend on the substeps."""
BATCH = 2048
"""Strands solved together: their working memory fits a processor's cache."""


@dataclass(frozen=True, eq=False)
class Substep:
    """The end of one substep, in float32 metres from an origin that stays near the hair."""

    seconds: Any
    """One number, or (strands,) where several takes are solved together."""
    roots: Floats
    """(3, strands)."""
    turn: Floats
    """(4, strands) rotation of each root from the groom."""
    velocity: Floats
    """(3, strands) of the roots during the step."""
    wind: Floats
    """(3, strands)."""
    shapes: Shapes
    calm: Any = 1.0
    """The share of its speed about the root that hair keeps; under 1 while it settles."""

    def part(self, strands: slice) -> "Substep":
        """The same instant for some of the strands."""
        names = ("roots", "turn", "velocity", "wind")
        return replace(self, **{name: getattr(self, name)[:, strands] for name in names})


class Solver(Protocol):
    """Hair in motion, on some device."""

    def step(self, tick: Substep) -> None:
        """Advances to the end of `tick`."""

    def turns(self) -> Floats:
        """(4, segments, strands) rotation of each segment from the groom."""


Device: TypeAlias = Callable[[Rods, HairOptions, Substep], Solver]
"""Starts hair in its groomed shape, moving with the roots of a tick."""


def air_retention(options: HairOptions, seconds: Any) -> Any:
    """The share of its speed through the air that hair keeps."""
    return math.exp(-60 * options.damping) ** seconds


def viscosity(seconds: Any) -> Any:
    """A joint's resistance to a change of bend within one step, over its spring."""
    rest = RELAXATION / seconds - 1
    return rest * (rest > 0)


class NumpySolver:
    """The solver on the processor."""

    def __init__(self, rods: Rods, options: HairOptions, start: Substep) -> None:
        count = rods.mass.shape[1]
        size = math.ceil(count / math.ceil(count / BATCH))
        self._parts = [slice(first, first + size) for first in range(0, count, size)]
        self._batches = [Batch(rods.part(p), options, start.part(p)) for p in self._parts]

    def step(self, tick: Substep) -> None:
        """Advances to the end of `tick`."""
        for batch, part in zip(self._batches, self._parts, strict=True):
            batch.step(tick.part(part) if len(self._parts) > 1 else tick)

    def turns(self) -> Floats:
        """(4, segments, strands) rotation of each segment from the groom."""
        return np.concatenate([batch.turns for batch in self._batches], axis=-1)


class Batch:
    """The state of some strands. Points are measured from their own root."""

    def __init__(self, rods: Rods, options: HairOptions, start: Substep) -> None:
        self.rods, self.options, self.last = rods, options, start
        self.chains = Articulation(*rods.mass.shape)
        self.gravity = np.array(options.gravity, np.float32)[:, None, None]
        self.floors = floors(rods.gaps)
        self.groom = al.running_sum(rods.segments)
        self.held = bool(rods.pull.any())
        self._pose(np.repeat(start.turn[:, None], len(rods.mass), 1))
        self._leave_colliders(start)
        self.velocity = self.carried = np.broadcast_to(start.velocity[:, None], self.points.shape)
        self.acceleration = np.zeros_like(self.points)

    def step(self, tick: Substep) -> None:
        """Backward Euler, solved by Newton's method."""
        seconds, rods, before = tick.seconds, self.rods, self.points
        drift = tick.velocity[:, None] * seconds
        guess = before + self._coasting_velocity(tick) * seconds - drift
        target = guess + self.gravity * seconds**2
        contacts = self._contacts(tick, target, drift)
        support = al.rotate(tick.turn[:, None], rods.support) * seconds**2
        goal = al.rotate(tick.turn[:, None], self.groom) if self.held else None
        old_bend = self._bend(self.last.turn)
        # The first pass takes its tension from the last step, and the root's twist as its guess.
        shortfall = (self.gravity - self.acceleration) * seconds**2
        shortfall -= (tick.velocity - self.last.velocity)[:, None] * seconds
        along = al.unit(self.segments)
        twist: Floats | None = along * al.dot(along, al.between(self.last.turn, tick.turn)[:, None])
        for _ in range(self.options.local_iterations):
            self._weigh_points(target, goal, seconds)
            if contacts:
                roots, chains = tick.roots[:, None], self.chains
                places = (guess + roots, self.points + roots)
                contacts.add(chains.weight, chains.force, *places, rods.mass, self.options.friction)
            springs = self._weigh_joints(tick, old_bend, support, shortfall, twist)
            self._pose(al.turned(self.turns, self.chains.solve(self.segments, springs)))
            guess, shortfall, twist = self.points, target - self.points, None
        self.acceleration = self.gravity - shortfall / seconds**2
        self._leave_colliders(tick)
        self.velocity = (self.points - before + drift) / seconds
        self.last = tick

    def _coasting_velocity(self, tick: Substep) -> Floats:
        """The points' velocity after the root's carry, the air and the speed limit."""
        options, seconds = self.options, tick.seconds
        spin = al.multiply(tick.turn, al.inverse(self.last.turn))[:, None]
        carried = tick.velocity[:, None] + (al.rotate(spin, self.points) - self.points) / seconds
        shock = al.norm(tick.velocity - self.last.velocity) / seconds
        past = np.clip(4 * shock / max(options.vsp_accel_threshold, 1e-6) - 4, 0, 1)
        # Sharing the root's change of speed, not its speed, lets the share vary without a kick.
        share = options.vsp_coeff + (1 - options.vsp_coeff) * past
        velocity = self.velocity + share * (carried - self.carried)
        air = tick.wind[:, None] + options.vsp_coeff * carried
        velocity = (velocity - carried) * tick.calm + carried - air
        own = velocity * air_retention(options, seconds) + air - carried
        own *= np.minimum(self.rods.travel / (al.norm(own) * seconds + al.TINY), 1)
        self.carried = carried
        coasting: Floats = carried + own
        return coasting

    def _contacts(self, tick: Substep, target: Floats, drift: Floats) -> Contacts | None:
        shapes = tick.shapes
        if not len(shapes.radius):
            return None
        closing, travel = shapes.closing(tick.velocity), al.norm(target - self.points)
        reach = (1.5 * tick.seconds * closing)[:, None] + (1.5 * travel + 0.003)
        sunk = self.rods.gaps - self.distances
        near = sunk > -reach
        if not near.any():
            return None
        before = self.points + tick.roots[:, None] - drift
        return Contacts(near, shapes, self.rods.gaps, sunk, before, tick.seconds)

    def _weigh_points(self, target: Floats, goal: Floats | None, seconds: float) -> None:
        weight, force = self.rods.mass, self.rods.mass * (target - self.points)
        if goal is not None:
            pull = self.rods.pull * seconds**2
            weight, force = weight + pull, force + pull * (goal - self.points)
        self.chains.weight[:] = 0
        for axis in range(3):
            self.chains.weight[axis, axis] = weight
        self.chains.force[:] = force

    def _weigh_joints(
        self,
        tick: Substep,
        old_bend: Floats,
        support: Floats,
        shortfall: Floats,
        twist: Floats | None,
    ) -> Floats:
        """Sets the segments' costs, and returns the joints' springs."""
        rods, viscous = self.rods, viscosity(tick.seconds)
        spring = rods.spring * tick.seconds**2
        moment = spring * ((1 + viscous) * self._bend(tick.turn) - viscous * old_bend)
        torque = al.cross(self.segments, support) - moment
        torque[:, :-1] += moment[:, 1:]
        # A segment under load resists turning. Left out, a taut strand would shake itself apart.
        load = al.running_sum((rods.mass * shortfall)[:, ::-1])[:, ::-1] + support
        inertia = al.norm(load) * rods.lengths + rods.least_inertia
        self.chains.inertia[:] = inertia
        self.chains.torque[:] = torque if twist is None else torque + inertia * twist
        springs: Floats = spring * (1 + viscous)
        return springs

    def _bend(self, root_turn: Floats) -> Floats:
        parents = np.concatenate((root_turn[:, None], self.turns[:, :-1]), axis=1)
        return al.between(parents, self.turns)

    def _pose(self, turns: Floats) -> None:
        self.turns = turns
        self.segments = al.rotate(turns, self.rods.segments)
        self.points = al.running_sum(self.segments)

    def _leave_colliders(self, tick: Substep) -> None:
        if not len(tick.shapes.radius):
            return
        self.distances = tick.shapes.distances(self.points + tick.roots[:, None])
        caught = np.flatnonzero((self.distances < self.floors).any((0, 1)))
        if len(caught):
            rest, roots = self.rods.segments[..., caught], tick.roots[:, caught]
            gaps, turns = self.rods.gaps[..., caught], self.turns.copy()
            shapes = tick.shapes.of(caught)
            turns[..., caught] = sweep(turns[..., caught], rest, roots, shapes, gaps)
            self._pose(turns)
            moved = self.points[..., caught] + roots[:, None]
            self.distances[..., caught] = shapes.distances(moved)
