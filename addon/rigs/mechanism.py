"""Reads how an armature's constraints and drivers tie its bones together."""

import re
from collections.abc import Hashable, Iterator

import bpy
import numpy as np

from ...core.arrays import Ints, Mask
from ...core.rig.channels import AT_REST, Channel, Evaluate, quoted
from ...core.rig.controls.mechanism import Exposure, IkChain, Mechanism
from ...core.rig.skeleton import NO_BONE, Skeleton

_BONE_PATH = re.compile(r'pose\.bones\["((?:[^"\\]|\\.)*)"\]\.?(.*)')
_SCRIPTED = (
    "has a driver that needs a script, and scripts are off or it fails. Make it a simple "
    "expression, or allow the file's scripts in Blender's own window"
)


def mode_of(obj: bpy.types.Object) -> Hashable:
    """Changes when a switch, a lock or what is shown does, as other controls then have the jobs."""
    drivers = {c.data_path for c in obj.animation_data.drivers} if obj.animation_data else set()
    bones = obj.pose.bones
    return (
        tuple(v for bone in bones for v in bone.values() if isinstance(v, int | float)),
        tuple(
            not c.mute and c.influence
            for bone in bones
            for c in bone.constraints
            # A driven one follows the switches, but is stale until the scene is updated.
            if not drivers or (c.influence != 1 and c.path_from_id("influence") not in drivers)
        ),
        tuple(
            (c.use_stretch, c.pole_angle, bone.ik_stretch)
            for bone in bones
            for c in bone.constraints
            if c.type == "IK"
        ),
        # Another file's rig of the same shape may differ in any other setting.
        obj.data.session_uid,
        tuple(sorted(drivers)),
        _exposure(obj, list(bones)).tobytes(),
        _unlocked(list(bones)).tobytes(),
    )


def read_mechanism(
    obj: bpy.types.Object, shown: bpy.types.Object, skeleton: Skeleton, evaluate: Evaluate
) -> Mechanism:
    """`shown` is an evaluated copy of `obj`, whose drivers have set its constraints."""
    links, bones = _Links(shown, skeleton), [obj.pose.bones[name] for name in skeleton.names]
    for number, bone in enumerate(skeleton.bones):
        for item in shown.pose.bones[bone.name].constraints if bone.constraints else ():
            if item.influence and not item.mute:
                links.add_constraint(number, item)
    for curve in shown.animation_data.drivers if shown.animation_data else ():
        if not curve.mute:
            links.add_driver(curve)
    free = _unlocked(bones)
    free[links.driven] = False
    free[[bone.connected for bone in skeleton.bones], 0] = False
    return Mechanism(
        reads=tuple(map(tuple, links.reads)),
        constrained=links.constrained,
        chains=tuple(links.chains),
        exposure=_exposure(obj, bones),
        free=free,
        driven=links.driven,
        switches=links.switches,
        faults=links.faults,
        evaluate=evaluate,
    )


class _Links:
    """Gathers the fields of a Mechanism."""

    def __init__(self, shown: bpy.types.Object, skeleton: Skeleton) -> None:
        self._shown, self._skeleton = shown, skeleton
        self.reads = [{bone.parent} - {NO_BONE} for bone in skeleton.bones]
        self.constrained, self.driven = np.zeros((2, len(self.reads)), bool)
        self.chains: list[IkChain] = []
        self.switches: dict[Channel, float] = {}
        self.faults: dict[int, str] = {}

    def add_constraint(self, bone: int, item: bpy.types.Constraint) -> None:
        index, moved = self._skeleton.index, [bone]
        if item.type in ("IK", "SPLINE_IK"):
            moved += self._skeleton.ancestors(bone)
            moved = moved[not getattr(item, "use_tail", True) :][: item.chain_count or None]
        if item.type == "IK" and len(moved) > 1:
            pole = index.get(item.pole_subtarget, NO_BONE) if item.pole_target else NO_BONE
            self.chains.append(IkChain(tuple(moved[::-1]), pole))
        self.constrained[[bone, *moved]] = True
        for target, name in _targets(item):
            if target.original == self._shown.original and name in index:
                for link in moved:
                    self.reads[link].add(index[name])
            elif target.type == "ARMATURE" and target.original != self._shown.original:
                self.faults[bone] = f"follows the armature '{target.name}'. Animate that one"

    def add_driver(self, curve: bpy.types.FCurve) -> None:
        index, driver, (name, path) = self._skeleton.index, curve.driver, _split(curve.data_path)
        if name not in index or not (path in AT_REST or path.startswith("constraints")):
            return
        bone = index[name]
        self.driven[bone] |= path in AT_REST and path != "scale"
        if driver.type == "SCRIPTED" and not driver.is_simple_expression and not driver.is_valid:
            self.faults[bone] = _SCRIPTED
        for target in (target for variable in driver.variables for target in variable.targets):
            source, setting = _split(target.data_path)
            if source in index and setting.startswith("["):
                self.switches |= _switch(self._shown.pose.bones[source], setting)
            elif (source := target.bone_target or source) in index and path in AT_REST:
                self.reads[bone].add(index[source])


def _targets(item: bpy.types.Constraint) -> Iterator[tuple[bpy.types.Object, str]]:
    parts = [one for one in item.targets if one.weight] if item.type == "ARMATURE" else [item]
    pairs = [(getattr(one, "target", None), getattr(one, "subtarget", "")) for one in parts]
    pairs += [(item.pole_target, item.pole_subtarget)] if item.type == "IK" else []
    return ((target, name) for target, name in pairs if target)


def _split(path: str) -> tuple[str, str]:
    """The bone that a data path leads through, and the rest of it."""
    found = _BONE_PATH.fullmatch(path)
    return (bpy.utils.unescape_identifier(found[1]), found[2]) if found else ("", "")


def _switch(bone: bpy.types.PoseBone, setting: str) -> dict[Channel, float]:
    return {
        Channel(bone.name, setting): float(value)
        for key, value in bone.items()
        if quoted(key) == setting and isinstance(value, int | float)
    }


def _unlocked(bones: list[bpy.types.PoseBone]) -> Mask:
    return np.asarray(~np.array([(bone.lock_location[:], bone.lock_rotation[:]) for bone in bones]))


def _exposure(obj: bpy.types.Object, bones: list[bpy.types.PoseBone]) -> Ints:
    seen = {one.name for one in obj.data.collections_all if one.is_visible_effectively}

    def is_visible(bone: bpy.types.PoseBone) -> bool:
        # Blender 5 hides the pose bone, and earlier versions the bone.
        hidden, collections = getattr(bone, "hide", bone.bone.hide), bone.bone.collections
        return not hidden and (not collections or any(one.name in seen for one in collections))

    visible = np.array([is_visible(bone) for bone in bones])
    shaped = np.array([bone.custom_shape is not None for bone in bones])
    plain = visible & (shaped | ~(shaped & visible).any())
    return np.select(
        [plain, visible, shaped],
        [Exposure.SHOWN, Exposure.VISIBLE, Exposure.SHAPED],
        Exposure.HIDDEN,
    )
