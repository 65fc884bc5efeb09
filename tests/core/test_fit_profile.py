"""Fitting the numbers of a gait profile to poses."""

import numpy as np
import pytest

from gaitsmith.core import InputError, MoveTo, Wait
from gaitsmith.core.fitting.cycles import mean_stride
from gaitsmith.core.fitting.profile import fit_profile, profile_style
from gaitsmith.core.styles.profile import default_profile
from support.motion import shoot

UNEVEN = {
    "step_time": ((0.9, 1.1), 0.02),
    "toe_out": ((18, -2), 1.5),
    "swing_fold": ((82, 68), 3),
    "arm_swing_gain": ((0.4, 1.6), 0.1),
    "arm_swing_peak": ((0.4, 0.53), 0.02),
}
"""The left and right value in a walk, and how near a fit must come."""


def test_a_fit_recovers_a_known_uneven_profile_from_solved_motion():
    known = default_profile().changed(
        {name: {"left": left, "right": right} for name, ((left, right), _) in UNEVEN.items()}
    )
    take = shoot([MoveTo((9, -9, 0), speed=1.2)], preset=profile_style(known))
    fitted = fit_profile([mean_stride("walk", take.pose, take.fps)], UNEVEN, rounds=3).values
    for name, (wanted, tolerance) in UNEVEN.items():
        assert fitted[name][:, 0] == pytest.approx(wanted, abs=tolerance), name
        assert np.array_equal(fitted[name][:, 1:], default_profile().values[name][:, 1:])


@pytest.mark.parametrize(
    ("beat", "frames", "reason"),
    [
        (Wait(3), None, "feet never change places"),
        (MoveTo((0, -9, 0)), 35, "less than one stride"),
        (MoveTo((0, 6, 0), facing=0), None, "sideways or backwards"),
    ],
)
def test_poses_with_no_forward_stride_are_refused_with_the_reason(beat, frames, reason):
    take = shoot([beat], last_frame=frames, in_stride=True)
    with pytest.raises(InputError, match=f"'take'.*{reason}"):
        mean_stride("take", take.pose, take.fps)
