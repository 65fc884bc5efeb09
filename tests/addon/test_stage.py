"""What `read_stage` makes of real scenes."""

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from gaitsmith.addon.scene import belongs_to_character, read_stage
from gaitsmith.core.beats import Follow, LookAt, Touch
from gaitsmith.core.errors import InputError
from gaitsmith.core.shot import Shot
from gaitsmith.core.terrain.ground import Plane
from gaitsmith.core.terrain.mesh import TriangleMesh
from support import sets
from support.set_objects import add_mesh, add_object

BLOCK = sets.box(-1, 1, -1, 1, 0, 1)


def top(ground, x=0.0, y=0.0):
    """The highest surface, which a downward ray and the height query must agree on."""
    above = np.array([[x, y, 50.0]])
    height = ground.heights(above, 100)[0]
    distance = ground.cast(above, np.array([[0, 0, -1.0]]), 100)[0][0]
    assert np.isinf(distance) if np.isnan(height) else 50 - distance == pytest.approx(height)
    return None if np.isnan(height) else round(float(height), 4)


def add_collection(name, linked=True):
    collection = bpy.data.collections.new(name)
    if linked:
        bpy.context.scene.collection.children.link(collection)
    return collection


def add_armature(name="Rig"):
    armature = add_object(name, bpy.data.armatures.new(name))
    bpy.context.view_layer.objects.active = armature
    bpy.ops.object.mode_set(mode="EDIT")
    armature.data.edit_bones.new("Bone").tail = 0, 0, 1
    bpy.ops.object.mode_set(mode="OBJECT")
    return armature


def key(obj, path, *pairs):
    for frame, value in pairs:
        setattr(obj, path, value)
        obj.keyframe_insert(path, frame=frame)


def test_an_empty_scene_is_a_level_floor_with_the_scenes_clock_and_units(scene):
    scene.render.fps, scene.render.fps_base, scene.frame_start = 30, 1.001, 11
    scene.unit_settings.scale_length = 0.001
    stage = read_stage(scene, [])
    assert stage.ground == Plane(0)
    assert (stage.first_frame, stage.unit_scale) == (11, 0.001)
    assert stage.fps == pytest.approx(29.97, abs=1e-3)


def test_negative_and_uneven_scale_and_modifiers_count(scene):
    block = add_mesh("Block", BLOCK)
    block.scale, block.location = (-2, 0.5, -3), (0, 0, 4)
    block.modifiers.new("Array", "ARRAY").count = 2
    ground = read_stage(scene, []).ground
    assert [top(ground, *at) for at in ((1.9, 0), (-5.9, 0), (2.1, 0), (0, 0.6))] == [
        4,
        4,
        None,
        None,
    ]
    _, normals = ground.cast(np.array([[0, 0, 9.0], [0, 0, 2]]), np.array([[0, 0, -1.0]] * 2), 9)
    assert normals[:, 2] == pytest.approx([1, 1])


def test_a_concave_ngon_keeps_its_notch(scene):
    outline = [
        (0, 0, 1),
        (3, 0, 1),
        (3, 3, 1),
        (2, 3, 1),
        (2, 1, 1),
        (1, 1, 1),
        (1, 3, 1),
        (0, 3, 1),
    ]
    add_object("U", bpy.data.meshes.new("U")).data.from_pydata(outline, [], [range(8)])
    ground = read_stage(scene, []).ground
    assert [top(ground, x, 2) for x in (0.5, 1.5, 2.5)] == [1, None, 1]


def test_collection_instances_are_ground_where_they_are_shown(scene):
    kit = add_collection("Kit", linked=False)
    add_mesh("Block", BLOCK, kit)
    for x in (5, 10):
        holder = add_object(f"At {x}")
        holder.instance_type, holder.instance_collection, holder.location = (
            "COLLECTION",
            kit,
            (x, 0, x),
        )
    assert [top(read_stage(scene, []).ground, x) for x in (0, 5, 10)] == [None, 6, 11]
    assert [top(read_stage(scene, [], ["At 5"]).ground, x) for x in (5, 10)] == [6, None]


