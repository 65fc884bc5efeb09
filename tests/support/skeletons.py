"""Humanoid skeletons with the oddities of real files, and the true role of each bone."""

from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from gaitsmith.core.math.quaternions import from_quaternions
from gaitsmith.core.math.rotations import about, swing_between
from gaitsmith.core.math.vectors import X, Y, Z, unit
from gaitsmith.core.rig.roles import ARM, LEG
from gaitsmith.core.rig.skeleton import NO_BONE, Bone, Skeleton, Skin

TRAITS = (
    *("a_pose", "arms_down", "bent_knees", "backward_knees", "wide_stance", "asymmetric", "stoop"),
    *(
        "split_limbs",
        "side_twists",
        "shares",
        "twists_aside",
        "ik_bones",
        "end_bones",
        "hip_links",
        "twin_legs",
    ),
    *("skirt", "plaits", "tail", "wings", "face", "breasts"),
    *("root", "loose_limbs", "loose_feet", "thighs_under_spine", "split_body", "connected"),
    *("no_toes", "no_fingers", "no_clavicles", "no_neck", "no_mesh", "long_spine"),
    *("high_heels", "hanging_feet", "stubby", "wide_body", "palms_forward"),
)
# For each family: the patterns of middle and of sided names, then its trunk, arm and leg.
_TABLE = """
mixamo | mixamorig7:{} | mixamorig7:{Side}{} | Hips Spine Neck Head
    Shoulder Arm ForeArm Hand UpLeg Leg Foot ToeBase;
ready_player_me | {} | {Side}{} | Hips Spine Neck Head
    Shoulder Arm ForeArm Hand UpLeg Leg Foot ToeBase;
vroid | J_Bip_C_{} | J_Bip_{S}_{} | Hips Spine Neck Head
    Shoulder UpperArm LowerArm Hand UpperLeg LowerLeg Foot ToeBase;
vrm | {} | {Side} {} | Hips Spine Neck Head
    shoulder arm elbow wrist leg knee ankle toe;
unreal | {} | {}_{s} | pelvis spine_ neck_ head
    clavicle upperarm lowerarm hand thigh calf foot ball;
rigify | DEF-{} | DEF-{}.{S} | spine spine.00 spine.01 spine.020
    shoulder upper_arm forearm hand thigh shin foot toe;
auto_rig_pro | {}.x | {}.{s} | root spine_ neck head
    shoulder arm_stretch forearm_stretch hand thigh_stretch leg_stretch foot toes_01;
character_creator | CC_Base_{} | CC_Base_{S}_{} | Pelvis Spine NeckTwist Head
    Clavicle Upperarm Forearm Hand Thigh Calf Foot ToeBase;
daz | {} | {s}{} | pelvis abdomen neck head
    Collar ShldrBend ForearmBend Hand ThighBend Shin Foot Toe;
makehuman | {} | {}.{S} | root spine neck head
    clavicle upperarm01 lowerarm01 wrist upperleg01 lowerleg01 foot toe1-1;
biped | Bip001 {} | Bip001 {S} {} | Pelvis Spine Neck Head
    Clavicle UpperArm Forearm Hand Thigh Calf Foot Toe0;
mmd | {} | {J}{} | 下半身 上半身 首 頭
    肩 腕 ひじ 手首 足 ひざ 足首 足先EX
"""
NAMINGS = {name: rest for name, *rest in (row.strip().split(" | ") for row in _TABLE.split(";"))}
_PARTS = ("hips", "spine", "neck", "head", "shoulder", *ARM, *LEG, "toe")
_CORNERS = np.array([[x, y, z] for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)], float)


@dataclass
class Joint:
    parent: str | None
    head: np.ndarray
    skin: np.ndarray = field(default_factory=lambda: np.empty((0, 3)))
    connected: bool = False


@dataclass(frozen=True)
class Character:
    skeleton: Skeleton
    skin: Skin
    roles: dict[str, str]
    ankle_height: float
    soles: np.ndarray
    """Which of the skin's vertices should meet the floor."""


