"""One character of a cast: its planner, and how far through its beats it has come."""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ...arrays import Floats
from ...beats import Beat, Follow, Jump, LookAt, MoveTo, Steer, TurnTo, Wait
from ...errors import InputError
from ...math.interpolation import lerp
from ...math.planar import from_planar
from ...math.vectors import Z
from ..beats.locomotion import flows_on
from ..beats.table import handler_of
from ..data.context import Whereabouts
from ..planner import Planner
from ..trajectory.accompany import companion_travel

EYE_LEVEL = 1 / 3
"""Of the way from the head's joint to its top."""


@dataclass(frozen=True)
class Cue:
    """A beat that cannot be planned until another character has been, up to some point."""

    start: int
    """The index of the first beat that waits with it: that of a move which flows into it."""
    index: int
    beat: Beat
    other: str


def cues_of(beats: Sequence[Beat], cast: Collection[str]) -> list[Cue]:
    # A live take is solved as it is played, so what it looks at must be known by then.
    looks = (LookAt,) if any(isinstance(beat, Steer) for beat in beats) else ()
    cues: list[Cue] = []
    for index, beat in enumerate(beats):
        other = getattr(beat, "object", None)
        if other not in cast:
            continue
        if isinstance(beat, (Wait, MoveTo, Follow, TurnTo, *looks)) or handler_of(beat).together:
            start, first = index, cues[-1].index + 1 if cues else 0
            while isinstance(beat, MoveTo) and start > first and _flows(beats[start - 1]):
                start -= 1
            cues.append(Cue(start, index, beat, str(other)))
    return cues


def _flows(beat: Beat) -> bool:
    if isinstance(beat, MoveTo | Follow):
        return flows_on(beat)
    return isinstance(beat, Jump) or getattr(beat, "moving", False)


def roots_of(planner: Planner) -> Floats:
    """(frames, 3) of a planned trajectory, in the scene."""
    return Member("", planner, (), planner.context.cast).whereabouts().root


class Member:
    """Plans its beats in order, stopping before each cue."""

    def __init__(
        self,
        name: str,
        planner: Planner,
        cast: Collection[str],
        find: Callable[[str], Whereabouts | None],
    ) -> None:
        self.name, self.planner = name, planner
        planner.context = replace(planner.context, cast=find)
        self.beats = planner.context.shot.beats
        self.cues = cues_of(self.beats, cast)[::-1]
        """Those still to come, the next one last."""
        self.error: InputError | None = None
        self.holds: dict[int, float] = {}
        """Seconds to stand before a beat, by its index, to let another character through."""
        self._known: tuple[int, Whereabouts] | None = None
        self._is_guessing = False

    @property
    def cue(self) -> Cue | None:
        return self.cues[-1] if self.cues and not self.error else None

    @property
    def frame(self) -> float:
        """How far it is planned."""
        return self.planner.context.space.frame_at(self.planner.timeline.now)

    def play(self, instead: Beat | None = None) -> None:
        """Plan up to the next cue. `instead` stands for the first beat."""
        planner = self.planner
        first, end = len(planner.spans), self.cues[-1].start if self.cues else len(self.beats)
        stops = sorted({first, end, *(index for index in self.holds if first < index < end)})
        for start, stop in pairwise(stops):
            beats = list(self.beats[start:stop])
            if instead and start == first:
                beats[0] = instead
            self.stand_until(self.frame + self.holds.get(start, 0) * planner.context.space.fps)
            planner.play(beats)
            planner.come_to_rest()

    def stand_until(self, frame: float) -> None:
        planner = self.planner
        tick = round(planner.context.space.tick_at(frame))
        planner.timeline.trajectory.stand(tick - planner.timeline.now)
        planner.now = planner.timeline.now

    def whereabouts(self) -> Whereabouts:
        """As planned so far. One that waits to follow is taken to keep up with its leader."""
        planner, cue = self.planner, self.cue
        context, timeline = planner.context, planner.timeline
        follows = cue and isinstance(cue.beat, Follow) and cue.index == len(planner.spans)
        if self._known and self._known[0] == timeline.now and not follows:
            return self._known[1]
        travel = timeline.trajectory.window(0, timeline.now + 1)
        place, floor, heading = travel.place, travel.floor, travel.heading
        if follows and cue and isinstance(cue.beat, Follow) and not self._is_guessing:
            self._is_guessing = True
            try:
                onward, turns = companion_travel(context, timeline, cue.beat, cue.index)
            finally:
                self._is_guessing = False
            place, heading = np.r_[place, onward[1:]], np.r_[heading, turns[1:]]
            floor = np.r_[floor, np.full(len(onward) - 1, floor[-1])]
        space, known = context.space, np.arange(len(place))
        count = math.ceil(space.frame_at(len(place) - 1)) - space.first_frame + 1
        count = max([count, *(len(mover.motion) for mover in context.stage.movers)])
        ticks = space.ticks_in(np.arange(count))
        root = from_planar(np.interp(ticks, known, place), np.interp(ticks, known, floor))
        found = Whereabouts(
            timeline.base.outward(root, ticks),
            timeline.base.outward(self._eyes(root, ticks), ticks),
            np.interp(ticks, known, heading),
            context.body.half_width * space.units,
        )
        self._known = None if follows else (timeline.now, found)
        return found

    def forget_whereabouts(self) -> None:
        """Call this after changing its trajectory in place."""
        self._known = None

    def _eyes(self, root: Floats, ticks: Floats) -> Floats:
        """(frames, 3) without solving the body: upright over the hips, crouched or seated."""
        body, timeline = self.planner.context.body, self.planner.timeline
        sunk = timeline.crouch(ticks) * timeline.parameters.at(0).crouch_depth
        hips = root + Z * (body.joints["hips"][2] - sunk)[:, None]
        for goal in timeline.goals.pelvis:
            hips = lerp(hips, goal.position, goal.weight(ticks)[:, None])
        eyes = lerp(body.joints["head"][2], body.height, EYE_LEVEL)
        return np.asarray(hips + Z * (eyes - body.joints["hips"][2]))
