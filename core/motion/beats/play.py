"""The play beat: the user's own clip, on the whole body or on a part of it."""

from dataclasses import replace

import numpy as np

from ...arrays import Floats, Mask
from ...beats import Play
from ...body import Body
from ...capture.editing import looped, mirrored, resampled, trimmed
from ...capture.record import Capture
from ...capture.retargeting import retargeted, with_clear_arms
from ...errors import InputError, suggest
from ...math.filters import RATE
from ...math.joins import coasted
from ...math.quaternions import (
    continuous,
    from_rotation_vectors,
    to_quaternions,
    to_rotation_vectors,
)
from ...math.rotations import about
from ...math.vectors import Z
from ...pose import Pose
from ...rig.roles import ARM, LEG, part_of
from ..data.context import Context
from ..data.playback import Playback
from ..data.timeline import Timeline
from .clip_travel import travel_with
from .handler import BeatCall

_TRUNK = ("spine", "neck", "head")
_MASKS = {
    "upper": ((*_TRUNK, "shoulder", *ARM), ""),
    "arms": (("shoulder", *ARM), ""),
    "left_arm": (("shoulder", *ARM), ".L"),
    "right_arm": (("shoulder", *ARM), ".R"),
    "head": (("neck", "head"), ""),
}
"""The parts that each mask plays, and how their roles end."""
_BLEND_SECONDS, _BLEND_PER_RADIAN, _LONGEST_BLEND = 0.3, 0.25, 1.2
"""A blend lasts longer for a pose that is further from standing."""
_COAST = 8
"""Ticks in which the clip's joints come to rest beyond either of its ends."""


def play(context: Context, timeline: Timeline, beat: Play, call: BeatCall) -> float:
    capture, body = _prepared(context, beat, call.index), context.body
    for warning in capture.warnings:
        # Only the body's own feet matter under a mask.
        if beat.mask == "whole_body" or "foot" not in warning:
            timeline.warn(warning)
    mask, turns = _mask(body, beat.mask), _local_turns(capture.pose)
    blends = [_blend_ticks(context, beat, turns[frame], mask) for frame in (0, -1)]
    legs, first = None, round(call.tick) + blends[0]
    adds = np.array([part_of(role) in _TRUNK for role in body.roles]) & (beat.mask != "whole_body")
    if beat.mask == "whole_body":
        first, placed, legs = travel_with(context, timeline, capture, blends, call.index)
        turns[:, 0] = placed.rotation("hips")
    elif beat.mask == "upper":
        # The pelvis does not play, so what it carries must make up for it.
        carried = [parent == "hips" for parent in body.parents.values()]
        turns[:, carried] = turns[:, :1] @ turns[:, carried]
    last = first + capture.frames - 1
    turns = _extended(turns, *blends)
    timeline.goals.clips.append(
        Playback(first - blends[0], first, last, last + blends[1], capture, turns, mask, adds, legs)
    )
    return call.tick if beat.moving else max(last, timeline.now)


def _prepared(context: Context, beat: Play, index: int) -> Capture:
    """The clip as the beat asks for it, on the solver's body, with a frame for each tick."""
    clips = context.stage.clips
    if beat.source not in clips:
        raise InputError(f"The stage has no clip '{beat.source}'. {suggest(beat.source, clips)}")
    capture = original = clips[beat.source]
    try:
        if beat.start or beat.end is not None:
            capture = trimmed(capture, beat.start, beat.end)
        capture = retargeted(mirrored(capture) if beat.mirror else capture, context.body)
        capture = looped(capture, beat.repeat) if beat.repeat > 1 else capture
        fps = capture.fps * beat.rate * context.space.tick * RATE
        capture = resampled(replace(capture, fps=fps), RATE)
    except InputError as error:
        raise InputError(*(f"Beat {index + 1}: {text}" for text in error.problems)) from None
    return with_clear_arms(capture, context.body.arm_clearance - original.body.arm_clearance)


def _mask(body: Body, name: str) -> Mask:
    if name == "whole_body":
        return np.ones(len(body.roles), bool)
    parts, end = _MASKS[name]
    return np.array([part_of(role) in parts and role.endswith(end) for role in body.roles])


def _local_turns(pose: Pose) -> Floats:
    """(frames, roles, 3, 3) against each joint's parent, and the hips' against the heading."""
    roles = pose.body.roles
    parents = pose.rotations[:, [roles.index(pose.body.parents[r] or r) for r in roles]]
    parents[:, 0] = about(Z, pose.heading)
    return np.asarray(parents.swapaxes(2, 3) @ pose.rotations)


def _blend_ticks(context: Context, beat: Play, turns: Floats, mask: Mask) -> int:
    if beat.blend is not None:
        return max(context.space.ticks(beat.blend), 2)
    angles = np.linalg.norm(to_rotation_vectors(turns), axis=1)
    # A whole body that is tipped over has further to go than a raised arm.
    angles[0] *= 2
    legs = np.array([part_of(role) in (*LEG, "toe") for role in context.body.roles])
    furthest = (angles * np.where(legs, 0.7, 1))[mask].max()
    return round(RATE * min(_BLEND_SECONDS + _BLEND_PER_RADIAN * furthest, _LONGEST_BLEND))


def _extended(turns: Floats, before: int, after: int) -> Floats:
    """Quaternions, with ticks added in which each joint keeps its speed and comes to rest."""

    def beyond(inner: Floats, edge: Floats, count: int) -> Floats:
        spin = to_rotation_vectors(inner.swapaxes(1, 2) @ edge)
        return np.asarray(
            edge @ from_rotation_vectors(coasted(spin, count, _COAST).transpose(2, 0, 1))
        )

    parts = beyond(turns[1], turns[0], before)[::-1], turns, beyond(turns[-2], turns[-1], after)
    return continuous(to_quaternions(np.concatenate(parts)).swapaxes(0, 1)).swapaxes(0, 1)
