"""Clips that begin or end at rest on the spot: idles, turns, jumps and falls."""

import math
from dataclasses import replace

import numpy as np

from ..arrays import Floats
from ..beats import Crouch, Jump, TurnTo, Wait
from ..motion.course import Course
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
_QUICK_DIP = 0.08
"""Metres that the hips sink before a responsive jump."""
_FALL, _DEEPEST_LANDING, _RECOVERY, _BRACING = 2.0, 0.45, 170, 14
"""Metres fallen by default, and sunk at most. Ticks: to rise a metre, and before the landing."""
_FIDGETING, _FIDGETS_APART, _EASING_IN = 1.6, 410, 70
"""The `variation` of a fidget; ticks between those of two seeds, and in which one sets in."""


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
    return clip.starting_as(idle, join).ending_as(idle, join)


def fidget(solver: ClipSolver, idle: Clip, seed: int, seconds: float) -> Clip:
    """Shifts of weight and glances, from the idle's first pose to the same."""
    course = Course(solver.planner(variation=_FIDGETING), 0.0)
    start = _FIDGETS_APART * (seed + 1)
    ticks = onward(start, start + solver.space.ticks(seconds), solver.frame)
    course.stand(math.ceil(ticks[-1]) + BREATH)
    join = min(_EASING_IN / solver.frame, len(ticks) / 3)
    clip = cut(course, ticks).starting_as(idle, join).ending_as(idle, join)
    return replace(clip, root=np.zeros_like(clip.root))


def quick_turn(solver: ClipSolver, idle: Clip, crouch: float, angle: float, seconds: float) -> Clip:
    """As `turn`, but all of it, the steps too, is over in the time given."""
    frames = max(math.floor(seconds * solver.stage.fps + 1e-6), 2)
    course, ticks = Course(solver.planner(), crouch), math.floor(frames * solver.frame)
    course.stand(BREATH)
    began = course.now
    course.turn(math.radians(angle), ticks)
    course.stand(BREATH)
    clip = cut(course, began + solver.frame * np.arange(frames + 1))
    return clip.starting_as(idle, frames / 2).ending_as(idle, frames / 2)


def jump(solver: ClipSolver, height: float | None, lift_off: float | None) -> dict[str, Clip]:
    """The parts of one jump by their `do`. Each ends in the pose that the next begins in.

    `lift_off` is the seconds until the feet leave, where the style's are too many.
    """
    planner, ready, plan = _jumping(solver, height)
    held = plan.liftoff + _HANGING * (plan.land - plan.liftoff)
    ticks, stirring = up_to(ready, held, solver.frame), float(STIRRING)
    if lift_off:
        # Half a frame sooner, so that the frame on which it is due shows both feet in the air.
        stirring = lift_off / solver.space.tick - 0.5 * solver.frame
        dip, end = min(plan.countermovement, _QUICK_DIP), (plan.land + 2 * plan.end) / 3
        plan = replace(plan, start=plan.liftoff - stirring, countermovement=dip, end=end)
        planner.timeline.jumps[0] = plan
        ticks = onward(plan.start, held, solver.frame)
    air, land = _descent(solver, planner, ticks[-1], plan.end if lift_off else planner.finish)
    start = with_root_flight(planner, plan, ticks)
    start = start.starting_as(stand(solver, 0.0), stirring / solver.frame)
    return {"jump_start": start, "jump_air": air, "jump_land": land}


def fall(solver: ClipSolver, height: float | None) -> dict[str, Clip]:
    """A long fall as a loop, and the deep landing that ends it."""
    planner, _, plan = _jumping(solver, height or _FALL * solver.space.size)
    dip = min(_DEEPEST_LANDING, 0.3 * math.sqrt(plan.apex))
    plan = replace(plan, landing_dip=dip, end=plan.land + _RECOVERY * dip)
    planner.timeline.jumps[0] = plan
    held = plan.land - min(_BRACING, 0.3 * (plan.land - plan.liftoff))
    return dict(zip(("fall", "land_hard"), _descent(solver, planner, held, plan.end), strict=True))


def _jumping(solver: ClipSolver, height: float | None) -> tuple[Planner, int, JumpPlan]:
    planner = solver.planner()
    ready = rest(planner, 0.0)
    planner.play([Jump(height), Wait(1.5)])
    planner.now = math.ceil(planner.timeline.jumps[0].end)
    return planner, ready, planner.timeline.jumps[0]


def _descent(solver: ClipSolver, planner: Planner, held: float, end: float) -> tuple[Clip, Clip]:
    """The loop that rocks about a moment of the flight, and the landing from that moment."""
    plan, frames = planner.timeline.jumps[0], max(round(_HOVER_TICKS / solver.frame), 4)
    sway = min(_HOVER * (plan.land - plan.liftoff), (plan.land - held) / 2)
    rocking = held + sway * np.sin(np.linspace(0, math.tau, frames + 1))
    air = with_root_flight(planner, plan, rocking).closed()
    air = replace(air, root=np.tile(air.root[0], (frames + 1, 1)), events=(), aloft=True)
    land = with_root_flight(planner, plan, onward(held, end + STIRRING, solver.frame))
    return air, land.ending_as(stand(solver, 0.0), JOIN / solver.frame)


def with_root_flight(planner: Planner, plan: JumpPlan, ticks: Floats) -> Clip:
    """The flight goes on the root: a game that moves the character itself does not fly twice."""
    moments, order = np.unique(np.append(ticks, [plan.liftoff, plan.land]), return_inverse=True)
    whole = planner.pose(moments)[0]
    pose, ends = whole.during(order[:-2]), whole.hips[order[-2:], 2]
    lift = pose.hips[:, 2] - np.interp(ticks, [plan.liftoff, plan.land], ends)
    root = pose.root * [1, 1, 0]
    root[:, 2] = lift * ((ticks > plan.liftoff) & (ticks < plan.land))
    clip = Clip.along(pose, root, np.zeros(len(ticks)))
    facts = {"height": plan.apex * planner.context.space.size}
    root = root - root[0] * [1, 1, 0]
    return replace(clip, root=root, events=events_of(planner, ticks), facts=facts)
