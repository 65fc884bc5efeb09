"""One stride as a clip does it: timing, footfalls, and each joint's curve.

Lengths are metres on the reference body and angles degrees. A curve is a list of samples at even
times from one landing of the left foot to the next, joined by the harmonics that pass through them.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..errors import InputError, suggest
from ..parameters import PARAMETERS
from .stride_parameters import stride_parameters
from .tables import SIDE_NAMES, by_side, folded_table, read_numbers

MOST_SAMPLES = 64


class Entry(NamedTuple):
    low: float
    high: float
    is_sided: bool = False
    samples: int = 0
    """How many a fit keeps of a curve; 0 for one number."""
    is_angle: bool = True


def _length(most: float, samples: int, is_sided: bool = False) -> Entry:
    return Entry(-most, most, is_sided, samples, False)


_TRUNK, _LIMB = Entry(-120, 120, False, 12), Entry(-270, 270, True, 12)
ENTRIES = {
    "speed": Entry(0.05, 12, is_angle=False),
    "seconds": Entry(0.25, 6, is_angle=False),
    "right_landing": Entry(0.25, 0.75, is_angle=False),
    "duty": Entry(0.1, 0.9, True, is_angle=False),
    "hop_at": Entry(0.0, 0.9, True, is_angle=False),
    "hop_duty": Entry(0.0, 0.4, True, is_angle=False),
    "toe_out": Entry(-60, 90, True),
    "knee_out": Entry(-60, 90, True, 6),
    "sway": _length(0.5, 12),
    "surge": _length(0.5, 12),
    "height": _length(1.0, 16),
    **{
        f"{part}_{angle}": _TRUNK
        for part in ("pelvis", "back", "chest", "head")
        for angle in ("yaw", "roll", "pitch")
    },
    **dict.fromkeys(("arm_forward", "arm_out", "arm_twist", "elbow"), _LIMB),
    **dict.fromkeys(("wrist", "hand_twist"), _LIMB._replace(samples=8)),
    **dict.fromkeys(("collar_forward", "collar_drop"), Entry(-60, 60, True, 6)),
    "knee": Entry(-20, 175, True, 24),
    "foot_pitch": Entry(-170, 120, True, 24),
    **dict.fromkeys(("ankle_ahead", "ankle_up"), _length(1.5, 24, True)),
    "ankle_aside": _length(1.0, 12, True),
}
"""What a stride holds. docs/styles.md says what each is."""
STRIDE_GAITS = ("walk", "run")


@dataclass(frozen=True, eq=False)
class Stride:
    """Values are in the units of the file."""

    gait: str
    """`walk` or `run`: which of the character's gaits it stands for."""
    values: Mapping[str, Floats]
    """(sides, samples) by the names in `ENTRIES`, with 1 for either that an entry lacks."""

    def number(self, name: str) -> Floats:
        """(sides, 1): a number, or the mean of a curve, with angles in radians."""
        return self._means[name]

    def sampled(self, count: int) -> dict[str, Floats]:
        """(sides, count) of every entry over the stride, with angles in radians."""
        return {name: resampled(self._in_radians(name), count) for name in ENTRIES}

    def stance(self, side: int, count: int, hop: bool = False) -> Ints:
        """Those of `count` samples on which a foot is down, from its landing on."""
        landing = side * self.number("right_landing").item() + hop * self.number("hop_at")[side, 0]
        stay = self.number("hop_duty" if hop else "duty")[side, 0]
        first, last = np.ceil(np.array([landing, landing + stay]) * count)
        return np.arange(int(first), int(last)) % count

    @property
    def length(self) -> float:
        """Metres that it covers."""
        return float((self.number("speed") * self.number("seconds")).item())

    @property
    def hops(self) -> bool:
        """Whether a foot lands twice in it."""
        return bool(self.values["hop_duty"].any())

    @cached_property
    def parameters(self) -> dict[str, float]:
        """The parameters that bring the solver's own gait nearest to it."""
        return stride_parameters(self.gait, self.values)

    @cached_property
    def solver_parameters(self) -> dict[str, float]:
        """Every parameter with those in force, angles in radians."""
        return {
            name: self.parameters.get(name, entry.default or 0.0)
            * (math.pi / 180 if entry.unit.startswith("deg") else 1.0)
            for name, entry in PARAMETERS.items()
        }

    def __hash__(self) -> int:
        return hash(self._contents)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Stride) and self._contents == other._contents

    @cached_property
    def _contents(self) -> tuple[object, ...]:
        """A style that is read again finds the work that was done for it before."""
        return (self.gait, *(self.values[name].tobytes() for name in ENTRIES))

    @cached_property
    def _means(self) -> dict[str, Floats]:
        return {name: self._in_radians(name).mean(axis=1, keepdims=True) for name in ENTRIES}

    def _in_radians(self, name: str) -> Floats:
        return np.radians(self.values[name]) if ENTRIES[name].is_angle else self.values[name]

    def document(self) -> dict[str, Any]:
        """What `read_stride` reads."""
        table: dict[str, Any] = {"gait": self.gait}
        for name, entry in ENTRIES.items():
            values = self.values[name].round(1 if entry.is_angle else 3) + 0.0
            values = values if np.ptp(values, axis=1).any() else values[:, 0]
            table[name] = by_side(values) if entry.is_sided else values[0].tolist()
        return table


