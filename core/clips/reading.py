"""Reads a clip-set file, and the changes that a command line or the sidebar makes to it."""

import fnmatch
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..documents import PRESETS, read_document
from ..errors import InputError, suggest
from ..jobs import values
from ..jobs.shots import shot_readers
from ..jobs.values import Place, Reader, RefusedError, folded, read_table, shown
from ..shot import Shot
from .spec import (
    FEET,
    FPS,
    KINDS,
    MOST_CLIPS,
    REQUIRED,
    RESPONSIVENESS,
    SPEEDS,
    VERSION,
    ClipSet,
    ClipSpec,
    GaitSpec,
)

DEFAULT_SET = PRESETS / "clips" / "locomotion.toml"
BUILT_IN = {name: DEFAULT_SET.with_stem(name) for name in ("locomotion", "full", "matching")}
SET_SUFFIXES = (".toml", ".json")
LONGEST_NAME = 56
"""Bytes. An action's name holds 63, and Blender may add a number."""

read_speed = values.number(*SPEEDS, "m/s")
read_fps = values.number(*FPS)
CONTROLLER: dict[str, Reader] = {
    "responsiveness": values.choice(RESPONSIVENESS),
    "acceleration": values.number(0.2, 100, "m/s²"),
    "braking": values.number(0.2, 100, "m/s²"),
    "jump_height": values.number(0.01, 100, "m"),
}
"""The keys of a set that say how the game moves its character."""
_STYLE = ("preset", "parameters", "controls")
_DO = values.choice(KINDS)


def read_set(path: Path = DEFAULT_SET) -> ClipSet:
    """Raises InputError with every problem."""
    document, place = read_document(path), Place(path.absolute().parent, (path.name,))
    top = {folded(key): value for key, value in document.items()}
    if isinstance(top.get("version"), int | float) and top["version"] > VERSION:
        raise InputError(f"{path.name} is for a newer Gaitsmith. Update Gaitsmith to use it.")
    gaits = [*map(_composed, top["gaits"])] if isinstance(top.get("gaits"), Mapping) else []
    readers = {name: shot_readers()[name] for name in _STYLE} | {
        "version": values.integer(1, VERSION),
        "fps": read_fps,
        "root_motion": values.flag,
        **CONTROLLER,
        "gaits": _named(_gait),
        "clips": _named(lambda value, at: _clip(value, at, gaits)),
    }
    keys = read_table(document, place, readers, ("version", "clips"))
    if not place.problems and not keys["clips"]:
        place.report('There are no clips. Under [clips], add one like idle = { do = "stand" }.')
    if not place.problems:
        _check_blends(keys["clips"], place.at("clips"))
    place.raise_problems()
    style = Shot(**{name: keys.pop(name) for name in _STYLE if name in keys})
    del keys["version"]
    return ClipSet(**keys, style=style)


def with_speeds(clips: ClipSet, speeds: Iterable[tuple[str, float]]) -> ClipSet:
    """The set with other speeds for some of its gaits or clips, by name."""
    gaits, specs, place = dict(clips.gaits), dict(clips.clips), Place(Path())
    moving = [name for name, spec in specs.items() if "speed" in KINDS[spec.do]]
    for typed, wanted in speeds:
        at = place.at(f"speed of {typed[:80]}")
        name, speed = at.read(values.choice([*moving, *gaits]), typed), at.read(read_speed, wanted)
        if name in gaits:
            gaits[name] = replace(gaits[name], speed=speed)
        elif name:
            specs[name] = replace(specs[name], speed=speed)
    place.raise_problems()
    return replace(clips, gaits=gaits, clips=specs)


def chosen(clips: ClipSet, patterns: Sequence[str]) -> list[str]:
    """The clips that match any of some names with wildcards, in the set's order; or all."""
    found, problems = set(), []
    for pattern in patterns:
        wanted = _composed(pattern).casefold()
        matches = {
            name
            for name in clips.clips
            if name.casefold() == wanted or fnmatch.fnmatchcase(name.casefold(), wanted)
        }
        found |= matches
        if not matches:
            problems.append(f"There is no clip {shown(pattern)}. {suggest(pattern, clips.clips)}")
    if problems:
        raise InputError(*problems)
    return [name for name in clips.clips if name in found or not patterns]


