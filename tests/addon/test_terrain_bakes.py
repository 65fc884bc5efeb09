"""The mannequin baked over real scenes, measured on its evaluated bones."""

import numpy as np
import pytest

from gaitsmith.addon.baking import bake_character
from gaitsmith.core.beats import MoveTo, Wait
from gaitsmith.core.shot import Shot
from gaitsmith.core.terrain.routes import Unreachable
from gaitsmith.models.mannequin import add_mannequin
from support import sets
from support.set_objects import add_mesh


def balls(scene, armature, frames, relative_to=None):
    """(frames, 2, 3) toe joints, in the world or as an object sees them."""
    found = []
    for frame in frames:
        scene.frame_set(int(frame))
        bones = [armature.pose.bones[f"mixamorig:{side}ToeBase"] for side in ("Left", "Right")]
        matrix = np.array(armature.matrix_world, float)
        if relative_to:
            matrix = np.linalg.inv(np.array(relative_to.matrix_world, float)) @ matrix
        found.append(np.array([bone.head for bone in bones]) @ matrix[:3, :3].T + matrix[:3, 3])
    return np.array(found)


def resting(points, within):
    """(n, 3) places where a toe stays for three frames."""
    still = np.linalg.norm(np.diff(points, axis=0), axis=2) < within
    return points[1:-1][still[1:] & still[:-1]]


@pytest.mark.parametrize(("scale", "away"), [(1, 0), (1000, 0), (1, 10_000)])
def test_every_tread_of_a_mirrored_spiral_bears_a_foot(scene, scale, away):
    (part, (x, y, z)), offset = sets.spiral_stairs(count=9), np.array([away, away, 0])
    scene.unit_settings.scale_length = 1 / scale
    stairs, armature = add_mesh("Stairs", part), add_mannequin(scene)
    stairs.scale, stairs.location = (-scale, scale, scale), offset
    armature.scale, armature.location = (
        [scale * 1.8 / armature.children[0].dimensions.z] * 3,
        offset,
    )
    shot = Shot([MoveTo(to=tuple(np.array([-x, y, z]) * scale + offset))], tuple(offset))
    frames = bake_character(scene, armature, shot).motion.frames
    toes = (balls(scene, armature, frames) - offset) / scale
    steps = (resting(toes, 0.001)[:, 2] - toes[0, 0, 2]) / 0.18
    assert steps == pytest.approx(steps.round(), abs=0.02)
    assert set(steps.round()) == set(range(10))


def test_feet_are_planted_on_a_keyed_boat(scene):
    boat, armature = add_mesh("Boat", sets.box(-2, 2, -5, 2, -0.3, 0)), add_mannequin(scene)
    for frame, location, turn in ((1, (0, 0, 0), (0, 0, 0)), (140, (4, -9, 0.5), (0.03, 0.08, 1))):
        boat.location, boat.rotation_euler = location, turn
        for path in ("location", "rotation_euler"):
            boat.keyframe_insert(path, frame=frame)
    shot = Shot([Wait(1), MoveTo(to=(0, -3, 0)), Wait(1)])
    toes = balls(scene, armature, bake_character(scene, armature, shot).motion.frames, boat)
    stays = np.linalg.norm(np.diff(toes, axis=0), axis=2) < 0.001
    assert stays[:20].all()
    assert stays[24:90].mean() > 0.4
    assert resting(toes, 0.001)[:, 2] == pytest.approx(toes[0, 0, 2], abs=0.003)
    assert toes[-1, :, 1].mean() == pytest.approx(-3.14, abs=0.1)


def test_an_unreachable_goal_leaves_the_rig_alone(scene):
    add_mesh("Room", sets.join(sets.floor(5), sets.wall(-2)))
    armature = add_mannequin(scene)
    with pytest.raises(Unreachable) as caught:
        bake_character(scene, armature, Shot([MoveTo(to=(0, -4, 0))]))
    assert caught.value.nearest == pytest.approx((0, -1.7, 0), abs=0.1)
    assert armature.animation_data is None
