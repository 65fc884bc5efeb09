import bmesh
import bpy
import numpy as np
import pytest

from gaitsmith.addon.rigs import read_rig
from gaitsmith.models import sets
from gaitsmith.models.groom import add_groom
from gaitsmith.models.mannequin import add_mannequin


def world_points(thing):
    posed = thing.evaluated_get(bpy.context.evaluated_depsgraph_get())
    data = posed.data.attributes["position"].data
    points = np.empty((len(data), 3), np.float32)
    data.foreach_get("vector", points.ravel())
    matrix = np.array(posed.matrix_world)
    return points @ matrix[:3, :3].T + matrix[:3, 3]


@pytest.mark.parametrize("unit", [1.0, 0.01])
def test_it_is_the_reference_body_in_any_units(scene, unit):
    scene.unit_settings.scale_length = unit
    armature = add_mannequin(scene)
    rig, heights = read_rig(armature), world_points(armature.children[0])[:, 2] * unit
    assert rig.body.leg * unit == pytest.approx(0.879, abs=1e-4)
    assert (heights.min(), heights.max()) == pytest.approx((0, 1.83), abs=1e-4)
    assert not rig.warnings


def test_the_soles_are_flat_with_the_toe_joint_at_the_ball(scene):
    armature = add_mannequin(scene)
    points = world_points(armature.children[0])
    foot = points[(points[:, 2] < 0.04) & (points[:, 0] > 0), 1]
    sole = points[(points[:, 2] < 0.001) & (points[:, 0] > 0), 1]
    assert np.ptp(sole) > 0.85 * np.ptp(foot)
    ball = armature.data.bones["mixamorig:LeftToeBase"].head_local.y
    assert (foot.max() - ball) / np.ptp(foot) == pytest.approx(0.73, abs=0.03)


def test_the_skin_is_closed_outward_and_wholly_weighted(scene):
    armature = add_mannequin(scene)
    skin = armature.children[0]
    assert not skin.data.validate()
    totals = [sum(group.weight for group in vertex.groups) for vertex in skin.data.vertices]
    assert totals == pytest.approx(np.ones(len(totals)), abs=0.003)
    assert max(len(vertex.groups) for vertex in skin.data.vertices) <= 4
    used = {skin.vertex_groups[g.group].name for v in skin.data.vertices for g in v.groups}
    assert used == set(armature.data.bones.keys())
    mesh = bmesh.new()
    mesh.from_mesh(skin.data)
    assert all(edge.is_manifold for edge in mesh.edges)
    normals = np.array([face.normal for face in mesh.faces])
    bmesh.ops.recalc_face_normals(mesh, faces=mesh.faces)
    assert np.allclose(normals, [face.normal for face in mesh.faces], atol=1e-3)


def test_a_finger_bone_moves_its_own_finger_alone(scene):
    armature = add_mannequin(scene)
    before = world_points(armature.children[0])
    bone = armature.pose.bones["mixamorig:RightHandIndex2"]
    bone.rotation_quaternion = (0.8, 0.6, 0, 0)
    moved = np.linalg.norm(world_points(armature.children[0]) - before, axis=1) > 1e-4
    assert moved.sum() > 30
    assert np.linalg.norm(before[moved] - bone.head, axis=1).max() < 0.055


def test_adding_one_leaves_the_selection_and_shares_materials(scene):
    first = add_mannequin(scene)
    first.select_set(True)
    bpy.context.view_layer.objects.active = first
    other = bpy.data.scenes.new("Other")
    second = add_mannequin(other)
    assert bpy.context.selected_objects == [first] == [bpy.context.active_object]
    assert second.users_scene == (other,)
    assert len(second.data.bones) == 52
    assert len(bpy.data.materials) == 3


@pytest.mark.parametrize("unit", [1.0, 0.01])
def test_the_groom_grows_from_the_scalp_and_rides_on_the_head(scene, unit):
    scene.unit_settings.scale_length = unit
    armature = add_mannequin(scene)
    skin = armature.children[0]
    groom = add_groom(armature, strands=60, points=12, length=0.5)
    armature.location = (3, 0, 0)
    armature.pose.bones["mixamorig:Head"].rotation_quaternion = (0.9, 0.2, 0.3, 0.1)
    strands = world_points(groom).reshape(60, 12, 3)
    for root in strands[:, 0] - armature.location:
        assert np.linalg.norm(root - skin.closest_point_on_mesh(root)[1]) * unit < 0.002
    lengths = np.linalg.norm(np.diff(strands, axis=1), axis=2).sum(1) * unit
    assert 0.25 < lengths.min() < lengths.max() <= 0.5


def test_the_sets_are_level_at_the_origin_and_face_up(scene):
    hills, stairs = sets.add_hills(scene, 6), sets.add_stairs(scene, steps=3)
    assert np.ptp(world_points(hills)[:, 2]) > 0.4
    for thing, y, height in ((hills, 0.1, 0), (stairs, -2.1, 0.17), (stairs, -3.5, 0.51)):
        _, at, normal, _ = thing.ray_cast((0.1, y, 5), (0, 0, -1))
        assert (at.z, normal.z) == pytest.approx((height, 1), abs=1e-5)


def test_a_unit_scale_left_in_a_scene_without_units_counts_for_nothing(scene):
    scene.unit_settings.scale_length, scene.unit_settings.system = 0.01, "NONE"
    armature = add_mannequin(scene)
    bpy.context.view_layer.update()
    assert armature.children[0].dimensions.z == pytest.approx(1.83, abs=0.01)
