"""`gaitsmith worker`: the process that a batch starts to do its tasks."""

import argparse
from pathlib import Path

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

    warnings = (check if task.check else run_job)(task.order(), lambda *_: None)
    return warnings, linked_files()
