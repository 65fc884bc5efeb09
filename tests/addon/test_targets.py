"""Beats that name another character, measured on the evaluated bones of both."""

import json

import bpy
import numpy as np
import pytest

from gaitsmith.addon.baking import bake_character
from gaitsmith.addon.commands.cli import run
from gaitsmith.addon.files import open_scene
from gaitsmith.addon.ui import shots
from gaitsmith.addon.ui.overlaps import overlap_of
from gaitsmith.core import Follow, MoveTo, Shot, Touch, TurnTo, Wait
from gaitsmith.models.mannequin import add_mannequin
from support import sets
from support.directing import add_hero, catch_up, hips, select, track
from support.set_objects import add_mesh

WAIT = {"do": "wait", "seconds": 4}


def go(x, y):
    return {"do": "move_to", "to": [x, y, 0]}


def bake(folder, capfd, **cast):
    """The exit status and the messages of a job with (position, beats) by name."""
    characters = [{"name": n, "position": [*at, 0], "beats": b} for n, (at, b) in cast.items()]
    job = folder / "job.json"
    job.write_text(json.dumps({"version": 1, "output": "out.blend", "characters": characters}))
    status = run(["bake", str(job)])
    if not status:
        for obj in open_scene(folder / "out.blend").objects:
            obj.hide_viewport = obj.type == "MESH"
    lines = capfd.readouterr().err.splitlines()
    return status, "\n".join(line for line in lines if line.startswith(("warning", "error")))


def facing_error(one, other, frame):
    """Degrees from where one's hips face to the other's hips."""
    left, right = (track(one, f"{side}UpLeg", [frame])[0] for side in ("Left", "Right"))
    ahead, line = np.cross(left - right, (0, 0, 1)), hips(other, frame) - hips(one, frame)
    return abs(np.degrees(np.angle(complex(*ahead[:2]) / complex(*line[:2]))))


@pytest.mark.parametrize("order", ["ABC", "CBA"])
def test_a_queue_keeps_a_pace_apart_in_any_order(tmp_path, capfd, order):
    cast = {
        "A": ((0, 0), [go(0, -3), go(3, -3)]),
        "B": ((0, 1.5), [{"do": "follow", "object": "A"}]),
        "C": ((0, 3), [{"do": "follow", "object": "B"}]),
    }
    assert bake(tmp_path, capfd, **{name: cast[name] for name in order}) == (0, "")
    frames = [*range(1, bpy.context.scene.frame_end, 8), bpy.context.scene.frame_end]
    paths = np.array([track(bpy.data.objects[name], "Hips", frames)[:, :2] for name in "ABC"])
    assert paths[:, -1] == pytest.approx(np.array([[3, -3], [2.1, -3], [1.25, -3]]), abs=0.15)
    assert np.linalg.norm(np.diff(paths, axis=0), axis=2).min() > 0.6


def test_two_who_turn_to_and_look_at_each_other_meet_face_to_face(tmp_path, capfd):
    def beats(other, x, y):
        return [go(x, y), WAIT, *({"do": do, "object": other} for do in ("turn_to", "look_at"))]

    cast = {"A": ((0, 0), beats("B", -2, -2)), "B": ((1, 0), beats("A", 3, 1))}
    assert bake(tmp_path, capfd, **cast) == (0, "")
    a, b, last = bpy.data.objects["A"], bpy.data.objects["B"], bpy.context.scene.frame_end
    assert max(facing_error(a, b, last), facing_error(b, a, last)) < 8


@pytest.mark.parametrize(
    ("leader", "words"), [("A", "'A' follows 'B', who follows 'A'"), ("B", "itself")]
)
def test_a_circle_of_followers_is_refused(tmp_path, capfd, leader, words):
    cast = {
        "A": ((0, 0), [{"do": "follow", "object": "B"}]),
        "B": ((2, 0), [{"do": "follow", "object": leader}]),
    }
    status, text = bake(tmp_path, capfd, **cast)
    assert status == 2
    assert words in text
    assert not (tmp_path / "out.blend").exists()


def test_a_touch_finds_a_character_who_has_walked_away(tmp_path, capfd):
    touch = {"do": "touch", "object": "B", "hand": "right", "hold": True}
    assert bake(tmp_path, capfd, A=((0, 0), [WAIT, touch]), B=((2, 0), [go(0, -3)])) == (0, "")
    last = bpy.context.scene.frame_end
    hand = track(bpy.data.objects["A"], "RightHand", [last])[0]
    assert np.linalg.norm(hand[:2] - hips(bpy.data.objects["B"], last)[:2]) < 0.35


def test_a_touch_finds_an_object_where_it_has_moved_to(scene):
    add_mesh("Floor", sets.floor())
    crate, hero = add_mesh("Crate", sets.box(-0.5, 0.5, -2, -1, 0, 1.6)), add_mannequin(scene)
    for frame, y in ((1, 0), (10, -2)):
        crate.location.y = y
        crate.keyframe_insert("location", frame=frame)
    scene.frame_set(1)
    baked = bake_character(
        scene, hero, Shot([Wait(1), Touch(object="Crate", hand="left", hold=True)])
    )
    assert baked.warnings == ()
    assert track(hero, "LeftHand", [int(baked.motion.frames[-1])])[0, 1] == pytest.approx(
        -3, abs=0.1
    )


def test_characters_who_cannot_give_way_are_named(tmp_path, capfd):
    status, text = bake(
        tmp_path, capfd, A=((0, 0), [go(0, -3)]), B=((0, -3), [WAIT]), C=((1, 0), [])
    )
    assert status == 0
    assert [line[9:43] for line in text.splitlines()] == [
        "character 1: It passes through 'B'",
        "character 2: It passes through 'A'",
    ]
    scene = bpy.context.scene
    assert [(overlap_of(scene, scene.objects[n]) or [None])[0] for n in "ABC"] == ["B", "A", None]


def test_in_the_sidebar_an_edit_of_the_leader_moves_whoever_aims_at_it(scene):
    follower, watcher, leader = (add_hero(scene, None) for _ in range(3))
    shots.write_shot(follower, Shot([Follow(object=leader.children[0].name)], position=(0, 2, 0)))
    shots.write_shot(watcher, Shot([Wait(4), TurnTo(object=follower.name)], position=(2, -2, 0)))
    for goal in (-3, -4):
        shots.write_shot(leader, Shot([MoveTo((0, goal, 0))]))
        select(leader)
        catch_up()
        assert hips(follower, 200)[:2] == pytest.approx([0, goal + 0.9], abs=0.15)
        assert facing_error(watcher, follower, 200) < 8
