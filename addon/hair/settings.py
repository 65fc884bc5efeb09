# mypy: disable-error-code="valid-type"
"""The hair settings stored on a groom or an armature, and the specs that they describe."""

import re
from dataclasses import replace
from typing import Any

import bpy
from bpy import props

from ...core.errors import InputError
from ...core.hair.options import OPTIONS, Option
from ...core.hair.presets import load_preset, preset_names
from ...core.hair.spec import ColliderSpec, HairSpec

VERSION = 1
_OVERRIDE: dict[str, Any] = {"override": {"LIBRARY_OVERRIDABLE"}, "options": set()}
_LIST: dict[str, Any] = {"override": {"LIBRARY_OVERRIDABLE", "USE_INSERTION"}}
_PRESETS = {
    "default": "Medium hair that keeps its style",
    "short": "Short hair and fur that bounce a little",
    "long_straight": "Long soft hair that trails and swings",
    "curly": "Springy locks that keep their curl",
    "ponytail": "Bones of ponytails, braids and locks",
    "skirt": "Bones of skirts and coats, kept wide of the legs",
    "tail": "A firm tail with a light tip",
    "physical": "No drag and no carry: only gravity, bending and contact",
}
"""In the order of the numbers that files store: add at the end."""


def preset_label(name: str) -> str:
    """A preset's name for the sidebar."""
    return name.replace("_", " ").title()


def _use_preset(group: Any, _context: bpy.types.Context) -> None:
    for name, value in vars(load_preset(group.preset)).items():
        setattr(group, name, value)


def _property(option: Option) -> Any:
    kinds = {float: props.FloatProperty, int: props.IntProperty, tuple: props.FloatVectorProperty}
    shape = {"subtype": "XYZ"} if isinstance(option.default, tuple) else {}
    if isinstance(option.default, float):
        dial = (option.low, option.high) == (0, 1)
        shape = {"subtype": "FACTOR"} if dial else {}
    digits = {"precision": 3, "step": 0.1} if 0 < option.low < 0.01 else {}
    return kinds[type(option.default)](
        name=option.label,
        description=option.help,
        default=option.default,
        min=option.low,
        max=option.high,
        **shape,
        **digits,
        **_OVERRIDE,
    )


class GAITSMITH_PG_hair_chain(bpy.types.PropertyGroup):
    """A chain, whose `name` is its first bone."""


class GAITSMITH_PG_hair_group(bpy.types.PropertyGroup):
    """Hair that shares its options. A groom has one group."""

    enabled: props.BoolProperty(
        name="Simulate", description="Include these chains in the bake", default=True, **_OVERRIDE
    )
    preset: props.EnumProperty(
        name="Preset",
        description="Set every option for a kind of hair",
        items=[(n, preset_label(n), text) for n, text in _PRESETS.items() if n in preset_names()],
        update=_use_preset,
        **_OVERRIDE,
    )
    chains: props.CollectionProperty(type=GAITSMITH_PG_hair_chain, **_LIST)
    active_chain: props.IntProperty(name="Chain", **_OVERRIDE)


GAITSMITH_PG_hair_group.__annotations__.update({n: _property(o) for n, o in OPTIONS.items()})


class GAITSMITH_PG_hair_collider(bpy.types.PropertyGroup):
    """An object that hair stays out of."""

    object: props.PointerProperty(
        type=bpy.types.Object,
        name="Object",
        description="The object whose bounds the hair stays out of",
        **_OVERRIDE,
    )
    shape: props.EnumProperty(
        name="Shape",
        description="The shape that stands for the object",
        items=[
            ("auto", "Auto", "A plane if it is flat, otherwise a capsule"),
            ("sphere", "Sphere", "A sphere that fills its bounds"),
            ("capsule", "Capsule", "A capsule along its longest side"),
            ("plane", "Plane", "An endless plane"),
        ],
        **_OVERRIDE,
    )


def _switch(name: str, description: str, default: bool = False) -> Any:
    return props.BoolProperty(name=name, description=description, default=default, **_OVERRIDE)


def _number(name: str, description: str, default: int, **limits: int) -> Any:
    return props.IntProperty(
        name=name, description=description, default=default, **limits, **_OVERRIDE
    )


