"""What the people of a crowd do besides walking, measured on their solved bodies."""

import numpy as np
import pytest

from gaitsmith.core import Body, InputError, Stage
from gaitsmith.core.crowd.agent_motion import solve_agent
from gaitsmith.core.crowd.environment import crowd_environment
from gaitsmith.core.crowd.metrics import closest_approach, longest_stay
from gaitsmith.core.crowd.spec import Area, Crowd, Site
from gaitsmith.core.crowd.whole import plan_crowd
from gaitsmith.core.terrain.mesh import TriangleMesh
from support import furniture, sets
from support.crowds import speed_at, weidmann

BODY = Body.average()
HALL = Area.between((-7, -7, 0), (7, 7, 0))


def on(*parts):
    return Stage(TriangleMesh(*sets.join(*parts)))


def planned(crowd, site=None, stage=None, frames=240):
    env = crowd_environment(crowd, site or Site(HALL), BODY.height, stage or Stage(), frames)
    return plan_crowd(crowd, env, dict.fromkeys(range(1, crowd.count + 1), BODY)), env


def solved(*args, **keys):
    whole, env = planned(*args, **keys)
    return [solve_agent(plan, env) for plan in whole.plans.values()]


def hips_of(agents):
    return np.array([np.where(it.seen[:, None], it.motion.pose.hips, np.nan) for it in agents])


def test_seats_are_found_in_one_joined_mesh_and_a_table_is_not_one():
    chair = sets.moved(furniture.chair(), 40, (3, 2, 0))
    bench = sets.moved(furniture.bench(), 0, (-3, 2, 0))
    stage = on(sets.floor(8), chair, bench, sets.table(0, -3))
    whole, env = planned(Crowd(6, 1, sitting=1), stage=stage, frames=400)
    assert "Only 3 can sit" in whole.warnings[0]
    hips = hips_of([solve_agent(plan, env) for plan in whole.plans.values()])
    low = hips[hips[..., 2] < 0.62]
    at_chair = np.linalg.norm(low[:, :2] - (3, 2), axis=1) < 0.35
    at_bench = (np.abs(low[:, :2] - (-3, 2)) < (0.9, 0.35)).all(axis=1)
    assert min(at_chair.sum(), at_bench.sum()) > 100
    assert (at_chair | at_bench).all()
    assert closest_approach(hips) > 0.4


def test_those_who_talk_face_each_other_and_gesture():
    agents = solved(Crowd(2, 4, talking=1))
    (one, other), lifted = hips_of(agents)[:, 60:], []
    for agent, way in zip(agents, (other - one, one - other), strict=True):
        pose = agent.motion.pose
        facing = np.column_stack([np.sin(pose.heading), -np.cos(pose.heading)])[60:]
        assert ((facing * way[:, :2]).sum(axis=1) > 0.75).all()
        lifted += [np.ptp(pose.positions()[f"hand.{side}"][:, 2]) for side in "LR"]
    assert np.linalg.norm(one - other, axis=1).max() < 1.3
    assert max(lifted) > 0.15


@pytest.mark.parametrize("count", [2, 3])
def test_a_party_walks_abreast_and_goes_through_a_doorway_in_file(count):
    site = Site(entrances=((0, -9, 0),), exits=((0, 9, 0),))
    stage = on(sets.floor(), sets.wall(0, door=0, width=1.0))
    hips = hips_of(solved(Crowd(count, 2, pauses=0, together=1), site, stage, 420))
    middle = np.abs(hips[..., 1].mean(axis=0))
    spread = np.ptp(hips[..., :2], axis=0) / (count - 1)
    assert spread[(middle > 4.5) & (middle < 7.5)].mean(axis=0) == pytest.approx((0.7, 0), abs=0.15)
    assert np.abs(hips[np.abs(hips[..., 1]) < 0.3][:, 0]).max() < 0.3
    assert closest_approach(hips) > 0.42


def test_a_queue_is_a_line_that_moves_up_and_is_served_in_order():
    site = Site(HALL, desks=(Area.between((-1, 4, 0), (1, 4.6, 1)),))
    stage = on(sets.floor(8), sets.box(-1, 1, 4, 4.6, 0, 1))
    hips = hips_of(solved(Crowd(4, 1, queuing=1), site, stage, 560))
    hips = hips[np.argsort(-hips[:, 0, 1])]
    assert np.abs(hips[:, 0, 0]).max() < 0.2
    at_desk = np.linalg.norm(hips[:3, :, :2] - (0, 3.5), axis=-1) < 0.25
    assert (at_desk.sum(axis=1) > 24).all()
    assert (np.diff(at_desk.argmax(axis=1)) > 72).all()
    assert hips[3, -1, 1] - hips[3, 0, 1] > 1.5
    assert closest_approach(hips) > 0.42


def test_someone_walks_up_to_a_sight_and_faces_it():
    agents = solved(Crowd(4, 1, pauses=1), Site(HALL, sights=((0, 6, 1.5),)), frames=500)
    frames = 0
    for pose in (agent.motion.pose for agent in agents):
        way = (6j - pose.hips[:, :2] @ [1, 1j]) / (-1j * np.exp(1j * pose.heading))
        frames = max(frames, ((np.abs(way) < 2.8) & (np.abs(np.angle(way)) < 0.2)).sum())
    assert frames > 70


def test_a_phone_is_held_at_the_ear_and_a_bag_hangs_from_the_other_hand():
    (agent,) = solved(Crowd(1, phoning=1, bags=1), frames=72)
    joints = agent.motion.pose.positions()
    apart = sorted(np.linalg.norm(joints[f"hand.{s}"] - joints["head"], axis=1).max() for s in "LR")
    assert apart[0] < 0.2
    assert apart[1] > 0.6


def test_both_give_way_on_open_floor():
    """The person who is planned first leaves the way that they would take alone."""
    among, alone = (hips_of(solved(Crowd(n, 2, pauses=0), frames=300)[:1])[0] for n in (10, 1))
    assert 0.08 < np.linalg.norm(among - alone, axis=1).max() < 0.7


def test_nobody_stands_on_stairs():
    site = Site(entrances=((0, 3, 0), (0, -5, 1.36)))
    hips = hips_of(solved(Crowd(8, 3, pauses=1), site, on(sets.stairs()[0]), 400))
    climbing = (hips[..., 2] > 1.2) & (hips[..., 2] < 2.0)
    assert climbing.sum() > 240
    assert longest_stay(np.where(climbing[..., None], hips, np.nan), 0.25) < 30


@pytest.mark.parametrize("density", [0.3, 1, pytest.param(2, marks=pytest.mark.slow)])
def test_speed_falls_with_density_as_weidmanns_does(density):
    assert speed_at(density, frames=120, sample=8) == pytest.approx(weidmann(density), rel=0.2)


def test_a_dense_crowd_keeps_apart_and_a_jammed_one_is_refused():
    site = Site(Area.between((0, 0, 0), (4, 4, 0)))
    assert closest_approach(hips_of(solved(Crowd(20, 1), site, frames=72))) > 0.35
    with pytest.raises(InputError, match="no room"):
        planned(Crowd(60, 1), site)
