"""Grooms baked to a cache, measured as Blender evaluates them."""

import subprocess
import sys

import bpy
import numpy as np
import pytest

from gaitsmith.addon.hair.baking import bake as baking
from gaitsmith.addon.hair.baking import remove_bake
from gaitsmith.addon.hair.nodes import Graph
from gaitsmith.core.errors import InputError
from gaitsmith.core.hair.spec import HairSpec
from gaitsmith.models.groom import add_groom
from gaitsmith.models.mannequin import add_mannequin
from support import hair
from support.grooms import (
    BONE,
    add_curves,
    add_empty,
    animate,
    bake,
    census,
    linked,
    points_at,
    turn_bone,
)

QUICK = {"object": "Groom", "frames": [1, 12], "preroll": 0}


def tilting(scene, strands):
    """A groom on an empty that tips over by frame 6."""
    groom = add_curves(scene, strands)
    groom.parent = add_empty(scene, "Head")
    animate(groom.parent, "rotation_euler", {1: (0, 0, 0), 6: (0, 1.2, 0)})
    return groom


def lengths(points, counts):
    steps = np.linalg.norm(np.diff(points, axis=0), axis=1)
    return np.delete(steps, np.cumsum(counts)[:-1] - 1)


def test_strands_of_any_count_hang_and_keep_their_roots_and_lengths(scene):
    counts = [1, 2, 5, 16, 32]
    groom = tilting(scene, [hair.strand(n).T[0] + (0, i / 20, 0) for i, n in enumerate(counts)])
    groomed, rigid = points_at(scene, groom, 1), points_at(scene, groom, 12)
    bake(scene, **QUICK, local_stiffness=0.3)
    baked, roots = points_at(scene, groom, 12), np.cumsum([0, *counts[:-1]])
    assert points_at(scene, groom, 1) == pytest.approx(groomed, abs=1e-6)
    assert baked[roots] == pytest.approx(rigid[roots], abs=1e-6)
    assert lengths(baked, counts) == pytest.approx(lengths(rigid, counts), rel=1e-3)
    assert (baked[np.cumsum(counts)[1:] - 1, 2] < -0.25).all()


def test_a_groom_of_single_points_bakes(scene):
    groom = tilting(scene, [np.zeros((1, 3)) + i for i in range(4)])
    rigid = points_at(scene, groom, 12)
    for guides in ("all", 2):
        bake(scene, **QUICK, guides=guides)
        assert points_at(scene, groom, 12) == pytest.approx(rigid, abs=1e-6)


def test_a_curl_of_many_points_hangs_with_its_shape(scene):
    groom = tilting(scene, hair.curl(120, 0.3, 6).T)
    rigid = points_at(scene, groom, 12)
    bake(scene, **QUICK)
    baked = points_at(scene, groom, 12)
    assert baked[-1, 2] < rigid[-1, 2] - 0.1
    assert lengths(baked, [120]) == pytest.approx(lengths(rigid, [120]), rel=0.005)
    widths = [np.linalg.norm(each[70:] - each[60:-10], axis=1) for each in (baked, rigid)]
    assert widths[0] == pytest.approx(widths[1], rel=0.2)


@pytest.mark.parametrize("scale", [(1, 1, 1), (-0.01, 0.01, 0.01)])
def test_followers_move_as_they_would_if_simulated(scene, scale):
    groom = tilting(scene, hair.wig(200, 8).T / scale)
    groom.scale = scale
    rigid = points_at(scene, groom, 12)
    bake(scene, **QUICK, guides="all", fit_colliders=False)
    every = points_at(scene, groom, 12)
    report = bake(scene, **QUICK, guides=30, fit_colliders=False)
    followed = points_at(scene, groom, 12)
    assert (report["strands"], report["simulated"]) == (200, 30)
    error, moved = (np.linalg.norm(every - each, axis=1).mean() for each in (followed, rigid))
    assert moved > 0.05
    assert error < 0.1 * moved
    assert lengths(followed, [8] * 200) == pytest.approx(lengths(rigid, [8] * 200), rel=0.005)


