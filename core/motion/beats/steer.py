"""The beat that holds a live input."""

from ...beats import Steer
from ..data.context import Context
from ..data.timeline import Timeline
from .handler import BeatCall


def steer(context: Context, timeline: Timeline, beat: Steer, call: BeatCall) -> float:
    assert call.controller is not None
    tick = round(call.tick)
    call.controller.steer(beat, tick)
    timeline.set_crouch(beat.crouch, tick)
    if beat.jump:
        call.controller.jump(tick)
    return tick + context.space.ticks(beat.seconds)
