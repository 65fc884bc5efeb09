"""The tool that directs a character by pointing at the set."""

from typing import Any

import bpy
import numpy as np
from mathutils import Vector

from ....core.beats import Follow, MoveTo
from ....core.math.planar import simplified, to_planar
from ....models.units import metres_per_unit
from .. import overlay, picking
from ..pointing import beats_for
from ..settings import beats
from ..translations import n_
from .clicks import Grip, Waypoints, point_under
from .modal import Hints

_DRAWN, _SMOOTHING = 0.8, 0.12
"""Metres: from which a stroke is a path and no click, and within which it is kept to."""


class GAITSMITH_OT_direct(Waypoints, bpy.types.Operator):
    """Click the floor to go there, a seat to sit, a door to go through, a prop to take it, or a person to meet. Drag to draw a path"""  # noqa: E501

    bl_idname = "gaitsmith.direct"
    bl_label = "Point and Direct"

    def hints(self) -> Hints:
        return (
            ("MOUSE_LMB", n_("Go, sit, open, take or meet")),
            ("MOUSE_LMB_DRAG", n_("Draw a path, or move a point")),
            ("EVENT_SHIFT", n_("Run")),
            ("EVENT_CTRL", n_("Only go there")),
            ("EVENT_X", n_("Delete point")),
            ("EVENT_ESC", n_("Done")),
        )

    def begin(self, _context: bpy.types.Context, _armature: bpy.types.Object) -> None:
        self.session.undo.callback(overlay.stroke.clear)

    def press(self, context: bpy.types.Context, event: Any, armature: Any) -> Grip | None:
        mouse = picking.mouse_of(context, event)
        if self.hovered(context, mouse, armature.gaitsmith):
            return super().press(context, event, armature)
        hit = None if event.ctrl else picking.hit_under(context, mouse, armature)
        if wanted := hit and beats_for(context, armature, hit):
            for beat in wanted:
                beats.insert_beat(armature.gaitsmith, beat)
            self.commit(context, armature)
        elif point := point_under(context, armature, mouse):
            overlay.stroke.append(point)
        return None

    def handle(self, context: bpy.types.Context, event: Any, armature: Any) -> str:
        if not overlay.stroke:
            return super().handle(context, event, armature)
        if event.type == "MOUSEMOVE":
            if point := point_under(context, armature, picking.mouse_of(context, event)):
                overlay.stroke.append(point)
        elif event.type in ("LEFTMOUSE", "ESC", "RIGHTMOUSE", "WINDOW_DEACTIVATE"):
            points, overlay.stroke[:] = overlay.stroke[:], []
            if event.type == "LEFTMOUSE":
                beats.insert_beat(armature.gaitsmith, _drawn(context, points, event.shift))
                self.commit(context, armature)
        context.area.tag_redraw()
        return "RUNNING_MODAL"


def _drawn(context: bpy.types.Context, points: list[Vector], run: bool) -> MoveTo | Follow:
    line, metres = np.array(points), metres_per_unit(context.scene)
    if np.linalg.norm(np.diff(line, axis=0), axis=1).sum() * metres < _DRAWN:
        return MoveTo(points[-1][:], run=run)
    kept = line[simplified(to_planar(line), _SMOOTHING / metres)]
    return Follow(points=tuple(map(tuple, kept.tolist())), run=run)


CLASSES = (GAITSMITH_OT_direct,)
