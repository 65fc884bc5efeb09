"""What a user does in the window. Each function is one test of tests/blender/test_window.py."""

from functools import partial

import bpy
import driver as do
import numpy as np
from mathutils import Vector

import gaitsmith
from gaitsmith.addon.ui import live, translations
from gaitsmith.addon.ui.operators import modal
from gaitsmith.addon.ui.panels.style import search
from gaitsmith.addon.ui.settings.beats import KEYS
from gaitsmith.addon.ui.trace import trace_of
from gaitsmith.models import mannequin, sets

ops = bpy.ops.gaitsmith
CLICK_TO_WALK, PACE = 72, 284
"""Pixels from the top of the sidebar to two of its rows, for a character that is set up."""


def hero():
    return bpy.data.objects["Mannequin"]


def bone(name="Hips"):
    evaluated = hero().evaluated_get(bpy.context.evaluated_depsgraph_get())
    return evaluated.matrix_world @ evaluated.pose.bones[f"mixamorig:{name}"].head


def hips_on(frame):
    bpy.context.scene.frame_set(frame)
    return bone()


def ends_at(point, within=0.08):
    last = int(hero().animation_data.action.frame_range[1])
    return (hips_on(last).xy - Vector(point).xy).length < within


def running():
    return [operator.bl_idname for operator in do.window().modal_operators if operator]


def assert_nothing_runs():
    assert not running()
    assert not modal.running_tool()
    assert not live.state.paused
    assert modal.stop not in bpy.app.handlers.undo_pre
    assert not [hook for hook in bpy.app.handlers.save_pre if isinstance(hook, partial)]


def at_rest():
    yield from do.settle()
    yield from do.until(lambda: not bpy.app.timers.is_registered(live._tick), "it is at rest")


def start(set_up=True):
    """A mannequin with no beats on a floor, seen from above with -Y towards the viewer."""
    yield from do.new_file()
    sets.add_boxes(bpy.context.scene, "Floor", [((-30, -30, -1), (30, 30, 0))])
    space = do.area().spaces.active
    space.shading.type, space.show_gizmo, space.show_region_toolbar = "WIREFRAME", False, False
    space.overlay.show_floor = space.overlay.show_axis_x = space.overlay.show_axis_y = False
    with bpy.context.temp_override(window=do.window()):
        armature = mannequin.add_mannequin(bpy.context.scene)
    # Software drawing of the skin would take most of each step.
    armature.children[0].hide_set(True)
    bpy.context.view_layer.objects.active = armature
    if set_up:
        do.call(ops.set_up)
    bpy.ops.ed.undo_push(message="Start")
    yield from do.look((1, -2, 0), 12, tilt=0.6)


def a_new_user_sees_a_walk_in_the_default_scene():
    yield from do.new_file(empty=False)
    yield from do.click(do.in_sidebar(88))
    assert (hips_on(120) - hips_on(1)).length > 3
    yield from do.look((2, -2, 0), 12, tilt=0.8)
    yield from do.shoot("overlay_on")
    bpy.context.window_manager.gaitsmith.overlay = False
    yield from do.shoot("overlay_off")
    bpy.context.window_manager.gaitsmith.overlay = True


def three_clicks_to_a_walk():
    yield from start(set_up=False)
    hero().children[0].hide_set(False)
    do.area().spaces.active.shading.type = "SOLID"
    bpy.context.view_layer.objects.active = None
    yield from do.settle()
    yield from do.click(do.pixel((0, 0, 1.3)))
    yield from do.click(do.in_sidebar(CLICK_TO_WALK + 32))
    yield from do.click(do.pixel((1, -3, 0)))
    assert ends_at((1, -3))
    yield from do.tap("ESC")
    assert_nothing_runs()


def waypoints_are_added_dragged_deleted_and_undone():
    yield from start()
    yield from do.click(do.in_sidebar(CLICK_TO_WALK))
    assert modal.running_tool() == "gaitsmith.direct"
    yield from do.click(do.pixel((0, -2, 0)))
    yield from do.click(do.pixel((2, -4, 0)), shift=True)
    assert [beat.move_to.run for beat in hero().gaitsmith.beats] == [False, True]
    yield from do.drag(do.pixel((2, -4, 0)), do.pixel((-1, -4, 0)))
    assert ends_at((-1, -4))
    yield from do.drag(do.pixel((-1, -4, 0)), do.pixel((1, -3, 0)), release=False)
    yield from do.tap("ESC")
    assert ends_at((-1, -4))
    assert running()
    yield from do.tap("X", do.pixel((-1, -4, 0)))
    assert ends_at((0, -2))
    yield from do.tap("Z", ctrl=True)
    yield from do.until(lambda: ends_at((-1, -4)), "undo brings the waypoint back")
    yield from do.click(do.in_sidebar(CLICK_TO_WALK))
    yield from do.tap("A")
    assert_nothing_runs()


