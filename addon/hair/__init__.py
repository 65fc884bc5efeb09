"""Hair in Blender: grooms baked to a cache, and bone chains baked to keys."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import bpy

from ...core.arrays import Point
from ...core.hair.simulate import finish
from ...core.hair.spec import HairSpec
from ...core.rig.channels import Channels
from . import operators, panel, settings
from .baking import bake
from .chains import chain_channels
from .clips import clip_specs
from .hair_rig import read_hair_rig

_register, _unregister = bpy.utils.register_classes_factory(
    (*settings.CLASSES, *operators.CLASSES, *panel.CLASSES)
)


def bake_job_hair(
    scene: bpy.types.Scene, specs: Sequence[HairSpec] | HairSpec
) -> list[dict[str, Any]]:
    """Bakes a job's `[[hair]]` tables, and returns a row of its report for each object."""
    reports = finish(bake(scene, [specs] if isinstance(specs, HairSpec) else specs))
    return [asdict(report) for report in reports]


def loop_chains(
    scene: bpy.types.Scene,
    armature: bpy.types.Object,
    first: int,
    last: int,
    loop: bool = True,
    velocity: Point = (0.0, 0.0, 0.0),
) -> Channels | None:
    """Hair and skirt channels for the clip that is playing, or None if the rig has no chains.

    In a loop, `last` shows the pose of `first` again. `velocity` is the travel that an in-place
    clip leaves out, in scene units a second. The armature's hair settings apply if it has any.
    """
    hair_rig = read_hair_rig(armature)
    specs = clip_specs(hair_rig, first, last, loop)
    return finish(chain_channels(scene, hair_rig, specs, velocity))[0] if specs else None


def register() -> None:
    """Adds the hair settings, operators and panel."""
    _register()
    bpy.types.Object.gaitsmith_hair = bpy.props.PointerProperty(
        type=settings.GAITSMITH_PG_hair, name="Hair", override={"LIBRARY_OVERRIDABLE"}
    )


def unregister() -> None:
    """Removes them. Baked hair keeps playing."""
    del bpy.types.Object.gaitsmith_hair
    _unregister()
