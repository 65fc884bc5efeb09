"""Evaluating a few objects on any frame, without playing the user's scene."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager

import bpy


@contextmanager
def isolated(
    scene: bpy.types.Scene, objects: Iterable[bpy.types.Object]
) -> Iterator[Callable[[float], bpy.types.Depsgraph]]:
    """A function that evaluates the objects, and only what they depend on, at a frame.

    They are linked into a temporary scene, whose results Blender does not write back to them, so
    the current frame and unkeyed edits stay as they are.
    """
    with ExitStack() as cleanup:
        temporary = bpy.data.scenes.new("Gaitsmith scratch")
        cleanup.callback(bpy.data.scenes.remove, temporary)
        temporary.render.fps, temporary.render.fps_base = scene.render.fps, scene.render.fps_base
        for obj in set(objects):
            temporary.collection.objects.link(obj)
            if obj.hide_viewport:
                cleanup.callback(setattr, obj, "hide_viewport", True)
                obj.hide_viewport = False

        def evaluate(frame: float) -> bpy.types.Depsgraph:
            temporary.frame_set(int(frame // 1), subframe=frame % 1)
            return temporary.view_layers[0].depsgraph

        yield evaluate
