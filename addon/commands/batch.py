"""`gaitsmith batch JOB...`."""

import argparse
import glob
import json
import os
import re
import sys
from collections.abc import Generator, Sequence
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path

from ...core.errors import InputError
from ...core.jobs.job import MOST_SEED
from ...core.jobs.paths import check_suffix, output_problems
from ...core.jobs.saving import remove_partials, replacing
from ...farm.cluster import run_on_cluster
from ...farm.data_set import coco_of, write_joined
from ...farm.done_markers import files_of, is_finished
from ...farm.plan import BatchOptions, plan
from ...farm.pool import run_here
from ...farm.summary import exit_status, remarks, summary_table, tally
from ...farm.tasks import GOOD, Outcome, Task
from ...farm.worker import python_command
from .bake import typed_path
from .console import Progress, say, tell, working
from .startup import start_blender

MOST_WORKERS = 1024
TIMEOUT = 1800.0


def declare(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    add = parser.add_argument
    add("jobs", metavar="JOB", nargs="+", help="job files, or patterns such as 'jobs/*.toml'")
    where = parser.add_mutually_exclusive_group().add_argument
    where("--workers", metavar="N", type=_workers, help="processes; default: one a core, up to 8")
    where("--scheduler", metavar="ADDRESS", help="run on this Dask scheduler")
    add("--shard", metavar="I/N", type=_shard, default=(1, 1), help="do share I of N, from 1")
    add("--seeds", metavar="A-B", type=_seeds, help="a take of each job for each of these seeds")
    add("--labels", action="store_true", help="write NPZ and CSV labels beside each output")
    add("--reports", action="store_true", help="write a report beside each output")
    add("--summary", metavar="FILE", type=typed_path, help="write how each take ended, as JSON")
    add("--coco", metavar="FILE", type=typed_path, help="join the takes' COCO labels in one file")
    add("--check", action="store_true", help="validate without solving or writing")
    add("--force", action="store_true", help="bake finished takes again")
    add("--timeout", metavar="SECONDS", type=_seconds, default=TIMEOUT, help="for each take")


def run(options: argparse.Namespace) -> int:
    """Do all that can be done, and then tell what could not."""
    batch = BatchOptions(
        options.seeds, options.labels, options.reports, options.check, options.shard
    )
    with working() as progress:
        progress("Reading the jobs")
        work = plan([path for typed in options.jobs for path in _matches(typed)], batch)
        extras = [
            check_suffix(path, (".json",)) for path in (options.summary, options.coco) if path
        ]
        if problems := output_problems(extras, work.files):
            raise InputError(*problems)
        if options.coco and not all(map(coco_of, work.tasks)):
            raise InputError('--coco joins COCO labels. Add "coco" to the formats of [labels].')
        outcomes, pending = [*work.refused], []
        for task in work.tasks:
            if not (options.check or options.force) and is_finished(task):
                outcomes.append(task.ended("kept"))
            else:
                pending.append(task)
        if pending:
            _work_through(pending, outcomes, options, progress)
    tell(*remarks(outcomes))
    say(tally(outcomes))
    if options.summary:
        with replacing(options.summary) as draft:
            text = json.dumps(summary_table(outcomes), indent=1)
            draft.write_text(f"{text}\n", "utf-8", newline="\n")
    if options.coco and not options.check:
        write_joined(options.coco, work.tasks, outcomes)
    return exit_status(outcomes)


def _work_through(
    tasks: Sequence[Task], outcomes: list[Outcome], options: argparse.Namespace, progress: Progress
) -> None:
    total, doing = len(outcomes) + len(tasks), "Checking" if options.check else "Baking"
    progress(doing, len(outcomes), total)
    try:
        with closing(_start(tasks, options, progress)) as results:
            for outcome in results:
                outcomes.append(outcome)
                progress(doing, len(outcomes), total)
                if outcome.status not in GOOD:
                    progress.note(f"{outcome.status}: {outcome.output}")
    finally:
        if not options.check:
            remove_partials(path for task in tasks for path in files_of(task))


def _start(
    tasks: Sequence[Task], options: argparse.Namespace, progress: Progress
) -> Generator[Outcome, None, None]:
    if options.scheduler:
        _check_online_access()
        return run_on_cluster(tasks, options.scheduler, options.timeout, progress.note)
    workers = options.workers or min(_cores(), 8)
    return run_here(tasks, _worker_command(), workers, options.timeout)


def _check_online_access() -> None:
    """Inside Blender, an extension may use the network only with the user's consent."""
    bpy = sys.modules.get("bpy")
    if bpy and bpy.app.binary_path and not bpy.app.online_access:
        raise InputError(
            "--scheduler uses the network, and Blender's online access is off. Start Blender with "
            "--online-mode, or turn on Preferences > System > Network > Allow Online Access."
        )


def _cores() -> int:
    allowed = getattr(os, "sched_getaffinity", None)
    return len(allowed(0)) if allowed else os.cpu_count() or 1


def _worker_command() -> list[str]:
    """Workers are started the way that the batch was."""
    bpy = sys.modules.get("bpy")
    if bpy and bpy.app.binary_path:
        return [bpy.app.binary_path, "--background", "--command", "gaitsmith", "worker"]
    if not bpy and not find_spec("bpy"):
        start_blender()  # Raises an error that says how to install bpy.
    return python_command()


def _matches(typed: str) -> list[Path]:
    """Windows leaves patterns to the program, and a long list can overflow any command line."""
    found = [] if Path(typed).exists() else glob.glob(typed, recursive=True)  # noqa: PTH207
    return [typed_path(name) for name in found or [typed]]


def _workers(typed: str) -> int:
    if not (re.fullmatch(r"[0-9]{1,9}", typed) and 1 <= int(typed) <= MOST_WORKERS):
        raise argparse.ArgumentTypeError(f"give a whole number from 1 to {MOST_WORKERS}")
    return int(typed)


def _shard(typed: str) -> tuple[int, int]:
    match = re.fullmatch(r"([0-9]{1,9})/([0-9]{1,9})", typed)
    if not (match and 1 <= int(match[1]) <= int(match[2])):
        raise argparse.ArgumentTypeError("give I/N with I from 1 to N, such as 3/8")
    return int(match[1]), int(match[2])


def _seeds(typed: str) -> tuple[int, int]:
    match = re.fullmatch(r"([0-9]{1,10})-([0-9]{1,10})", typed)
    if not (match and int(match[1]) <= int(match[2]) <= MOST_SEED):
        raise argparse.ArgumentTypeError("give the first and last seed, such as 1-100")
    return int(match[1]), int(match[2])


def _seconds(typed: str) -> float:
    if not (re.fullmatch(r"[0-9]{1,6}(\.[0-9]+)?", typed) and float(typed) > 0):
        raise argparse.ArgumentTypeError("give a number of seconds above 0 and below a million")
    return float(typed)
