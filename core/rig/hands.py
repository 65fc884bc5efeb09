"""Find a hand's fingers, which way its palm faces, and how to curl it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..math.rotations import about, swing_between
from ..math.vectors import X, Y, Z, across, angle, angle_about, length, unit
from .anatomy import Anatomy

FINGERS = 5
"""The thumb, then the index to the little finger."""
FINGER_JOINTS = 3
_RELAXED = np.radians([17, 25, 15])
"""The bend of a relaxed middle finger's joints; three times this is nearly a fist."""
_RELAXED_THUMB = np.radians([7, 10, 12])
_MOST_WRIST_BEND = np.radians(60)
"""Knuckles further off the forearm than this do not show the way of the hand."""


@dataclass(frozen=True)
class Digits:
    """Chains of bones from the knuckles outwards."""

    thumb: tuple[int, ...]
    fingers: tuple[tuple[int, ...], ...]


def find_digits(anatomy: Anatomy, side: str) -> Digits:
    """The bones that bend, without palm bones, end markers or sockets."""
    evidence, hand = anatomy.evidence, anatomy.roles[f"hand.{side}"]
    chains = [chain for chain in _runs(anatomy, side) if chain]
    named = evidence.of_kind("fingers") | evidence.of_kind("thumbs")
    chains = [chain for chain in chains if len(chain) > 1 or named[chain[0]]]
    if not chains:
        return Digits((), ())
    reach = np.linalg.norm(anatomy.heads - anatomy.heads[hand], axis=1)
    thumbs = [chain for chain in chains if "thumbs" in evidence.hints[chain[-1]].kinds]
    if not thumbs and len(chains) > 1:
        # Palm bones start near the wrist too, so compare the ends.
        way = anatomy.heads[[chain[-1] for chain in chains]].mean(axis=0) - anatomy.heads[hand]
        thumbs = [min(chains, key=lambda chain: float(anatomy.heads[chain[-1]] @ way))]
    fingers = []
    for chain in (chain for chain in chains if chain not in thumbs):
        palm = len(chain) > 2 and reach[chain[0]] < 0.55 * reach[chain[1]]
        palm |= "palms" in evidence.hints[chain[0]].kinds
        fingers.append(tuple(chain[int(palm) :][:3]))
    return Digits(tuple(thumbs[0][:3]) if thumbs else (), tuple(f for f in fingers if f))


def hand_turn(anatomy: Anatomy, side: str, digits: Digits, forearm: Floats) -> Floats:
    """From upright space to hanging with the palm inwards, given the same for the forearm."""
    wrist = anatomy.at[f"hand.{side}"]
    knuckles = (anatomy.heads[[finger[0] for finger in digits.fingers]] - wrist) @ forearm.T
    skin = _hand_skin(anatomy, side, digits) @ forearm.T
    points = knuckles if len(knuckles) else skin
    way = points.mean(axis=0) if len(points) else -Z
    aim = swing_between(way, -Z) if angle(way, -Z) < _MOST_WRIST_BEND else np.eye(3)
    thumb = aim @ forearm @ (anatomy.heads[digits.thumb[-1]] - wrist) if digits.thumb else None
    if len(knuckles) > 1:
        front = _widest(knuckles @ aim.T, 0.9)
    else:
        front = _widest(skin @ aim.T, 0.6) if len(skin) >= 8 else None
    if front is not None:
        front = front if front @ (-Y if thumb is None else thumb) >= 0 else -front
    else:
        # A thumb stands well out of the palm's plane, so it can only tell a gross turn.
        front = thumb if thumb is not None and angle(across(thumb, Z), -Y) > 1.1 else -Y
    return np.asarray(about(Z, angle_about(Z, front, -Y)) @ aim @ forearm)


