"""What was found in an armature, as text."""

import bpy

from ...core.errors import InputError
from ...core.rig import Rig
from .reading import read_rig


def describe(armature: bpy.types.Object) -> str:
    """The bone tree, then the mapping and measurements, or the reason for refusal."""
    try:
        rig = read_rig(armature)
    except InputError as error:
        return "\n".join([*_tree(armature, {}), "", "Refused", *(f"  {p}" for p in error.problems)])
    sections = {
        f"Mapping ({rig.family or 'by shape alone'})": [
            f"{role:<12} {bone}" for role, bone in rig.roles.items()
        ],
        "Measurements, in scene units": _measurements(rig),
        "Warnings": list(rig.warnings),
    }
    lines = _tree(armature, {bone: role for role, bone in rig.roles.items()})
    for title, rows in sections.items():
        lines += ["", title, *(f"  {row}" for row in rows)] if rows else []
    return "\n".join(lines)


def _tree(armature: bpy.types.Object, roles: dict[str, str]) -> list[str]:
    lines = [f"Armature '{armature.name}': {len(armature.data.bones)} bones"]
    depths: dict[str, int] = {}
    for bone in armature.data.bones:
        depths[bone.name] = depth = depths[bone.parent.name] + 1 if bone.parent else 1
        role = f"  <- {roles[bone.name]}" if bone.name in roles else ""
        lines.append(f"{'  ' * min(depth, 40)}{bone.name}{role}")
    return lines


def _measurements(rig: Rig) -> list[str]:
    body, (position, heading) = rig.body, rig.placement()
    lengths = {
        "height": body.height,
        "leg": body.leg,
        "arm": body.length("upper_arm.L", "hand.L"),
        "hip width": body.length("thigh.L", "thigh.R"),
        "ankle height": sum(body.ankle_height) / 2,
        "foot length": body.heel + body.tip,
        "half width": body.half_width,
    }
    return [
        *(f"{name:<12} {value:.4g}" for name, value in lengths.items()),
        f"{'position':<12} {', '.join(f'{round(x, 3) + 0:g}' for x in position)}",
        f"{'heading':<12} {round(heading, 1) + 0:g}°",
    ]
