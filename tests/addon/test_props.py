"""Props and doors get ordinary keys, and keep what the user gave them."""

import bpy
import numpy as np
import pytest

from gaitsmith.addon import keys
from gaitsmith.addon.ui import solving
from gaitsmith.core import InputError, PickUp, PutDown, Shot
from support import sets
from support.directing import add_hero, catch_up, select
from support.props import block
from support.set_objects import add_mesh, add_object

START, END = (0, -1.15, 0.75), (0.3, -1.2, 0.75)


def mug_shot(scene):
    add_mesh("Room", sets.join(sets.floor(4), sets.box(-0.6, 0.6, -1.8, -1, 0, 0.75)))
    mug = add_mesh("Mug", block((0, 0, 0)))
    mug.location = START
    return add_hero(scene, Shot((PickUp("Mug"), PutDown(END))), frames=30), mug


def played(obj, frames):
    rows = []
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        rows.append(np.array(obj.matrix_world))
    return np.array(rows)


@pytest.mark.parametrize("mode", ["XYZ", "QUATERNION"])
def test_a_prop_keeps_its_parent_and_its_earlier_animation(scene, mode):
    hero, mug = mug_shot(scene)
    mug.parent, mug.rotation_mode = add_object("Shelf"), mode
    mug.parent.rotation_euler.z, mug.parent.scale = np.pi, (2, 2, 2)
    mug.scale, mug.rotation_euler.z = (0.5, 0.5, 0.5), 0.4
    for frame, x in ((1, 0.1), (12, 0)):
        mug.location = (x, -START[1] / 2, START[2] / 2)
        mug.keyframe_insert("location", frame=frame)
    own, before = mug.animation_data.action, played(mug, range(1, 14))
    solving.bake(scene, hero)
    once = played(mug, range(1, 200, 2))
    solving.bake(scene, hero)
    assert played(mug, range(1, 200, 2)) == pytest.approx(once, abs=1e-5)
    assert played(mug, range(1, 14)) == pytest.approx(before, abs=1e-5)
    assert once[-1, :3, 3] == pytest.approx(END, abs=1e-4)
    assert once[:, 2, 3].max() > 0.85
    assert (mug.parent.name, len(mug.constraints)) == ("Shelf", 0)
    select(hero)
    bpy.ops.gaitsmith.remove(keep_animation=False)
    assert mug.animation_data.action == own
    assert played(mug, [1, 200]) == pytest.approx(before[[0, -1]], abs=1e-5)


def test_a_dragged_prop_is_fetched_from_its_new_place_and_given_back_with_its_beats(scene):
    hero, mug = mug_shot(scene)
    solving.bake(scene, hero)
    scene.frame_set(1)
    mug.location.x = -0.3
    solving.bake(scene, hero)
    places = played(mug, [200, 1])[:, :3, 3]
    assert places == pytest.approx(np.array([END, (-0.3, *START[1:])]), abs=1e-4)
    scene.frame_set(200)
    hero.gaitsmith.beats.clear()
    catch_up()
    assert not keys.actions_of(mug)
    assert mug.location[:] == pytest.approx((-0.3, *START[1:]))


def test_edits_to_a_props_keys_play_on_through_later_bakes(scene):
    hero, mug = mug_shot(scene)
    solving.bake(scene, hero)
    curve = next(c for c in keys.fcurves(mug.animation_data.action) if c.array_index == 2)
    curve.keyframe_points[-1].co.y += 0.1
    mug["glow"] = 1.0
    mug.keyframe_insert('["glow"]', frame=5)
    for _ in range(2):
        solving.bake(scene, hero)
        assert played(mug, [200, 1])[:, 2, 3] == pytest.approx([0.85, 0.75], abs=1e-4)
    paths = {curve.data_path for one in keys.actions_of(mug) for curve in keys.fcurves(one)}
    assert '["glow"]' in paths


def test_a_prop_that_cannot_take_keys_is_refused_and_nothing_changes(scene):
    hero, mug = mug_shot(scene)
    mug.parent = hero
    with pytest.raises(InputError, match="'Mug' goes with the armature"):
        solving.bake(scene, hero)
    assert mug.animation_data is None
