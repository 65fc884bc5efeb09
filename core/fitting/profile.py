"""Fits the numbers of a gait profile, so that the solver's own strides match measured ones."""

import json
from collections.abc import Collection, Sequence

import numpy as np

from ..arrays import Floats
from ..beats import MoveTo
from ..body import Body
from ..errors import InputError, suggest
from ..parameters import PARAMETERS
from ..shot import Shot
from ..solver import solve
from ..stage import Stage
from ..styles.profile import GaitProfile, default_profile, limits_of
from ..styles.reading import DEFAULT, VERSION, load_style
from .cycles import MeanStride, mean_stride

_ANGLES = (
    "thigh", "knee", "foot_pitch", "foot_yaw", "arm_forward", "arm_out", "arm_twist", "elbow",
    "hand_twist", "pelvis_yaw", "pelvis_roll", "pelvis_pitch", "chest_yaw", "chest_roll",
    "chest_pitch", "head_pitch",
)  # fmt: skip
_LENGTHS = ("sway", "height", "ankle_ahead", "ankle_aside", "ankle_up")
_RADIANS_A_METRE = 3.0
"""A centimetre counts for about two degrees."""
_SPEED_BAND = 0.25
"""m/s. Clips are compared with one solved stride for each band of speeds."""
_PROBE = 0.05
"""Of an entry's scale: the change by which its effect is measured."""
_PRIOR = 0.003
"""Radians of RMS error that are worth a change of one entry by its whole scale."""
_STRIDES_SOLVED, _LOOK_AHEAD = 3.7, 6.0
"""Strides that are solved, and the seconds after them that keep the stop from showing."""


def solved_stride(
    preset: str | None, speed: float | None = None, run: bool = False, stride_seconds: float = 1.5
) -> MeanStride:
    """The average body's steady stride in a style, at a speed or else at the style's own."""
    seconds = _STRIDES_SOLVED * stride_seconds
    own = load_style(preset or DEFAULT).get(name := "run_speed" if run else "walk_speed")
    far = (speed or own or PARAMETERS[name].default or 0.0) * (seconds + _LOOK_AHEAD)
    beat = MoveTo((0, -far, 0), speed=speed, run=run, straight=True)
    shot = Shot([beat], preset=preset, parameters={"variation": 0}, in_stride=True)
    pose = solve(Body.average(), shot, Stage(fps=60), round(60 * seconds)).pose
    return mean_stride("solved", pose, 60)


def profile_style(profile: GaitProfile) -> str:
    """The text of a style that is this profile."""
    return json.dumps({"version": VERSION, "gait": profile.document()})


def fit_profile(
    strides: Sequence[MeanStride], names: Collection[str] = (), rounds: int = 4
) -> GaitProfile:
    """The default profile with the entries named, or all of them, fitted for each side apart.

    This is damped least squares on the solver itself, so it needs no formula for any entry, and an
    entry that the strides do not show keeps its default. It takes some seconds a band of speeds.
    """
    start = default_profile().values
    if unknown := [name for name in names if name not in start]:
        raise InputError(f"A gait has no '{unknown[0][:80]}'. {suggest(unknown[0], start)}")
    bands: dict[int, list[MeanStride]] = {}
    for stride in strides:
        bands.setdefault(round(stride.speed / _SPEED_BAND), []).append(stride)
    speeds = [float(np.mean([one.speed for one in band])) for band in bands.values()]
    wanted = np.array([np.mean([_features(one) for one in band], 0) for band in bands.values()])
    weights = np.sqrt([[len(band) / len(strides) / wanted.shape[1]] for band in bands.values()])
    gaits = {gait for speed in speeds for gait in _gaits_at(speed)}
    cells = [
        (name, index)
        for name in names or start
        for index in np.ndindex(start[name].shape)
        if index[-1] in gaits
    ]

    def profile_at(changes: Floats) -> GaitProfile:
        values = {name: value.copy() for name, value in start.items()}
        for (name, index), change in zip(cells, changes, strict=True):
            values[name][index] += change * _scale(name)
        return GaitProfile(values).limited()

    def misses(changes: Floats) -> Floats:
        style = profile_style(profile_at(changes))
        solved = np.array([_features(solved_stride(style, speed)) for speed in speeds])
        return np.append((solved - wanted) * weights, _PRIOR * changes)

    changes = np.zeros(len(cells))
    error = misses(changes)
    for _ in range(rounds):
        slopes = [
            (misses(changes + probe) - error) / _PROBE for probe in _PROBE * np.eye(len(cells))
        ]
        step = np.linalg.lstsq(np.transpose(slopes), -error, rcond=None)[0]
        tries = [(misses(tried), tried) for tried in changes + np.outer([1, 0.5, 0.2], step)]
        error, changes = min([*tries, (error, changes)], key=lambda one: float(one[0] @ one[0]))
    return profile_at(changes)


def _gaits_at(speed: float) -> tuple[int, ...]:
    """The columns of a profile that count at a speed, with the default parameters."""
    return (0,) * (speed < 2.3) + (1,) * (1.7 < speed < 4.4) + (2,) * (speed > 2.5)


def _scale(name: str) -> float:
    """About how far people differ in an entry. A peak is a phase, whose size says nothing."""
    low, high = limits_of(name)
    return 0.15 if name.endswith("_peak") else (high - low) / 12


def _features(stride: MeanStride) -> Floats:
    lengths = (stride.curves[name] * _RADIANS_A_METRE for name in _LENGTHS)
    curves: Floats = np.concatenate([*(stride.curves[name] for name in _ANGLES), *lengths])
    return curves[:, ::2].ravel()
