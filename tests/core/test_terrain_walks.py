"""Whole walks over sets, measured on the solved joints at 60 frames a second."""

from dataclasses import replace

import numpy as np
import pytest

from gaitsmith import core
from gaitsmith.core.beats import Jump, MoveTo, Steer, Wait
from gaitsmith.core.body import Body
from gaitsmith.core.shot import Shot
from gaitsmith.core.stage import Mover, Stage
from gaitsmith.core.terrain.mesh import TriangleMesh
from gaitsmith.core.terrain.routes import Unreachable
from support import sets
from support.set_checks import soles, walk_figures

BODY, ORIGIN = Body.average(), (0, 0, 0)
WALKING = {"sink": 0.01, "hover": 0.005, "slide": 0.002, "struck": 0, "hip_jolt": 0.007}
STAIRS = WALKING | {"ball_gap": 0.01}
RUNNING = {"sink": 0.02, "slide": 0.002, "hip_jolt": 0.014}


def walk(part, goal, limits, start=ORIGIN, heading=0, body=BODY, unit_scale=1.0, **options):
    """Solve one move, check that it arrives and keeps within some limits, and return it."""
    mesh = TriangleMesh(*part)
    shot = Shot([MoveTo(to=tuple(goal), **options)], tuple(start), heading)
    motion = core.solve(body, shot, Stage(mesh, fps=60, unit_scale=unit_scale))
    figures = walk_figures(mesh, motion)
    assert {name: figures[name] for name in limits if not figures[name] <= limits[name]} == {}
    assert motion.pose.root[-1] == pytest.approx(goal, abs=0.02 / unit_scale)
    return motion


def there_and_back(part, goal, limits, start=ORIGIN, **options):
    return walk(part, goal, limits, start, **options), walk(
        part, start, limits, goal, 180, **options
    )


def landings(motion):
    return [(event.time, *event.position) for event in motion.events if event.kind == "footstep"]


def lean(pose):
    """(frames,) degrees by which the trunk leans forward, beyond its neutral line."""
    trunk, rest = (
        pose.positions()["neck.0"] - pose.hips,
        BODY.joints["neck.0"] - BODY.joints["hips"],
    )
    ahead = trunk[:, 0] * np.sin(pose.heading) - trunk[:, 1] * np.cos(pose.heading)
    return np.degrees(np.arctan2(ahead, trunk[:, 2]) - np.arctan2(-rest[1], rest[2]))


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


@pytest.mark.parametrize("open_risers", [False, slow(True)])
@pytest.mark.parametrize(
    ("rise", "tread", "count"), [(0.1, 0.4, 5), (0.17, 0.28, 8), (0.19, 0.3, 7), (0.25, 0.25, 6)]
)
def test_straight_stairs(rise, tread, count, open_risers):
    there_and_back(*sets.stairs(rise, tread, count, open_risers=open_risers), STAIRS)


@pytest.mark.parametrize("distance", [0.3, slow(0.55), 0.8, slow(1.05), 1.3])
def test_the_approach_adjusts_to_any_distance(distance):
    walk(*sets.stairs(count=4), STAIRS, (0, distance - 2, 0))


@pytest.mark.parametrize("degrees", [slow(15), slow(30), 45])
def test_stairs_crossed_at_an_angle(degrees):
    part, (_, y, z) = sets.stairs(count=6, width=9)
    x = -y * np.tan(np.radians(degrees)) / 2
    there_and_back(part, (x, y, z), STAIRS, (-x, 0, 0), straight=True)


@pytest.mark.parametrize(
    "built",
    [sets.turning_stairs(), sets.turning_stairs(degrees=180), sets.spiral_stairs()],
    ids=["quarter", "half", "spiral"],
)
def test_stairs_that_turn(built):
    there_and_back(*built, STAIRS)


def test_stairs_from_the_side():
    there_and_back(*sets.stairs(), STAIRS, (3, -3, 0))


@pytest.mark.parametrize(("rise", "tread"), [(0.1, 0.4), (0.17, 0.28), (0.25, 0.25)])
def test_stairs_at_a_run(rise, tread):
    there_and_back(*sets.stairs(rise, tread, 9), STAIRS | RUNNING, (0, 3, 0), run=True)


