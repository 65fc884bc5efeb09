"""Reads and writes the tables and lists of numbers in a style."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from ..arrays import Floats
from ..errors import InputError, suggest
from ..parameters import number_problem

SIDE_NAMES = ("left", "right")


def folded_table(name: str, table: Any, known: Collection[str] | None = None) -> dict[str, Any]:
    """A table with its keys in lower case, each of them `known` and given once."""
    if not isinstance(table, Mapping):
        raise InputError(f"{name} is not a table. Write it as {{ name = value }}.")
    folded = {str(key).strip().casefold(): value for key, value in table.items()}
    if len(folded) < len(table):
        raise InputError(f"A key of {name} is given twice. Remove one.")
    if known is not None and (unknown := [key for key in folded if key not in known][:20]):
        raise InputError(
            *(f"there is no key '{key[:80]}' in {name}. {suggest(key, known)}" for key in unknown)
        )
    return folded


def read_numbers(name: str, given: Any, low: float, high: float) -> Floats:
    """One number or a list of them, as a flat array."""
    row = given if isinstance(given, list) else [given]
    for value in row:
        if problem := number_problem(name, value, low, high):
            raise InputError(problem)
    return np.array(row, float)


def by_side(values: Floats) -> Any:
    """(2, ...) as a table of left and right, or as one value where both are the same."""
    left, right = values.tolist()
    return left if left == right else {"left": left, "right": right}
