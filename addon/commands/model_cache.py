"""Adding a job's models to its scene, at a cost that does not grow with those already there."""

from collections import Counter
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import bpy

from ...models.mannequin import add_mannequin
from ..crowd.copies import delete, repoint
from ..files import import_model
from ..rigs.skin import indexed_meshes
from ..scene.belonging import armatures_of


@dataclass(frozen=True)
class _Template:
    """An untouched copy of a model, outside the scene."""

    objects: list[bpy.types.Object]
    names: list[str]
    collections: list[tuple[bpy.types.Collection, ...]]
    hidden: list[bool]


class ModelCache:
    """Imports each file once and copies it for further characters. None is the mannequin."""

    def __init__(
        self, scene: bpy.types.Scene, wanted: Iterable[Path | None], cleanup: ExitStack
    ) -> None:
        self._scene, self._uses, self._cleanup = scene, Counter(wanted), cleanup
        self._templates: dict[Path | None, _Template | None] = {}

    def add(self, path: Path | None) -> list[bpy.types.Object]:
        """The objects of one more instance, with meshes and bones of their own.

        The character's are disabled until `cleanup`, as each import evaluates all that is not.
        """
        objects = self._load(path)
        self._cleanup.enter_context(indexed_meshes(objects))
        for obj in objects:
            if not obj.hide_viewport and any(armatures_of(obj)):
                obj.hide_viewport = True
                self._cleanup.callback(setattr, obj, "hide_viewport", False)
        return objects

    def _load(self, path: Path | None) -> list[bpy.types.Object]:
        if template := self._templates.get(path):
            objects = self._instance(template)
            if path is None:
                objects[1].name = f"{objects[0].name} Skin"
            return objects
        if path:
            objects = import_model(path)
        else:
            armature = add_mannequin(self._scene)
            objects = [armature, *armature.children]
        if self._uses[path] > 1 and path not in self._templates:
            self._templates[path] = self._template(objects)
        return objects

    def _template(self, objects: list[bpy.types.Object]) -> _Template | None:
        """None if a copy would still depend on the original, as through a material's driver."""
        copies = _copy(objects)
        self._cleanup.callback(delete, copies)
        for copy in copies:
            copy.name = "Gaitsmith template"  # Leaves `.001` to the second character.
        own = {*objects, *(obj.data for obj in objects if obj.data)}
        own |= {keys for block in own if (keys := getattr(block, "shape_keys", None))}
        users = set().union(*bpy.data.user_map(subset=own).values()) - own
        if not all(isinstance(user, bpy.types.Collection | bpy.types.Scene) for user in users):
            return None
        names = [obj.name for obj in objects]
        collections = [tuple(obj.users_collection) for obj in objects]
        return _Template(copies, names, collections, [obj.hide_get() for obj in objects])

    @staticmethod
    def _instance(template: _Template) -> list[bpy.types.Object]:
        objects = _copy(template.objects)
        for obj, name, collections, hidden in zip(
            objects, template.names, template.collections, template.hidden, strict=True
        ):
            obj.name = name
            for collection in collections:
                collection.objects.link(obj)
            if hidden:
                obj.hide_set(True)
        return objects


def _copy(objects: list[bpy.types.Object]) -> list[bpy.types.Object]:
    """Blender shares the arrays of copied meshes until one is edited, so this takes little."""
    copies = {obj: obj.copy() for obj in objects}
    data = {block: block.copy() for block in dict.fromkeys(obj.data for obj in objects) if block}
    for copy in copies.values():
        if copy.data:
            copy.data = data[copy.data]
        repoint(copy, copies)
    return list(copies.values())