def test_stairs_are_taken_one_by_one_with_the_cadence_and_lean_of_people():
    up, down = there_and_back(*sets.stairs(count=14), STAIRS)
    for motion, cadence, forward in ((up, 1.34, 7.5), (down, 1.57, 2.5)):
        times, _, _, z = np.transpose([at for at in landings(motion) if 0.4 < at[3] < 2])
        assert np.abs(np.diff(z)) == pytest.approx(0.17, abs=0.005)
        assert 1 / np.diff(times).mean() == pytest.approx(cadence, rel=0.1)
        on_flight = np.abs(motion.pose.root[:, 2] - 1.2) < 0.6
        assert lean(motion.pose)[on_flight].mean() == pytest.approx(forward, abs=4)


@pytest.mark.parametrize("run", [False, slow(True)])
@pytest.mark.parametrize(("height", "degrees"), [(0.04, 0), (0.12, 50), (0.18, 0), (0.3, 20)])
def test_kerbs_and_single_steps(height, degrees, run):
    kerb = sets.moved(sets.box(-9, 9, -9, 0, 0, height), degrees, (0, -3.1, 0))
    limits = STAIRS | RUNNING if run else STAIRS
    there_and_back(sets.join(sets.floor(), kerb), (0, -6, height), limits, run=run)


@pytest.mark.parametrize("degrees", [slow(10), slow(25), 35])
def test_slopes_are_walked_upright_with_shorter_steps(degrees):
    level = walk(sets.floor(), (0, -8, 0), WALKING)
    for motion in there_and_back(*sets.ramp(degrees), WALKING):
        on_slope = np.abs(motion.pose.root[:, 1] + 4) < 1.5
        assert np.abs(lean(motion.pose)[on_slope]).max() < 5 + degrees / 2
        ours, usual = (
            np.abs(np.diff([y for _, _, y, _ in landings(each) if -6 < y < -2])).mean()
            for each in (motion, level)
        )
        assert ours < usual * (1 - degrees / 300)


@pytest.mark.parametrize("degrees", [slow(10), slow(25), 35])
@pytest.mark.parametrize("ahead", [slow(0), 2])
def test_slopes_are_crossed_upright(degrees, ahead):
    part, _ = sets.ramp(degrees, width=10)
    start, goal = (
        (x, y, (-2 - y) * np.tan(np.radians(degrees))) for x, y in ((-3, -3), (3, -3 - ahead))
    )
    motion = walk(part, goal, WALKING, start, 90)
    trunk = motion.pose.positions()["neck.0"] - motion.pose.hips
    assert abs(np.degrees(np.arctan2(trunk[:, 1], trunk[:, 2])).mean()) < 8


@pytest.mark.parametrize(("degrees", "run"), [slow(25, True), (35, True), slow(35, False)])
def test_steep_slopes_are_climbed_without_squatting(degrees, run):
    part, goal = sets.ramp(degrees, 2)
    hips = walk(part, goal, WALKING | RUNNING, run=run).pose.hips
    assert (hips[:, 2] - TriangleMesh(*part).heights(hips, 2)).min() > 0.67


@pytest.mark.parametrize("seed", [0, 1, slow(2), slow(3)])
def test_rubble(seed):
    walk(sets.rubble(seed), (0, -8, 0), WALKING | {"sink": 0.02, "hover": 0.015})


@pytest.mark.parametrize("at", [3.0, slow(3.2), slow(3.45)])
@pytest.mark.parametrize(("height", "depth"), [(0.1, 0.1), (0.3, 0.002), (0.25, 0.25)])
def test_low_obstacles_are_stepped_over(height, depth, at):
    part = sets.join(sets.floor(), sets.box(-12, 12, -at - depth, -at, 0, height))
    assert max(z for *_, z in landings(walk(part, (0, -6, 0), STAIRS))) < 0.01


@pytest.mark.parametrize("at", [3.0, slow(3.2), slow(3.45)])
@pytest.mark.parametrize("gap", [0.1, 0.33])
def test_small_gaps_are_stepped_across(gap, at):
    part = sets.join(sets.box(-3, 3, -at, 1, -1, 0), sets.box(-3, 3, -9, -at - gap, -1, 0))
    walk(part, (0, -6, 0), STAIRS)


