"""Runs the pipeline over a character's beats, and plans again when a live input surprises it.

Baking and live driving both go through this class with the same calls in the same order, so a
recorded take bakes as it was driven.
"""

import bisect
import itertools
import math
from collections.abc import Sequence

import numpy as np

from ..arrays import Floats
from ..beats import Beat, Steer, Wait
from ..body import Body
from ..pose import Pose
from ..shot import Shot
from ..stage import Stage
from .actor import Actor
from .curves import curves_of, sampled
from .director import SETTLING, direct
from .driver import Driver
from .footsteps import Print, Stepper, first_prints
from .gait import Gait, gait_over
from .posing import pose_of
from .seating import pin, seat
from .signals import ease, mix
from .space import MOST_TICKS, too_long
from .tape import Tape
from .touching import Contact

FADE = 12
"""Ticks over which a new plan takes over from the old."""
_PAST, _FUTURE = 100, 90
"""Ticks on either side of a plan that its filters and its steps need to see."""
_LIVE_PLAN = 60


class Performance:
    """One character's motion, solved as far as it has been asked for."""

    def __init__(self, body: Body, shot: Shot, stage: Stage) -> None:
        self.actor = Actor.enter(body, shot, stage)
        self.now = 0
        """The tick on which the next beat starts."""
        self.spans: list[tuple[float, float]] = []
        """The ticks on which each beat started and ended."""
        self.prints: list[Print] = []
        self.contacts: list[Contact] = []
        self._body = body
        self._driver: Driver | None = None
        self._curves: Tape | None = None
        self._stale: int | None = 0
        """The tick from which the track has changed since it was last planned."""
        self._numbered = 0
        """How many footprints have been forgotten."""

    def play(self, beats: Sequence[Beat]) -> None:
        """Carry out beats from `now`."""
        held = sum(beat.seconds or 0 for beat in beats if isinstance(beat, Steer | Wait))
        if self.now + self.actor.space.ticks(held) > MOST_TICKS:
            raise too_long(self.actor.space)
        for is_steer, group in itertools.groupby(beats, lambda beat: isinstance(beat, Steer)):
            run = list(group)
            while run and (is_steer or (self._driver and getattr(run[0], "moving", False))):
                beat = run.pop(0)
                self.surprise(beat)
                ticks = self.actor.space.ticks(beat.seconds) if isinstance(beat, Steer) else 0
                self.spans.append((self.now, self.now + ticks))
                self.now += ticks
            if run:
                self.come_to_rest()
                self.spans += direct(self.actor, run, len(self.spans))
                self.now = self.actor.track.now

    def surprise(self, beat: Beat) -> None:
        """Take a live input, or a gesture in passing, on the tick `now`."""
        self._interrupt()
        if self._driver is None:
            self.actor.track.stand(self.now - self.actor.track.now)
            self._driver = Driver(self.actor)
        self._driver.take(beat, self.now, self.prints)

    def come_to_rest(self) -> None:
        """End live input, if there is any, by braking to a stop."""
        if self._driver is not None:
            self._interrupt()
            self._driver.stop(self.now)
            self._driver, self.now = None, self.actor.track.now

    @property
    def finish(self) -> float:
        """The tick by which everything directed so far has played out."""
        self._solve_through(self.now + 2 * SETTLING + FADE)
        track, look = self.actor.track, self.actor.tuning.changes[-1][0]
        return max(
            self.now,
            self.prints[-1].down + 20,
            look.start + look.ticks,
            *(contact.end + 40 for contact in self.contacts if contact.end < math.inf),
            *(gaze.start + 40 for gaze in track.gazes),
            *(end for _, end, _ in track.crouches),
        )

    def pose(self, ticks: Floats) -> tuple[Pose, Floats]:
        """The pose at rising moments, and (moments, 2) whether each foot is down."""
        self._solve_through(math.floor(ticks[-1]) + 3)
        assert self._curves is not None
        channels = sampled(self._curves, ticks)
        return pose_of(self.actor, self._body, channels, ticks), channels["planted"].T > 0.5

    def forget(self, before: int) -> None:
        """Let go of a past that nobody will ask for, so that driving can go on for ever."""
        track, before = self.actor.track, before - 2 * _PAST
        if self._curves is not None:
            self._curves.forget(before)
        track.forget(before)
        kept = self._recent(before)
        self._numbered += len(self.prints) - len(kept)
        self.prints, self.contacts = kept, [c for c in self.contacts if c.end > before]

    def _interrupt(self) -> None:
        """Finish the old plan as far as the new one will fade in over, and mark it as ending."""
        if self._stale != self.now:
            self._solve_through(self.now + FADE + 1)
            self._stale = self.now

    def _solve_through(self, tick: int) -> None:
        while self._stale is not None or self._curves is None or self._curves.end <= tick:
            start = self._stale
            if start is None:
                assert self._curves is not None
                start = self._curves.end - FADE - 1
            if self._driver is None or self._driver.since > start:
                end = max(tick, self.actor.track.now + SETTLING) + FADE + 2
            else:
                end = start + _LIVE_PLAN
                self._driver.foresee(start, end + _FUTURE)
            self._plan(start, end)
            self._stale = None

    def _recent(self, tick: float) -> list[Print]:
        """The prints that matter from a tick on."""
        first = bisect.bisect(self.prints, tick, key=lambda one: one.lifted)
        sides: set[int] = set()
        while first > 0 and (len(sides) < 2 or self.prints[first - 1].up > tick - 60):
            first -= 1
            if self.prints[first].down <= tick:
                sides.add(self.prints[first].side)
        return self.prints[first:]

    def _plan(self, start: int, end: int) -> None:
        """Solve the ticks from `start` up to `end`, keeping the steps already under way."""
        first = start - _PAST
        if self._curves is None:
            start = first = self.actor.track.tape.start
        gait = gait_over(self.actor, first, min(end + _FUTURE, max(end, self.actor.track.now) + 30))
        self._step(gait, start + (FADE if self._curves else 1))
        table, contacts = curves_of(self.actor, gait, self._recent(first))
        table = table[:, start - first : end - first]
        self.contacts = _merged(self.contacts, contacts, start)
        if self._curves is None:
            self._curves = Tape(table, start)
            return
        old = self._curves.window(start, start + FADE)
        table[:, :FADE] = mix(old, table[:, :FADE], ease(np.arange(FADE), 0, FADE))
        self._curves.cut(start)
        self._curves.append(table)

    def _step(self, gait: Gait, earliest: float) -> None:
        under_way: list[Print] = []
        while len(self.prints) > 2 and (last := self.prints[-1]).down > earliest + 3:
            if last.lifted < earliest and last.leap:
                break
            under_way = [last, *under_way] if last.lifted < earliest else under_way
            self.prints.pop()
        fresh = len(self.prints)
        self.prints = self.prints or first_prints(gait)
        feet = [next(one for one in reversed(self.prints) if one.side == side) for side in (0, 1)]
        for foot in feet:
            foot.up = math.inf
        self.prints += Stepper(self.actor, gait, feet, earliest).steps(under_way)
        seat(self.actor, gait, self.prints[fresh:])
        if self.actor.shot.pins:
            pin(self.actor, gait, dict(enumerate(self.visible_prints(), self._numbered)))

    def visible_prints(self) -> list[Print]:
        """All but those of the run-up to a start in stride."""
        return [one for one in self.prints if one.up >= 0]


def _merged(old: list[Contact], new: list[Contact], tick: float) -> list[Contact]:
    """Touches as they began before a tick, and as they are now planned to go on."""
    merged = [contact for contact in old if contact.end < tick]
    for contact in new:
        begun = next((c for c in old if c.side == contact.side and c.start <= tick <= c.end), None)
        if contact.start > tick:
            merged.append(contact)
        elif begun and contact.end >= tick:
            merged.append(
                Contact(begun.side, begun.start, contact.end, (begun.points[0], contact.points[1]))
            )
    return merged
