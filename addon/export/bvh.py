"""One character's deforming bones as BVH: Y up and in metres."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import bpy
import numpy as np

from ...core.errors import InputError
from ...core.math.quaternions import to_eulers, to_quaternions
from ...core.math.rotations import orthonormal
from ...models.units import metres_per_unit
from ..baking import Baked
from ..rigs.bones import read_armature
from .shots import played
from .skeleton import UP, game_skeleton

_RIGID = 5e-5
"""Metres that a joint may stray from its offset before it gets position channels."""


def export_bvh(path: Path, scene: bpy.types.Scene, bakes: Sequence[Baked]) -> list[str]:
    """The scene's frame range. The hips are its root, unless other bones hang beside them."""
    if len(bakes) != 1:
        raise InputError("A .bvh file holds one character. Bake one, or write a .usdc.")
    own = read_armature(bakes[0].armature).skeleton
    skeleton = game_skeleton(own, bakes[0].rig, (), metres_per_unit(scene), "Y")
    posed, travel = played(scene, bakes[0])
    bones = posed[:, skeleton.sources]
    if skeleton.sources[0] < 0:
        bones[:, 0] = skeleton.rest[0]
    bones, parents, up = travel[:, None] @ bones, list(skeleton.parents), UP["Y"]
    # BVH has no axes for its bones: a rotation is the change from the rest pose.
    turns = up @ orthonormal(bones[..., :3, :3] @ skeleton.rest[:, :3, :3].swapaxes(1, 2)) @ up.T
    heads, rest = bones[..., :3, 3] @ up.T, skeleton.rest[:, :3, 3] @ up.T
    top = int(parents.count(0) == 1)
    back = turns[:, parents].swapaxes(-1, -2)
    places, offsets = (
        np.einsum("fbij,fbj->fbi", back, heads - heads[:, parents]),
        rest - rest[parents],
    )
    back[:, top], places[:, top], offsets[top] = np.eye(3), heads[:, top], 0
    angles = np.degrees(to_eulers(to_quaternions((back @ turns).swapaxes(0, 1)), "YXZ"))
    columns = []

    def joint(bone: int, indent: str) -> Iterator[str]:
        moves = bone == top or np.abs(places[:, bone] - offsets[bone]).max() > _RIGID
        columns.extend([*(places[:, bone].T if moves else ()), *angles[bone].T[[2, 0, 1]]])
        name = re.sub(r"[\s{}]", "_", skeleton.names[bone])
        yield f"{indent}{'JOINT' if indent else 'ROOT'} {name}\n{indent}{{"
        yield "{}\tOFFSET {:.6f} {:.6f} {:.6f}".format(indent, *offsets[bone])
        channels = "6 Xposition Yposition Zposition" if moves else "3"
        yield f"{indent}\tCHANNELS {channels} Zrotation Xrotation Yrotation"
        for child in (child for child, parent in enumerate(parents) if parent == bone):
            yield from joint(child, indent + "\t")
        if bone not in parents:
            tail = up @ skeleton.rest[bone, :3, 1] * skeleton.lengths[bone]
            end = "{0}End Site\n{0}{{\n{0}\tOFFSET {1:.6f} {2:.6f} {3:.6f}\n{0}}}"
            yield end.format(indent + "\t", *tail)
        yield f"{indent}}}"

    seconds = scene.render.fps_base / scene.render.fps
    lines = [
        "HIERARCHY",
        *joint(top, ""),
        "MOTION",
        f"Frames: {len(bones)}",
        f"Frame Time: {seconds:.8f}",
    ]
    with path.open("w", encoding="utf-8", newline="\n") as file:
        np.savetxt(file, np.transpose(columns), "%.6f", header="\n".join(lines), comments="")
    return []