@pytest.mark.parametrize(("gap", "rise"), [(0.7, 0), (1.4, 0), (1, 0.3), (1, -0.5)])
def test_wide_gaps_are_jumped_only_when_allowed(gap, rise):
    part = sets.join(sets.box(-3, 3, -4, 1, -3, 0), sets.box(-3, 3, -9, -4 - gap, -3, rise))
    motion = walk(part, (0, -8, rise), STAIRS | {"hip_jolt": 0.025}, jump_gaps=True)
    assert [event.kind for event in motion.events].count("land") == 1
    with pytest.raises(Unreachable):
        walk(part, (0, -8, rise), STAIRS)


@pytest.mark.parametrize(("height", "depth"), [(1.65, 0.005), (1.55, 0.2), (1.4, 2)])
def test_low_beams_are_ducked(height, depth):
    part = sets.join(sets.floor(), sets.box(-12, 12, -3.03 - depth, -3.03, height, 2.5))
    heads = walk(part, (0, -8, 0), WALKING).pose.positions()["head"][:, 2]
    assert heads[-1] == pytest.approx(heads[0], abs=0.02)


def test_it_keeps_to_its_own_floor_under_a_bridge_and_beside_a_table():
    part = sets.join(sets.floor(), sets.box(-3, 3, -9, 2, 2.1, 2.3), sets.table(0, -4))
    assert max(z for *_, z in landings(walk(part, (0, -7, 0), WALKING))) < 0.001


@pytest.mark.parametrize(("width", "x"), [(0.6, 2), (0.9, 4)])
def test_a_run_through_a_door_clears_its_frame(width, x):
    walk(
        sets.join(sets.floor(), sets.wall(-3, x, width)),
        (0, -6, 0),
        {"sink": 0.01, "struck": 0},
        run=True,
    )


@pytest.mark.slow
def test_three_storeys():
    there_and_back(sets.building(), (0, -8, 2 * sets.STOREY), STAIRS)


@pytest.mark.parametrize(("scale", "away"), [(1000, 0), (0.001, 0), (1, 10_000)])
def test_units_and_distance_from_the_origin_change_nothing(scale, away):
    (part, goal), offset = sets.stairs(), (away, -away, 0)
    usual = walk(part, goal, STAIRS).pose.hips
    part, goal = sets.moved(part, 0, offset, scale), sets.place(goal, 0, offset, scale)
    hips = walk(part, goal, STAIRS, offset, body=BODY.scaled(scale), unit_scale=1 / scale).pose.hips
    assert hips[:400] == pytest.approx(sets.place(usual[:400], 0, offset, scale), abs=0.02 * scale)


def carried(degrees=0.0, roll=0.0, offset=ORIGIN, frames=720):
    """A motion that eases through a turn and a move, rocking on the way."""
    share = (1 - np.cos(np.linspace(0, np.pi, frames))) / 2
    rocking = np.radians(roll) * np.sin(np.arange(frames) / 40)
    motion = np.tile(np.eye(4), (frames, 1, 1))
    for matrix, part, angle in zip(motion, share, rocking, strict=True):
        tilt = [[np.cos(angle), 0, np.sin(angle)], [0, 1, 0], [-np.sin(angle), 0, np.cos(angle)]]
        matrix[:3] = np.c_[
            sets.place(np.eye(3), degrees * part).T @ tilt, np.multiply(offset, part)
        ]
    return motion


def relative_to(mover, motion):
    """The motion as someone on the mover sees it."""
    pose = motion.pose
    undo = np.linalg.inv(mover.motion[np.arange(len(pose.hips)).clip(0, len(mover.motion) - 1)])
    hips = (undo[:, :3, :3] @ pose.hips[..., None])[..., 0] + undo[:, :3, 3]
    return replace(
        motion, pose=replace(pose, hips=hips, rotations=undo[:, None, :3, :3] @ pose.rotations)
    )


@pytest.mark.parametrize(
    "path",
    [carried(offset=(0, 0, 9)), carried(120, 0, (6, 2, 0)), carried(30, 6, (0, -15, 0))],
    ids=["lift", "platform", "boat"],
)
def test_feet_are_planted_on_moving_ground(path):
    deck = Mover(TriangleMesh(*sets.box(-2, 2, -5, 2, -0.3, 0)), path)
    water = TriangleMesh(*sets.moved(sets.floor(50), offset=(0, 0, -1)))
    shot = Shot([Wait(2), MoveTo(to=(1, -4, 0)), Wait(2)])
    motion = relative_to(deck, core.solve(BODY, shot, Stage(water, 60, movers=(deck,))))
    figures = walk_figures(deck.ground, motion)
    assert all(figures[name] <= limit for name, limit in WALKING.items()), figures
    assert motion.pose.hips[-1, :2] == pytest.approx((1, -4), abs=0.12)


