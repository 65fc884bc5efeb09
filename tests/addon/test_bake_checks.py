"""A bake that is grossly wrong says so, and names the cause."""

import json

import bpy
import pytest

from gaitsmith.addon.baking import bake_character
from gaitsmith.addon.clips.baking import solve_set
from gaitsmith.addon.commands.cli import run
from gaitsmith.addon.crowd.populating import populate
from gaitsmith.addon.crowd.warnings import crowd_warnings
from gaitsmith.addon.files import open_scene, save_scene
from gaitsmith.addon.ui.trace import trace_of
from gaitsmith.core import Follow, InputError, MoveTo, Shot, Unreachable, Wait
from gaitsmith.core.clips.reading import DEFAULT_SET, read_set
from gaitsmith.core.jobs.job import Keying
from gaitsmith.models.mannequin import add_mannequin
from support import sets
from support.crowds import mannequin_crowd
from support.directing import add_hero, catch_up, hips
from support.jobs import write
from support.set_objects import add_mesh, add_object

THROUGH = Shot([MoveTo((0, -5, 0))])


def keyed(owner, path, values):
    for frame, value in values.items():
        setattr(owner, path, value)
        owner.keyframe_insert(path, frame=frame)
    bpy.context.scene.frame_set(1)


def doorway():
    """A wall at y = -3, with a shut door that is not yet animated."""
    add_mesh("Floor", sets.floor())
    add_mesh("Wall", sets.wall(-3, door=0, width=1.0))
    return add_mesh("Door", sets.box(-0.5, 0.5, -3.03, -2.97, 0, 2))


def slide(door, start):
    keyed(door, "location", {start: (0, 0, 0), start + 10: (1.2, 0, 0)})


def shape_key(door, start):
    door.shape_key_add()
    key = door.shape_key_add()
    for point in key.data:
        point.co.x += 1.2
    keyed(key, "value", {start: 0, start + 10: 1})


def bone(door, start):
    bpy.ops.object.armature_add()
    hinge = bpy.context.object
    door.vertex_groups.new(name="Bone").add(range(len(door.data.vertices)), 1, "REPLACE")
    door.modifiers.new("Armature", "ARMATURE").object = hinge
    keyed(hinge.pose.bones[0], "location", {start: (0, 0, 0), start + 10: (1.2, 0, 0)})


def shrink(door, start):
    keyed(door, "scale", {start: (1, 1, 1), start + 10: (1, 1, 0.01)})


def warnings_of(scene, shot, **options):
    return bake_character(scene, add_mannequin(scene), shot, **options).warnings


@pytest.mark.parametrize(
    ("opening", "ground"),
    [
        (bone, None),
        *((how, ["Floor", "Wall"]) for how in (slide, shape_key, shrink)),
    ],
)
@pytest.mark.parametrize("late", [True, False])
def test_a_door_that_is_still_shut_is_named(scene, opening, ground, late):
    opening(doorway(), 150 if late else 5)
    found = warnings_of(scene, THROUGH, ground=ground)
    assert ["passes through 'Door'" in text for text in found] == [True] * late


def test_a_door_of_the_set_that_opens_late_is_waited_for(scene):
    slide(doorway(), 150)
    hero = add_mannequin(scene)
    assert bake_character(scene, hero, THROUGH).warnings == ()
    assert hips(hero, 150)[1] > -2.8
    assert hips(hero, 260)[1] < -4.9


def test_something_that_drives_through_a_standing_character_is_named(scene):
    add_mesh("Floor", sets.floor())
    car = add_mesh("Car", sets.box(-2, 2, -1, 1, 0.3, 1.4))
    keyed(car, "location", {1: (-9, 0, 0), 30: (9, 0, 0)})
    (text,) = warnings_of(scene, Shot([Wait(2)]))
    assert "passes through 'Car' on frame 14" in text


@pytest.mark.parametrize(
    "beat", [MoveTo((2, -5, 0), straight=True), Follow(points=((0, 0, 0), (2, -5, 0)))]
)
def test_a_line_through_a_wall_is_named(scene, beat):
    doorway()
    assert any("passes through 'Wall'" in text for text in warnings_of(scene, Shot([beat])))


