"""Which of the sidebar's characters are solved together, and their plans."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import TypeAlias

import bpy
import numpy as np

from ...core.arrays import Floats
from ...core.beats import Close, Open
from ...core.errors import InputError
from ...core.motion.cast.plan import groups_of, links_of
from ...core.motion.incremental import Played, Solved, played_again
from ...core.motion.planner import Planner
from ...core.rig import Rig
from ...core.shot import Shot
from ...core.stage import Stage
from ..capture.library import with_clips
from ..keys import is_editable
from ..rigs import read_rig
from ..scene import read_stage
from ..scene.props import door_kind
from ..scene.solving import plan_in_scene
from ..scene.targets import named_through
from ..verify.deformation import checked_rig
from . import shots
from .characters import characters_in, is_newer
from .settings import beats, styles
from .trace import baked_action, trace_of

Armature: TypeAlias = bpy.types.Object
Links: TypeAlias = Mapping[Armature, list[Armature]]
_NEAR = 3.0
"""Leg lengths within which two stored paths may owe their shape to giving way."""
_EVERY = 4
"""Frames between the places that are compared."""
latest: dict[int, Solved] = {}
"""The last solve of one character alone, by `session_uid`: it is the likeliest to be edited."""


@dataclass(frozen=True, eq=False)
class Plans:
    """A group of characters, read from their sidebars and planned together."""

    stage: Stage
    rigs: dict[Armature, Rig]
    shots: dict[Armature, Shot]
    results: dict[Armature, Planner | InputError]
    alone: Played | None = None
    """Of a group of one, where an edit need not solve it all again."""


def directed(scene: bpy.types.Scene, armature: Armature) -> list[Armature]:
    """This character and the others whose motion comes from their sidebars.

    One that is linked, or plays an action of the user's, is left out and is read from its keys.
    """

    def is_directed(obj: Armature) -> bool:
        if not is_editable(obj):
            return False
        if baked_action(obj):
            return bool(trace_of(obj))
        return bool(obj.gaitsmith.beats)

    others = [obj for obj in characters_in(scene) if obj != armature and not is_newer(obj)]
    return [armature, *filter(is_directed, others)]


def linked(scene: bpy.types.Scene, everyone: Collection[Armature]) -> Links:
    """For each character, all that it is joined to through any chain of beats, and itself."""
    by_name = {obj.name: obj for obj in everyone}
    aims = {name: _aims(obj) for name, obj in by_name.items()}
    named = links_of(aims)
    for name, shot in aims.items():
        named[name] += [other.name for other, _, _ in named_through(scene, shot)]
    groups = [[by_name[name] for name in group] for group in groups_of(named)]
    # Anyone's route may lead through a door that another opens.
    opened = any(isinstance(b, Open | Close) for shot in aims.values() for b in shot.beats)
    if len(groups) > 1 and (opened or any(map(door_kind, scene.objects))):
        groups = [list(everyone)]
    return {obj: group for group in groups for obj in group}


def _aims(armature: Armature) -> Shot:
    items = armature.gaitsmith.beats
    return Shot([beats.read_beat(it) for it in items if getattr(beats.keys_in(it), "object", None)])


def near(
    scene: bpy.types.Scene, root: Floats, leg: float, others: Iterable[Armature]
) -> list[Armature]:
    """Those whose stored paths come close to a (frames, 3) root."""
    return [
        other
        for other in others
        if (trace := trace_of(other))
        and _closest(root, trace.roots(scene.frame_start)) < _NEAR * max(leg, trace.leg)
    ]


def group_of(scene: bpy.types.Scene, joined: Links, seeds: Iterable[Armature]) -> list[Armature]:
    """Some characters, and all who are linked with or were last near any of the group."""
    group, rest = [], dict.fromkeys(joined)

    def admit(armatures: Iterable[Armature]) -> None:
        for obj in (obj for armature in armatures for obj in (armature, *joined[armature])):
            if obj in rest:
                group.append(obj)
                del rest[obj]

    admit(seeds)
    for armature in group:
        if rest and (trace := trace_of(armature)):
            admit(near(scene, trace.roots(scene.frame_start), trace.leg, rest))
    return group


def _closest(one: Floats, other: Floats) -> float:
    rows = np.arange(0, max(len(one), len(other)) + _EVERY, _EVERY)
    apart = one.take(rows, axis=0, mode="clip") - other.take(rows, axis=0, mode="clip")
    return float(np.linalg.norm(apart, axis=1).min())


def plan(scene: bpy.types.Scene, group: list[Armature], again: bool = False) -> Plans:
    """Raises InputError if the set cannot be read. `again` reuses no rig test or solve."""
    rigs, read, results = {}, {}, dict[Armature, Planner | InputError]()
    for armature in group:
        try:
            # Keys that were deleted leave their last value showing.
            styles.show_style(armature.gaitsmith)
            rig = checked_rig(armature, read_rig(armature), again=again and armature == group[0])
            read[armature], rigs[armature] = shots.read_shot(armature, rig), rig
        except InputError as error:
            results[armature] = error.with_traceback(None)
    armatures = list(dict.fromkeys([*group, *characters_in(scene)]))
    stage = read_stage(scene, armatures, shots.read_ground(scene), read.values(), cast=read)
    parts = {obj.name: (rigs[obj].body, shot) for obj, shot in read.items()}
    if again:
        latest.clear()
    if len(group) == 1 == len(parts):
        only = group[0]
        if alone := played_again(*parts[only.name], stage, latest.get(only.session_uid)):
            return Plans(stage, rigs, read, {only: alone.planner}, alone)
    own = {obj.name: (shot, obj) for obj, shot in read.items()}
    planned = plan_in_scene(scene, parts, stage, lambda name, it: with_clips(it, *own[name]))
    return Plans(stage, rigs, read, results | {obj: planned[obj.name] for obj in read})
