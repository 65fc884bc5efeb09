import bpy
import numpy as np
import pytest

from gaitsmith.addon.preview import render_preview
from gaitsmith.core.errors import InputError
from gaitsmith.models.mannequin import add_mannequin
from gaitsmith.models.sets import add_boxes

TILE = (60, 80)


def traveller(scene, size=1.0):
    """A red figure that slides 20 of its metres and turns a quarter."""
    armature = add_mannequin(scene)
    for material in armature.children[0].data.materials:
        material.diffuse_color = (1, 0, 0, 1)
    armature.scale = (size,) * 3
    for frame, y, turn in ((1, 0, 0), (30, -20 * size, np.pi / 2), (60, -20 * size, np.pi / 2)):
        armature.location.y, armature.rotation_euler.z = y, turn
        armature.keyframe_insert("location", frame=frame)
        armature.keyframe_insert("rotation_euler", frame=frame)
    scene.frame_set(5)
    armature.location.x = size / 2  # Moved by hand since, and not yet keyed.
    bpy.context.view_layer.update()
    return armature


def figures(path, rows, columns):
    """(rows, columns, height, width), top row first: where the red figure shows."""
    image = bpy.data.images.load(str(path))
    assert tuple(image.size) == (TILE[0] * columns, TILE[1] * rows)
    pixels = np.reshape(image.pixels[:], (rows, TILE[1], columns, TILE[0], 4))
    return (pixels[..., 0] > pixels[..., 2] + 0.15).transpose(0, 2, 1, 3)[::-1]


@pytest.mark.parametrize("missing", [False, True])
def test_textures_show_unless_one_is_missing(scene, tmp_path, missing):
    armature = add_mannequin(scene)
    skin, image = armature.children[0].data, bpy.data.images.new("Red", 2, 2)
    image.generated_color = (1, 0, 0, 1)
    if missing:
        image.source, image.filepath = "FILE", str(tmp_path / "gone.png")
    skin.uv_layers.new()
    for material in skin.materials:
        material.diffuse_color, material.use_nodes = (0, 0, 1, 1), True
        nodes = material.node_tree.nodes
        nodes.active = nodes.new("ShaderNodeTexImage")
        nodes.active.image = image
    render_preview(scene, [armature], tmp_path / "a.png", frames=[1], views=["front"], size=TILE)
    pixels = np.reshape(bpy.data.images.load(str(tmp_path / "a.png")).pixels[:], (-1, 4))
    assert ((pixels[:, 0] > pixels[:, 1] + 0.3).sum() > 100) != missing


def state(scene):
    kinds = ("scenes", "objects", "meshes", "materials", "cameras", "worlds", "actions", "images")
    names = {kind: getattr(bpy.data, kind).keys() for kind in kinds}
    places = [np.array(each.matrix_world).tolist() for each in scene.objects]
    return names, places, scene.frame_current, scene.render.engine, scene.camera, bpy.context.scene


@pytest.mark.parametrize("size", [0.02, 90.0])
def test_a_sheet_follows_a_character_of_any_size(scene, tmp_path, size):
    armature = traveller(scene, size)
    before = state(scene)
    render_preview(scene, [armature], tmp_path / "#1 é.PNG", frames=[1, 60], size=TILE)
    assert state(scene) == before
    red = figures(tmp_path / "#1 é.PNG", 2, 2)
    tall, wide = red.any(axis=3).mean(axis=2), red.any(axis=2).mean(axis=2)
    assert ((tall > 0.68) & (tall < 0.85)).all()
    assert (wide[1] > 2 * wide[0]).all(), "the front shows the arms out, the side does not"


def test_walls_are_cut_away_and_hidden_things_stay_hidden(scene, tmp_path):
    armature = traveller(scene)
    add_boxes(scene, "Wall", [((2, -5, 0), (2.2, 5, 5))])
    add_boxes(scene, "Hidden", [((-1, -1, 0), (1, 1, 3))]).hide_render = True
    render_preview(scene, [armature], tmp_path / "a.png", frames=[1], views=["side"], size=TILE)
    assert figures(tmp_path / "a.png", 1, 1).any(axis=3).mean() > 0.68