def test_the_cache_scrubs_in_any_order_blends_subframes_and_holds_its_ends(scene):
    groom = tilting(scene, hair.strand(8).T)
    bake(scene, **QUICK)
    forward = {frame: points_at(scene, groom, frame) for frame in range(1, 13)}
    for frame in (9, 2, 12, 5):
        assert (points_at(scene, groom, frame) == forward[frame]).all()
    assert np.abs(forward[8] - forward[7]).max() > 1e-3
    assert points_at(scene, groom, 7.25) == pytest.approx(
        0.75 * forward[7] + 0.25 * forward[8], abs=1e-6
    )
    assert points_at(scene, groom, 500) == pytest.approx(forward[12], abs=1e-6)
    assert points_at(scene, groom, -5) == pytest.approx(forward[1], abs=1e-6)


@pytest.mark.parametrize("guides", ["all", 1])
def test_a_long_cache_gives_each_frame_what_a_short_one_does(scene, guides):
    groom = tilting(scene, [hair.strand(3).T[0] + (x, 0, 0) for x in (0, 0.01)])
    scene.render.fps, table = 60, {**QUICK, "guides": guides, "local_iterations": 1}
    found = []
    for last in (40, 200):
        bake(scene, **{**table, "frames": [1, last]})
        found.append(np.array([points_at(scene, groom, f) for f in np.arange(1, 38, 0.5)]))
    assert found[1] == pytest.approx(found[0], abs=1e-6)


def test_followers_between_guides_that_part_keep_to_one_side(scene):
    groom = add_curves(
        scene, [hair.strand(12).T[0] + (x, 0, 0) for x in np.linspace(-4e-3, 4e-3, 10)]
    )
    ball = add_empty(scene, "Ball", scale=(0.06, 0.06, 0.06))
    animate(ball, "location", {1: (0, 0, -0.4), 12: (0, 0, -0.22)})
    bake(scene, **QUICK, colliders=["Ball"], guides=4, friction=0)
    points = points_at(scene, groom, 12)
    assert np.ptp(points[:, 0]) > 0.12
    assert np.linalg.norm(points - (0, 0, -0.22), axis=1).min() > 0.06


def test_a_loop_repeats_past_its_end(scene):
    groom = add_curves(scene, hair.strand(6).T)
    animate(groom, "location", {1: (0, 0, 0), 7: (0.2, 0, 0), 13: (0, 0, 0)})
    assert not bake(scene, object="Groom", frames=[1, 13], loop=True, preroll=0)["warnings"]
    shapes = [(p := points_at(scene, groom, frame)) - p[0] for frame in (1, 13, 4, 28)]
    assert shapes[0] == pytest.approx(shapes[1], abs=1e-6)
    assert shapes[2] == pytest.approx(shapes[3], abs=1e-6)
    assert np.abs(shapes[0] - shapes[2]).max() > 0.005


def test_a_loop_that_does_not_close_is_reported(scene):
    tilting(scene, hair.strand(3).T)
    assert "last frame" in bake(scene, **QUICK, loop=True)["warnings"][0]


@pytest.mark.parametrize("guides", ["all", 3])
def test_removing_a_bake_leaves_the_groom_its_stack_and_the_file_as_they_were(scene, guides):
    groom = tilting(scene, hair.wig(10, 5).T)
    own = groom.modifiers.new("Mine", "NODES")
    graph = Graph("Lift")
    own.node_group = graph.finish(
        graph.node("GeometryNodeSetPosition", graph.hair, None, None, (0, 1, 0))[0]
    )
    own.node_group.id_properties_clear()
    before, data = points_at(scene, groom, 9), census()
    for _ in range(2):
        bake(scene, **QUICK, guides=guides)
    assert scene.frame_current == 9
    assert groom.modifiers.keys() == ["Gaitsmith Hair", "Mine"]
    assert points_at(scene, groom, 9)[::5] == pytest.approx(before[::5], abs=1e-6)
    remove_bake(groom)
    assert (points_at(scene, groom, 9) == before).all()
    assert (groom.modifiers.keys(), census()) == (["Mine"], data)


