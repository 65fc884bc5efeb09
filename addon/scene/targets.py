"""Where the characters that beats name have their bodies and faces, and what they carry."""

from collections.abc import Container, Iterator, Mapping
from dataclasses import replace
from typing import Any

import bpy
import numpy as np

from ...core.arrays import Floats
from ...core.beats import Beat, Follow, Touch
from ...core.errors import InputError
from ...core.motion.cast.member import EYE_LEVEL
from ...core.rig import Rig
from ...core.shot import Shot
from ...core.stage import Stage
from ..keys import actions_of
from ..rigs import read_rig
from ..rigs.skin import is_skinned
from .animation import MOST_FRAMES, last_key, may_move
from .belonging import armatures_of
from .isolation import isolated
from .names import AIMING


def aimed_at_cast(scene: bpy.types.Scene, shot: Shot, cast: Container[bpy.types.Object]) -> Shot:
    """The shot with each beat that names the skin of one of a cast naming its armature instead."""

    def aimed(beat: Any) -> Beat:
        obj = scene.objects.get(beat.object or "") if isinstance(beat, AIMING) else None
        owners = (it for it in armatures_of(obj) if it in cast) if obj else ()
        owner = next((it for it in owners if is_skinned(obj, it)), None)
        renamed: Beat = replace(beat, object=owner.name) if owner else beat
        return renamed

    return replace(shot, beats=tuple(map(aimed, shot.beats)))


def named_through(
    scene: bpy.types.Scene, shot: Shot
) -> Iterator[tuple[bpy.types.Object, bpy.types.Object, bool]]:
    """Each armature that a shot's beats name, the object named, and whether that needs its keys.

    A body does not. The skin that a hand lands on does, and so does anything that it carries.
    """
    for beat in shot.beats:
        obj = scene.objects.get(beat.object or "") if isinstance(beat, (*AIMING, Touch)) else None
        if obj and not (isinstance(beat, Follow) and obj.type in {"CURVE", "CURVES"}):
            for armature in armatures_of(obj):
                is_body = armature == obj or is_skinned(obj, armature)
                yield armature, obj, isinstance(beat, Touch) or not is_body


def keyed_targets(
    scene: bpy.types.Scene, shots: Mapping[bpy.types.Object, Shot]
) -> dict[bpy.types.Object, dict[str, bpy.types.Object]]:
    """The characters whose keys another's beats depend on, with the objects that are named."""
    found: dict[bpy.types.Object, dict[str, bpy.types.Object]] = {}
    for own, shot in shots.items():
        for armature, obj, needs_keys in named_through(scene, shot):
            # Its own props are read where they are, as they cannot be known in advance.
            if needs_keys and armature != own and armature in shots:
                found.setdefault(armature, {})[obj.name] = obj
    return found


def with_targets(
    stage: Stage, scene: bpy.types.Scene, objects: Mapping[str, bpy.types.Object], last_frame: int
) -> Stage:
    """The stage with tracks for objects that armatures move, up to their last key.

    A humanoid, or its skin, is tracked by the ground under its hips and has a head as well.
    """
    if not objects:
        return stage
    bodies = {name: body for name, obj in objects.items() if (body := _humanoid(obj))}
    armatures = {armature for obj in objects.values() for armature in armatures_of(obj)}
    carried = {name: obj for name, obj in objects.items() if name not in bodies}
    involved = [*armatures, *carried.values()]
    ends = [action.frame_range[1] for obj in armatures for action in actions_of(obj, muted=False)]
    last = stage.first_frame
    if ends or any(map(may_move, involved)):
        last = last_key(involved, int(np.ceil(max([last, last_frame, *ends]))))
    rows: dict[str, list[Floats]] = {name: [] for name in objects}
    with isolated(scene, involved) as evaluate:
        for frame in range(stage.first_frame, last + 1)[:MOST_FRAMES]:
            graph = evaluate(frame)
            for name, (armature, rig) in bodies.items():
                rows[name].append(_root_and_face(armature.evaluated_get(graph), rig))
            for name, obj in carried.items():
                rows[name].append(np.array([obj.evaluated_get(graph).matrix_world.translation]))
    places = {name: np.array(points) for name, points in rows.items()}
    return replace(
        stage,
        tracks={**stage.tracks, **{name: points[:, 0] for name, points in places.items()}},
        heads={**stage.heads, **{name: places[name][:, 1] for name in bodies}},
    )


def _humanoid(obj: bpy.types.Object) -> tuple[bpy.types.Object, Rig] | None:
    for armature in armatures_of(obj):
        if armature == obj or is_skinned(obj, armature):
            try:
                return armature, read_rig(armature)
            except InputError:
                return None
    return None


def _root_and_face(posed: bpy.types.Object, rig: Rig) -> Floats:
    """(2, 3) in the world."""
    left, right, head = (
        posed.matrix_world @ posed.pose.bones[rig.roles[role]].head
        for role in ("thigh.L", "thigh.R", "head")
    )
    joints, points = rig.body.joints, np.array([(left + right) / 2, head])
    points[:, 2] += -joints["hips"][2], EYE_LEVEL * (rig.body.height - joints["head"][2])
    return points
