"""From job files to the list of takes, with those that cannot run already set aside."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..core.documents import read_document
from ..core.errors import InputError
from ..core.jobs.filenames import caseless
from ..core.jobs.job import MOST_TAKES, Job, Labels
from ..core.jobs.paths import identity
from ..core.jobs.reading import Draft, draft_from_table
from ..core.jobs.request import BakeRequest
from ..core.jobs.sweep import count_takes, takes
from ..core.jobs.values import folded
from ..core.jobs.version import product_version
from ..core.jobs.writing import job_to_table
from .done_markers import fingerprint
from .tasks import Outcome, Task


@dataclass(frozen=True)
class BatchOptions:
    """What the command line adds to every job."""

    seeds: tuple[int, int] | None = None
    labels: bool = False
    reports: bool = False
    check: bool = False
    shard: tuple[int, int] = (1, 1)
    """This is the first number's share, of as many as the second."""


@dataclass(frozen=True)
class Plan:
    """One shard's work."""

    tasks: list[Task]
    refused: list[Outcome]
    files: list[Path]
    """All that the whole batch reads or writes."""


def plan(sources: Sequence[Path], batch: BatchOptions) -> Plan:
    """Every shard reads every job, so they agree on who does what and on what collides."""
    sources = sorted(set(sources))
    jobs = [_read(source, batch) for source in sources]
    sound = [job for job in jobs if isinstance(job, Job)]
    if (count := sum(map(count_takes, sound))) > MOST_TAKES:
        raise InputError(f"That is {count:,} takes, and the limit is {MOST_TAKES:,}. Split them.")
    files = list({*sources, *(path for job in sound for path in job.inputs())})
    owners = dict.fromkeys(map(identity, files), "is an input of this batch")
    result, (mine, shards) = Plan([], [], files), batch.shard
    for position, (source, job) in enumerate(zip(sources, jobs, strict=True)):
        if isinstance(job, InputError):
            if position % shards == mine - 1:
                result.refused.append(Outcome(str(source), None, "refused", job.problems))
            continue
        # Counted from each job's position, so a job that one machine cannot read shifts no other.
        for number, order in enumerate(_orders(source, job, batch), position):
            files += order.outputs()
            problems = _claim(order, owners)
            if number % shards != mine - 1:
                continue
            if problems:
                result.refused.append(_task(order, batch).ended("refused", *problems))
            else:
                result.tasks.append(_task(order, batch))
    return result


def _read(source: Path, batch: BatchOptions) -> Job | InputError:
    try:
        if not source.is_file():
            raise InputError(f"'{source}' is not a file. Name .toml or .json jobs.")
        table = read_document(source)
        if batch.seeds:
            table = _with_seeds(table, batch.seeds)
        job = draft_from_table(table, source.parent).checked()
    except InputError as error:
        return error
    return replace(job, labels=job.labels or Labels()) if batch.labels else job


def _with_seeds(table: Mapping[str, Any], seeds: tuple[int, int]) -> dict[str, Any]:
    key = next((key for key in table if folded(key) == "sweep"), "sweep")
    sweep = table.get(key) or {}
    if isinstance(sweep, Mapping):
        others = {name: axis for name, axis in sweep.items() if folded(name) != "seed"}
        sweep = {"seed": {"from": seeds[0], "to": seeds[1]}, **others}
    return {**table, key: sweep}


def _orders(source: Path, job: Job, batch: BatchOptions) -> Iterator[BakeRequest]:
    for take, swept in takes(job):
        report = take.output.with_suffix(".report.json") if batch.reports else None
        yield BakeRequest(Draft(take), source, report, swept=swept)


def _claim(order: BakeRequest, owners: dict[object, str]) -> list[str]:
    """Take an order's files for it, unless one is already spoken for."""
    claims = {identity(path): path for path in order.outputs()}
    taken = [
        f"'{path}' {owners[key]}. Give this job another output."
        for key, path in claims.items()
        if key in owners
    ]
    # Tagged, so that these never equal an input's identity.
    spellings = {("caseless", caseless(path)): path for path in order.outputs()}
    taken = taken or [
        f"'{path}' {owners[key]}, in another letter case, which Windows and macOS ignore. "
        "Give this job another output."
        for key, path in spellings.items()
        if key in owners
    ]
    if not taken:
        owners |= dict.fromkeys([*claims, *spellings], f"is already written by {order.source.name}")
    return taken


def _task(order: BakeRequest, batch: BatchOptions) -> Task:
    job = order.draft.job
    table = job_to_table(job, order.source.parent)
    return Task(
        source=str(order.source),
        table=table,
        outputs=[str(path) for path in order.outputs()],
        fingerprint=fingerprint(table, job.inputs()),
        version=product_version(),
        swept=order.swept,
        report=str(order.report) if order.report else None,
        check=batch.check,
    )