@pytest.mark.parametrize("cuts", [2, 30])
def test_geometry_node_instances_are_ground(scene, cuts):
    tree = bpy.data.node_groups.new("Scatter", "GeometryNodeTree")
    tree.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    line, cube, scatter, out = map(
        tree.nodes.new,
        (
            "GeometryNodeMeshLine",
            "GeometryNodeMeshCube",
            "GeometryNodeInstanceOnPoints",
            "NodeGroupOutput",
        ),
    )
    line.inputs["Offset"].default_value = 2, 0, 1
    cube.inputs["Vertices X"].default_value = cube.inputs["Vertices Y"].default_value = cuts
    tree.links.new(line.outputs[0], scatter.inputs["Points"])
    tree.links.new(cube.outputs[0], scatter.inputs["Instance"])
    tree.links.new(scatter.outputs[0], out.inputs[0])
    add_mesh("Stones", BLOCK).modifiers.new("Nodes", "NODES").node_group = tree
    ground = read_stage(scene, []).ground
    assert [top(ground, x) for x in (0, 1, 2, 18)] == [0.5, None, 1.5, 9.5]


def test_an_extruded_curve_is_ground_unless_it_is_followed(scene):
    bpy.ops.curve.primitive_bezier_circle_add()
    disc = bpy.context.object
    disc.data.dimensions, disc.data.fill_mode, disc.data.extrude = "2D", "BOTH", 0.5
    assert top(read_stage(scene, []).ground) == 0.5
    assert read_stage(scene, [], shots=[Shot([Follow(disc.name)])]).ground == Plane(0)


def test_skin_props_and_widgets_are_never_ground(scene):
    floor, hero, other = add_mesh("Floor", sets.floor()), add_armature(), add_armature("Other")
    skin, hat, plume, sword, widget, stranger = (add_mesh(name, BLOCK) for name in "abcdef")
    skin.modifiers.new("Skin", "ARMATURE").object = hero
    hat.parent, hat.parent_type, hat.parent_bone, plume.parent = hero, "BONE", "Bone", hat
    sword.constraints.new("CHILD_OF").target = hero
    hero.pose.bones[0].custom_shape, stranger.parent, hero.parent = widget, other, floor
    assert top(read_stage(scene, [hero]).ground) == 0
    assert all(map(belongs_to_character, (skin, hat, plume, sword, widget, stranger)))
    assert not belongs_to_character(floor)
    assert top(read_stage(scene, [hero], ["f"]).ground) == 1
    with pytest.raises(InputError, match="no faces other than a character's"):
        read_stage(scene, [hero], ["a"])


def test_a_boolean_cutter_leaves_its_hole(scene):
    bpy.ops.mesh.primitive_cube_add(size=4)
    slab = bpy.context.object
    bpy.ops.mesh.primitive_cube_add(location=(0, 0, 2))
    slab.modifiers.new("Hole", "BOOLEAN").object = bpy.context.object
    assert top(read_stage(scene, []).ground) == 1


@pytest.mark.parametrize("how", ["eye", "monitor", "excluded"])
def test_hidden_meshes_count_only_when_named_and_stay_hidden(scene, how):
    add_mesh("Floor", sets.floor())
    proxy = add_mesh("Proxy", BLOCK, add_collection("Collision"))
    proxy.modifiers.new("Array", "ARRAY").relative_offset_displace = 0, 0, 1
    proxy.location.z = 1
    proxy.hide_set(how == "eye")
    proxy.hide_viewport = how == "monitor"
    bpy.context.view_layer.layer_collection.children[0].exclude = how == "excluded"
    tops = [top(read_stage(scene, [], names).ground) for names in (["Proxy"], ["Collision"], None)]
    assert tops == [3, 3, 0]
    assert not proxy.visible_get()
    assert [each.name for each in proxy.users_collection] == ["Collision"]


def test_every_bad_name_is_reported_at_once(scene):
    add_mesh("Street", BLOCK)
    add_object("Marker")
    add_object("Dot", bpy.data.curves.new("Dot", "CURVE"))
    shot = Shot([Follow("Rood"), Touch(object="Marker"), Follow("Dot")])
    with pytest.raises(InputError) as caught:
        read_stage(scene, [], ["street"], [shot])
    assert len(caught.value.problems) == 4
    assert "Did you mean 'Street'?" in str(caught.value)


def test_the_index_is_kept_until_the_geometry_changes(scene):
    block, lamp = add_mesh("Block", BLOCK), add_object("Lamp")
    ground = read_stage(scene, []).ground
    lamp.location.x = 3
    scene.frame_set(20)
    assert read_stage(scene, []).ground is ground
    block.location.z = 1
    assert top(read_stage(scene, []).ground) == 2
    block.data.transform(Matrix.Scale(2, 4))
    block.data.update()
    assert top(read_stage(scene, []).ground) == 3
    block.modifiers.new("Array", "ARRAY").relative_offset_displace = 0, 0, 1
    assert top(read_stage(scene, []).ground) == 5


