"""An FBX file as a tree that can be changed, through the parser and encoder that Blender ships."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any

_WRITERS = {
    "B": "bool", "C": "char", "Z": "int8", "Y": "int16", "I": "int32", "L": "int64",
    "F": "float32", "D": "float64", "R": "bytes", "S": "string", "i": "int32_array",
    "l": "int64_array", "f": "float32_array", "d": "float64_array", "b": "bool_array",
    "c": "byte_array",
}  # fmt: skip
"""By the letter that stands for a type in the file."""
CLASS = b"\0\1"
"""Between an object's name and its class."""


@dataclass(eq=False, slots=True)
class Node:
    """One element."""

    name: bytes
    types: str = ""
    """A letter for each value."""
    values: list[Any] = field(default_factory=list)
    children: list["Node"] = field(default_factory=list)

    def add(self, name: bytes, types: str = "", *values: Any) -> "Node":
        """Append a child, and return it."""
        self.children.append(Node(name, types, list(values)))
        return self.children[-1]

    def find(self, name: bytes, *first: Any) -> "Node | None":
        """The first child of a name, whose values start so."""
        named = (child for child in self.children if child.name == name)
        return next((child for child in named if child.values[: len(first)] == [*first]), None)

    def ensure(self, name: bytes, types: str = "", *values: Any) -> "Node":
        """That child, made if it is missing."""
        return self.find(name, *values) or self.add(name, types, *values)


def read_tree(path: Path) -> tuple[Node, int]:
    """The top of the tree, and the file's version."""

    def node(element: Any) -> Node:
        children = [node(child) for child in element.elems]
        return Node(element.id, element.props_type.decode(), list(element.props), children)

    top, version = import_module("io_scene_fbx.parse_fbx").parse(str(path))
    return node(top), version


def write_tree(path: Path, top: Node, version: int, names: Mapping[bytes, bytes]) -> None:
    """Objects are renamed by `names` on the way."""
    encoder = import_module("io_scene_fbx.encode_bin")

    def element(node: Node) -> Any:
        made = encoder.FBXElem(node.name)
        for kind, value in zip(node.types, node.values, strict=True):
            getattr(made, f"add_{_WRITERS[kind]}")(renamed(value) if kind == "S" else value)
        made.elems.extend(map(element, node.children))
        return made

    def renamed(text: bytes) -> bytes:
        name, mark, rest = text.partition(CLASS)
        return names.get(name, name) + mark + rest

    encoder.write(str(path), element(top), version)
