"""The request for one bake, which lists every file that it reads and writes."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .labels import label_paths
from .paths import output_problems
from .reading import NO_OUTPUT, Draft

PREVIEW_SUFFIXES = (".png", ".mp4")


@dataclass(frozen=True)
class BakeRequest:
    """A job and its command line's options. Paths are absolute."""

    draft: Draft
    source: Path
    """The job's own file."""
    report: Path | None = None
    preview: Path | None = None
    swept: Mapping[str, Any] = field(default_factory=dict)
    """The values that a sweep chose for this take."""

    def outputs(self) -> list[Path]:
        """The files that it writes."""
        job = self.draft.job
        own = [] if job.output == NO_OUTPUT else [job.output, *label_paths(job).values()]
        return own + [path for path in (self.report, self.preview) if path]

    def inputs(self) -> list[Path]:
        """The files that it is known to read before any is opened."""
        return [self.source, *self.draft.job.inputs()]

    def problems(self, linked: Iterable[Path] = ()) -> list[str]:
        """All that is wrong with the job and its paths. `linked` are further inputs to protect."""
        problems = [*self.draft.problems]
        if self.preview and self.preview.suffix.casefold() not in PREVIEW_SUFFIXES:
            problems.append(f"The preview '{self.preview.name}' must end in .png or .mp4.")
        if self.report and self.report.suffix.casefold() != ".json":
            problems.append(f"The report '{self.report.name}' must end in .json.")
        return problems + output_problems(self.outputs(), [*self.inputs(), *linked])
