"""`gaitsmith bake JOB`."""

import argparse
from dataclasses import replace
from pathlib import Path

from ...core.errors import InputError
from ...core.jobs.paths import absolute
from ...core.jobs.reading import read_draft
from ...core.jobs.request import BakeRequest
from ...core.jobs.saving import remove_partials
from .console import say, tell, working
from .startup import SetupError, start_blender


def declare(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    add = parser.add_argument
    add("job", metavar="JOB", type=typed_path, help="a .toml or .json job file")
    add("--report", metavar="FILE", type=typed_path, help="write events and quality as JSON")
    add("--preview", metavar="FILE", type=typed_path, help="render a .png sheet or an .mp4")
    add("--verbose", action="store_true", help="show what Blender prints")


def typed_path(typed: str) -> Path:
    """A path from the command line."""
    return absolute(typed, Path.cwd())


def run(options: argparse.Namespace) -> int:
    """Bake one job."""
    draft = read_draft(options.job)
    if draft.job.sweep:
        swept = "sweep: A job with a sweep makes many takes. Run it with `gaitsmith batch`."
        draft = replace(draft, problems=(*draft.problems, swept))
    request = BakeRequest(draft, options.job, options.report, options.preview)
    with working(options.verbose) as progress:
        try:
            start_blender()
        except SetupError as error:
            if problems := request.problems():
                raise InputError(*problems, str(error)) from error
            raise
        from .run_job import run_job

        warnings = run_job(request, progress)
    remove_partials(request.outputs())
    tell(*(f"warning: {warning}" for warning in warnings))
    say(*(f"Wrote {path}" for path in request.outputs()))
    return 0
