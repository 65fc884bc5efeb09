"""Clips that begin or end at rest on the spot: idles, turns and the three parts of a jump."""

import math
from dataclasses import replace

import numpy as np

from ..arrays import Floats
from ..beats import Crouch, Jump, TurnTo, Wait
from ..motion.data.jump import JumpPlan
from ..motion.planner import Planner
from .clip import Clip
from .clip_solver import BREATH, ClipSolver, cut, events_of, onward, up_to

STIRRING = 10
"""Ticks that a clip shows before its beat begins, in which the body gets ready."""
JOIN = 24
"""Ticks over which a clip's end is blended into the pose that it meets."""
_HANGING = 0.6
"""The share of its flight at which a jump is held in the air: falling, with the legs still bent."""
_HOVER = 0.07
"""The share of the flight that the loop in the air rocks through, each way."""
_HOVER_TICKS = 60


def rest(planner: Planner, crouch: float) -> int:
    """Stand until the crouch has settled and a breath begins, and return that tick."""
    planner.play([Crouch(crouch)])
    ready = BREATH * math.ceil((planner.now + 120) / BREATH)
    seconds = (ready + STIRRING - planner.now) * planner.context.space.tick
    planner.play([Wait(seconds)])
    return ready


def stand(solver: ClipSolver, crouch: float) -> Clip:
    """One breath."""
    planner = solver.planner()
    ready, frames = rest(planner, crouch), max(round(BREATH / solver.frame), 2)
    clip = cut(planner, np.linspace(ready, ready + BREATH, frames + 1)).closed()
    return replace(clip, root=np.zeros_like(clip.root))


def turn(solver: ClipSolver, crouch: float, angle: float, seconds: float | None) -> Clip:
    """On the spot, from the idle's first pose to the same."""
    # Just short of a half turn, which would always be taken to the left.
    beat, params, rehearsal = TurnTo(angle * (1 - 1e-6)), solver.params, solver.planner()
    rehearsal.play([beat])
    usual = rehearsal.now * solver.space.tick
    haste = usual / (seconds or usual)
    planner = solver.planner(
        turn_speed=params.turn_speed * haste,
        turn_acceleration=params.turn_acceleration * haste**2,
        max_turn_per_step=params.max_turn_per_step * max(haste, 1),
    )
    ready = rest(planner, crouch)
    planner.play([beat])
    clip = cut(planner, onward(ready, planner.finish, solver.frame))
    idle, join = stand(solver, crouch), JOIN / solver.frame
    clip = replace(clip, heading=clip.heading * math.radians(angle) / clip.heading[-1])
    return clip.starting_as(idle, join).ending_as(idle, join)


def jump(solver: ClipSolver, height: float | None) -> dict[str, Clip]:
    """The parts of one jump by their `do`. Each ends in the pose that the next begins in."""
    planner = solver.planner()
    ready = rest(planner, 0.0)
    planner.play([Jump(height)])
    plan, idle, join = planner.timeline.jumps[0], stand(solver, 0.0), JOIN / solver.frame
    flight = plan.land - plan.liftoff
    held = plan.liftoff + _HANGING * flight
    start = _with_root_flight(planner, plan, up_to(ready, held, solver.frame))
    land = _with_root_flight(planner, plan, onward(held, planner.finish + STIRRING, solver.frame))
    frames = max(round(_HOVER_TICKS / solver.frame), 4)
    rocking = held + _HOVER * flight * np.sin(np.linspace(0, math.tau, frames + 1))
    air = _with_root_flight(planner, plan, rocking).closed()
    return {
        "jump_start": start.starting_as(idle, STIRRING / solver.frame),
        "jump_air": replace(air, root=np.tile(air.root[0], (frames + 1, 1)), events=()),
        "jump_land": land.ending_as(idle, join),
    }


def _with_root_flight(planner: Planner, plan: JumpPlan, ticks: Floats) -> Clip:
    """The flight goes on the root: a game that moves the character itself does not fly twice."""
    moments, order = np.unique(np.append(ticks, [plan.liftoff, plan.land]), return_inverse=True)
    whole = planner.pose(moments)[0]
    rows, ends = order[:-2], whole.hips[order[-2:], 2]
    parts = ("hips", "rotations", "finger_curl", "root", "heading")
    pose = replace(whole, **{name: getattr(whole, name)[rows] for name in parts})
    lift = pose.hips[:, 2] - np.interp(ticks, [plan.liftoff, plan.land], ends)
    root = np.outer(lift * ((ticks > plan.liftoff) & (ticks < plan.land)), [0, 0, 1])
    clip = Clip.along(pose, root, np.zeros(len(ticks)))
    height = plan.apex * planner.context.space.size
    return replace(clip, root=root, events=events_of(planner, ticks), facts={"height": height})
