"""Looking at another character, measured on the evaluated bones of both."""

import bpy
import numpy as np
import pytest
from mathutils import Vector

from gaitsmith.addon.baking import bake_character
from gaitsmith.addon.scene import read_stage
from gaitsmith.core.beats import Follow, LookAt, MoveTo, Wait
from gaitsmith.core.shot import Shot
from gaitsmith.models.mannequin import add_mannequin
from support.directing import track
from support.set_objects import add_object

LOOK = Shot([LookAt(object="Other"), Wait(4)])


def add_other(scene, at, scale=1.0):
    other = add_mannequin(scene)
    other.name, other.location, other.scale = "Other", at, (scale,) * 3
    bpy.context.view_layer.update()
    return other


def miss(watcher, other, frame):
    """Degrees from where the watcher's head points to the other's head."""
    line = track(other, "Head", [frame])[0] - track(watcher, "Head", [frame])[0]
    head = watcher.pose.bones["mixamorig:Head"]
    turn = head.matrix.to_3x3() @ head.bone.matrix_local.to_3x3().inverted()
    return np.degrees((turn @ Vector((0, -1, 0))).angle(Vector(line)))


@pytest.mark.parametrize(("scale", "hidden"), [(1, False), (0.6, False), (1.4, True)])
def test_a_standing_character_is_looked_in_the_face(scene, scale, hidden):
    watcher, other = add_mannequin(scene), add_other(scene, (1, -2, 0), scale)
    other.hide_viewport = hidden
    bake_character(scene, watcher, LOOK)
    other.hide_viewport = False
    assert miss(watcher, other, 48) < 4


def test_the_gaze_follows_a_baked_character_whose_object_stays_behind(scene):
    scene.frame_end = 20
    watcher, other = add_mannequin(scene), add_other(scene, (-2, -3, 0))
    bake_character(scene, other, Shot([MoveTo((2, -3, 0))], position=(-2, -3, 0), heading=90))
    scene.frame_set(7)
    bake_character(scene, watcher, LOOK)
    assert scene.frame_current == 7
    assert np.ptp(track(other, "Head", [30, 90])[:, 0]) > 2
    assert max(miss(watcher, other, frame) for frame in (30, 60, 90)) < 4


def test_following_goes_by_the_ground_under_a_character_that_is_also_looked_at(scene):
    add_other(scene, (1, -2, 0))
    stage = read_stage(scene, [], shots=[Shot([LookAt(object="Other"), Follow(object="Other")])])
    assert stage.tracks["Other"] == pytest.approx(np.array([[1, -2, 0]]), abs=1e-3)
    assert stage.heads["Other"][0] == pytest.approx((1, -2, 1.65), abs=0.1)


def test_an_armature_that_is_no_humanoid_is_looked_at_by_its_origin(scene):
    add_object("Other", bpy.data.armatures.new("Crane")).location = 1, 2, 3
    stage = read_stage(scene, [], shots=[LOOK])
    assert (stage.heads, stage.tracks["Other"].tolist()) == ({}, [[1, 2, 3]])