class Builder:
    """Joints by a working name, which for a joint with a role is that role."""

    def __init__(self, traits, random):
        self.has, self.joints = set(traits).__contains__, {}
        self.leg, self.arm, self.trunk, self.width = random.uniform(0.85, 1.15, 4)
        self.knee, self.elbow = random.uniform(0.46, 0.55, 2)
        self.foot = 1.4 if self.has("stubby") else 1.0
        self.leg *= 0.4 if self.has("stubby") else 0.86
        self.ankle = 0.17 if self.has("high_heels") else 0.09 * self.foot
        self.hip = self.ankle + self.leg
        self.build_trunk()
        for side, sign in (("L", 1), ("R", -1)):
            self.build_leg(side, sign)
            self.build_arm(side, sign)
            self.build_extras(side, sign)
        self.bend()
        self.reparent()

    def add(self, name, parent, head, end=None, radius=0.0):
        """A joint, with a tube of skin from it to `end`."""
        self.joints[name] = joint = Joint(parent, np.array(head, float))
        if radius:
            span = np.subtract(end, head)
            ring = about(Z, np.arange(8) * np.pi / 4) @ X @ swing_between(Z, span).T * radius
            joint.skin = np.concatenate([joint.head + t * span + ring for t in (0.1, 0.5, 0.9)])
        return name

    def chain(self, name, parent, points, radius=0.02):
        points = np.array(points, float)
        for count, (head, end) in enumerate(pairwise(points)):
            parent = self.add(f"{name}{count}", parent, head, end, radius)
        return self.tip(parent, points[-1])

    def tip(self, parent, head):
        return self.add(f"end_of_{parent}", parent, head) if self.has("end_bones") else parent

    def build_trunk(self):
        rise, girth = 0.52 * self.trunk, 0.27 if self.has("wide_body") else 0.13
        self.shoulders = top = self.hip + rise
        root = any(map(self.has, ("root", "loose_feet", "ik_bones")))
        self.root = parent = self.add("root", None, (0, 0, 0)) if root else None
        if self.has("split_body"):
            parent = self.add("centre", parent, (0, 0, self.hip - 0.1))
        last = self.add("hips", parent, (0, 0, self.hip + 0.04), (0, 0, self.hip - 0.06), girth)
        last = parent if self.has("split_body") else last
        heights = self.hip + rise * np.linspace(0.2, 1, 6 if self.has("long_spine") else 4)
        for count, (z, end) in enumerate(pairwise(heights)):
            last = self.add(f"spine.{count}", last, (0, 0.01, z), (0, 0.01, end), girth)
        self.chest = last
        necks = [] if self.has("no_neck") else [0.06, 0.11][: 1 + self.has("long_spine")]
        for count, z in enumerate(necks):
            last = self.add(f"neck.{count}", last, (0, 0.02, top + z), (0, 0, top + 0.16), 0.05)
        self.add("head", last, (0, 0, top + 0.16), (0, 0, top + 0.38), 0.1 * self.foot)
        self.tip("head", (0, 0, top + 0.38))
        if self.has("face"):
            self.chain("jaw", "head", [(0, -0.02, top + 0.18), (0, -0.09, top + 0.15)])
            self.chain(
                "forelock_hair", "head", np.linspace((0, 0, top + 0.38), (0, -0.1, top + 0.5), 3)
            )
        if self.has("tail"):
            self.chain("tail", "hips", np.linspace((0, 0.1, self.hip), (0, 0.7, self.ankle), 7))

    def limb(self, roles, parent, points, radius):
        for role, head, end in zip(roles, points, points[1:], strict=False):
            middle, (part, _, side) = (head + end) / 2, role.partition(".")
            parent = self.add(
                role, parent, head, middle if self.has("split_limbs") else end, radius
            )
            if self.has("side_twists"):
                self.add(f"{part}_twist_side.{side}", role, head * 0.3 + end * 0.7, end, radius)
            if self.has("twists_aside"):
                self.add(f"{part}_twist_aside.{side}", self.joints[role].parent, head, end, radius)
            if self.has("shares"):
                self.add(f"{part}_share.{side}", role, head, middle, radius)
            if self.has("split_limbs"):
                parent = self.add(f"{part}_twist.{side}", role, middle, end, radius)
        return parent

    def build_leg(self, side, sign):
        x, parent = sign * 0.09 * self.width * self.foot, "hips"
        if self.has("hip_links"):
            parent = self.add(f"pelvis_link.{side}", "hips", (0, 0, self.hip + 0.04))
        bend = -0.22 if self.has("bent_knees") else 0.02 if self.has("backward_knees") else 0
        knee = (x, bend * self.leg, self.hip - self.knee * self.leg)
        points = np.array([(x, 0, self.hip), knee, (x, 0, self.ankle)])
        last = self.limb([f"thigh.{side}", f"shin.{side}"], parent, points, 0.055)
        last = self.add(f"foot.{side}", last, points[2])
        heel = _CORNERS * [0.02, 0.02, 0.04] * self.foot + [x, 0.04 * self.foot, 0.04 * self.foot]
        front = _CORNERS * [0.045, 0.04, 0.02] * self.foot + [
            x,
            -0.17 * self.foot,
            0.02 * self.foot,
        ]
        self.joints[last].skin = np.concatenate([heel, front]) if self.has("no_toes") else heel
        if not self.has("no_toes"):
            self.add(f"toe.{side}", last, (x, -0.13 * self.foot, 0.02))
            self.joints[f"toe.{side}"].skin = front
            self.tip(f"toe.{side}", (x, -0.21 * self.foot, 0.02))
        if self.has("twin_legs"):
            for part, head in zip(("thigh", "shin", "foot"), points, strict=True):
                parent = self.add(f"{part}_ik_chain.{side}", parent, head)
        if self.has("ik_bones"):
            self.add(f"ik_foot.{side}", "root", points[2])
            self.add(f"ik_toe.{side}", f"ik_foot.{side}", (x, -0.2, 0))
            self.add(f"knee_pole.{side}", "root", (x, -0.6, knee[2]))

    def build_arm(self, side, sign):
        parent, way = self.chest, sign * X
        start = np.array([sign * 0.19 * self.width, 0.02, self.shoulders])
        if not self.has("no_clavicles"):
            parent = self.add(f"shoulder.{side}", parent, start * [0.25, 1, 1], start, 0.04)
        points = start + np.outer([0, self.elbow, 1], way) * 0.55 * self.arm
        last = self.limb([f"upper_arm.{side}", f"forearm.{side}"], parent, points, 0.035)
        hand = self.add(f"hand.{side}", last, wrist := points[2])
        self.joints[hand].skin = wrist + 0.05 * way + _CORNERS * [0.04, 0.04, 0.012]
        if self.has("ik_bones"):
            self.add(f"ik_hand.{side}", "root", wrist)
        if self.has("no_fingers"):
            self.tip(hand, wrist + 0.12 * way)
            return
        for name, y in zip(
            ("index", "middle", "ring", "pinky"), np.linspace(-0.03, 0.03, 4), strict=True
        ):
            joints = wrist + np.outer([0.09, 0.13, 0.155, 0.175], way) + y * Y
            self.chain(f"{name}_{side}_", hand, joints, 0.008)
        thumb = wrist + np.outer([0.03, 0.06, 0.08, 0.1], way - 0.7 * Y - 0.3 * Z)
        self.chain(f"thumb_{side}_", hand, thumb, 0.008)

    def build_extras(self, side, sign):
        top, mirror = self.shoulders, [sign, 1, 1]
        if self.has("skirt"):
            for name, (x, y) in {"front": (0.5, -0.9), "side": (1, 0), "back": (0.5, 0.9)}.items():
                ends = (0.16 * x, 0.16 * y, self.hip), (0.32 * x, 0.32 * y, 0.15 * self.hip)
                self.chain(f"skirt_{name}_{side}_", "hips", np.linspace(*ends, 5) * mirror)
        if self.has("plaits"):
            ends = (0.12, 0.08, top + 0.3), (0.3, 0.2, 0.2 * top)
            self.chain(f"hair_{side}_", "head", np.linspace(*ends, 8) * mirror, 0.04)
        if self.has("wings"):
            ends = (0.06, 0.14, top - 0.06), (0.9, 0.5, top + 0.2)
            self.chain(f"wing_{side}_", self.chest, np.linspace(*ends, 4) * mirror)
        if self.has("breasts"):
            ends = (0.07, -0.06, top - 0.1), (0.09, -0.17, top - 0.1)
            self.chain(f"breast_{side}_", self.chest, np.linspace(*ends, 3) * mirror)
        if self.has("face"):
            self.chain(
                f"eye_{side}_",
                "head",
                np.multiply([(0.03, -0.07, top + 0.25), (0.03, -0.1, top + 0.25)], mirror),
                0.01,
            )

    def turn(self, name, axis, degrees):
        turn, pivot, moved = about(axis, np.radians(degrees)), self.joints[name].head, {name}
        for other, joint in self.joints.items():
            if other in moved or joint.parent in moved:
                moved.add(other)
                joint.head, joint.skin = (
                    (p - pivot) @ turn.T + pivot for p in (joint.head, joint.skin)
                )

    def bend(self):
        self.soles = {name: joint.skin[:, 2] < 1e-9 for name, joint in self.joints.items()}
        for side, sign in (("L", 1), ("R", -1)):
            self.turn(f"forearm.{side}", X, -90 * self.has("palms_forward"))
            self.turn(f"forearm.{side}", Z, -25 * sign * self.has("a_pose"))
            self.turn(
                f"upper_arm.{side}",
                Y,
                sign * max(45 * self.has("a_pose"), 80 * self.has("arms_down")),
            )
            self.turn(f"foot.{side}", X, 25 * self.has("hanging_feet"))
            self.turn(f"thigh.{side}", Y, -10 * sign * self.has("wide_stance"))
        self.turn("spine.0", X, 18 * self.has("stoop"))
        if self.has("asymmetric"):
            self.turn("upper_arm.L", Z, -20)
            self.turn("thigh.R", X, -8)
            self.turn("foot.R", X, 8)

    def reparent(self):
        for side in "LR":
            if self.has("thighs_under_spine") and not self.has("hip_links"):
                self.joints[f"thigh.{side}"].parent = "spine.0"
            if self.has("loose_limbs"):
                for part in ("thigh", "upper_arm", "shoulder"):
                    self.joints.get(f"{part}.{side}", Joint(None, Z)).parent = self.root
            if self.has("loose_feet"):
                self.joints[f"foot.{side}"].parent = "root"
        taken = {None, "root"} if self.has("loose_feet") or self.has("loose_limbs") else {None}
        for name, joint in self.joints.items():
            on_path = "share" not in name and "side" not in name and "ik_" not in name
            if self.has("connected") and on_path and joint.parent not in taken:
                joint.connected = np.linalg.norm(joint.head - self.joints[joint.parent].head) > 0.01
                taken |= {joint.parent} if joint.connected else set()


