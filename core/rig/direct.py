"""Plan the keys for a rig whose deforming bones are posed directly."""

from collections.abc import Iterator

import numpy as np

from ..arrays import Mask
from ..body import SIDES
from .anatomy import Anatomy
from .channels import Channel, at_rest, quoted, rotation_property
from .drives import Drive, Plan, Ride, Spin, Twist, finger_spins, rides_of
from .neutral import Neutral
from .roles import ARM, LEG
from .rotations import unit
from .skeleton import NO_BONE, Constraint
from .twists import twist_bones

_UNWIND = 0.7
"""The share of a shoulder's or hip's twist that the skin next to the joint stays behind by."""


def plan_direct(anatomy: Anatomy, neutral: Neutral) -> Plan:
    """Drive the mapped bones, and hold still whatever could disturb them."""
    skeleton, rides = anatomy.skeleton, rides_of(anatomy, neutral)
    if "root" in anatomy.roles:
        rides["root"] = Ride("root", anatomy.frame, skeleton.heads[anatomy.roles["root"]])
    drives: dict[int, Drive] = {}
    for bone, role in anatomy.rides.items():
        parent = next((b for b in skeleton.ancestors(bone) if b in drives), NO_BONE)
        drives[bone] = Drive(rides[role], parent, (parent,))
    spins = [spin for spin in finger_spins(anatomy, neutral) if spin.bone not in drives]
    for side in SIDES:
        spins += _twist_spins(anatomy, drives, f"forearm.{side}", f"hand.{side}", True)
        spins += _twist_spins(anatomy, drives, f"shin.{side}", f"foot.{side}", True)
        spins += _twist_spins(anatomy, drives, f"upper_arm.{side}", f"forearm.{side}", False)
        spins += _twist_spins(anatomy, drives, f"thigh.{side}", f"shin.{side}", False)
    keyed = skeleton.carries[:, [*drives, *(spin.bone for spin in spins)]].any(axis=1)
    idle: dict[Channel, float] = {}
    for bone in (skeleton.bones[index] for index in np.flatnonzero(keyed)):
        idle |= at_rest(bone.name, rotation_property(bone.mode))
        idle |= {} if bone.connected else at_rest(bone.name, "location")
    return Plan(drives, spins, idle=idle | dict(_silenced(anatomy, keyed)))


def _twist_spins(
    anatomy: Anatomy, drives: dict[int, Drive], role: str, following: str, lower: bool
) -> Iterator[Spin]:
    """A forearm or shin winds up towards its end; an upper arm or thigh unwinds towards its top."""
    skeleton = anatomy.skeleton
    start, end = anatomy.roles[role], anatomy.roles[following]
    if lower and (drives[end].carried_by != start or not skeleton.bones[end].inherits_rotation):
        return
    axis = unit(skeleton.heads[end] - skeleton.heads[start])
    signal = Twist(end if lower else start, axis)
    totals: dict[int, float] = {}
    for bone, along in twist_bones(anatomy, role, following).items():
        in_line = skeleton.carries[bone, end]
        if bone in drives or not skeleton.carries[start, bone] or (in_line and not lower):
            continue
        inherited = next((totals[b] for b in skeleton.ancestors(bone) if b in totals), 0.0)
        if in_line and not any(skeleton.carries[b, end] for b in totals):
            # Turning about the line to the next joint leaves that joint where it is.
            axis = unit(skeleton.heads[end] - skeleton.heads[bone])
        totals[bone] = along if lower else _UNWIND * (along - 1)
        yield Spin(bone, axis, totals[bone] - inherited, signal)
    if passed := next((totals[b] for b in skeleton.ancestors(end) if b in totals), 0.0):
        yield Spin(end, axis, -passed, signal)


def _silenced(anatomy: Anatomy, keyed: Mask) -> Iterator[tuple[Channel, float]]:
    """Keys that switch off the constraints that would fight ours or hold skin behind."""
    skeleton = anatomy.skeleton
    left_behind = np.array([role in (None, "root") for role in anatomy.segments])
    in_limb = anatomy.bones_of(*ARM, *LEG, "toe")

    def fights(index: int, constraint: Constraint) -> bool:
        turned = [index, *skeleton.ancestors(index)][: constraint.chain or None]
        if keyed[index] or (constraint.chain is not None and keyed[turned].any()):
            return True
        targets = list(constraint.targets)
        anchored = left_behind[targets].any() or (in_limb[index] and not in_limb[targets].all())
        return bool(anchored and anatomy.figure.bearing[index] and not left_behind[index])

    for index, bone in enumerate(skeleton.bones):
        for constraint in (c for c in bone.constraints if fights(index, c)):
            name, value = ("mute", 1.0) if constraint.driven else ("influence", 0.0)
            yield Channel(bone.name, f"constraints{quoted(constraint.name)}.{name}"), value
