"""What a character is doing on each frame."""

from typing import Any

import numpy as np

from ...arrays import Ints, Mask
from ...math.filters import running_max, smooth
from ...math.planar import to_planar
from ...result import Motion
from ...stage import Stage
from ..recording import CharacterResult, frame_at
from ..shots import beat_to_table

_MOVING, _TURNING = 0.12, 0.3
"""Legs a second, and radians a second."""
_CROUCHED = 0.82
"""The share of their standing height under which the hips are crouched."""
_STAIR = 0.1
"""Legs between two level footprints."""
_STRIDE, _SEATING = 0.35, (0.9, 0.8)
"""Seconds: either side of a flight that are a run; before a seat is met, and after it is left."""
_GESTURES = ("touch", "pick_up", "put_down", "open", "close", "shake_hands", "hand_over", "play")


def actions_of(result: CharacterResult, stage: Stage) -> tuple[Ints, Any]:
    """For each frame, the number of the beat under way (0 for none), and the action's name."""
    motion, pose, fps = result.motion, result.motion.pose, stage.fps
    frames, body = motion.frames, pose.body
    beats, actions = np.zeros(len(frames), np.int64), np.full(len(frames), "stand", "U11")

    def rate(values: Any) -> Any:
        return np.abs(np.diff(values, append=values[-1:])) * fps

    def between(first: str, last: str, before: float = 0, after: float = 0) -> Mask:
        inside = np.zeros(len(frames), bool)
        for event in (it for it in motion.events if it.kind in (first, last)):
            shift = -before if event.kind == first else after
            inside[frames >= frame_at(event.time + shift, stage)] = event.kind == first
        return inside

    moving = rate(to_planar(pose.root)) > _MOVING * body.leg
    flight = (~motion.contacts.any(axis=1) & ~between("liftoff", "land", 0.2, 0.2)).astype(float)
    low = smooth(pose.hips[:, 2] - pose.root[:, 2], round(_STRIDE * fps) + 1)
    low = low < _CROUCHED * body.joints["hips"][2]
    actions[rate(pose.heading) > _TURNING], actions[moving] = "turn", "walk"
    actions[moving & (running_max(flight, round(_STRIDE * fps)) > 0)] = "run"
    actions[low], actions[low & moving] = "crouch", "crouch_walk"
    for name, on_them in _stairs(motion, stage).items():
        actions[on_them & moving] = name
    for number, (beat, span) in enumerate(
        zip(result.shot.beats, motion.beat_frames, strict=False), 1
    ):
        during, do = (frames >= span[0]) & (frames < span[1]), beat_to_table(beat)["do"]
        beats[during] = number
        if do in _GESTURES:
            actions[during & ((actions != "turn") & ~moving | (do == "play"))] = do
    actions[between("liftoff", "land", 0.25, 0.2)] = "jump"
    actions[between("sit", "stand", _SEATING[0])] = "sit_down"
    actions[between("sit", "stand", 0, _SEATING[1])] = "stand_up"
    actions[between("sit", "stand")] = "sit"
    return beats, actions


def _stairs(motion: Motion, stage: Stage) -> dict[str, Mask]:
    """From the step that leaves one level footprint until that which lands on another."""
    found = {name: np.zeros(len(motion.frames), bool) for name in ("stairs_up", "stairs_down")}
    for before, step in zip(motion.footprints[1:], motion.footprints[2:], strict=False):
        rise = (step.position[2] - before.position[2]) / motion.pose.body.leg
        if abs(rise) > _STAIR and min(before.normal[2], step.normal[2]) > 0.995:
            first, last = (frame_at(it.down, stage) for it in (before, step))
            during = (motion.frames >= first) & (motion.frames < last)
            found["stairs_up" if rise > 0 else "stairs_down"] |= during
    return found
