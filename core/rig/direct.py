"""Plan the keys for a rig whose deforming bones are posed directly."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..arrays import Mask
from ..body import SIDES
from ..math.vectors import unit
from .anatomy import Anatomy
from .bindings import AxisDriver, BoneBinding, Plan, RestOffset, Twist, finger_drivers, rest_offsets
from .channels import Channel, at_rest, quoted, rotation_property
from .names import marked_role
from .neutral import Neutral
from .roles import ARM, LEG
from .skeleton import NO_BONE, Constraint
from .twists import twist_bones

_UNWIND = 0.7
"""The share of a shoulder's or hip's twist that the skin next to the joint stays behind by."""


def plan_direct(anatomy: Anatomy, neutral: Neutral) -> Plan:
    """Drive the mapped bones, and hold still whatever could disturb them."""
    skeleton, offsets = anatomy.skeleton, rest_offsets(anatomy, neutral)
    if "root" in anatomy.roles:
        offsets["root"] = RestOffset("root", anatomy.frame, skeleton.heads[anatomy.roles["root"]])
    bindings: dict[int, BoneBinding] = {}
    rests = {bone: offsets[role] for bone, role in anatomy.bound.items()}
    for bone, own in enumerate(skeleton.bones):
        if (role := marked_role(own.name)) and not (own.connected or own.constraints):
            rests.setdefault(bone, replace(offsets[role], pivot=skeleton.heads[bone]))
    for bone in sorted(rests):
        parent = next((b for b in skeleton.ancestors(bone) if b in bindings), NO_BONE)
        bindings[bone] = BoneBinding(rests[bone], parent, (parent,))
    drivers = [driver for driver in finger_drivers(anatomy, neutral) if driver.bone not in bindings]
    for side in SIDES:
        drivers += _twist_drivers(anatomy, bindings, f"forearm.{side}", f"hand.{side}", True)
        drivers += _twist_drivers(anatomy, bindings, f"shin.{side}", f"foot.{side}", True)
        drivers += _twist_drivers(anatomy, bindings, f"upper_arm.{side}", f"forearm.{side}", False)
        drivers += _twist_drivers(anatomy, bindings, f"thigh.{side}", f"shin.{side}", False)
    keyed = skeleton.carries[:, [*bindings, *(driver.bone for driver in drivers)]].any(axis=1)
    idle: dict[Channel, float] = {}
    for bone in (skeleton.bones[index] for index in np.flatnonzero(keyed)):
        idle |= at_rest(bone.name, rotation_property(bone.mode))
        idle |= {} if bone.connected else at_rest(bone.name, "location")
    return Plan(bindings, drivers, idle=idle | dict(_muted_constraints(anatomy, keyed)))


def fights_constraints(anatomy: Anatomy, active: Mask) -> bool:
    """Whether keying it directly would switch off a constraint of one of these bones."""
    keyed = anatomy.skeleton.carries[:, list(anatomy.bound)].any(axis=1)
    index = anatomy.skeleton.index
    return any(active[index[str(c.bone)]] for c, _ in _muted_constraints(anatomy, keyed))


def _twist_drivers(
    anatomy: Anatomy, bindings: dict[int, BoneBinding], role: str, following: str, lower: bool
) -> Iterator[AxisDriver]:
    """Twist bones share the wrist's or ankle's twist, and counter the shoulder's or hip's."""
    skeleton = anatomy.skeleton
    start, end = anatomy.roles[role], anatomy.roles[following]
    if lower and (bindings[end].carried_by != start or not skeleton.bones[end].inherits_rotation):
        return
    axis = unit(skeleton.heads[end] - skeleton.heads[start])
    signal = Twist(end if lower else start, axis)
    totals: dict[int, float] = {}
    for bone, along in twist_bones(anatomy, role, following).items():
        in_line = skeleton.carries[bone, end]
        if bone in bindings or not skeleton.carries[start, bone] or (in_line and not lower):
            continue
        inherited = next((totals[b] for b in skeleton.ancestors(bone) if b in totals), 0.0)
        if in_line and not any(skeleton.carries[b, end] for b in totals):
            # Turning about the line to the next joint leaves that joint where it is.
            axis = unit(skeleton.heads[end] - skeleton.heads[bone])
        totals[bone] = along if lower else _UNWIND * (along - 1)
        yield AxisDriver(bone, axis, totals[bone] - inherited, signal)
    if passed := next((totals[b] for b in skeleton.ancestors(end) if b in totals), 0.0):
        yield AxisDriver(end, axis, -passed, signal)


def _muted_constraints(anatomy: Anatomy, keyed: Mask) -> Iterator[tuple[Channel, float]]:
    """Keys that switch off the constraints that would override our keys or pin skin in place."""
    skeleton = anatomy.skeleton
    left_behind = np.array([role in (None, "root") for role in anatomy.segments])
    in_limb = anatomy.bones_of(*ARM, *LEG, "toe")

    def fights(index: int, constraint: Constraint) -> bool:
        turned = [index, *skeleton.ancestors(index)][: constraint.chain or None]
        if keyed[index] or (constraint.chain is not None and keyed[turned].any()):
            return True
        targets = list(constraint.targets)
        anchored = left_behind[targets].any() or (in_limb[index] and not in_limb[targets].all())
        return bool(anchored and anatomy.evidence.carries_skin[index] and not left_behind[index])

    for index, bone in enumerate(skeleton.bones):
        for constraint in (c for c in bone.constraints if fights(index, c)):
            name, value = ("mute", 1.0) if constraint.driven else ("influence", 0.0)
            yield Channel(bone.name, f"constraints{quoted(constraint.name)}.{name}"), value
