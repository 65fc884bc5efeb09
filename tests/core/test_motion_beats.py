"""The table of handlers, and the goals and layers that a new beat works through."""

from dataclasses import dataclass

import numpy as np
import pytest

from gaitsmith.core import InputError, MoveTo, Shot, Stage, Wait
from gaitsmith.core.beats import BEATS
from gaitsmith.core.math.rotations import euler
from gaitsmith.core.motion.beats.handler import Handler
from gaitsmith.core.motion.beats.table import HANDLERS
from gaitsmith.core.motion.data.goals import FootGoal, PelvisGoal
from gaitsmith.core.motion.planner import Planner
from gaitsmith.core.motion.pose import solve as pose_stage
from support.motion import ADULT, shoot


def test_every_declared_beat_has_one_handler():
    assert set(HANDLERS) == set(BEATS.values())


def test_a_beat_without_a_handler_for_its_mode_is_an_error():
    @dataclass
    class Cartwheel:
        pass

    planner = Planner(ADULT, Shot(), Stage())
    with pytest.raises(InputError, match="Cartwheel beat has no handler"):
        planner.play([Cartwheel()])
    with pytest.raises(InputError, match="Wait beat cannot be done on the move"):
        planner.apply_input(Wait())


def with_goal(monkeypatch, kind, goal):
    def run(context, timeline, beat, call):
        getattr(timeline.goals, kind).append(goal)
        return call.tick + 180

    monkeypatch.setitem(HANDLERS, Wait, Handler(run))
    return shoot([Wait(), MoveTo((0, -2, 0))])


def test_a_pelvis_goal_is_met_over_planted_feet(monkeypatch):
    position = np.array([0.02, 0.15, 0.75])
    take = with_goal(monkeypatch, "pelvis", PelvisGoal(10, 70, 110, 170, position, lean=0.6))
    assert take.hips[90] == pytest.approx(position, abs=1e-3)
    assert take.bow("spine.2")[90] - take.bow("spine.2")[0] == pytest.approx(38, abs=6)
    take.assert_clean()


def test_a_foot_goal_is_stepped_to_and_held(monkeypatch):
    take = with_goal(monkeypatch, "feet", FootGoal(1, 30, 60, 180, -0.15 - 0.3j, -0.2))
    assert np.abs(take.at["foot.R"][75:170] - (-0.15, -0.3, 0.085)).max() < 1e-3
    assert take.pose.root[-1] == pytest.approx((0, -2, 0), abs=1e-3)
    take.assert_clean()


def test_feet_stay_planted_under_a_layer(monkeypatch):
    def wiggle(context, timeline, curves, pose):
        angle = 0.2 * np.sin(curves["tick"] / 20)
        pose.rotation("hips")[:] = euler(angle, 0 * angle, 0 * angle) @ pose.rotation("hips")
        pose.hips[:, 2] -= 0.06

    plain = shoot([MoveTo((0, -3, 0))])
    monkeypatch.setattr(pose_stage, "LAYERS", (wiggle,))
    layered = shoot([MoveTo((0, -3, 0))])
    assert np.abs(layered.yaw("hips") - plain.yaw("hips")).max() > 10
    assert layered.at["foot.L"] == pytest.approx(plain.at["foot.L"], abs=1e-4)
