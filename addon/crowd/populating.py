"""Populate, re-roll, direct and remove. Each raises InputError before it has changed anything."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

import bpy
import numpy as np

from ...core.beats import Follow
from ...core.crowd.acting import Act, act_out
from ...core.crowd.directing import shot_along
from ...core.crowd.people import model_of
from ...core.crowd.planning import Plan, Planner
from ...core.crowd.traffic import Presence
from ...core.crowd.venue import ADULT, Venue, venue_for
from ...core.errors import InputError
from ...core.jobs.job import size_problems
from ...core.rig import Rig
from ...core.shot import Shot
from ...core.stage import Stage
from ..baking import check_writable
from ..rigs import read_rig
from ..scene import read_stage
from ..ui import shots, solving
from ..ui.words import rpt_
from . import copies, people
from .settings import crowds_in, objects_of, read_crowd, read_site

Progress = Callable[[str, int, int], None]


@dataclass(frozen=True, eq=False)
class Casting:
    """A crowd's characters, measured, and the place that they will walk in."""

    outfits: list[list[bpy.types.Object]]
    rigs: list[Rig]
    venue: Venue


@dataclass(frozen=True, eq=False)
class Extra:
    """A person who has just been keyed."""

    armature: bpy.types.Object
    rig: Rig
    act: Act
    warnings: tuple[str, ...]


def cast_crowd(scene: bpy.types.Scene, settings: Any, stage: Stage | None = None) -> Casting:
    """Check all that can be checked without planning anyone."""
    models = objects_of(settings.characters)
    if not models:
        raise InputError(rpt_("The crowd has no characters. Select some armatures and add them."))
    if {person.armature for person in settings.people if people.is_planned(person)} & set(models):
        raise InputError(rpt_("A crowd cannot be made of its own people. Use the originals."))
    if problems := size_problems(scene.frame_end - scene.frame_start + 1, settings.count):
        raise InputError(*problems)
    outfits, rigs = copies.outfits_of(models), []
    with copies.tried_on(scene, outfits) as armatures:
        for armature, outfit in zip(armatures, outfits, strict=True):
            try:
                rigs.append(_with_named_warnings(read_rig(armature), outfit))
            except InputError as error:
                problems += [text.replace(armature.name, outfit[0].name) for text in error.problems]
    if problems:
        raise InputError(*problems)
    height = float(np.median([rig.body.height for rig in rigs]))
    stage = stage or _stage(scene, (scene.frame_start, scene.frame_end))
    venue = venue_for(read_crowd(settings), read_site(settings), height, stage, scene.frame_end)
    return Casting(outfits, rigs, venue)


def populate(
    scene: bpy.types.Scene,
    settings: Any,
    casting: Casting | None = None,
    *,
    others: Sequence[Presence] = (),
    rerolls: Sequence[int] = (),
    left_out: Collection[int] = (),
    progress: Progress = lambda *_: None,
) -> list[Extra]:
    """Replace the crowd's people, but for those who are directed by hand."""
    casting, crowd = casting or cast_crowd(scene, settings), read_crowd(settings)
    venue = casting.venue
    planner = Planner(crowd, venue, [*others, *people.others_in(scene, settings, venue.stage)])
    directed = {
        one.number for one in settings.people if people.is_there(one) and not people.is_planned(one)
    }
    numbers = [number for number in range(1, crowd.count + 1) if number not in directed]
    models = {number: model_of(crowd, number, len(casting.rigs)) for number in numbers}
    plans: dict[int, Plan] = {}
    for number in [*numbers, *rerolls]:
        progress("Planning the crowd", len(plans), len(numbers))
        roll = plans[number].person.roll + 1 if number in plans else 0
        plans[number] = planner.plan(number, roll, casting.rigs[models[number]].body)
    acts: dict[int, Act] = {}
    for number in (number for number in numbers if number not in left_out):
        progress("Solving the crowd", len(acts), len(numbers))
        acts[number] = act_out(plans[number], venue)
    _dismiss(settings)
    _note_bake(scene, settings, venue)
    extras: list[Extra] = []
    for number, act in acts.items():
        progress("Writing the crowd's keys", len(extras), len(acts))
        person, rig = (
            _hire(settings, number, casting.outfits[models[number]]),
            casting.rigs[models[number]],
        )
        extras.append(
            Extra(person.armature, rig, act, people.key_person(person, rig, act, venue.stage))
        )
    bpy.context.view_layer.update()
    # Copies inherit their originals' selection, and hiding the originals would then hide them too.
    for obj in set(bpy.context.view_layer.objects.selected) & set(settings.collection.objects):
        obj.select_set(False)
    return extras


def reroll(scene: bpy.types.Scene, settings: Any, person: Any) -> None:
    """Give one person another manner and other errands, round everyone else's."""
    _check_planned(person)
    crowd, baked, rig = read_crowd(settings), settings["baked"], read_rig(person.armature)
    stage = _stage(scene, (baked["first_frame"], baked["last_frame"]))
    venue = venue_for(crowd, read_site(settings), baked["height"], stage, baked["last_frame"])
    rest = [
        people.planned_presence(one)
        for one in settings.people
        if one != person and people.is_planned(one)
    ]
    planner = Planner(crowd, venue, [*people.others_in(scene, settings, stage), *rest])
    act = act_out(planner.plan(person.number, person.roll + 1, rig.body), venue)
    people.key_person(person, rig, act, stage)


