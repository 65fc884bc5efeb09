"""The props' motion in the scene. What is held goes with the solved hand, so it cannot slip."""

import math
from collections.abc import Callable

import numpy as np

from ..arrays import Floats
from ..body import SIDES
from ..math.interpolation import lerp, smoothstep
from ..pose import Pose
from ..props import PropMove
from ..result import Event, EventKind
from .data.context import Context
from .data.holding import FINGERS_CLOSE, HoldGoal
from .data.props import prop_motion
from .data.timeline import Timeline


def prop_moves(
    context: Context, timeline: Timeline, pose: Pose, pose_at: Callable[[Floats], Pose]
) -> tuple[PropMove, ...]:
    """All that the character does with props within the frames of `pose`, in order."""
    space, goals, moves = context.space, timeline.goals, []
    frames = space.first_frame + np.arange(len(pose.hips))
    ticks = space.ticks_in(frames - space.first_frame)

    def rows_of(first: float, last: float) -> slice:
        return slice(
            max(int(np.searchsorted(ticks, first)) - 1, 0), np.searchsorted(ticks, last) + 1
        )

    for door in (door for door in goals.doors if door.contact < ticks[-1]):
        rows = rows_of(door.contact, door.contact + len(door.motion))
        motion = prop_motion(context, timeline, door.name, ticks[rows])
        moves.append(PropMove(door.name, int(frames[rows][0]), motion, carried=False))
    for hold in (hold for hold in goals.holds if hold.contact < ticks[-1]):
        rows = rows_of(hold.contact, math.inf if context.stage.movers else hold.release)
        motion = prop_motion(context, timeline, hold.name, ticks[rows])
        held = (ticks[rows] > hold.contact + FINGERS_CLOSE) & (ticks[rows] < hold.placed)
        hand = _hand(pose, hold)[rows][held]
        motion[held] = hand @ _in_hand(context, timeline, hold, ticks[rows][held], pose_at)
        # On still ground it lies as it was left, and needs no more frames.
        changing = np.flatnonzero(np.abs(motion - motion[-1]).max(axis=(1, 2)) > 1e-9)
        count = max(changing.max(initial=0) + 2, (ticks[rows] < hold.release).sum() + 1)
        moves.append(PropMove(hold.name, int(frames[rows][0]), motion[:count]))
    return tuple(sorted(moves, key=lambda move: move.first_frame))


def prop_events(context: Context, timeline: Timeline, after: float, until: float) -> list[Event]:
    """The contacts with props after one tick, up to and including another."""
    found: list[tuple[EventKind, float, Floats, tuple[int, ...], str]] = [
        ("open" if door.opens else "close", door.contact, door.handle, (door.side,), door.name)
        for door in timeline.goals.doors
    ]
    for hold in timeline.goals.holds:
        found.append(("pick_up", hold.contact, hold.taken.base, hold.grip.sides, hold.name))
        if hold.left is not None:
            found.append(("put_down", hold.placed, hold.left.base, hold.grip.sides, hold.name))
    return [
        Event(
            kind,
            context.space.seconds_at(tick),
            timeline.base.scene_point(point, tick),
            SIDES[sides[0]] if len(sides) == 1 else None,
            name,
        )
        for kind, tick, point, sides, name in found
        if after < tick <= until
    ]


def _hand(pose: Pose, hold: HoldGoal) -> Floats:
    """(frames, 4, 4) of the first hand of a grip."""
    role, hand = f"hand.{SIDES[hold.grip.sides[0]]}", np.tile(np.eye(4), (len(pose.hips), 1, 1))
    hand[:, :3, :3], hand[:, :3, 3] = pose.rotation(role), pose.positions()[role]
    return hand


def _in_hand(
    context: Context,
    timeline: Timeline,
    hold: HoldGoal,
    ticks: Floats,
    pose_at: Callable[[Floats], Pose],
) -> Floats:
    """The prop as seen from the hand. A miss at either end is spread over the time between."""
    ends = np.array(
        [tick for tick in (hold.contact + FINGERS_CLOSE, hold.placed) if tick < math.inf]
    )
    hands = _hand(pose_at(ends), hold)
    within = np.linalg.inv(hands) @ prop_motion(context, timeline, hold.name, ends)
    if len(ends) == 1:
        return np.asarray(within)
    return np.asarray(lerp(within[0], within[1], smoothstep(ticks, *ends)[:, None, None]))
