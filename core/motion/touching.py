"""Where a palm rests while it touches, and how far the hand has gone from its swing."""

import math
from dataclasses import dataclass, field

import numpy as np

from ..arrays import Floats
from .actor import Actor
from .gait import Gait
from .gestures import arm_length, nearest_on, surface_named
from .hips import Pelvis
from .reaching import FULL_REACH, SHRUG, wrist_for
from .rotations import dot, euler, unit
from .signals import RATE, clamp, ease, glide, mix, smooth
from .space import flat, raised
from .track import Reach
from .trunk import Trunk


@dataclass(frozen=True, eq=False)
class Contact:
    """A palm's stay on a surface. Times are ticks."""

    side: int
    start: float
    end: float
    points: tuple[Floats, Floats]
    """Where it arrives and where it leaves."""


@dataclass(eq=False)
class Touches:
    """The hands over a window."""

    actor: Actor
    gait: Gait
    weight: Floats
    """(2, ticks): 0 swinging, 1 resting."""
    palm: Floats
    normal: Floats
    """(2, ticks, 3)."""
    contacts: list[Contact] = field(default_factory=list)

    def add(
        self,
        side: int,
        times: tuple[float, float, float],
        palm: Floats,
        normal: Floats,
        root: Floats,
    ) -> None:
        """Send a hand from the first tick to rest from the second until the third."""
        ticks, (start, contact, release) = self.gait.ticks, times
        returned = release + RATE * self.actor.tuning.at(contact).touch_release_time
        weight = glide(ticks, start, contact) * (
            1 - glide(ticks - release, 0, returned - release if release < math.inf else 1)
        )
        first, last = self.gait.index(np.array([contact, release]))
        held = np.clip(np.arange(len(ticks)), first, last)
        # On its way the hand goes with the body, and it meets the surface at the palm's own speed.
        moves = [np.linalg.norm(np.gradient(path, axis=0), axis=1) for path in (palm, root)]
        sliding = clamp(moves[0] / (moves[1] + 1e-9))[held]
        carried = (root - root[held]) * mix(sliding, 1.0, ease(1 - weight, 0, 0.5))[:, None]
        share = (weight / np.maximum(weight + self.weight[side] * (1 - weight), 1e-9))[:, None]
        share[self.weight[side] == 0] = 1.0
        self.palm[side] = mix(self.palm[side], palm[held] + carried, share)
        self.normal[side] = mix(self.normal[side], normal[held], share)
        self.weight[side] += weight * (1 - self.weight[side])
        self.contacts.append(Contact(side, contact, release, (palm[first], palm[last])))


def touches_of(actor: Actor, gait: Gait, pelvis: Pelvis, trunk: Trunk) -> Touches:
    count = len(gait.ticks)
    touches = Touches(actor, gait, np.zeros((2, count)), *np.zeros((2, 2, count, 3)))
    reaches = [
        r
        for r in actor.track.reaches
        if r.start < gait.ticks[-1] and r.release + 200 > gait.ticks[0]
    ]
    if not reaches and not actor.shot.touchable:
        return touches
    joints = actor.body.joints
    offsets = np.array([joints["upper_arm.L"], joints["upper_arm.R"]]) - joints["hips"]
    shoulders = pelvis.position + (euler(*(trunk.back + trunk.chest) / 2) @ offsets.T).transpose(
        2, 0, 1
    )
    root = raised(gait.travel.place, pelvis.ground)
    for reach in reaches:
        _commanded(touches, reach, shoulders[reach.side], root)
    for name in actor.shot.touchable:
        for side in (0, 1):
            _in_passing(touches, name, side, shoulders[side], root)
    return touches


def _commanded(touches: Touches, reach: Reach, shoulder: Floats, root: Floats) -> None:
    actor, gait = touches.actor, touches.gait
    palm, normal = np.tile(reach.point, (len(root), 1)), np.tile(reach.normal, (len(root), 1))
    lost = np.zeros(len(root), bool)
    travelled = gait.travel.place - flat(actor.track.point(round(reach.contact)))
    if reach.slides and np.abs(travelled[gait.ticks > reach.contact]).max(initial=0) > 0.01:
        rise = root[:, 2] - actor.track.point(round(reach.contact))[2]
        wanted = palm + raised(travelled, rise)
        found, normals = _projected(actor, reach, wanted)
        # Past the end of a surface, its nearest point is no longer straight under the hand.
        aside = found - wanted - normals * dot(found - wanted, normals)
        lost = ~(np.linalg.norm(aside, axis=1) < 0.12) | ~(normals @ reach.normal > 0.3)
        found[lost], normals[lost] = wanted[lost], reach.normal
        palm, normal = _steadied(found), unit(_steadied(normals))
    beyond = _stretch(touches, reach.side, palm, normal, shoulder) > FULL_REACH - 0.015
    if (
        gait.ticks[0] <= reach.contact < gait.ticks[-1]
        and beyond[gait.index(np.array(reach.contact))]
    ):
        frame = actor.space.frame_at(reach.contact)
        actor.warn(
            f"The touch on frame {frame:.0f} is out of the arm's reach. Move the point nearer."
        )
    leaving = np.flatnonzero((lost | beyond) & (gait.ticks > reach.contact + 4))
    release = (
        min(reach.release, max(gait.ticks[leaving[0]] - 5, reach.contact))
        if len(leaving)
        else reach.release
    )
    touches.add(reach.side, (reach.start, reach.contact, release), palm, normal, root)


