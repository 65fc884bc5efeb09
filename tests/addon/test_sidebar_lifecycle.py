"""Enabling, disabling, undoing, rendering and removing leave no errors and no left-overs."""

import bpy
import pytest

import gaitsmith
from gaitsmith.addon import keys
from gaitsmith.addon.ui import characters, live, shots
from gaitsmith.models import sets
from support import undoing
from support.directing import add_curve, add_hero, catch_up, hips, select, track
from support.set_objects import add_object
from support.strings import registered

ops = bpy.ops.gaitsmith


def hooks():
    lists = {name: getattr(bpy.app.handlers, name) for name in dir(bpy.app.handlers)}
    owners = (bpy.types.Object, bpy.types.Scene, bpy.types.WindowManager)
    return {
        "handlers": sorted(
            f"{name} {handler.__module__}"
            for name, found in lists.items()
            for handler in (found if isinstance(found, list) else ())
            if handler.__module__.startswith("gaitsmith")
        ),
        "classes": sorted(kind.__name__ for kind in registered()),
        "properties": [name for owner in owners for name in dir(owner) if "gaitsmith" in name],
    }


def leftovers(owner):
    # From Blender 5 registered properties are kept apart from custom ones.
    system = getattr(owner, "bl_system_properties_get", dict)() or {}
    return [name for name in (*owner.keys(), *system.keys()) if name.startswith("gaitsmith")]


def test_disabling_leaves_nothing_and_enabling_again_restores_it_all(scene):
    hero = add_hero(scene)
    catch_up()
    enabled, shot, walked = hooks(), shots.read_shot(hero), hips(hero, 50)
    gaitsmith.unregister()
    try:
        assert not any(hooks().values())
        assert not bpy.app.timers.is_registered(live._tick)
        assert (hips(hero, 1) != walked).any()
        assert (hips(hero, 50) == walked).all()
    finally:
        gaitsmith.register()
    assert (hooks(), shots.read_shot(hero)) == (enabled, shot)


def test_every_stored_property_is_library_overridable():
    groups = [kind for kind in registered() if kind.__name__.startswith("GAITSMITH_PG")]
    locked = [
        f"{kind.__name__}.{name}"
        for kind in groups
        for name in kind.__annotations__
        if not kind.bl_rna.properties[name].is_overridable and name != "search"
    ]
    assert len(groups) > 15
    assert not locked


def state():
    scene = bpy.context.scene
    catch_up()
    cast = characters.characters_in(scene)
    return (
        len(bpy.data.scenes),
        sorted(obj.name for obj in bpy.data.objects),
        scene.frame_end,
        shots.read_ground(scene),
        [(shots.read_shot(hero), hips(hero, 30).round(5).tolist()) for hero in cast],
        len(bpy.data.actions),
    )


def test_every_operator_can_be_undone_and_redone(scene, tmp_path):
    hero = add_hero(scene, None, frames=30)
    wall = sets.add_boxes(scene, "Wall", [((-3, -6, -1), (3, 3, 0))])
    select(hero, wall, add_curve(scene, [(0, -2, 0), (0, -3, 0)]))
    job = tmp_path / "job.toml"
    job.write_text(
        'version = 1\noutput = "o.blend"\n[[characters]]\nbeats = [{ do = "jump" }]\n'
        "controls = { lean = 1 }\n"
    )
    steps = [
        ("set_up", {}),
        ("bake", {}),
        ("beat_add", {"do": "move_to"}),
        ("follow", {}),
        ("fit_range", {}),
        ("beat_add", {"do": "style"}),
        ("value_add", {"key": "lean"}),
        ("entry_remove", {"path": "beats[2].style.controls", "index": 0}),
        ("beat_copy", {}),
        ("beat_move", {"by": -3}),
        ("beat_remove", {}),
        ("style_apply", {"filepath": "athletic"}),
        ("beats_clear", {}),
        ("job_import", {"filepath": str(job)}),
        ("reset", {"name": "controls"}),
        ("add_floor", {}),
        ("mark_ground", {}),
        ("mark_touchable", {}),
        ("remove", {}),
        ("add_mannequin", {}),
        ("add_example", {}),
    ]
    bpy.ops.ed.undo_push(message="Start")
    states = [state()]
    for name, options in steps:
        operator = getattr(ops, name)
        assert "UNDO" in operator.bl_options
        assert operator(**options) == {"FINISHED"}
        bpy.ops.ed.undo_push(message=name)
        states.append(state())
        assert states[-1] != states[-2], name
    for (name, _), before in zip(steps[::-1], states[-2::-1], strict=True):
        bpy.ops.ed.undo()
        assert state() == before, name
    for (name, _), after in zip(steps, states[1:], strict=True):
        bpy.ops.ed.redo()
        assert state() == after, name


