"""From job files to the list of takes, with those that cannot run already set aside."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..core.documents import read_document
from ..core.errors import InputError
from ..core.jobs.job import MOST_TAKES, Job, Labels
from ..core.jobs.order import Order
from ..core.jobs.paths import identity
from ..core.jobs.reading import Draft, draft_from_table
from ..core.jobs.sweep import count_takes, takes
from ..core.jobs.values import folded
from ..core.jobs.version import product_version
from ..core.jobs.writing import job_to_table
from .receipts import fingerprint
from .tasks import Outcome, Task


@dataclass(frozen=True)
class Wishes:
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


def plan(sources: Sequence[Path], wishes: Wishes) -> Plan:
    """Every shard reads every job, so they agree on who does what and on what collides."""
    sources = sorted(set(sources))
    jobs = [_read(source, wishes) for source in sources]
    sound = [job for job in jobs if isinstance(job, Job)]
    if (count := sum(map(count_takes, sound))) > MOST_TAKES:
        raise InputError(f"That is {count:,} takes, and the limit is {MOST_TAKES:,}. Split them.")
    files = list({*sources, *(path for job in sound for path in job.inputs())})
    owners = dict.fromkeys(map(identity, files), "is an input of this batch")
    result, (mine, shards) = Plan([], [], files), wishes.shard
    for position, (source, job) in enumerate(zip(sources, jobs, strict=True)):
        if isinstance(job, InputError):
            if position % shards == mine - 1:
                result.refused.append(Outcome(str(source), None, "refused", job.problems))
            continue
        # Counted from each job's position, so a job that one machine cannot read shifts no other.
        for number, order in enumerate(_orders(source, job, wishes), position):
            files += order.outputs()
            problems = _claim(order, owners)
            if number % shards != mine - 1:
                continue
            if problems:
                result.refused.append(_task(order, wishes).ended("refused", *problems))
            else:
                result.tasks.append(_task(order, wishes))
    return result


def _read(source: Path, wishes: Wishes) -> Job | InputError:
    try:
        if not source.is_file():
            raise InputError(f"'{source}' is not a file. Name .toml or .json jobs.")
        table = read_document(source)
        if wishes.seeds:
            table = _with_seeds(table, wishes.seeds)
        job = draft_from_table(table, source.parent).sound()
    except InputError as error:
        return error
    return replace(job, labels=job.labels or Labels()) if wishes.labels else job


def _with_seeds(table: Mapping[str, Any], seeds: tuple[int, int]) -> dict[str, Any]:
    key = next((key for key in table if folded(key) == "sweep"), "sweep")
    sweep = table.get(key) or {}
    if isinstance(sweep, Mapping):
        others = {name: axis for name, axis in sweep.items() if folded(name) != "seed"}
        sweep = {"seed": {"from": seeds[0], "to": seeds[1]}, **others}
    return {**table, key: sweep}


def _orders(source: Path, job: Job, wishes: Wishes) -> Iterator[Order]:
    for take, swept in takes(job):
        report = take.output.with_suffix(".report.json") if wishes.reports else None
        yield Order(Draft(take), source, report, swept=swept)


def _claim(order: Order, owners: dict[object, str]) -> list[str]:
    """Take an order's files for it, unless one is already spoken for."""
    claims = {identity(path): path for path in order.outputs()}
    taken = [
        f"'{path}' {owners[key]}. Give this job another output."
        for key, path in claims.items()
        if key in owners
    ]
    if not taken:
        owners |= dict.fromkeys(claims, f"is already written by {order.source.name}")
    return taken


def _task(order: Order, wishes: Wishes) -> Task:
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
        check=wishes.check,
    )