def _stretch(touches: Touches, side: int, palm: Floats, normal: Floats, shoulder: Floats) -> Floats:
    """The share of its length that an arm needs, with the collarbone's help."""
    actor = touches.actor
    wrist, _ = wrist_for(actor.body, palm, normal, shoulder, (touches.gait.travel.heading, side))
    shrug = 0.5 * SHRUG * ("shoulder.L" in actor.body.joints)
    return np.asarray((np.linalg.norm(wrist - shoulder, axis=1) - shrug) / arm_length(actor))


def _projected(actor: Actor, reach: Reach, wanted: Floats) -> tuple[Floats, Floats]:
    if reach.surface is not None:
        return nearest_on(actor, reach.surface, wanted + 0.08 * reach.normal, 0.45)
    origins, inward = wanted + 0.3 * reach.normal, np.tile(-reach.normal, (len(wanted), 1))
    distances, normals = actor.world.floor(reach.contact).cast(origins, inward, 0.7)
    return origins + inward * np.where(np.isfinite(distances), distances, np.nan)[:, None], normals


def _steadied(vectors: Floats) -> Floats:
    return np.stack([smooth(axis, 3) for axis in vectors.T], axis=1)


def _in_passing(touches: Touches, name: str, side: int, shoulder: Floats, root: Floats) -> None:
    """Touch a marked surface wherever it comes within easy reach of a walker's free hand."""
    actor, gait = touches.actor, touches.gait
    params, arm, sign = actor.tuning.at(gait.ticks[0]), arm_length(actor), 1 - 2 * side
    left = np.exp(1j * gait.travel.heading)
    steady = raised(
        smooth(flat(shoulder) - gait.travel.place, 25) + gait.travel.place,
        smooth(shoulder[:, 2], 25),
    )
    easy = steady + raised(left * arm * (0.2 * sign - 0.32j), -0.2 * arm)
    found, normals = nearest_on(actor, surface_named(actor, name), easy, 1.4 * arm)
    # On a rail the hand trails nearer to the hip than it does on a wall.
    on_top = smooth(np.nan_to_num(normals[:, 2]).clip(0), 20)
    if on_top.max() > 0.3:
        easy += raised(0.14j * left * arm, -0.2 * arm) * on_top[:, None]
        found, normals = nearest_on(actor, surface_named(actor, name), easy, 1.4 * arm)
    known = np.isfinite(found).all(axis=1)
    found[~known], normals[~known] = easy[~known], 0.0
    # A palm goes on the face that is passed, also at its edges, and never on the end met head on.
    passed = np.flatnonzero(known & (np.abs((flat(normals) * left.conj()).imag) < 0.7))
    if not len(passed):
        return
    normals = np.stack(
        [np.interp(gait.ticks, gait.ticks[passed], axis) for axis in normals[passed].T], axis=1
    )
    palm, normal = _steadied(found), unit(_steadied(normals))
    aside = flat(found - easy) * left.conj()
    beside = (sign * (flat(found - root) * left.conj()).real > 0.15) & (np.abs(aside.imag) < 0.3)
    # An arm hangs nearly straight to a low rail without any effort.
    most = np.minimum(
        params.touch_max_reach * (1 + 0.16 * ease(normal[:, 2], 0.3, 0.7)), FULL_REACH - 0.02
    )
    usable = known & beside & (_stretch(touches, side, palm, normal, steady) < most)
    usable &= (gait.run < 0.5) & (touches.weight[side] == 0)
    reaching, rested = RATE * params.touch_reach_time, -math.inf
    moved = np.cumsum(gait.speed) / RATE
    for first, last in np.flatnonzero(np.diff(np.concatenate([[0], usable, [0]]))).reshape(-1, 2):
        contact = max(gait.ticks[first] + 3, rested + reaching, actor.track.tape.start + reaching)
        release = gait.ticks[last - 1] - 3 if last < len(usable) else math.inf
        if release - contact >= RATE * params.touch_hold_time and moved[last - 1] > 0.05:
            touches.add(side, (contact - reaching, contact, release), palm, normal, root)
            rested = release + RATE * (params.touch_release_time + params.touch_cooldown)
