"""From an action or a file to a Capture."""

import math
from collections.abc import Iterable, Mapping
from pathlib import Path

import bpy
import numpy as np

from ...core.capture.bones import BoneTracks, from_rig, from_skeleton
from ...core.capture.record import Capture
from ...core.errors import InputError, suggest
from ...core.jobs.job import CLIP_SUFFIXES, is_clip_file
from ...core.rig import Rig
from ..keys import actions_of, fcurves
from ..rigs.bones import floats, read_armature
from ..rigs.reading import measure_rig
from ..rigs.settings import stored_roles
from ..rigs.skin import worn_meshes
from .extras import same_skeleton, undriven_channels
from .importing import Imported, frame_rate, imported
from .sampling import frames_to_read, keyed_bones, own_curves, sample_bones

_SLOWEST_KEYS = 20
"""A second. Sparser keys are poses with curves between them, which are read at `_USUAL_FPS`."""
_USUAL_FPS = 30
_FASTEST_KEYS = 240
_LEAST_MATCH = 0.5
"""The share of an action's bones that an armature must have to play it."""


def read_clip(
    clip: str | Path,
    character: bpy.types.Object | None = None,
    action: str | None = None,
    armature: str | None = None,
    roles: Mapping[str, str] | None = None,
) -> Capture:
    """The action of that name in the open file, or else the file at that path."""
    if isinstance(clip, str) and clip in bpy.data.actions:
        owner = _named(armature, _armatures(), "The open file", "armature") if armature else None
        return read_action(bpy.data.actions[clip], character, owner, roles)
    if isinstance(clip, str) and not is_clip_file(clip):
        raise InputError(
            f"The clip '{clip}' is no action, and no file ending in {' or '.join(CLIP_SUFFIXES)}."
            f" {suggest(clip, bpy.data.actions.keys())}"
        )
    return read_file(Path(bpy.path.abspath(str(clip))), character, action, armature, roles)


def read_action(
    action: bpy.types.Action,
    character: bpy.types.Object | None = None,
    armature: bpy.types.Object | None = None,
    roles: Mapping[str, str] | None = None,
) -> Capture:
    """An action of the open file, at the scene's frame rate.

    It is played on `armature`; without one, on an armature that holds it, or else on `character`,
    or else on the one with most of its bones. `roles` are picks for that armature.
    """
    others = [*([character] if character else []), *_armatures().values()]
    owner = _owner(action, [armature] if armature else others, f"The action '{action.name}'")
    fps = frame_rate(bpy.context.scene)
    return _read(action.name, owner, action, 1.0, fps, character, roles, carried=False)


def read_file(
    path: Path,
    character: bpy.types.Object | None = None,
    action: str | None = None,
    armature: str | None = None,
    roles: Mapping[str, str] | None = None,
) -> Capture:
    """A clip's file. `action` and `armature` choose by name where it has several."""
    if character:
        # In its own scene, which the import is about to hide.
        measure_rig(character)
    with imported(path) as found:
        subject = f"'{path.name}'"
        chosen = _chosen_action(found, action, subject)
        owners = list(found.armatures.values())
        if armature:
            owners = [_named(armature, found.armatures, subject, "armature")]
        if not owners and character is None:
            raise InputError(f"{subject} has no armature. Export it with its skeleton.")
        owner = _owner(chosen, owners or [character], f"The animation in {subject}")
        step = 1.0 if path.suffix.casefold() in (".bvh", ".blend") else _step(chosen, found.fps)
        return _read(path.name, owner, chosen, step, found.fps, character, roles, bool(owners))


