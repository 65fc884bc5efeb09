"""Where each hand is sent, and how far it has gone from its swing to get there."""

import math
from dataclasses import dataclass, field

import numpy as np

from ...arrays import Floats
from ...math.filters import RATE, smooth
from ...math.interpolation import clamp, lerp, smootherstep, smoothstep
from ...math.planar import from_planar, to_planar
from ...math.rotations import euler
from ...math.vectors import unit
from ..data.context import Context
from ..data.curves import Curves
from ..data.gait import Gait
from ..data.goals import HandContact, HandGoal, HandPath
from ..data.holding import HoldGoal
from ..data.kinematics import FULL_REACH, MOST_SHRUG, SHRUG, arm_length, wrist_for
from ..data.timeline import Timeline
from ..environment.surfaces import nearest_on, surface_named
from .carrying import held_paths
from .sliding import sliding_palm, steadied

_LONGEST_RETURN = 200
"""Ticks after its release within which a hand is back in its swing."""
_CAUGHT_UP = 0.15
"""The share of its way from a surface at which a hand has taken on the body's speed."""
_FLAT_CURL, _OPEN_CURL = 0.15, 0.4
"""The curl of fingers that lie on a surface, and of those about to grasp."""
_CLOSING = (-8, 8)
"""Ticks from a contact between which the fingers close. They open likewise before a release."""
_STRETCH_MARGIN = 0.015
"""The share of an arm's length short of its full reach at which a palm has to let go."""
_LEAST_REST, _LETTING_GO = 4, 5
"""Ticks that a palm stays at least, and by which it leaves before it would be torn off."""
_STEADY_SHOULDER, _STEADY_SLOPE = 25, 20
"""Ticks either way over which a walker's shoulder, and the slope under the palm, are smoothed."""
_WALL_PLACE, _RAIL_PLACE = (0.2, 0.32, 0.2), (0.2, 0.18, 0.4)
"""Where a passing hand likes to be, in arm lengths from the shoulder: out, ahead and down."""
_SEARCH = 1.4
"""Arm lengths from there within which a surface is looked for."""
_ON_TOP = (0.3, 0.7)
"""The heights of a unit normal between which a wall becomes a rail."""
_HEAD_ON = 0.7
"""The share of a unit normal along the way above which a face is met head on."""
_BESIDE, _ABREAST = 0.15, 0.3
"""Metres: the least that a surface is to the side, and the most that it is ahead or behind."""
_RAIL_REACH, _PASSING_MARGIN = 0.16, 0.02
"""Shares of the arm: how much further it goes for a rail, and what it keeps in hand."""
_WALKING = 0.5
"""The share of a run under which things are touched in passing."""
_EDGE_TICKS, _LEAST_TRAVEL = 3, 0.05
"""Ticks that a palm keeps from each end of a surface, and metres that the body must have gone."""


