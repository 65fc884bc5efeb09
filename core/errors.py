"""The one error that bad input raises."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """Input that cannot be used. Each problem is a sentence naming the cause and the remedy."""

    def __init__(self, *problems: str) -> None:
        super().__init__(*problems)
        self.problems: tuple[str, ...] = problems

    def __str__(self) -> str:
        return "\n".join(self.problems)


def suggest(name: str, choices: Iterable[str]) -> str:
    """A sentence offering the choice nearest to a wrong name, or listing the choices."""
    by_lower = {choice.casefold(): choice for choice in choices}
    nearest = difflib.get_close_matches(name.casefold()[:80], by_lower, n=1)
    if nearest:
        return f"Did you mean '{by_lower[nearest[0]]}'?"
    if not by_lower:
        return "There are none to choose from."
    shown = sorted(by_lower.values())
    return f"Choose from: {', '.join(shown[:12])}{', ...' if len(shown) > 12 else ''}."
