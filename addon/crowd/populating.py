"""Populate, re-roll, direct and remove. Each raises InputError before it has changed anything."""

import json
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import bpy
import numpy as np

from ...core.beats import Follow, Play
from ...core.capture.record import Capture
from ...core.crowd.agent_motion import AgentMotion, solve_agent
from ...core.crowd.environment import ADULT, CrowdEnvironment, crowd_environment
from ...core.crowd.people import model_of, stature_of
from ...core.crowd.plan import Plan
from ...core.crowd.planning import CrowdPlanner
from ...core.crowd.sizes import check_sizes
from ...core.crowd.spec import Crowd
from ...core.crowd.traffic import AgentTrack
from ...core.crowd.waypoints import shot_along
from ...core.crowd.whole import plan_crowd, through_doors
from ...core.errors import InputError
from ...core.jobs.job import size_problems
from ...core.jobs.memory import check_memory
from ...core.rig import Rig
from ...core.shot import Shot
from ...core.stage import Stage
from ..baking import check_writable
from ..capture.library import with_clips
from ..props import release_props
from ..rigs import read_rig
from ..scene import read_stage
from ..ui import shots, solving
from ..ui.trace import trace_of
from ..ui.translations import rpt_
from ..verify.deformation import checked_rig
from . import copies, people
from .settings import crowds_in, objects_of, read_crowd, read_site
from .warnings import check_people, people_warnings

Progress = Callable[[str, int, int], None]


@dataclass(frozen=True, eq=False)
class CrowdSetup:
    """A crowd's characters, measured, and the place that they will walk in."""

    hierarchies: list[list[bpy.types.Object]]
    rigs: list[Rig]
    env: CrowdEnvironment
    stage: Stage
    """With the moving ground that the plan leaves out, for checking the result."""
    clips: Mapping[str, Capture]


@dataclass(frozen=True, eq=False)
class BakedAgent:
    """A person who has just been keyed."""

    armature: bpy.types.Object
    rig: Rig
    agent: AgentMotion
    warnings: tuple[str, ...]


def prepare_crowd(scene: bpy.types.Scene, settings: Any, stage: Stage | None = None) -> CrowdSetup:
    """Check all that can be checked without planning anyone."""
    models = objects_of(settings.characters)
    if not models:
        raise InputError(rpt_("The crowd has no characters. Select some armatures and add them."))
    if {person.armature for person in settings.people if people.is_planned(person)} & set(models):
        raise InputError(rpt_("A crowd cannot be made of its own people. Use the originals."))
    if problems := size_problems(scene.frame_end - scene.frame_start + 1, settings.count):
        raise InputError(*problems)
    hierarchies, rigs = copies.hierarchies_of(models), []
    with copies.temporary_copies(scene, hierarchies) as armatures:
        for armature, hierarchy in zip(armatures, hierarchies, strict=True):
            try:
                rigs.append(checked_rig(armature, read_rig(armature)))
            except InputError as error:
                problems += [
                    text.replace(armature.name, hierarchy[0].name) for text in error.problems
                ]
    if problems:
        raise InputError(*problems)
    stage = stage or _stage(scene, (scene.frame_start, scene.frame_end))
    height, misfits = check_sizes([rig.body.height for rig in rigs], stage.unit_scale)
    rigs = list(map(_with_named_warnings, rigs, hierarchies, misfits))
    env = crowd_environment(
        read_crowd(settings), read_site(settings), height, stage, scene.frame_end
    )
    return CrowdSetup(hierarchies, rigs, env, stage, _clips(read_crowd(settings), stage, models[0]))