@pytest.mark.parametrize(("scale", "away"), [(1, 0), (1000, 0), (0.001, 0), (1, 10_000)])
def test_trees_agree_with_the_numpy_mesh_at_any_size_and_distance(scene, scale, away):
    vertices, triangles = sets.moved(sets.join(sets.building(), sets.hills(30, 200)), scale=scale)
    vertices = vertices.astype(np.float32).astype(float)
    add_mesh("Set", (vertices, triangles)).location = away, -away, 0
    random = np.random.default_rng(0)
    origins = random.uniform(-9, 9, (400, 3)) * scale + (away, -away, 0)
    directions = random.normal(size=(400, 3))
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    reference = TriangleMesh(vertices + np.array([away, -away, 0]), triangles)
    expected = reference.cast(origins, directions, 6 * scale)[0]
    assert np.isfinite(expected).sum() > 100
    found = read_stage(scene, []).ground.cast(origins, directions, 6 * scale)[0]
    assert found == pytest.approx(expected, abs=1e-6 * scale)


def drawn(obj):
    """Blender's own tessellation."""
    evaluated = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    return np.array([obj.matrix_world @ vertex.co for vertex in evaluated.to_mesh().vertices])


def distances_to_line(points, line):
    run = np.diff(line, axis=0)
    offsets = points[:, None] - line[:-1]
    along = ((offsets * run).sum(axis=2) / (run * run).sum(axis=1)).clip(0, 1)
    return np.linalg.norm(offsets - along[..., None] * run, axis=2).min(axis=1)


@pytest.mark.parametrize("closed", [False, True])
@pytest.mark.parametrize("kind", ["POLY", "BEZIER", "NURBS", "ENDPOINT", "ARCS", "ENDPOINT ARCS"])
def test_curves_are_where_blender_draws_them(scene, kind, closed):
    path = add_object("Path", bpy.data.curves.new("Path", "CURVE"))
    path.data.dimensions, path.location, path.scale = "3D", (1, 2, 3), (2, -1, 1)
    spline = path.data.splines.new(kind if kind in ("POLY", "BEZIER") else "NURBS")
    points = spline.bezier_points if kind == "BEZIER" else spline.points
    points.add(7)
    for i, point in enumerate(points):
        point.co = (np.cos(i * 0.7), np.sin(i * 0.7) * 2, i % 2, 1 + i % 2 / 2)[: len(point.co)]
        if kind == "BEZIER":
            point.handle_left_type = point.handle_right_type = "AUTO"
    spline.order_u, spline.use_cyclic_u, spline.resolution_u = 3 + ("ARCS" not in kind), closed, 200
    spline.use_endpoint_u, spline.use_bezier_u = "ENDPOINT" in kind, "ARCS" in kind
    line, expected = (
        read_stage(scene, [], shots=[Shot([Follow("Path")])]).curves["Path"],
        drawn(path),
    )
    assert np.array_equal(line[0], line[-1]) == closed
    assert line[0] == pytest.approx(expected[0], abs=1e-4)
    assert distances_to_line(expected, line).max() < 0.005
    assert distances_to_line(line, np.concatenate([expected, expected[:1]])).max() < 0.005


def test_a_hooked_curve_follows_its_hook(scene):
    bpy.ops.curve.primitive_bezier_curve_add()
    path, handle = bpy.context.object, add_object("Handle")
    hook = path.modifiers.new("Hook", "HOOK")
    hook.object, handle.location = handle, (0, 5, 0)
    hook.vertex_indices_set([3, 4, 5])
    line = read_stage(scene, [], shots=[Shot([Follow(path.name)])]).curves[path.name]
    assert line[-1] == pytest.approx((1, 5, 0))


def test_a_keyed_curve_is_read_where_it_is_on_the_first_frame(scene):
    path = add_object("Path", bpy.data.hair_curves.new("Path"))
    path.data.add_curves([3])
    path.data.attributes["position"].data.foreach_set("vector", [0, 0, 0, 0, -1, 0, 2, -1, 0])
    key(path, "location", (1, (0, 0, 1)), (9, (5, 0, 0)))
    scene.frame_set(7)
    line = read_stage(scene, [], shots=[Shot([Follow("Path")])]).curves["Path"]
    assert line == pytest.approx(np.array([[0, 0, 1], [0, -1, 1], [2, -1, 1]]), abs=1e-6)


def played(scene, obj, frame):
    scene.frame_set(frame)
    return np.array(obj.matrix_world)


