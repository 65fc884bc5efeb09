"""Takes that are solved side by side give what each gives alone."""

from dataclasses import replace

import numpy as np
import pytest

from gaitsmith.core.hair.options import HairOptions
from gaitsmith.core.hair.simulate import finish, simulate
from gaitsmith.core.hair.takes import simulate_takes
from gaitsmith.core.hair.track import Colliders, Track, Transforms

GROOM = np.stack([np.linspace((x, 0, 0), (x, 0.02, -0.4), 5).T for x in (0, 0.1)], -1)


def placed(positions):
    turns = np.zeros((4, *positions.shape[1:]))
    turns[0] = 1
    return Transforms(positions, turns)


def swinging(frames, reach, loop):
    """Past a ball, which the hair meets."""
    way = np.outer((0, reach, 0), np.sin(np.linspace(0, 2 * np.pi, frames)))[..., None]
    ball = placed(np.broadcast_to(np.array([0.02, 0.15, -0.3])[:, None, None], (3, frames, 1)))
    no = np.zeros(1, bool)
    near = Colliders(ball, np.array([0.08]), np.zeros(1), no, no, ball.frames(slice(1)))
    return Track(placed(GROOM[:, :1] + way), 30, near, loop=loop)


def test_takes_of_any_length_speed_and_kind_match_their_own_solves():
    tracks = [swinging(20, 0.15, True), swinging(31, 0.1, False), swinging(9, 0.2, False)]
    tracks.append(replace(tracks[1], resets=(10,)))
    options = HairOptions(preroll=0.1)
    together = finish(simulate_takes(GROOM, tracks, options))
    for track, sway in zip(tracks, together, strict=True):
        alone = finish(simulate(GROOM, track, options)).in_world(track.roots)
        free = finish(simulate(GROOM, replace(track, colliders=None), options))
        assert np.abs(alone - free.in_world(track.roots)).max() > 0.01
        assert sway.in_world(track.roots) == pytest.approx(alone, abs=1e-3)