def populate(
    scene: bpy.types.Scene,
    settings: Any,
    setup: CrowdSetup | None = None,
    *,
    others: Sequence[AgentTrack] = (),
    rerolls: Sequence[int] = (),
    left_out: Collection[int] = (),
    progress: Progress = lambda *_: None,
) -> list[BakedAgent]:
    """Replace the crowd's people, but for those who are directed by hand.

    Someone whom the user has keyed keeps their objects, and so those keys, on the new walk.
    """
    if setup is None:
        setup = prepare_crowd(scene, settings)
        curves = sum(len(rig.retarget.moving) for rig in setup.rigs) // len(setup.rigs)
        added = settings.count - sum(map(people.is_there, settings.people))
        # The viewport evaluates a copy of each action.
        check_memory([curves] * added, scene.frame_end - scene.frame_start + 1, copies=2)
    crowd, env = read_crowd(settings), setup.env
    others = [*others, *people.others_in(scene, settings, env.stage)]
    directed = {
        one.number for one in settings.people if people.is_there(one) and not people.is_planned(one)
    }
    numbers = [number for number in range(1, crowd.count + 1) if number not in directed]
    models = {number: model_of(crowd, number, len(setup.rigs)) for number in numbers}
    staying = {
        one.number: read_rig(one.armature)
        for one in settings.people
        if one.number in models.keys() - left_out
        and people.is_planned(one)
        and one.armature.data == setup.hierarchies[models[one.number]][0].data
        and people.has_user_keys(one)
    }
    rigs = {number: setup.rigs[model] for number, model in models.items()} | staying
    bodies = {n: rigs[n].body.scaled(1 if n in staying else stature_of(crowd, n)) for n in numbers}
    whole = plan_crowd(
        crowd,
        env,
        bodies,
        others,
        rerolls,
        lambda done: progress("Planning the crowd", done, len(numbers)),
    )
    plans = {number: plan for number, plan in whole.plans.items() if number not in left_out}
    agents = _solved(plans, {}, setup.clips, env, progress)
    notes = (*_delete_people(settings, staying), *whole.warnings)
    _note_bake(scene, settings, env)
    keyed: list[BakedAgent] = []
    for number, agent in agents.items():
        progress("Writing the crowd's keys", len(keyed), len(agents))
        if number in staying:
            person = next(one for one in settings.people if one.number == number)
        else:
            person = _add_person(settings, number, setup.hierarchies[models[number]])
        warnings = people.key_person(person, rigs[number], agent, env.stage)
        keyed.append(BakedAgent(person.armature, rigs[number], agent, warnings + notes))
        notes = ()
    # Copies inherit their originals' selection, and hiding the originals would then hide them too.
    for obj in [obj for obj in settings.collection.objects if obj.select_get()]:
        obj.select_set(False)
    added_people = [(one, agents[one.number]) for one in settings.people if one.number in agents]
    check_people(scene, setup.stage, not_ground(scene), added_people)
    settings["warnings"] = json.dumps([*dict.fromkeys(t for one in keyed for t in one.warnings)])
    if keyed:
        keyed[-1] = replace(keyed[-1], warnings=(*keyed[-1].warnings, *people_warnings(settings)))
    return keyed


def reroll(scene: bpy.types.Scene, settings: Any, person: Any) -> tuple[str, ...]:
    """Give one person another style and other routes, round everyone else's. Returns warnings."""
    _check_planned(person)
    crowd, baked, rig = read_crowd(settings), settings["baked"], read_rig(person.armature)
    stage = _stage(scene, (baked["first_frame"], baked["last_frame"]))
    env = crowd_environment(crowd, read_site(settings), baked["height"], stage, baked["last_frame"])
    rest = {
        one.number: people.planned_track(one)
        for one in settings.people
        if one != person and people.is_planned(one)
    }
    planner = CrowdPlanner(crowd, env, [*people.others_in(scene, settings, stage), *rest.values()])
    plan = planner.plan(person.number, person.roll + 1, rig.body)
    clips = _clips(crowd, stage, person.armature)
    agent = _solved({person.number: plan}, rest, clips, env, lambda *_: None)[person.number]
    for other in (one for one in settings.people if agent.motion.props and one.number in rest):
        release_props(other.armature)
    warnings = people.key_person(person, rig, agent, stage)
    check_people(scene, stage, not_ground(scene), [(person, agent)])
    return warnings


def direct(scene: bpy.types.Scene, settings: Any, person: Any) -> list[str]:
    """Make an ordinary character of a person, with their walk as its beats.

    Returns warnings: where keys of the user's went, and whom that walk now brushes against.
    """
    _check_planned(person)
    armature, stage = person.armature, _stage(scene, (scene.frame_start, scene.frame_end))
    track, manner = people.planned_track(person), people.manner_of(person)
    body = read_rig(armature).body
    shot = shot_along(track, manner, body, stage, scene.frame_end, people.seats_of(person))
    shots.write_shot(armature, shot)
    try:
        solving.bake(scene, armature)
    except InputError:
        armature.property_unset("gaitsmith")
        raise
    trace = trace_of(armature)
    notes = [*(trace.notes if trace else ()), *people.show_throughout(person)]
    person.directed = True
    walk = people.baked_track(armature, stage)
    frames, units = np.arange(scene.frame_start, scene.frame_end + 1), body.height / ADULT.height
    text = rpt_("This walk now brushes against '{name}'. Re-roll them, or move a waypoint.")
    return notes + [
        text.format(name=other.armature.name)
        for other in settings.people
        if walk
        and people.is_planned(other)
        and walk.touches(people.planned_track(other), frames, units).any()
    ]