class GAITSMITH_PG_hair(bpy.types.PropertyGroup):
    """All of one object's hair settings."""

    version: props.IntProperty(name="Version", **_OVERRIDE)
    groups: props.CollectionProperty(type=GAITSMITH_PG_hair_group, **_LIST)
    active_group: props.IntProperty(name="Group", **_OVERRIDE)
    colliders: props.CollectionProperty(type=GAITSMITH_PG_hair_collider, **_LIST)
    active_collider: props.IntProperty(name="Collider", **_OVERRIDE)
    fit_colliders: _switch("Fit to Body", "Collide with shapes fitted to the skin", True)
    attach: props.PointerProperty(
        type=bpy.types.Object,
        name="Grows From",
        description="A scalp, armature or object to follow, if the groom does not already",
        **_OVERRIDE,
    )
    attach_bone: props.StringProperty(name="Bone", description="The bone to follow", **_OVERRIDE)
    guides: props.EnumProperty(
        name="Guides",
        description="Which strands are simulated; the others follow them",
        items=[
            ("auto", "Auto", "Every strand of a light groom, and guides for a dense one"),
            ("all", "All", "Every strand"),
            ("count", "Count", "A chosen number of guides"),
        ],
        **_OVERRIDE,
    )
    guide_count: _number("Count", "How many strands are simulated", 500, min=1)
    use_frames: _switch("Own Frame Range", "Bake other frames than the scene's")
    first: _number("Start", "The first frame to bake", 1)
    last: _number("End", "The last frame to bake", 250)
    loop: _switch("Loop", "End as it starts. The last frame must show the pose of the first")
    resets: props.StringProperty(
        name="Resets",
        description="Frames on which the hair starts afresh, such as cuts, with commas between",
        **_OVERRIDE,
    )
    device: props.EnumProperty(
        name="Device",
        description="Where the strands are solved",
        items=[
            ("auto", "Auto", "The GPU if there is a real one, otherwise the CPU"),
            ("cpu", "CPU", "The processor"),
            ("gpu", "GPU", "A compute shader"),
        ],
        **_OVERRIDE,
    )
    cache_limit: _number("Limit (MB)", "Refuse to bake a larger cache", 1024, min=1, max=16384)


def is_set_up(obj: bpy.types.Object) -> bool:
    """Whether an object has hair settings. Without the add-on enabled, none has."""
    return hasattr(obj, "gaitsmith_hair") and obj.gaitsmith_hair.version > 0


def add_group(obj: bpy.types.Object, preset: str, chains: list[str]) -> None:
    """Appends a group and makes it the active one."""
    hair = obj.gaitsmith_hair
    hair.version = hair.version or VERSION
    group = hair.groups.add()
    group.name, group.preset = preset_label(preset), preset
    for name in chains:
        group.chains.add().name = name
    hair.active_group = len(hair.groups) - 1


def guides_of(hair: Any) -> int | str:
    """The `guides` of a spec."""
    return int(hair.guide_count) if hair.guides == "count" else str(hair.guides)


def read_specs(obj: bpy.types.Object, **changes: Any) -> list[HairSpec]:
    """One spec for each group that has something to simulate."""
    hair = obj.gaitsmith_hair
    if hair.version > VERSION:
        raise InputError(
            f"The hair of '{obj.name}' was set up by a newer Gaitsmith. Update it to bake."
        )
    common = HairSpec(
        preset="default",
        colliders=tuple(ColliderSpec(c.object.name, c.shape) for c in hair.colliders if _alive(c)),
        fit_colliders=hair.fit_colliders,
        frames=(hair.first, hair.last) if hair.use_frames else None,
        loop=hair.loop,
        resets=() if hair.loop else _resets(hair.resets),
        device=hair.device,
    )
    common = replace(common, **changes)
    if obj.type == "ARMATURE":
        groups = [group for group in hair.groups if group.enabled and group.chains]
        return [
            replace(common, armature=obj.name, chains=tuple(g.chains.keys()), options=_options(g))
            for g in groups
        ]
    bone = hair.attach_bone if hair.attach and hair.attach.type == "ARMATURE" else ""
    common = replace(common, attach=hair.attach and hair.attach.name, attach_bone=bone or None)
    common = replace(common, object=obj.name, guides=guides_of(hair), cache_limit=hair.cache_limit)
    return [replace(common, options=_options(group)) for group in hair.groups[:1]]


def _alive(collider: Any) -> bool:
    """A deleted object lingers in the file while a setting points to it."""
    return bool(collider.object and collider.object.users_scene)


def _options(group: Any) -> dict[str, Any]:
    values = {name: getattr(group, name) for name in OPTIONS}
    return {name: v if isinstance(v, int | float) else tuple(v) for name, v in values.items()}


def _resets(text: str) -> tuple[int, ...]:
    words = re.findall(r"[^\s,;]+", text)
    if not all(re.fullmatch(r"-?[0-9]{1,7}", word) for word in words):
        raise InputError(f"The resets '{text[:80]}' are not frame numbers. Write them as 40, 85.")
    return tuple(map(int, words))


CLASSES = (
    GAITSMITH_PG_hair_chain,
    GAITSMITH_PG_hair_group,
    GAITSMITH_PG_hair_collider,
    GAITSMITH_PG_hair,
)
