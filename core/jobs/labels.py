"""Ground truth for a take: joints, pixels, contacts and events, as NPZ and CSV."""

import csv
import json
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ..arrays import Floats
from .job import Job
from .recording import Recording, frame_at
from .saving import Outputs
from .version import product_version

VERSION = 1
"""Of the labels' format."""
_FILES = {"npz": ("labels.npz",), "csv": ("joints.csv", "events.csv")}
_FEET = {"foot.L": 0, "foot.R": 1}


def label_paths(job: Job) -> dict[str, Path]:
    """The label files beside a job's output, by their endings."""
    endings = [end for kind in job.labels.formats for end in _FILES[kind]] if job.labels else []
    return {end: job.output.with_suffix(f".{end}") for end in endings}


def write_labels(
    job: Job, recording: Recording, swept: Mapping[str, Any], outputs: Outputs
) -> None:
    """Write those that the job asks for."""
    paths = label_paths(job)
    arrays = label_arrays(recording, swept) if paths else {}
    for ending, path in paths.items():
        if ending == "labels.npz":
            with outputs.beside(path).open("wb") as file:
                np.savez_compressed(file, **arrays)
        else:
            rows = _joint_rows if ending == "joints.csv" else _event_rows
            with outputs.beside(path).open("w", encoding="utf-8", newline="") as table:
                csv.writer(table).writerows(rows(arrays))


def label_arrays(recording: Recording, swept: Mapping[str, Any]) -> dict[str, Any]:
    """The contents of the NPZ file. None needs pickling."""
    results, stage, frames = recording.results, recording.stage, recording.frames
    roles = list(dict.fromkeys(role for bones in recording.bones for role in bones))
    joints = np.full((len(results), len(frames), len(roles), 3), np.nan, np.float32)
    for index, bones in enumerate(recording.bones):
        for role, matrices in bones.items():
            joints[index, :, roles.index(role)] = matrices[:, :3, 3]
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
    }
    if lens := recording.lens:
        seen = np.empty_like(joints)
        for index, points in enumerate(joints):
            seen[index] = lens.project(points)
        arrays |= {"pixels": seen[..., :2], "depth": seen[..., 2], "view": lens.view}
        arrays |= {"projection": lens.projection, "resolution": np.array(lens.resolution, np.int64)}
    return arrays


def _joint_rows(arrays: Mapping[str, Any]) -> Iterator[Iterable[Any]]:
    yield "gaitsmith seed character frame joint x y z u v depth contact".split()  # noqa: SIM905
    for index, joints in enumerate(arrays["joints"]):
        numbers = np.concatenate([joints, np.full_like(joints, np.nan)], axis=-1)
        if "pixels" in arrays:
            numbers[..., 3:5], numbers[..., 5] = arrays["pixels"][index], arrays["depth"][index]
        stamp, contacts = _stamp(arrays, index), arrays["contacts"][index].astype(int).tolist()
        for frame, pose, feet in zip(arrays["frames"].tolist(), numbers, contacts, strict=True):
            for role, row in zip(arrays["joint_names"].tolist(), pose, strict=True):
                if cells := _cells(row):
                    yield *stamp, frame, role, *cells, feet[_FEET[role]] if role in _FEET else ""


def _event_rows(arrays: Mapping[str, Any]) -> Iterator[Iterable[Any]]:
    yield "gaitsmith seed character frame kind side x y z".split()  # noqa: SIM905
    columns = (arrays[f"event_{name}"] for name in ("character", "frame", "kind", "side"))
    for index, frame, kind, side, at in zip(*columns, arrays["event_position"], strict=True):
        yield *_stamp(arrays, index), f"{frame:.3f}", kind, side, *_cells(at)


def _stamp(arrays: Mapping[str, Any], index: int) -> tuple[str, int, str]:
    name = str(arrays["characters"][index])
    # A spreadsheet would run a name that starts like a formula.
    inert = f"'{name}" if name.lstrip().startswith(("=", "+", "-", "@")) else name
    return arrays["gaitsmith"], int(arrays["seeds"][index]), inert


def _cells(numbers: Floats) -> list[str]:
    """Empty for a joint that the character lacks."""
    cells = [f"{number:.5f}".replace("nan", "") for number in numbers.tolist()]
    return cells if cells[0] else []
