"""The baked motion of a groom, as plain Blender data that plays without the add-on.

The cache holds each frame's shape in the groom's own space. Its modifier goes first in the stack,
so whatever carried, clumped or multiplied the groom still does, and roots stay on the head between
frames.
"""

import math
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np

from ...core.arrays import Floats
from ...core.hair.guides import Binding
from .nodes import Graph, data_object, store

SHIFT, TURN = "shift #", "turn #"
"""Attribute names, with the page's number for the #."""
MOST_PAGES = 48
"""Blender slows down with the square of the number of attributes."""
EXACT = 2**24
"""The largest index that a Math node's float can hold."""


@dataclass(frozen=True)
class Layout:
    """How frames lie in a cache: several on each page, which is one attribute of a mesh."""

    first: int
    frames: int
    loop: bool
    points: int
    """In one frame."""

    @property
    def page(self) -> int:
        """Frames on a page."""
        return max(min(math.ceil(self.frames / MOST_PAGES), EXACT // self.points), 1)


def store_page(cache: bpy.types.Object, pattern: str, page: int, frames: list[Floats]) -> None:
    """Adds (points, 3) shifts from the groom, or (points, 4) turns, for the frames of a page."""
    values = np.concatenate(frames)
    whole = np.resize(values, (len(cache.data.vertices), values.shape[1]))
    store(cache, pattern.replace("#", str(page)), whole)


def player(cache: bpy.types.Object, layout: Layout, binding: Binding | None) -> bpy.types.NodeTree:
    """The node group that plays a cache. Without a binding, the cache has every point."""
    g = Graph(cache.name)
    source, moment = g.geometry_of(cache), _moment(g, layout)
    shift = _read(g, source, SHIFT, moment)
    if binding is None:
        intact = g.has_points(layout.points)
        return g.finish(g.node("GeometryNodeSetPosition", g.hair, intact, None, shift)[0])
    scalar, *axis = g.node("FunctionNodeRotationToQuaternion", _read(g, source, TURN, moment))
    guides = g.node("GeometryNodePoints", layout.points, shift)[0]
    now = (
        ("axis", g.node("ShaderNodeCombineXYZ", *axis)[0], "FLOAT_VECTOR"),
        ("w", scalar, "FLOAT"),
    )
    for key, value, kind in now:
        guides = g.node(
            "GeometryNodeStoreNamedAttribute", guides, None, key, value, data_type=kind
        )[0]
    ties = data_object(f"{cache.name} Binding", len(binding.starts))
    for key in _TIES:
        store(ties, key, getattr(binding, key))
    offset = _following(g, guides, g.geometry_of(ties), binding.parting)
    return g.finish(_moved_unstretched(g, offset, g.has_points(len(binding.starts))))


_TIES = ("starts", "shares", "weights", "offsets")


def _moment(g: Graph, layout: Layout) -> tuple[Any, list[tuple[Any, Any]]]:
    """How far the present is between two stored frames, and a point's page and index in each."""
    last = layout.frames - 1
    time = g.math("SUBTRACT", g.node("GeometryNodeInputSceneTime")[1], layout.first)
    if layout.loop and last:
        time = g.math("FLOORED_MODULO", time, last)
    time = g.math("MINIMUM", g.math("MAXIMUM", time, 0), last)
    before = g.math("FLOOR", time)
    places = []
    for frame in (before, g.math("MINIMUM", g.math("ADD", before, 1), last)):
        page = g.math("FLOOR", g.math("DIVIDE", frame, layout.page))
        row = g.math("MULTIPLY_ADD", page, -layout.page, frame)
        index = g.math("MULTIPLY_ADD", row, layout.points, g.index())
        places.append((g.node("FunctionNodeValueToString", page)[0], index))
    return g.math("FRACT", time), places


def _read(g: Graph, source: Any, pattern: str, moment: tuple[Any, list[tuple[Any, Any]]]) -> Any:
    """Each cached point's shift or turn at present."""
    kind, mixed = ("QUATERNION", "ROTATION") if pattern == TURN else ("FLOAT_VECTOR", "VECTOR")
    share, places = moment
    ends = []
    for page, index in places:
        name = g.node("FunctionNodeReplaceString", pattern, "#", page)[0]
        ends.append(g.sample(source, g.attribute(name, kind), index, kind))
    return g.node("ShaderNodeMix", share, *ends, data_type=mixed)[0]


def _following(g: Graph, guides: Any, ties: Any, parting: float) -> Any:
    """Each point's shift: that of its guides, plus the turn of its offset from them."""
    starts, shares, weights, offset = (g.sample(ties, g.attribute(key), g.index()) for key in _TIES)
    fields = (g.position(), g.attribute("axis"), g.attribute("w", "FLOAT"))
    shift: Any = (0, 0, 0)
    axis: Any = (0, 0, 0)
    scalar = total = nearest = None
    for start, share, weight in zip(*map(g.split, (starts, shares, weights)), strict=True):
        own_shift, own_axis, own_scalar = _along(g, guides, fields, start, share)
        part = weight
        if nearest is None:
            nearest = own_shift
        else:
            # A strand interpolated between guides on both sides of a collider would lie inside it.
            apart = g.math("DIVIDE", g.vector("DISTANCE", own_shift, nearest), parting)
            squared = g.math("MULTIPLY", apart, apart)
            part = g.math("DIVIDE", weight, g.math("MULTIPLY_ADD", squared, squared, 1))
        shift = g.vector("MULTIPLY_ADD", own_shift, part, shift)
        axis = g.vector("MULTIPLY_ADD", own_axis, part, axis)
        scalar = g.math("MULTIPLY_ADD", own_scalar, part, scalar or 0)
        total = g.math("ADD", part, total or 0)
    turn = g.node("FunctionNodeQuaternionToRotation", scalar, *g.split(axis))[0]
    turned = g.node("FunctionNodeRotateVector", offset, turn)[0]
    return g.vector("ADD", g.vector("DIVIDE", shift, total), g.vector("SUBTRACT", turned, offset))


def _along(g: Graph, guides: Any, fields: tuple[Any, ...], start: Any, share: Any) -> list[Any]:
    """The values of some fields part of the way from one guide point to the next."""
    ends, found = (start, g.math("ADD", start, 1)), []
    for field in fields:
        kind, mixed = ("FLOAT_VECTOR", "VECTOR") if field.type == "VECTOR" else ("FLOAT", "FLOAT")
        values = [g.sample(guides, field, end, kind) for end in ends]
        found.append(g.node("ShaderNodeMix", share, *values, data_type=mixed)[0])
    return found


def _moved_unstretched(g: Graph, offset: Any, intact: Any) -> Any:
    """Moves the points, then rebuilds each strand from its root with its groomed lengths."""
    capture = g.add("GeometryNodeCaptureAttribute")
    capture.capture_items.new("VECTOR", "Groom")
    g.tree.links.new(g.position(), capture.inputs["Groom"])
    hair, groom = g.feed(capture, g.hair)[0], capture.outputs["Groom"]
    hair = g.node("GeometryNodeSetPosition", hair, intact, None, offset)[0]
    previous = g.math("SUBTRACT", g.index(), 1)

    def segment(points: Any) -> Any:
        before = g.add("GeometryNodeFieldAtIndex", data_type="FLOAT_VECTOR")
        inputs = (previous, points) if before.inputs[0].name == "Index" else (points, previous)
        return g.vector("SUBTRACT", points, g.feed(before, *inputs)[0])

    direction = g.vector("NORMALIZE", segment(g.position()))
    step = g.vector("SCALE", direction, g.vector("LENGTH", segment(groom)))
    strand, place = g.node("GeometryNodeCurveOfPoint")
    step = g.node("GeometryNodeSwitch", place, groom, step, input_type="VECTOR")[0]
    rebuilt = g.node("GeometryNodeAccumulateField", step, strand, data_type="FLOAT_VECTOR")[0]
    return g.node("GeometryNodeSetPosition", hair, intact, rebuilt)[0]