def _read(
    name: str,
    owner: bpy.types.Object,
    action: bpy.types.Action,
    step: float,
    fps: float,
    character: bpy.types.Object | None,
    roles: Mapping[str, str] | None,
    carried: bool,
) -> Capture:
    frames = frames_to_read(name, action, step, fps)
    if owner.mode == "EDIT":
        raise InputError(f"'{owner.name}' is in Edit Mode. Switch to Object or Pose Mode.")
    read, extras, skinned = read_armature(owner), None, bool(worn_meshes(owner))
    heads, axes = sample_bones(name, owner, read, action, frames, carried)
    rate = round(fps * (len(frames) - 1) / (frames[-1] - frames[0]), 3)
    tracks = BoneTracks(name, read.skeleton, heads, axes, rate)
    roles = stored_roles(owner) if roles is None else roles
    if character:
        extras = undriven_channels(own_curves(action, owner), frames, read, character)
        own, own_read = measure_rig(character)
        bones = [bone for role, bone in own.roles.items() if role != "root"]
        # A clip without a skin borrows that of a character whose skeleton it has.
        borrows = not skinned and not roles and bool(worn_meshes(character))
        if borrows and same_skeleton(read, own_read, [*bones, *own.pose_bones]):
            return from_rig(tracks, own, extras)
    rig: Rig | None = None
    try:
        rig = measure_rig(owner, roles)[0]
    except InputError as error:
        if skinned:
            raise InputError(*(f"The clip '{name}': {p}" for p in error.problems)) from None
    if rig and (skinned or rig.legs):
        return from_rig(tracks, rig, extras)
    return from_skeleton(tracks, rig, roles, extras)


def _armatures() -> dict[str, bpy.types.Object]:
    return {obj.name: obj for obj in bpy.data.objects if obj.type == "ARMATURE" and obj.pose}


def _named(name: str, blocks: Mapping[str, bpy.types.ID], place: str, kind: str) -> bpy.types.ID:
    """Importers put the armature's name and the layer's around an action's, as in `Rig|Walk`."""
    for matches in (
        [name] if name in blocks else [],
        [one for one in blocks if name.casefold() in one.casefold().split("|")],
        [one for one in blocks if one.casefold().rpartition("_")[0] == name.casefold()],
    ):
        if len(matches) == 1:
            return blocks[matches[0]]
    raise InputError(f"{place} has no {kind} '{name}'. {suggest(name, blocks)}")


def _chosen_action(found: Imported, name: str | None, subject: str) -> bpy.types.Action:
    actions = {
        key: action
        for key, action in found.actions.items()
        if any(curve.data_path.startswith("pose.bones") for curve in fcurves(action))
    }
    if not actions:
        raise InputError(f"{subject} has no animation of bones. Export it with its animation.")
    if name:
        return _named(name, actions, subject, "action")
    # Exporters add a take that holds only the bind pose.
    moving = {key: action for key, action in actions.items() if _moves(action)} or actions
    if len(moving) > 1:
        choices = ", ".join(f"'{key}'" for key in sorted(moving)[:12])
        raise InputError(f"{subject} has {len(moving)} actions. Name one, such as {choices}.")
    return next(iter(moving.values()))


def _moves(action: bpy.types.Action) -> bool:
    keys = (floats(curve.keyframe_points, "co", 2) for curve in fcurves(action))
    return any(len(points) and np.ptp(points[:, 1]) > 1e-4 for points in keys)


def _owner(
    action: bpy.types.Action, armatures: Iterable[bpy.types.Object], subject: str
) -> bpy.types.Object:
    fitting = []
    for obj in armatures:
        shared, keyed = keyed_bones(action, obj)
        holds = action in actions_of(obj)
        if shared and (holds or shared >= _LEAST_MATCH * keyed):
            fitting.append(((holds, shared), obj))
    if not fitting:
        raise InputError(
            f"{subject} moves no armature's bones. Add the armature that it was made on, or give "
            "the file that it came from."
        )
    return max(fitting, key=lambda pair: pair[0])[1]


def _step(action: bpy.types.Action, fps: float) -> float:
    """Frames between samples: those between the file's own keys, which need not be whole."""
    densest = max((curve.keyframe_points for curve in fcurves(action)), key=len)
    times = floats(densest, "co", 2)[:, 0]
    gaps = np.diff(times)
    if not len(gaps) or np.median(gaps) > fps / _SLOWEST_KEYS:
        return fps / _USUAL_FPS
    usual = max(float(np.median(gaps)), fps / _FASTEST_KEYS)
    return float(np.ptp(times)) / max(1, math.floor(np.ptp(times) / usual + 0.5))
