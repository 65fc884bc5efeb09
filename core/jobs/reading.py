"""Reading a job file, finding all of its problems in one go."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

from ..beats import MOST_FRAME, Steer, Wait
from ..documents import read_document
from ..engines import ENGINES
from ..errors import InputError, suggest
from ..hair.spec import HairSpec, read_hair
from ..rig import ROLES, is_role, load_mapping
from ..rig.roles import canonical_role
from ..shot import Shot
from . import values
from .crowds import read_crowd
from .data_keys import read_camera, read_height, read_labels, read_route
from .job import (
    MODEL_SUFFIXES,
    MOST_CHARACTERS,
    MOST_CROWDS,
    SCENE_SUFFIXES,
    TAKE_SUFFIXES,
    VERSION,
    CharacterSpec,
    Job,
    Keying,
    is_style_file,
    size_problems,
)
from .paths import absolute, check_suffix, input_file
from .shots import field_readers, make_shot, shot_readers
from .sweep import check_sweep, read_sweep
from .values import Place, Reader, RefusedError, listed, read_table, shown

NO_OUTPUT = Path("unnamed.blend")
"""A draft's placeholder for an `output` that is missing or invalid."""


@dataclass(frozen=True)
class Draft:
    """As much of a job as could be read, so that its scene can be checked as well."""

    job: Job
    problems: tuple[str, ...] = ()
    invalid: frozenset[tuple[str, ...]] = frozenset()

    def is_invalid(self, *steps: str) -> bool:
        """Whether the value at a key path was invalid, so that follow-on errors can be skipped."""
        return any(steps[:depth] in self.invalid for depth in range(1, len(steps) + 1))

    def checked(self) -> Job:
        """The job, or an InputError with its problems."""
        if self.problems:
            raise InputError(*self.problems)
        return self.job


def read_job(path: Path | str) -> Job:
    """Raises InputError with every problem."""
    return read_draft(Path(path)).checked()


def job_from_table(table: Mapping[str, Any], folder: Path) -> Job:
    """Raises InputError with every problem. Paths start from `folder`."""
    return draft_from_table(table, folder).checked()


def read_draft(path: Path) -> Draft:
    """Raises InputError only if the file cannot be read as a job at all."""
    return draft_from_table(read_document(path), path.absolute().parent)


def draft_from_table(table: Mapping[str, Any], folder: Path) -> Draft:
    """Raises InputError only for a newer version, or past a limit."""
    scene = next((item for key, item in table.items() if values.folded(str(key)) == "scene"), None)
    place = Place(folder, has_actions=bool(scene))
    _refuse_newer(table)
    keys = read_table(table, place, job_readers(), ("version", "output"))
    keys.pop("version", None)
    job = Job(**{"output": NO_OUTPUT, **keys})
    if not (job.characters or job.crowds or job.hair or place.invalid):
        place.report("There is nothing to bake. Add a [[characters]] table.")
    _check_armatures(job, place)
    if job.output.suffix.casefold() == ".bvh" and (job.crowds or len(job.characters) > 1):
        place.at("output").report("A .bvh file holds one character. Keep one, or write a .usdc.")
    if job.camera and not job.characters:
        place.at("camera").report("It follows the first character, and there is none. Add one.")
    if not place.problems:
        check_sweep(job, place)
    frames = job.frames[1] - job.frames[0] + 1 if job.frames else _least_frames(job)
    if too_large := size_problems(frames, job.head_count):
        raise RefusedError(*place.problems, *too_large)
    return Draft(job, tuple(place.problems), frozenset(place.invalid))


def job_readers() -> dict[str, Reader]:
    """A reader for each top-level key."""
    return {
        "version": values.integer(1, VERSION),
        "scene": input_file(SCENE_SUFFIXES),
        "output": _output,
        "ground": _ground,
        "doors": values.names,
        "fps": values.number(1, 1000),
        "frames": _frames,
        "characters": listed(_character_or_default, "character", MOST_CHARACTERS),
        "crowds": listed(read_crowd, "crowd", MOST_CROWDS),
        "hair": listed(_hair, "hair", MOST_CHARACTERS),
        "labels": read_labels,
        "camera": read_camera,
        "engine": values.choice(ENGINES),
        "sweep": read_sweep,
    }


def character_readers() -> dict[str, Reader]:
    """A reader for each key of a character."""
    rig_keys = {
        "armature": values.text,
        "model": input_file(MODEL_SUFFIXES),
        "name": values.text,
        "roles": _roles,
        "mapping": _mapping,
        "legs": values.choice(("ik", "fk")),
        "height": read_height,
        "random_route": read_route,
    }
    return rig_keys | shot_readers() | field_readers(Keying)


