"""Writing a job that reads back as the same job."""

import json
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..hair.spec import hair_table
from .crowds import crowd_to_table
from .job import VERSION, Job, Part, Span, is_style_file
from .paths import absolute, check_suffix, output_problems, relative
from .saving import replacing
from .shots import changed_fields, plain, relocated, shot_to_table
from .toml import toml_text


def write_job(job: Job, path: Path | str) -> None:
    """Save as TOML or JSON, by the suffix. Raises InputError if it cannot go there."""
    path = check_suffix(absolute(path, Path.cwd()), (".toml", ".json"))
    if problems := output_problems([path], job.inputs()):
        raise InputError(*problems)
    table = job_to_table(job, path.parent)
    is_toml = path.suffix.casefold() == ".toml"
    text = toml_text(table) if is_toml else json.dumps(table, indent=2, ensure_ascii=False) + "\n"
    with replacing(path) as temporary:
        temporary.write_text(text, encoding="utf-8")


def job_to_table(job: Job, folder: Path) -> dict[str, Any]:
    """What differs from the defaults, with paths that start from `folder`."""
    table = {
        "version": VERSION,
        "scene": job.scene and relative(job.scene, folder),
        "output": relative(job.output, folder),
        "engine": job.engine,
        "ground": plain(job.ground),
        "fps": job.fps,
        "frames": plain(job.frames),
        "labels": plain(job.labels),
        "sweep": {name: _swept(item, folder) for name, item in job.sweep.items()} or None,
        "characters": [_part(part, folder) for part in job.characters] or None,
        "crowds": [crowd_to_table(extras, folder) for extras in job.crowds] or None,
        "hair": [relocated(hair_table(spec), folder) for spec in job.hair] or None,
    }
    return {key: value for key, value in table.items() if value is not None}


def _part(part: Part, folder: Path) -> dict[str, Any]:
    shot = shot_to_table(part.shot, folder)
    beats = shot.pop("beats", None)
    start = {
        "position": plain(part.shot.position) if part.has_position else None,
        "heading": part.shot.heading if part.has_heading else None,
    }
    table = {
        "armature": part.armature,
        "model": part.model and relative(part.model, folder),
        "name": part.name,
        "mapping": part.mapping and relative(part.mapping, folder),
        "roles": dict(part.roles) or None,
        "legs": part.legs,
        **(start | shot | start),
        **changed_fields(part.keying),
        "beats": beats,
    }
    return {key: value for key, value in table.items() if value is not None}


def _swept(values: Span | tuple[Any, ...], folder: Path) -> Any:
    if isinstance(values, Span):
        how = {"random": True} if values.steps is None else {"steps": values.steps}
        return {"from": values.low, "to": values.high, **how}
    return [
        relative(Path(value), folder) if isinstance(value, str) and is_style_file(value) else value
        for value in values
    ]
