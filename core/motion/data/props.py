"""Where the props are at a moment of a shot, after all that has been done with them."""

import math

import numpy as np

from ...arrays import Floats
from ...beats import Close, Open
from ...errors import InputError, suggest
from ...math.rotations import about
from ...math.vectors import Z
from ...props import Prop, rows_at
from ..environment.ground import moved
from .context import Context, Handling
from .holding import DoorGoal, HoldGoal
from .timeline import Timeline

_ROUNDING = 1e-9
"""Keeps a moment on its own side of a contact as it goes from ticks to frames and back."""


def prop_named(context: Context, name: str) -> Prop:
    props = context.stage.props
    if name not in props:
        raise InputError(f"The stage has no prop '{name}'. {suggest(name, props)}")
    return props[name]


def held_at(timeline: Timeline, tick: float) -> list[HoldGoal]:
    return [hold for hold in timeline.goals.holds if hold.start <= tick < hold.release]


def free_hands(timeline: Timeline, tick: float) -> tuple[int, ...]:
    busy = {side for hold in held_at(timeline, tick) for side in hold.grip.sides}
    return tuple(side for side in (0, 1) if side not in busy)


def hands_full(timeline: Timeline, what: str, sides: tuple[int, ...]) -> InputError:
    held = [hold for hold in held_at(timeline, timeline.now) if {*hold.grip.sides} & {*sides}]
    names = " and ".join(f"'{hold.name}'" for hold in held)
    return InputError(f"{what} while it holds {names}. Put that down first, or use a free hand.")


def own_handlings(context: Context, timeline: Timeline, name: str) -> list[Handling]:
    space, goals = context.space, timeline.goals

    def handling(goal: HoldGoal | DoorGoal) -> Handling:
        def motion(frames: Floats) -> Floats:
            ticks = space.ticks_in(frames - space.first_frame)
            return _since_contact(context, timeline, goal, ticks + _ROUNDING)

        end = goal.placed if isinstance(goal, HoldGoal) else goal.contact + len(goal.motion)
        return Handling(space.frame_at(goal.contact), space.frame_at(end), motion)

    handled: list[HoldGoal | DoorGoal] = [*goals.holds, *goals.doors]
    return [handling(goal) for goal in handled if goal.name == name]


def handlings_of(context: Context, timeline: Timeline, name: str, frame: float) -> list[Handling]:
    """By anyone who is being solved, in order, up to a frame."""
    found = [*own_handlings(context, timeline, name), *context.handlings(name, frame)]
    return sorted((one for one in found if one.frame <= frame), key=lambda one: one.frame)


def prop_motion(context: Context, timeline: Timeline, name: str, ticks: Floats) -> Floats:
    """(ticks, 4, 4) in the scene, since the first frame. A held prop counts as not yet lifted."""
    prop, space = prop_named(context, name), context.space
    frames = space.first_frame + space.rows_at(ticks)
    motion = prop.motion_over(frames, space.first_frame)
    last: tuple[Handling, Floats, float] | None = None
    for one in handlings_of(context, timeline, name, frames.max(initial=-math.inf) + _ROUNDING):
        at = np.array([one.frame])
        if last and one.frame < last[2]:
            before = last[0].motion(at)[0] @ last[1]
        else:
            before = prop.motion_over(at, space.first_frame)[0]
        stored = (move.first_frame for move in prop.moves if move.first_frame > one.frame)
        until = min(stored, default=math.inf)
        mine = (frames >= one.frame - _ROUNDING) & (frames < until)
        motion[mine] = one.motion(frames[mine]) @ before
        last = one, before, until
    return motion


def is_door(context: Context, name: str) -> bool:
    """Whether a prop is marked as one, or anybody opens or closes it."""
    prop = context.stage.props[name]
    return bool(
        prop.door
        or any(not move.carried for move in prop.moves)
        or any(isinstance(b, Open | Close) and b.object == name for b in context.shot.beats)
    )


def _since_contact(
    context: Context, timeline: Timeline, goal: HoldGoal | DoorGoal, ticks: Floats
) -> Floats:
    base = timeline.base
    if isinstance(goal, DoorGoal):
        return rows_at(goal.motion, ticks - goal.contact)
    motion = np.tile(np.eye(4), (len(ticks), 1, 1))
    if goal.left is not None and (put := ticks >= goal.placed).any():
        shift = np.eye(4)
        shift[:3, :3] = about(Z, goal.left.yaw - goal.taken.yaw)
        taken, left = context.space.outward([goal.taken.base, goal.left.base])
        shift[:3, 3] = left - shift[:3, :3] @ taken
        then, now = base.carried(np.array([goal.contact, goal.placed]))
        riding = base.riding(goal.left.base, goal.placed, ticks[put])
        motion[put] = riding @ now @ shift @ np.linalg.inv(then)
    return motion


def prop_place(context: Context, timeline: Timeline, name: str, tick: float) -> Floats:
    """(4, 4) from the scene on the first frame to the solver's space on a tick."""
    motion = prop_motion(context, timeline, name, np.array([tick]))[0]
    return np.asarray(to_solver(context, timeline, tick) @ motion)


def to_solver(context: Context, timeline: Timeline, tick: float) -> Floats:
    """(4, 4) from the scene to the solver's space on a tick."""
    space, inward = context.space, np.eye(4)
    inward[:3] = np.c_[np.eye(3), -space.origin] / space.units
    return np.asarray(inward @ np.linalg.inv(timeline.base.carried(np.array([tick]))[0]))


def cast_at(prop: Prop, place: Floats, origins: Floats, ways: Floats, reach: float) -> Floats:
    """Distances along (n, 3) rays to a prop at a `prop_place`; infinite for a miss."""
    back = np.linalg.inv(place)
    units = float(np.linalg.norm(back[:3, 0]))
    local = ways @ back[:3, :3].T / units
    return prop.mesh.cast(moved(back, origins), local, reach * units)[0] / units