@pytest.mark.parametrize("at", [0.0, 0.5, 0.96])
def test_cancelling_keeps_the_earlier_bake_and_leaves_nothing_behind(scene, at):
    groom = tilting(scene, hair.strand(5).T)
    bake(scene, **QUICK)
    before, data = points_at(scene, groom, 12), census()
    work = baking(scene, [HairSpec("Groom", frames=(1, 12), preset="short")])
    next(done for done in work if done > at)
    work.close()
    assert census() == data
    assert (points_at(scene, groom, 12) == before).all()


def test_a_groom_with_new_strands_ignores_its_old_cache(scene):
    groom = tilting(scene, hair.strand(5).T)
    rigid = points_at(scene, groom, 12)
    bake(scene, **QUICK)
    groom.data.add_curves([3])
    assert points_at(scene, groom, 12)[:5] == pytest.approx(rigid, abs=1e-6)


def test_the_size_of_the_cache_is_known_and_bounded(scene, tmp_path):
    tilting(scene, hair.wig(1200, 10).T)

    def saved():
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"), compress=False, copy=True)
        return (tmp_path / "a.blend").stat().st_size / 1e6

    before = saved()
    with pytest.raises(InputError, match=r"1\.7 MB, over the limit of 0\.5"):
        bake(scene, **QUICK, cache_limit=0.5)
    assert bake(scene, **QUICK)["megabytes"] == pytest.approx(saved() - before, rel=0.15)


def test_hair_stays_out_of_a_sphere_a_capsule_and_a_floor(scene):
    groom = add_curves(scene, [hair.strand(12, 0.5).T[0] + (x, 0, 1) for x in (0, 1, 2)])
    ball = add_empty(scene, "Ball", scale=(0.1, 0.1, 0.1))
    bar = add_empty(scene, "Bar", scale=(0.3, 0.04, 0.04))
    bpy.ops.mesh.primitive_plane_add(location=(2, 0, 0.6), rotation=(np.pi, 0, 0))
    floor = bpy.context.object
    floor.hide_viewport = True
    animate(ball, "location", {1: (0, -0.3, 0.75), 8: (0, 0, 0.75)})
    animate(bar, "location", {1: (1.2, -0.3, 0.75), 8: (1.2, 0.05, 0.75)})
    bake(scene, **QUICK, colliders=["Ball", {"object": "Bar", "shape": "capsule"}, floor.name])
    first, second, third = points_at(scene, groom, 12).reshape(3, 12, 3)
    assert 0.1 <= np.linalg.norm(first - (0, 0, 0.75), axis=1).min() < 0.11
    assert np.linalg.norm(second[:, 1:] - (0.05, 0.75), axis=1).min() >= 0.04
    assert second[-3, 1] > 0.09
    assert 0.6 <= third[:, 2].min() < 0.61
    assert floor.hide_viewport


def test_wind_fields_blow_along_their_axis_and_only_within_their_range(scene):
    groom = add_curves(scene, [hair.strand(6).T[0] + (0, y, 0) for y in (0, 10)])
    bpy.ops.object.effector_add(type="WIND", location=(-1, 0, 0), rotation=(0, np.pi / 2, 0))
    field = bpy.context.object.field
    field.strength, field.shape, field.use_max_distance, field.distance_max = 3, "POINT", True, 5
    bake(scene, **QUICK)
    near, far = points_at(scene, groom, 12)[[5, 11], 0]
    assert near > 0.1
    assert abs(far) < 1e-5
    bake(scene, **QUICK, wind_fields=0)
    assert abs(points_at(scene, groom, 12)[5, 0]) < 1e-5


def test_a_centimetre_scene_moves_as_a_metre_scene(scene):
    groom = tilting(scene, hair.strand(8).T)
    bake(scene, **QUICK)
    metres = points_at(scene, groom, 12)
    scene.unit_settings.scale_length, groom.scale = 0.01, (100, 100, 100)
    bake(scene, **QUICK)
    assert points_at(scene, groom, 12) / 100 == pytest.approx(metres, abs=1e-4)