def resampled(samples: Floats, count: int) -> Floats:
    """(..., count) of a periodic curve, with the harmonics that both counts can hold."""
    given = samples.shape[-1]
    spectrum = np.fft.rfft(samples) * (count / given)
    if given % 2 == 0 and count > given:
        # The highest harmonic of an even count stands for itself and its mirror image.
        spectrum[..., -1] /= 2
    return np.fft.irfft(spectrum[..., : (count + 1) // 2] if count < given else spectrum, count)


def read_stride(table: Mapping[str, Any]) -> Stride:
    """From a table with folded keys. Raises InputError with all that is wrong."""
    gait, values, problems = str(table.get("gait", "")).strip().casefold(), {}, []
    if gait not in STRIDE_GAITS:
        problems.append(f"A stride's gait cannot be '{gait[:40]}'. {suggest(gait, STRIDE_GAITS)}")
    if missing := [name for name in ENTRIES if name not in table]:
        problems.append(f"A stride has no {', '.join(missing[:6])}. Fit the style again.")
    for name in (name for name in ENTRIES if name in table):
        try:
            values[name] = _read_entry(name, table[name], ENTRIES[name])
        except InputError as error:
            problems += error.problems
    if not problems:
        duty, at, stay = (values[name] for name in ("duty", "hop_at", "hop_duty"))
        if ((stay > 0) & ((at <= duty) | (at + stay > 0.95))).any():
            problems.append("A stride's hop must come within its swing. Set hop_duty to 0.")
    if problems:
        raise InputError(*problems)
    return Stride(gait, values)


def _read_entry(name: str, given: Any, entry: Entry) -> Floats:
    rows = [given] * (1 + entry.is_sided)
    if entry.is_sided and isinstance(given, Mapping):
        sides = folded_table(name, given, SIDE_NAMES)
        if len(sides) < len(SIDE_NAMES):
            raise InputError(f"{name} lacks a side. Give both left and right.")
        rows = [sides[side] for side in SIDE_NAMES]
    most = MOST_SAMPLES if entry.samples else 1
    if any(isinstance(row, list) and not 0 < len(row) <= most for row in rows):
        wanted = f"a list of 1 to {most} numbers" if entry.samples else "one number"
        raise InputError(f"Give {name} as {wanted}.")
    read = [read_numbers(name, row, entry.low, entry.high) for row in rows]
    count = max(map(len, read))
    return np.array([row if len(row) == count else resampled(row, count) for row in read])