@dataclass(eq=False)
class HandTargets:
    """The hands over a window."""

    context: Context
    timeline: Timeline
    gait: Gait
    root: Floats
    """(ticks, 3)."""
    weight: Floats
    """(2, ticks): 0 swinging, 1 resting."""
    curl: Floats
    palm: Floats
    normal: Floats
    pointing: Floats
    """(2, ticks, 3), as in `HandPath`."""
    contacts: list[HandContact] = field(default_factory=list)

    def add(
        self,
        side: int,
        times: tuple[float, float, float],
        path: HandPath,
        curl: float | None = None,
    ) -> None:
        """Send a hand from the first tick to be on a path from the second until the third."""
        ticks, (start, contact, release) = self.gait.ticks, times
        returning = RATE * self.timeline.parameters.at(contact).touch_release_time
        weight = smootherstep(ticks, start, contact)
        weight *= 1 - smootherstep(ticks - release, 0, returning)
        first, last = self.gait.index(np.array([contact, release]))
        held = np.clip(np.arange(len(ticks)), first, last)
        # On its way the hand goes with the body, and it meets the surface at the palm's own speed.
        speeds = [np.linalg.norm(np.gradient(p, axis=0), axis=1) for p in (path.palm, self.root)]
        sliding = clamp(speeds[0] / (speeds[1] + 1e-9))[held]
        with_body = lerp(sliding, 1.0, smoothstep(1 - weight, 0, _CAUGHT_UP))[:, None]
        carried = np.cumsum(np.gradient(self.root, axis=0) * with_body, axis=0)
        palm = path.palm[held] + carried - carried[held]
        share = weight / np.maximum(weight + self.weight[side] * (1 - weight), 1e-9)
        share[self.weight[side] == 0] = 1.0
        self.palm[side] = lerp(self.palm[side], palm, share[:, None])
        self.normal[side] = lerp(self.normal[side], path.normal[held], share[:, None])
        self.pointing[side] = lerp(self.pointing[side], path.pointing[held], share[:, None])
        closed = smoothstep(ticks - contact, *_CLOSING) * smoothstep(release - ticks, *_CLOSING)
        wanted = _FLAT_CURL if curl is None else lerp(min(_OPEN_CURL, curl), curl, closed)
        self.curl[side] = lerp(self.curl[side], wanted, share)
        self.weight[side] += weight * (1 - self.weight[side])
        ends = path.palm[first], path.palm[last]
        self.contacts.append(HandContact(side, contact, release, ends))

    def curves(self) -> Curves:
        if not (self.weight.any() or self.curl.any()):
            return {}
        paths = {"palm": self.palm, "normal": self.normal, "pointing": self.pointing}
        points = {name: path.transpose(2, 0, 1) for name, path in paths.items()}
        return points | {"touch": self.weight, "grip": self.curl}

    def on_surface(self, side: int, palm: Floats, normal: Floats, shoulder: Floats) -> HandPath:
        """The path of a flat palm, whose fingers carry on the line of the arm."""
        ways = self.gait.travel.heading, side
        return HandPath(palm, normal, wrist_for(self.context.body, palm, normal, shoulder, ways)[1])

    def stretch(self, path: HandPath, shoulder: Floats, shrug: float) -> Floats:
        """The share of its length that an arm needs, with some metres of the collarbone's help."""
        body = self.context.body
        shrug *= "shoulder.L" in body.joints
        span = np.linalg.norm(path.wrist(body) - shoulder, axis=1)
        return np.asarray((span - shrug) / arm_length(body))


def hand_targets(context: Context, timeline: Timeline, gait: Gait, curves: Curves) -> HandTargets:
    """`curves` has the rest of the body."""
    count, root = len(gait.ticks), curves["root"].T
    hands = HandTargets(
        context, timeline, gait, root, *np.zeros((2, 2, count)), *np.zeros((3, 2, count, 3))
    )
    goals = [
        goal
        for goal in timeline.goals.hands
        if goal.start < gait.ticks[-1] and goal.release + _LONGEST_RETURN > gait.ticks[0]
    ]
    holds = [
        hold
        for hold in timeline.goals.holds
        if hold.start < gait.ticks[-1] and hold.release + _LONGEST_RETURN > gait.ticks[0]
    ]
    if not goals and not holds and not context.shot.touchable:
        return hands
    shoulders = _shoulders(context, curves)
    asked: list[HandGoal | HoldGoal] = [*goals, *holds]
    for goal in sorted(asked, key=lambda goal: goal.start):
        if isinstance(goal, HandGoal):
            _commanded(hands, goal, shoulders[goal.side])
            continue
        paths = held_paths(context, timeline, gait, goal, shoulders)
        for side, path in zip(goal.grip.sides, paths, strict=True):
            hands.add(side, (goal.start, goal.contact, goal.release), path, goal.grip.curl)
    for name in context.shot.touchable:
        for side in (0, 1):
            _in_passing(hands, name, side, shoulders[side])
    return hands


def _shoulders(context: Context, curves: Curves) -> Floats:
    """(2, ticks, 3) of the shoulder joints, with the spine taken as three rigid parts."""
    joints, spine = context.body.joints, context.body.chain("spine") or ("hips",)
    low, high = joints[spine[0]], joints[spine[-1]]
    waist = euler(*curves["pelvis"]) @ (low - joints["hips"])
    back = euler(*lerp(curves["back"], curves["chest"], 1 / 4)) @ (high - low)
    chest = curves["hips"].T + waist + back
    offsets = np.array([joints["upper_arm.L"], joints["upper_arm.R"]]) - high
    return np.asarray(chest + (euler(*curves["chest"]) @ offsets.T).transpose(2, 0, 1))


