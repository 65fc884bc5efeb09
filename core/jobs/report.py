"""A bake's JSON report: beat frames, events, footprints and quality metrics."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ..arrays import Floats
from ..stage import Stage
from .job import Job
from .quality import quality_of
from .recording import CharacterResult, Recording, frame_at
from .shots import beat_to_table
from .version import product_version

VERSION = 1
"""Of the report's format."""


def report_of(
    job: Job,
    recording: Recording,
    swept: Mapping[str, Any],
    warnings: Sequence[str],
    hair: Sequence[Mapping[str, Any]],
) -> dict[str, Any]:
    """A table for JSON. Positions are scene units."""
    stage, characters = recording.stage, zip(recording.results, recording.bones, strict=True)
    return {
        "version": VERSION,
        "gaitsmith": product_version(),
        "output": job.output.name,
        "fps": round(stage.fps, 4),
        "frames": [int(recording.frames[0]), int(recording.frames[-1])],
        "unit_scale": round(stage.unit_scale, 7),
        "sweep": dict(swept),
        "warnings": list(warnings),
        "characters": [_character(*one, stage) for one in list(characters)[: len(job.characters)]],
        "hair": list(hair),
    }


def _character(
    result: CharacterResult, bones: Mapping[str, Floats], stage: Stage
) -> dict[str, Any]:
    shot, motion = result.shot, result.motion
    return {
        "armature": result.name,
        "seed": shot.seed,
        "quality": quality_of(result, bones, stage),
        "beats": [
            {"do": beat_to_table(beat)["do"], "frames": _rounded(frames)}
            for beat, frames in zip(shot.beats, motion.beat_frames, strict=False)
        ],
        "events": [
            {
                "kind": event.kind,
                "side": event.side,
                "frame": round(frame_at(event.time, stage), 3),
                "time": round(event.time, 5),
                "position": _rounded(event.position),
            }
            for event in motion.events
        ],
        "footprints": [
            {
                "side": step.side,
                "position": _rounded(step.position),
                "heading": round(step.heading, 3),
                "frames": _rounded(frame_at(time, stage) for time in (step.down, step.up)),
            }
            for step in motion.footprints
        ],
    }


def _rounded(numbers: Iterable[float]) -> list[float | None]:
    return [round(float(number), 5) if math.isfinite(number) else None for number in numbers]
