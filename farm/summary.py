"""How a batch went, for people and for programs."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ..core.jobs.version import product_version
from .tasks import GOOD, Outcome

VERSION = 1
_WORDS = {"kept": "already finished", "hung": "timed out"}


def tally(outcomes: Sequence[Outcome]) -> str:
    """One line, such as `100 takes: 60 baked, 39 already finished, 1 crashed.`"""
    counts = Counter(outcome.status for outcome in outcomes)
    order = sorted(counts, key=lambda status: (status not in GOOD, status))
    parts = ", ".join(f"{counts[status]} {_WORDS.get(status, status)}" for status in order)
    return f"{len(outcomes)} take{'s' * (len(outcomes) != 1)}{': ' * bool(parts)}{parts}."


def remarks(outcomes: Sequence[Outcome]) -> list[str]:
    """Warnings and then failures. The takes of a job that end alike are told together."""
    alike: dict[tuple[bool, str, str, tuple[str, ...]], list[str]] = {}
    for one in outcomes:
        if one.messages:
            key = (one.status not in GOOD, one.job, one.status, tuple(one.messages))
            alike.setdefault(key, []).extend([Path(one.output).name] if one.output else [])
    lines = []
    for (is_bad, job, status, messages), names in sorted(alike.items()):
        names.sort()
        more = f" and {len(names) - 3} more" * (len(names) > 3)
        takes = f" ({', '.join(names[:3])}{more})" * bool(names)
        verdict = f" {_WORDS.get(status, status)}" * is_bad
        lines.append(f"{'error' if is_bad else 'warning'}: {job}{takes}{verdict}:")
        lines += [f"  {line}" for message in messages for line in message.splitlines()]
    return lines


def summary_table(outcomes: Sequence[Outcome]) -> dict[str, Any]:
    """For JSON, in an order that does not depend on who finished first."""
    ordered = sorted(outcomes, key=lambda outcome: (outcome.job, outcome.output or ""))
    return {
        "version": VERSION,
        "gaitsmith": product_version(),
        "counts": dict(Counter(outcome.status for outcome in ordered)),
        "takes": [asdict(outcome) for outcome in ordered],
    }


def exit_status(outcomes: Sequence[Outcome]) -> int:
    """0 if all went well, 2 if only bad input failed, and 1 otherwise."""
    bad = {outcome.status for outcome in outcomes} - set(GOOD)
    return 0 if not bad else 2 if bad == {"refused"} else 1
