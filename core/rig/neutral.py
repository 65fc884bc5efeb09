"""Turn a rest pose of any shape into the neutral pose, and measure the Body there."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..body import SIDES, Body, Flesh
from ..math.interpolation import lerp
from ..math.rotations import about, swing_between
from ..math.vectors import X, Y, Z, across, angle, angle_about, length, unit
from .anatomy import Anatomy
from .feet import Foot, measure_foot
from .hands import Digits, find_digits, hand_turn, palm
from .roles import ARM, LEG, joint_parents
from .twists import twist_bones

MOST_LEAN = np.radians(7)
MOST_CLEARANCE = np.radians(32)
_MOST_TILT = np.radians(3)
"""Hips or shoulders further from level than this are squared."""
_TURNS_WITH_THIGH = 0.72
_FEWEST_VERTICES, _FLESH_RANGE = 8, np.array([0.3, 3.0])
"""What a measure of the flesh needs, and its bounds against an adult's: beyond lies a cape."""


@dataclass(frozen=True, eq=False)
class Neutral:
    """How a rig stands as a Body."""

    body: Body
    turns: dict[str, Floats]
    """(3, 3) by role, from upright space to the neutral pose."""
    digits: dict[str, Digits]
    ground: Floats
    """The point on the floor below the hips at rest, in upright space."""


def measure_neutral(anatomy: Anatomy) -> Neutral:
    """Straighten the limbs, level the feet and take every measure."""
    parents = joint_parents(anatomy.roles)
    feet = [measure_foot(anatomy, side) for side in SIDES]
    digits = {side: find_digits(anatomy, side) for side in SIDES}
    trunk = _trunk_turn(anatomy)
    turns = dict.fromkeys(parents, trunk) | {"hips": _squared(anatomy, "thigh", np.eye(3))}
    for side, foot in zip(SIDES, feet, strict=True):
        turns |= _leg_turns(anatomy, side, foot) | _arm_turns(anatomy, side, digits[side], trunk)
    at, joints = anatomy.at, {"hips": np.zeros(3)}
    for role, parent in parents.items():
        if parent:
            joints[role] = joints[parent] + turns[parent] @ (at[role] - at[parent])
    heights = (float(feet[0].ankle_height), float(feet[1].ankle_height))
    floor = min(joints[f"foot.{s}"][2] - h for s, h in zip(SIDES, heights, strict=True))
    joints = {role: joint - floor * Z for role, joint in joints.items()}
    shape = _Shape(anatomy, joints, turns)
    clearance, half_width = shape.arm_room()
    palms = np.mean([palm(anatomy, s, digits[s], turns[f"hand.{s}"]) for s in SIDES], axis=0)
    body = Body(
        joints,
        heights,
        heel=float(max(foot.heel for foot in feet)),
        ball=float(np.mean([foot.ball for foot in feet])),
        tip=float(max(foot.tip for foot in feet)),
        foot_width=float(max(foot.width for foot in feet)),
        height=shape.height(),
        half_width=half_width,
        palm=(float(palms[0]), float(palms[1])),
        arm_clearance=clearance,
        flesh=shape.flesh(),
    )
    level = min(at[f"foot.{s}"][2] - h for s, h in zip(SIDES, heights, strict=True))
    return Neutral(body, turns, digits, np.array([*at["hips"][:2], level]))


def _trunk_turn(anatomy: Anatomy) -> Floats:
    """A trunk keeps its own posture, unless it stoops, tilts or twists markedly."""
    turn = _squared(anatomy, "upper_arm", np.eye(3))
    line = turn @ (anatomy.at["head"] - anatomy.at["hips"])
    excess = max(0.0, angle(line, Z) - MOST_LEAN)
    return np.asarray(about(unit(np.cross(line, Z)), excess) @ turn)


def _squared(anatomy: Anatomy, part: str, otherwise: Floats) -> Floats:
    line = anatomy.at[f"{part}.L"] - anatomy.at[f"{part}.R"]
    return swing_between(line, X) if angle(line, X) > _MOST_TILT else otherwise


def _limb_turns(joints: list[Floats], guess: Floats, flexes: Floats) -> tuple[Floats, Floats]:
    """Hang two segments straight down, so that the lower one folds towards `flexes`.

    A joint that is clearly bent shows its own hinge. For a straight one, or one bent the wrong
    way, the limb is first turned by `guess` and then swung down by the shortest way.
    """
    upper, lower = (unit(guess @ step) for step in np.diff(joints, axis=0))
    swing = swing_between(upper, -Z)
    twist = angle_about(Z, swing @ lower, flexes)
    trust = np.clip((np.degrees(angle(upper, lower)) - 6) / 14, 0, 1)
    trust *= np.clip((110 - abs(np.degrees(twist))) / 30, 0, 1)
    first = about(Z, trust * twist) @ swing
    return first @ guess, swing_between(first @ lower, -Z) @ first @ guess


def _leg_turns(anatomy: Anatomy, side: str, foot: Foot) -> dict[str, Floats]:
    joints = [anatomy.at[f"{part}.{side}"] for part in LEG]
    # Splayed feet come partly from the hips and partly from the ankles.
    thigh, shin = _limb_turns(joints, about(Z, -0.5 * foot.splay), Y)
    turns = {"thigh": thigh, "shin": shin, "foot": foot.turn, "toe": foot.turn}
    return {f"{part}.{side}": turn for part, turn in turns.items()}


