"""Cuts a pose into strides, and averages those that are steady."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..body import REFERENCE_LEG, SIDES
from ..capture.poses import body_shape, smoothed
from ..errors import InputError
from ..math.planar import TAU, to_planar, wrap
from ..motion.data.kinematics import SIGNS
from ..motion.strides.curves import POINTS, joint_curves
from ..pose import Pose

_LEAST_SWING = 0.08
"""Metres by which the feet must change places."""
_MOST_TURN = np.radians(50)
_MOST_CRABBING = np.radians(60)
"""Between the way that the hips face and the way that they go."""
_STEEPEST = 0.15
_USUAL, _STUMBLE = 1.3, 1.8
"""A steady stride's speed and length are within the first factor of the clip's usual ones."""
LEGS = ("knee", "thigh")
UPPER = ("arm_forward", "elbow", "chest_pitch", "chest_roll")
"""The curves by which two strides are compared."""


@dataclass(frozen=True, eq=False)
class MeanStride:
    """On the reference body, in metres and radians, from when the left foot passes the right."""

    curves: dict[str, Floats]
    """(sides, POINTS)."""
    speed: float
    seconds: float
    count: int
    """How many strides were averaged."""
    spread: float
    """The RMS angle by which they differ from their mean."""


def mean_stride(
    name: str, pose: Pose, fps: float, more: Mapping[str, Floats] | None = None
) -> MeanStride:
    """`more` are further (sides, frames) curves to average. Raises InputError without a stride."""
    at, scale = pose.positions(), REFERENCE_LEG / pose.body.leg
    points = {
        part: np.array([at[f"{part}.{side}"] for side in SIDES]) * scale
        for part in ("thigh", "shin", "foot")
    }
    hips = pose.hips * scale
    every = _spans(name, pose, points["foot"], fps)
    spans, speed = _steady(name, every, pose.heading, hips, fps)
    curves = joint_curves(pose) | dict(more or {})
    each = [_one_stride(span, curves, hips, points) for span in spans]
    mean = {key: np.mean([one[key] for one in each], axis=0) for key in each[0]}
    mean["ankle_up"] -= (floor := mean["ankle_up"].min())
    mean["height"] -= floor + REFERENCE_LEG
    misses = np.concatenate([one[key] - mean[key] for one in each for key in LEGS + UPPER])
    ahead = mean["ankle_ahead"][0] - mean["ankle_ahead"][1]
    ahead = (2 * ahead - ahead.min() - ahead.max()) / np.ptp(ahead)
    start = ahead.argmin() + _crossings(np.roll(ahead, -ahead.argmin()))[0]
    mean = {key: shifted(curve, start / POINTS) for key, curve in mean.items()}
    length = float(np.abs(np.diff(_sampled(to_planar(hips), spans))).mean())
    return MeanStride(mean, speed, length / speed, len(each), float(np.sqrt(np.mean(misses**2))))


def difference(one: MeanStride, other: MeanStride) -> tuple[float, float]:
    """RMS degrees between two strides: of thighs and knees, and of arms and trunk."""

    def misses(keys: tuple[str, ...], shift: int) -> float:
        rows = [np.roll(one.curves[key], shift, axis=1) - other.curves[key] for key in keys]
        return float(np.degrees(np.sqrt(np.mean(np.concatenate(rows) ** 2))))

    best = min(range(-3, 4), key=lambda shift: misses(LEGS + UPPER, shift))
    return misses(LEGS, best), misses(UPPER, best)


def _sampled(curves: Floats, frames: Floats) -> Floats:
    """Curves with time along their last axis, between their frames."""
    below = np.minimum(frames.astype(int), curves.shape[-1] - 2)
    start = curves[..., below]
    return np.asarray(start + (curves[..., below + 1] - start) * (frames - below))


def _spans(name: str, pose: Pose, ankles: Floats, fps: float) -> Floats:
    """(strides, 2) frames. A limping foot may never pass the other, so their mean gap is zero."""
    apart = to_planar(ankles[0] - ankles[1]) * np.exp(-1j * pose.heading)
    ahead = smoothed(-apart.imag, round(0.04 * fps))
    low, high = np.quantile(ahead, [0.03, 0.97])
    if high - low < _LEAST_SWING:
        raise InputError(
            f"The clip '{name}' has no stride: its feet never change places. Use a clip that "
            "walks or runs forward."
        )
    ahead = (2 * ahead - low - high) / (high - low)
    left, right = _crossings(ahead), _crossings(-ahead)
    if len(passes := max(left, right, key=len)) > 1:
        return np.array(list(itertools.pairwise(passes)))
    # A clip of one stride may begin anywhere in it: it ends where its first pose comes back.
    shape = body_shape(pose)
    gaps = np.linalg.norm(shape - shape[0], axis=2).mean(axis=1)
    half = len(gaps) * 2 // 3
    end = half + int(gaps[half:].argmin())
    if passes and gaps[end] < 0.3 * gaps.max():
        return np.array([[0.0, end]])
    raise InputError(
        f"The clip '{name}' has less than one stride. It needs two whole steps, one with each foot."
    )


def _crossings(signal: Floats) -> list[float]:
    """Where a signal of about ±1 rises through zero, apart from where it only wavers there."""
    clear = np.abs(signal) > 0.3
    clear[[0, -1]] = True
    marks = np.flatnonzero(clear)
    found = []
    for start, end in itertools.pairwise(marks.tolist()):
        if signal[start] < 0 <= signal[end]:
            last = start + int(np.flatnonzero(signal[start:end] < 0)[-1])
            found.append(last + float(signal[last] / (signal[last] - signal[last + 1])))
    return found


def shifted(curves: Floats, share: float) -> Floats:
    """(sides, POINTS) periodic curves, started a share of the stride later."""
    at = (np.arange(POINTS) + share * POINTS) % POINTS
    return _sampled(np.hstack([curves, curves[:, :1]]), at)


def _steady(
    name: str, spans: Floats, heading: Floats, hips: Floats, fps: float
) -> tuple[Floats, float]:
    """The spans that go straight ahead over level ground at the clip's usual pace, and its m/s."""
    ways, rises = (np.diff(_sampled(c, spans))[:, 0] for c in (to_planar(hips), hips[:, 2]))
    seconds, facings = np.ptp(spans, axis=1) / fps, _sampled(heading, spans)
    lengths, kept = np.abs(ways), np.ones(len(spans), bool)
    crabbing = np.abs(wrap(np.angle(1j * ways) - facings.mean(axis=1)))
    for passed, fault in (
        (lengths > _LEAST_SWING, "steps on the spot, and its planted feet show no travel"),
        ((seconds > 0.25) & (seconds < 6), "takes under 0.25 s or over 6 s a stride"),
        (np.ptp(facings, axis=1) < _MOST_TURN, "turns in every stride"),
        (crabbing < _MOST_CRABBING, "goes sideways or backwards"),
        (np.abs(rises) < _STEEPEST * lengths + 0.05, "climbs or drops in every stride"),
    ):
        kept &= passed
        if not kept.any():
            raise InputError(
                f"The clip '{name}' has no steady stride: it {fault}. Use one that walks or runs "
                "straight ahead on level ground, and check its frame rate."
            )
    # The first and last strides of a clip that starts or stops are slow, so lean to the faster.
    logs = np.log(np.array([lengths / seconds, seconds])[:, kept])
    usual = np.argsort(logs[0])[round(0.6 * (kept.sum() - 1))]
    apart = np.abs(logs.T - logs[:, usual]).max(axis=1)
    steady = apart < np.log(_USUAL)
    # A stumble between steady strides blurs their shape, but is part of how fast the clip goes.
    between = np.maximum.accumulate(steady) & np.maximum.accumulate(steady[::-1])[::-1]
    between &= apart < np.log(_STUMBLE)
    return spans[kept][steady], float(lengths[kept][between].sum() / seconds[kept][between].sum())


