"""Which of the sidebar's characters pass through each other, from their stored traces.

It is worked out when the panel is drawn, since editing either of two characters changes it.
"""

from functools import lru_cache

import bpy

from ...core.verify.overlaps import first_overlaps
from .characters import characters_in
from .trace import Trace, trace_of


def overlap_of(scene: bpy.types.Scene, armature: bpy.types.Object) -> tuple[str, int] | None:
    """The first character that this one passes through, and the frame."""
    traces = {obj.name: trace for obj in characters_in(scene) if (trace := trace_of(obj))}
    names = list(traces)
    if armature.name not in traces:
        return None
    found = _overlaps(scene.frame_start, tuple(traces.values())).get(names.index(armature.name))
    return (names[found[0]], scene.frame_start + found[1]) if found else None


@lru_cache(maxsize=1)
def _overlaps(first: int, traces: tuple[Trace, ...]) -> dict[int, tuple[int, int]]:
    return first_overlaps([it.roots(first) for it in traces], [it.leg for it in traces])
