"""Every joint of some shots against a recording, to 0.1 mm.

After a change that is meant, and has been looked at, record again with UPDATE_GOLDEN=1.
GOLDEN=FOLDER uses all the varied shots on every frame instead, to hold a refactoring to.
"""

import os
from pathlib import Path

import numpy as np
import pytest

from support.varied_shots import SHOTS, record, record_live

EVERYTHING = os.environ.get("GOLDEN")
FOLDER = Path(EVERYTHING or Path(__file__).parents[1] / "golden")
KEPT = ["stroll", "dash", "driven", "stairs", "sideways", "hops", "held wall", "restyled"]


@pytest.mark.parametrize("name", [*SHOTS, "live"] if EVERYTHING else KEPT)
def test_a_recorded_shot_is_unchanged(name):
    arrays = record_live() if name == "live" else record(name, 60 if EVERYTHING else 7)
    if not EVERYTHING:
        del arrays["rotations"]
    path = FOLDER / f"{name.replace(' ', '-')}.npz"
    if os.environ.get("UPDATE_GOLDEN"):
        np.savez_compressed(path, **{key: one.astype(np.float32) for key, one in arrays.items()})
    for key, recorded in np.load(path).items():
        np.testing.assert_allclose(arrays[key], recorded, rtol=0, atol=1e-4, err_msg=key)
