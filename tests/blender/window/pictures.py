"""The screenshots of docs/tutorial.md. tests/blender/screenshots.py runs this and saves them."""

import bpy
import driver as do

ops = bpy.ops.gaitsmith


def settings():
    return bpy.context.scene.objects["Mannequin"].gaitsmith


def example(frame):
    yield from do.new_file()
    do.call(ops.add_example)
    space = do.area().spaces.active
    space.show_region_toolbar = space.show_gizmo = False
    overlay = space.overlay
    overlay.show_floor = overlay.show_axis_x = overlay.show_axis_y = overlay.show_text = False
    overlay.show_cursor = overlay.show_bones = overlay.show_relationship_lines = False
    space.shading.show_shadows = True
    bpy.context.preferences.system.viewport_aa = "8"
    bpy.context.scene.frame_set(frame)
    yield from do.show_sidebar()
    yield from do.look((0, -3.6, 0.3), 14.5, tilt=1.0, turn=1.15)


def tutorial():
    yield from example(60)
    yield from do.shoot("tutorial-shot")
    yield from do.toggle_panel("Style")
    settings().beats[-1].move_to.arrive_frame = 150
    do.call(ops.bake) if False else None
    yield from do.settle(30)
    yield from do.shoot("tutorial-too-soon")


do.run({"tutorial": tutorial})
