"""Runs the pipeline over a character's beats, and plans again when a live input changes.

Baking and live driving both go through this class with the same calls in the same order, so a
recorded take bakes as it was driven.
"""

import bisect
import copy
import itertools
import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from ..arrays import Floats
from ..beats import Beat, MoveTo, Steer, Wait
from ..body import Body
from ..math.interpolation import lerp, smoothstep
from ..pose import Pose
from ..shot import Shot
from ..stage import Stage
from ..styles import style_text
from ..styles.record import StyleData
from ..styles.stride import Stride
from ..terrain.walker import Walker
from .beats.doorways import halt_at_door
from .beats.handler import BeatCall, Mode
from .beats.rising import leave_seat
from .beats.sequencer import run_beats
from .beats.table import handler_of
from .body.solve import solve_curves
from .data.buffer import SampleBuffer
from .data.context import Context
from .data.curves import sample_curves
from .data.footstep import Footstep
from .data.gait import Gait
from .data.goals import HandContact
from .data.parameters import ParameterCurves
from .data.stride_layer import StrideLayer
from .data.timeline import LateError, Timeline
from .data.trajectory import SETTLING, Trajectory
from .data.variation import leading_side
from .environment.ground_profile import duck_over
from .environment.moving_base import MovingBase
from .environment.space import MOST_TICKS, too_long
from .footsteps.gait import gait_over
from .footsteps.hops import with_hops
from .footsteps.pins import apply_pins, matches
from .footsteps.placement import place_feet
from .footsteps.stepper import Stepper, first_footsteps
from .pose.solve import solve_pose
from .strides.calibration import calibrated
from .strides.curves import POINTS
from .trajectory.controller import LiveController
from .trajectory.navigation import ground_point, walker_for

FADE = 12
"""Ticks over which a new plan takes over from the old."""
_PAST, _FUTURE = 100, 90
"""Ticks on either side of a plan that its filters and its steps need to see."""
_LIVE_PLAN = 60
"""Ticks that are solved at a time under live input."""
_REHEARSED = 7
"""Strides that a recorded one is tried over, so that the second does not foresee the stop."""
_FOOT_SETTLES, _GESTURE_SETTLES = 30, 40
"""Ticks that a shot runs on for after its last footstep, and after its last gesture."""
_JOINS = 1e-4
"""Metres and radians within which curves that were solved twice are the same."""
_OWN_LEAD = 0.12
"""Metres by which pins must fit better before a person sets off with their other foot."""


