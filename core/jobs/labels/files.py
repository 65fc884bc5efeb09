"""Which label files a job asks for, and writing them."""

import csv
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ..job import Job
from ..recording import Recording
from ..saving import Outputs
from .arrays import label_arrays
from .coco import coco_table
from .smpl import smpl_arrays
from .tables import TABLES

OVERLAY = "overlay.png"
_FILES = {
    "npz": ("labels.npz",),
    "csv": tuple(TABLES),
    "coco": ("coco.json",),
    "smpl": ("smpl.npz",),
}


def label_paths(job: Job) -> dict[str, Path]:
    """The label files beside a job's output, by their endings."""
    endings = [end for kind in job.labels.formats for end in _FILES[kind]] if job.labels else []
    endings += [OVERLAY] * bool(job.labels and job.labels.overlay)
    return {end: job.output.with_suffix(f".{end}") for end in endings}


def image_path(job: Job, frame: int) -> Path:
    """Where a frame is rendered to."""
    return job.output.with_suffix(".images") / f"{frame:06}.png"


def write_labels(
    job: Job, recording: Recording, swept: Mapping[str, Any], outputs: Outputs
) -> None:
    """Write those that the job asks for, but for pictures."""
    if not job.labels:
        return
    arrays = label_arrays(recording, swept)
    for ending, path in label_paths(job).items():
        if ending.endswith(".npz"):
            with outputs.beside(path).open("wb") as file:
                np.savez_compressed(
                    file, **(smpl_arrays(recording) if ending == "smpl.npz" else arrays)
                )
        elif ending in TABLES:
            with outputs.beside(path).open("w", encoding="utf-8", newline="") as table:
                csv.writer(table).writerows(TABLES[ending](arrays))
        elif ending != OVERLAY:
            frames = recording.frames[:: job.labels.every].tolist()
            names = {n: image_path(job, n).relative_to(path.parent).as_posix() for n in frames}
            outputs.beside(path).write_text(json.dumps(coco_table(recording, names)), "utf-8")