def test_the_mannequins_hair_is_still_until_its_head_turns_and_stays_out_of_its_skin(scene):
    armature = add_mannequin(scene)
    groom = add_groom(armature, strands=60, points=12)
    turn_bone(armature, BONE + "Head", {25: (0, 0, 0), 31: (-0.6, 1.2, 0)})
    groomed = points_at(scene, groom, 1)
    assert bake(scene, object="Groom", frames=[1, 45], preset="long_straight")["colliders"] >= 15
    assert np.abs(points_at(scene, groom, 25) - groomed).max() < 0.001
    points = points_at(scene, groom, 45)
    assert np.abs(points - groomed).max() > 0.05
    skin = next(obj for obj in armature.children if obj.type == "MESH")
    skin = skin.evaluated_get(bpy.context.evaluated_depsgraph_get())
    nearest = [skin.closest_point_on_mesh(point) for point in points]
    heights = [np.dot(p - at, out) for p, (_, at, out, _) in zip(points, nearest, strict=True)]
    assert min(heights) > -0.015


def test_a_loose_groom_is_attached_to_a_bone_and_freed_again(scene):
    armature = add_mannequin(scene)
    groom = add_groom(armature, strands=20, points=6)
    turn_bone(armature, BONE + "Head", {1: (0, 0, 0), 8: (0.3, 1, 0)})
    bake(scene, **QUICK)
    parented = points_at(scene, groom, 12)
    remove_bake(groom)
    groom.parent = None
    loose = points_at(scene, groom, 12)
    for _ in range(2):
        bake(scene, **QUICK, attach=armature.name, attach_bone=BONE + "Head")
    assert points_at(scene, groom, 12) == pytest.approx(parented, abs=1e-3)
    remove_bake(groom)
    assert (points_at(scene, groom, 12) == loose).all()


def bending_scalp(scene):
    """A grid whose far half folds up about the Y axis, and a strand hanging from each half."""
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=4, y_subdivisions=4, size=2)
    scalp = bpy.context.object
    scalp.shape_key_add()
    fold = scalp.shape_key_add()
    for vertex in fold.data:
        if vertex.co.x > 0.01:
            vertex.co = (0, vertex.co.y, vertex.co.x)
    animate(fold, "value", {1: 0, 5: 1})
    groom = add_curves(scene, [hair.strand(6).T[0] + (x, 0.1, 0) for x in (-0.7, 0.7)])
    return scalp, groom


def keep_on_surface(groom, scalp):
    groom.data.surface, groom.data.surface_uv_map = scalp, "UVMap"
    uv = groom.data.attributes.new("surface_uv_coordinate", "FLOAT2", "CURVE")
    uv.data.foreach_set("vector", [0.15, 0.55, 0.85, 0.55])
    scalp.add_rest_position_attribute = True
    graph = Graph("Surface Deform")
    tree = graph.finish(graph.node("GeometryNodeDeformCurvesOnSurface", graph.hair)[0])
    tree.id_properties_clear()
    groom.modifiers.new("Surface Deform", "NODES").node_group = tree