@pytest.mark.parametrize(("gap", "view"), [(0.2, "side"), (0.7, "front")])
def test_a_tight_room_does_not_hide_the_character(scene, tmp_path, gap, view):
    armature = traveller(scene)
    add_boxes(scene, "Room", [((-gap, -gap, -0.1), (gap, gap, 2.2))])
    before = state(scene)
    render_preview(scene, [armature], tmp_path / "a.png", frames=[1], views=[view], size=TILE)
    assert (state(scene), armature.children[0].show_in_front) == (before, False)
    assert figures(tmp_path / "a.png", 1, 1).any(axis=3).mean() > 0.68


@pytest.mark.parametrize("how", ["hide_render", "hide_viewport", "collection"])
def test_a_hidden_character_is_shown_and_stays_hidden(scene, tmp_path, how):
    armature = traveller(scene)
    holder = bpy.data.collections.new("Put away")
    scene.collection.children.link(holder)
    for obj in (armature, *armature.children):
        obj.users_collection[0].objects.unlink(obj)
        holder.objects.link(obj)
        setattr(*((holder, "hide_render") if how == "collection" else (obj, how)), True)
    render_preview(scene, [armature], tmp_path / "a.png", frames=[60], views=["side"], size=TILE)
    assert figures(tmp_path / "a.png", 1, 1).any(axis=3).mean() > 0.68
    assert how == "collection" or all(getattr(obj, how) for obj in scene.objects)


def test_a_character_without_a_mesh_is_drawn_as_its_bones(scene, tmp_path):
    armature = traveller(scene)
    bpy.data.objects.remove(armature.children[0])
    before = state(scene)
    render_preview(scene, [armature], tmp_path / "a.png", frames=[60], views=["front"], size=TILE)
    assert state(scene) == before
    pixels = np.reshape(bpy.data.images.load(str(tmp_path / "a.png")).pixels[:], (*TILE[::-1], 4))
    above_horizon = pixels[-22:-12, 10:-10, 0]
    assert above_horizon.max() > above_horizon.min() + 0.3


def test_an_armature_that_is_no_humanoid_is_followed_too(scene, tmp_path):
    armature = traveller(scene)
    bpy.context.view_layer.objects.active = armature
    bpy.ops.object.mode_set(mode="EDIT")
    bones = armature.data.edit_bones
    for bone in [bone for bone in bones if "Right" in bone.name]:
        bones.remove(bone)
    bpy.ops.object.mode_set(mode="OBJECT")
    render_preview(scene, [armature], tmp_path / "a.png", frames=[60], views=["front"], size=TILE)
    assert 0.5 < figures(tmp_path / "a.png", 1, 1).any(axis=3).mean() < 0.85


def test_a_video_has_every_frame_at_the_scenes_rate(scene, tmp_path):
    armature = traveller(scene)
    scene.frame_start, scene.frame_end, scene.render.fps = 3, 5, 30
    before = state(scene)
    render_preview(scene, [armature], tmp_path / "take#.mp4", size=(63, 48))
    assert state(scene) == before
    clip = bpy.data.movieclips.load(str(tmp_path / "take#.mp4"))
    assert (clip.frame_duration, clip.fps, *clip.size) == (3, 30, 64, 48)


@pytest.mark.parametrize(
    ("name", "options", "said"),
    [
        ("a.gif", {}, r"\.png or \.mp4"),
        ("a.png", {"views": ["sied"]}, "Did you mean 'side'"),
        ("a.png", {"frames": []}, "nothing to preview"),
        ("a.png", {"frames": [-1]}, "frames 0 to"),
        ("a.png", {"frames": range(500)}, "pixels"),
        ("a.mp4", {"views": ["side", "front"]}, "one view"),
    ],
)
def test_bad_requests_are_refused(scene, tmp_path, name, options, said):
    armature = bpy.data.objects.new("Rig", bpy.data.armatures.new("Rig"))
    with pytest.raises(InputError, match=said):
        render_preview(scene, [armature], tmp_path / name, **options)
    assert not list(tmp_path.iterdir())
