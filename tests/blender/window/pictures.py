"""The screenshots of docs/tutorial.md, which tests/blender/screenshots.py saves."""

import bpy
import driver as do

from gaitsmith.addon.ui import solving
from gaitsmith.addon.ui.trace import trace_of

ops = bpy.ops.gaitsmith


def settings():
    return bpy.context.scene.objects["Mannequin"].gaitsmith


def stage(panels, operator, frame):
    do.open_panels(("Character", *panels))
    yield from do.new_file()
    do.call(operator)
    space = do.area().spaces.active
    space.show_region_toolbar = space.show_region_tool_header = space.show_gizmo = False
    overlay = space.overlay
    overlay.show_floor = overlay.show_axis_x = overlay.show_axis_y = overlay.show_text = False
    overlay.show_cursor = overlay.show_bones = overlay.show_relationship_lines = False
    space.shading.show_shadows, space.shading.shadow_intensity = True, 0.3
    overlay.show_extras = False
    space.shading.light, space.shading.studio_light = "STUDIO", "paint.sl"
    bpy.context.scene.frame_set(frame)
    with bpy.context.temp_override(window=do.window(), area=do.area()):
        bpy.ops.screen.screen_full_area()
    yield from do.show_sidebar()


def picture(name):
    bpy.context.preferences.system.viewport_aa = "FXAA"
    yield from do.shoot(f"tutorial-{name}")
    bpy.context.preferences.system.viewport_aa = "OFF"


def first_walk():
    yield from stage(("Style",), ops.add_mannequin, 62)
    yield from do.look((1.2, -2.6, 0.4), 7, tilt=1.05, turn=1.0)
    do.call(ops.direct, "INVOKE_DEFAULT")
    yield from do.click(do.pixel((2.2, -4.6, 0)))
    yield from picture("walk")
    yield from do.tap("ESC")


def shot():
    yield from stage(("Beats",), ops.add_example, 76)
    yield from do.look((0.8, -4.0, 0.2), 11, tilt=0.95, turn=1.2)
    yield from picture("shot")


def footprints():
    yield from stage(("Shot", "Footprints", "Baking"), ops.add_example, 200)
    yield from do.look((0.8, -7.6, 0.6), 5.5, tilt=1.0, turn=0.9)
    step = trace_of(settings().id_data).steps[-4, :3]
    do.call(ops.footprints, "INVOKE_DEFAULT")
    yield from do.drag(do.pixel(step), do.pixel((step[0] + 0.12, *step[1:])))
    yield from picture("footprints")
    yield from do.tap("ESC")


def too_soon():
    yield from stage(("Beats",), ops.add_example, 200)
    do.view().view_perspective = "CAMERA"
    do.view().view_camera_zoom, do.view().view_camera_offset = 12, (0.07, 0)
    settings().beats[-1].move_to.arrive_frame = 140
    yield from do.until(lambda: solving.problems, "it is refused")
    yield from picture("too-soon")


def bearing():
    yield from stage(("Style", "Bearing"), ops.add_mannequin, 50)
    settings().controls.limp = 1
    yield from do.look((1.0, -1.6, 0.7), 5, tilt=1.3, turn=1.0)
    yield from picture("bearing")


do.run({scene.__name__: scene for scene in (first_walk, shot, footprints, too_soon, bearing)})