@pytest.mark.parametrize("by", ["attach", "surface", "modifier", "operator"])
def test_roots_follow_a_deforming_scalp_and_their_strands_hang(scene, by):
    scalp, groom = bending_scalp(scene)
    if by == "surface":
        groom.data.surface = scalp
    elif by != "attach":
        keep_on_surface(groom, scalp)
    if by == "operator":  # whatever this Blender gives to new hair
        data = groom.data
        bpy.data.objects.remove(groom)
        bpy.ops.object.curves_empty_hair_add()
        groom = bpy.context.object
        groom.name, groom.data = "Groom", data
    table = {**QUICK, "frames": [1, 30], "local_stiffness": 0.1, "damping": 0.2}
    bake(scene, **table, **({"attach": scalp.name} if by == "attach" else {}))
    still, folded = points_at(scene, groom, 30).reshape(2, 6, 3)
    assert still[[0, -1]] == pytest.approx(np.array([[-0.7, 0.1, 0], [-0.7, 0.1, -0.3]]), abs=1e-3)
    assert folded[0] == pytest.approx([0, 0.1, 0.7], abs=1e-3)
    assert folded[-1] == pytest.approx([0, 0.1, 0.4], abs=0.03)
    assert len(groom.modifiers) == 2


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"object": "Grom"}, "Did you mean 'Groom'"),
        ({"object": "Head"}, "no hair Curves object 'Head'"),
        ({"object": "Bald"}, "has no strands"),
        ({"object": "Groom", "colliders": ["A", "B"]}, "(?s)no object 'A'.*no object 'B'"),
        ({"object": "Groom", "attach": "Bald"}, "already follows"),
        ({"object": "Groom", "attach": "Groom"}, "from itself"),
        ({"object": "Groom", "attach": "Head", "attach_bone": "x"}, "no bone 'x'"),
        ({"object": "Groom", "frames": [0, 900_000]}, "1 to 20000 frames"),
        ({"armature": True}, "No armature has hair"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(scene, table, message):
    groom = tilting(scene, hair.strand(3).T)
    linked(scene, bpy.data.objects.new("Bald", bpy.data.hair_curves.new("Bald")))
    data = census()
    with pytest.raises(InputError, match=message):
        bake(scene, **table)
    assert (census(), len(groom.modifiers)) == (data, 0)


PLAY = """
import os, sys, bpy, numpy as np
bpy.ops.wm.open_mainfile(filepath=sys.argv[1] + "/hair.blend", use_scripts=False)
scene, groom = bpy.context.scene, bpy.data.objects["Groom"]
scene.frame_set(9)
shown = groom.evaluated_get(bpy.context.evaluated_depsgraph_get())
np.save(sys.argv[1] + "/points", [shown.matrix_world @ p.position for p in shown.data.points])
for blur in (False, True):
    scene.render.use_motion_blur, scene.render.filepath = blur, f"{sys.argv[1]}/{blur}.png"
    bpy.ops.render.render(write_still=True)
    alpha = np.array(bpy.data.images.load(scene.render.filepath).pixels)[3::4]
    print("covered", (alpha > 0.05).sum(), flush=True)
os._exit(0)
"""


@pytest.mark.slow
def test_a_saved_cache_plays_and_motion_blurs_without_the_add_on(scene, tmp_path):
    groom = add_curves(scene, [hair.strand(8).T[0] + (0, y, 0) for y in (0, 0.01, 0.02)])
    groom.data.attributes.new("radius", "FLOAT", "POINT").data.foreach_set("value", [0.004] * 24)
    # Only the hair moves, so any blur comes from the cache.
    bake(scene, object="Groom", frames=[4, 12], preroll=0, wind=[2, 0, 0], guides=2)
    scene.camera = linked(scene, bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera")))
    scene.camera.location, scene.camera.rotation_euler = (0.1, -0.7, -0.15), (np.pi / 2, 0, 0)
    render = scene.render
    render.engine, render.resolution_x, render.resolution_y = "CYCLES", 64, 64
    render.film_transparent, render.motion_blur_shutter = True, 6
    scene.cycles.samples, scene.cycles.use_denoising = 16, False
    points = points_at(scene, groom, 9)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "hair.blend"), copy=True)
    command = [sys.executable, "-c", PLAY, str(tmp_path)]
    output = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout
    sharp, blurred = (int(row.split()[1]) for row in output.splitlines() if "covered" in row)
    assert np.load(tmp_path / "points.npy") == pytest.approx(points, abs=1e-6)
    assert blurred > 1.5 * sharp > 0


def test_volume_keeps_the_crown_and_neighbours_together_in_a_sharp_turn(scene):
    armature = add_mannequin(scene)
    groom = add_groom(armature, strands=400, points=12)
    turn_bone(armature, BONE + "Head", {2: (0, 0, 0), 6: (0, 1.5, 0)})
    groomed = points_at(scene, groom, 9).reshape(400, 12, 3)
    apart = np.linalg.norm(groomed[:, None] - groomed, axis=-1).mean(-1) + np.eye(400)
    crown, lumps, splits = groomed[..., 2] > 1.79, [], []
    for volume in (0, 1):
        table = {"preset": "long_straight", "preroll": 0, "volume": volume}
        bake(scene, object="Groom", frames=[1, 9], **table)
        shifts = points_at(scene, groom, 9).reshape(400, 12, 3) - groomed
        lumps.append(np.linalg.norm(shifts[crown], axis=-1).mean())
        splits.append(np.linalg.norm(shifts - shifts[apart.argmin(1)], axis=-1).mean())
    assert lumps[1] < 0.5 * lumps[0]
    assert splits[1] < 0.8 * splits[0]