def name_of(working, naming):
    part, _, end = working.partition(".")
    if part not in _PARTS:
        return working.replace("root", "Reference")
    middle, sided, words = NAMINGS[naming]
    word = dict(zip(_PARTS, words.split(), strict=True))[part]
    if end not in ("L", "R"):
        return middle.format(word + (str(int(end) + 1) if end else ""))
    side, kanji = ("Left", "左") if end == "L" else ("Right", "右")
    return sided.format(word, Side=side, S=end, s=end.lower(), J=kanji)


def random_turns(random, count):
    return from_quaternions(np.array([unit(q) for q in random.normal(size=(count, 4))]))


def character(*traits, naming=None, seed=0, turn=None, scale=1.0, shift=(0, 0, 0), change=None):
    """Without a `naming` the names are random. Rolls always are, and tails unless connected."""
    assert set(traits) <= set(TRAITS)
    random = np.random.default_rng(seed)
    built = Builder(traits, random)
    if change:
        change(built)
    working, joints = list(built.joints), list(built.joints.values())
    numbers = random.permutation(len(joints))
    names = [
        name_of(w, naming) if naming else f"Node_{n}" for w, n in zip(working, numbers, strict=True)
    ]
    parents = [working.index(joint.parent) if joint.parent else NO_BONE for joint in joints]
    turn = np.eye(3) if turn is None else turn
    heads = np.array([joint.head for joint in joints]) @ turn.T * scale + shift
    axes = random_turns(random, len(joints))
    tails = heads + axes[:, :, 1] * 0.1 * scale
    for child, (joint, parent) in enumerate(zip(joints, parents, strict=True)):
        if joint.connected:
            axes[parent] = (
                swing_between(axes[parent, :, 1], heads[child] - heads[parent]) @ axes[parent]
            )
            tails[parent] = heads[child]
    bones = tuple(
        Bone(name, parent, connected=bool(joint.connected))
        for name, parent, joint in zip(names, parents, joints, strict=True)
    )
    skeleton = Skeleton(bones, heads, tails, axes, np.ones(len(bones)), np.eye(3))
    counts = np.array([len(joint.skin) for joint in joints])
    vertices = np.concatenate([joint.skin for joint in joints]) @ turn.T * scale + shift
    skin = Skin(vertices, np.repeat(np.arange(len(bones)), counts), counts > 0)
    soles = np.concatenate([built.soles[name] for name in working])
    if "no_mesh" in traits:
        skin, soles = Skin.bare(len(bones)), soles[:0]
    roles = {w: n for w, n in zip(working, names, strict=True) if w.partition(".")[0] in _PARTS}
    return Character(skeleton, skin, roles, built.ankle * scale, soles)


def crowded(bones):
    """A humanoid filled up to this many bones with strands of hair and cloth."""

    def fill(built):
        random = np.random.default_rng(0)
        while (spare := bones - len(built.joints)) > 0:
            parent = random.choice(["head", "hips"])
            way = about(Z, random.uniform(0, 7)) @ X
            start = built.joints[parent].head + 0.15 * way
            ends = start, start + 0.15 * way - random.uniform(0.3, 0.8) * Z
            built.chain(f"strand{spare}_", parent, np.linspace(*ends, min(spare, 10) + 1), 0.005)
        built.soles = {name: joint.skin[:, 2] < 1e-9 for name, joint in built.joints.items()}

    return character("split_limbs", "ik_bones", "face", change=fill)
