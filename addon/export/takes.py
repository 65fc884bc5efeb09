"""Animations of a game skeleton, as both formats hold them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats
from ...core.math.quaternions import continuous, to_quaternions
from ...core.math.rotations import about
from ...core.math.vectors import Z
from .skeleton import UP, GameSkeleton

_STILL = 2e-6
"""Metres, or parts of a quaternion, that are the noise of single precision."""
_IN_PLACE = 2e-5


@dataclass(frozen=True, eq=False)
class Take:
    """Each bone against its parent, in metres, on every frame."""

    name: str
    places: Floats
    """(bones, frames, 3)"""
    turns: Floats
    """(bones, frames, 4) quaternions, w first."""
    curves: Mapping[str, Floats] = field(default_factory=dict)
    """(frames,) values by name, for the engine's animation graph."""


class Track(NamedTuple):
    """The keys of one bone's place or turn."""

    bone: str
    is_turn: bool
    frames: Floats
    values: Floats
    """(keys, 3) or (keys, 4)."""


def travel_of(root: Floats, heading: Floats) -> Floats:
    """(frames, 4, 4) from positions and radians about Z."""
    travel = np.tile(np.eye(4), (len(root), 1, 1))
    travel[:, :3, :3], travel[:, :3, 3] = about(Z, heading), root
    return travel


def take_of(name: str, skeleton: GameSkeleton, posed: Floats, travel: Floats, up: str) -> Take:
    """From (frames, bones, 4, 4) of the rig's own bones as the travelling root sees them."""
    bones = posed[:, skeleton.sources].astype(float).swapaxes(0, 1)
    if skeleton.sources[0] < 0:
        bones[0] = skeleton.rest[0]
    axes, heads = _rigid(bones[..., :3, :3]), bones[..., :3, 3]
    back = axes[list(skeleton.parents)].swapaxes(-1, -2)
    offsets = heads - heads[list(skeleton.parents)]
    back[0], offsets[0] = UP[up] @ travel[:, :3, :3], heads[0]
    places = np.einsum("bfij,bfj->bfi", back, offsets)
    places[0] += travel[:, :3, 3] @ UP[up].T
    return Take(name, places, continuous(to_quaternions(back @ axes)))


def tracks_of(skeleton: GameSkeleton, takes: Sequence[Take]) -> Iterator[list[Track]]:
    """The tracks of each take. All have the same ones, so none leaves a bone as another put it."""
    above = skeleton.rest[list(skeleton.parents)]
    rest = np.linalg.solve(above, skeleton.rest)[:, None, :3, 3]
    size = float(np.ptp(skeleton.rest[:, 2, 3]))
    shifts = np.max([np.abs(take.places - rest).max(axis=(1, 2)) for take in takes], axis=0)
    for take in takes:
        yield [
            _track(name, is_turn, (take.turns if is_turn else take.places)[bone])
            for bone, name in enumerate(skeleton.names)
            for is_turn in (False, True)
            if is_turn or bone == 0 or shifts[bone] > _IN_PLACE * size
        ]


def _track(bone: str, is_turn: bool, values: Floats) -> Track:
    frames = np.arange(len(values))
    if len(values) > 2 and np.abs(values - values[0]).max() < _STILL:
        return Track(bone, is_turn, frames[[0, -1]], values[[0, 0]])
    return Track(bone, is_turn, frames, values)


def _rigid(axes: Floats) -> Floats:
    """Without scale, shear or mirroring. A bone keeps its direction, which is its Y."""
    x, y, z = np.moveaxis(axes, -1, 0)
    handed = np.where((np.cross(x, y) * z).sum(axis=-1, keepdims=True) < 0, -1.0, 1.0)
    z = np.cross(x, y)
    y, z = (
        v / np.maximum(np.linalg.norm(v, axis=-1, keepdims=True), 1e-30) for v in (y * handed, z)
    )
    return np.stack([np.cross(y, z), y, z], axis=-1)
