"""The labels as arrays."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from ...arrays import Mask
from ...gait_phase import gait_phase
from ...math.quaternions import continuous, to_quaternions
from ..recording import CharacterResult, Recording, frame_at
from ..version import product_version
from .actions import actions_of
from .segments import segment_turns

VERSION = 1
"""Of the labels' format."""


def label_arrays(recording: Recording, swept: Mapping[str, Any]) -> dict[str, Any]:
    """The contents of the NPZ file. None needs pickling."""
    results, stage, frames = recording.results, recording.stage, recording.frames
    roles = list(dict.fromkeys(role for bones in recording.bones for role in bones))
    joints = np.full((len(results), len(frames), len(roles), 3), np.nan, np.float32)
    rotations, each = np.full((*joints.shape[:3], 4), np.nan, np.float32), []
    for index, (result, bones) in enumerate(zip(results, recording.bones, strict=True)):
        for role, matrices in bones.items():
            turns = segment_turns(result.motion.pose, role, matrices)
            joints[index, :, roles.index(role)] = matrices[:, :3, 3]
            rotations[index, :, roles.index(role)] = continuous(to_quaternions(turns))
        each.append(_over_frames(result, recording, np.isnan(joints[index]).all(axis=(1, 2))))
    events = [(index, event) for index, one in enumerate(results) for event in one.motion.events]
    arrays = {
        "version": np.int64(VERSION),
        "gaitsmith": product_version(),
        "sweep": json.dumps(dict(swept)),
        "fps": stage.fps,
        "unit_scale": stage.unit_scale,
        "frames": frames.astype(np.int64),
        "characters": np.array([one.name for one in results], str),
        "seeds": np.array([one.shot.seed for one in results], np.int64),
        "joint_names": np.array(roles, str),
        "joints": joints,
        "contacts": np.array([one.motion.contacts for one in results], bool),
        "event_character": np.array([index for index, _ in events], np.int64),
        "event_kind": np.array([event.kind for _, event in events], str),
        "event_side": np.array([event.side or "" for _, event in events], str),
        "event_frame": np.array([frame_at(event.time, stage) for _, event in events], float),
        "event_position": np.reshape([event.position for _, event in events], (-1, 3)),
        "rotations": rotations,
        **{name: np.array([one[name] for one in each]) for name in (each[0] if each else ())},
    }
    if recording.sights:
        visible = np.zeros(joints.shape[:3], bool)
        for own, bones, sight in zip(visible, recording.bones, recording.sights, strict=True):
            own[:, [roles.index(role) for role in bones]] = sight.visible[:, : len(bones)]
        arrays |= {"visible": visible, "boxes": np.array([it.boxes for it in recording.sights])}
    if lens := recording.lens:
        seen = np.empty_like(joints)
        for index, points in enumerate(joints):
            seen[index] = lens.project(points)
        arrays |= {"pixels": seen[..., :2], "depth": seen[..., 2], "view": lens.view}
        arrays |= {"projection": lens.projection, "resolution": np.array(lens.resolution, np.int64)}
    return arrays


def _over_frames(result: CharacterResult, recording: Recording, absent: Mask) -> dict[str, Any]:
    motion, frames = result.motion, recording.frames
    steps = [event for event in motion.events if event.kind == "footstep"]
    landings = [(frame_at(step.time, recording.stage), step.side or "") for step in steps]
    numbers = {
        "root_position": motion.pose.root,
        "root_heading": motion.pose.heading,
        "phase": gait_phase(frames.astype(float), landings),
    }
    beats, actions = actions_of(result, recording.stage)
    actions[absent] = ""
    shown = {
        name: np.where(absent, np.nan, it.T).T.astype(np.float32) for name, it in numbers.items()
    }
    return shown | {"beats": beats, "actions": actions}