@pytest.mark.parametrize("run", undoing.RUNS)
def test_the_operators_of_every_feature_can_be_undone_and_redone(run, tmp_path):
    undoing.check_undo(run, tmp_path)


def test_every_operator_that_changes_the_file_has_undo():
    ours = [kind for kind in registered() if issubclass(kind, bpy.types.Operator)]
    assert sorted(kind.bl_idname for kind in ours if "UNDO" not in kind.bl_options) == [
        "gaitsmith.clips_export",
        "gaitsmith.job_export",
        "gaitsmith.rig_save",
    ]


def test_rendering_with_motion_blur_causes_no_bake(scene, tmp_path):
    hero = add_hero(scene, frames=2)
    scene.camera = add_object("Camera", bpy.data.cameras.new("Camera"))
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 1, False
    scene.render.resolution_percentage, scene.render.use_motion_blur = 1, True
    scene.render.filepath = str(tmp_path / "frame")
    catch_up()
    before = track(hero, "LeftFoot", range(1, 40, 6))
    bpy.ops.render.render(animation=True)
    assert len(list(tmp_path.iterdir())) == 2
    assert catch_up() == 0
    assert (track(hero, "LeftFoot", range(1, 40, 6)) == before).all()


@pytest.mark.parametrize("nla", [False, True])
def test_removing_leaves_only_what_the_user_had(scene, nla):
    hero = add_hero(scene, None)
    floor = sets.add_floor(scene, 6)
    hero.pose.bones["mixamorig:Head"].keyframe_insert("rotation_quaternion", frame=3)
    mine, standing = hero.animation_data.action, track(hero, "LeftHand", [50])
    ops.set_up()
    hero.gaitsmith.nla = nla
    hero.keyframe_insert("gaitsmith.parameters.walk_speed", frame=1)
    ops.beat_add(do="move_to")
    shots.write_ground(scene, ["Floor"])
    catch_up()
    ops.remove()
    catch_up()
    assert bpy.data.actions[:] == [mine] == [hero.animation_data.action]
    assert len(keys.fcurves(mine)) == 4
    assert not hero.animation_data.nla_tracks
    assert not [name for it in (hero, hero.data, scene, floor, mine) for name in leftovers(it)]
    assert track(hero, "LeftHand", [50]) == pytest.approx(standing)


def test_removing_can_keep_the_animation_as_an_ordinary_action(scene):
    hero = add_hero(scene)
    catch_up()
    walked = track(hero, "LeftHand", [20, 50])
    ops.remove(keep_animation=True)
    assert (track(hero, "LeftHand", [20, 50]) == walked).all()
    assert not leftovers(hero) + leftovers(hero.animation_data.action)


def test_an_armature_that_is_no_humanoid_is_refused_and_untouched(scene):
    bpy.ops.object.armature_add()
    for operator in (ops.set_up, ops.bake, ops.beat_add):
        with pytest.raises(RuntimeError):
            operator()
    assert not leftovers(bpy.context.object)


@pytest.mark.parametrize("unit", [1, 0.01])
def test_mannequins_walk_at_once_beside_the_default_cube(scene, unit):
    scene.unit_settings.scale_length = unit
    bpy.ops.mesh.primitive_cube_add(size=2 / unit)
    starts = []
    for _ in range(2):
        ops.add_mannequin()
        start, end = track(bpy.context.object, "Hips", [1, 200]) * unit
        assert abs(start[0]) > 1.4
        assert abs(end - start).max() > 3
        starts.append(start)
    assert abs(starts[0] - starts[1]).max() > 0.8
    assert [obj.name for obj in scene.objects if "Floor" in obj.name] == ["Floor"]
