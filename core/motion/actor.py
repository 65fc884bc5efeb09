"""One character in the solver's space: what every stage reads."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np

from ..arrays import Floats, Point
from ..body import SIDES, Body
from ..errors import InputError, suggest
from ..shot import Shot
from ..stage import Stage
from ..terrain.routes import Route, Unreachable, Walker, find_route
from .space import Space
from .survey import STEP, duck_over
from .track import Track
from .tuning import Tuning
from .world import World

_ADULT = 1.83
_DETOUR = 15.0
"""Metres beyond its own length within which a way takes moving ground into account."""
SIGNS = np.array([[1.0], [-1.0]])
"""Towards the left and the right side, shaped to broadcast over ticks."""


@dataclass(frozen=True, eq=False)
class Limbs:
    """Measures of both sides, each (2, 1)."""

    thigh: Floats
    shin: Floats
    ankle: Floats
    """Above the sole."""
    ball: Floats
    """Ahead of the ankle: the point that the foot rolls off over."""
    ball_height: Floats
    sockets: Floats
    """(2, 3): the hip joints from the middle of the hips."""
    has_toes: bool

    @staticmethod
    def of(body: Body) -> "Limbs":
        has_toes = all(f"toe.{side}" in body.joints for side in SIDES)
        rows = []
        for side, ankle in zip(SIDES, body.ankle_height, strict=True):
            # A foot in one piece can only roll over its very tip.
            ball, height = body.tip, 0.0
            if has_toes:
                toe = body.joints[f"toe.{side}"] - body.joints[f"foot.{side}"]
                ball, height = -toe[1], ankle + toe[2]
            thigh = body.length(f"thigh.{side}", f"shin.{side}")
            rows.append((thigh, body.length(f"shin.{side}", f"foot.{side}"), ankle, ball, height))
        sockets = np.array([body.joints[f"thigh.{side}"] - body.joints["hips"] for side in SIDES])
        thighs, shins, ankles, balls, heights = np.array(rows).T[:, :, None]
        return Limbs(thighs, shins, ankles, balls, heights, sockets, has_toes)


@dataclass(eq=False)
class Actor:
    """A body, its settings, its world and the track that it has been given so far."""

    body: Body
    limbs: Limbs
    shot: Shot
    space: Space
    world: World
    tuning: Tuning
    track: Track
    warnings: list[str] = field(default_factory=list)
    tempo: float = 1.0
    """Multiplies the cadence, so that a looping clip's stride lasts a whole number of frames."""
    duty_shift: float = 0.0
    """Adds to the duty, so that clips which are blended lift their feet together."""

    @staticmethod
    def enter(body: Body, shot: Shot, stage: Stage) -> "Actor":
        """Stand a body on the ground at the start of its shot."""
        space = Space.around(body, shot.position, stage)
        sized = body.scaled(1 / space.units)
        world, tuning = World(stage, space), Tuning(shot, sized, space)
        track = Track.standing(0.0, float(np.radians(shot.heading)))
        actor = Actor(sized, Limbs.of(sized), shot, space, world, tuning, track)
        start = actor.grounded(np.zeros(3), "the start")
        duck = duck_over(world.floor(0), sized, np.zeros(1, complex), start[2:])[0]
        actor.track = Track.standing(start[2], track.heading(), duck)
        world.board(start[None], 0)
        return actor

    def grounded(self, point: Floats, name: str) -> Floats:
        """A point dropped onto its own storey, or failing that lifted onto the one above."""
        params, floor = self.tuning.at(self.track.now), self.world.floor(self.track.now)
        for above in (min(STEP, params.ground_probe_height), params.ground_probe_height):
            probe = point + np.array([0, 0, above])
            height = floor.heights(probe[None], above + params.ground_probe_depth)[0]
            if np.isfinite(height):
                # What has a surface just above it is the underside of a floor.
                probe[2] = height + STEP
                return np.array([*point[:2], np.fmax(floor.heights(probe[None], STEP)[0], height)])
        x, y, z = self.scene_point(point, self.track.now)
        raise InputError(
            f"There is no ground under {name} at ({x:.4g}, {y:.4g}, {z:.4g}). Move it onto the "
            "ground, add the mesh there to the ground, or raise ground_probe_height or "
            "ground_probe_depth."
        )

    def scene_point(self, point: Floats, tick: float) -> Point:
        x, y, z = self.world.outward(point[None], tick)[0].tolist()
        return x, y, z

    def object_track(self, name: str) -> Floats:
        """(frames, 3) in the scene."""
        tracks = self.world.stage.tracks
        if name not in tracks:
            raise InputError(f"The stage has no object '{name}'. {suggest(name, tracks)}")
        return np.asarray(tracks[name], float)

    def walker(self, jumps: bool = False) -> Walker:
        """Its size for finding the way, in scene units.

        Sizes are rounded, so that similar characters share what has been searched.
        """
        return _walker(self.space.units, self.body.height, self.body.half_width, jumps)

    def route(self, start: Floats, goal: Floats, jumps: bool = False) -> Route:
        """The way between two solver points, in scene units.

        Moving ground counts where it is now. If that leaves no way, what moves is taken to be a
        door that will have opened.
        """
        floor, ends = self.world.floor(self.track.now), np.array([start, goal])
        ground = floor.around(ends, _DETOUR + float(np.linalg.norm(goal - start)))
        start, goal = self.space.outward(ends)
        try:
            return find_route(ground, start, goal, self.walker(jumps))
        except Unreachable:
            if self.world.stage.movers:
                with suppress(InputError):
                    return find_route(floor.without_movers(), start, goal, self.walker(jumps))
            raise

    def warn(self, text: str) -> None:
        if text not in self.warnings:
            self.warnings.append(text)


@lru_cache(maxsize=256)
def _walker(units: float, height: float, half_width: float, jumps: bool) -> Walker:
    """It is the legs that step and that bend to duck. Wide arms are drawn in for a door."""
    adult = Walker.of_height(_ADULT * _rounded(units), jump=jumps)
    half_width = min(max(half_width, 0.2), 0.15 * height)
    height = 1.01 * _ADULT * _rounded(height * units / _ADULT)
    stoop = max(adult.height - adult.duck_height, 0.2 * height)
    return replace(
        adult,
        radius=0.25 * _rounded(half_width * units / 0.25),
        height=height,
        duck_height=max(height - stoop, 2.5 * adult.step),
    )


def _rounded(size: float) -> float:
    """The nearest of sixteen sizes to a doubling."""
    return float(2 ** (round(np.log2(size) * 16) / 16))
