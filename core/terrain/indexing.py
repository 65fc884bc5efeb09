"""Array helpers: growable buffers, ranges and per-group minima."""

import numpy as np

from ..arrays import Floats, Ints


def put_rows(store: Floats, start: int, rows: Floats) -> Floats:
    """Write rows from `start`. Returns the buffer, reallocated if it was too short."""
    end = start + len(rows)
    if end > len(store):
        longer = np.zeros((2 * end, *store.shape[1:]), store.dtype)
        longer[:start] = store[:start]
        store = longer
    store[start:end] = rows
    return store


def ranges_of(starts: Ints, counts: Ints) -> tuple[Ints, Ints]:
    """Concatenate integer ranges. Returns each element's range number, and its value."""
    owners = np.arange(len(counts)).repeat(counts)
    return owners, np.arange(len(owners)) + (starts - counts.cumsum() + counts).repeat(counts)


def run_starts(values: Ints) -> Ints:
    """The index at which each run of equal values begins."""
    first = np.ones(len(values), bool)
    first[1:] = values[1:] != values[:-1]
    return np.flatnonzero(first)


def group_argmin(groups: Ints, values: Floats) -> Ints:
    """The index of the least value in each group, by ascending group; the first wins a tie."""
    order = np.lexsort((values, groups))
    least: Ints = order[run_starts(groups[order])]
    return least
