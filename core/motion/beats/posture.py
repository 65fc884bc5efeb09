"""Beats that change how a character carries itself during the beats that follow."""

from ...beats import Crouch, Style
from ..data.context import Context
from ..data.timeline import Timeline
from .handler import BeatCall
from .rising import leave_seat


def crouch(context: Context, timeline: Timeline, beat: Crouch, call: BeatCall) -> float:
    if beat.amount and timeline.seated:
        leave_seat(timeline)
        return timeline.set_crouch(beat.amount, timeline.now)
    return timeline.set_crouch(beat.amount, call.tick)


def change_style(context: Context, timeline: Timeline, beat: Style, call: BeatCall) -> float:
    timeline.parameters.change(beat, round(call.tick), context.space.ticks(beat.seconds))
    return call.tick
