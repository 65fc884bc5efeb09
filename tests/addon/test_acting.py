"""Clips, styles from clips, doors and the scene for two, from the sidebar and from jobs."""

import json
import tomllib

import bpy
import numpy as np
import pytest

from gaitsmith.addon import keys
from gaitsmith.addon.ui import shots, solving
from gaitsmith.addon.ui.trace import trace_of
from gaitsmith.core import MoveTo, Play, Shot
from gaitsmith.models import sets
from support import jobs
from support.captures import hand_keyed_cycle
from support.clip_files import bvh_text, users_action
from support.directing import add_hero, catch_up, hips, select, track
from support.motion import shoot

ops = bpy.ops.gaitsmith


def keys_of(action):
    return [[point.co[:] for point in curve.keyframe_points] for curve in keys.fcurves(action)]


def swing(hero, side, frames=range(60, 130, 2)):
    """Metres that a hand goes to and fro."""
    return np.ptp((track(hero, f"{side}Hand", frames) - track(hero, "Hips", frames))[:, 1])


@pytest.fixture
def one_armed(tmp_path):
    pose = shoot([MoveTo((0, -7, 0))], controls={"left_arm": -1}).pose
    path = tmp_path / "Ana's walk.bvh"
    path.write_text(bvh_text(pose, 60), encoding="utf-8")
    return path


@pytest.fixture
def cartoon(scene):
    """A character with a walk of its own, and a cycle that the user keyed on it."""
    hero = add_hero(scene, Shot([MoveTo((0, -9, 0))]))
    hero.gaitsmith.live = False
    action = users_action(hero, hand_keyed_cycle(shots.read_rig(hero).body), "Cartoon")
    action.use_fake_user, hero.animation_data.action = True, None
    hero.gaitsmith.live = True
    return hero, action


def test_style_from_action_walks_like_it_and_needs_it_no_longer(cartoon):
    (hero, action), before = cartoon, keys_of(cartoon[1])
    catch_up()
    plain = swing(hero, "Left")
    assert ops.style_from_action(action="Cartoon") == {"FINISHED"}
    assert keys_of(action) == before
    assert "Cartoon" in hero.gaitsmith.style_fit
    styled = swing(hero, "Left")
    assert styled > 1.25 * plain
    bpy.data.actions.remove(action)
    ops.bake()
    assert swing(hero, "Left") == pytest.approx(styled, abs=1e-4)
    ops.style_blend(filepath="default", weight=0.5)
    assert plain + 0.02 < swing(hero, "Left") < styled - 0.02


def test_an_action_with_no_stride_is_refused_and_the_style_stays(cartoon):
    hero, _ = cartoon
    ops.style_apply(filepath="tired")
    bpy.data.actions.new("Empty")
    with pytest.raises(RuntimeError, match="Empty"):
        ops.style_from_action(action="Empty")
    assert hero.gaitsmith.style == "tired"


def test_an_action_plays_where_the_character_has_got_to(cartoon):
    (hero, action), before = cartoon, keys_of(cartoon[1])
    shots.write_shot(hero, Shot([MoveTo((3, 0, 0)), Play("Cartoon", repeat=2)]))
    catch_up()
    assert not solving.problems
    assert 5 < hips(hero, 260)[0] < 6.5
    assert abs(hips(hero, 260)[1]) < 0.15
    assert keys_of(action) == before


def test_a_clip_and_the_style_made_of_it_bake_alike(one_armed, tmp_path):
    out = tmp_path / "walk.toml"
    said = jobs.command("style", one_armed, "--out", out, check=True).stdout
    assert "within" in said
    assert tomllib.loads(out.read_text(encoding="utf-8"))["strides"]
    cast = [
        {"name": name, "preset": preset, "position": [x, 0, 0]}
        | {"beats": [{"do": "move_to", "to": [x, -9, 0]}]}
        for name, preset, x in (("A", one_armed.name, 0), ("B", out.name, 4))
    ]
    job = tmp_path / "job.json"
    job.write_text(json.dumps({"version": 1, "output": "out.blend", "characters": cast}))
    jobs.command("bake", job, check=True)
    one_armed.unlink()
    out.unlink()
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "out.blend"))
    first, second = (bpy.data.objects[name] for name in "AB")
    assert swing(first, "Left") < swing(first, "Right") / 3
    assert swing(first, "Right") == pytest.approx(swing(second, "Right"), abs=1e-4)
    select(first)
    ops.bake()
    assert swing(first, "Left") < swing(first, "Right") / 3


