"""The objects that a job or a shot names."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

import bpy

from ...core.beats import (
    Close,
    Follow,
    HandOver,
    LookAt,
    Meet,
    MoveTo,
    Open,
    PickUp,
    ShakeHands,
    Sit,
    Touch,
    TurnTo,
    Wait,
)
from ...core.errors import suggest
from ...core.shot import Shot
from ..keys import is_editable
from .belonging import armatures_of
from .props import door_kind

AIMING = (Follow, HandOver, LookAt, Meet, MoveTo, ShakeHands, TurnTo, Wait)
"""The beats whose `object` is where something is, or a character, rather than a surface."""
_WITH_FACES = {"MESH", "CURVE", "SURFACE", "FONT", "META"}


@dataclass
class Named:
    """Objects by the name that was used for them, and what was wrong with the other names."""

    scene: bpy.types.Scene
    ground: dict[str, set[bpy.types.Object]] = field(default_factory=dict)
    surfaces: dict[str, set[bpy.types.Object]] = field(default_factory=dict)
    curves: dict[str, bpy.types.Object] = field(default_factory=dict)
    tracks: dict[str, bpy.types.Object] = field(default_factory=dict)
    props: dict[str, bpy.types.Object] = field(default_factory=dict)
    followed: set[bpy.types.Object] = field(default_factory=set)
    """What is gone along or after, and so is not in the way."""
    singled_out: set[bpy.types.Object] = field(default_factory=set)
    """Ground and surfaces that were named themselves, and not through a collection."""
    problems: list[str] = field(default_factory=list)

    def add_ground(self, names: Sequence[str]) -> None:
        """Look up the objects and collections to walk on."""
        for name in names:
            if members := self._members(name, "Ground"):
                self.ground[name] = members

    def add_shot(self, shot: Shot) -> None:
        """Look up all that a shot refers to."""
        touched = [b.object for b in shot.beats if isinstance(b, Touch) and b.object]
        for name in (*shot.touchable, *touched):
            if members := self._members(name, "The surface to touch"):
                self.surfaces[name] = members
        for name in (b.object for b in shot.beats if isinstance(b, Sit) and b.object):
            if members := self._members(name, "The seat"):
                self.surfaces[name] = members.union(*(obj.children_recursive for obj in members))
        for beat in shot.beats:
            if isinstance(beat, AIMING) and beat.object:
                self._add_object(beat.object, isinstance(beat, Follow))
            elif isinstance(beat, PickUp | Open | Close) and beat.object:
                self._add_prop(beat.object)

    def add_doors(self) -> None:
        """Look up the objects that are marked as doors."""
        for obj in self.scene.objects:
            if door_kind(obj) and obj.visible_get():
                self._add_prop(obj.name)

    def _add_prop(self, name: str) -> None:
        obj = self.scene.objects.get(name)
        if obj is None:
            hint = suggest(name, self.scene.objects.keys())
            self.problems.append(f"A beat names '{name}', which is no object in the scene. {hint}")
        elif armature := next(armatures_of(obj), None):
            self.problems.append(
                f"'{name}' goes with the armature '{armature.name}', so it cannot be picked up or "
                "opened. Name a plain object, or clear its parent."
            )
        elif not is_editable(obj):
            self.problems.append(
                f"'{name}' is linked from another file, so its keys could not be saved. Select it "
                "and use Object > Library Override > Make."
            )
        elif obj.rigid_body and obj.rigid_body.type == "ACTIVE" and not obj.rigid_body.kinematic:
            self.problems.append(
                f"'{name}' is moved by physics, which would ignore its keys. Tick Animated in its "
                "Rigid Body settings."
            )
        else:
            self.props[name] = obj

    def prop_parts(self) -> dict[bpy.types.Object, str]:
        """The name of the prop that each object is, or is a child of."""
        parts: dict[bpy.types.Object, str] = {}
        # A prop that stands on another has fewer children, and so comes last.
        for obj in sorted(self.props.values(), key=lambda obj: -len(obj.children_recursive)):
            parts |= dict.fromkeys([obj, *obj.children_recursive], obj.name)
        return parts

    def _add_object(self, name: str, followed: bool) -> None:
        obj = self.scene.objects.get(name)
        if obj is None:
            hint = suggest(name, self.scene.objects.keys())
            self.problems.append(f"A beat names '{name}', which is no object in the scene. {hint}")
            return
        along = followed and obj.type in {"CURVE", "CURVES"}
        (self.curves if along else self.tracks)[name] = obj
        if followed:
            self.followed.update([obj] if along else [obj, *obj.children_recursive])

    def _members(self, name: str, use: str) -> set[bpy.types.Object]:
        """An object, with its children if it is only their holder; or a collection's objects."""
        collections = {each.name: each for each in self.scene.collection.children_recursive}
        obj, members = self.scene.objects.get(name), set()
        if obj is not None:
            self.singled_out.add(obj)
            members = {obj} if obj.type in _WITH_FACES else {obj, *obj.children_recursive}
        if name in collections:
            members |= set(collections[name].all_objects)
        if not members and name in collections:
            self.problems.append(f"{use} '{name}' is an empty collection. Put meshes in it.")
        elif not members:
            hint = suggest(name, [*self.scene.objects.keys(), *collections])
            self.problems.append(f"{use} '{name}' is no object or collection in the scene. {hint}")
        return members

    def hidden(self, layer: bpy.types.ViewLayer) -> set[bpy.types.Object]:
        """What was asked for though it is out of sight, such as a collision proxy.

        A collection counts only if all of it is hidden: else its hidden objects are left out.
        """
        wanted = {*self.singled_out, *self.curves.values(), *self.tracks.values()}
        wanted.update(self.props.values())
        for members in (*self.ground.values(), *self.surfaces.values()):
            solid = (obj for obj in members if obj.type in _WITH_FACES or obj.is_instancer)
            if not any(obj.visible_get(view_layer=layer) for obj in solid):
                wanted |= members
        return {obj for obj in wanted if not obj.visible_get(view_layer=layer)}


@contextmanager
def revealed(
    scene: bpy.types.Scene, layer: bpy.types.ViewLayer, objects: set[bpy.types.Object]
) -> Iterator[None]:
    """Show hidden objects for a while, as Blender does not evaluate them otherwise."""
    root = scene.collection.objects
    linked = [obj for obj in objects if root.get(obj.name) != obj]
    disabled = [obj for obj in objects if obj.hide_viewport]
    closed = []
    try:
        for obj in linked:
            root.link(obj)
        for obj in disabled:
            obj.hide_viewport = False
        if objects:
            layer.update()
        closed = [obj for obj in objects if obj.hide_get(view_layer=layer)]
        for obj in closed:
            obj.hide_set(False, view_layer=layer)
        yield
    finally:
        for obj in closed:
            obj.hide_set(True, view_layer=layer)
        for obj in disabled:
            obj.hide_viewport = True
        for obj in linked:
            root.unlink(obj)
