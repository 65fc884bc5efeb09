"""Roots on a deforming scalp: how a groom is carried, and a carrier for one that has none."""

from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

import bpy
import numpy as np
from mathutils.bvhtree import BVHTree

from ...core.arrays import Floats, Ints
from ...core.errors import InputError
from ...core.hair.algebra import cross, dot, unit
from .nodes import MARK, Graph, data_object, insert_modifier, remove_modifiers, store
from .playback import Playback, positions, world_matrix

ROOTS = "Gaitsmith Hair Roots"
_UV = "surface_uv_coordinate"


def carrying_modifiers(groom: bpy.types.Object) -> list[str]:
    """The user's modifiers that keep a groom on its surface."""
    return [
        modifier.name
        for modifier in groom.modifiers
        if modifier.type == "NODES"
        and modifier.show_viewport
        and modifier.node_group
        and MARK not in modifier.node_group
        and any(_carries(tree) for tree in _nested(modifier.node_group, set()))
    ]


def _nested(tree: Any, seen: set[Any]) -> Iterator[Any]:
    if tree and tree not in seen:
        seen.add(tree)
        yield tree
        for node in tree.nodes:
            yield from _nested(getattr(node, "node_tree", None), seen)


def _carries(tree: Any) -> bool:
    # From Blender 5.2 an asset does this in place of the node.
    nodes = (node.bl_idname == "GeometryNodeDeformCurvesOnSurface" for node in tree.nodes)
    return tree.name.startswith("Sample Surface Deformation") or any(nodes)


class Probe:
    """A stand-in for a groom, carried just as it is, that shows how each root moves.

    Each of its strands is a root and three points beside it, one along each axis.
    """

    def __init__(self, groom: bpy.types.Object, strands: Ints, roots: Floats, cleanup: ExitStack):
        self.roots = roots
        self._reach = float(np.ptp(positions(groom.data), axis=0).max()) / 4 or 1.0
        data = bpy.data.hair_curves.new("Gaitsmith Probe")
        self.object = groom.copy()
        self.object.data = data
        cleanup.callback(bpy.data.batch_remove, (self.object, data))
        kept = carrying_modifiers(groom)
        for modifier in list(self.object.modifiers):
            if modifier.name not in kept:
                self.object.modifiers.remove(modifier)
        cleanup.callback(remove_modifiers, self.object)
        data.add_curves([4] * len(roots))
        points = roots[:, None] + self._reach * np.eye(4, 3, -1)
        data.attributes["position"].data.foreach_set("vector", points.astype(np.float32).ravel())
        data.surface, data.surface_uv_map = groom.data.surface, groom.data.surface_uv_map
        if (uv := groom.data.attributes.get(_UV)) and uv.domain == "CURVE":
            values = np.empty(2 * len(uv.data), np.float32)
            uv.data.foreach_get("vector", values)
            chosen = values.reshape(-1, 2)[strands].ravel()
            data.attributes.new(_UV, "FLOAT2", "CURVE").data.foreach_set("vector", chosen)

    def read(self, graph: bpy.types.Depsgraph) -> Floats:
        """(strands or 1, 4, 4): from the groom's own space to the world, at each root."""
        matrix = world_matrix(self.object, graph)[None]
        if not self.object.modifiers:
            return matrix
        points = positions(self.object.evaluated_get(graph).data)
        if len(points) != 4 * len(self.roots):
            raise InputError(
                "The modifier that keeps this groom on its surface also adds or removes points. "
                "Put Deform Curves on Surface in a modifier of its own."
            )
        points = points.reshape(-1, 4, 3)
        carried = np.tile(np.eye(4), (len(points), 1, 1))
        carried[:, :3, :3] = axes = (points[:, 1:] - points[:, :1]).swapaxes(1, 2) / self._reach
        carried[:, :3, 3] = points[:, 0] - (axes @ self.roots[:, :, None])[..., 0]
        placed: Floats = matrix @ carried
        return placed


