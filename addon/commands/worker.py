"""`gaitsmith worker`: the process that a batch starts to do its tasks."""

import argparse
from pathlib import Path

from ...core.jobs.labels import image_path
from ...farm.serving import serve
from ...farm.tasks import Task
from .startup import start_blender


def declare(parser: argparse.ArgumentParser) -> None:
    """It takes no arguments."""


def run(options: argparse.Namespace) -> int:
    """Never returns."""
    start_blender()
    serve(_work)


def _work(task: Task) -> tuple[list[str], list[Path]]:
    from ..files import linked_files
    from .run_job import check, run_job

    order = task.order()
    warnings = (check if task.check else run_job)(order, lambda *_: None)
    # How many frames there are is not known beforehand, so they are not among its outputs.
    images = image_path(order.draft.job, 0).parent.glob("*.png")
    return warnings, [*linked_files(), *images]
