"""Clips as actions in Blender. The armature lists those that are its own."""

import bpy
import numpy as np

from ...core.clips.clip import Clip
from ...core.rig import Channels
from .. import keys
from ..keys.actions import STAMP, is_writable
from ..keys.ownership import holds_user_work, sign
from ..keys.writing import curves_for, write_in_one_action
from .settings import settings_of

KIND = "clip"
_CUES = ("footstep", "foot_up", "liftoff", "land")


def action_of(armature: bpy.types.Object, name: str) -> bpy.types.Action | None:
    """The action that was made for this clip of this armature, whatever it is called now."""
    action = _listed(armature, name)
    if action is None or not is_writable(action):
        return None
    # A duplicated armature has the list of its original, and must leave those actions to it.
    maker = bpy.data.objects.get(action[STAMP].get("armature", ""))
    if maker not in (None, armature) and any(
        e.action == action for e in maker.gaitsmith_clips.made
    ):
        return None
    return action


def edited_clips(armature: bpy.types.Object) -> list[str]:
    """The names of the clips' actions that have keys of the user's."""
    actions = (_listed(armature, entry.name) for entry in armature.gaitsmith_clips.made)
    return [action.name for action in actions if action and holds_user_work(armature, action)]


def write_clip(
    armature: bpy.types.Object,
    name: str,
    clip: Clip,
    channels: Channels,
    notes: list[str],
    cyclic: bool,
) -> bpy.types.Action:
    """Key a clip from frame 0, over its earlier action if it has one.

    The user's edits play on in it. `notes` gets messages on where any others are kept.
    """
    made, earlier = settings_of(armature).made, _listed(armature, name)
    own = action_of(armature, name)
    if own and not own.asset_data:
        sign(own)  # The list points at it, so it is no copy, whatever its name.
    curves = curves_for(channels, np.arange(clip.frames + 1.0), cyclic=cyclic)
    title = own.name if own and not own.asset_data else name
    written = write_in_one_action(armature, curves, earlier, KIND, title, shared=own is None)
    action = written.action
    notes += written.notes
    action.use_fake_user, action[STAMP]["armature"] = True, armature.name
    sign(action)
    action.use_frame_range, action.frame_start, action.frame_end = True, 0, clip.frames
    travelling = {address for address in curves.keys if address[0].endswith("location")}
    for curve in keys.fcurves(action) if cyclic else ():
        if (curve.data_path, curve.array_index) in travelling - curves.fixed:
            for cycles in (each for each in curve.modifiers if each.type == "CYCLES"):
                # Each cycle goes on from where the last one ended.
                cycles.mode_before = cycles.mode_after = "REPEAT_OFFSET"
    markers = action.pose_markers
    for marker in [one for one in markers if one.name.partition(".")[0] in _CUES]:
        markers.remove(marker)
    for event in clip.events:
        markers.new(".".join(filter(None, (event.kind, event.side)))).frame = round(event.frame)
    entry = made.get(name) or made.add()
    entry.name, entry.action = name, action
    return action


def _listed(armature: bpy.types.Object, name: str) -> bpy.types.Action | None:
    entry = armature.gaitsmith_clips.made.get(name)
    action = entry and entry.action
    return action if keys.is_ours(action) and action[STAMP].get("kind") == KIND else None
