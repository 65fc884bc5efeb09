"""Evaluated bones and camera matrices of a baked scene, for reports and labels."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints, Mask
from ..result import Event, Motion
from ..shot import Shot
from ..stage import Stage


@dataclass(frozen=True, eq=False)
class CharacterResult:
    """One character's shot and its solved motion."""

    name: str
    shot: Shot
    motion: Motion


@dataclass(frozen=True, eq=False)
class CameraTrack:
    """A camera's matrices on each frame."""

    resolution: tuple[int, int]
    view: Floats
    """(frames, 4, 4) from the world to the camera, which looks along its -Z."""
    projection: Floats
    """(frames, 4, 4) from the camera to clip space."""

    def on(self, row: int) -> "CameraTrack":
        """That of one frame."""
        return CameraTrack(self.resolution, self.view[row, None], self.projection[row, None])

    def project(self, points: Floats) -> Floats:
        """(frames, n, 3) points as pixels from the top left corner, and depth along the view.

        Behind the camera, the pixels are NaN.
        """
        whole = np.concatenate([points, np.ones_like(points[..., :1])], axis=-1)
        seen = whole @ self.view.transpose(0, 2, 1)
        clip, depth = seen @ self.projection.transpose(0, 2, 1), -seen[..., 2:3]
        flat = clip[..., :2] / np.where(depth > 0, clip[..., 3:], np.nan)
        return np.concatenate([(flat * (0.5, -0.5) + 0.5) * self.resolution, depth], axis=-1)


@dataclass(frozen=True, eq=False)
class Sight:
    """What the camera sees of one character."""

    boxes: Floats
    """(frames, 4): left, top, width and height of its skin; NaN out of the picture."""
    visible: Mask
    """(frames, landmarks): its joints, and then the points of its face."""


@dataclass(frozen=True, eq=False)
class Recording:
    """World space and scene units."""

    frames: Ints
    stage: Stage
    results: tuple[CharacterResult, ...]
    bones: tuple[Mapping[str, Floats], ...]
    """For each character, (frames, 4, 4) matrices of the evaluated bones by role."""
    lens: CameraTrack | None = None
    sights: tuple[Sight, ...] = ()
    """For each character, where the labels ask for it."""


def frame_at(seconds: float, stage: Stage) -> float:
    """The scene's frame, with its fraction, at a time of a motion."""
    return stage.first_frame + seconds * stage.fps


def event_name(event: Event) -> str:
    """Such as `footstep.L` or `arrive`."""
    return f"{event.kind}.{event.side}" if event.side else event.kind