def test_the_style_command_replaces_nothing_but_a_style(one_armed, tmp_path):
    job = jobs.write(tmp_path / "job.toml")
    before, done = job.read_bytes(), jobs.command("style", one_armed, "--out", job)
    assert (done.returncode, job.read_bytes()) == (2, before)
    assert "is no style" in done.stderr


def test_a_job_names_an_action_of_its_scene_as_a_style(cartoon, tmp_path):
    hero, _ = cartoon
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "set.blend"), copy=True)
    part = {"armature": hero.name, "beats": [{"do": "move_to", "to": [0, -9, 0]}]}
    job, table = tmp_path / "job.json", {"version": 1, "scene": "set.blend", "output": "out.blend"}
    job.write_text(json.dumps(table | {"characters": [part | {"preset": "Kartoon"}]}))
    assert "Did you mean 'Cartoon'" in jobs.command("bake", job).stderr
    blend = {"blend": {"Cartoon": 1}, "gait": {"arm_swing_gain": {"left": 0}}}
    job.write_text(json.dumps(table | {"characters": [part | {"preset": blend}]}))
    jobs.command("bake", job, check=True)
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "out.blend"))
    baked = bpy.data.objects[part["armature"]]
    assert swing(baked, "Left") < 0.25 < 0.55 < swing(baked, "Right")


def test_a_marked_door_is_opened_on_the_way_and_given_back(scene):
    sets.add_floor(scene, 10)
    walls = [((-10, -3.05, 0), (-0.46, -2.95, 2.5)), ((0.46, -3.05, 0), (10, -2.95, 2.5))]
    sets.add_boxes(scene, "Wall", walls)
    door = sets.add_boxes(scene, "Door", [((0, -0.02, 0.01), (0.9, 0.02, 2.1))])
    door.location = -0.45, -3, 0
    hero = add_hero(scene, Shot([MoveTo((0, -6, 0))]), 260)
    catch_up()
    assert "Door" in str(solving.problems[hero.session_uid])
    select(door, hero)
    ops.mark_door(kind="hinged")
    assert not solving.problems
    assert not trace_of(hero).warnings
    assert hips(hero, 260)[1] == pytest.approx(-6, abs=0.06)
    scene.frame_set(260)
    assert np.degrees(door.rotation_euler.z) == pytest.approx(-92, abs=1)
    ops.remove()
    scene.frame_set(259)
    assert door.rotation_euler.z == 0


def test_the_scene_for_two_plays_from_the_sidebar_and_from_its_job(tmp_path):
    ops.add_room_scene()

    def check():
        scene = bpy.context.scene
        her, him = (scene.objects[name] for name in ("Her", "Him"))
        frames = range(1, scene.frame_end, 6)
        hers, his = (track(one, "Hips", frames) for one in (her, him))
        assert not trace_of(her).warnings + trace_of(him).warnings
        assert np.linalg.norm((hers - his)[:, :2], axis=1).min() > 0.5
        assert hers[:, 2].min() < 0.65
        assert his[-1, :2] - hers[-1, :2] == pytest.approx((0, 0.8), abs=0.2)
        assert np.abs(his[np.abs(his[:, 1]).argmin(), 0]) < 0.3
        scene.frame_set(scene.frame_end)
        assert scene.objects["Mug"].location[:] == pytest.approx((-0.98, -3.15, 0.74), abs=0.002)
        assert abs(scene.objects["Door"].rotation_euler.z) > 1.5

    check()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "room.blend"))
    ops.job_export(filepath=str(tmp_path / "room.toml"))
    jobs.command("bake", tmp_path / "room.toml", check=True)
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "room_baked.blend"))
    check()
