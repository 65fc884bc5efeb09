"""The tutorial's shot for two, made with the mouse, and three notes on it."""

import bpy
import driver as do
import numpy as np

from gaitsmith.addon.ui import solving, timeline
from gaitsmith.addon.ui.trace import trace_of
from gaitsmith.addon.ui.wording import sentence

ops = bpy.ops.gaitsmith
POINT_AND_DIRECT = 72
"""Pixels from the top of the sidebar."""


def person(name):
    return bpy.data.objects[name]


def said(name):
    return [sentence(item).partition(" (")[0] for item in person(name).gaitsmith.beats]


def select(name):
    for obj in bpy.context.scene.objects:
        obj.select_set(obj.name == name)
    bpy.context.view_layer.objects.active = person(name)
    yield from do.settle()


def editor():
    area = next(area for area in do.window().screen.areas if area.type == "DOPESHEET_EDITOR")
    return area, next(region for region in area.regions if region.type == "WINDOW")


def on_bar(name, frame):
    area, region = editor()
    with bpy.context.temp_override(window=do.window(), area=area, region=region):
        bottom = dict(timeline.rows(bpy.context))[person(name)]
    x = region.view2d.view_to_region(frame, 0, clip=False)[0]
    return round(region.x + x), round(region.y + bottom + 8)


def show_all_frames():
    area, region = editor()
    with bpy.context.temp_override(window=do.window(), area=area, region=region):
        bpy.ops.action.view_all()
    yield from do.settle()


def empty_room():
    yield from do.new_file()
    do.call(ops.add_room_scene)
    for name in ("Him", "Her"):
        person(name).gaitsmith.beats.clear()
        person(name).gaitsmith.active_beat = 0
    do.call(ops.bake)
    space = do.area().spaces.active
    space.show_gizmo = space.show_region_toolbar = space.overlay.show_extras = False
    space.overlay.show_floor = space.overlay.show_bones = space.overlay.show_text = False
    space.overlay.show_axis_x = space.overlay.show_axis_y = space.overlay.show_cursor = False
    space.overlay.show_relationship_lines = False
    area = editor()[0]
    edge = area.x + area.width // 2, area.y + area.height + 1
    yield from do.drag(edge, (edge[0], edge[1] + 60))
    bpy.ops.ed.undo_push(message="Start")


def point_at(*points):
    yield from do.click(do.in_sidebar(POINT_AND_DIRECT))
    for point in points:
        yield from do.click(do.pixel(point))
    yield from do.tap("ESC")
    assert not solving.problems, solving.problems


def the_shot_for_two_is_made_by_pointing():
    yield from empty_room()
    yield from do.look((0.9, 1.0, 0.9), 5, tilt=1.1, turn=3.6)
    yield from point_at((1.2, 1.4, 0.93), (-0.15, 0.02, 1.7))
    yield from do.look((1.3, -2.0, 0.3), 10, tilt=0.7, turn=0.3)
    yield from point_at((-1.6, -3.0, 0.45), (-0.98, -3.15, 0.74))
    assert said("Her") == ["Pick up Mug", "Open Door", "Walk to", "Sit on Chair", "Put Down"]
    yield from point_at((0.6, -2.2, 0))
    yield from select("Him")
    person("Her").select_set(True)
    do.call(ops.beat_add, do="wait")
    wait = person("Him").gaitsmith.beats[0].wait
    wait.use_beat, wait.beat = True, 4
    yield from do.click(do.in_sidebar(POINT_AND_DIRECT))
    bpy.context.scene.frame_set(int(trace_of(person("Her")).last_frame))
    yield from do.click(do.pixel((0.6, -2.2, 1.15)))
    yield from do.tap("ESC")
    assert said("Him") == ["Wait for Her", "Meet Her"]
    assert not solving.problems, solving.problems
    yield from select("Her")
    person("Him").select_set(True)
    do.call(ops.beat_add, do="meet")
    yield from do.click(do.in_sidebar(POINT_AND_DIRECT))
    yield from do.drag(do.pixel((0.9, -3.0, 0)), do.pixel((2.2, -4.6, 0)))
    yield from do.tap("ESC")
    assert said("Her")[-2:] == ["Meet Him", "Follow"]
    yield from select("Him")
    person("Her").select_set(True)
    do.call(ops.beat_add, do="follow")
    follow = person("Him").gaitsmith.beats[-1].follow
    follow.use_offset = True
    do.call(ops.bake)
    yield from select("Her")
    assert not solving.problems, solving.problems
    ends = [trace_of(person(name)).path[-1] for name in ("Her", "Him")]
    assert np.linalg.norm(ends[0] - (2.2, -4.6, 0)) < 0.2
    assert 0.6 < np.linalg.norm(ends[0] - ends[1]) < 1.1
    do.call(ops.fit_range)
    bpy.context.scene.frame_set(330)
    yield from show_all_frames()
    yield from do.shoot("tutorial-pointing")


