"""Poses written to an armature and read from the bones that Blender evaluates."""

import numpy as np
import pytest

from gaitsmith.addon import keys
from gaitsmith.addon.rigs import read_rig
from gaitsmith.core.errors import InputError
from gaitsmith.core.math.rotations import about
from gaitsmith.core.math.vectors import X
from gaitsmith.models.mannequin import add_mannequin
from support.armatures import add_character
from support.poses import apart, key_pose, random_pose, read_back
from support.skeletons import character


def check_round_trip(armature):
    rig = read_rig(armature)
    pose = random_pose(rig.body, 4)
    key_pose(armature, rig, pose)
    back, _ = read_back(armature, rig, 4)
    gap, degrees = apart(back, pose)
    assert gap < 1e-4
    assert degrees < 0.01
    assert np.allclose(back.finger_curl, pose.finger_curl, atol=1e-3)


def test_the_mannequin_reads_back_within_a_tenth_of_a_millimetre(scene):
    check_round_trip(add_mannequin(scene))


@pytest.mark.parametrize(
    "traits",
    [
        ("a_pose", "split_limbs", "hip_links"),
        ("loose_feet", "bent_knees", "no_neck"),
        ("connected", "root", "no_toes", "no_mesh"),
        ("thighs_under_spine", "side_twists", "stoop"),
    ],
)
@pytest.mark.parametrize("mirror", [1, -1])
def test_odd_rigs_read_back_wherever_they_stand(traits, mirror):
    made = character(*traits, naming="mixamo", turn=about(X, np.pi / 2), scale=100)
    armature = add_character(made, modes=("QUATERNION", "ZXY"))
    armature.scale, armature.location = (0.01 * mirror, 0.01, 0.01), (3, -2, 1)
    armature.rotation_euler = 0, 0, 2
    check_round_trip(armature)


def test_fingers_carry_over_to_a_hand_with_other_axes(scene):
    source, target = add_mannequin(scene), add_character(character("palms_forward"))
    rig = read_rig(source)
    key_pose(source, rig, random_pose(rig.body, 3))
    _, fingers = read_back(source, rig, 3)
    assert np.abs(fingers - np.eye(3)).max() > 0.5
    rig = read_rig(target)
    channels = rig.channels(random_pose(rig.body, 3, seed=1)).merged(rig.finger_channels(fingers))
    keys.assign(target, keys.write_action(target, channels, np.arange(1.0, 4)))
    assert np.allclose(read_back(target, rig, 3)[1], fingers, atol=1e-4)


def test_a_hand_without_fingers_has_none_to_read_or_write():
    armature = add_character(character("no_fingers"))
    rig = read_rig(armature)
    pose, fingers = read_back(armature, rig, 1)
    assert fingers is None
    assert (pose.finger_curl == 1).all()
    assert rig.finger_channels(np.tile(np.eye(3), (1, 2, 5, 3, 1, 1))).moving == ()


def test_the_wrong_number_of_bones_is_refused(scene):
    with pytest.raises(InputError, match="shape"):
        read_rig(add_mannequin(scene)).read(np.zeros((1, 3, 3)), np.zeros((1, 3, 3, 3)))