def test_it_boards_a_lift_rides_it_and_steps_off_upstairs():
    path = np.concatenate([np.tile(np.eye(4), (300, 1, 1)), carried(offset=(0, 0, 3), frames=180)])
    lift = Mover(TriangleMesh(*sets.box(-1, 1, -4, -2.02, -0.1, 0)), path)
    floors = TriangleMesh(
        *sets.join(sets.box(-3, 3, -2, 2, -0.2, 0), sets.box(-3, 3, -8, -4.02, 2.8, 3))
    )
    shot = Shot([MoveTo(to=(0, -3, 0)), Wait(until_frame=500), MoveTo(to=(0, -7, 3))])
    motion = core.solve(BODY, shot, Stage(floors, 60, movers=(lift,)))
    lowest = soles(motion.pose)[..., 2].min(axis=(1, 2))
    assert lowest == pytest.approx(path[np.arange(len(lowest)).clip(0, 479), 2, 3], abs=0.005)
    assert motion.pose.root[-1] == pytest.approx((0, -7, 3), abs=0.02)


def perform(part, beats, limits, start=ORIGIN, body=BODY):
    mesh = TriangleMesh(*part)
    motion = core.solve(body, Shot(beats, start), Stage(mesh, fps=60))
    figures = walk_figures(mesh, motion)
    assert {name: figures[name] for name in limits if not figures[name] <= limits[name]} == {}
    return motion


def banks(*spans):
    return sets.join(*(sets.box(-3, 3, -far, -near, -3, 0) for near, far in spans))


@pytest.mark.parametrize(
    "part",
    [sets.join(sets.floor(), sets.wall(-3.05)), sets.box(-9, 9, -3, 3, -1, 0)],
    ids=["wall", "edge"],
)
def test_a_driven_character_keeps_back_however_it_swerves(part):
    beats = [Steer(2.5, 3.5, 0), Steer(2, 1.3, 50), Steer(2, 3.5, -40)]
    path = perform(part, beats, {"sink": 0.02, "hover": 0.005, "struck": 0}).pose.root
    assert -2.82 < path[:, 1].min() < -2.6
    assert path[-1, 0] < path[:, 0].max() - 1


@pytest.mark.slow
@pytest.mark.parametrize("speed", [1.4, 1.8, 2.3, 3.0])
def test_stairs_are_hurried_alike_whether_scripted_or_driven(speed):
    part, top = sets.stairs(count=12)
    stage, climbs = Stage(TriangleMesh(*part), fps=60), []
    for beat in (MoveTo(top, speed=speed), Steer(13, speed)):
        heights = core.solve(BODY, Shot([beat]), stage).pose.hips[:, 2]
        climbs.append((heights > heights[0] + 1.5).argmax() - (heights > heights[0] + 0.5).argmax())
    assert climbs[1] == pytest.approx(climbs[0], rel=0.08)


def test_a_driven_character_runs_up_and_down_stairs():
    motion = perform(sets.stairs()[0], [Steer(6, 3.5, 0), Steer(6, 3.5, 180)], STAIRS | RUNNING)
    assert (motion.pose.root[:, 2].max(), motion.pose.root[-1, 2]) == pytest.approx((1.36, 0))


@pytest.mark.parametrize("stop", [(0, -2.1, 0.17), (0, -2.7, 0.51)])
def test_turning_back_on_a_flight_keeps_the_heels_out_of_it(stop):
    perform(sets.stairs()[0], [MoveTo(to=stop), Wait(0.5), MoveTo(to=ORIGIN)], STAIRS)


@pytest.mark.parametrize(("ball", "tip"), [(0.175, 0.24), slow(0.05, 0.3)])
def test_feet_longer_than_the_treads_still_take_each_one(ball, tip):
    toes = {f"toe.{s}": np.array([x, -ball, 0.02]) for s, x in (("L", 0.092), ("R", -0.092))}
    body = replace(BODY, joints=BODY.joints | toes, heel=0.075, ball=ball, tip=tip)
    limits = WALKING | {"sink": 0.02}
    for motion in there_and_back(*sets.stairs(0.22, 0.25, 7), limits, body=body):
        assert np.abs(np.diff([z for *_, z in landings(motion)])).max() < 0.23


