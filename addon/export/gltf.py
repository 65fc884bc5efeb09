"""Adds animations to a .glb file that Blender has written."""

import json
import struct
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ...core.arrays import Floats
from .takes import Track

_FLOAT = 5126
_TYPES = {1: "SCALAR", 3: "VEC3", 4: "VEC4"}


class GlbFile:
    """The document and the one buffer of a file."""

    def __init__(self, path: Path) -> None:
        data = path.read_bytes()
        end = 20 + struct.unpack_from("<I", data, 12)[0]
        self._path = path
        self._document: dict[str, Any] = json.loads(data[20:end])
        self._buffer = bytearray(data[end + 8 :])
        self._nodes: list[dict[str, Any]] = self._document.get("nodes", [])
        self._clocks: dict[bytes, int] = {}
        self._scenery: list[dict[str, Any]] = self._document.pop("animations", [])

    def scale_scenery(self, metres: float, copies: Mapping[str, str]) -> None:
        """The exporter takes a scene unit for a metre. Doubles are in metres already."""
        scene = self._document["scenes"][0]
        scenery = [n for n in scene.get("nodes", ()) if self._nodes[n].get("name") not in copies]
        if scenery and abs(metres - 1) > 1e-6:
            scene["nodes"] = [*(n for n in scene["nodes"] if n not in scenery), len(self._nodes)]
            self._nodes.append({"name": "Metres", "scale": [metres] * 3, "children": scenery})

    def animate(
        self,
        name: str,
        cast: Mapping[str, Sequence[Track]],
        fps: float,
        curves: Mapping[str, Floats],
    ) -> None:
        """Add an animation, from tracks by armature. The first also gets the scenery's motion."""
        animation: dict[str, Any] = {"name": name, "channels": [], "samplers": []}
        if curves:
            animation["extras"] = {key: values.round(4).tolist() for key, values in curves.items()}
        ours: set[int] = set()
        for armature, tracks in cast.items():
            top = next(n for n, node in enumerate(self._nodes) if node.get("name") == armature)
            ours |= {top, *self._below(top)}
            bones = {self._nodes[node].get("name"): node for node in self._below(top)}
            for track in tracks:
                values = np.roll(track.values, -1, axis=1) if track.is_turn else track.values
                sampler = {"input": self._clock(track.frames / fps), "output": self._store(values)}
                path = "rotation" if track.is_turn else "translation"
                _add(animation, {"node": bones[track.bone], "path": path}, sampler)
        for scenery in self._scenery:
            for channel in scenery["channels"]:
                if (
                    channel["target"].get("node") not in ours
                    or channel["target"]["path"] == "weights"
                ):
                    _add(animation, channel["target"], scenery["samplers"][channel["sampler"]])
        self._scenery = []
        self._document.setdefault("animations", []).append(animation)

    def save(self, names: Mapping[str, str]) -> None:
        """Write the file again, with some things renamed."""
        document = self._document
        if self._scenery:
            document["animations"] = self._scenery
        if self._buffer:
            document["buffers"] = [{"byteLength": len(self._buffer)}]
        for kind in ("scenes", "nodes", "meshes", "skins", "animations"):
            for item in (item for item in document.get(kind, ()) if item.get("name") in names):
                item["name"] = names[item["name"]]
        text = json.dumps(document, separators=(",", ":")).encode()
        chunks = {b"JSON": text + b" " * (-len(text) % 4), b"BIN\0": bytes(self._buffer)}
        body = b"".join(struct.pack("<I", len(d)) + kind + d for kind, d in chunks.items() if d)
        self._path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body)

    def _below(self, node: int) -> Iterator[int]:
        """Bones come last, so that they win over a mesh of the same name."""
        children = self._nodes[node].get("children", ())
        for child in sorted(children, key=lambda child: "mesh" not in self._nodes[child]):
            yield child
            yield from self._below(child)

    def _clock(self, seconds: Floats) -> int:
        times = seconds.astype("<f4")
        if times.tobytes() not in self._clocks:
            bounds = {"min": [float(times[0])], "max": [float(times[-1])]}
            self._clocks[times.tobytes()] = self._store(times[:, None], **bounds)
        return self._clocks[times.tobytes()]

    def _store(self, values: Floats, **more: Any) -> int:
        """Returns the accessor of (count, width) values."""
        views, accessors = (self._document.setdefault(k, []) for k in ("bufferViews", "accessors"))
        data = values.astype("<f4").tobytes()
        views.append({"buffer": 0, "byteOffset": len(self._buffer), "byteLength": len(data)})
        self._buffer += data
        shape = {"componentType": _FLOAT, "count": len(values), "type": _TYPES[values.shape[1]]}
        accessors.append({"bufferView": len(views) - 1, **shape, **more})
        return len(accessors) - 1


def _add(animation: dict[str, Any], target: dict[str, Any], sampler: dict[str, Any]) -> None:
    animation["channels"].append({"sampler": len(animation["samplers"]), "target": target})
    animation["samplers"].append(sampler)
