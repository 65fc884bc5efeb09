"""The public surface as flat data, so that a release's record can be compared with today's.

To record a release: python scripts/checkout.py python tests/support/surface.py tests/stored/FILE
"""

import argparse
import dataclasses
import inspect
import json
import re
import sys
from importlib import import_module
from pathlib import Path

import bpy

import gaitsmith
from gaitsmith import core
from gaitsmith.addon.commands.cli import COMMANDS
from gaitsmith.core.beats import BEATS
from gaitsmith.core.engines import ENGINES
from gaitsmith.core.hair import spec as hair
from gaitsmith.core.hair.options import OPTIONS
from gaitsmith.core.hair.presets import preset_names
from gaitsmith.core.jobs.crowds import crowd_readers
from gaitsmith.core.jobs.reading import character_readers, job_readers
from gaitsmith.core.parameters import CONTROLS, PARAMETERS
from gaitsmith.core.rig import ROLES

ROOT = Path(gaitsmith.__file__).parent
RESULTS = (core.Motion, core.Pose, core.Event, core.Footprint, core.Unreachable)
"""Scripts read these, and never make them."""


def surface():
    """{what: value}. The add-on must be registered."""
    found = dict(
        each for part in (_python, _operators, _settings, _flags, _keys) for each in part()
    )
    return json.loads(json.dumps(found))


def breaks(released, today):
    """What a script or a file of the release would miss today."""
    return [
        f"{what}: was {old!r}, is {today.get(what, 'gone')!r}"
        for what, old in released.items()
        if what not in today or not _still_holds(what, old, today[what])
    ]


def _still_holds(what, old, new):
    if what.endswith(" range"):
        return new[0] <= old[0] and old[1] <= new[1]
    if what.endswith(" required"):
        return set(new) <= set(old)
    if what.endswith(" order"):
        return new[: len(old)] == old
    return new == old


def _python():
    manual = set(re.findall(r"\w+", " ".join(re.findall("`(.+?)`", _page("api.md")))))
    for name in core.__all__:
        value = getattr(core, name)
        yield f"core.{name}", True
        if inspect.isfunction(value) or (
            inspect.isclass(value) and value not in (*RESULTS, core.InputError, core.Ground)
        ):
            yield from _signature(f"core.{name}", value)
        if inspect.isclass(value):
            members = {*dir(value), *getattr(value, "__dataclass_fields__", ())}
            for member in sorted(members & manual):
                yield f"core.{name}.{member}", True
                if callable(method := getattr(value, member, None)):
                    yield from _signature(f"core.{name}.{member}", method)


def _page(name):
    return (ROOT / "docs" / name).read_text("utf-8")


def _signature(what, function):
    named = [
        each
        for each in inspect.signature(function).parameters.values()
        if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)
    ]
    yield f"{what} order", [each.name for each in named if each.kind != each.KEYWORD_ONLY]
    yield f"{what} required", [each.name for each in named if each.default is each.empty]
    for each in named:
        if isinstance(each.default, bool | int | float | str | tuple | None):
            yield f"{what}({each.name}) default", each.default
        yield f"{what}({each.name})", True


def _operators():
    for name in dir(bpy.ops.gaitsmith):
        operator = getattr(bpy.ops.gaitsmith, name)
        if "INTERNAL" not in operator.bl_options:
            yield f"ops.{name}", True
            yield from _properties(f"ops.{name}", operator.get_rna_type())


def _settings():
    for owner in (bpy.types.Object, bpy.types.Scene):
        yield from _properties(owner.__name__, owner.bl_rna, "gaitsmith")


def _properties(path, struct, prefix="", seen=()):
    """An unset property is stored as nothing, and an enum as its number, so both must last."""
    for each in struct.properties:
        if not (each.is_runtime and each.identifier.startswith(prefix)):
            continue
        what = f"{path}.{each.identifier}"
        if each.type in ("POINTER", "COLLECTION"):
            yield what, each.type
            kind = type(each.fixed_type)
            if issubclass(kind, bpy.types.PropertyGroup) and kind not in seen:
                yield from _properties(what, each.fixed_type, seen=(*seen, kind))
            continue
        default = each.default_array[:] if getattr(each, "is_array", False) else each.default
        yield what, [each.type, default]
        if each.type == "ENUM":
            yield from ((f"{what} = {item.identifier}", item.value) for item in each.enum_items)
        elif each.type in ("INT", "FLOAT"):
            yield f"{what} range", [each.hard_min, each.hard_max]


def _flags():
    for command in (name for name, summary in COMMANDS.items() if summary):
        parser = argparse.ArgumentParser()
        import_module(f"gaitsmith.addon.commands.{command}").declare(parser)
        names = {action: action.option_strings or [action.metavar] for action in parser._actions}
        yield f"{command} required", [names[action][0] for action in names if action.required]
        for action, flags in names.items():
            yield from ((f"{command} {flag} takes", action.nargs) for flag in flags)


def _keys():
    tables = {
        "job": job_readers(),
        "character": character_readers(),
        "crowd": crowd_readers(),
        "hair": (*hair._READERS, *OPTIONS),
        "hair preset": preset_names(),
        "style": [path.stem for path in (ROOT / "presets" / "styles").glob("*.toml")],
        "parameter": PARAMETERS,
        "control": CONTROLS,
        "role": ROLES,
        "engine": ENGINES,
        **{f"beat {do}": [f.name for f in dataclasses.fields(kind)] for do, kind in BEATS.items()},
    }
    for table, keys in tables.items():
        yield from ((f"{table}: {key}", True) for key in sorted(keys))


if __name__ == "__main__":
    sys.path.append(str(ROOT / "scripts"))
    gaitsmith.register()
    rows = (f"{json.dumps(what)}: {json.dumps(value)}" for what, value in surface().items())
    Path(sys.argv[1]).write_text("{\n" + ",\n".join(rows) + "\n}\n", "utf-8", newline="\n")
    import_module("checkout").leave(0)