@pytest.mark.parametrize("how", ["keys", "constraint", "driver"])
def test_an_animated_lift_and_its_rail_are_one_mover_whatever_the_present_frame(scene, how):
    scene.frame_end = 30
    add_mesh("Floor", sets.floor())
    lift, rail, motor = add_mesh("Lift", BLOCK), add_mesh("Rail", BLOCK), add_object("Motor")
    rail.parent, rail.location, lift.scale = lift, (3, 0, 1), (1, 2, 1)
    key(motor, "location", (1, (0, 0, 1)), (40, (2, 0, 5)))
    key(motor, "rotation_euler", (1, (0, 0, 0)), (40, (0.1, 0, 2)))
    if how == "keys":
        lift.parent = motor
    elif how == "constraint":
        for kind in ("COPY_LOCATION", "COPY_ROTATION"):
            lift.constraints.new(kind).target = motor
    else:
        lift.driver_add("location", 2).driver.expression = "1 + (frame - 1) / 10"
    scene.frame_set(17)
    stage = read_stage(scene, [], shots=[Shot([LookAt(object="Rail")])])
    (mover,) = stage.movers
    assert scene.frame_current == 17
    assert len(mover.motion) == (30 if how == "driver" else 40)
    assert (top(stage.ground), top(mover.ground), top(mover.ground, 3)) == (0, 2, 3)
    first, later = played(scene, rail, 1), played(scene, rail, 25)
    assert mover.motion[24] @ first == pytest.approx(later, abs=1e-4)
    assert stage.tracks["Rail"][24] == pytest.approx(later[:3, 3], abs=1e-4)


def test_reading_plain_keys_keeps_an_unkeyed_edit(scene):
    lift = add_mesh("Lift", BLOCK)
    key(lift, "location", (1, (0, 0, 0)), (9, (0, 0, 2)))
    scene.frame_set(1)
    lift.location.x = 7
    stage = read_stage(scene, [])
    assert (lift.location.x, top(stage.movers[0].ground), top(stage.ground)) == (7, 1, None)


def test_keys_that_move_nothing_leave_a_mesh_still(scene):
    key(add_mesh("Block", BLOCK), "location", (1, (0, 0, 2)), (9, (0, 0, 2)))
    stage = read_stage(scene, [])
    assert (stage.movers, top(stage.ground)) == ((), 3)


def test_a_lift_inside_a_collection_instance_moves_where_it_is_shown(scene):
    kit = add_collection("Kit", linked=False)
    key(add_mesh("Lift", BLOCK, kit), "location", (1, (0, 0, 0)), (9, (2, 0, 0)))
    holder = add_object("Shaft")
    holder.instance_type, holder.instance_collection = "COLLECTION", kit
    holder.location, holder.rotation_euler = (5, 0, 0), (0, 0, np.pi / 2)
    scene.frame_set(5)
    (mover,) = read_stage(scene, []).movers
    assert top(mover.ground, 5, -0.9) == 1
    assert mover.motion[-1, :3, 3] == pytest.approx((0, 2, 0), abs=1e-5)


def test_a_followed_object_is_tracked_and_not_walked_on(scene):
    key(add_mesh("Ball", BLOCK), "location", (1, (0, 0, 0)), (300, (0, -9, 0)))
    stage = read_stage(scene, [], shots=[Shot([Follow("Ball")])])
    assert (stage.ground, stage.movers) == (Plane(0), ())
    assert stage.tracks["Ball"][[0, -1], 1] == pytest.approx([0, -9])


def test_a_surface_to_touch_need_not_be_ground(scene):
    add_mesh("Floor", sets.floor())
    add_mesh("Door", sets.wall(-2))
    stage = read_stage(scene, [], ["Floor"], [Shot(touchable=["Door"])])
    (point,), (normal,) = stage.surfaces["Door"].nearest(np.array([[0.5, 0, 1]]), 5)
    assert (*point, *normal) == pytest.approx((0.5, -1.95, 1, 0, 1, 0))
    assert top(stage.ground, 0, -2) == 0


def test_rays_that_together_span_a_whole_mesh_hit_it(scene):
    add_mesh("Block", sets.box(-2, 2, -1, 1, 0, 1))
    origins, ways = np.array([[3, 0, 0.5], [-4, 0, 0.5]]), np.array([[-1, 0, 0], [1, 0, 0]])
    assert read_stage(scene, []).ground.cast(origins, ways, 9)[0] == pytest.approx([1, 2])