def _check_blends(clips: Mapping[str, ClipSpec], place: Place) -> None:
    loops = [name for name, spec in clips.items() if spec.do in ("stand", "move")]
    for name, spec in clips.items():
        for other in (other for other in spec.between if other not in loops):
            advice = suggest(other, loops)
            place.at(name).report(f"{shown(other)} is no stand or move of this set. {advice}")


def _between(value: Any, place: Place) -> tuple[str, ...]:
    if not isinstance(value, list) or len(value) != 2:
        raise InputError(f'Expected two clips, like ["idle", "walk_forward"], not {shown(value)}.')
    return tuple(_name(name, place) for name in value)


def _composed(name: str) -> str:
    return unicodedata.normalize("NFC", name).strip()


def _named(reader: Reader) -> Callable[[Any, Place], dict[str, Any]]:
    """A reader of tables whose keys are the user's own names."""

    def read(value: Any, place: Place) -> dict[str, Any]:
        if not isinstance(value, Mapping):
            raise InputError(f"Expected a table by name, in single brackets, not {shown(value)}.")
        if len(value) > MOST_CLIPS:
            raise RefusedError(f"There are {len(value):,} names, over {MOST_CLIPS}. Split the set.")
        found, taken = {}, set()
        for typed, item in value.items():
            name = place.read(_name, typed)
            if name and folded(name) in taken:
                place.report(f"{shown(name)} is given twice, spelt another way. Rename one.")
            elif name:
                taken.add(folded(name))
                found[name] = place.at(name).read(reader, item)
        return found

    return read


def _name(typed: Any, place: Place) -> str:
    name = _composed(values.text(typed, place))
    if len(name.encode()) > LONGEST_NAME:
        raise InputError(f"The name {shown(name)} is over {LONGEST_NAME} bytes. Shorten it.")
    if re.search(r"[/\\:,|\[\]]", name):
        raise InputError(f"Engines refuse the name {shown(name)}. Remove any / \\ : , | [ and ].")
    return name


def _gait(value: Any, place: Place) -> GaitSpec:
    readers = {"speed": read_speed, "run": values.flag, "crouch": values.number(0, 1)}
    return GaitSpec(**read_table(value, place, readers | {"pace": values.number(0.1, 5)}))


def _clip(value: Any, place: Place, gaits: list[str]) -> ClipSpec:
    if not isinstance(value, Mapping):
        raise InputError(f'Expected a table such as {{ do = "stand" }}, not {shown(value)}.')
    typed = next((item for key, item in value.items() if folded(key) == "do"), None)
    if typed is None:
        raise InputError(f"'do' is missing. Set it to one of: {', '.join(KINDS)}.")
    do = _DO(typed, place)
    readers: dict[str, Reader] = {
        "do": _DO,
        "gait": lambda name, at: values.choice(gaits)(_composed(values.text(name, at)), at),
        "direction": values.number(-360, 360, "degrees"),
        "speed": read_speed,
        "angle": _angle,
        "seconds": values.number(0.3, 600 if do == "wander" else 10, "s"),
        "turn": values.number(-180, 180, "degrees a second"),
        "slope": values.number(-30, 30, "degrees"),
        "foot": values.choice(FEET),
        "seed": values.integer(0, 99),
        "between": _between,
        "height": values.number(0.01, 100, "m"),
        "rise": values.number(0.005, 100, "m"),
        "tread": values.number(0.005, 100, "m"),
    }
    own = {name: readers[name] for name in ("do", *KINDS[do])}
    spec = ClipSpec(**read_table(value, place, own, REQUIRED.get(do, ())))
    if spec.turn and spec.slope:
        raise InputError("A curve on a slope would not loop. Give either turn or slope.")
    return spec


def _angle(value: Any, place: Place) -> float:
    angle: float = values.number(-180, 180, "degrees")(value, place)
    if abs(angle) < 10:
        raise InputError(f"A turn of {angle:g} degrees takes no step. Use 10 or more either way.")
    return angle
