"""What the user has said about a rig, stored on its object."""

from collections.abc import Mapping

import bpy
from bpy.props import EnumProperty, IntProperty, PointerProperty, StringProperty

from ...core.errors import InputError, suggest
from ...core.rig.roles import CONTROL_JOBS, LONGEST_CHAIN, ROLES

VERSION = 1
PICKABLE = (
    *ROLES,
    *(f"{part}.{n}" for part in ("spine", "neck") for n in range(LONGEST_CHAIN)),
    *CONTROL_JOBS,
)
LEFT_OUT = "-"
"""Stands for an optional role that the user has taken away. Empty means automatic."""
_OVERRIDABLE = {"LIBRARY_OVERRIDABLE"}


def field_of(role: str) -> str:
    """The property that holds a role's bone."""
    return role.replace(".", "_").lower()


def stored_roles(armature: bpy.types.Object) -> dict[str, str]:
    """The bones that the user picked, with "" for a role left out."""
    settings = _settings(armature)
    picked = {role: getattr(settings, field_of(role), "") for role in PICKABLE}
    return {role: "" if name == LEFT_OUT else name for role, name in picked.items() if name}


def stored_legs(armature: bpy.types.Object) -> str:
    """`ik` or `fk`."""
    return str(getattr(_settings(armature), "legs", "ik")).lower()


def stored_mapping(armature: bpy.types.Object) -> tuple[dict[str, str], str | None]:
    """The picked bones, and the leg mode unless it is the default."""
    return stored_roles(armature), "fk" if stored_legs(armature) == "fk" else None


def store_mapping(
    armature: bpy.types.Object, roles: Mapping[str, str], legs: str | None = None
) -> None:
    """Replace the user's picks, and the leg mode if one is given."""
    if unknown := [role for role in roles if role not in PICKABLE]:
        raise InputError(*(f"'{role}' is no role. {suggest(role, PICKABLE)}" for role in unknown))
    _settings(armature)
    settings = armature.gaitsmith_rig
    if legs:
        settings.legs = legs.upper()
    for role in PICKABLE:
        name = (roles[role] or LEFT_OUT) if role in roles else ""
        if getattr(settings, field_of(role)) != name:
            setattr(settings, field_of(role), name)


def _settings(armature: bpy.types.Object) -> "RigSettings | None":
    # Merely reading an unset group would create it.
    if not hasattr(bpy.types.Object, "gaitsmith_rig"):
        return None
    settings = armature.gaitsmith_rig if armature.is_property_set("gaitsmith_rig") else None
    if settings is not None and settings.version > VERSION:
        raise InputError(
            f"The bone mapping of '{armature.name}' was saved by a newer Gaitsmith. Update "
            "Gaitsmith."
        )
    return settings


def _bones(self: "RigSettings", _context: bpy.types.Context, _typed: str) -> list[str]:
    return [LEFT_OUT, *self.id_data.data.bones.keys()]


def _stamp(self: "RigSettings", _context: bpy.types.Context) -> None:
    self.version = max(self.version, VERSION)


class RigSettings(bpy.types.PropertyGroup):
    """One plain property for each role, as library overrides keep those best."""

    __annotations__ = {
        "version": IntProperty(options={"HIDDEN"}, override=_OVERRIDABLE),
        "legs": EnumProperty(
            name="Legs",
            description="Which leg controls of a Rigify rig get the keys",
            items=[
                ("IK", "IK", "Key the foot, toe and pole controls"),
                ("FK", "FK", "Key the thigh, shin, foot and toe controls"),
            ],
            options=set(),
            override=_OVERRIDABLE,
            update=_stamp,
        ),
        **{
            field_of(role): StringProperty(
                name="Bone",
                description="The bone that plays this role. Empty is automatic, and - is none",
                search=_bones,
                override=_OVERRIDABLE,
                update=_stamp,
            )
            for role in PICKABLE
        },
    }


def register() -> None:
    """Add `Object.gaitsmith_rig`."""
    bpy.utils.register_class(RigSettings)
    bpy.types.Object.gaitsmith_rig = PointerProperty(type=RigSettings, override=_OVERRIDABLE)


def unregister() -> None:
    """Take it away."""
    del bpy.types.Object.gaitsmith_rig
    bpy.utils.unregister_class(RigSettings)
