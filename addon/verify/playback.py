"""Whether keyed armatures, as Blender evaluates them, go where they were solved to go."""

from collections import defaultdict
from collections.abc import Sequence

import bpy
import numpy as np

from ...core.arrays import Floats
from ...core.result import Motion
from ...core.rig import Rig
from ...models.units import metres_per_unit
from ..keys import is_ours, own_action
from ..scene.isolation import isolated

_ROLES = ("foot.L", "foot.R", "thigh.L", "thigh.R")
"""What decides the footing. The upper body is left to the animator's own layers."""
_SAMPLES = (0.0, 0.31, 0.63, 1.0)
"""Shares of the shot's length."""
_MOST_MISS = 0.15
"""Leg lengths."""
_BATCH = 8
"""Characters evaluated at once. Blender copies their keys to do so."""
_Keyed = tuple[bpy.types.Object, Rig, Motion]


def check_playback(scene: bpy.types.Scene, keyed: Sequence[_Keyed]) -> list[list[str]]:
    """Each character's warnings.

    Copies of one rig on which nothing but their own keys acts are alike, so one stands for all.
    """
    groups = defaultdict(list)
    for number, (armature, rig, _) in enumerate(keyed):
        groups[rig.retarget if _is_undisturbed(armature) else number].append(number)
    firsts = [keyed[numbers[0]] for numbers in groups.values()]
    batches = (firsts[start : start + _BATCH] for start in range(0, len(firsts), _BATCH))
    found = [warnings for batch in batches for warnings in _evaluate(scene, batch)]
    pairs = zip(groups.values(), found, strict=True)
    by_number = {number: warnings for numbers, warnings in pairs for number in numbers}
    return [by_number[number] for number in range(len(keyed))]


def _is_undisturbed(armature: bpy.types.Object) -> bool:
    data = armature.animation_data
    return bool(
        not (armature.parent or armature.constraints or data.drivers or _strips(armature))
        and (data.action_influence, data.action_blend_type) == (1, "REPLACE")
        and not any(track.is_solo for track in data.nla_tracks)
        and armature.data.pose_position == "POSE"
    )


def _evaluate(scene: bpy.types.Scene, keyed: Sequence[_Keyed]) -> list[list[str]]:
    wanted: dict[float, list[tuple[int, Floats]]] = {}
    for number, (armature, _, motion) in enumerate(keyed):
        joints = motion.pose.positions()
        for row in {round(share * (len(motion.frames) - 1)) for share in _SAMPLES}:
            frame = _played_at(armature, float(motion.frames[row]))
            wanted.setdefault(frame, []).append(
                (number, np.array([joints[role][row] for role in _ROLES]))
            )
    worst = [(0.0, 0.0)] * len(keyed)
    with isolated(scene, [armature for armature, _, _ in keyed]) as evaluate:
        for frame, characters in wanted.items():
            graph = evaluate(frame)
            for number, solved in characters:
                posed, rig = keyed[number][0].evaluated_get(graph), keyed[number][1]
                played = [posed.matrix_world @ posed.pose.bones[rig.roles[r]].head for r in _ROLES]
                miss = float(np.linalg.norm(np.array(played) - solved, axis=1).max())
                worst[number] = max(worst[number], (miss, frame))
    return [
        [
            (
                f"On frame {frame:.0f} its legs play {miss * metres_per_unit(scene):.2g} m from "
                f"where they were solved, so the feet miss their marks. {_cause(armature)}"
            )
        ]
        if miss > _MOST_MISS * rig.body.leg
        else []
        for (armature, rig, _), (miss, frame) in zip(keyed, worst, strict=True)
    ]


def _strips(armature: bpy.types.Object) -> list[bpy.types.NlaStrip]:
    tracks = armature.animation_data.nla_tracks
    return [s for t in tracks if not t.mute for s in t.strips if s.action and not s.mute]


def _played_at(armature: bpy.types.Object, frame: float) -> float:
    """The scene's frame for a frame of the bake, whose strip the user may have moved or scaled."""
    baked = own_action(armature, in_nla=True)
    strip = next((strip for strip in _strips(armature) if strip.action == baked), None)
    if strip is None:
        return frame
    return float(strip.frame_start + (frame - strip.action_frame_start) * strip.scale)


def _cause(armature: bpy.types.Object) -> str:
    """The likeliest of the things that act on top of the keys, with its remedy."""
    data, holder = armature.animation_data, armature
    if armature.data.pose_position == "REST":
        return "Switch the armature from Rest Position to Pose Position."
    while holder:
        if live := [each.name for each in holder.constraints if each.influence and not each.mute]:
            return f"Disable the constraint '{live[0]}' on '{holder.name}'."
        if holder != armature and holder.animation_data:
            return f"Its parent '{holder.name}' is animated: clear the parent."
        holder = holder.parent
    if solo := [track.name for track in data.nla_tracks if track.is_solo]:
        return f"The NLA track '{solo[0]}' is solo: switch that off."
    if is_ours(data.action) and (data.action_influence < 1 or data.action_blend_type != "REPLACE"):
        return "Set the action's blending to Replace and its influence to 1, in the NLA editor."
    if not is_ours(data.action):
        if not data.use_nla:
            return "Its NLA is switched off: switch it on."
        layers = [*(strip.action for strip in _strips(armature)), data.action]
        if theirs := [action.name for action in layers if action and not is_ours(action)]:
            return f"If that is not meant, mute the action '{theirs[-1]}', which plays as well."
    return "Remove the drivers, constraints or keys of your own that move it."
