"""Every check of characters that have just been keyed."""

from collections.abc import Sequence
from typing import NamedTuple

import bpy

from ...core.result import Motion
from ...core.rig import Rig
from ...core.shot import Shot
from ...core.stage import Stage
from ...core.verify.body import check_body
from ...core.verify.overlaps import first_overlaps
from .playback import check_playback
from .scenery import read_scenery


class Keyed(NamedTuple):
    """A character, and the motion that its keys hold."""

    armature: bpy.types.Object
    rig: Rig
    shot: Shot
    motion: Motion


def check_bakes(scene: bpy.types.Scene, stage: Stage, keyed: Sequence[Keyed]) -> list[list[str]]:
    """Each character's warnings about how it plays and what it meets in the set."""
    if not keyed:
        return []
    scenery = read_scenery(scene, stage, [one.shot for one in keyed], [one.motion for one in keyed])
    played = check_playback(scene, [(one.armature, one.rig, one.motion) for one in keyed])
    return [
        [*warnings, *map(str, check_body(one.motion, scenery, stage.fps))]
        for one, warnings in zip(keyed, played, strict=True)
    ]


def check_overlaps(keyed: Sequence[Keyed]) -> list[list[str]]:
    """Each character's warning about the first other one that it passes through."""
    found: list[list[str]] = [[] for _ in keyed]
    roots, legs = [one.motion.pose.root for one in keyed], [one.rig.body.leg for one in keyed]
    for one, (other, row) in first_overlaps(roots, legs).items():
        frame = keyed[one].motion.frames[0] + row
        found[one].append(
            f"It passes through '{keyed[other].armature.name}' on frame {frame:.0f}. There is no "
            "room or time to give way: move or retime one of them."
        )
    return found