def _arm_turns(anatomy: Anatomy, side: str, digits: Digits, trunk: Floats) -> dict[str, Floats]:
    upper, forearm = _limb_turns([anatomy.at[f"{part}.{side}"] for part in ARM], trunk, -Y)
    hand = hand_turn(anatomy, side, digits, forearm)
    if not twist_bones(anatomy, f"forearm.{side}", f"hand.{side}"):
        # Share the turn of the palm between elbow and wrist, or the wrist's skin would collapse.
        forearm = about(Z, angle_about(Z, Y, hand @ forearm.T @ Y) / 2) @ forearm
    # The clavicle does part of the raising of an arm, so it must do part of the lowering too.
    raised = angle(trunk @ (anatomy.at[f"forearm.{side}"] - anatomy.at[f"upper_arm.{side}"]), -Z)
    drop = 0.14 * max(0.0, raised - np.radians(30))
    shoulder = about(Y, drop if side == "L" else -drop) @ trunk
    turns = {"shoulder": shoulder, "upper_arm": upper, "forearm": forearm, "hand": hand}
    return {f"{part}.{side}": turn for part, turn in turns.items()}


@dataclass(frozen=True, eq=False)
class _Shape:
    """The skin in the neutral pose."""

    anatomy: Anatomy
    joints: dict[str, Floats]
    turns: dict[str, Floats]

    def skin(self, role: str) -> Floats:
        rest = self.anatomy.skin_of(role) - self.anatomy.at[role]
        return np.asarray(self.joints[role] + rest @ self.turns[role].T)

    def height(self) -> float:
        head, skin = self.joints["head"][2], self.skin("head")
        if len(skin) and skin[:, 2].max() > head:
            return float(skin[:, 2].max())
        return float(head + 0.27 * (head - self.joints["hips"][2]))

    def flesh(self) -> Flesh:
        """An adult's measure stands in wherever there is no skin."""
        usual, leg = Flesh(), self.anatomy.leg
        hips = self.joints["hips"]
        thighs = np.concatenate([
            (self.skin(f"thigh.{side}") - self.joints[f"thigh.{side}"]) * (sign, 1, -1)
            for side, sign in zip(SIDES, (1, -1), strict=True)
        ])  # fmt: skip
        out, behind, down = thighs.T / leg
        trunk = np.concatenate(
            [self.skin(r) for r in self.joints if r.startswith(("hips", "spine"))]
        )
        _, back, up = (trunk - hips).T / leg

        def reach(distances: Floats, otherwise: float) -> float:
            if len(distances) < _FEWEST_VERTICES:
                return otherwise
            return float(np.clip(np.quantile(distances, 0.98), *(otherwise * _FLESH_RANGE)))

        upper, middle = down < 0.2, (down > 0.15) & (down < 0.35)
        # Skin near the hip turns only part of the way with the thigh, and so hangs less far.
        seated = lerp(down, behind, np.interp(down, (0.03, 0.18), (_TURNS_WITH_THIGH, 1)))
        return Flesh(
            seat=reach(seated[upper & (down > 0.03)], usual.seat),
            thigh=reach(behind[middle], usual.thigh),
            lap=reach(-behind[middle], usual.lap),
            rump=reach(back[up < 0.15], usual.rump),
            back=reach(back[up > 0.15], usual.back),
            belly=reach(-back[up < 0.35], usual.belly),
            flank=reach(out[upper], usual.flank),
        )

    def arm_room(self) -> tuple[float, float]:
        """Radians to hold the arms out, and the half width with them held so."""
        trunk = [r for r in self.joints if r.startswith(("hips", "spine", "thigh"))]
        flank = np.concatenate([self.skin(role) for role in trunk])
        if not len(flank):
            flank = np.array([self.joints[f"thigh.{side}"] for side in SIDES])
            flank[:, 0] += np.sign(flank[:, 0]) * 0.09 * self.anatomy.leg
        rooms = np.array([self._arm_room(side, flank) for side in SIDES])
        return float(rooms[:, 0].mean()), float(rooms[:, 1].max())

    def _arm_room(self, side: str, flank: Floats) -> tuple[float, float]:
        shoulder, outward = self.joints[f"upper_arm.{side}"], 1 if side == "L" else -1
        arm = length(shoulder - self.joints[f"hand.{side}"])
        sleeve = np.linalg.norm(across(self.skin(f"forearm.{side}") - shoulder, Z), axis=1)
        radius = float(np.quantile(sleeve, 0.4)) if len(sleeve) else 0.065 * arm
        aside, fore, below = ((flank - shoulder) * [outward, 1, -1]).T
        # Skin overlaps at the armpit anyway, so only what lies from the elbow down counts.
        beside = (below > 0.5 * arm) & (below < 1.25 * arm) & (np.abs(fore) < 0.35 * arm)
        needed = np.arctan2(aside + radius, below)[beside & (aside > -abs(shoulder[0]))]
        out = float(np.clip(np.quantile(needed, 0.97), 0, MOST_CLEARANCE)) if len(needed) else 0.0
        return out, float(abs(shoulder[0]) + 1.4 * radius + arm * np.sin(out))