def a_point_is_picked_on_a_wall_and_a_waypoint_in_front_of_it():
    yield from start()
    sets.add_boxes(bpy.context.scene, "Wall", [((-2, 1.5, 0), (2, 1.7, 2))])
    yield from do.look((0, 1, 1), 8, tilt=1.2)
    do.call(ops.waypoints, "INVOKE_DEFAULT")
    yield from do.click(do.pixel((1, 1.5, 1.2)))
    do.call(ops.beat_add, do="touch")
    do.call(ops.pick, "INVOKE_DEFAULT", path="gaitsmith.beats[1].touch", name="at")
    yield from do.click(do.pixel((1.1, 1.5, 1.3)))
    move, touch = hero().gaitsmith.beats
    assert np.allclose(move.move_to.to, (1, 1.05, 0), atol=0.03)
    assert touch.touch.use_at
    assert np.allclose(touch.touch.at, (1.1, 1.5, 1.3), atol=0.03)
    assert_nothing_runs()


def a_footprint_is_dragged_and_the_foot_lands_on_it():
    yield from start()
    do.call(ops.beat_add, do="move_to")
    hero().gaitsmith.beats[0].move_to.to = (0, -6, 0)
    do.call(ops.bake)
    before = trace_of(hero())
    step, goal = before.steps[5, :3], before.steps[5, :3] + (0.12, 0, 0)
    yield from do.look(step, 4)
    do.call(ops.footprints, "INVOKE_DEFAULT")
    yield from do.drag(do.pixel(step), do.pixel(goal))
    foot, nearest = "LeftFoot" if before.sides[5] == "L" else "RightFoot", 1.0
    for frame in range(1, 120):
        bpy.context.scene.frame_set(frame)
        nearest = min(nearest, (bone(foot).xy - Vector(goal).xy).length)
    assert nearest < 0.02
    yield from do.tap("X", do.pixel(goal))
    assert not hero().gaitsmith.pins
    assert np.allclose(trace_of(hero()).steps, before.steps)
    yield from do.tap("RIGHTMOUSE")
    assert_nothing_runs()


def edits_update_the_action_by_themselves_with_no_undo_steps():
    yield from start()
    do.call(ops.beat_add, do="move_to")
    for x in (0.5, 1.0, 1.5):
        hero().gaitsmith.beats[0].move_to.to.x = x
        yield
    bpy.ops.ed.undo_push(message="Edit")
    yield from do.until(lambda: ends_at((1.5, -2)), "the edit is baked")
    yield from do.tap("Z", ctrl=True)
    assert hero().gaitsmith.beats[0].move_to.to.x == 0
    yield from do.until(lambda: ends_at((0, -2)), "the undo is baked")
    height = hips_on(60).z
    bpy.data.objects["Floor"].location.z = -0.2
    yield
    yield from do.until(lambda: hips_on(60).z < height - 0.19, "it follows the floor down")


def a_slider_dragged_in_the_sidebar_and_a_value_set_by_a_script_are_baked():
    do.open_panels(("Character", "Style"))
    yield from start()
    do.call(ops.beat_add, do="move_to")
    yield from at_rest()
    arrival = trace_of(hero()).beats[0, 1]
    yield from do.drag(do.in_sidebar(PACE), do.in_sidebar(PACE, 0.02))
    assert hero().gaitsmith.controls.pace < -0.2
    yield from do.until(lambda: trace_of(hero()).beats[0, 1] > arrival, "it is slower")
    yield from at_rest()
    hero().gaitsmith.in_stride = True
    yield from do.until(lambda: trace_of(hero()).beats[0, 1] < arrival, "it is sooner")


def edits_during_playback_are_baked():
    yield from start()
    do.call(ops.beat_add, do="move_to")
    floor = bpy.data.objects["Floor"]
    floor.select_set(True)
    do.call(bpy.ops.screen.animation_play)
    yield from do.settle()
    edits = ((hero().gaitsmith.beats[0].move_to.to, 0, 1.0), (floor.location, 2, -0.2))
    for point, axis, value in edits:
        point[axis] = value
        # As happens when playback's next frame comes before the next redraw.
        bpy.context.scene.frame_set(5)
        yield from do.until(
            lambda axis=axis, value=value: abs(trace_of(hero()).path[-1, axis] - value) < 0.02,
            "the edit is baked",
        )
    do.call(bpy.ops.screen.animation_cancel)


