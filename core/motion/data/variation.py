"""How one person's gait differs from the average, by seed."""

import zlib
from functools import lru_cache

import numpy as np

from ...arrays import Floats
from ...math.noise import chance, holds
from ...styles.profile import GaitProfile, default_profile
from .kinematics import SIGNS

_SPREAD = {
    "cadence_gain": 0.045, "pelvis_turn_gain": 0.2, "pelvis_roll_gain": 0.18, "sway_gain": 0.2,
    "bounce_gain": 0.15, "trunk_lean": 0.04, "hunch": 0.06, "head_pitch": 0.06, "head_nod": 0.008,
    "trunk_sway": 0.35, "width_gain": 0.14, "toe_out": 4.0, "heel_strike_gain": 0.15,
    "swing_fold": 3.0, "loading_knee_gain": 0.2, "arm_swing_gain": 0.28, "arm_swing_peak": 0.015,
    "arm_centre": 0.06, "arm_out": 0.02, "arm_twist": 0.08, "elbow_swing_gain": 0.3,
    "elbow_rest": 0.11, "hand_twist": 0.2,
}  # fmt: skip
"""The most by which a number of the profile differs between people, on both sides alike."""
_ASYMMETRY = {
    "arm_swing_gain": 0.11, "arm_centre": 0.03, "elbow_swing_gain": 0.15, "elbow_rest": 0.04,
    "toe_out": 2.0, "hand_twist": 0.1,
}  # fmt: skip
"""The most that is added to one side and taken from the other. Arms differ by 12% on average."""
_SHIFT_TIMES = (330, 100)
"""Ticks from one shift of weight to the next, and that each takes."""
_STREAM = 1000
"""The key of the draw for the leading side."""


@lru_cache(maxsize=1024)
def personal_profile(seed: int) -> GaitProfile:
    """What a seed adds to any profile. It holds only the entries that differ between people."""
    values = {name: np.zeros(default_profile().values[name].shape) for name in _SPREAD}
    for spreads, sides in ((_SPREAD, 1.0), (_ASYMMETRY, SIGNS)):
        for name, most in spreads.items():
            # Keyed by name, so that a new entry changes nobody's other traits.
            key = zlib.crc32(name.encode()) * 2 + (spreads is _ASYMMETRY)
            values[name] += most * chance(seed, key) * sides
    return GaitProfile(values)


def leading_side(seed: int) -> int:
    """The foot that a person sets off with when nothing else decides: the left for seed 0."""
    return int(seed != 0 and chance(seed, _STREAM) > 0)


def take_off_side(seed: int, choice: str) -> int:
    """The foot that a person's running jumps leave from."""
    return {"left": 0, "right": 1}.get(choice, leading_side(seed))


def weight_side(seed: int, ticks: Floats) -> Floats:
    """Towards 1 while a standing person's weight is on the left leg, and -1 on the right."""
    return holds(8 * seed + 1 + seed % 2, ticks, *_SHIFT_TIMES, alternate=True)
