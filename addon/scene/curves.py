"""Curve objects as polylines in world space."""

import bpy
import numpy as np
from mathutils.geometry import interpolate_bezier

from ...core.arrays import Floats
from ...core.errors import InputError

STEPS = 32
"""Points to a span, whatever the resolution at which the curve is drawn."""


def read_curve(obj: bpy.types.Object, graph: bpy.types.Depsgraph) -> Floats:
    """(points, 3) along an object's longest spline; a closed one ends on its first point."""
    evaluated = obj.evaluated_get(graph)
    matrix = np.array(evaluated.matrix_world, float)
    if obj.type == "CURVES":
        lines = _drawn_lines(evaluated.data)
    elif obj.data.shape_keys or any(m.show_viewport and m.type in _DEFORM for m in obj.modifiers):
        lines = _deformed_lines(evaluated, graph)
    else:
        lines = _spline_lines(obj.data)
    lines = [line @ matrix[:3, :3].T + matrix[:3, 3] for line in lines if len(line) > 1]
    steps = [np.linalg.norm(np.diff(line, axis=0), axis=1) for line in lines]
    lengths = [float(step.sum()) for step in steps]
    if not lengths or not 0 < max(lengths) < np.inf:
        raise InputError(f"The curve '{obj.name}' has no length. Give it two or more points.")
    longest = int(np.argmax(lengths))
    line: Floats = lines[longest][np.r_[True, steps[longest] > 0]]
    return line


_DEFORM = {"HOOK", "ARMATURE", "LATTICE", "SHRINKWRAP", "SIMPLE_DEFORM", "CURVE", "WARP", "SMOOTH"}


def _deformed_lines(evaluated: bpy.types.Object, graph: bpy.types.Depsgraph) -> list[Floats]:
    try:
        return _spline_lines(evaluated.to_curve(graph, apply_modifiers=True))
    finally:
        evaluated.to_curve_clear()


def _spline_lines(curve: bpy.types.Curve) -> list[Floats]:
    return [_spline(spline) for spline in curve.splines if spline.point_count_u > 1]


def _spline(spline: bpy.types.Spline) -> Floats:
    closed = spline.use_cyclic_u
    if spline.type == "BEZIER":
        knots = [(p.handle_left, p.co, p.handle_right) for p in spline.bezier_points]
        return _bezier(np.array(knots, float), closed)
    points = np.array([point.co for point in spline.points], float)
    if spline.type == "NURBS":
        points = _nurbs(spline, points)
    line: Floats = np.concatenate([points, points[: int(closed)]])[:, :3]
    return line


def _bezier(knots: Floats, closed: bool) -> Floats:
    """From (n, 3, 3) left handles, points and right handles."""
    spans = list(zip(knots, np.roll(knots, -1, axis=0), strict=True))[: None if closed else -1]
    parts = [interpolate_bezier(a[1], a[2], b[0], b[1], STEPS + 1)[:-1] for a, b in spans]
    return np.concatenate([*map(np.array, parts), [spans[-1][1][1]]]).astype(float)


def _nurbs(spline: bpy.types.Spline, points: Floats) -> Floats:
    """Blender's tessellation of a bare copy, made outside the user's file."""
    with bpy.data.temp_data() as scratch:
        curve = scratch.curves.new("Path", "CURVE")
        curve.dimensions = "3D"
        copy = curve.splines.new("NURBS")
        copy.points.add(len(points) - 1)
        copy.points.foreach_set("co", points.ravel())
        for name in ("use_cyclic_u", "use_endpoint_u", "use_bezier_u", "order_u"):
            setattr(copy, name, getattr(spline, name))
        # Samples miss the knots, where a NURBS may have a corner.
        copy.resolution_u = 4 * STEPS
        mesh = scratch.objects.new("Path", curve).to_mesh()
        return np.array([vertex.co for vertex in mesh.vertices], float).reshape(-1, 3)


def _drawn_lines(curves: bpy.types.Curves) -> list[Floats]:
    """A hair-style Curves object, through its control points."""
    points = np.empty(3 * len(curves.points), np.float32)
    curves.points.foreach_get("position", points)
    cyclic = curves.attributes.get("cyclic")
    lines = []
    for index, curve in enumerate(curves.curves):
        line = points.reshape(-1, 3)[curve.first_point_index :][: curve.points_length]
        closed = bool(cyclic and cyclic.data[index].value)
        lines.append(np.concatenate([line, line[: int(closed)]]).astype(float))
    return lines
