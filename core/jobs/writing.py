"""Writing a job that reads back as the same job."""

import json
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..hair.spec import hair_table
from ..toml import toml_text
from .crowds import crowd_to_table
from .job import VERSION, CharacterSpec, Job, SweepChoice, SweepRange, is_style_file
from .paths import absolute, check_suffix, output_problems, relative
from .saving import replacing
from .shots import changed_fields, plain, relocated, shot_to_table


def write_job(job: Job, path: Path | str) -> None:
    """Save as TOML or JSON, by the suffix. Raises InputError if it cannot go there."""
    path = check_suffix(absolute(path, Path.cwd()), (".toml", ".json"))
    if problems := output_problems([path], job.inputs()):
        raise InputError(*problems)
    table = job_to_table(job, path.parent)
    is_toml = path.suffix.casefold() == ".toml"
    text = toml_text(table) if is_toml else json.dumps(table, indent=2, ensure_ascii=False) + "\n"
    with replacing(path) as temporary:
        temporary.write_text(text, encoding="utf-8", newline="\n")


def job_to_table(job: Job, folder: Path) -> dict[str, Any]:
    """What differs from the defaults, with paths that start from `folder`."""
    table = {
        "version": VERSION,
        "scene": job.scene and relative(job.scene, folder),
        "output": relative(job.output, folder),
        "engine": job.engine,
        "ground": plain(job.ground),
        "doors": plain(job.doors) or None,
        "fps": job.fps,
        "frames": plain(job.frames),
        "labels": plain(job.labels),
        "camera": plain(job.camera),
        "sweep": {name: _swept(item, folder) for name, item in job.sweep.items()} or None,
        "characters": [_character(character, folder) for character in job.characters] or None,
        "crowds": [crowd_to_table(crowd, folder) for crowd in job.crowds] or None,
        "hair": [relocated(hair_table(spec), folder) for spec in job.hair] or None,
    }
    return {key: value for key, value in table.items() if value is not None}


def _character(character: CharacterSpec, folder: Path) -> dict[str, Any]:
    shot = shot_to_table(character.shot, folder)
    beats = shot.pop("beats", None)
    start = {
        "position": plain(character.shot.position) if character.has_position else None,
        "heading": character.shot.heading if character.has_heading else None,
    }
    table = {
        "armature": character.armature,
        "model": character.model and relative(character.model, folder),
        "name": character.name,
        "mapping": character.mapping and relative(character.mapping, folder),
        "roles": dict(character.roles) or None,
        "legs": character.legs,
        "height": character.height,
        "random_route": plain(character.random_route),
        **(start | shot | start),
        **changed_fields(character.keying),
        "beats": beats,
    }
    return {key: value for key, value in table.items() if value is not None}


def _swept(values: SweepRange | SweepChoice | tuple[Any, ...], folder: Path) -> Any:
    if isinstance(values, SweepChoice):
        return {"random": _swept(values.values, folder)}
    if isinstance(values, SweepRange):
        how = {"random": True} if values.steps is None else {"steps": values.steps}
        return {"from": values.low, "to": values.high, **how}
    return [
        relative(Path(value), folder)
        if isinstance(value, Path) or (isinstance(value, str) and is_style_file(value))
        else plain(value)
        for value in values
    ]