class Scalp:
    """A mesh at rest in a groom's space, to whose triangles roots can be tied."""

    def __init__(self, mesh: bpy.types.Object, groom: bpy.types.Object, playback: Playback):
        # Subdivision may differ in a render, but it keeps the vertices of its cage first.
        cage = mesh.copy()
        try:
            while cage.modifiers and cage.modifiers[-1].type in ("SUBSURF", "MULTIRES"):
                cage.modifiers.remove(cage.modifiers[-1])
            cage.hide_viewport = False
            playback.scene.collection.objects.link(cage)
            with playback.at_rest() as rest:
                faces = cage.evaluated_get(rest).data.loop_triangles
                corners = np.empty(3 * len(faces), np.int32)
                faces.foreach_get("vertices", corners)
                into = np.linalg.pinv(world_matrix(groom, rest)) @ world_matrix(mesh, rest)
                vertices = positions(mesh.evaluated_get(rest).data)
        finally:
            bpy.data.objects.remove(cage)
        self.mesh, self.vertices = mesh, vertices @ into[:3, :3].T + into[:3, 3]
        a, b, c = self.vertices[corners.reshape(-1, 3)].transpose(1, 2, 0)
        area = np.linalg.norm(cross(b - a, c - a), axis=0)
        self.triangles = corners.reshape(-1, 3)[area > 1e-4 * area.max(initial=0)]
        if not len(self.triangles):
            raise InputError(f"'{mesh.name}' has no faces to grow hair from. Choose another mesh.")

    def carry(self, groom: bpy.types.Object, roots: Floats, at: int) -> None:
        """Adds a modifier that moves each strand with the triangle nearest to its root."""
        tree = BVHTree.FromPolygons(self.vertices.tolist(), self.triangles.tolist())
        corners = self.triangles[[tree.find_nearest(root)[2] for root in roots.tolist()]]
        a, b, c = self.vertices[corners].transpose(1, 2, 0)
        normal, offset = cross(b - a, c - a), roots.T - a
        u, v = dot(cross(offset, c - a), normal), dot(cross(b - a, offset), normal)
        shares = np.array([dot(normal, normal) - u - v, u, v]) / dot(normal, normal)
        x, z = unit(b - a), unit(normal)
        origin = shares[0] * a + shares[1] * b + shares[2] * c
        ties = data_object(f"{groom.name} Hair Roots", len(roots))
        values = {"corners": corners.T, "shares": shares, "origin": origin}
        for name, each in {**values, "x": x, "y": cross(z, x), "z": z}.items():
            store(ties, name, each.T)
        insert_modifier(groom, self._carrier(ties), ROOTS, at)

    def _carrier(self, ties: bpy.types.Object) -> bpy.types.NodeTree:
        g = Graph(ties.name)
        source, strand = g.geometry_of(ties), g.node("GeometryNodeCurveOfPoint")[0]
        corners, shares, origin, *groomed = (
            g.sample(source, g.attribute(name), strand)
            for name in ("corners", "shares", "origin", "x", "y", "z")
        )
        skin, position = g.geometry_of(self.mesh, "RELATIVE"), g.position()
        a, b, c = (g.sample(skin, position, corner) for corner in g.split(corners))
        edge = g.vector("SUBTRACT", b, a)
        x = g.vector("NORMALIZE", edge)
        z = g.vector("NORMALIZE", g.vector("CROSS_PRODUCT", edge, g.vector("SUBTRACT", c, a)))
        offset = g.vector("SUBTRACT", position, origin)
        amounts = [*g.split(shares), *(g.vector("DOT_PRODUCT", offset, axis) for axis in groomed)]
        moved: Any = (0, 0, 0)
        parts = (a, b, c, x, g.vector("CROSS_PRODUCT", z, x), z)
        for part, amount in zip(parts, amounts, strict=True):
            moved = g.vector("MULTIPLY_ADD", part, amount, moved)
        count = g.node("GeometryNodeAttributeDomainSize", g.hair, component="CURVE")[1]
        intact = g.math("COMPARE", count, len(ties.data.vertices), 0.5)
        return g.finish(g.node("GeometryNodeSetPosition", g.hair, intact, moved)[0])