def direct(scene: bpy.types.Scene, settings: Any, person: Any) -> list[str]:
    """Make an ordinary character of a person, with their walk as its beats.

    Returns the names of those whom that walk now brushes against.
    """
    _check_planned(person)
    armature, stage = person.armature, _stage(scene, (scene.frame_start, scene.frame_end))
    presence, manner = people.planned_presence(person), people.manner_of(person)
    body = read_rig(armature).body
    shot = shot_along(presence, manner, body, stage, scene.frame_end)
    shots.write_shot(armature, shot)
    try:
        solving.bake(scene, armature)
    except InputError:
        armature.property_unset("gaitsmith")
        raise
    people.show_throughout(person)
    person.directed = True
    walk = people.baked_presence(armature, stage)
    frames, units = np.arange(scene.frame_start, scene.frame_end + 1), body.height / ADULT.height
    return [
        other.armature.name
        for other in settings.people
        if walk
        and people.is_planned(other)
        and walk.touches(people.planned_presence(other), frames, units).any()
    ]


def remove_crowd(scene: bpy.types.Scene, settings: Any) -> None:
    """Delete a crowd. Directed people, and whatever the user put among them, stay."""
    _dismiss(settings)
    collection, stored = settings.collection, scene.gaitsmith_crowds
    index = crowds_in(scene).index(settings)
    remove_wardrobe(settings)
    stored.crowds.remove(index)
    stored.active = max(index - 1, 0)
    if collection and not (collection.objects or collection.children):
        bpy.data.collections.remove(collection)
    if not stored.crowds:
        scene.property_unset("gaitsmith_crowds")


def remove_wardrobe(settings: Any) -> None:
    """Delete the models that a job brought, unless the user has put them into a scene."""
    if wardrobe := settings.wardrobe:
        copies.delete([obj for obj in wardrobe.objects if not obj.users_scene])
        bpy.data.collections.remove(wardrobe)


def not_ground(scene: bpy.types.Scene) -> Shot:
    """A shot that follows whatever only looks like ground, as what is followed is left out of it.

    That is a box that marks an area, and the skin of a person whose armature has been deleted.
    """
    objects = []
    for settings in crowds_in(scene):
        area, gone = settings.area, [one for one in settings.people if not people.is_there(one)]
        if area and (area.hide_render or area.display_type in ("WIRE", "BOUNDS")):
            objects.append(area)
        objects += [obj for person in gone for obj in objects_of(person.copies)]
    meshes = [obj for obj in objects if obj.type == "MESH" and scene in obj.users_scene]
    return Shot([Follow(object=obj.name) for obj in meshes])


def _with_named_warnings(rig: Rig, outfit: list[bpy.types.Object]) -> Rig:
    """A crowd has several models, so each warning says which it is about."""
    warnings = rig.warnings
    if not any(obj.type == "MESH" for obj in outfit):
        warnings += (rpt_("It has no mesh, so its copies are invisible. Use a model with a skin."),)
    return replace(rig, warnings=tuple(f"{outfit[0].name}: {text}" for text in warnings))


def _stage(scene: bpy.types.Scene, frames: tuple[int, int]) -> Stage:
    return read_stage(scene, [], shots.read_ground(scene), [not_ground(scene)], frames)


def _check_planned(person: Any) -> None:
    if not people.is_planned(person):
        raise InputError(rpt_("This person is directed by hand. Edit their beats instead."))
    check_writable(person.armature)


def _dismiss(settings: Any) -> None:
    """Delete everyone who is not directed by hand."""
    leaving, doomed = [], []
    for index, person in enumerate(settings.people):
        if people.is_planned(person) or not people.is_there(person):
            leaving.append(index)
            doomed += [*filter(None, [person.armature]), *objects_of(person.copies)]
    for index in reversed(leaving):
        settings.people.remove(index)
    copies.delete(doomed)


def _note_bake(scene: bpy.types.Scene, settings: Any, venue: Venue) -> None:
    """Keep what a re-roll must share with the rest, and have a collection for the people."""
    settings["baked"] = {
        "first_frame": venue.stage.first_frame,
        "last_frame": venue.last_frame,
        "height": venue.height,
    }
    if not settings.collection:
        settings.collection = bpy.data.collections.new(settings.name)
    if settings.collection not in scene.collection.children_recursive:
        scene.collection.children.link(settings.collection)


def _hire(settings: Any, number: int, outfit: list[bpy.types.Object]) -> Any:
    person = settings.people.add()
    person.number = number
    person.armature, *worn = copies.copy_outfit(
        outfit, settings.collection, f"{settings.name} {number:03}"
    )
    for obj in worn:
        person.copies.add().object = obj
    return person
