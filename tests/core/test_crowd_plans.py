"""Crowds without Blender, measured on the solved bodies."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from gaitsmith.core import Body, InputError, Stage
from gaitsmith.core.crowd.agent_motion import solve_agent
from gaitsmith.core.crowd.environment import crowd_environment
from gaitsmith.core.crowd.metrics import closest_approach, longest_stay
from gaitsmith.core.crowd.people import model_of
from gaitsmith.core.crowd.planning import CrowdPlanner
from gaitsmith.core.crowd.spec import Area, Crowd, Site
from gaitsmith.core.crowd.traffic import AgentTrack
from gaitsmith.core.terrain.mesh import TriangleMesh
from support import sets

BODY = Body.average()
SQUARE = Site(Area.between((-5, -5, 0), (5, 5, 0)))
STEADY = Crowd(pauses=0)


def on(*parts):
    return Stage(TriangleMesh(*sets.join(*parts)))


def acts_of(crowd, site, stage=None, frames=240, others=(), body=BODY):
    env = crowd_environment(crowd, site, body.height, stage or Stage(), frames)
    planner = CrowdPlanner(crowd, env, others)
    return [solve_agent(planner.plan(n + 1, 0, body), env) for n in range(crowd.count)]


def tracks(agents, name="hips"):
    return np.array(
        [np.where(a.seen[:, None], getattr(a.motion.pose, name), np.nan) for a in agents]
    )


def speeds(agents):
    return np.linalg.norm(np.diff(tracks(agents, "root")[..., :2], axis=1), axis=-1) * 24


@cache
def busy_square():
    return acts_of(Crowd(16, seed=3, pauses=0.6), SQUARE, frames=360)


def test_people_keep_apart_inside_their_area_and_nobody_is_stuck():
    hips = tracks(busy_square())
    assert closest_approach(hips) > 0.4
    assert np.abs(hips[..., :2]).max() < 5.1
    assert longest_stay(hips, 0.25) < 11 * 24


def test_accelerations_are_human():
    pushes = np.linalg.norm(np.diff(tracks(busy_square(), "root"), 2, axis=1), axis=-1) * 24**2
    assert pushes.max() < 2.5
    assert np.percentile(pushes, 99) < 1.6


def test_everyone_is_walking_on_the_first_frame_at_their_own_speed_and_phase():
    agents = busy_square()
    assert speeds(agents)[:, 0].min() > 0.25
    assert np.ptp(np.percentile(speeds(agents), 90, axis=1)) > 0.2
    lefts = [
        [e.time for e in a.motion.events if e.kind == "footstep" and e.side == "L"] for a in agents
    ]
    phases = np.array([times[0] / (times[1] - times[0]) for times in lefts])
    assert abs(np.exp(2j * np.pi * phases).mean()) < 0.5
    assert len({tuple(agent.plan.person.shot.controls.values()) for agent in agents}) == len(agents)


def test_people_who_pause_look_about():
    sweeps = []
    for agent, speed in zip(busy_square(), speeds(busy_square()), strict=True):
        if (still := speed < 0.01).sum() > 60:
            pose = agent.motion.pose
            left = pose.rotation("head")[1:, :, 0]
            aside = np.angle((left[:, 0] + 1j * left[:, 1]) * np.exp(-1j * pose.heading[1:]))
            sweeps.append(np.degrees(np.ptp(aside[still])))
    assert len(sweeps) >= 3
    assert min(sweeps) > 25


def test_without_pauses_or_variety_a_lone_person_keeps_the_speed_asked_for():
    wide = Site(Area.between((-30, -30, 0), (30, 30, 0)))
    speed = speeds(acts_of(Crowd(1, speed=0.9, variety=0, pauses=0), wide))
    assert np.median(speed) == pytest.approx(0.9, abs=0.02)
    assert speed.min() > 0.1


def test_a_seed_repeats_and_more_people_leave_the_first_ones_as_they_were():
    few, again, other = (
        tracks(acts_of(Crowd(2, seed=seed), SQUARE, frames=48)) for seed in (1, 1, 2)
    )
    assert np.array_equal(few, again)
    assert np.array_equal(few, tracks(acts_of(Crowd(4, seed=1), SQUARE, frames=48))[:2])
    assert np.abs(few - other).max() > 1


def test_models_are_used_evenly():
    assert np.bincount([model_of(Crowd(), n, 3) for n in range(1, 13)]).tolist() == [4, 4, 4]


def test_someone_coming_head_on_is_given_way_to_early():
    crowd, site = replace(STEADY, count=1, seed=2), Site(None, ((0, 40, 0),), ((0, -80, 0),))
    alone = tracks(acts_of(crowd, site), "root")[0]
    oncoming = AgentTrack(np.arange(1, 241), alone[::-1], 0.25)
    root = tracks(acts_of(crowd, site, others=[oncoming]), "root")[0]
    apart = np.linalg.norm(root - oncoming.places, axis=1)
    assert apart.min() > 0.7
    assert apart[(np.abs(root[:, 0] - alone[:, 0]) > 0.05).argmax()] > 4


@pytest.mark.parametrize(("keep", "side"), [("right", -1), ("left", 1)])
def test_people_keep_to_their_side(keep, side):
    site = Site(None, ((0, 20, 0),), ((0, -20, 0),))
    root = tracks(acts_of(replace(STEADY, count=1, keep=keep), site, frames=48), "root")
    assert np.nanmean(root[..., 0]) * side > 0.2


def test_two_streams_take_turns_in_a_doorway():
    stage, doors = on(sets.floor(), sets.wall(0, door=0.0)), ((3, 9, 0), (-2, -9, 0))
    agents = acts_of(replace(STEADY, count=7), Site(None, doors), stage, frames=480)
    hips = tracks(agents)
    assert closest_approach(hips) > 0.4
    assert np.abs(hips[np.abs(hips[..., 1]) < 0.15][:, 0]).max() < 0.25
    crossing = (hips[:, 1:, 1] * hips[:, :-1, 1] < 0) & (np.abs(hips[:, 1:, 1]) < 1)
    southward = (hips[:, 1:, 1] < 0)[crossing]
    assert min(southward.sum(), (~southward).sum()) >= 2
    assert longest_stay(hips, 0.25) < 7 * 24


def test_people_pass_on_stairs_and_take_one_step_to_a_tread():
    part, top = sets.stairs(count=10, width=1.5)
    agents = acts_of(replace(STEADY, count=5), Site(None, ((0, 5, 0), top)), on(part), frames=480)
    assert closest_approach(tracks(agents)) > 0.4
    rises = []
    for agent in agents:
        steps = np.array([step.position for step in agent.motion.footprints if step.down > 0])
        on_flight = (steps[:, 2] > 0.2) & (steps[:, 2] < 1.5)
        rises += np.diff(steps[:, 2])[on_flight[1:] & on_flight[:-1]].tolist()
    assert min(rises) < 0 < max(rises)
    assert np.mean(np.abs(np.abs(rises) - 0.17) < 0.01) > 0.9


def test_a_lone_person_never_waits_before_a_tight_turn():
    part, top = sets.turning_stairs(degrees=180)
    (agent,) = acts_of(replace(STEADY, count=1), Site(None, ((0, 2, 0),), (top,)), on(part), 600)
    assert np.nanmin(speeds([agent])) > 0.15


def test_people_vanish_only_at_exits_and_appear_only_at_entrances():
    site = Site(None, ((0, 5, 0),), ((0, -5, 0),))
    agents = acts_of(replace(STEADY, count=4), site, frames=300)
    for agent in agents:
        change, y = np.diff(agent.seen.astype(int)), agent.motion.pose.root[:, 1]
        assert agent.seen[0]
        assert y[:-1][change < 0] == pytest.approx(-5, abs=0.25)
        assert y[1:][change > 0] == pytest.approx(5, abs=0.25)
        assert (change > 0).any()
    assert np.nanmin(speeds(agents)) > 0.5


@cache
def building():
    return on(sets.building(2))


def test_people_keep_to_their_storey_and_off_the_roof_and_the_tables():
    root = tracks(acts_of(Crowd(8, change_storey=0), Site(), building(), frames=120), "root")
    assert np.ptp(root[..., 2], axis=1).max() < 0.01
    assert set(np.round(root[:, 0, 2] / sets.STOREY, 2)) == {0, 1}


def test_people_change_storey_by_the_stairs():
    root = tracks(acts_of(Crowd(3, change_storey=1), Site(), building(), frames=960), "root")
    assert np.ptp(root[..., 2], axis=1).min() > 2
    assert np.abs(np.diff(root[..., 2])).max() < 0.2


@pytest.mark.parametrize(
    ("parts", "levels"),
    [
        ([sets.box(-5, 5, -5, 5, -4, 0)], {0}),
        ([sets.box(-5, 5, -5, 5, z - 0.2, z) for z in (0, 3, 6)], {0, 3}),
        ([sets.floor(5), sets.box(5, 10, -5, 5, 0, 4)], {0}),
    ],
    ids=["on a thick block, not in it", "on storeys with no stairs", "not on top of a wall"],
)
def test_floors_are_found(parts, levels):
    env = crowd_environment(Crowd(), Site(), 1.83, on(*parts), 10)
    assert set(np.round(np.concatenate(env.floors)[:, 2], 2)) == levels


def test_a_scene_in_centimetres_gives_the_same_crowd():
    site = Site(None, ((0, 500, 0),), ((0, -500, 0),))
    small = acts_of(Crowd(3), site, Stage(unit_scale=0.01), 72, body=BODY.scaled(100))
    plain = acts_of(Crowd(3), Site(None, ((0, 5, 0),), ((0, -5, 0),)), frames=72)
    assert np.allclose(tracks(small) / 100, tracks(plain), atol=0.005, equal_nan=True)


@pytest.mark.parametrize(
    ("site", "cause"),
    [
        (Site(Area.between((50, 50, 0), (60, 60, 2))), "no floor with room"),
        (Site(None, ((0, 5, 0),), ((40, 0, 0),)), "Exit 1 at .* no floor"),
        (Site(None, ((0, 5, 0),), ((0, -5, 0),)), "Entrance 1 has no way"),
        (Site(None, ((0, 5, 0),)), "leave where they come in"),
    ],
)
def test_a_site_that_cannot_be_walked_is_refused(site, cause):
    with pytest.raises(InputError, match=cause):
        crowd_environment(Crowd(), site, 1.83, on(sets.floor(6), sets.wall(0)), 10)


def test_too_many_people_are_refused():
    with pytest.raises(InputError, match=r"no room for person \d+"):
        acts_of(Crowd(60), Site(Area.between((0, 0, 0), (2, 2, 0))), frames=24)


def test_the_figures_measure_what_they_say():
    walk = np.arange(10.0)[:, None] * (1, 0, 0)
    waiting = np.maximum(walk, (3, 0.5, 0))
    assert closest_approach(np.array([walk, waiting, walk * np.nan])) == 0.5
    assert longest_stay(np.array([walk, waiting]), 0.25) == 4
