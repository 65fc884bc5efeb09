"""Bakes what some specs describe: chains first, as a groom may ride on one."""

from collections.abc import Sequence
from dataclasses import replace

import bpy

from ...core.errors import InputError
from ...core.hair.simulate import Work, portion
from ...core.hair.spec import HairSpec
from .chains import chain_channels
from .curves import bake_curves, remove_cache
from .environment import Report, find_object, frames_of
from .hair_rig import read_hair_rig
from .nodes import our_modifiers
from .strip import our_track, remove_strip, write_strip


def bake(scene: bpy.types.Scene, specs: Sequence[HairSpec]) -> Work[list[Report]]:
    """Each object changes only when its own bake is complete."""
    targets = targets_of(scene, specs)
    reports = []
    for index, obj in enumerate(sorted(targets, key=lambda obj: obj.type == "CURVES")):
        own = targets[obj]
        work = bake_curves(scene, obj, own[0]) if obj.type == "CURVES" else _key(scene, obj, own)
        reports.append((yield from portion(work, index / len(targets), (index + 1) / len(targets))))
    return reports


def is_baked(obj: bpy.types.Object) -> bool:
    """Whether a groom has a cache, or an armature keys for its chains."""
    return bool(our_track(obj) or any(our_modifiers(obj)))


def remove_bake(obj: bpy.types.Object) -> list[str]:
    """Leaves a groom or an armature as it was before. Says where any work of the user's is kept."""
    return remove_cache(obj) if obj.type == "CURVES" else remove_strip(obj)


def _key(
    scene: bpy.types.Scene, armature: bpy.types.Object, specs: Sequence[HairSpec]
) -> Work[Report]:
    channels, report = yield from chain_channels(scene, read_hair_rig(armature), specs)
    frames = frames_of(scene, specs[0])
    notes = write_strip(armature, channels, frames, scene.frame_end if specs[0].loop else None)
    return replace(report, warnings=(*report.warnings, *notes))


def targets_of(
    scene: bpy.types.Scene, specs: Sequence[HairSpec]
) -> dict[bpy.types.Object, list[HairSpec]]:
    """The objects that the specs name, each with its own specs."""
    targets: dict[bpy.types.Object, list[HairSpec]] = {}
    problems: list[str] = []
    for spec in specs:
        for name in (spec.attach, *(each.object for each in spec.colliders)):
            problems += _missing(scene, name)
        try:
            for obj in _named(scene, spec):
                name = spec.armature if spec.object else obj.name
                targets.setdefault(obj, []).append(replace(spec, armature=name))
        except InputError as error:
            problems += error.problems
    for obj, own in targets.items():
        if obj.library:
            problems.append(f"'{obj.name}' is linked from a library. Make an override of it.")
        if obj.type == "CURVES" and len(own) > 1:
            problems.append(f"'{obj.name}' is given more than once. Keep one.")
    if problems:
        raise InputError(*dict.fromkeys(problems))
    return targets


def _missing(scene: bpy.types.Scene, name: str | None) -> tuple[str, ...]:
    try:
        if name:
            find_object(scene, name)
    except InputError as error:
        return error.problems
    return ()


def _named(scene: bpy.types.Scene, spec: HairSpec) -> list[bpy.types.Object]:
    if spec.object:
        return [find_object(scene, spec.object, "CURVES")]
    if spec.armature:
        return [find_object(scene, spec.armature, "ARMATURE")]
    # A rig without skin is a metarig or a spare.
    hair_rigs = [read_hair_rig(obj) for obj in scene.objects if obj.type == "ARMATURE"]
    skinned = [each for each in hair_rigs if each.skin.weighted.any()] or hair_rigs
    if found := [each.armature for each in skinned if each.roots]:
        return found
    raise InputError(
        "No armature has hair, skirt or tail bones that could be found. "
        "Name the armature, and the first bone of each chain in 'chains'."
    )
