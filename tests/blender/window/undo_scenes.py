"""Undo and redo through the operators of the feature panels, with those panels open."""

import bpy
from driver import FOLDER, area, new_file, open_panels, region, run, settle, window

from support import undoing


def scene_of(feature):
    def play():
        open_panels()
        yield from new_file()
        with bpy.context.temp_override(window=window(), area=area(), region=region("UI")):
            undoing.check_undo(feature, FOLDER)
        area().tag_redraw()
        yield from settle()

    return play


run({feature.__name__: scene_of(feature) for feature in undoing.RUNS})
