"""One person in the file: their keys, and the plan that is kept so that others can avoid them."""

import json
import math
from dataclasses import replace
from typing import Any

import bpy
import numpy as np

from ...core.beats import Sit
from ...core.crowd.agent_motion import AgentMotion
from ...core.crowd.people import radius_of
from ...core.crowd.traffic import AgentTrack
from ...core.errors import InputError
from ...core.jobs.shots import shot_from_table, shot_to_table
from ...core.rig import Channel, Channels, Rig
from ...core.shot import Shot
from ...core.stage import Stage
from .. import keys
from ..baking import key_motion
from ..keys.actions import STAMP
from ..keys.ownership import holds_user_work
from ..rigs import read_rig
from ..rigs.bones import world_matrix
from ..ui.characters import armature_of, characters_in, is_character
from ..ui.trace import trace_of
from .bags import set_bag
from .settings import crowds_in, objects_of

_HIDING = (Channel(None, "hide_viewport"), Channel(None, "hide_render"))
_KIND = "visibility"


def is_there(person: Any) -> bool:
    """False once the user has deleted them."""
    return bool(person.armature and person.armature.users_collection)


def is_planned(person: Any) -> bool:
    """Whether the crowd still decides what they do. Setting them up in the sidebar ends that."""
    return is_there(person) and not (person.directed or is_character(person.armature))


def selected_person(context: bpy.types.Context) -> tuple[Any, Any] | None:
    """The crowd and the person that the active object is part of."""
    armature = armature_of(context.view_layer.objects.active)
    crowds = crowds_in(context.scene) if armature else []
    found = ((crowd, one) for crowd in crowds for one in crowd.people if one.armature == armature)
    return next(found, None)


def key_person(person: Any, rig: Rig, agent: AgentMotion, stage: Stage) -> tuple[str, ...]:
    """Put a person's object where they start, key them, and return the warnings.

    An object whose rig is not the size of the planned body is scaled to that.
    """
    armature, track, pose = person.armature, agent.plan.track, agent.motion.pose
    shift, scale = pose.root[0] - rig.placement()[0], pose.body.leg / rig.body.leg
    if not armature.parent:
        before = world_matrix(armature)[:3, 3]
        armature.location = (np.array(armature.location) + shift).tolist()
        rig = replace(rig, origin=rig.origin + world_matrix(armature)[:3, 3] - before)
    # Keys do not change with the object's scale, so the model need not be measured again.
    hips, root = (rig.origin + (it - rig.origin) / scale for it in (pose.hips, pose.root))
    motion = replace(agent.motion, pose=replace(pose, body=rig.body, hips=hips, root=root))
    warnings = key_motion(armature, rig, stage, motion).warnings
    armature.scale *= scale
    set_bag(person, agent.plan.person, rig, scale)
    warnings += show_throughout(person)
    if not agent.seen.all():
        _key_hiding(person, agent)
    person.roll = agent.plan.person.roll
    person["plan"] = {
        "first_frame": int(track.frames[0]),
        "places": track.places.ravel().tolist(),
        "radius": track.radius,
        "object": world_matrix(armature).ravel().tolist(),
        "manner": json.dumps(shot_to_table(agent.plan.person.shot)),
        "seats": json.dumps(
            [
                [*it.seat.point, math.degrees(it.seat.heading)]
                for it, _ in agent.plan.stays
                if it.seat
            ]
        ),
    }
    return warnings


def has_user_keys(person: Any) -> bool:
    """Whether the user has keyed a person's armature, or edited its bake."""
    armature = person.armature
    return any(holds_user_work(armature, action) for action in keys.actions_of(armature))


def show_throughout(person: Any) -> tuple[str, ...]:
    """Take away the keys that hide a person between an exit and an entrance.

    Returns messages on where the user's own keys among them are.
    """
    notes = []
    for obj in objects_of(person.copies):
        if any(keys.is_ours(a) and a[STAMP].get("kind") == _KIND for a in keys.actions_of(obj)):
            notes += keys.release(obj)
    return tuple(notes)


def _key_hiding(person: Any, agent: AgentMotion) -> None:
    changes = np.diff(agent.seen)
    keep = np.r_[True, changes] | np.r_[changes, True]
    for obj in objects_of(person.copies):
        if moving := tuple(one for one in _HIDING if not getattr(obj, one.property)):
            channels = Channels(moving, np.tile(~agent.seen, (len(moving), 1)).astype(float))
            kept = np.tile(keep, (len(moving), 1))
            action = keys.write_action(obj, channels, agent.motion.frames, keep=kept, kind=_KIND)
            # On a strip, it leaves the object's own keys playing.
            (keys.add_strip if keys.actions_of(obj) else keys.assign)(obj, action)


def planned_track(person: Any) -> AgentTrack:
    """Where they walk, following their object if the user has moved it since."""
    plan = person["plan"]
    moved = world_matrix(person.armature) @ np.linalg.inv(np.reshape(plan["object"], (4, 4)))
    places = np.reshape(plan["places"], (-1, 3)) @ moved[:3, :3].T + moved[:3, 3]
    return AgentTrack(plan["first_frame"] + np.arange(len(places)), places, plan["radius"])


def manner_of(person: Any) -> Shot:
    """Their style, controls and seed."""
    return shot_from_table(json.loads(person["plan"]["manner"]))


def seats_of(person: Any) -> list[Sit]:
    """Where they sit."""
    seats = json.loads(person["plan"].get("seats", "[]"))
    return [Sit(at=(x, y, z), heading=heading) for x, y, z, heading in seats]


def others_in(scene: bpy.types.Scene, settings: Any, stage: Stage) -> list[AgentTrack]:
    """Whom a crowd gives way to: those of it that are directed, and usually everyone else."""
    own = {person.armature for person in settings.people}
    cast = [obj for obj in characters_in(scene) if settings.give_way or obj in own]
    found = [track for obj in cast if (track := baked_track(obj, stage))]
    crowds = [crowd for crowd in crowds_in(scene) if settings.give_way and crowd != settings]
    return found + [
        planned_track(one) for crowd in crowds for one in crowd.people if is_planned(one)
    ]


def baked_track(armature: bpy.types.Object, stage: Stage) -> AgentTrack | None:
    """Where a character of the sidebar walks, if it has been baked."""
    trace = trace_of(armature)
    if trace is None:
        return None
    try:
        radius = radius_of(read_rig(armature).body, stage)
    except InputError:  # Its own panel says why; the crowd need not wait for that to be mended.
        return None
    return AgentTrack(
        np.linspace(stage.first_frame, trace.last_frame, len(trace.path)), trace.path, radius
    )
