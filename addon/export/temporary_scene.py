"""A scene that lasts as long as an export, so that the user's is not touched."""

import secrets
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field

import bpy


@dataclass(eq=False)
class ExportScene:
    """Owns what an export makes, under placeholder names: the originals hold the real ones."""

    scene: bpy.types.Scene
    real_names: dict[str, str] = field(default_factory=dict)
    """By placeholder."""
    made: list[bpy.types.ID] = field(default_factory=list)

    def keep(self, block: bpy.types.ID, name: str) -> bpy.types.ID:
        """Own a data-block, which the file will call `name`."""
        self.made.append(block)
        block.name = f"gs{secrets.token_hex(8)}"
        self.real_names[block.name] = name
        if isinstance(block, bpy.types.Object):
            self.scene.collection.objects.link(block)
        return block


@contextmanager
def temporary_scene(source: bpy.types.Scene) -> Iterator[ExportScene]:
    """An empty scene with the settings of another. Operators act on it until the block ends."""
    with ExitStack() as cleanup:
        scene = source.copy()
        temp = ExportScene(scene)
        cleanup.callback(bpy.data.batch_remove, temp.made)
        temp.keep(scene, source.name)
        layer = scene.view_layers[0]
        if window := bpy.context.window:
            # The glTF exporter turns the window to the scene that it writes.
            cleanup.callback(setattr, window, "view_layer", window.view_layer)
            cleanup.callback(setattr, window, "scene", window.scene)
            window.scene, window.view_layer = scene, layer
        # Emptied only once it is shown: Blender 4.2 can crash on turning to a scene just emptied.
        for collection in list(scene.collection.children):
            scene.collection.children.unlink(collection)
        for obj in list(scene.collection.objects):
            scene.collection.objects.unlink(obj)
        layer.update()
        with bpy.context.temp_override(scene=scene, view_layer=layer):
            yield temp
