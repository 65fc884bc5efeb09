"""What is sent to a worker, and what comes back. Both are plain enough for JSON."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from ..core.jobs.reading import draft_from_table
from ..core.jobs.request import BakeRequest

Status = Literal["baked", "kept", "checked", "refused", "crashed", "hung", "failed"]
"""`kept` was already finished, `refused` is bad input, and `failed` is any other error."""
GOOD: tuple[Status, ...] = ("baked", "kept", "checked")


@dataclass(frozen=True)
class Task:
    """One take of one job."""

    source: str
    """The job's file, which its relative paths start from."""
    table: Mapping[str, Any]
    """The job as it was when the batch began, with its swept values filled in."""
    outputs: Sequence[str]
    """Every file that it writes, the job's own output first."""
    fingerprint: str
    """Changes with anything that could change the result."""
    version: str
    """Of the Gaitsmith that planned it."""
    swept: Mapping[str, Any] = field(default_factory=dict)
    report: str | None = None
    check: bool = False
    """Validate it, and neither solve nor write."""
    memory: float | None = None
    """Bytes that it may take, where that is less than the machine has."""

    def order(self) -> BakeRequest:
        """What there is to bake."""
        source, report = Path(self.source), Path(self.report) if self.report else None
        return BakeRequest(
            draft_from_table(self.table, source.parent), source, report, swept=self.swept
        )

    def ended(self, status: Status, *messages: str, seconds: float = 0.0) -> "Outcome":
        """An outcome of this task."""
        return Outcome(self.source, self.outputs[0], status, messages, self.swept, seconds)


@dataclass(frozen=True)
class Outcome:
    """How one take ended."""

    job: str
    output: str | None
    """None where the job could not be read."""
    status: Status
    messages: Sequence[str] = ()
    """The causes of a failure, or else the warnings."""
    sweep: Mapping[str, Any] = field(default_factory=dict)
    seconds: float = 0.0
