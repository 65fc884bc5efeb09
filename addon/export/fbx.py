"""Adds animations to an FBX file that Blender has written."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from ...core.arrays import Floats
from ...core.math.quaternions import to_eulers
from .fbx_tree import CLASS, Node, read_tree, write_tree
from .takes import Track

_SECOND = 46_186_158_000
"""In the file's time."""
_LINEAR = np.array([0x6104], np.int32)
_DEFAULT_TANGENTS = np.array([0, 0, 3333 << 16 | 3333, 0], np.int32).view(np.float32)
"""No slopes, and two weights of a third packed into one number. Linear keys use neither."""
_ANIMATION = (b"AnimationStack", b"AnimationLayer", b"AnimationCurveNode", b"AnimationCurve")


class FbxFile:
    """The tree of a file whose unit is `unit` metres."""

    def __init__(self, path: Path, unit: float) -> None:
        self._path, self._unit = path, unit
        self._top, self._version = read_tree(path)
        self._objects, self._links = self._top.ensure(b"Objects"), self._top.ensure(b"Connections")
        self._by_id = {node.values[0]: node for node in self._objects.children}
        self._ids = (number for number in itertools.count(1_000_000) if number not in self._by_id)
        self._children: dict[int, list[int]] = defaultdict(list)
        for link in self._links.children:
            self._children[link.values[2]].append(link.values[1])
        self._scenery = self._objects.find(b"AnimationLayer")
        settings = self._top.ensure(b"GlobalSettings").ensure(b"Properties70")
        for name in (b"UnitScaleFactor", b"OriginalUnitScaleFactor"):
            # Blender's own figure has been through single precision.
            settings.ensure(b"P", "S", name).values[-1] = round(100.0 * unit, 9)

    def animate(
        self,
        name: str,
        cast: Mapping[str, Sequence[Track]],
        fps: float,
        curves: Mapping[str, Floats],
    ) -> None:
        """Add a take, from tracks by armature. The first also gets the scenery's motion."""
        tops = {_name(node): key for key, node in self._by_id.items() if node.name == b"Model"}
        last = max(track.frames[-1] for tracks in cast.values() for track in tracks)
        layer, start = self._layer(name.encode(), round(last / fps * _SECOND))
        self._drop_curves([model for armature in cast for model in self._family(tops[armature])])
        for armature, tracks in cast.items():
            limbs = (self._by_id[key] for key in self._family(tops[armature]))
            bones = {_name(limb): limb.values[0] for limb in limbs if limb.values[2] == b"LimbNode"}
            for track in tracks:
                times = start + np.rint(track.frames / fps * _SECOND).astype(np.int64)
                self._add_track(layer, bones[track.bone], times, track)
            for key, values in curves.items():
                # Unreal and Unity make curves of the animated properties of the root bone.
                root, title = bones[tracks[0].bone], key.encode()
                properties = self._by_id[root].ensure(b"Properties70")
                if not properties.find(b"P", title):
                    properties.add(b"P", "SSSSD", title, b"Number", b"", b"A+U", 0.0)
                times = start + np.rint(np.arange(len(values)) / fps * _SECOND).astype(np.int64)
                self._add_curves(layer, root, (title, title), times, {b"d|" + title: values})

    def save(self, names: Mapping[str, str]) -> None:
        """Write the file again, with some things renamed."""
        definitions = self._top.ensure(b"Definitions")
        counts = Counter(node.name for node in self._objects.children)
        for kind in (kind for kind in _ANIMATION if counts[kind]):
            entry = definitions.ensure(b"ObjectType", "S", kind)
            (entry.find(b"Count") or entry.add(b"Count", "I", 0)).values[0] = counts[kind]
        definitions.ensure(b"Count").values[0] = counts.total() + 1
        encoded = {old.encode(): new.encode() for old, new in names.items()}
        write_tree(self._path, self._top, self._version, encoded)

    def _family(self, model: int) -> Iterator[int]:
        yield model
        for child in self._children[model]:
            if self._by_id[child].name == b"Model":
                yield from self._family(child)

    def _layer(self, name: bytes, length: int) -> tuple[int, int]:
        """The layer that a take's curves go on, and when it starts."""
        takes = self._top.ensure(b"Takes")
        if self._scenery:
            layer, self._scenery = self._scenery, None
            return layer.values[0], takes.ensure(b"Take").ensure(b"LocalTime").values[0]
        stack = self._add(b"AnimationStack", name, b"AnimStack")
        properties = stack.add(b"Properties70")
        take = takes.add(b"Take", "S", name)
        take.add(b"FileName", "S", name + b".tak")
        for span in (b"Local", b"Reference"):
            properties.add(b"P", "SSSSL", span + b"Stop", b"KTime", b"Time", b"", length)
            take.add(span + b"Time", "LL", 0, length)
        layer = self._add(b"AnimationLayer", name, b"AnimLayer")
        self._links.add(b"C", "SLL", b"OO", layer.values[0], stack.values[0])
        return layer.values[0], 0

    def _drop_curves(self, models: list[int]) -> None:
        """Those that the exporter wrote for export copies standing at rest."""
        attached = (key for model in models for key in self._children[model])
        gone = {key for key in attached if self._by_id[key].name == b"AnimationCurveNode"}
        if gone:
            gone |= {curve for key in gone for curve in self._children[key]}
            self._objects.children = [n for n in self._objects.children if n.values[0] not in gone]
            self._links.children = [n for n in self._links.children if n.values[1] not in gone]

    def _add_track(self, layer: int, bone: int, times: Floats, track: Track) -> None:
        if track.is_turn:
            names, values = (b"R", b"Lcl Rotation"), np.degrees(to_eulers(track.values, "XYZ"))
        else:
            names, values = (b"T", b"Lcl Translation"), track.values / self._unit
        axes = dict(zip((b"d|X", b"d|Y", b"d|Z"), values.T, strict=True))
        self._add_curves(layer, bone, names, times, axes)

    def _add_curves(
        self,
        layer: int,
        bone: int,
        names: tuple[bytes, bytes],
        times: Floats,
        axes: Mapping[bytes, Floats],
    ) -> None:
        """`names` are those of the curves' node, and of the property that it drives."""
        node = self._add(b"AnimationCurveNode", names[0], b"AnimCurveNode")
        properties = node.add(b"Properties70")
        self._links.add(b"C", "SLL", b"OO", node.values[0], layer)
        self._links.add(b"C", "SLLS", b"OP", node.values[0], bone, names[1])
        for axis, keys in axes.items():
            properties.add(b"P", "SSSSD", axis, b"Number", b"", b"A", float(keys[0]))
            curve = self._add(b"AnimationCurve", b"", b"AnimCurve")
            curve.add(b"Default", "D", float(keys[0]))
            curve.add(b"KeyVer", "I", 4008)
            curve.add(b"KeyTime", "l", times)
            curve.add(b"KeyValueFloat", "f", keys.astype(np.float32))
            curve.add(b"KeyAttrFlags", "i", _LINEAR)
            curve.add(b"KeyAttrDataFloat", "f", _DEFAULT_TANGENTS)
            curve.add(b"KeyAttrRefCount", "i", np.array([len(keys)], np.int32))
            self._links.add(b"C", "SLLS", b"OP", curve.values[0], node.values[0], axis)

    def _add(self, kind: bytes, name: bytes, family: bytes) -> Node:
        return self._objects.add(kind, "LSS", next(self._ids), name + CLASS + family, b"")


def _name(node: Node) -> str:
    return str(node.values[1].partition(CLASS)[0].decode())
