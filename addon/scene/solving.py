"""Solving a shot whose beats aim at things that move."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import bpy
import numpy as np

from ...core.beats import Touch, Wait
from ...core.body import Body
from ...core.errors import InputError
from ...core.motion.cast.plan import Parts, Staged, as_shared, linked_groups, plan_cast
from ...core.motion.planner import Planner
from ...core.result import Event, Motion
from ...core.shot import Shot
from ...core.solver import last_frame_of, motion_of
from ...core.stage import Stage
from ...core.terrain.routes import Unreachable
from ...core.verify.obstacles import name_obstacles
from .animation import may_move
from .belonging import armatures_of
from .geometry import mesh_of, read_pieces
from .isolation import isolated
from .targets import aimed_at_cast
from .trees import TreeMesh

_ALONE = ""
"""No object has this name."""
_TRIES = 3
_ON_SURFACE, _MISSED = 0.03, 0.12
"""Leg lengths from a palm to what it touches: good enough, and worth a warning."""


def solve_in_scene(
    scene: bpy.types.Scene,
    body: Body,
    shot: Shot,
    stage: Stage,
    last_frame: int | None = None,
    *,
    at_least: int | None = None,
) -> Motion:
    """As `solve` for one character alone, but by way of `plan_in_scene`."""
    plan = plan_in_scene(scene, {_ALONE: (body, shot)}, stage)[_ALONE]
    if isinstance(plan, InputError):
        raise plan
    return motion_of(plan, last_frame_of([plan], last_frame, at_least))


def plan_in_scene(
    scene: bpy.types.Scene, cast: Parts, stage: Stage, staged: Staged = as_shared
) -> dict[str, Planner | InputError]:
    """As `plan_cast`, by armature's name, but touching things where they then are.

    A goal that cannot be reached is refused with the names of the objects in the way.
    """
    armatures = {obj for obj in scene.objects if obj.name in cast}
    parts = {n: (body, aimed_at_cast(scene, shot, armatures)) for n, (body, shot) in cast.items()}
    warnings = []
    for group in linked_groups(parts):
        for name, index, obj in list(_moving_touches(scene, {n: parts[n] for n in group})):
            with suppress(InputError):  # Found again below.
                shot, stage, miss = _retimed_touch(
                    scene, obj, {n: parts[n] for n in group}, (name, index), stage, staged
                )
                parts[name] = parts[name][0], shot
                if miss > _MISSED:
                    warnings.append((name, index, obj.name))
    plans = plan_cast(parts, stage, staged)
    for name, index, missed in warnings:
        if isinstance(plan := plans[name], Planner):
            plan.timeline.warn(
                f"Beat {index + 1} misses '{missed}', which has moved on when the hand arrives. "
                "Wait until it has stopped."
            )
    for name, plan in plans.items():
        if isinstance(plan, Unreachable):
            name_obstacles(plan, stage.ground, parts[name][0].height)
    return plans


def _moving_touches(
    scene: bpy.types.Scene, parts: Parts
) -> Iterator[tuple[str, int, bpy.types.Object]]:
    for name, (_, shot) in parts.items():
        for index, beat in enumerate(shot.beats):
            obj = scene.objects.get(beat.object or "") if isinstance(beat, Touch) else None
            if obj and (any(armatures_of(obj)) or may_move(obj)):
                yield name, index, obj


def _retimed_touch(
    scene: bpy.types.Scene,
    obj: bpy.types.Object,
    parts: Parts,
    beat: tuple[str, int],
    stage: Stage,
    staged: Staged,
) -> tuple[Shot, Stage, float]:
    """Give a touch its object as it is when the palm lands. Also returns the miss in leg lengths.

    That moment depends on the walk to the object, so it is found by iteration.
    """
    who, index = beat
    body, shot = parts[who]

    def solve(tried: Shot, stage: Stage) -> Motion:
        plan = plan_cast({**parts, who: (body, tried)}, stage, staged)[who]
        if isinstance(plan, InputError):
            raise plan
        return motion_of(plan, last_frame_of([plan], None, None))

    touch, name = shot.beats[index], f"\0{who} {index}"  # No object has a NUL in its name.
    assert isinstance(touch, Touch)
    surface = stage.surfaces.get(obj.name)
    if surface is None:
        return shot, stage, 0.0
    beats = (*shot.beats[:index], replace(touch, object=name), *shot.beats[index + 1 :])
    shot, miss = replace(shot, beats=beats), 0.0
    members = [obj] if obj.type == "MESH" else [obj, *obj.children_recursive]
    with isolated(scene, members) as evaluate:

        def surface_at(frame: float) -> TreeMesh:
            return mesh_of(read_pieces(evaluate(frame), lambda owner, _: owner in members))

        if any(armatures_of(obj)):  # A character's object says nothing of where its body is.
            skipped = replace(shot, beats=(*beats[:index], Wait(0), *beats[index + 1 :]))
            with suppress(InputError):  # A later beat may need the walk that the touch makes.
                surface = surface_at(solve(skipped, stage).beat_frames[index][0])
        for _ in range(_TRIES):
            stage = replace(stage, surfaces={**stage.surfaces, name: surface})
            event = _touch_of(solve(shot, stage), index, stage)
            if event is None:
                break
            surface, palm = surface_at(_frame_of(event, stage)), np.array([event.position])
            nearest = surface.nearest(palm, body.leg)[0]
            miss = float(np.nan_to_num(np.linalg.norm(nearest - palm) / body.leg, nan=1.0))
            if miss < _ON_SURFACE:
                break
    return shot, stage, miss


def _touch_of(motion: Motion, index: int, stage: Stage) -> Event | None:
    start = motion.beat_frames[index][0] - 1
    touches = (event for event in motion.events if event.kind == "touch")
    return next((event for event in touches if _frame_of(event, stage) >= start), None)


def _frame_of(event: Event, stage: Stage) -> float:
    return stage.first_frame + event.time * stage.fps
