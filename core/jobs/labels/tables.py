"""The labels as rows for CSV files."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from ...arrays import Floats

_FEET = {"foot.L": 0, "foot.R": 1}
_Rows = Iterator[Iterable[Any]]


def _joint_rows(arrays: Mapping[str, Any]) -> _Rows:
    yield "gaitsmith seed character frame joint x y z u v depth contact".split()  # noqa: SIM905
    for index, joints in enumerate(arrays["joints"]):
        numbers = np.concatenate([joints, np.full_like(joints, np.nan)], axis=-1)
        if "pixels" in arrays:
            numbers[..., 3:5], numbers[..., 5] = arrays["pixels"][index], arrays["depth"][index]
        stamp, contacts = _stamp(arrays, index), arrays["contacts"][index].astype(int).tolist()
        for frame, pose, feet in zip(arrays["frames"].tolist(), numbers, contacts, strict=True):
            for role, row in zip(arrays["joint_names"].tolist(), pose, strict=True):
                if cells := _cells(row):
                    yield *stamp, frame, role, *cells, feet[_FEET[role]] if role in _FEET else ""


def _event_rows(arrays: Mapping[str, Any]) -> _Rows:
    yield "gaitsmith seed character frame kind side x y z".split()  # noqa: SIM905
    columns = (arrays[f"event_{name}"] for name in ("character", "frame", "kind", "side"))
    for index, frame, kind, side, at in zip(*columns, arrays["event_position"], strict=True):
        yield *_stamp(arrays, index), f"{frame:.3f}", kind, side, *_cells(at)


def _pose_rows(arrays: Mapping[str, Any]) -> _Rows:
    yield "gaitsmith seed character frame joint qw qx qy qz visible".split()  # noqa: SIM905
    for index, turns in enumerate(arrays["rotations"]):
        stamp = _stamp(arrays, index)
        seen = (
            arrays["visible"][index].astype(int)
            if "visible" in arrays
            else np.full(turns.shape[:2], "")
        )
        for frame, pose, flags in zip(arrays["frames"].tolist(), turns, seen.tolist(), strict=True):
            for role, turn, flag in zip(arrays["joint_names"].tolist(), pose, flags, strict=True):
                if cells := _cells(turn):
                    yield *stamp, frame, role, *cells, flag


def _frame_rows(arrays: Mapping[str, Any]) -> _Rows:
    names = (
        "gaitsmith seed character frame action x y z heading phase box_u box_v box_width box_height"
    )
    yield names.split()
    for index, roots in enumerate(arrays.get("root_position", ())):
        stamp = _stamp(arrays, index)
        boxes = arrays["boxes"][index] if "boxes" in arrays else np.full((len(roots), 4), np.nan)
        numbers = np.column_stack(
            [roots, arrays["root_heading"][index], arrays["phase"][index], boxes]
        )
        for frame, action, row in zip(
            arrays["frames"].tolist(), arrays["actions"][index], numbers, strict=True
        ):
            if cells := _cells(row):
                yield *stamp, frame, action, *cells


def _stamp(arrays: Mapping[str, Any], index: int) -> tuple[str, int, str]:
    name = str(arrays["characters"][index])
    # A spreadsheet would run a name that starts like a formula.
    inert = f"'{name}" if name.lstrip().startswith(("=", "+", "-", "@")) else name
    return arrays["gaitsmith"], int(arrays["seeds"][index]), inert


def _cells(numbers: Floats) -> list[str]:
    """Empty for a joint that the character lacks."""
    cells = [f"{number:.5f}".replace("nan", "") for number in numbers.tolist()]
    return cells if cells[0] else []


TABLES = {
    "joints.csv": _joint_rows,
    "events.csv": _event_rows,
    "poses.csv": _pose_rows,
    "frames.csv": _frame_rows,
}
"""By the ending of each file."""
