"""What a body is checked against: the stage, and the moving things that a stage leaves out."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

import bpy
import numpy as np

from ...core.arrays import Floats, Mask
from ...core.errors import InputError
from ...core.result import Motion
from ...core.rig.roles import REQUIRED
from ...core.shot import Shot
from ...core.stage import Mover, Stage
from ...core.terrain.mesh import TriangleMesh
from ...core.verify.solids import Deforming, Scenery
from ..scene import read_stage
from ..scene.animation import changes_shape, may_move
from ..scene.belonging import armatures_of, cutters, widgets
from ..scene.geometry import mesh_of, read_pieces
from ..scene.isolation import isolated
from ..scene.names import Named

_SAMPLES_A_SECOND = 6
_MOST_SAMPLES = 40
_MOST_TRIANGLES = 200_000
"""In all the samples of the objects that change shape, which keeps a live edit quick."""


def read_scenery(
    scene: bpy.types.Scene, stage: Stage, shots: Iterable[Shot], motions: Sequence[Motion]
) -> Scenery:
    """What stands still and was left out of the ground, such as grass, stays out."""
    grounds = (stage.ground, *(mover.ground for mover in stage.movers))
    known = {name for g in grounds if isinstance(g, TriangleMesh) for name, _ in g.parts}
    props = {name for prop in stage.props.values() for name, _ in prop.mesh.parts}
    meshes = [obj for obj in scene.objects if obj.type == "MESH" and obj.name not in props]
    stage = replace(stage, movers=(*stage.movers, *_doors(stage, motions)))
    changing = {obj for obj in meshes if _is_rigged_prop(obj) or _is_deforming_set(obj)}
    moving = {o for o in meshes if o.name not in known and not any(armatures_of(o)) and may_move(o)}
    if changing or moving:
        named = Named(scene)
        for shot in shots:
            named.add_shot(shot)
        helpers = named.followed | widgets() | cutters(scene.objects)
        shown = {o for o in (changing | moving) - helpers if o.name in known or _is_shown(scene, o)}
        riding = {name for g in grounds[1:] if isinstance(g, TriangleMesh) for name, _ in g.parts}
        changing = {obj for obj in changing & shown if obj.name not in riding}
        movers = _movers(scene, (moving & shown) - changing, stage, motions)
        stage = replace(stage, movers=(*stage.movers, *movers))
    return Scenery.of(stage, _sampled(scene, changing, stage, motions))


def _doors(stage: Stage, motions: Sequence[Motion]) -> list[Mover]:
    """The props that nobody carries, as they now move."""
    frames, doors = max((motion.frames for motion in motions), key=len), []
    for name, prop in stage.props.items():
        moves = (*prop.moves, *(m for motion in motions for m in motion.props if m.name == name))
        if prop.solid and not any(move.carried for move in moves):
            motion = replace(prop, moves=moves).motion_over(frames, stage.first_frame)
            doors.append(Mover(prop.mesh, motion))
    return doors


def _is_shown(scene: bpy.types.Scene, obj: bpy.types.Object) -> bool:
    layer = bpy.context.view_layer if scene == bpy.context.scene else scene.view_layers[0]
    return bool(obj.visible_get(view_layer=layer) and not obj.hide_render)


def _is_rigged_prop(obj: bpy.types.Object) -> bool:
    """Such as a door: its armature is too small for a humanoid, and no other one carries that."""
    armatures = list(armatures_of(obj))
    return bool(armatures) and all(
        len(each.data.bones) < len(REQUIRED)
        and not each.constraints
        and not (each.parent and any(armatures_of(each.parent)))
        for each in armatures
    )


def _is_deforming_set(obj: bpy.types.Object) -> bool:
    return not any(armatures_of(obj)) and changes_shape(obj)


def _movers(
    scene: bpy.types.Scene,
    objects: Collection[bpy.types.Object],
    stage: Stage,
    motions: Sequence[Motion],
) -> tuple[Mover, ...]:
    names = sorted(obj.name for obj in objects if len(obj.data.polygons))
    if not names:
        return ()
    last = max(int(motion.frames[-1]) for motion in motions)
    try:
        return read_stage(scene, [], names, frames=(stage.first_frame, last)).movers
    except InputError:  # Modifiers have left one of them without faces.
        return ()


def _sampled(
    scene: bpy.types.Scene,
    objects: Collection[bpy.types.Object],
    stage: Stage,
    motions: Sequence[Motion],
) -> list[Deforming]:
    """Each object's mesh on some of the frames on which anyone is near one of them."""
    near = {obj: _frames_near(obj, motions) for obj in sorted(objects, key=lambda obj: obj.name)}
    close = [obj for obj, frames in near.items() if frames.any()]
    if not close:
        return []
    rows = np.flatnonzero(np.any([near[obj] for obj in close], axis=0))
    with isolated(scene, close) as evaluate:

        def sample(row: int) -> list[TriangleMesh]:
            pieces = read_pieces(evaluate(stage.first_frame + row), lambda own, _: own in close)
            return [mesh_of([one for one in pieces if one.owner == obj]) for obj in close]

        samples = [sample(int(rows[0]))]
        triangles = sum(len(group) for mesh in samples[0] for group in mesh.groups)
        count = min(len(rows) / stage.fps * _SAMPLES_A_SECOND, _MOST_TRIANGLES / (triangles + 1))
        picks = np.linspace(0, len(rows) - 1, int(np.clip(count, 2, _MOST_SAMPLES)))
        rows = np.unique(rows[picks.round().astype(int)])
        samples += map(sample, rows[1:].tolist())
    return [
        Deforming(obj.name, rows, meshes)
        for obj, meshes in zip(close, zip(*samples, strict=True), strict=True)
    ]


def _frames_near(obj: bpy.types.Object, motions: Sequence[Motion]) -> Mask:
    """Whether anyone is within a body's height of the object's present box, grown by its size."""
    matrix = np.array(obj.matrix_world, float)
    corners: Floats = np.array(obj.bound_box) @ matrix[:3, :3].T + matrix[:3, 3]
    middle, size = corners.mean(axis=0), np.ptp(corners, axis=0)
    near = np.zeros(max(len(motion.frames) for motion in motions), bool)
    for pose in (motion.pose for motion in motions):
        reach = size / 2 + size.max() + pose.body.height
        near[: len(pose.hips)] |= (np.abs(pose.hips - middle) < reach).all(axis=1)
    return near