def opening_a_file_solves_nothing():
    yield from start()
    do.call(ops.beat_add, do="move_to")
    bpy.ops.wm.save_as_mainfile(filepath=str(do.FOLDER / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(do.FOLDER / "shot.blend"))
    live.state.cost = 0
    yield from do.click(do.pixel((2, -1, 0)))
    yield from at_rest()
    assert live.state.cost == 0


def blender_shows_and_searches_the_spanish():
    view = bpy.context.preferences.view
    view.language = "es"
    view.use_translate_interface = view.use_translate_tooltips = True
    try:
        yield from start()
        assert translations.iface_("Run") == "Correr"
        assert bpy.app.translations.pgettext_tip("Which hand") == "Qué mano"
        assert "gravity" in [it.name for it in search("tiron")]
    finally:
        bpy.context.preferences.view.language = "en_US"


def a_render_is_left_alone_by_live_update():
    yield from start()
    do.call(ops.beat_add, do="move_to")
    scene = bpy.context.scene
    scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    scene.render.engine, scene.render.resolution_percentage = "BLENDER_WORKBENCH", 3
    scene.frame_end, scene.render.filepath = 4, str(do.FOLDER / "render" / "frame")
    bpy.context.preferences.view.render_display_type = "NONE"
    do.call(bpy.ops.render.render, "INVOKE_DEFAULT", animation=True)
    hero().gaitsmith.beats[0].move_to.to.x = 1
    baked = hero().animation_data.action["gaitsmith_trace"]
    while bpy.app.is_job_running("RENDER"):
        assert hero().animation_data.action["gaitsmith_trace"] == baked
        yield
    assert len(list((do.FOLDER / "render").iterdir())) == 4
    yield from do.until(lambda: ends_at((1, -2)), "the edit is baked after the render")


def hold(key, condition, what):
    yield from do.send(key, "PRESS")
    yield from do.until(condition, what)
    yield from do.send(key, "RELEASE")


def begin_drive(**options):
    yield from start()
    do.call(ops.drive, "INVOKE_DEFAULT", **options)
    yield from do.hover(do.middle())


def driving_follows_the_keys_relative_to_the_view():
    yield from begin_drive()
    standing = bone().z
    yield from hold("S", lambda: bone().y < -1, "it walks towards the viewer")
    assert abs(bone().x) < 0.2
    turned = do.view().view_rotation.copy()
    x, y = do.middle()
    yield from do.drag((x, y), (x + 60, y), "MIDDLEMOUSE")
    assert turned.rotation_difference(do.view().view_rotation).angle > 0.1
    yield from do.look(bone(), 12, tilt=0.6, turn=-np.pi / 2)
    yield from hold("W", lambda: bone().x > 1.5, "it walks away from the turned view")
    yield from do.tap("C")
    yield from do.until(lambda: bone().z < standing - 0.25, "it crouches")
    yield from do.tap("C")
    yield from do.until(lambda: bone().z > standing - 0.05, "it stands up")
    yield from do.tap("SPACE")
    yield from do.until(lambda: bone().z > standing + 0.2, "it jumps")
    assert not do.window().screen.is_animation_playing
    yield from do.tap("F")
    goal = Vector((bone().x + 2, bone().y, 0))
    yield from do.click(do.pixel(goal))
    yield from do.until(lambda: (bone().xy - goal.xy).length < 0.2, "it gets to the click")
    yield from do.tap("ESC")
    assert_nothing_runs()
    assert bone().xy.length < 0.05
    assert not hero().gaitsmith.beats


def a_take_bakes_to_the_motion_that_was_driven():
    yield from start()
    do.call(ops.beat_add, do="move_to")
    do.call(ops.drive, "INVOKE_DEFAULT", record=True)
    character = do.window().modal_operators[0].controller.character
    seen = {}

    def gone(distance):
        seen[character.time] = bone(), bone("LeftFoot")
        return bone().y < -distance

    yield from hold("S", lambda: gone(3), "it walks")
    yield from do.send("LEFT_SHIFT", "PRESS")
    yield from hold("S", lambda: gone(7), "it runs")
    assert character.speed > 2
    yield from do.send("LEFT_SHIFT", "RELEASE")
    yield from do.until(lambda: gone(0) and character.speed < 0.01, "it stops")
    yield from do.tap("RET")
    assert_nothing_runs()
    assert {beat.do for beat in hero().gaitsmith.beats[1:]} == {"steer"}
    # The first sample may be from before the first tick.
    for time, (hips, foot) in list(seen.items())[1:]:
        whole, part = divmod(trace_of(hero()).beats[1, 0] + time * 24, 1)
        bpy.context.scene.frame_set(int(whole), subframe=part)
        assert (bone() - hips).length < 0.03, (time, bone(), hips)
        assert (bone("LeftFoot") - foot).length < 0.05, (time, bone("LeftFoot"), foot)


def a_take_outlasts_saving_and_is_kept_by_its_button():
    yield from begin_drive(record=True)
    yield from hold("S", lambda: bone().y < -1, "it walks")
    bpy.ops.wm.save_as_mainfile(filepath=str(do.FOLDER / "driving.blend"), copy=True)
    yield from do.until(lambda: bone().y < -1, "it is posed again")
    yield from do.click(do.in_sidebar(CLICK_TO_WALK + 41, 0.7))
    yield from do.tap("F5")
    assert_nothing_runs()
    assert hips_on(250).y < -1
    bpy.ops.wm.open_mainfile(filepath=str(do.FOLDER / "driving.blend"))
    assert bone().xy.length < 0.05


def undo_ends_a_drive():
    yield from begin_drive(record=True)
    yield from hold("S", lambda: bone().y < -0.3, "it walks")
    yield from do.tap("Z", ctrl=True)
    yield from do.tap("F5")
    assert_nothing_runs()
    assert bone().xy.length < 0.05


def loading_a_file_ends_a_drive():
    yield from begin_drive()
    yield from do.send("S", "PRESS")
    yield from do.new_file()
    assert_nothing_runs()


def deleting_the_rig_ends_a_drive():
    yield from begin_drive(record=True)
    yield from do.send("S", "PRESS")
    bpy.data.objects.remove(hero())
    yield from do.send("S", "RELEASE")
    yield from do.settle()
    assert_nothing_runs()


def disabling_the_add_on_ends_a_drive():
    yield from begin_drive()
    yield from hold("S", lambda: bone().y < -0.3, "it walks")
    gaitsmith.unregister()
    yield from do.tap("F5")
    gaitsmith.register()
    yield from do.settle()
    assert_nothing_runs()
    assert bone().xy.length < 0.05


def every_panel_draws_for_every_beat():
    do.open_panels()
    yield from start()
    hero().gaitsmith.live = False
    do.call(ops.beat_add, do="move_to")
    do.call(ops.bake)
    hero().gaitsmith.pins.add().step = 3
    hero().gaitsmith.touchable.add().object = bpy.data.objects["Floor"]
    hero().gaitsmith.parameters.walk_speed = 1
    for kind in KEYS:
        do.call(ops.beat_add, do=kind)
        if kind == "style":
            do.call(ops.value_add, key="step_width")
            do.call(ops.value_add, key="lean")
        yield from do.settle()
    bpy.context.window_manager.gaitsmith.search = "e"
    for menu in [name for name in dir(bpy.types) if name.startswith("GAITSMITH_MT")]:
        do.call(bpy.ops.wm.call_menu, name=menu)
        yield from do.settle()
        yield from do.tap("ESC")
    do.call(bpy.ops.wm.call_panel, name="GAITSMITH_PT_style_presets")
    yield from do.settle()
    yield from do.tap("ESC")
    bpy.context.window_manager.gaitsmith.search = ""


SCENES = (
    a_new_user_sees_a_walk_in_the_default_scene,
    three_clicks_to_a_walk,
    waypoints_are_added_dragged_deleted_and_undone,
    a_point_is_picked_on_a_wall_and_a_waypoint_in_front_of_it,
    a_footprint_is_dragged_and_the_foot_lands_on_it,
    edits_update_the_action_by_themselves_with_no_undo_steps,
    a_slider_dragged_in_the_sidebar_and_a_value_set_by_a_script_are_baked,
    edits_during_playback_are_baked,
    opening_a_file_solves_nothing,
    blender_shows_and_searches_the_spanish,
    a_render_is_left_alone_by_live_update,
    driving_follows_the_keys_relative_to_the_view,
    a_take_bakes_to_the_motion_that_was_driven,
    a_take_outlasts_saving_and_is_kept_by_its_button,
    undo_ends_a_drive,
    loading_a_file_ends_a_drive,
    deleting_the_rig_ends_a_drive,
    disabling_the_add_on_ends_a_drive,
    every_panel_draws_for_every_beat,
)

do.run({scene.__name__: scene for scene in SCENES})
