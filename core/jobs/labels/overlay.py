"""Draws labels over rendered frames, for checking them by eye."""

import numpy as np

from ...arrays import Floats
from ..recording import Recording
from .coco import KEYPOINTS, LIMBS
from .segments import landmarks

_BOX, _LIMB = (1.0, 0.85, 0.0), (0.2, 0.7, 1.0)
_DOTS = {True: (0.0, 1.0, 0.0), False: (1.0, 0.0, 0.0)}
"""By whether a keypoint is visible."""


def draw_labels(picture: Floats, recording: Recording, row: int) -> None:
    """On (height, width, 4) pixels, top row first."""
    assert recording.lens
    pen = max(round(min(picture.shape[:2]) / 360), 1)
    for result, bones, sight in zip(
        recording.results, recording.bones, recording.sights, strict=True
    ):
        if np.isnan(sight.boxes[row]).any():
            continue
        points = landmarks(result.motion.pose, bones)
        columns = [list(points).index(name) for name in KEYPOINTS.values()]
        pixels = recording.lens.on(row).project(np.array([[it[row] for it in points.values()]]))
        pixels, (left, top, width, height) = pixels[0, columns, :2], sight.boxes[row]
        corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1], [0, 0]]) * (width, height) + (left, top)
        for side in range(4):
            _line(picture, corners[side : side + 2], _BOX, pen)
        for limb in np.subtract(LIMBS, 1):
            _line(picture, pixels[limb], _LIMB, pen)
        for at, visible in zip(pixels, sight.visible[row, columns].tolist(), strict=True):
            _line(picture, np.array([at, at]), _DOTS[visible], 3 * pen)


def _line(picture: Floats, ends: Floats, colour: tuple[float, float, float], pen: int) -> None:
    if not np.isfinite(ends).all():
        return
    size = picture.shape[1::-1]
    along = np.linspace(ends[0], ends[1], min(int(np.ptp(ends, axis=0).max()), 4 * max(size)) + 2)
    nib = np.stack(np.meshgrid(*[np.arange(pen) - (pen - 1) / 2] * 2), axis=-1).reshape(-1, 1, 2)
    spots = np.floor(along + nib).reshape(-1, 2)
    x, y = spots[((spots >= 0) & (spots < size)).all(axis=1)].astype(int).T
    picture[y, x] = (*colour, 1.0)
