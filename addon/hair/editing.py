"""A job's hair tables as the panel's settings, so that baking again by hand gives the same hair."""

import math
from collections.abc import Sequence
from typing import Any

import bpy

from ...core.hair.options import HairOptions
from ...core.hair.presets import preset_names
from ...core.hair.spec import HairSpec
from .baking import targets_of
from .chains import chain_groups
from .environment import find_object
from .hair_rig import read_hair_rig
from .settings import VERSION, add_group


def write_specs(scene: bpy.types.Scene, specs: Sequence[HairSpec]) -> None:
    """Replace the settings of each object that the specs name, but not those of a newer version."""
    for obj, own in targets_of(scene, specs).items():
        hair = obj.gaitsmith_hair
        if hair.version > VERSION:
            continue
        hair.groups.clear()
        _write_common(scene, hair, own)
        if obj.type == "CURVES":
            _write_groom(scene, hair, own[0])
            _add(obj, own[0].preset, "default", [], own[0].resolved())
            continue
        hair_rig = read_hair_rig(obj)
        for group in chain_groups(hair_rig, own):
            names = [hair_rig.skeleton.names[root] for root in group.roots]
            kind = hair_rig.roots.get(group.roots[0], "ponytail")
            _add(obj, own[group.spec].preset, kind, names, group.options)


def _add(
    obj: bpy.types.Object, preset: str | None, usual: str, chains: list[str], options: HairOptions
) -> None:
    add_group(obj, preset if preset and preset in preset_names() else usual, chains)
    for name, value in vars(options).items():
        setattr(obj.gaitsmith_hair.groups[-1], name, value)


def _write_common(scene: bpy.types.Scene, hair: Any, specs: Sequence[HairSpec]) -> None:
    """The panel's groups share these, so they get what any of the tables has."""
    hair.colliders.clear()
    for collider in dict.fromkeys(each for spec in specs for each in spec.colliders):
        item = hair.colliders.add()
        item.object, item.shape = find_object(scene, collider.object), collider.shape
    hair.fit_colliders = any(spec.fit_colliders for spec in specs)
    hair.resets = ", ".join(map(str, sorted({frame for spec in specs for frame in spec.resets})))
    first = specs[0]
    hair.loop, hair.device, hair.use_frames = first.loop, first.device, bool(first.frames)
    if first.frames:
        hair.first, hair.last = first.frames


def _write_groom(scene: bpy.types.Scene, hair: Any, spec: HairSpec) -> None:
    hair.attach = find_object(scene, spec.attach) if spec.attach else None
    hair.attach_bone, hair.cache_limit = spec.attach_bone or "", math.ceil(spec.cache_limit)
    if isinstance(spec.guides, int):
        hair.guides, hair.guide_count = "count", spec.guides
    else:
        hair.guides = spec.guides