def remove_crowd(scene: bpy.types.Scene, settings: Any) -> list[str]:
    """Delete a crowd. Directed people, and whatever the user put among them, stay.

    Returns messages that name the actions kept for the user's keys.
    """
    notes = _delete_people(settings)
    collection, stored = settings.collection, scene.gaitsmith_crowds
    index = crowds_in(scene).index(settings)
    remove_models(settings)
    stored.crowds.remove(index)
    stored.active = max(index - 1, 0)
    if collection and not (collection.objects or collection.children):
        bpy.data.collections.remove(collection)
    if not stored.crowds:
        scene.property_unset("gaitsmith_crowds")
    return notes


def remove_models(settings: Any) -> None:
    """Delete the models that a job brought, unless the user has put them into a scene."""
    if wardrobe := settings.wardrobe:
        models = [obj for obj in wardrobe.objects if not obj.users_scene]
        for obj in models:
            obj.animation_data_clear()  # What they came with is still in their own files.
        copies.delete(models)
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


def _solved(
    plans: Mapping[int, Plan],
    others: Mapping[int, AgentTrack],
    clips: Mapping[str, Capture],
    env: CrowdEnvironment,
    progress: Progress,
) -> dict[int, AgentMotion]:
    """The first has the moves of the doors, for everybody: a prop's keys need one owner."""
    (plans, doors), agents = through_doors(plans, others, env), dict[int, AgentMotion]()
    for number, plan in plans.items():
        progress("Solving the crowd", len(agents), len(plans))
        agent = solve_agent(plan, env, clips)
        agents[number] = (
            agent if agents else replace(agent, motion=replace(agent.motion, props=doors))
        )
    return agents


def _clips(crowd: Crowd, stage: Stage, armature: bpy.types.Object) -> dict[str, Capture]:
    clips = {}
    for name, clip in (("talk", crowd.talk_clip), ("phone", crowd.phone_clip)):
        try:
            if clip:
                clips[name] = with_clips(stage, Shot([Play(clip)]), armature).clips[clip]
        except InputError as error:
            raise InputError(
                *(it.replace("Beat 1", f"{name}_clip") for it in error.problems)
            ) from None
    return clips


def _with_named_warnings(rig: Rig, hierarchy: list[bpy.types.Object], misfit: str | None) -> Rig:
    """A crowd has several models, so each warning says which it is about."""
    warnings = (*rig.warnings, *filter(None, [misfit]))
    if not any(obj.type == "MESH" for obj in hierarchy):
        warnings += (rpt_("It has no mesh, so its copies are invisible. Use a model with a skin."),)
    return replace(rig, warnings=tuple(f"{hierarchy[0].name}: {text}" for text in warnings))


def _stage(scene: bpy.types.Scene, frames: tuple[int, int]) -> Stage:
    return read_stage(scene, [], shots.read_ground(scene), [not_ground(scene)], frames)


def _check_planned(person: Any) -> None:
    if not people.is_planned(person):
        raise InputError(rpt_("This person is directed by hand. Edit their beats instead."))
    check_writable(person.armature)


def _delete_people(settings: Any, staying: Collection[int] = ()) -> list[str]:
    """Delete everyone who is neither directed by hand nor `staying`, by number."""
    leaving, objects, notes = [], [], []
    for index, person in enumerate(settings.people):
        if not people.is_there(person) or (
            people.is_planned(person) and person.number not in staying
        ):
            leaving.append(index)
            notes += release_props(person.armature) if people.is_there(person) else []
            objects += [*filter(None, [person.armature]), *objects_of(person.copies)]
    for index in reversed(leaving):
        settings.people.remove(index)
    return notes + copies.delete(objects)


def _note_bake(scene: bpy.types.Scene, settings: Any, env: CrowdEnvironment) -> None:
    """Keep what a re-roll must share with the rest, and have a collection for the people."""
    settings["baked"] = {
        "first_frame": env.stage.first_frame,
        "last_frame": env.last_frame,
        "height": env.height,
    }
    if not settings.collection:
        settings.collection = bpy.data.collections.new(settings.name)
    if settings.collection not in scene.collection.children_recursive:
        scene.collection.children.link(settings.collection)


def _add_person(settings: Any, number: int, hierarchy: list[bpy.types.Object]) -> Any:
    person = settings.people.add()
    person.number = number
    person.armature, *worn = copies.copy_model(
        hierarchy, settings.collection, f"{settings.name} {number:03}"
    )
    for obj in worn:
        person.copies.add().object = obj
    return person