class Planner:
    """One character's motion, solved as far as it has been asked for."""

    def __init__(self, body: Body, shot: Shot, stage: Stage, hurried: bool = False) -> None:
        self.context = Context.of(body, shot, stage)
        self.timeline = _standing_at_start(self.context)
        self.timeline.hurried, self.timeline.layer_of = hurried, stride_layer
        self.timeline.halt_on = halt_at_door
        self.now = 0
        """The tick on which the next beat starts."""
        self.spans: list[tuple[float, float]] = []
        """The ticks on which each beat started and ended."""
        self.body = body
        self._controller: LiveController | None = None
        self._curves: SampleBuffer | None = None
        self._stale: int | None = 0
        """The tick from which the trajectory has changed since it was last planned."""
        self._leading = leading_side(shot.seed)
        self._numbered = 0
        """How many footprints have been forgotten."""

    def play(self, beats: Sequence[Beat]) -> None:
        """Carry out beats from `now`."""
        held = sum(beat.seconds or 0 for beat in beats if isinstance(beat, Steer | Wait))
        if self.now + self.context.space.ticks(held) > MOST_TICKS:
            raise too_long(self.context.space)
        for is_input, group in itertools.groupby(beats, lambda b: handler_of(b).modes == Mode.LIVE):
            run = list(group)
            while run and (is_input or (self._controller and getattr(run[0], "moving", False))):
                end = self.apply_input(run.pop(0))
                self.spans.append((self.now, end if is_input else self.now))
                self.now = round(self.spans[-1][1])
            if run:
                self.come_to_rest()
                self.spans += run_beats(self.context, self.timeline, run, len(self.spans))
                self.now = self.timeline.now

    def apply_input(self, beat: Beat) -> float:
        """Start a beat in the live mode on the tick `now`, and return the tick on which it ends."""
        self.get_up()
        self._interrupt()
        if self._controller is None:
            self.timeline.trajectory.stand(self.now - self.timeline.now)
            self._controller = LiveController(self.context, self.timeline)
        call = BeatCall(len(self.spans), self.now, Mode.LIVE, self._controller)
        return handler_of(beat, Mode.LIVE).run(self.context, self.timeline, beat, call)

    def get_up(self) -> None:
        """Leave a seat, if it is on one, as live input needs it on its feet."""
        if leave_seat(self.timeline):
            self.now = self.timeline.now

    def come_to_rest(self) -> None:
        """End live input, if there is any, by braking to a stop."""
        if self._controller is not None:
            self._interrupt()
            self._controller.stop(self.now)
            self._controller, self.now = None, self.timeline.now

    @property
    def finish(self) -> float:
        """The tick by which everything directed so far has played out."""
        self._solve_through(self.now + 2 * SETTLING + FADE)
        timeline, style = self.timeline, self.timeline.parameters.changes[-1][0]
        return max(
            self.now,
            timeline.footsteps[-1].strike + _FOOT_SETTLES,
            style.start + style.ticks,
            *(one.end + _GESTURE_SETTLES for one in timeline.hand_contacts if one.end < math.inf),
            *(goal.start + _GESTURE_SETTLES for goal in timeline.goals.gaze),
            *(goal.reached if goal.end == math.inf else goal.end for goal in timeline.goals.pelvis),
            *(goal.end for goal in timeline.goals.reaches if goal.end < math.inf),
            *(one.settled if one.holds else one.end for one in timeline.sittings),
            *(door.contact + len(door.motion) for door in timeline.goals.doors),
            *(clip.end for clip in timeline.goals.clips),
            *(change.end for change in timeline.crouches),
        )

    def pose(self, ticks: Floats) -> tuple[Pose, Floats]:
        """The pose at rising moments, and (moments, 2) whether each foot is down."""
        self._solve_through(math.floor(ticks[-1]) + 3)
        assert self._curves is not None
        curves = sample_curves(self._curves, ticks)
        pose = solve_pose(self.context, self.timeline, curves, self.body)
        return pose, curves["planted"].T > 0.5

    @property
    def walker(self) -> Walker:
        """Its size for pathfinding."""
        return walker_for(self.context)

    def gait(self, start: int, end: int) -> Gait:
        """The gait that the trajectory calls for over some ticks."""
        return gait_over(self.context, self.timeline, start, end)

    def fork(self, context: Context) -> "Planner":
        """A copy that goes on by itself, of one that has played beats and solved nothing."""
        fork = copy.copy(self)
        fork.context, fork.timeline, fork.spans = context, self.timeline.copy(), self.spans.copy()
        return fork

    def resume(self, earlier: "Planner", start: int, overlap: int) -> bool:
        """Solve from `start` on, after the steps and curves of an earlier plan of the same shot.

        Returns whether the two agree for `overlap` ticks. If they do not, nothing has changed.
        """
        timeline, theirs, warnings = self.timeline, earlier._curves, self.timeline.warnings.copy()
        if self._curves is not None or theirs is None:
            return False
        jumps = {jump.liftoff: jump for jump in timeline.jumps}
        steps = [copy.copy(one) for one in earlier.timeline.footsteps]
        for step in steps:
            step.jump = step.jump and jumps.get(step.jump.liftoff, step.jump)
        timeline.footsteps, timeline.hand_contacts = steps, earlier.timeline.hand_contacts
        self._curves = SampleBuffer(theirs.window(theirs.start, start + FADE).copy(), theirs.start)
        self._stale, self._leading = start, earlier._leading
        self._solve_through(self.now + 2 * SETTLING + FADE)
        ours, theirs_too = (it.window(start, start + overlap) for it in (self._curves, theirs))
        if np.allclose(ours, theirs_too, rtol=0, atol=_JOINS):
            return True
        timeline.footsteps, timeline.hand_contacts, timeline.warnings = [], [], warnings
        self._curves, self._stale = None, 0
        return False

    def forget(self, before: int) -> None:
        """Drop a past that nobody will ask for, so that driving can go on for ever."""
        before -= 2 * _PAST
        if self._curves is not None:
            self._curves.forget(before)
        self.timeline.forget(before)
        kept = self._recent(before)
        self._numbered += len(self.timeline.footsteps) - len(kept)
        self.timeline.footsteps = kept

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
            if self._controller is None or self._controller.since > start:
                end = max(tick, self.timeline.now + SETTLING) + FADE + 2
            else:
                end = start + _LIVE_PLAN
                self._controller.predict(start, end + _FUTURE)
            self._plan(start, end)
            self._stale = None

    def _recent(self, tick: float) -> list[Footstep]:
        """The prints that matter from a tick on."""
        first = bisect.bisect(self.timeline.footsteps, tick, key=lambda one: one.lifted)
        sides: set[int] = set()
        while first > 0 and (
            len(sides) < 2 or self.timeline.footsteps[first - 1].toe_off > tick - 60
        ):
            first -= 1
            if self.timeline.footsteps[first].strike <= tick:
                sides.add(self.timeline.footsteps[first].side)
        return self.timeline.footsteps[first:]

    def _plan(self, start: int, end: int) -> None:
        """Solve the ticks from `start` up to `end`, keeping the steps already under way."""
        first = start - _PAST
        if self._curves is None:
            start = first = self.timeline.trajectory.samples.start
        gait = self.gait(
            first,
            min(end + _FUTURE, max(end, self.timeline.now) + 30),
        )
        self._step(gait, start + (FADE if self._curves else 1))
        footsteps = with_hops(self.context, self.timeline, gait, self._recent(first))
        table, contacts = solve_curves(self.context, self.timeline, gait, footsteps)
        table = table[:, start - first : end - first]
        self.timeline.hand_contacts = _merged(self.timeline.hand_contacts, contacts, start)
        if self._curves is None:
            self._curves = SampleBuffer(table, start)
            return
        old = self._curves.window(start, start + FADE)
        table[:, :FADE] = lerp(old, table[:, :FADE], smoothstep(np.arange(FADE), 0, FADE))
        self._curves.cut(start)
        self._curves.append(table)

    def _step(self, gait: Gait, earliest: float) -> None:
        under_way: list[Footstep] = []
        while (
            len(self.timeline.footsteps) > 2
            and (last := self.timeline.footsteps[-1]).strike > earliest + 3
        ):
            if last.lifted < earliest and last.jump:
                break
            under_way = [last, *under_way] if last.lifted < earliest else under_way
            self.timeline.footsteps.pop()
        fresh = len(self.timeline.footsteps)
        if not fresh and self._leading and self.context.shot.pins:
            self._leading = min((1, 0), key=lambda side: self._misfit_of_pins(gait, earliest, side))
        self.timeline.footsteps = self.timeline.footsteps or first_footsteps(gait)
        feet = [
            next(one for one in reversed(self.timeline.footsteps) if one.side == side)
            for side in (0, 1)
        ]
        for foot in feet:
            foot.toe_off = math.inf
        stepper = Stepper(self.context, self.timeline, gait, feet, earliest, self._leading)
        self.timeline.footsteps += stepper.steps(under_way)
        place_feet(self.context, self.timeline, gait, self.timeline.footsteps[fresh:])
        if self.context.shot.pins:
            apply_pins(
                self.context,
                self.timeline,
                gait,
                dict(enumerate(self.timeline.visible_footsteps(), self._numbered)),
            )

    def _misfit_of_pins(self, gait: Gait, earliest: float, leading: int) -> float:
        """Pins of format version 1 were placed on walks that all set off with the left foot."""
        steps = first_footsteps(gait)
        steps += Stepper(self.context, self.timeline, gait, steps.copy(), earliest, leading).steps()
        visible = dict(enumerate(step for step in steps if step.toe_off >= 0))
        total = sum(match.misfit for match in matches(self.context, self.timeline, visible))
        return total - _OWN_LEAD * leading


