"""Populate in a real window, with its undo steps."""

import bpy
import driver as do

from gaitsmith.models.mannequin import add_mannequin
from gaitsmith.models.sets import add_floor

ops = bpy.ops.gaitsmith


def start_of(name):
    return tuple(bpy.data.objects[name].location)


def undo():
    with bpy.context.temp_override(window=do.window(), area=do.area()):
        bpy.ops.ed.undo()
    yield from do.settle()


def populate_and_undo():
    do.open_panels(("Crowd", "Behaviour"))
    yield from do.new_file()
    scene = bpy.context.scene
    scene.frame_end = 48
    add_floor(scene, 4)
    model = add_mannequin(scene)
    yield
    model.select_set(True)
    do.call(ops.crowd_add)
    scene.gaitsmith_crowds.crowds[0].count = 3
    do.call(ops.crowd_style, name="tired")
    do.call(ops.populate)
    first = start_of("Crowd 002")
    bpy.context.view_layer.objects.active = bpy.data.objects["Crowd 002"]
    yield from do.look((2, 0, 0.6), 12, tilt=1.1)
    yield from do.shoot("crowd")
    do.call(ops.crowd_reroll)
    assert start_of("Crowd 002") != first
    do.call(ops.crowd_direct)
    do.call(ops.crowd_remove)
    assert "Crowd 001" not in bpy.data.objects
    for _ in range(3):
        yield from undo()
    assert start_of("Crowd 002") == first
    yield from undo()
    assert [obj.name for obj in bpy.data.objects if obj.pose] == ["Mannequin"]
    assert not bpy.data.actions


do.run({"populate_and_undo": populate_and_undo})
