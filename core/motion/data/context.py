"""What is fixed for one character's whole shot."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ...arrays import Floats
from ...body import Body
from ...errors import InputError, suggest
from ...retiming import time_warp
from ...shot import Shot
from ...stage import Stage
from ..environment.space import Space
from .kinematics import Limbs


class Whereabouts(NamedTuple):
    """Another character, as far as it is planned. Arrays are in the scene, by frame, and hold."""

    root: Floats
    eyes: Floats
    heading: Floats | None
    """Unknown for one that is read from its keys."""
    radius: float
    """Scene units from its middle to the outside of an arm."""


class Handling(NamedTuple):
    """One character's move of a prop."""

    frame: float
    """Of the contact."""
    last_frame: float
    """On which the prop comes to rest again."""
    motion: Callable[[Floats], Floats]
    """(frames, 4, 4) in the scene for some frames: its change of place since the contact."""


@dataclass(frozen=True, eq=False)
class Context:
    """Lengths are the solver's, in which every body has the reference body's legs."""

    body: Body
    limbs: Limbs
    shot: Shot
    stage: Stage
    space: Space
    cast: Callable[[str], Whereabouts | None] = lambda _name: None
    """Finds the characters that are solved together with this one."""
    handlings: Callable[[str, float], Sequence[Handling]] = lambda _name, _frame: ()
    """What those characters start to do with a prop, up to a frame."""

    @staticmethod
    def of(body: Body, shot: Shot, stage: Stage) -> "Context":
        space = Space.around(body, shot.position, stage)
        space = replace(space, warp=time_warp(shot, stage.first_frame, stage.fps))
        sized = body.scaled(1 / space.units)
        return Context(sized, Limbs.of(sized), shot, stage, space)

    def character(self, name: str) -> Whereabouts | None:
        """The character that a beat names, or None if it names something else."""
        if (found := self.cast(name)) or name not in self.stage.heads:
            return found
        eyes = np.asarray(self.stage.heads[name], float)
        root = np.asarray(self.stage.tracks.get(name, eyes), float)
        return Whereabouts(root, eyes, None, self.body.half_width * self.space.units)

    def object_track(self, name: str) -> Floats:
        """(frames, 3) scene positions of an object that a beat names."""
        if other := self.cast(name):
            return other.root
        tracks = self.stage.tracks
        if name not in tracks:
            raise InputError(f"The stage has no object '{name}'. {suggest(name, tracks)}")
        return np.asarray(tracks[name], float)
