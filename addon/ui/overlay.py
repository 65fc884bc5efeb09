"""Draws the current character's path, footprints, touches and beat frames in the viewport."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import product
from typing import Any, TypeAlias

import blf
import bpy
import gpu
import numpy as np
from gpu_extras.batch import batch_for_shader

from ...core.arrays import Floats
from . import solving
from .characters import current_character
from .picking import on_screen
from .settings import beats, fields
from .trace import Trace, trace_of
from .translations import iface_

Colour: TypeAlias = tuple[float, float, float, float]

PATH: Colour = (1.0, 1.0, 1.0, 0.7)
FEET: dict[str, Colour] = {"L": (0.35, 0.7, 1.0, 1.0), "R": (0.45, 0.95, 0.5, 1.0)}
BEAT: Colour = (1.0, 0.85, 0.3, 1.0)
ACTIVE: Colour = (1.0, 1.0, 1.0, 1.0)
PIN: Colour = (1.0, 0.5, 0.1, 1.0)
TOUCH: Colour = (1.0, 0.5, 0.9, 1.0)
PROBLEM: Colour = (1.0, 0.3, 0.25, 1.0)
_SOLE = np.array(
    [(0.2, 0), (0.36, 0.1), (0.34, 0.4), (0.5, 0.7), (0.4, 0.9), (0.14, 1)], dtype=float
)
"""Half a sole's outline: across, in widths, and from the heel to the tip."""
_CELL = 4
"""Pixels."""
_MOST_DOTS = 2000
_handlers: list[Any] = []
stroke: list[Any] = []
"""The points of a path that is being drawn."""


@dataclass(frozen=True)
class Label:
    at: Any
    text: str
    colour: Colour
    raised: bool = False
    """Set above its point instead of on it."""


@dataclass
class Drawing:
    """World-space shapes by colour."""

    lines: dict[Colour, list[Floats]] = field(default_factory=lambda: defaultdict(list))
    """(2 n, 3): the ends of n segments."""
    dots: list[tuple[Any, Colour]] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)


def _segments(lines: Floats) -> Floats:
    """The ends of the segments of (..., points, 3) polylines."""
    return np.repeat(lines, 2, axis=-2)[..., 1:-1, :].reshape(-1, 3)


@lru_cache(maxsize=4)
def soles(trace: Trace) -> Floats:
    """(footprints, points, 3): each one's closed outline, lying on its ground."""
    heel, tip, width = trace.sole
    outline = np.vstack([_SOLE, _SOLE[::-1] * (-1, 1), _SOLE[:1]]) * (width, heel + tip) - (0, heel)
    at, normal, heading = trace.steps[:, :3], trace.steps[:, 3:6], np.radians(trace.steps[:, 6])
    level = np.stack([np.sin(heading), -np.cos(heading), np.zeros_like(heading)], axis=1)
    across = np.cross(level, normal)
    across /= np.linalg.norm(across, axis=1, keepdims=True)
    axes = np.stack([across, np.cross(normal, across)], axis=1)
    return np.asarray(at[:, None] + outline @ axes)


def _add_trace(drawing: Drawing, trace: Trace, pinned: set[int]) -> None:
    drawing.lines[PATH].append(_segments(trace.path))
    stops: dict[tuple[float, ...], list[int]] = defaultdict(list)
    for end, *at in trace.beats[:, 1:5].tolist():
        stops[tuple(round(part / trace.sole[2]) for part in at)].append(round(end))
        drawing.dots.append((at, PATH))
    for cell, frames in stops.items():
        ends = dict.fromkeys(map(str, (frames[0], frames[-1])))
        text = iface_("Frame {frame}").format(frame="-".join(ends))
        drawing.labels.append(Label(np.multiply(cell, trace.sole[2]), text, BEAT, raised=True))
    for at in trace.touches:
        drawing.dots.append((at, TOUCH))
        drawing.labels.append(Label(at, iface_("Touch"), TOUCH, raised=True))
    outlines = soles(trace)
    colours = [PIN if index in pinned else FEET[side] for index, side in enumerate(trace.sides)]
    for colour in set(colours):
        drawing.lines[colour].append(_segments(outlines[[it == colour for it in colours]]))
    # Each number goes outside its footprint, away from the path.
    turn = np.radians(trace.steps[:, 6])
    outwards = [2 * trace.sole[2] * (1 if side == "L" else -1) for side in trace.sides]
    left = np.stack([np.cos(turn), np.sin(turn), np.zeros_like(turn)], axis=1)
    beside = outlines.mean(axis=1) + left * np.reshape(outwards, (-1, 1))
    drawing.labels += [Label(beside[step], str(step), it) for step, it in enumerate(colours)]


