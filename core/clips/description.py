"""The description of a set that is written beside its file, for a game to read."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ..engines import ENGINES
from ..jobs.version import product_version
from .clip import Clip
from .curves import curves_of
from .spec import VERSION, ClipSet


def description_path(path: Path) -> Path:
    """The suffix stays in the name, so a .glb and an .fbx of one set have one each."""
    return path.with_name(f"{path.name}.json")


def database_path(path: Path) -> Path:
    """Of the features for motion matching."""
    return path.with_name(f"{path.name}.npz")


def describe(
    clips: ClipSet, made: Mapping[str, Clip], unit_scale: float, engine: str, root: str | None
) -> dict[str, Any]:
    """For JSON, in metres, seconds and degrees."""
    imported = ENGINES[engine].imported_names({name: clip.loop for name, clip in made.items()})
    described = {
        name: {
            "animation": imported[name],
            "name_in_file": ENGINES[engine].clip_name(name, clip.loop),
            "do": clips.clips[name].do,
            "gait": clips.clips[name].gait,
            "crouch": _crouch(clips, name),
            **_figures(clip, clips.fps, unit_scale),
            "curves": {
                curve: (values.round(4) + 0.0).tolist()
                for curve, values in curves_of(clip, clips.fps, unit_scale).items()
            },
        }
        for name, clip in made.items()
    }
    return {
        "version": VERSION,
        "gaitsmith": product_version(),
        "engine": engine,
        "fps": clips.fps,
        "root_motion": clips.root_motion,
        "root_bone": root,
        "clips": described,
    }


def _crouch(clips: ClipSet, name: str) -> float:
    spec = clips.clips[name]
    return sum(_crouch(clips, other) / 2 for other in spec.between) + clips.gait_of(spec).crouch


def _figures(clip: Clip, fps: float, unit_scale: float) -> dict[str, Any]:
    left, back, up = (clip.root[-1] - clip.root[0]) * unit_scale
    events = [
        {
            "kind": event.kind,
            "side": event.side,
            "time": _rounded(event.frame / fps),
            "phase": round(event.frame / clip.frames, 4),
        }
        for event in clip.events
    ]
    return {
        "loop": clip.loop,
        "frames": clip.frames,
        "duration": _rounded(clip.frames / fps),
        "speed": _rounded(clip.speed),
        "direction": clip.direction,
        "travel": {"forward": _rounded(-back), "left": _rounded(left), "up": _rounded(up)},
        "turn": _rounded(np.degrees(clip.heading[-1])),
        **{name: _rounded(value) for name, value in clip.facts.items()},
        "events": events,
    }


def _rounded(value: float) -> float:
    return round(float(value), 6) + 0.0
