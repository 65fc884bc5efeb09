"""All that the body does over a window of ticks, as one table of smooth channels.

Two such tables can be blended, and any moment read from one, without a planted foot moving.
"""

import itertools
from typing import TypeAlias

import numpy as np

from ...arrays import Floats
from ...math.interpolation import lerp
from .buffer import SampleBuffer

Curves: TypeAlias = dict[str, Floats]
"""Channels by name, with time along the last axis."""

_TRIPLES = ("hips", "root", "pelvis", "back", "chest", "head")
_PAIRS = (
    "foot_yaw", "foot_pitch", "toe", "knee_yaw", "arm_forward", "arm_out", "arm_twist", "elbow",
    "hand_twist", "wrist", "fingers", "collar_forward", "collar_drop",
)  # fmt: skip
_SHAPES: dict[str, tuple[int, ...]] = (
    {"planted": (2,), "ball": (3, 2), "heading": (), "ankle": (3, 2)}
    | dict.fromkeys(_TRIPLES, (3,))
    | dict.fromkeys(_PAIRS, (2,))
    # The rest are zero in most shots, and are then not sampled.
    | {"foot_slope": (2,), "foot_bank": (2,), "arm_turn": (3, 2), "touch": (2,), "grip": (2,)}
    | dict.fromkeys(("palm", "normal", "pointing"), (3, 2))
)
_STARTS = [0, *itertools.accumulate(int(np.prod(shape)) for shape in _SHAPES.values())]
_ROWS = {
    name: slice(*span) for name, span in zip(_SHAPES, itertools.pairwise(_STARTS), strict=True)
}


def curves_by_name(table: Floats) -> dict[str, Floats]:
    """Views of a table's channels, with time along the last axis."""
    return {name: table[rows].reshape(*_SHAPES[name], -1) for name, rows in _ROWS.items()}


def sample_curves(buffer: SampleBuffer, ticks: Floats) -> dict[str, Floats]:
    """The channels at rising moments between the ticks."""
    below = np.floor(ticks + 1e-9).astype(int)
    first = int(below[0]) - 1
    window, u = buffer.window(first, int(below[-1]) + 3), ticks - below
    # The cubic through four ticks. Contact and the ball change by jumps, so they are not bent.
    weights = (
        -u * (u - 1) * (u - 2) / 6,
        (u + 1) * (u - 1) * (u - 2) / 2,
        -(u + 1) * u * (u - 2) / 2,
        (u + 1) * u * (u - 1) / 6,
    )
    table = np.zeros((len(window), len(ticks)))
    end = len(window)
    for name in ("touch", "arm_turn", "foot_slope"):
        if window[_ROWS[name].start : min(end, _ROWS["touch"].stop)].any():
            break
        end = _ROWS[name].start
    used = slice(_ROWS["heading"].start, end)
    source, part = np.ascontiguousarray(window[used]), np.empty(table[used].shape)
    for shift, weight in enumerate(weights, -1):
        if np.abs(weight).max() < 1e-9:  # Every moment lies on a tick.
            continue
        np.take(source, below - first + shift, axis=1, out=part, mode="clip")
        part *= weight
        table[used] += part
    planted, ball = _ROWS["planted"], _ROWS["ball"]
    before, after = window[planted][:, below - first], window[planted][:, below - first + 1]
    table[planted] = np.minimum(before, np.where(u > 1e-6, after, 1.0))
    table[ball] = lerp(window[ball][:, below - first], window[ball][:, below - first + 1], u)
    return curves_by_name(table) | {"tick": ticks}


def table_of(curves: Curves, count: int) -> Floats:
    """(rows, count) of every channel; one that is not given is zero."""
    table = np.zeros((_STARTS[-1], count))
    channels = curves_by_name(table)
    for name, values in curves.items():
        channels[name][...] = values
    return table