def _commanded(hands: HandTargets, goal: HandGoal, shoulder: Floats) -> None:
    context, timeline, ticks = hands.context, hands.timeline, hands.gait.ticks
    if goal.path is not None:
        rows = clamp(np.rint(ticks - goal.contact), 0, len(goal.path.palm) - 1).astype(int)
        path = HandPath(*(part[rows] for part in goal.path))
        hands.add(goal.side, (goal.start, goal.contact, goal.release), path, goal.curl)
        return
    palm, normal, lost = sliding_palm(context, timeline, hands.gait, goal)
    path = hands.on_surface(goal.side, palm, normal, shoulder)
    stretch = hands.stretch(path, shoulder, MOST_SHRUG)
    # A walker's sway and bob do not tear a sliding palm off: the arm gives for a moment.
    stretch = np.minimum(stretch, smooth(stretch, _STEADY_SHOULDER)) if goal.slides else stretch
    beyond = stretch > FULL_REACH - _STRETCH_MARGIN
    if ticks[0] <= goal.contact < ticks[-1] and beyond[hands.gait.index(np.array(goal.contact))]:
        frame = context.space.frame_at(goal.contact)
        timeline.warn(
            f"The touch on frame {frame:.0f} is out of the arm's reach. Move the point nearer."
        )
    torn_off = ticks[(lost | beyond) & (ticks > goal.contact + _LEAST_REST)]
    release = goal.release
    if len(torn_off):
        release = min(release, max(torn_off[0] - _LETTING_GO, goal.contact))
    hands.add(goal.side, (goal.start, goal.contact, release), path, goal.curl)


def _in_passing(hands: HandTargets, name: str, side: int, shoulder: Floats) -> None:
    """Touch a marked surface wherever it comes within easy reach of a walker's free hand."""
    context, timeline, gait = hands.context, hands.timeline, hands.gait
    arm = arm_length(context.body)
    sign, left = 1 - 2 * side, np.exp(1j * gait.travel.heading)
    steady = from_planar(
        smooth(to_planar(shoulder) - gait.travel.place, _STEADY_SHOULDER) + gait.travel.place,
        smooth(shoulder[:, 2], _STEADY_SHOULDER),
    )

    def nearest(on_top: Floats) -> tuple[Floats, Floats, Floats]:
        wall, rail = np.array([_WALL_PLACE, _RAIL_PLACE])[..., None]
        out, ahead, down = arm * lerp(wall, rail, on_top)
        easy = steady + from_planar(left * (sign * out - 1j * ahead), -down)
        surface = surface_named(context.stage, name)
        return easy, *nearest_on(context.space, surface, easy, _SEARCH * arm)

    easy, found, normals = nearest(np.zeros(len(left)))
    # On a rail the hand trails nearer to the hip than it does on a wall.
    on_top = smooth(np.nan_to_num(normals[:, 2]).clip(0), _STEADY_SLOPE)
    if on_top.any():
        easy, found, normals = nearest(on_top)
    known = np.isfinite(found).all(axis=1)
    found[~known], normals[~known] = easy[~known], 0.0
    # A palm goes on the face that is passed, also at its edges, and never on the end met head on.
    passed = np.flatnonzero(known & (np.abs((to_planar(normals) * left.conj()).imag) < _HEAD_ON))
    if not len(passed):
        return
    normals = np.stack(
        [np.interp(gait.ticks, gait.ticks[passed], axis) for axis in normals[passed].T], axis=1
    )
    path = hands.on_surface(side, steadied(found), unit(steadied(normals)), steady)
    usable = known & (sign * (to_planar(found - hands.root) * left.conj()).real > _BESIDE)
    usable &= np.abs((to_planar(found - easy) * left.conj()).imag) < _ABREAST
    # An arm hangs nearly straight to a low rail without any effort.
    most = gait.params.touch_max_reach * (1 + _RAIL_REACH * smoothstep(path.normal[:, 2], *_ON_TOP))
    usable &= hands.stretch(path, steady, SHRUG / 2) < np.minimum(
        most, FULL_REACH - _PASSING_MARGIN
    )
    usable &= (gait.run < _WALKING) & (hands.weight[side] == 0)
    rested, moved = -math.inf, np.cumsum(gait.speed) / RATE
    for first, last in np.flatnonzero(np.diff(np.concatenate([[0], usable, [0]]))).reshape(-1, 2):
        params = timeline.parameters.at(gait.ticks[first])
        reaching = RATE * params.touch_reach_time
        earliest = max(rested, timeline.trajectory.samples.start) + reaching
        contact = max(gait.ticks[first] + _EDGE_TICKS, earliest)
        release = gait.ticks[last - 1] - _EDGE_TICKS if last < len(usable) else math.inf
        if release - contact >= RATE * params.touch_hold_time and moved[last - 1] > _LEAST_TRAVEL:
            hands.add(side, (contact - reaching, contact, release), path)
            params = timeline.parameters.at(min(release, gait.ticks[-1]))
            rested = release + RATE * (params.touch_release_time + params.touch_cooldown)