def test_a_walk_over_a_hole_is_in_mid_air(scene):
    add_mesh("Floor", sets.join(sets.box(-2, 2, -1, 1, -1, 0), sets.box(-2, 2, -6, -4, -1, 0)))
    text = warnings_of(scene, Shot([Follow(points=((0, 0, 0), (0, -5, 0)))]))[-1]
    assert "stands in mid-air" in text
    assert "moves" not in text


@pytest.mark.parametrize(("rise", "words"), [(-0.4, "mid-air"), (0.3, "sunk in 'Sea'")])
def test_ground_that_deforms_under_the_feet_is_named(scene, rise, words):
    sea = add_mesh("Sea", sets.quads([[(-4, -4, 0), (4, -4, 0), (4, 4, 0), (-4, 4, 0)]]))
    sea.shape_key_add()
    key = sea.shape_key_add()
    for point in key.data:
        point.co.z += rise
    keyed(key, "value", {10: 0, 20: 1})
    (text,) = warnings_of(scene, Shot([Wait(2)]))
    assert words in text
    assert "'Sea'" in text


def test_riding_a_lift_and_climbing_stairs_raise_no_alarm(scene):
    add_mesh("Stairs", sets.moved(sets.stairs(open_risers=True)[0], offset=(20, 0, 0)))
    lift = add_mesh("Lift", sets.box(-2, 2, -3, 2, -0.2, 0))
    keyed(lift, "location", {1: (0, 0, 0), 60: (1, 0, 4)})
    assert warnings_of(scene, Shot([MoveTo((0, -2, 0)), Wait(1)])) == ()
    assert warnings_of(scene, Shot([MoveTo((20, -5, 1.36))], position=(20, 0, 0))) == ()


@pytest.mark.parametrize("blocker", ["Door", "IfcSpace/Office", "Wall"])
def test_no_way_names_what_is_in_the_way(scene, blocker):
    door = doorway()
    if blocker != "Door":
        bpy.data.objects.remove(door)
    if blocker == "Wall":
        bpy.data.objects.remove(scene.objects["Wall"])
        add_mesh("Wall", sets.wall(-3))
    elif blocker != "Door":
        add_mesh(blocker, sets.box(-6, 6, -9, -3.1, 0, 2.7))
    with pytest.raises(Unreachable, match=f"In the way: '{blocker}'\\."):
        warnings_of(scene, Shot([MoveTo((4, -5, 0))]))


def add_skin_bone(armature, like):
    """A bone that takes over a mannequin bone's skin, and that follows only where its head is."""
    name = f"mixamorig:{like}"
    bpy.context.view_layer.objects.active = armature
    bpy.ops.object.mode_set(mode="EDIT")
    bones = armature.data.edit_bones
    added, anchor = bones.new("Padding"), bones.new("Anchor")
    added.head, added.tail, added.parent = bones[name].head, bones[name].tail, bones[name]
    anchor.tail, anchor.use_deform = (0, 0, 1), False
    bpy.ops.object.mode_set(mode="OBJECT")
    armature.children[0].vertex_groups[name].name = "Padding"
    return armature.pose.bones["Padding"]


def tie(armature, like, kind):
    """Tie some skin to another armature's bone, which stays where it is."""
    control = add_object("Control", armature.data.copy())
    constraint = add_skin_bone(armature, like).constraints.new(kind)
    constraint.target, constraint.subtarget = control, f"mixamorig:{like}"
    bpy.context.view_layer.update()
    return constraint


@pytest.mark.parametrize(
    ("kind", "words"), [("COPY_LOCATION", "tears"), ("COPY_ROTATION", "twists")]
)
def test_a_rig_whose_skin_is_tied_to_controls_is_refused_everywhere(scene, kind, words):
    settings = mannequin_crowd(scene, count=2)
    hero = settings.characters[0].object
    constraint, objects = tie(hero, "Spine1", kind), set(bpy.data.objects)
    for attempt in (
        lambda: bake_character(scene, hero, THROUGH),
        lambda: solve_set(scene, hero, read_set(DEFAULT_SET), ["idle"]),
        lambda: populate(scene, settings),
    ):
        with pytest.raises(InputError, match=f"Mannequin: .* skin {words} .*'Padding'"):
            attempt()
    assert (len(bpy.data.actions), len(bpy.data.scenes), set(bpy.data.objects)) == (0, 1, objects)
    constraint.mute = True
    assert bake_character(scene, hero, THROUGH).warnings == ()


