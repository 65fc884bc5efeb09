"""Makes a style of one clip, or of a walk and a run, and says how well it fits."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..capture.record import Capture
from ..errors import InputError
from ..styles import style_text
from ..styles.record import StyleData
from ..styles.stride import Stride
from .cycles import MeanStride, difference
from .profile import solved_stride
from .stride import clip_stride, recorded

_SLOWEST_RUN = 2.2
"""m/s on the reference body, where people change from a walk to a run."""
_SLOWEST_JOG, _LEAST_GAP = 1.5, 0.5
"""m/s: the least speed of the faster of two clips, and by how much it must be faster."""
_MARGIN = 0.15
"""m/s between a stride's speed and where the change to the other gait begins."""
_POOR_FIT = 12.0
"""Degrees. Two halves of one recorded walk are up to 10° apart."""
_UNEVEN = 10.0
"""Degrees between a clip's strides and their mean, past which the mean is visibly calmer."""


@dataclass(frozen=True)
class ClipFit:
    """How like one clip a style is. Errors are RMS degrees over a stride of the average body."""

    clip: str
    gait: str
    """`walk` or `run`."""
    strides: int
    """How many steady strides of the clip were averaged."""
    speed: float
    """m/s on the average body."""
    cadence: float
    """Steps a second on the average body."""
    legs: float
    """Of thighs and knees."""
    upper_body: float
    """Of arms, elbows and chest."""
    spread: float
    """By how much the clip's own strides differ from their mean."""

    def __str__(self) -> str:
        return (
            f"{self.clip}: a {self.gait} at {self.speed:.2f} m/s and {self.cadence:.2f} steps a "
            f"second, from {self.strides} stride{'s' * (self.strides > 1)}. The style is within "
            f"{self.legs:.1f}° of it in the legs and {self.upper_body:.1f}° in the upper body."
        )


@dataclass(frozen=True)
class FittedStyle:
    """A style that needs its clips no longer."""

    text: str
    """What its file holds. It serves as a `preset` as it is."""
    fits: tuple[ClipFit, ...]
    warnings: tuple[str, ...] = ()


def fit_style(*clips: Capture, name: str = "", credit: str = "") -> FittedStyle:
    """The style of a clip that walks or runs, or of one of each.

    Raises `InputError` for a clip with no steady stride.
    """
    means = _mean_strides(clips)
    style = _style(clips, means, name, credit)
    text, fits = style_text(style), []
    for clip, mean, (stride, _) in zip(clips, means, style.strides, strict=True):
        solved = solved_stride(text, run=stride.gait == "run", stride_seconds=mean.seconds)
        figures = (mean.speed, 2 / mean.seconds, *difference(solved, mean), np.degrees(mean.spread))
        fits.append(ClipFit(clip.name, stride.gait, mean.count, *map(float, figures)))
    warnings = [*(text for clip in clips for text in clip.warnings), *_warnings(fits)]
    return FittedStyle(text, tuple(fits), tuple(warnings))


def _mean_strides(clips: Sequence[Capture]) -> list[MeanStride]:
    if not 0 < len(clips) <= 2 or not all(isinstance(clip, Capture) for clip in clips):
        raise InputError(
            "A style is made of one clip, or of a walk and a run. To mix more, make a style of "
            "each and blend them."
        )
    return [clip_stride(clip) for clip in clips]


def _style(clips: Sequence[Capture], means: list[MeanStride], name: str, credit: str) -> StyleData:
    gaits = _gaits(clips, [mean.speed for mean in means])
    strides = [
        recorded(clip.name, mean, gait)
        for clip, mean, gait in zip(clips, means, gaits, strict=True)
    ]
    return StyleData(
        _parameters(strides), strides=tuple((one, 1.0) for one in strides), name=name, credit=credit
    )


def _gaits(clips: Sequence[Capture], speeds: list[float]) -> list[str]:
    if len(speeds) == 1:
        return ["run" if speeds[0] > _SLOWEST_RUN else "walk"]
    slow, fast = sorted(speeds)
    if slow > _SLOWEST_RUN or fast < max(_SLOWEST_JOG, slow + _LEAST_GAP):
        raise InputError(
            f"'{clips[0].name}' goes at {speeds[0]:.2f} m/s and '{clips[1].name}' at "
            f"{speeds[1]:.2f}, so they are not a walk and a run. Make a style of each, and blend "
            "the two."
        )
    return ["run" if speed == fast else "walk" for speed in speeds]


def _parameters(strides: list[Stride]) -> dict[str, float]:
    if len(strides) == 1:
        return strides[0].parameters
    walk, run = sorted(strides, key=lambda stride: stride.gait == "run")
    slow, fast = (stride.number("speed").item() for stride in (walk, run))
    room = fast - slow - 2 * _MARGIN
    span = min(run.solver_parameters["run_transition"], room)
    start = min(walk.solver_parameters["run_start_speed"], fast - _MARGIN - span)
    between = {"run_speed": fast, "run_start_speed": max(start, 0.5), "run_transition": span}
    return walk.parameters | run.parameters | {k: round(v, 3) for k, v in between.items()}


def _warnings(fits: list[ClipFit]) -> list[str]:
    found = []
    for fit in fits:
        if (worst := max(fit.legs, fit.upper_body)) > _POOR_FIT:
            found.append(
                f"The style is {worst:.0f}° from the clip '{fit.clip}', which will show. Play the "
                "clip with a Play beat where it must be exact."
            )
        if fit.spread > _UNEVEN:
            found.append(
                f"The strides of the clip '{fit.clip}' are {fit.spread:.0f}° apart, and the style "
                "holds their mean. The stagger control makes steps uneven again."
            )
    return found
