"""Notes on timing: locking beats, and moving the end of one."""

from typing import Any

import bpy
import numpy as np

from ...core.beats import Wait
from ...core.errors import InputError
from ...core.retiming import frame_key, sharing_time, timed_runs
from ...core.shot import Shot
from ..capture.importing import frame_rate
from .settings import beats, fields
from .trace import Trace, trace_of
from .translations import rpt_

_SAME_FRAME = 0.05


def beats_of(armature: bpy.types.Object) -> Shot:
    """A shot of the beats alone."""
    return Shot(tuple(map(beats.read_beat, armature.gaitsmith.beats)))


def timed_trace(armature: bpy.types.Object) -> Trace | None:
    """The last bake's, if it is of the beats as they are listed now."""
    trace = trace_of(armature)
    return trace if trace and trace.kinds == [it.do for it in armature.gaitsmith.beats] else None


def _required(armature: bpy.types.Object) -> Trace:
    if (trace := timed_trace(armature)) is None:
        raise InputError(rpt_("These beats have no frames yet. Bake the shot first."))
    return trace


def lock(scene: bpy.types.Scene, armature: bpy.types.Object, chosen: range) -> None:
    """Approve beats as they are baked, with those before them back to one that has a frame."""
    spans = np.diff([scene.frame_start, *_required(armature).moments])
    ends = [numbers[-1] for numbers, _ in timed_runs(beats_of(armature))]
    first = max((end for end in ends if end <= chosen.start), default=0)
    for item, frames in list(zip(armature.gaitsmith.beats, spans, strict=True))[
        first : chosen.stop
    ]:
        if not item.locked:
            item.locked, item.approved = True, max(frames, 0.0)


def follow_edits(scene: bpy.types.Scene, armature: bpy.types.Object) -> bool:
    """A locked beat that no frame times is approved as it is now. Returns whether any was not."""
    trace, shot = timed_trace(armature), beats_of(armature)
    runs = (numbers for numbers, beat in timed_runs(shot) if not isinstance(beat, Wait))
    timed, changed = {n for numbers in runs for n in sharing_time(shot, numbers)}, False
    spans = np.diff([scene.frame_start, *trace.moments]).clip(min=0) if trace else ()
    for number, (item, frames) in enumerate(zip(armature.gaitsmith.beats, spans, strict=False), 1):
        if item.locked and number not in timed and abs(item.approved - frames) > _SAME_FRAME:
            item.approved, changed = frames, True
    return changed


def can_retime(item: Any) -> bool:
    return bool(frame_key(beats.read_beat(item))) or item.do in ("play", "steer")


def retime(scene: bpy.types.Scene, armature: bpy.types.Object, index: int, end: int) -> None:
    """Set whichever key makes a beat end on a frame."""
    item, trace = armature.gaitsmith.beats[index], _required(armature)
    beat, keys, (start, was) = beats.read_beat(item), beats.keys_in(item), trace.beats[index, :2]
    if not can_retime(item):
        raise InputError(rpt_("This beat takes its own time. Retime the one before it."))
    end = max(end, int(start) + 1)
    if item.do == "play":
        keys.rate *= (was - start) / (end - start)
    elif item.do == "steer":
        keys.seconds = (end - start) / frame_rate(scene)
    elif (name := str(frame_key(beat))) == "contact_frame":
        fields.write(keys, name, round(trace.moments[index] + end - was))
    else:
        # One who keeps up with another stops on a frame, and does not arrive on one.
        keeps_up = item.do == "follow" and keys.object and keys.object.type != "CURVE"
        fields.write(keys, "until_frame" if keeps_up else name, end)
