"""The example lobby, cameras, doors and the user's clips in a crowd, on evaluated bones."""

import bpy
import numpy as np
import pytest
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Vector

from gaitsmith.addon.crowd.example import add_lobby_crowd
from gaitsmith.addon.crowd.populating import populate
from gaitsmith.addon.crowd.settings import active_crowd
from gaitsmith.addon.scene.props import DOOR
from gaitsmith.core.crowd.metrics import closest_approach
from gaitsmith.models.sets import add_boxes, add_floor, box
from support.crowds import hips_of, mannequin_crowd
from support.directing import select

OPS = bpy.ops.gaitsmith


def add_empty(scene, place):
    obj = bpy.data.objects.new("Place", None)
    scene.collection.objects.link(obj)
    obj.location = place
    return obj


def people(scene):
    return [one.armature for one in active_crowd(scene).people]


@pytest.mark.slow
def test_the_lobby_has_people_who_sit_ride_and_carry_and_differ_in_height(scene):
    settings = add_lobby_crowd(scene)
    settings.count, settings.change_storey, scene.frame_end = 24, 1, 300
    keyed = populate(scene, settings)
    assert not [text for one in keyed for text in one.warnings]
    hips = hips_of(scene, people(scene), range(1, 300, 4))
    assert closest_approach(hips) > 0.38
    assert (hips[..., 2].max(axis=1) < 0.7).sum() >= 2
    assert (np.ptp(hips[..., 2], axis=1) > 1.5).any()
    assert np.ptp([obj.matrix_world.to_scale().z for obj in people(scene)]) > 0.08
    bags = [obj for obj in scene.objects if "gaitsmith_bag" in obj]
    assert bags
    for bag in bags:
        assert bag.matrix_world.to_3x3().normalized()[2][2] > 0.98
    sitter = people(scene)[hips[..., 2].max(axis=1).argmin()]
    for person, operator in ((sitter, OPS.crowd_reroll), (bags[0].parent, OPS.crowd_direct)):
        select(person)
        assert operator() == {"FINISHED"}
    OPS.crowd_remove()
    assert sum("gaitsmith_bag" in obj for obj in scene.objects) == 1


@pytest.mark.parametrize("frames", [1, 96])
def test_a_cameras_view_is_filled(scene, frames):
    add_floor(scene, 60)
    add_boxes(scene, "Screen", [box(-6, -0.5, 8, 8.2, 0, 4)])
    settings, scene.frame_end = mannequin_crowd(scene, count=12), frames
    with pytest.raises(RuntimeError, match="no camera"):
        OPS.crowd_fill_view()
    bpy.ops.object.camera_add(location=(0, 0, 1.7), rotation=(1.5, 0, 0))
    OPS.crowd_fill_view()
    hips = hips_of(scene, people(scene), {1, frames}).reshape(-1, 3)
    shown = np.array([world_to_camera_view(scene, settings.camera, Vector(it)) for it in hips])
    hidden = (hips[:, 1] > 8) & (hips[:, 0] / hips[:, 1] < -0.5 / 8)
    assert ((np.abs(shown[:, 0] - 0.5) < 0.5) & ~hidden).mean() > 0.85


@pytest.mark.parametrize("kind", ["hinged", "sliding"])
def test_a_door_opens_for_people_and_is_put_back_with_the_crowds_removal(scene, kind):
    add_floor(scene, 20)
    add_boxes(scene, "Wall", [box(-10, 0, -0.05, 0.05, 0, 2.5), box(1, 10, -0.05, 0.05, 0, 2.5)])
    door = add_boxes(scene, "Door", [box(0.01, 0.99, -0.02, 0.02, 0.01, 2.1)])
    door[DOOR], scene.frame_end = kind, 240
    settings = mannequin_crowd(scene, count=2, pauses=0)
    settings.entrances.add().object = add_empty(scene, (2, -4, 0))
    settings.exits.add().object = add_empty(scene, (0, 4, 0))
    assert not [text for one in populate(scene, settings) for text in one.warnings]
    passing = 0
    for frame in range(1, 241, 2):
        if np.abs(hips_of(scene, people(scene), [frame])[..., 1]).min() < 0.1:
            passing += 1
            assert (door.matrix_world @ Vector((1, 0, 0)) - Vector((1, 0, 0))).length > 0.85
    assert passing
    OPS.crowd_remove()
    scene.frame_set(50)
    assert door.animation_data is None or door.animation_data.action is None
    assert np.allclose(door.matrix_world, np.eye(4), atol=1e-5)


@pytest.mark.parametrize(("share", "clip"), [("talking", "talk_clip"), ("phoning", "phone_clip")])
def test_the_users_clip_takes_the_place_of_a_gesture(scene, share, clip):
    settings, scene.frame_end = mannequin_crowd(scene, count=2, **{share: 1}), 72
    model = settings.characters[0].object
    for side, sign in (("Left", 1), ("Right", -1)):
        bone = model.pose.bones[f"mixamorig:{side}Arm"]
        rest = bone.bone.matrix_local.to_quaternion()
        raised = (rest @ Vector((0, 1, 0))).rotation_difference(Vector((0.2 * sign, 0, 1)))
        bone.rotation_mode, bone.rotation_quaternion = "QUATERNION", rest.inverted() @ raised @ rest
        for frame in (1, 30):
            bone.keyframe_insert("rotation_quaternion", frame=frame)
    setattr(settings, clip, model.animation_data.action)
    populate(scene, settings)
    scene.frame_set(60)
    for bones in (person.pose.bones for person in people(scene)):
        assert bones["mixamorig:LeftHand"].head.z > bones["mixamorig:Head"].head.z + 0.2


def test_the_lobby_comes_in_a_scene_of_its_own(scene):
    add_floor(scene, 4)
    assert OPS.crowd_lobby() == {"FINISHED"}
    assert len(scene.objects) == 1
    assert active_crowd(bpy.data.scenes["Lobby"]).desks[0].object.name == "Desk"