def roles_of(spec: CharacterSpec) -> dict[str, str]:
    """The bones that a character names, over those of its mapping file."""
    return {**(load_mapping(spec.mapping) if spec.mapping else {}), **spec.roles}


def _refuse_newer(table: Mapping[str, Any]) -> None:
    version = table.get("version")
    if isinstance(version, int | float) and version > VERSION:
        raise RefusedError(
            f"This job is of version {shown(version)}, and this Gaitsmith reads up to version "
            f"{VERSION}. Update Gaitsmith."
        )


def _output(value: Any, place: Place) -> Path:
    return check_suffix(absolute(values.text(value, place), place.folder), TAKE_SUFFIXES)


def _ground(value: Any, place: Place) -> tuple[str, ...]:
    names = values.names(value, place)
    if not names:
        raise InputError("It is empty. Name some objects, or remove it to use every mesh.")
    return names


def _frames(value: Any, place: Place) -> tuple[int, int]:
    first, last = values.fixed("[first, last]", [values.integer(0, MOST_FRAME)] * 2)(value, place)
    if last < first:
        raise InputError(f"The last frame, {last}, is before the first, {first}. Swap them.")
    return first, last


def _character_or_default(value: Any, place: Place) -> CharacterSpec:
    """Characters keep their numbers in messages even if one of them is not a table."""
    spec: CharacterSpec | None = place.read(_character, value)
    return spec or CharacterSpec()


def _character(value: Any, place: Place) -> CharacterSpec:
    keys = read_table(value, place, character_readers())
    if {"armature", "name"} <= keys.keys() and "model" not in keys:
        place.report("'name' is for a model or the mannequin. Remove it or 'armature'.")
    return CharacterSpec(
        shot=make_shot(keys, place),
        has_position="position" in keys,
        has_heading="heading" in keys,
        keying=Keying(**_own(Keying, keys)),
        **_own(CharacterSpec, keys),
    )


def _own(kind: Any, keys: Mapping[str, Any]) -> dict[str, Any]:
    return {entry.name: keys[entry.name] for entry in fields(kind) if entry.name in keys}


def _mapping(value: Any, place: Place) -> Path:
    path: Path = input_file((".toml", ".json"))(value, place)
    load_mapping(path)
    return path


def _roles(value: Any, place: Place) -> dict[str, str]:
    """Without quotes, TOML reads `thigh.L = ...` as a table `thigh` with a key `L`."""
    if not isinstance(value, Mapping):
        raise InputError(f"Expected a table of roles and bone names, not {shown(value)}.")
    roles = {}
    for key, item in value.items():
        nested = item.items() if isinstance(item, Mapping) else [("", item)]
        for end, bone in nested:
            role = canonical_role(f"{key}.{end}" if end else key)
            if not is_role(role):
                remedy = suggest(role, [*ROLES, "spine.0", "neck.0"])
                place.invalid.add(place.steps)
                place.report(f"{shown(role)} is no role. {remedy}")
            roles[role] = "" if bone in ("", None) else place.at(role).read(values.text, bone)
    return {role: bone for role, bone in roles.items() if bone is not None}


def _hair(value: Any, place: Place) -> HairSpec:
    spec = read_hair(value, place.folder)
    if spec.preset and is_style_file(spec.preset):
        return replace(spec, preset=str(absolute(spec.preset, place.folder)))
    return spec


def _check_armatures(job: Job, place: Place) -> None:
    first: dict[str, int] = {}
    for number, spec in enumerate(job.characters, 1):
        name = spec.name or (None if spec.model else spec.armature)
        if name and first.setdefault(name, number) != number:
            place.at(f"character {number}").report(
                f"'{name}' is already character {first[name]}. Give each its own armature."
            )


def _least_frames(job: Job) -> float:
    """A lower bound on the length, so that a huge job is refused before its scene is opened."""
    return max((_timed_frames(spec.shot, job.fps or 1) for spec in job.characters), default=0)


def _timed_frames(shot: Shot, fps: float) -> float:
    frames = 0.0
    for beat in shot.beats:
        if isinstance(beat, Wait | Steer):
            frames += (beat.seconds or 0) * fps
        frames = max(
            frames, *(getattr(beat, key, 0) or 0 for key in ("until_frame", "arrive_frame"))
        )
    return frames
