"""Geometry node groups written as expressions, and the modifiers that hold them."""

import hashlib
from collections.abc import Iterator
from typing import Any

import bpy
from bpy.app.translations import pgettext_rpt as rpt_

MARK = "gaitsmith_hair_version"
"""On the node groups, data objects and actions that a hair bake makes."""
VERSION = 1
_FINGERPRINT = "gaitsmith_fingerprint"
_COLUMN, _ROW = 200, 220
"""The grid that nodes are placed on."""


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
        node.location = (_COLUMN * column, -_ROW * list(self._columns.values()).count(column))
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
        self.tree[_FINGERPRINT] = _fingerprint(self.tree)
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
    modifier = obj.modifiers.get(name)
    if modifier is None or modifier.type != "NODES" or modifier.node_group:
        modifier = obj.modifiers.new(name, "NODES")
    modifier.node_group = tree
    # Combing must see the groom itself.
    modifier.show_in_editmode = False
    obj.modifiers.move(obj.modifiers.find(modifier.name), at)
    obj.modifiers.active = active or modifier


def our_modifiers(obj: bpy.types.Object) -> Iterator[bpy.types.Modifier]:
    """The modifiers that a hair bake added."""
    return (m for m in obj.modifiers if m.type == "NODES" and m.node_group and MARK in m.node_group)


def remove_modifiers(obj: bpy.types.Object) -> list[str]:
    """Takes them away, with the data that nothing else uses. Names any edited group that stays.

    Removing a modifier deletes its drivers, so one that has any is left empty for the next bake.
    """
    notes = []
    driven = [curve.data_path for curve in obj.animation_data.drivers] if obj.animation_data else []
    for modifier in list(our_modifiers(obj)):
        tree = modifier.node_group
        if any(path.startswith(modifier.path_from_id()) for path in driven):
            modifier.node_group = None
        else:
            obj.modifiers.remove(modifier)
        if tree.users > tree.use_fake_user or tree.library:
            continue
        if tree.use_fake_user or _is_edited(tree):
            tree.use_fake_user = True
            text = rpt_("Your node group '{name}' is kept with its cache, and has a fake user.")
            notes.append(text.format(name=tree.name))
            continue
        sources = {n.inputs[0].default_value for n in tree.nodes if n.type == "OBJECT_INFO"}
        bpy.data.node_groups.remove(tree)
        ours = [each for each in sources if each and MARK in each and not each.users]
        bpy.data.batch_remove([*ours, *(each.data for each in ours if each.data.users == 1)])
    return notes


def _is_edited(tree: bpy.types.NodeTree) -> bool:
    """Whether a group is keyed, driven, an asset, a copy, renamed or rewired."""
    if tree.animation_data or tree.asset_data:
        return True
    if _FINGERPRINT in tree:
        return bool(tree[_FINGERPRINT] != _fingerprint(tree))
    # The first release stored none. A node that was added or moved by hand lies off the grid.
    return any(node.location.x % _COLUMN or node.location.y % _ROW for node in tree.nodes)


def _fingerprint(tree: bpy.types.NodeTree) -> str:
    links = sorted((link.from_node.name, link.to_node.name) for link in tree.links)
    fed = {link.to_socket for link in tree.links}
    values = [[_value(s) for s in _usable(node.inputs) if s not in fed] for node in tree.nodes]
    nodes = [
        (node.name, node.mute, getattr(node, "operation", ""), own)
        for node, own in zip(tree.nodes, values, strict=True)
    ]
    described = repr((tree.name, sorted(map(repr, nodes)), links))
    return hashlib.blake2b(described.encode(), digest_size=12).hexdigest()


def _value(socket: Any) -> object:
    value = getattr(socket, "default_value", None)
    if isinstance(value, bpy.types.ID):
        return None  # Its name may change.
    return value if isinstance(value, int | float | str | None) else value[:]


def _usable(sockets: Any) -> list[Any]:
    return [socket for socket in sockets if socket.enabled]
