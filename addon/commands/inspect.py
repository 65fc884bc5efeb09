"""`gaitsmith inspect MODEL`."""

import argparse

from ...core.errors import InputError
from ...core.jobs.job import MODEL_SUFFIXES
from ...core.jobs.paths import existing
from .bake import typed_path
from .console import say, working
from .startup import start_blender


def declare(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    add = parser.add_argument
    add("model", metavar="MODEL", type=typed_path, help=f"a {', '.join(MODEL_SUFFIXES)} file")
    add("--armature", metavar="NAME", help="show only this armature")
    add("--verbose", action="store_true", help="show what Blender prints")


def run(options: argparse.Namespace) -> int:
    """Describe each armature. It is bad input if none of them can be animated."""
    model, problems = existing(options.model, MODEL_SUFFIXES), list[str]()
    with working(options.verbose):
        start_blender()
        from ..files import open_scene
        from ..rigs import character_meshes, describe, read_rig
        from .scene_setup import find_object, noting

        objects = list(open_scene(model).objects)
        armatures = [obj for obj in objects if obj.type == "ARMATURE"]
        # What is printed last stays on the screen: the character, and not its metarig.
        armatures.sort(key=lambda armature: bool(character_meshes(armature)))
        if options.armature:
            armatures = [find_object(objects, options.armature, "ARMATURE")]
        descriptions, usable = [describe(armature) for armature in armatures], False
        for armature in armatures:
            with noting(problems):
                usable |= bool(read_rig(armature))
    if not armatures:
        raise InputError(f"'{model.name}' has no armature. Rig it, or export its skeleton too.")
    say("\n\n".join(descriptions))
    if not usable:
        raise InputError(*problems)
    return 0
