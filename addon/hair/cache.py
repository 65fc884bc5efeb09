"""The baked motion of a groom, as plain Blender data that plays without the add-on.

The cache holds each frame's shape in the groom's own space, one attribute a frame. Its modifier
goes first in the stack, so whatever carried, clumped or multiplied the groom still does, and roots
stay on the head between frames.
"""

from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np

from ...core.arrays import Floats
from ...core.hair.guides import Binding
from .nodes import Graph, data_object, store

SHIFT, TURN = "shift #", "turn #"


@dataclass(frozen=True)
class Span:
    """The frames that a cache holds."""

    first: int
    count: int
    loop: bool


def store_frame(cache: bpy.types.Object, index: int, shifts: Floats, turns: Floats | None) -> None:
    """Adds one frame of (points, 3) shifts from the groom and, for guides, (points, 4) turns."""
    store(cache, SHIFT.replace("#", str(index)), shifts)
    if turns is not None:
        store(cache, TURN.replace("#", str(index)), turns)


def player(
    name: str, cache: bpy.types.Object, span: Span, binding: Binding | None
) -> bpy.types.NodeTree:
    """The node group that plays a cache. Without a binding, the cache has every point."""
    g = Graph(name)
    source, moment = g.geometry_of(cache), _moment(g, span)
    shift = _blended(g, SHIFT, "FLOAT_VECTOR", moment)
    if binding is None:
        intact = g.has_points(len(cache.data.vertices))
        offset = g.sample(source, shift, g.index())
        return g.finish(g.node("GeometryNodeSetPosition", g.hair, intact, None, offset)[0])
    turn = _blended(g, TURN, "QUATERNION", moment)
    scalar, *axis = g.node("FunctionNodeRotationToQuaternion", turn)
    now = {"shift": shift, "axis": g.node("ShaderNodeCombineXYZ", *axis)[0], "scalar": scalar}
    for key, value in now.items():
        kind = "FLOAT" if key == "scalar" else "FLOAT_VECTOR"
        source = g.node(
            "GeometryNodeStoreNamedAttribute", source, None, key, value, data_type=kind
        )[0]
    ties = data_object(f"{name} Binding", len(binding.starts))
    for key, values in vars(binding).items():
        store(ties, key, np.asarray(values))
    offset = _following(g, source, g.geometry_of(ties))
    return g.finish(_moved_unstretched(g, offset, g.has_points(len(binding.starts))))


def _moment(g: Graph, span: Span) -> tuple[Any, Any, Any]:
    """The stored frames before and after the present, and how far it is between them."""
    last = span.count - 1
    time = g.math("SUBTRACT", g.node("GeometryNodeInputSceneTime")[1], span.first)
    if span.loop and last:
        time = g.math("FLOORED_MODULO", time, last)
    time = g.math("MINIMUM", g.math("MAXIMUM", time, 0), last)
    before = g.math("FLOOR", time)
    return before, g.math("MINIMUM", g.math("ADD", before, 1), last), g.math("FRACT", time)


def _blended(g: Graph, pattern: str, kind: str, moment: tuple[Any, Any, Any]) -> Any:
    *frames, share = moment
    numbers = [g.node("FunctionNodeValueToString", frame)[0] for frame in frames]
    names = [g.node("FunctionNodeReplaceString", pattern, "#", number)[0] for number in numbers]
    ends = [g.attribute(name, kind) for name in names]
    mixed = "ROTATION" if kind == "QUATERNION" else "VECTOR"
    return g.node("ShaderNodeMix", share, *ends, data_type=mixed)[0]


def _following(g: Graph, guides: Any, ties: Any) -> Any:
    """Each point's shift: that of its guides, plus the turn of its offset from them."""
    index = g.index()
    starts, shares, weights, offset = (
        g.sample(ties, g.attribute(key), index)
        for key in ("starts", "shares", "weights", "offsets")
    )
    shifts, axes = g.attribute("shift"), g.attribute("axis")
    scalars = g.attribute("scalar", "FLOAT")
    shift: Any = (0, 0, 0)
    axis: Any = (0, 0, 0)
    scalar: Any = 0
    for start, share, weight in zip(*map(g.split, (starts, shares, weights)), strict=True):
        later = g.math("MULTIPLY", weight, share)
        ends = ((start, g.math("SUBTRACT", weight, later)), (g.math("ADD", start, 1), later))
        for point, part in ends:
            shift = g.vector("MULTIPLY_ADD", g.sample(guides, shifts, point), part, shift)
            axis = g.vector("MULTIPLY_ADD", g.sample(guides, axes, point), part, axis)
            scalar = g.math("MULTIPLY_ADD", g.sample(guides, scalars, point, "FLOAT"), part, scalar)
    turn = g.node("FunctionNodeQuaternionToRotation", scalar, *g.split(axis))[0]
    turned = g.node("FunctionNodeRotateVector", offset, turn)[0]
    return g.vector("ADD", shift, g.vector("SUBTRACT", turned, offset))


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
