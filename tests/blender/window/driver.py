"""Runs inside a Blender window: steps generators on a timer and sends them simulated events.

A step is one `yield`, which lets Blender handle events and draw. Software drawing is slow and
uneven, so everything waits for a condition or a count of steps, and never for seconds.
"""

import json
import os
import shutil
import sys
import time
import traceback
from pathlib import Path

import bpy
from bpy_extras.view3d_utils import location_3d_to_region_2d
from mathutils import Euler, Vector

import gaitsmith

FOLDER = Path(os.environ["GAITSMITH_WINDOW"])
MOST_STEPS = 300


def window():
    return bpy.context.window_manager.windows[0]


def area():
    return max(window().screen.areas, key=lambda area: area.width * area.height)


def region(kind="WINDOW"):
    return next(region for region in area().regions if region.type == kind)


def view():
    return area().spaces.active.region_3d


def call(operator, *mode, **properties):
    """Run an operator as its button in the sidebar would, undo step and all."""
    with bpy.context.temp_override(window=window(), area=area(), region=region("UI")):
        return operator(*(mode or ["EXEC_DEFAULT"]), True, **properties)


def settle(steps=3):
    for _ in range(steps):
        yield


def until(condition, what):
    for _ in range(MOST_STEPS):
        if condition():
            return
        yield
    raise AssertionError(f"Gave up waiting until {what}")


def look(at, distance, tilt=0.0, turn=0.0):
    view().view_location, view().view_distance = at, distance
    view().view_rotation = Euler((tilt, 0, turn)).to_quaternion()
    view().view_perspective = "PERSP"
    yield from settle()


def pixel(point):
    at = location_3d_to_region_2d(region(), view(), Vector(point))
    return round(at.x + region().x), round(at.y + region().y)


def middle():
    return region().x + region().width // 3, region().y + region().height // 2


def send(kind, value, at=None, **modifiers):
    x, y = at or middle()
    window().event_simulate(type=kind, value=value, x=x, y=y, **modifiers)
    yield


def hover(at):
    yield from send("MOUSEMOVE", "NOTHING", at)


def tap(kind, at=None, **modifiers):
    yield from hover(at)
    yield from send(kind, "PRESS", at, **modifiers)
    yield from send(kind, "RELEASE", at, **modifiers)
    yield


def click(at, **modifiers):
    yield from tap("LEFTMOUSE", at, **modifiers)


def drag(start, end, button="LEFTMOUSE", release=True):
    yield from hover(start)
    yield from send(button, "PRESS", start)
    for share in (0.3, 0.7, 1):
        yield from hover(tuple(round(a + (b - a) * share) for a, b in zip(start, end, strict=True)))
    if release:
        yield from send(button, "RELEASE", end)
    yield


def in_sidebar(down, across=0.45):
    """The pixel that is `down` pixels below the top of the sidebar."""
    sidebar = region("UI")
    return round(sidebar.x + sidebar.width * across), sidebar.y + sidebar.height - down


def show_sidebar():
    area().spaces.active.show_region_ui = True
    yield from settle()
    region("UI").active_panel_category = "Gaitsmith"
    area().tag_redraw()
    yield from settle()


def open_panels(names=None):
    """Have these panels, or all, start open in the next file, and the others closed."""
    panels = [getattr(bpy.types, name) for name in dir(bpy.types) if "GAITSMITH_PT" in name]
    gaitsmith.unregister()
    wanted = [panel for panel in panels if names is None or panel.bl_label in names]
    parents = {getattr(panel, "bl_parent_id", "") for panel in wanted}
    for panel in panels:
        is_open = panel in wanted or panel.__name__ in parents
        panel.bl_options = set() if is_open else {"DEFAULT_CLOSED"}
    gaitsmith.register()


def new_file(empty=True):
    bpy.ops.wm.read_homefile(use_empty=empty, use_factory_startup=True)
    yield from settle()
    yield from show_sidebar()


def shoot(name):
    """Keep the screen as it is, as an X window dump."""
    for shown in window().screen.areas:
        shown.tag_redraw()
    yield from settle(4)
    shutil.copy(FOLDER / "Xvfb_screen0", FOLDER / f"{name}.xwd")


def run(scenes):
    """Play each named generator function, save how each ended, and quit."""
    preferences = bpy.context.preferences
    preferences.view.show_splash = preferences.view.show_tooltips = False
    preferences.view.smooth_view = 0
    preferences.inputs.use_mouse_continuous = False
    preferences.system.viewport_aa = "OFF"
    gaitsmith.register()
    wanted = sys.argv[sys.argv.index("--") + 1 :] or list(scenes)

    def play():
        results = {}
        for name in wanted:
            started = time.monotonic()
            try:
                yield from scenes[name]()
                results[name] = ""
            except Exception:  # noqa: BLE001 - the test outside reports it.
                results[name] = traceback.format_exc()
            print(f"{name}: {time.monotonic() - started:.0f} s", flush=True)
            (FOLDER / "results.json").write_text(json.dumps(results))
        sys.stdout.flush()
        os._exit(0)

    steps = play()
    bpy.app.timers.register(lambda: next(steps) or 0.01, first_interval=0.2, persistent=True)