def curls(
    anatomy: Anatomy, side: str, digits: Digits, turn: Floats
) -> Iterator[tuple[int, Floats, float, int, int]]:
    """Each finger bone, its hinge in model space, its radians when relaxed, finger and joint."""
    at = anatomy.heads @ turn.T
    inward = -X if side == "L" else X
    back = (turn @ anatomy.frame).T
    fingers = sorted(digits.fingers, key=lambda finger: float(at[finger[0], 1]))
    # A hand at rest closes further towards the little finger.
    shares = np.linspace(0.75, 1.3, len(fingers)) if len(fingers) > 1 else np.ones(len(fingers))
    numbers = np.linspace(1, FINGERS - 1, len(fingers)).round().astype(int).tolist()
    for finger, share, number in zip(fingers, shares, numbers, strict=True):
        ways = _ways(at, finger)
        hinge = unit(np.cross(across(ways[0], X) - 0.2 * Z, inward))
        for bone, before, way, bend in zip(finger, [-Z, *ways], ways, _RELAXED, strict=False):
            modelled = max(0.0, angle_about(hinge, before, way))
            gain = max(share * bend - 0.7 * modelled, 0.3 * bend)
            yield bone, back @ hinge, gain, number, finger.index(bone)
    for bone, way, bend in zip(digits.thumb, _ways(at, digits.thumb), _RELAXED_THUMB, strict=False):
        if bone == digits.thumb[0] and len(digits.thumb) > 2:
            # Thumbs are modelled spread, and at rest lie close to the first finger.
            yield bone, back @ unit(np.cross(way, -Z)), 0.25 * angle(way, -Z), 0, 0
        else:
            yield (
                bone,
                back @ unit(np.cross(way, Y + 0.6 * inward)),
                bend,
                0,
                digits.thumb.index(bone),
            )


def palm(anatomy: Anatomy, side: str, digits: Digits, turn: Floats) -> tuple[float, float]:
    """The middle of the palm's skin: how far below the wrist, and how far inwards."""
    wrist = anatomy.at[f"hand.{side}"]
    skin = _hand_skin(anatomy, side, digits) @ turn.T
    if digits.fingers:
        below = 0.65 * length(anatomy.heads[[f[0] for f in digits.fingers]].mean(axis=0) - wrist)
    elif len(skin) and skin[:, 2].min() < 0:
        below = -0.42 * skin[:, 2].min()
    else:
        below = 0.24 * anatomy.length(f"forearm.{side}", f"hand.{side}")
    near = skin[np.abs(skin[:, 2] + below) < 0.5 * below, 0] * (-1 if side == "L" else 1)
    near = near[near < 1.2 * below]  # Beyond that is a sleeve.
    return below, max(0.0, float(np.quantile(near, 0.9))) if len(near) else 0.28 * below


def _hand_skin(anatomy: Anatomy, side: str, digits: Digits) -> Floats:
    """The hand's skin from the wrist, in upright space, without the thumb or what it holds."""
    evidence, carries = anatomy.evidence, anatomy.skeleton.carries
    bones = anatomy.bones_of(f"hand.{side}") & ~evidence.of_kind("decoys")
    bones &= ~carries[list(digits.thumb)].any(axis=0)
    skin: Floats = evidence.skin.of(bones) @ anatomy.frame.T - anatomy.at[f"hand.{side}"]
    reach = anatomy.length(f"upper_arm.{side}", f"hand.{side}")
    return np.asarray(skin[np.linalg.norm(skin, axis=1) < 0.7 * reach])


def _runs(anatomy: Anatomy, side: str) -> Iterator[list[int]]:
    """Each unbranched run of bones that ends at a leaf below the hand."""
    evidence, skeleton = anatomy.evidence, anatomy.skeleton
    own = anatomy.bones_of(f"hand.{side}") & evidence.carries_skin & ~evidence.of_kind("decoys")
    own[list(anatomy.bound)] = False
    forks = {b: np.count_nonzero(own[skeleton.children[b]]) for b in np.flatnonzero(own).tolist()}
    for leaf in (bone for bone, count in forks.items() if not count):
        run = [leaf]
        while forks.get(parent := skeleton.bones[run[0]].parent) == 1:
            run.insert(0, parent)
        yield [bone for bone in run if "hand" not in evidence.hints[bone].parts]


def _ways(at: Floats, chain: tuple[int, ...]) -> list[Floats]:
    """The direction of each bone. Tails cannot be trusted, so the last goes on as before."""
    ways = [unit(step) for step in np.diff(at[list(chain)], axis=0)] or [-Z]
    return [*ways, ways[-1]][: len(chain)]


def _widest(points: Floats, flatness: float) -> Floats | None:
    """The level direction in which points spread, if they are flat enough to have one."""
    level = across(points - points.mean(axis=0), Z)
    variances, axes = np.linalg.eigh(level.T @ level)
    return np.asarray(axes[:, 2]) if variances[1] < flatness**2 * variances[2] else None