def test_skin_without_weights_is_named_until_it_is_painted(scene):
    hero = add_hero(scene)
    skin = hero.children[0]
    skin.data = skin.data.copy()
    for group in skin.vertex_groups:
        group.remove([0, 1, 2])
    bpy.ops.gaitsmith.bake()
    (text,) = trace_of(hero).warnings
    assert f"3 of the vertices of '{skin.name}'" in text
    skin.vertex_groups["mixamorig:Hips"].add([0, 1, 2], 1, "REPLACE")
    bpy.ops.gaitsmith.bake()
    assert trace_of(hero).warnings == []


def test_what_moves_the_armature_after_its_keys_is_named(scene):
    hero, post = add_mannequin(scene), add_object("Post")
    hero.constraints.new("COPY_LOCATION").target = post
    keyed(post, "location", {1: (0, 0, 0), 50: (2, 0, 0)})
    assert "constraint 'Copy Location'" in bake_character(scene, hero, THROUGH).warnings[-1]


def test_a_strip_may_be_moved_in_time_but_not_switched_off(scene):
    hero = add_mannequin(scene)
    bake_character(scene, hero, THROUGH, Keying(nla=True))
    hero.animation_data.nla_tracks[-1].strips[0].frame_start_ui = 40
    assert bake_character(scene, hero, THROUGH, Keying(nla=True)).warnings == ()
    hero.animation_data.nla_tracks.new().is_solo = True
    assert "is solo" in bake_character(scene, hero, THROUGH, Keying(nla=True)).warnings[-1]


def test_the_sidebar_follows_a_door_that_is_retimed_and_keeps_unkeyed_edits(scene):
    door = doorway()
    slide(door, 150)
    hero = add_hero(scene, THROUGH)
    catch_up()
    assert hips(hero, 140)[1] > -2.8
    door.animation_data_clear()
    slide(door, 5)
    door.update_tag()
    catch_up()
    assert trace_of(hero).warnings == []
    assert hips(hero, 140)[1] < -4.9
    scene.frame_set(1)
    door.location.z = 0.01
    catch_up()
    assert (door.location.z, scene.frame_current) == (pytest.approx(0.01), 1)


def test_a_job_warns_on_the_console_in_the_report_and_in_the_saved_sidebar(scene, tmp_path, capfd):
    bone(doorway(), 150)
    save_scene(tmp_path / "set.blend")
    beats = [{"do": "move_to", "to": [0, -5, 0]}]
    job = write(tmp_path / "a.json", {"beats": beats}, scene="set.blend")
    assert run(["bake", str(job), "--report", str(tmp_path / "r.json")]) == 0
    (text,) = json.loads((tmp_path / "r.json").read_text())["warnings"]
    assert text.startswith("character 1: It passes through 'Door'")
    printed = capfd.readouterr().err
    assert f"warning: {text}" in printed
    assert "hair" not in printed
    assert "'Door'" in trace_of(open_scene(tmp_path / "a.blend").objects["Mannequin"]).warnings[0]


def test_a_crowd_names_a_model_of_the_wrong_size_and_plans_for_the_others(scene):
    scene.frame_end = 10
    settings, doll = mannequin_crowd(scene, count=2), add_mannequin(scene, "Doll")
    settings.characters.add().object, doll.scale = doll, (0.093,) * 3
    bpy.context.view_layer.update()
    found = [text for person in populate(scene, settings) for text in person.warnings]
    assert found == crowd_warnings(settings)
    assert [text[:24] for text in found] == ["Doll: It is 0.17 m tall,"]
    assert settings["baked"]["height"] == pytest.approx(1.83, abs=0.02)
    doll.scale = (0.55,) * 3
    populate(scene, settings)
    assert crowd_warnings(settings) == []


def test_a_crowd_warns_once_of_a_moving_thing_that_many_walk_through(scene):
    scene.frame_end = 40
    add_mesh("Floor", sets.floor(4))
    gate = add_mesh("Gate", sets.box(-5, 5, -0.1, 0.1, 0, 2))
    keyed(gate, "location", {1: (0, -6, 0), 40: (0, 6, 0)})
    settings = mannequin_crowd(scene, count=3)
    (text,) = (text for person in populate(scene, settings) for text in person.warnings)
    assert "passes through 'Gate'" in text
    assert "2 more" in text
    assert crowd_warnings(settings) == [text]
