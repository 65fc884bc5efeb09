"""Carries out beats that are known ahead, joining moves that flow into each other."""

from collections.abc import Iterator, Sequence
from functools import partial

from ...beats import Beat
from ..data.context import Context
from ..data.timeline import Timeline
from ..environment.space import MOST_TICKS, too_long
from ..trajectory.route_plan import Halt, RoutePlan
from ..trajectory.scripted import InPassing, ScriptedMove
from .handler import BeatCall, Mode
from .locomotion import at_pace_of, flows_on, is_routed_move, stand_until, walk_to
from .rising import leave_seat
from .table import handler_of


def run_beats(
    context: Context, timeline: Timeline, beats: Sequence[Beat], first: int
) -> list[tuple[float, float]]:
    """Add beats numbered from `first` to the timeline; returns the ticks that each spans."""
    spans: list[tuple[float, float]] = []
    for group in beat_groups(context, dict(enumerate(beats, first))):
        start = float(timeline.now)
        for end in _run_group(context, timeline, group):
            spans.append((start, end))
            start = end
        if timeline.now > MOST_TICKS:
            raise too_long(context.space)
    return spans


def beat_groups(context: Context, beats: dict[int, Beat]) -> Iterator[dict[int, Beat]]:
    """Runs of moves with what lies in passing between them, and every other beat alone."""
    group: dict[int, Beat] = {}
    between: dict[int, Beat] = {}
    for index, beat in beats.items():
        handler = handler_of(beat)
        # A beat that travels, such as a jump, is taken in passing unasked, but only one at a time.
        unasked = handler.route and not any(handler_of(other).route for other in between.values())
        if is_routed_move(context, beat):
            group |= {**between, index: beat}
            between = {}
            if flows_on(beat):
                continue
        else:
            between[index] = beat
            if group and Mode.PASSING in handler.modes and getattr(beat, "moving", unasked):
                continue
        yield from filter(None, [group, *({i: alone} for i, alone in between.items())])
        group, between = {}, {}
    yield from filter(None, [group, *({i: alone} for i, alone in between.items())])


def _run_group(
    context: Context, timeline: Timeline, group: dict[int, Beat], may_halt: bool = True
) -> list[float]:
    """The tick on which each beat ends."""
    (index, first), *rest = group.items()
    if rest:
        leave_seat(timeline)
        plan, passing = RoutePlan(context, timeline, group), InPassing({}, {})
        for other, beat in group.items():
            handler = handler_of(beat)
            if handler.route is None:
                starts = passing.speed_changes if handler.changes_speed else passing.others
                starts[other] = partial(_start_in_passing, context, timeline, beat, other)
            else:
                handler.route(plan, beat, other)
            if not plan.segments:
                # The first move is there already, so whatever comes next starts from standing.
                break
        else:
            if may_halt and (halt := timeline.halt_on(plan)):
                return _run_broken(context, timeline, group, halt)
            in_stride = context.shot.in_stride and timeline.trajectory.is_empty
            return [*ScriptedMove(context, timeline, plan, in_stride, passing).write().values()]
    call = BeatCall(index, timeline.now, Mode.STANDING)
    stand_until(context, timeline, handler_of(first, call.mode).run(context, timeline, first, call))
    ends = [float(timeline.now)]
    return ends + [end for _, end in run_beats(context, timeline, [*group.values()][1:], index + 1)]


def _run_broken(
    context: Context, timeline: Timeline, group: dict[int, Beat], halt: Halt
) -> list[float]:
    """A run of moves with a stop in one of them, which then goes on by itself from rest."""
    before = {index: beat for index, beat in group.items() if index < halt.beat}
    move, ends = at_pace_of(group[halt.beat], halt.move), []
    if before:
        ends = _run_group(context, timeline, before | {halt.beat: move}, may_halt=False)[:-1]
        timeline.trajectory.arrivals.pop()
    else:
        walk_to(context, timeline, move, halt.beat)
    halt.act()
    rest = [beat for index, beat in group.items() if index >= halt.beat]
    return ends + [end for _, end in run_beats(context, timeline, rest, halt.beat)]


def _start_in_passing(
    context: Context, timeline: Timeline, beat: Beat, index: int, tick: float
) -> None:
    handler_of(beat, Mode.PASSING).run(context, timeline, beat, BeatCall(index, tick, Mode.PASSING))
