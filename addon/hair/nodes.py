"""Geometry node groups written as expressions, and the modifiers that hold them."""

from collections.abc import Iterator
from typing import Any

import bpy

MARK = "gaitsmith_hair_version"
"""On the node groups, data objects and actions that a hair bake makes."""
VERSION = 1


class Graph:
    """A group with one geometry in and out. Methods take sockets or plain values."""

    def __init__(self, name: str) -> None:
        self.tree = bpy.data.node_groups.new(name, "GeometryNodeTree")
        self.tree[MARK] = VERSION
        for side in ("INPUT", "OUTPUT"):
            self.tree.interface.new_socket("Hair", in_out=side, socket_type="NodeSocketGeometry")
        self._columns: dict[str, int] = {}
        self.hair = self.node("NodeGroupInput")[0]

    def node(self, kind: str, *inputs: Any, **settings: Any) -> list[Any]:
        """Adds a node, feeds its inputs in order (None skips one), and returns its outputs."""
        return self.feed(self.add(kind, **settings), *inputs)

    def add(self, kind: str, **settings: Any) -> Any:
        """Adds a node with nothing connected."""
        node = self.tree.nodes.new(kind)
        for name, value in settings.items():
            setattr(node, name, value)
        return node

    def feed(self, node: Any, *inputs: Any) -> list[Any]:
        """Connects a node, and places it to the right of what feeds it."""
        column = 0
        for socket, value in zip(_usable(node.inputs), inputs, strict=False):
            if isinstance(value, bpy.types.NodeSocket):
                self.tree.links.new(value, socket)
                column = max(column, self._columns[value.node.name] + 1)
            elif value is not None:
                socket.default_value = value
        node.location = (200 * column, -220 * list(self._columns.values()).count(column))
        self._columns[node.name] = column
        return _usable(node.outputs)

    def math(self, operation: str, *inputs: Any) -> Any:
        """A Math node."""
        return self.node("ShaderNodeMath", *inputs, operation=operation)[0]

    def vector(self, operation: str, *inputs: Any) -> Any:
        """A Vector Math node."""
        return self.node("ShaderNodeVectorMath", *inputs, operation=operation)[0]

    def split(self, vector: Any) -> list[Any]:
        """The three components."""
        return self.node("ShaderNodeSeparateXYZ", vector)

    def position(self) -> Any:
        """Where each point is."""
        return self.node("GeometryNodeInputPosition")[0]

    def index(self) -> Any:
        """The number of each point."""
        return self.node("GeometryNodeInputIndex")[0]

    def geometry_of(self, obj: bpy.types.Object, space: str = "ORIGINAL") -> Any:
        """Another object's geometry."""
        outputs = self.node("GeometryNodeObjectInfo", obj, transform_space=space)
        return next(socket for socket in outputs if socket.type == "GEOMETRY")

    def attribute(self, name: Any, kind: str = "FLOAT_VECTOR") -> Any:
        """A named attribute."""
        return self.node("GeometryNodeInputNamedAttribute", name, data_type=kind)[0]

    def sample(self, geometry: Any, value: Any, index: Any, kind: str = "FLOAT_VECTOR") -> Any:
        """A value of one point of other geometry."""
        return self.node("GeometryNodeSampleIndex", geometry, value, index, data_type=kind)[0]

    def has_points(self, count: int) -> Any:
        """Whether the hair still has the points that it was baked with."""
        size = self.node("GeometryNodeAttributeDomainSize", self.hair, component="CURVE")[0]
        return self.math("COMPARE", size, count, 0.5)

    def finish(self, hair: Any) -> bpy.types.NodeTree:
        """Connects the output."""
        self.node("NodeGroupOutput", hair)
        return self.tree


def data_object(name: str, count: int) -> bpy.types.Object:
    """An object in no scene, whose loose vertices hold attributes for a node group to read."""
    mesh = bpy.data.meshes.new(name)
    mesh.vertices.add(count)
    obj = bpy.data.objects.new(name, mesh)
    obj[MARK] = VERSION
    return obj


def store(obj: bpy.types.Object, name: str, values: Any) -> None:
    """Gives a data object (points, 3) vectors or (points, 4) quaternions."""
    kind, field = ("QUATERNION", "value") if values.shape[1] == 4 else ("FLOAT_VECTOR", "vector")
    data = obj.data.attributes.new(name, kind, "POINT").data
    data.foreach_set(field, values.astype("float32").ravel())


def insert_modifier(obj: bpy.types.Object, tree: bpy.types.NodeTree, name: str, at: int) -> None:
    """Puts a group at a place in an object's stack."""
    active = obj.modifiers.active
    modifier = obj.modifiers.new(name, "NODES")
    modifier.node_group = tree
    # Combing must see the groom itself.
    modifier.show_in_editmode = False
    obj.modifiers.move(obj.modifiers.find(modifier.name), at)
    obj.modifiers.active = active or modifier


def our_modifiers(obj: bpy.types.Object) -> Iterator[bpy.types.Modifier]:
    """The modifiers that a hair bake added."""
    return (m for m in obj.modifiers if m.type == "NODES" and m.node_group and MARK in m.node_group)


def remove_modifiers(obj: bpy.types.Object) -> None:
    """Takes them away, with their data unless a copy of the object still uses it."""
    for modifier in list(our_modifiers(obj)):
        tree = modifier.node_group
        obj.modifiers.remove(modifier)
        if tree.users or tree.library:
            continue
        sources = {n.inputs[0].default_value for n in tree.nodes if n.type == "OBJECT_INFO"}
        ours = [each for each in sources if each and MARK in each]
        bpy.data.batch_remove([tree, *ours, *(each.data for each in ours)])


def _usable(sockets: Any) -> list[Any]:
    return [socket for socket in sockets if socket.enabled]
