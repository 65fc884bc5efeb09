"""Reads a .glb by the specification alone, and compares exports with what Blender plays."""

import json
import struct

import numpy as np

TO_Z_UP = np.array([[1.0, 0, 0, 0], [0, 0, -1, 0], [0, 1, 0, 0], [0, 0, 0, 1]])
_KINDS = {5121: "u1", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
_AT_REST = {"translation": (0, 0, 0), "rotation": (0, 0, 0, 1), "scale": (1, 1, 1)}


class Glb:
    def __init__(self, path):
        data = path.read_bytes()
        end = 20 + struct.unpack_from("<I", data, 12)[0]
        self.document, self._buffer = json.loads(data[20:end]), data[end + 8 :]
        self.nodes = self.document["nodes"]
        self.names = [node.get("name") for node in self.nodes]
        self.parents = {c: n for n, node in enumerate(self.nodes) for c in node.get("children", ())}
        self.animations = {one["name"]: one for one in self.document.get("animations", ())}

    def array(self, index):
        accessor = self.document["accessors"][index]
        start = self.document["bufferViews"][accessor["bufferView"]].get("byteOffset", 0)
        count, width = accessor["count"], _WIDTHS[accessor["type"]]
        flat = np.frombuffer(self._buffer, _KINDS[accessor["componentType"]], count * width, start)
        return flat.reshape(count, width).astype(float)

    def tracks(self, animation):
        """Times and values by node and path."""
        found = self.animations[animation]
        return {
            (channel["target"]["node"], channel["target"]["path"]): (
                self.array(found["samplers"][channel["sampler"]]["input"])[:, 0],
                self.array(found["samplers"][channel["sampler"]]["output"]),
            )
            for channel in found["channels"]
        }

    def times(self, animation):
        return max((times for times, _ in self.tracks(animation).values()), key=len)

    def world(self, animation=None, times=(0,)):
        """(times, 4, 4) of every node by name, with Z up."""
        tracks, found = self.tracks(animation) if animation else {}, {}

        def value(node, path):
            keys, values = tracks.get(
                (node, path), ([0], [self.nodes[node].get(path, _AT_REST[path])])
            )
            return np.stack([np.interp(times, keys, part) for part in np.transpose(values)], -1)

        def placed(node):
            if node not in found:
                own = _matrices(*(value(node, path) for path in _AT_REST))
                found[node] = (
                    placed(self.parents[node]) if node in self.parents else TO_Z_UP
                ) @ own
            return found[node]

        return {name: placed(node) for node, name in enumerate(self.names)}

    def played(self, animation, fps):
        """`world` on every frame."""
        return self.world(animation, np.arange(round(self.times(animation)[-1] * fps) + 1) / fps)

    def joints(self, skin=0):
        return self.document["skins"][skin]["joints"]

    def skin(self, animation=None, time=0):
        """(vertices, 3) of all skinned meshes, with Z up."""
        world, found = self.world(animation, [time]), []
        for node in (node for node in self.nodes if "skin" in node):
            skin = self.document["skins"][node["skin"]]
            binds = self.array(skin["inverseBindMatrices"]).reshape(-1, 4, 4).swapaxes(1, 2)
            moves = np.array([world[self.names[joint]][0] for joint in skin["joints"]]) @ binds
            for primitive in self.document["meshes"][node["mesh"]]["primitives"]:
                at, joints, weights = (
                    self.array(primitive["attributes"][name])
                    for name in ("POSITION", "JOINTS_0", "WEIGHTS_0")
                )
                blended = np.einsum("vk,vkij->vij", weights, moves[joints.astype(int), :3])
                found.append(np.einsum("vij,vj->vi", blended[..., :3], at) + blended[..., 3])
        return np.concatenate(found)


def _matrices(places, turns, scales):
    x, y, z, w = (turns / np.linalg.norm(turns, axis=1, keepdims=True)).T
    matrices = np.tile(np.eye(4), (len(places), 1, 1))
    matrices[:, :3, :3] = scales[:, None] * np.array([
        [1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)],
        [2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)],
        [2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)],
    ]).transpose(2, 0, 1)  # fmt: skip
    matrices[:, :3, 3] = places
    return matrices


def skin_of(meshes, frame):
    """(vertices, 3) of some objects as Blender evaluates them, in the world."""
    import bpy

    bpy.context.scene.frame_set(frame)
    graph, found = bpy.context.evaluated_depsgraph_get(), []
    for obj in (obj.evaluated_get(graph) for obj in meshes):
        at, world = np.empty(3 * len(obj.data.vertices), np.float32), np.array(obj.matrix_world)
        obj.data.vertices.foreach_get("co", at)
        found.append(at.reshape(-1, 3) @ world[:3, :3].T + world[:3, 3])
    return np.concatenate(found)


def gaps(points, others, most=1500):
    """From a sample of the points, how far it is to the nearest of the others."""
    from mathutils.kdtree import KDTree

    tree = KDTree(len(others))
    for index, point in enumerate(others.tolist()):
        tree.insert(point, index)
    tree.balance()
    return np.array([tree.find(point)[2] for point in points[:: len(points) // most + 1].tolist()])


def seam_ratio(positions):
    """The change of velocity across a loop's seam, against the largest inside it."""
    steps = np.diff(positions, axis=0)
    inside = np.linalg.norm(np.diff(steps, axis=0), axis=-1).max()
    return np.linalg.norm(steps[0] - steps[-1], axis=-1).max() / (inside + 1e-6)


def stances(described):
    """The side, and the first and last whole frame, of each rest of a foot in a described clip."""
    frames, found = described["frames"], []
    for side in "LR":
        cues = [(e["kind"], e["phase"] * frames) for e in described["events"] if e["side"] == side]
        down = 0.0
        for kind, frame in [
            *cues,
            *[("foot_up", frames)] * (bool(cues) and cues[-1][0] != "foot_up"),
        ]:
            if kind == "foot_up":
                found.append((side, int(np.ceil(down)), int(frame)))
            down = frame
    return [stance for stance in found if stance[2] > stance[1]]


def slip(world, foot, toe, sole, first, last):
    """How far a resting foot creeps: on each frame, the move of the stillest point of its sole.

    `world` has (frames, 4, 4) by bone, and `sole` has points in each bone's space.
    """
    paths = np.concatenate(
        [world[bone][first : last + 1] @ sole[bone].T for bone in (foot, toe)], 2
    )
    return np.linalg.norm(np.diff(paths, axis=0), axis=1).min(axis=1).sum()
