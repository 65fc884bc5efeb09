"""The clips that a shot plays, read once for as long as they stay the same."""

import hashlib
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import bpy

from ...core.beats import Play
from ...core.capture.record import Capture
from ...core.errors import InputError
from ...core.jobs.job import is_clip_file
from ...core.shot import Shot
from ...core.stage import Stage
from ..keys import actions_of, fcurves, is_ours
from ..rigs.bones import floats
from ..rigs.reading import measure_rig
from .importing import frame_rate
from .reading import read_clip

_MOST_KEPT = 32
_kept: dict[Hashable, tuple[Capture, object]] = {}
"""Each with the rig that it was read for, so that no other rig can come to have its id."""


def with_clips(stage: Stage, shot: Shot, character: bpy.types.Object) -> Stage:
    """The stage with the clips of the shot's Play beats, as read for this character."""
    clips, problems = dict(stage.clips), []
    for number, beat in enumerate(shot.beats, 1):
        if isinstance(beat, Play) and beat.clip and beat.source not in clips:
            try:
                clips[beat.source] = _capture(beat, character)
            except InputError as error:
                problems += [f"Beat {number}: {problem}" for problem in error.problems]
    if problems:
        raise InputError(*problems)
    return replace(stage, clips=clips) if clips else stage


def clip_stamps(shot: Shot) -> list[Hashable]:
    """Values that change when one of the shot's clips does."""
    clips = dict.fromkeys(beat.clip for beat in shot.beats if isinstance(beat, Play))
    return [clip_stamp(clip) for clip in clips]


def forget_actions() -> None:
    """Read them again next time: an action also depends on constraints, which no stamp covers."""
    for key in [key for key, (capture, _) in _kept.items() if not is_clip_file(capture.name)]:
        del _kept[key]


def _capture(beat: Play, character: bpy.types.Object) -> Capture:
    action, rig = bpy.data.actions.get(beat.clip), measure_rig(character)[0]
    if action and is_ours(action) and action in actions_of(character, muted=False):
        raise InputError(
            f"'{action.name}' is this character's bake, which would be overwritten. "
            "Play another action, or push this one down and mute its track."
        )
    if action and beat.action:
        raise InputError(f"'{beat.clip}' is an action, and no file of several. Clear 'action'.")
    key = beat.source, clip_stamp(beat.clip), id(rig)
    if key not in _kept:
        _kept[key] = read_clip(beat.clip, character, beat.action), rig
        if len(_kept) > _MOST_KEPT:
            del _kept[next(iter(_kept))]
    return _kept[key][0]


def clip_stamp(clip: str) -> Hashable:
    if (action := bpy.data.actions.get(clip)) is None:
        with suppress(OSError, ValueError):
            status = Path(clip).stat()
            return status.st_size, status.st_mtime_ns
        return None
    digest = hashlib.blake2b(repr((action.frame_range[:], frame_rate(bpy.context.scene))).encode())
    for curve in fcurves(action):
        digest.update(f"{curve.data_path}{curve.mute}{len(curve.modifiers)}".encode())
        for name in ("co", "handle_left", "handle_right"):
            digest.update(floats(curve.keyframe_points, name, 2).tobytes())
    return digest.hexdigest()
