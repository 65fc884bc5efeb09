"""A shot's action on its armature: active, or on a strip under the user's layers."""

from dataclasses import replace

import bpy
from bpy.app.translations import pgettext_rpt as rpt_

from .actions import STAMP, actions_of, fcurves, is_ours
from .baseline import load_baseline
from .overwritten import remember
from .ownership import bind, disown_foreign, real_users
from .playback import add_layer, add_strip, assign, has_layers, refit, set_action, set_aside
from .writing import Curves, Written, write_curves

KIND = "shot"


def key_shot(obj: bpy.types.Object, curves: Curves, nla: bool) -> Written:
    """Replace the object's shot and play it. Edits to the last one become a layer over it."""
    data = obj.animation_data
    if data:
        data.use_tweak_mode = False
    disown_foreign(obj)
    active, strip = data.action if data else None, _layered_strip(obj)
    earlier = strip.action if strip else active if _is_shot(active) else None
    was_baked = any(map(_is_shot, actions_of(obj)))
    was_ticked = bool(strip and earlier[STAMP].get("nla", True))  # type: ignore[index]
    shared = earlier is not None and real_users(earlier) > 1
    written = write_curves(obj, curves, earlier, KIND, shared=shared)
    action, notes = written.action, list(written.notes)
    bind(obj, action)
    if earlier not in (None, action):
        set_action(strip or data, action)
        remember(obj, action)
    # Unticking NLA Strip asks for one plain action. Nothing else may stop a layer from playing.
    polished = bool(strip and active and not is_ours(active) and not was_ticked)
    layered = bool(nla or written.offsets or polished or (strip and has_layers(data, strip)))
    action[STAMP]["layered"], action[STAMP]["nla"] = layered, nla
    if strip is None or not layered:
        displaced = assign(obj, action)
        notes += displaced if was_baked else []
    elif is_ours(active):  # A game clip, which would hide the strip.
        notes += set_aside(data, mute=True)
    if layered:
        if strip is None or is_ours(active):
            # What the animator keys from now on is added to the motion, and does not replace it.
            obj.animation_data.action_blend_type = "COMBINE"
        strip = strip or add_strip(obj, action)
        refit(strip, *action.frame_range)
    if written.offsets:
        notes += add_layer(obj, strip, written.offsets)
        if not nla:
            notes.append(rpt_("The bake plays from an NLA strip while there are layers over it."))
    return replace(written, offsets=[], notes=notes)


def _is_shot(action: bpy.types.Action | None) -> bool:
    return action is not None and is_ours(action) and action[STAMP].get("kind") == KIND


def _layered_strip(obj: bpy.types.Object) -> bpy.types.NlaStrip | None:
    """The strip of an earlier bake. One that the user pushed down or muted is theirs to keep."""
    data = obj.animation_data
    if data is None or _is_shot(data.action):
        return None
    strips = [strip for track in data.nla_tracks if not track.mute for strip in track.strips]
    ours = [s for s in strips if _is_shot(s.action) and s.action[STAMP].get("layered")]
    return ours[-1] if ours else None


def unpolished_scales(obj: bpy.types.Object) -> dict[str, float]:
    """By data path, the scale that the bake gives each bone whose scale the user has keyed over it.

    A pose's scales count as the character's size. These must not, or each bake would apply them
    again, by however much they come to on the current frame.
    """
    playing = actions_of(obj, muted=False)
    baseline = next((load_baseline(action) for action in playing if _is_shot(action)), None)
    if baseline is None:
        return {}
    return {
        path: float(held.values[0]) if (held := baseline.get((path, 0))) else 1.0
        for action in playing
        for curve in fcurves(action)
        if (path := curve.data_path).endswith("].scale")
        and not (_is_shot(action) and (path, 0) in baseline and len(curve.keyframe_points) == 1)
    }
