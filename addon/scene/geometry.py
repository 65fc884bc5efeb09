"""Evaluated meshes as arrays, with everything that is built on them kept until they change."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any
from weakref import WeakValueDictionary

import bpy
import numpy as np

from ...core.arrays import Floats
from ...core.terrain.shapes import Copies, Shape
from .trees import TreeMesh

KEPT_STAGES = 3
"""Undo, or two characters with different ground, go back and forth between a few versions."""
_shapes: WeakValueDictionary[bytes, Shape] = WeakValueDictionary()
_meshes: WeakValueDictionary[bytes, TreeMesh] = WeakValueDictionary()
_kept: list[tuple[set[int], list[object]]] = []


@dataclass(frozen=True, eq=False)
class Piece:
    """One evaluated mesh, at one or more places."""

    owner: bpy.types.Object
    """The object in the scene: itself, or whatever instances it."""
    source: bpy.types.Object
    """The object that has the mesh."""
    digest: bytes
    shape: Shape
    matrices: Floats
    """(copies, 4, 4)."""


def read_pieces(
    graph: bpy.types.Depsgraph, wanted: Callable[[bpy.types.Object, bpy.types.Object], bool]
) -> list[Piece]:
    """The visible meshes and instances for which `wanted(owner, source)` holds."""
    shapes: dict[int, tuple[bytes, Shape]] = {}
    places: dict[tuple[Any, Any, int], list[Any] | None] = {}
    # An entry, and a mesh made by geometry nodes, last only until the next entry is taken.
    for entry in graph.object_instances:
        obj = entry.object
        if obj.type != "MESH" or not (entry.is_instance or entry.show_self):
            continue
        mesh = obj.data
        owner = entry.parent if entry.is_instance else obj
        key = owner.original, obj.original, mesh.as_pointer()
        if key not in places:
            places[key] = [] if len(mesh.polygons) and wanted(*key[:2]) else None
            if places[key] is not None and key[2] not in shapes:
                shapes[key[2]] = _read_shape(mesh)
        if (matrices := places[key]) is not None:
            matrices.append(entry.matrix_world.copy())
    return [
        Piece(owner, source, *shapes[address], _finite(matrices))
        for (owner, source, address), matrices in places.items()
        if matrices
    ]


def _finite(matrices: list[Any]) -> Floats:
    array = np.array([[row[:] for row in matrix] for matrix in matrices])
    sound: Floats = array[np.isfinite(array).all(axis=(1, 2))]
    return sound


def _read_shape(mesh: bpy.types.Mesh) -> tuple[bytes, Shape]:
    vertices = np.empty(3 * len(mesh.vertices), np.float32)
    mesh.attributes["position"].data.foreach_get("vector", vertices)
    corners = np.empty(len(mesh.loops), np.int32)
    mesh.attributes[".corner_vert"].data.foreach_get("value", corners)
    starts = np.empty(len(mesh.polygons), np.int32)
    mesh.polygons.foreach_get("loop_start", starts)
    digest = _digest(array.data for array in (vertices, corners, starts))
    shape = _shapes.get(digest)
    if shape is None:
        triangles = corners
        if len(corners) != 3 * len(starts):
            triangles = np.empty(3 * len(mesh.loop_triangles), np.int32)
            mesh.loop_triangles.foreach_get("loops", triangles)
            triangles = corners[triangles]
        shape = _shapes[digest] = Shape(vertices.reshape(-1, 3), triangles.reshape(-1, 3))
    return digest, shape


def _digest(parts: Iterable[Any]) -> bytes:
    total = hashlib.sha1(usedforsecurity=False)
    for part in parts:
        total.update(part)
        total.update(len(part).to_bytes(8))
    return total.digest()


def mesh_of(pieces: Sequence[Piece]) -> TreeMesh:
    """One ground of some pieces: the very same object for as long as they stay the same."""
    alike: dict[bytes, list[Piece]] = defaultdict(list)
    for piece in pieces:
        alike[piece.digest].append(piece)
    groups = {
        digest: Copies(same[0].shape, np.concatenate([piece.matrices for piece in same]))
        for digest, same in sorted(alike.items())
    }
    digest = _digest(_contents(groups))
    mesh = _meshes.get(digest)
    if mesh is None:
        mesh = _meshes[digest] = TreeMesh.of_copies(list(groups.values()))
    mesh.parts = [(piece.owner.name, Copies(piece.shape, piece.matrices)) for piece in pieces]
    return mesh


def _contents(groups: dict[bytes, Copies]) -> Iterator[bytes]:
    for digest, group in groups.items():
        yield digest
        yield group.matrices.tobytes()


def keep(pieces: Iterable[Piece], meshes: Iterable[object]) -> None:
    """Hold on to what a stage was made of, and let go of what older ones were."""
    held = [*meshes, *(piece.shape for piece in pieces)]
    identity = set(map(id, held))
    _kept[:] = [entry for entry in _kept if entry[0] != identity][1 - KEPT_STAGES :]
    _kept.append((identity, held))
