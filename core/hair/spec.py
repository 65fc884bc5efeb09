"""The one description of a hair bake, and its `[[hair]]` table in a job."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from ..errors import InputError, suggest
from .options import OPTIONS, HairOptions, Value, check_options, snake_case
from .presets import is_file, load_preset

SHAPES = ("auto", "sphere", "capsule", "plane")
DEVICES = ("auto", "cpu", "gpu")
LAST_FRAME = 1_048_574
"""The highest frame that Blender has."""
MOST_COLLIDERS = 64


@dataclass(frozen=True)
class ColliderSpec:
    """An object that hair stays out of."""

    object: str
    shape: str = "auto"


@dataclass(frozen=True)
class HairSpec:
    """What to simulate, and how. Exactly one of `object` and `armature` is set."""

    object: str | None = None
    """A Curves object."""
    armature: str | None = None
    """An armature whose bone chains swing; empty for every armature that has some."""
    chains: tuple[str, ...] = ()
    """Root bones, or the presets of chains that are found. Empty: all that are found."""
    preset: str | None = None
    """None: for chains, the one that suits each; for curves, the default."""
    options: Mapping[str, Value] = field(default_factory=dict)
    """Changes to the preset."""
    colliders: tuple[ColliderSpec, ...] = ()
    fit_colliders: bool = True
    """Also collide with shapes fitted to the character's skin."""
    attach: str | None = None
    """The object that a groom grows from, if it does not follow it already."""
    attach_bone: str | None = None
    guides: int | str = "auto"
    """How many strands to simulate; or `auto`, or `all`."""
    frames: tuple[int, int] | None = None
    """None: the scene's."""
    loop: bool = False
    resets: tuple[int, ...] = ()
    """Frames on which the hair starts afresh."""
    device: str = "auto"
    cache_limit: float = 1024.0
    """Megabytes."""

    def resolved(self, preset: str = "default") -> HairOptions:
        """The options, on top of its own preset or else the one given."""
        return load_preset(self.preset or preset).changed(self.options)


def read_hair(table: Mapping[str, Any], folder: Path | None = None) -> HairSpec:
    """Reads one `[[hair]]` table. Preset files are relative to `folder`."""
    if not isinstance(table, Mapping):
        raise InputError("This is no table of keys. Start it with [[hair]].")
    values: dict[str, Any] = {}
    problems: list[str] = []
    seen = [snake_case(key) for key in table]
    for key, name, value in zip(table, seen, table.values(), strict=True):
        if name not in _READERS and name not in OPTIONS:
            problems.append(
                f"There is no key '{key!s:.80}'. {suggest(name, (*_READERS, *OPTIONS))}"
            )
        elif seen.count(name) > 1:
            problems.append(f"'{name}' is given twice. Keep one.")
        elif name in _READERS:
            reader, wanted = _READERS[name]
            values[name] = reader(value)
            if values[name] is None:
                problems.append(f"'{key}' is {value!r:.60}. Give {wanted}.")
    problems += _conflicts(values)
    if values.get("preset") and is_file(values["preset"]):
        values["preset"] = str((folder or Path()) / values["preset"].replace("\\", "/"))
    try:
        values["options"] = check_options({k: table[k] for k in table if snake_case(k) in OPTIONS})
    except InputError as error:
        problems += error.problems
    try:
        load_preset(values.get("preset") or "default")
    except InputError as error:
        problems += error.problems
    if problems:
        raise InputError(*dict.fromkeys(problems))
    return HairSpec(**values)


def hair_table(spec: HairSpec) -> dict[str, Any]:
    """The table that `read_hair` reads as `spec`, without defaults."""
    changed = {
        each.name: value
        for each in fields(spec)
        if (value := getattr(spec, each.name)) != each.default and each.name != "options"
    }
    if spec.armature == "":
        changed["armature"] = True
    if spec.colliders:
        changed["colliders"] = [dict(vars(collider)) for collider in spec.colliders]
    table = {**changed, **spec.options}
    return {key: list(each) if isinstance(each, tuple) else each for key, each in table.items()}


def _conflicts(values: Mapping[str, Any]) -> list[str]:
    if ("object" in values) == ("armature" in values):
        return ["Give either 'object', a Curves object, or 'armature', for its bone chains."]
    only = {"object": ("attach", "attach_bone", "guides", "cache_limit"), "armature": ("chains",)}
    problems = [
        f"'{key}' goes with '{kind}' only. Remove it."
        for kind, keys in only.items()
        for key in keys
        if key in values and kind not in values
    ]
    if "attach_bone" in values and "attach" not in values:
        problems.append("'attach_bone' needs 'attach'. Name the armature there.")
    if values.get("loop") and values.get("resets"):
        problems.append("A loop has no 'resets'. Remove one or the other.")
    return problems


def _name(value: Any) -> str | None:
    return value if isinstance(value, str) and value.strip() else None


def _switch(value: Any) -> bool | None:
    return value if isinstance(value, bool) else None


def _whole(value: Any, low: int = -LAST_FRAME) -> int | None:
    real = isinstance(value, int | float) and not isinstance(value, bool)
    return int(value) if real and low <= value <= LAST_FRAME and value == int(value) else None


def _choice(value: Any, choices: tuple[str, ...]) -> str | None:
    word = value.strip().lower() if isinstance(value, str) else None
    return word if word in choices else None


def _several(value: Any, each: Callable[[Any], Any], most: int = 10_000) -> tuple[Any, ...] | None:
    listed = value if isinstance(value, list | tuple) else [value]
    items = tuple(map(each, listed[:most]))
    return None if None in items or len(listed) > most else items


def _frames(value: Any) -> tuple[int, ...] | None:
    ends = _several(value, _whole)
    return ends if ends and len(ends) == 2 and ends[0] <= ends[1] else None


def _collider(value: Any) -> ColliderSpec | None:
    table = value if isinstance(value, Mapping) else {"object": value}
    table = {snake_case(key): each for key, each in table.items()}
    name, shape = _name(table.pop("object", None)), _choice(table.pop("shape", "auto"), SHAPES)
    return ColliderSpec(name, shape) if name and shape and not table else None


def _megabytes(value: Any) -> float | None:
    real = isinstance(value, int | float) and not isinstance(value, bool)
    return float(value) if real and 0 < value <= 16_384 else None


_READERS: dict[str, tuple[Callable[[Any], Any], str]] = {
    "object": (_name, "the name of a Curves object"),
    "armature": (lambda v: "" if v is True else _name(v), "an armature's name, or true for all"),
    "chains": (lambda v: _several(v, _name), "a list of bone names"),
    "preset": (_name, "a preset's name or the path of a preset file"),
    "colliders": (
        lambda v: _several(v, _collider, MOST_COLLIDERS),
        f"up to {MOST_COLLIDERS} object names, or tables of 'object' and a 'shape' that is "
        + ", ".join(SHAPES),
    ),
    "fit_colliders": (_switch, "true or false"),
    "attach": (_name, "an object's name"),
    "attach_bone": (_name, "a bone's name"),
    "guides": (lambda v: _choice(v, ("auto", "all")) or _whole(v, 1), "a count, 'auto' or 'all'"),
    "frames": (_frames, "[first, last]"),
    "loop": (_switch, "true or false"),
    "resets": (lambda v: _several(v, _whole), "a list of frame numbers"),
    "device": (lambda v: _choice(v, DEVICES), "'auto', 'cpu' or 'gpu'"),
    "cache_limit": (_megabytes, "megabytes above 0 and up to 16384"),
}
