"""Joins the COCO labels of a batch's takes."""

import json
from collections.abc import Sequence
from pathlib import Path

from ..core.jobs.labels.coco import merged
from ..core.jobs.paths import relative
from ..core.jobs.saving import replacing
from .tasks import GOOD, Outcome, Task


def coco_of(task: Task) -> Path | None:
    return next((Path(name) for name in task.outputs if name.endswith(".coco.json")), None)


def write_joined(path: Path, tasks: Sequence[Task], outcomes: Sequence[Outcome]) -> None:
    """Of the takes that are finished. Images are named from the file's folder."""
    finished = {outcome.output for outcome in outcomes if outcome.status in GOOD}
    files = filter(None, (coco_of(task) for task in tasks if task.outputs[0] in finished))
    table = merged((relative(it.parent, path.parent), json.loads(it.read_bytes())) for it in files)
    with replacing(path) as draft:
        draft.write_text(json.dumps(table), "utf-8")
