"""The bone chains of game clips."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import Any

import bpy

from ...core.clips.clip import Clip
from ...core.hair.simulate import finish
from ...core.hair.spec import HairSpec
from ...core.rig.channels import Channels
from . import settings
from .chains import chain_groups, record, swung
from .hair_rig import HairRig, read_hair_rig


def clip_specs(hair_rig: HairRig, first: int, last: int, loop: bool) -> list[HairSpec]:
    """The armature's hair settings if it has any, over a clip's frames. Empty without chains."""
    armature = hair_rig.armature
    clip: dict[str, Any] = {"frames": (first, last), "loop": loop, "resets": ()}
    if settings.is_set_up(armature):
        return settings.read_specs(armature, **clip)
    return [HairSpec(armature=armature.name, **clip)] if hair_rig.roots else []


def clip_chains(
    scene: bpy.types.Scene,
    armature: bpy.types.Object,
    clips: Mapping[str, Clip],
    playing: Callable[[str], AbstractContextManager[object]],
) -> dict[str, Channels]:
    """By clip, if the rig has chains. Within `playing`, a clip plays from frame 0."""
    hair_rig, recordings = read_hair_rig(armature), []
    if not (specs := clip_specs(hair_rig, 0, 0, loop=False)):
        return {}
    groups = chain_groups(hair_rig, specs)
    for name, clip in clips.items():
        own = [replace(spec, frames=(0, clip.frames), loop=clip.loop) for spec in specs]
        with playing(name):
            recordings.append(finish(record(scene, hair_rig, own, groups, in_scene=False)))
    channels = finish(swung(hair_rig, groups, recordings))
    return dict(zip(clips, channels, strict=True))