def a_locked_walk_ends_sooner_on_the_same_steps_and_its_polish_follows():
    her, scene = person("Her"), bpy.context.scene
    before = trace_of(her)
    end = before.beats[-1, 1]
    her.gaitsmith.polish_follows = True
    marker = scene.timeline_markers.new("Look", frame=round(end) - 2)
    do.call(ops.beat_lock, whole_shot=True)
    yield from do.drag(on_bar("Her", end), on_bar("Her", end - 8))
    after = trace_of(her)
    assert not solving.problems, solving.problems
    assert 5 < end - after.beats[-1, 1] < 11
    assert np.abs(after.beats[:-1, :2] - before.beats[:-1, :2]).max() < 0.1
    assert np.abs(after.steps[:, :3] - before.steps[:, :3]).max() < 0.03
    assert 5 < end - 2 - marker.frame < 11
    yield from do.shoot("tutorial-timeline")
    yield from do.tap("Z", ctrl=True)
    assert trace_of(person("Her")).beats[-1, 1] == end
    assert bpy.context.scene.timeline_markers[0].frame == round(end) - 2


def too_large_a_note_is_refused_and_escape_takes_it_back():
    end = trace_of(person("Her")).beats[-1, 1]
    yield from do.drag(on_bar("Her", end), on_bar("Her", end - 50), release=False)
    assert "unlock it" in str(solving.problems[person("Her").session_uid])
    yield from do.tap("ESC", on_bar("Her", end))
    yield from do.send("LEFTMOUSE", "RELEASE")
    assert not solving.problems
    assert trace_of(person("Her")).beats[-1, 1] == end


def a_bar_is_clicked_and_dragged_to_another_place():
    settings, middles = person("Her").gaitsmith, trace_of(person("Her")).beats[:, :2].mean(axis=1)
    do.call(ops.beat_lock, lock=False, whole_shot=True)
    yield from do.click(on_bar("Her", middles[3]))
    assert (settings.active_beat, bpy.context.scene.frame_current) == (3, 330)
    yield from do.drag(on_bar("Her", middles[4]), on_bar("Her", middles[3] - 10))
    assert said("Her")[3:5] == ["Put Down", "Sit on Chair"]
    assert not solving.problems, solving.problems


def styles_are_shown_as_pictures():
    yield from do.hover(do.middle())
    do.call(bpy.ops.wm.call_panel, name="GAITSMITH_PT_gallery", keep_open=True)
    yield from do.shoot("tutorial-styles")
    yield from do.tap("ESC")


SCENES = (
    the_shot_for_two_is_made_by_pointing,
    a_locked_walk_ends_sooner_on_the_same_steps_and_its_polish_follows,
    too_large_a_note_is_refused_and_escape_takes_it_back,
    a_bar_is_clicked_and_dragged_to_another_place,
    styles_are_shown_as_pictures,
)
do.run({scene.__name__: scene for scene in SCENES})
