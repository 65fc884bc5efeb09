"""The gait against published figures."""

import numpy as np
import pytest

from gaitsmith.core import MoveTo
from support.motion import shoot

# Bovi et al. 2011, Gait & Posture 33:6-13, whose adults have legs of about 0.82 m:
# m/s, steps a minute, stance in %, and the knee's peak in stance and in swing.
ADULTS = [(0.84, 88, 65, 13, 63), (1.22, 110, 63, 19, 64), (1.49, 123, 62, 23, 65)]
LARGER = (0.879 / 0.82) ** 0.5


def stays(take):
    """The frames of the left foot's steady stances."""
    left = [one for one in take.steady_prints if one.side == "L"]
    return [slice(round(one.down * 60), round(one.up * 60)) for one in left]


@pytest.mark.parametrize(("speed", "cadence", "stance", "loaded", "folded"), ADULTS)
def test_walking_is_as_measured_on_adults(speed, cadence, stance, loaded, folded):
    take = shoot([MoveTo((0, -14 * speed, 0), speed=speed * LARGER)])
    knee, steady = take.knee(), take.middle
    assert take.cadence * 60 * LARGER == pytest.approx(cadence, rel=0.08)
    assert take.motion.contacts[steady].mean() * 100 == pytest.approx(stance, abs=3)
    assert np.mean([knee[stay][:15].max() for stay in stays(take)]) == pytest.approx(loaded, abs=5)
    assert knee[steady].max() == pytest.approx(folded, abs=7)
    assert np.mean([knee[stay.start] for stay in stays(take)]) < 13
    assert np.ptp(take.hips[steady, 2]) == pytest.approx(0.03, abs=0.017)
    assert np.ptp(take.tilt("hips")[steady]) == pytest.approx(9, abs=2.5)
    assert np.ptp(take.yaw("hips")[steady]) == pytest.approx(11, abs=3.5)


def test_running_is_as_measured():
    """At 3.5 m/s, in the CMU motion capture database."""
    take = shoot([MoveTo((0, -35, 0), run=True)], parameters={"run_speed": 3.5})
    knee, steady = take.knee(), take.middle
    assert 26 < take.motion.contacts[steady].mean() * 100 < 34
    assert 37 < np.mean([knee[stay].max() for stay in stays(take)]) < 53
    assert 100 < knee[steady].max() < 109
    assert take.swing("thigh", "shin")[steady].max() == pytest.approx(40, abs=9)
    assert 0.07 < np.ptp(take.hips[steady, 2]) < 0.1


def test_the_back_neck_and_upper_arm_all_move_in_a_walk():
    take = shoot([MoveTo((0, -14, 0))], parameters={"variation": 0})
    steady = take.middle
    assert np.ptp((take.yaw("spine.1") - take.yaw("hips"))[steady]) == pytest.approx(7, abs=2)
    assert np.ptp((take.bow("head") - take.bow("spine.2"))[steady]) == pytest.approx(3, abs=1.5)
    assert np.ptp((take.yaw("upper_arm.L") - take.yaw("spine.2"))[steady]) == pytest.approx(
        20, abs=8
    )