def _one_stride(
    span: Floats, curves: dict[str, Floats], hips: Floats, points: dict[str, Floats]
) -> dict[str, Floats]:
    """Seen from a root that goes evenly along the stride's chord."""
    frames = np.linspace(span[0], span[1], POINTS + 1)
    times = np.linspace(-0.5, 0.5, POINTS + 1)

    def closed(curve: Floats) -> Floats:
        return np.asarray((curve - (curve[..., -1:] - curve[..., :1]) * times)[..., :-1])

    path = _sampled(to_planar(hips), frames)
    heading = float(np.angle(1j * (path[-1] - path[0])))
    root = (path[-1] - path[0]) * times + closed(path).mean()
    own = {key: _sampled(curve, frames) for key, curve in curves.items()}
    for key in (key for key in own if key.endswith("_yaw")):
        own[key] -= heading + TAU * np.rint((np.median(own[key], 1)[:, None] - heading) / TAU)
    level = closed(_sampled(hips[:, 2], frames)).mean()
    turn = np.exp(-1j * heading)
    body, ankles = (path - root) * turn, (_sampled(to_planar(points["foot"]), frames) - root) * turn
    thighs = _sampled(np.moveaxis(points["shin"] - points["thigh"], 2, 0), frames)
    own |= {
        "sway": body.real[None],
        "surge": -body.imag[None],
        "height": _sampled(hips[None, :, 2], frames) - level,
        "ankle_ahead": -ankles.imag,
        "ankle_aside": SIGNS * ankles.real,
        "ankle_up": _sampled(points["foot"][..., 2], frames) - level,
        "thigh": np.arctan2(-((thighs[0] + 1j * thighs[1]) * turn).imag, -thighs[2]),
    }
    return {key: closed(curve) for key, curve in own.items()}