def drawing_of(armature: bpy.types.Object) -> Drawing:
    settings, drawing = armature.gaitsmith, Drawing()
    nearest = getattr(solving.problems.get(armature.session_uid), "nearest", None)
    if nearest is not None:
        drawing.dots.append((nearest, PROBLEM))
        drawing.labels.append(Label(nearest, iface_("Gets this far"), PROBLEM, raised=True))
    if trace := trace_of(armature):
        _add_trace(drawing, trace, {pin.step for pin in settings.pins})
    if stroke:
        drawing.lines[BEAT].append(_segments(np.array(stroke)))
    for index, owner, name in beats.points_of(settings):
        colour = ACTIVE if index == settings.active_beat else BEAT
        drawing.dots.append((fields.typed_point(getattr(owner, name)), colour))
    drawing.dots += [(fields.typed_point(pin.at), PIN) for pin in settings.pins]
    return drawing


def _shown(context: bpy.types.Context) -> Drawing | None:
    if not (context.space_data.overlay.show_overlays and context.window_manager.gaitsmith.overlay):
        return None
    armature = current_character(context)
    return drawing_of(armature) if armature and armature.visible_get() else None


def _stroke(ends: Floats, colour: tuple[float, ...], width: float) -> None:
    shader = gpu.shader.from_builtin("POLYLINE_UNIFORM_COLOR")
    shader.uniform_float("viewportSize", gpu.state.viewport_get()[2:])
    shader.uniform_float("lineWidth", width * bpy.context.preferences.system.ui_scale)
    shader.uniform_float("color", colour)
    batch_for_shader(shader, "LINES", {"pos": ends.astype(np.float32)}).draw(shader)


def _draw_lines() -> None:
    drawing = _shown(bpy.context)
    if drawing is None:
        return
    gpu.state.blend_set("ALPHA")
    lift = (0, 0, bpy.context.region_data.view_distance * 1e-3)
    # Faint where something hides them, and then in full where nothing does.
    for test, strength in (("NONE", 0.3), ("LESS_EQUAL", 1.0)):
        gpu.state.depth_test_set(test)
        for (*colour, alpha), lines in drawing.lines.items():
            if len(ends := np.vstack(lines)):
                _stroke(ends + lift, (*colour, alpha * strength), 1.6)
    gpu.state.depth_test_set("NONE")
    gpu.state.blend_set("NONE")


def _write(place: Any, text: str, colour: Colour, size: float, rise: float = 0.0) -> None:
    blf.size(0, size)
    width, height = blf.dimensions(0, text)
    blf.position(0, round(place.x - width / 2), round(place.y - height / 2 + rise), 0)
    blf.color(0, *colour)
    blf.draw(0, text)


def _cells(x: float, y: float, letters: int) -> set[tuple[int, int]]:
    """The squares of a coarse grid on the screen that a text covers."""
    half = 3.4 * letters
    across = range(round((x - half) / _CELL), round((x + half) / _CELL))
    return set(product(across, range(round((y - 6) / _CELL), round((y + 6) / _CELL))))


def _draw_marks() -> None:
    context = bpy.context
    drawing = _shown(context)
    if drawing is None:
        return
    scale = context.preferences.system.ui_scale
    blf.enable(0, blf.SHADOW)
    blf.shadow(0, 6, 0, 0, 0, 0.9)
    blf.shadow_offset(0, 0, 0)
    for at, colour in drawing.dots[-_MOST_DOTS:]:
        if place := on_screen(context, at):
            _write(place, "\N{BLACK CIRCLE}", colour, (6 if colour == PATH else 12) * scale, -scale)
    taken: set[tuple[int, int]] = set()
    width, height = context.region.width, context.region.height
    for label in drawing.labels:
        place = on_screen(context, label.at)
        if not (place and 0 < place.x < width and 0 < place.y < height):
            continue
        # A label that would cover another steps up a line, or else is left out.
        for rise in (24, 40, 56) if label.raised else (0,):
            cells = _cells(place.x / scale, place.y / scale + rise, len(label.text))
            if taken.isdisjoint(cells):
                taken |= cells
                _write(place, label.text, label.colour, 12 * scale, rise * scale)
                break
    blf.disable(0, blf.SHADOW)


def register() -> None:
    for draw, stage in ((_draw_lines, "POST_VIEW"), (_draw_marks, "POST_PIXEL")):
        _handlers.append(bpy.types.SpaceView3D.draw_handler_add(draw, (), "WINDOW", stage))


def unregister() -> None:
    while _handlers:
        bpy.types.SpaceView3D.draw_handler_remove(_handlers.pop(), "WINDOW")