def _merged(old: list[HandContact], new: list[HandContact], tick: float) -> list[HandContact]:
    """Touches as they began before a tick, and as they are now planned to go on."""
    merged = [contact for contact in old if contact.end < tick]
    for contact in new:
        begun = next((c for c in old if c.side == contact.side and c.start <= tick <= c.end), None)
        if contact.start > tick:
            merged.append(contact)
        elif begun and contact.end >= tick:
            merged.append(
                HandContact(
                    begun.side, begun.start, contact.end, (begun.points[0], contact.points[1])
                )
            )
    return merged


def _standing_at_start(context: Context) -> Timeline:
    body, heading = context.body, math.radians(context.shot.heading)
    parameters = ParameterCurves(context.shot, body, context.space)
    base = MovingBase(context.stage, context.space)
    timeline = Timeline(Trajectory.standing(0.0, heading), parameters, base)
    start = ground_point(timeline, np.zeros(3), "the start")
    duck = duck_over(base.ground(0), body, np.zeros(1, complex), start[2:])[0]
    timeline.trajectory = Trajectory.standing(start[2], heading, duck)
    base.update_base(start[None], 0)
    return timeline


@lru_cache(maxsize=64)
def stride_layer(stride: Stride) -> StrideLayer:
    """What a recorded stride adds to the gait. It is found once, on the average body."""
    text = style_text(StyleData(stride.parameters, strides=((stride, 1.0),)))
    beat = MoveTo((0, -_REHEARSED * stride.length, 0), run=stride.gait == "run", straight=True)
    shot = Shot([beat], preset=text, parameters={"variation": 0}, in_stride=True)

    def rehearse(layer: StrideLayer) -> tuple[Pose, Floats]:
        planner = Planner(Body.average(), shot, Stage())
        planner.timeline.layer_of = lambda _: layer
        planner.play(shot.beats)
        planner.pose(np.zeros(1))
        lefts = [one.strike for one in planner.timeline.footsteps if one.side == 0]
        start = bisect.bisect(lefts, 2 * FADE)
        return planner.pose(np.linspace(lefts[start], lefts[start + 1], POINTS + 1))

    return calibrated(stride, rehearse)


def planned(body: Body, shot: Shot, stage: Stage) -> Planner:
    """A character that has carried out its shot's beats, and come to rest."""

    def attempt(hurried: bool) -> Planner:
        planner = Planner(body, shot, stage, hurried)
        planner.play(shot.beats)
        planner.come_to_rest()
        return planner

    try:
        return attempt(hurried=False)
    except LateError:
        return attempt(hurried=True)
