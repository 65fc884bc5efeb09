"""Evaluate a throw-away copy of an object, so that the user's stays as it is."""

import contextlib
from collections.abc import Callable, Iterator

import bpy


@contextlib.contextmanager
def scratch_copy(
    obj: bpy.types.Object,
) -> Iterator[tuple[bpy.types.Object, Callable[[], bpy.types.Object]]]:
    """A copy without keys, alone in its own scene, and a function that evaluates it."""
    scene, copy = bpy.data.scenes.new("Gaitsmith scratch"), obj.copy()
    try:
        copy.parent, copy.hide_viewport = None, False
        if copy.animation_data:
            copy.animation_data.use_tweak_mode = False
            copy.animation_data.action, copy.animation_data.use_nla = None, False
        scene.collection.objects.link(copy)
        layer = scene.view_layers[0]

        def evaluated() -> bpy.types.Object:
            copy.update_tag()
            layer.update()
            return copy.evaluated_get(layer.depsgraph)

        yield copy, evaluated
    finally:
        bpy.data.batch_remove([copy, scene])
