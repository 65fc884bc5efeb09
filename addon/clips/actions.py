"""Clips as actions in Blender. The armature lists those that are its own."""

import bpy
import numpy as np

from ...core.clips.clip import Clip
from ...core.rig import Channels
from .. import keys
from ..keys.actions import STAMP, is_writable
from .settings import settings_of

KIND = "clip"
_CUES = ("footstep", "foot_up", "liftoff", "land")


def action_of(armature: bpy.types.Object, name: str) -> bpy.types.Action | None:
    """The action that was made for this clip of this armature, whatever it is called now."""
    entry = armature.gaitsmith_clips.made.get(name)
    action = entry and entry.action
    if not action or not is_writable(action) or action[STAMP].get("kind") != KIND:
        return None
    # A duplicated armature has the list of its original, and must leave those actions to it.
    maker = bpy.data.objects.get(action[STAMP].get("armature", ""))
    if maker not in (None, armature) and any(
        e.action == action for e in maker.gaitsmith_clips.made
    ):
        return None
    return action


def write_clip(
    armature: bpy.types.Object, name: str, clip: Clip, channels: Channels
) -> bpy.types.Action:
    """Key a clip from frame 0, over its earlier action if it has one."""
    made, earlier = settings_of(armature).made, action_of(armature, name)
    frames = np.arange(clip.frames + 1, dtype=float)
    action = keys.write_action(
        armature, channels, frames, None if earlier else name, earlier, cyclic=clip.loop, kind=KIND
    )
    action.use_fake_user, action[STAMP]["armature"] = True, armature.name
    action.use_frame_range, action.frame_start, action.frame_end = True, 0, clip.frames
    for curve in keys.fcurves(action) if clip.loop else ():
        if curve.modifiers and curve.data_path.endswith("location"):
            # Each cycle goes on from where the last one ended.
            curve.modifiers[0].mode_before = curve.modifiers[0].mode_after = "REPEAT_OFFSET"
    markers = action.pose_markers
    for marker in [one for one in markers if one.name.partition(".")[0] in _CUES]:
        markers.remove(marker)
    for cue in clip.cues:
        markers.new(".".join(filter(None, (cue.kind, cue.side)))).frame = round(cue.frame)
    entry = made.get(name) or made.add()
    entry.name, entry.action = name, action
    return action