def test_a_jump_between_moves_goes_off_a_platform_towards_the_goal():
    part, _ = sets.stairs(count=5)
    beats = [MoveTo(to=(0, -6.2, 0.85), run=True), Jump(), MoveTo(to=(0, -11, 0), run=True)]
    motion = perform(part, beats, RUNNING | {"hip_jolt": 0.025})
    assert np.diff(motion.pose.root[:, 1]).max() < 1e-6


def test_gaps_in_quick_succession_are_jumped_smoothly():
    limits = STAIRS | {"hip_jolt": 0.025}
    motion = walk(banks((-1, 3), (4, 5.2), (6.2, 9)), (0, -8, 0), limits, jump_gaps=True)
    assert [event.kind for event in motion.events].count("land") == 2


def test_each_foot_stays_on_its_own_ground_while_boarding_a_rocking_boat():
    boat = Mover(TriangleMesh(*sets.box(-2, 2, -8, -2.05, -0.3, 0)), carried(0, 4, (2, 0, 0)))
    quay = TriangleMesh(*banks((-2, 2)))
    motion = core.solve(BODY, Shot([MoveTo(to=(0, -5, 0))]), Stage(quay, 60, movers=(boat,)))
    ashore, aboard = (soles(m.pose)[:, :, 2] for m in (motion, relative_to(boat, motion)))
    balls = np.where(ashore[..., 1:2] > -2.02, ashore, aboard)
    down = motion.contacts & (balls[..., 2] < 1e-3)
    assert down.mean() > 0.5
    assert balls[..., 2].min() > -0.005
    assert np.linalg.norm(np.diff(balls, axis=0), axis=2)[down[1:] & down[:-1]].max() < 0.001


def test_a_door_that_opens_is_no_barrier():
    door = Mover(TriangleMesh(*sets.wall(-3, x0=-0.45, x1=0.45)), carried(0, 0, (1, 0, 0), 60))
    stage = Stage(TriangleMesh(*sets.join(sets.floor(4), sets.wall(-3, 0))), 60, movers=(door,))
    motion = core.solve(BODY, Shot([MoveTo(to=(0, -3.6, 0))]), stage)
    assert (*motion.pose.root[-1], *motion.warnings) == pytest.approx((0, -3.6, 0))


def from_or_to_a_raft(offset, start, goal):
    raft = Mover(TriangleMesh(*banks((2.05, 8))), carried(0, 0, offset, 400))
    stage = Stage(TriangleMesh(*sets.box(-9, 9, -2, 2, -1, 0)), 60, movers=(raft,))
    return core.solve(BODY, Shot([MoveTo(to=goal)], start), stage)


def test_ground_that_moves_away_is_reported():
    assert "no longer is" in "".join(from_or_to_a_raft((0, -40, 0), ORIGIN, (0, -4, 0)).warnings)


def test_a_goal_ashore_is_reached_from_a_drifting_raft():
    motion = from_or_to_a_raft((4, 0, 0), (0, -6, 0), ORIGIN)
    assert (*motion.pose.root[-1], *motion.warnings) == pytest.approx(ORIGIN, abs=0.02)


def test_a_palm_slides_up_a_marked_rail():
    part, goal = sets.stairs(count=10)
    vertices, triangles = sets.box(0.45, 0.5, -5.3, -1.4, 0.9, 0.95)
    vertices[:, 2] += (-1.86 - vertices[:, 1]) * 0.17 / 0.28
    rail = TriangleMesh(vertices, triangles)
    stage = Stage(TriangleMesh(*part), 60, surfaces={"Rail": rail})
    pose = core.solve(BODY, Shot([MoveTo(to=goal)], touchable=["Rail"]), stage).pose
    palm = pose.positions()["hand.L"] + pose.rotation("hand.L") @ (-BODY.palm[1], 0, -BODY.palm[0])
    palm = palm[np.abs(pose.root[:, 1] + 3.3) < 0.8]
    assert np.linalg.norm(rail.nearest(palm, 1)[0] - palm, axis=1).max() < 0.02
    assert np.ptp(palm[:, 2]) > 0.8
