"""Fit a measured rig to its object as it is now: where it stands, and what else animates it."""

from dataclasses import replace

import bpy
import numpy as np
from mathutils import Euler, Matrix, Quaternion

from ...core.arrays import Floats
from ...core.math.vectors import Z, across, length, unit
from ...core.rig import Channel, Rig
from ...core.rig.channels import AT_REST, rotation_property
from ...models.units import metres_per_unit
from ..keys import actions_of, data_path, fcurves, is_ours
from ..keys.actions import strip_actions
from ..keys.overwritten import earlier_values, get_value
from .bones import Armature, floats

_GIANT = 10
"""Metres."""
_SAME_VALUE = 1e-5
"""A channel this near its wanted value needs no key."""
_NOTICED_SKEW = 1e-3
"""A scale more uneven than this share gets a warning."""


def in_present_state(rig: Rig, obj: bpy.types.Object, read: Armature) -> Rig:
    """The rig at the object's place, holding only the channels that need it."""
    rig = replace(rig, origin=read.space.origin, yaw=read.space.yaw)
    warnings = (*rig.warnings, *_warnings(rig, obj, read))
    return replace(_as_posed(rig, obj, read), idle=_idle(rig, obj, read), warnings=warnings)


def _keyed(obj: bpy.types.Object) -> set[str]:
    """The data paths that would go on being animated, or be left behind, under our action."""
    keyed: set[str] = set()
    for action in actions_of(obj, muted=False):
        paths = {curve.data_path for curve in fcurves(action)}
        # Importers key a scale of 1 on every bone. That ends when our action takes over.
        leaving = not is_ours(action) and action not in strip_actions(obj, muted=False)
        keyed |= {path for path in paths if not path.endswith("].scale")} if leaving else paths
    return keyed


def _idle(rig: Rig, obj: bpy.types.Object, read: Armature) -> dict[Channel, float]:
    index, keyed = read.skeleton.index, _keyed(obj)
    present = {
        n: floats(obj.pose.bones, n, len(v))[read.order].tolist() for n, v in AT_REST.items()
    }
    wanted = dict(rig.idle)
    for bone in dict.fromkeys(c.bone for c in (*rig.retarget.moving, *rig.idle) if c.bone):
        if present["scale"][index[bone]] != [1, 1, 1] or data_path(Channel(bone, "scale")) in keyed:
            for axis in range(3):
                wanted.setdefault(Channel(bone, "scale", axis), float(read.scales[index[bone]]))

    def value(channel: Channel) -> float:
        if channel.bone and channel.property in present:
            return float(present[channel.property][index[channel.bone]][channel.component])
        return float(get_value(obj, data_path(channel)))

    needed = keyed | {
        data_path(c) for c, held in wanted.items() if abs(value(c) - held) > _SAME_VALUE
    }
    idle = {channel: held for channel, held in wanted.items() if data_path(channel) in needed}
    for name in ("location", rotation_property(obj.rotation_mode), "scale"):
        if name in keyed:
            idle |= {Channel(None, name, i): held for i, held in enumerate(getattr(obj, name))}
    return idle


def _as_posed(rig: Rig, obj: bpy.types.Object, read: Armature) -> Rig:
    """Some imports lie down or are buried at rest, and only stand where their pose puts them."""
    skeleton = read.skeleton
    hips = skeleton.index[rig.roles["hips"]]
    earlier, posed, above = earlier_values(obj), np.eye(4), np.eye(4)
    for bone in [*skeleton.ancestors(hips)[::-1], hips]:
        basis = _basis(obj.pose.bones[skeleton.names[bone]], earlier)
        posed, above = posed @ np.linalg.solve(above, read.rest[bone]) @ basis, read.rest[bone]
    axes = read.space.axes @ posed[:3, :3]
    turn = axes / np.maximum(np.linalg.norm(axes, axis=0), 1e-12) @ skeleton.axes[hips].T
    middle = skeleton.heads[[skeleton.index[rig.roles[f"thigh.{s}"]] for s in "LR"]].mean(axis=0)
    moved = read.space.axes @ posed[:3, 3] * read.space.scale + turn @ (
        middle - skeleton.heads[hips]
    )
    if rig.frame[2, 2] > 0.9 and abs(moved[2] - middle[2]) < rig.body.leg:
        return rig
    if (turn @ rig.frame[2])[2] < 0.7:
        # Upright neither at rest nor as posed: stand it on Z = 0 at its feet.
        return replace(rig, ground=np.array([*rig.ground[:2], 0.0]))
    left = unit(across(turn @ rig.frame[0], Z))
    ground = moved - Z * length(middle - rig.ground)
    # A pose with bent knees would put the floor a little too low.
    ground[2] = 0.0 if abs(ground[2]) < 0.25 * rig.body.leg else ground[2]
    return replace(rig, frame=np.array([left, np.cross(Z, left), Z]), ground=ground)


def _basis(bone: bpy.types.PoseBone, earlier: dict[str, list[float]]) -> Floats:
    """The bone's own transform as it was before we animated it."""
    mode = bone.rotation_mode
    location, turn, scale = (
        earlier.get(data_path(Channel(bone.name, name)), getattr(bone, name)[:])
        for name in ("location", rotation_property(mode), "scale")
    )
    if mode == "AXIS_ANGLE":
        rotation = Quaternion(turn[1:], turn[0])
    else:
        rotation = Quaternion(turn).normalized() if mode == "QUATERNION" else Euler(turn, mode)
    return np.array(Matrix.LocRotScale(location, rotation, scale), float)


def _warnings(rig: Rig, obj: bpy.types.Object, read: Armature) -> list[str]:
    warnings = []
    scene = next(iter(obj.users_scene), bpy.context.scene)
    metres = metres_per_unit(scene)
    if (height := rig.body.height * metres) > _GIANT:
        warnings.append(
            f"The character is {height:.0f} m tall, and will move like a giant. If it was modelled "
            "in centimetres, scale it by 0.01 or set the scene's unit scale to 0.01."
        )
    if read.space.skew > _NOTICED_SKEW:
        warnings.append("The scale is slightly uneven, so feet may slide. Apply the scale.")
    if obj.data.pose_position == "REST":
        warnings.append("The armature shows its rest position. Switch it to Pose Position.")
    drivers = {c.data_path for c in obj.animation_data.drivers} if obj.animation_data else set()
    if taken := [c.bone for c in rig.retarget.moving if data_path(c) in drivers]:
        warnings.append(f"A driver on the bone '{taken[0]}' overrides the motion. Remove it.")
    holders = [obj]
    while holders[-1].parent:
        holders.append(holders[-1].parent)
    if any(o.constraints for o in holders) or any(_travels(o) for o in holders[1:]):
        warnings.append(
            "A constraint or an animated parent may move the armature on top of its walk, and "
            "then the feet slide. Remove it."
        )
    return warnings


def _travels(obj: bpy.types.Object) -> bool:
    curves = (curve for action in actions_of(obj, muted=False) for curve in fcurves(action))
    return any(
        curve.data_path in AT_REST and np.ptp(floats(curve.keyframe_points, "co", 2)[:, 1]) > 1e-6
        for curve in curves
        if curve.keyframe_points
    )
