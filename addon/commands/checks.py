"""Checks a job's characters once they are keyed."""

from dataclasses import replace

import bpy

from ...core.result import Motion
from ..baking import Baked
from ..verify.bakes import Keyed, check_bakes, check_overlaps
from .scene_setup import JobCharacter


def check_characters(
    scene: bpy.types.Scene, characters: list[JobCharacter], bakes: list[Baked]
) -> tuple[list[Baked], list[str]]:
    """The bakes with the warnings for their sidebars, and all the warnings for the command."""
    if not bakes:
        return [], []
    pairs = list(zip(characters, bakes, strict=True))
    keyed = [
        Keyed(character.armature, character.rig, character.shot, baked.motion)
        for character, baked in pairs
    ]
    bakes = [
        replace(baked, warnings=(*baked.warnings, *found))
        for baked, found in zip(bakes, check_bakes(scene, bakes[0].stage, keyed), strict=True)
    ]
    # The sidebar works out overlaps and a short range for itself, as edits change them.
    return bakes, [
        f"{character.place}: {warning}"
        for character, baked, overlaps in zip(characters, bakes, check_overlaps(keyed), strict=True)
        for warning in (*baked.warnings, *overlaps, *_cut_short(baked.motion))
    ]


def _cut_short(motion: Motion) -> list[str]:
    end = max((last for _, last in motion.beat_frames), default=0)
    if end <= motion.frames[-1] + 1:
        return []
    return [
        f"Its beats last until frame {end:.0f}, after the bake's end. Extend or remove 'frames'."
    ]
