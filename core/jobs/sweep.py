"""Parameter sweeps: expanding one job into many takes."""

import itertools
import math
import random
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..errors import InputError, suggest
from ..parameters import CONTROLS, PARAMETERS
from ..styles import style_name
from . import values
from .data_keys import CAMERA, read_height
from .job import (
    MANNEQUIN,
    MODEL_SUFFIXES,
    MOST_SEED,
    MOST_TAKES,
    RANDOM,
    SCENE_SUFFIXES,
    CharacterSpec,
    CrowdSpec,
    FollowCamera,
    Job,
    RandomRoute,
    SweepChoice,
    SweepRange,
)
from .paths import input_file
from .random_routes import with_goal
from .shots import read_style, setting_reader
from .values import Place, Reader, listed, read_table

_FIELD = re.compile(r"\{(\w+)\}")
_SEED_STRIDE = 1_000_003
"""Between the seeds of a take's characters, so that no two takes of a sweep share one."""


def read_sweep(value: Any, place: Place) -> dict[str, Any]:
    """Read the `[sweep]` table."""
    readers = {name: _axis(setting_reader(name)) for name in (*PARAMETERS, *CONTROLS)}
    readers |= {f"camera_{name}": _axis(reader) for name, reader in CAMERA.items()}
    readers |= {"seed": _seeds, "height": _axis(read_height), "preset": _some(read_style)}
    readers |= {"model": _some(_model), "scene": _some(input_file(SCENE_SUFFIXES))}
    readers |= {"camera": _some(values.text), "start": _places, "goal": _places}
    return read_table(value, place, readers)


def _some(reader: Reader) -> Reader:
    """A reader of lists, and of `{ random = [...] }`."""

    def each(value: Any, place: Place) -> tuple[Any, ...]:
        items: tuple[Any, ...] = listed(reader, most=MOST_TAKES)(value, place)
        if not items or len(set(items)) < len(items):
            raise InputError("List at least one value, and none twice.")
        return items

    def read(value: Any, place: Place) -> Any:
        if not isinstance(value, Mapping):
            return each(value, place)
        keys = read_table(value, place, {RANDOM: each}, [RANDOM])
        return SweepChoice(keys[RANDOM]) if keys else None

    return read


def _model(value: Any, place: Place) -> Path | str:
    is_mannequin = values.text(value, place).casefold() == MANNEQUIN
    return MANNEQUIN if is_mannequin else Path(input_file(MODEL_SUFFIXES)(value, place))


def _places(value: Any, place: Place) -> Any:
    def one(item: Any, at: Place) -> Any:
        return (values.choice([RANDOM]) if isinstance(item, str) else values.point)(item, at)

    return _some(one)({RANDOM: [value]} if isinstance(value, str) else value, place)


def _axis(reader: Reader) -> Reader:
    def read(value: Any, place: Place) -> Any:
        if not isinstance(value, Mapping) or any(isinstance(it, list) for it in value.values()):
            return _some(reader)(value, place)
        keys = _span(value, place, reader)
        if keys and ("steps" in keys) == keys.get("random", False):
            raise InputError("A range needs either 'steps' or random = true. Give one of them.")
        return keys and SweepRange(keys["from"], keys["to"], keys.get("steps"))

    return read


def _seeds(value: Any, place: Place) -> Any:
    seed = values.integer(0, MOST_SEED)
    if not isinstance(value, Mapping):
        return _some(seed)(value, place)
    keys = _span(value, place, seed)
    if not keys:
        return None
    count = keys["to"] - keys["from"] + 1
    if keys.get("random") or keys.get("steps", count) != count:
        raise InputError("A range of seeds takes every one. Give only 'from' and 'to'.")
    return SweepRange(keys["from"], keys["to"], count)


def _span(value: Any, place: Place, end: Reader) -> dict[str, Any] | None:
    before = len(place.problems)
    readers = {
        "from": end,
        "to": end,
        "steps": values.integer(1, MOST_TAKES),
        "random": values.flag,
    }
    keys = read_table(value, place, readers, ("from", "to"))
    if len(place.problems) > before:
        return None
    if keys["to"] < keys["from"]:
        raise InputError("'to' is less than 'from'. Swap them.")
    return keys


def check_sweep(job: Job, place: Place) -> None:
    """Record any problems that would keep a valid job from being expanded into takes."""
    if (count := count_takes(job)) > MOST_TAKES:
        place.at("sweep").report(
            f"It makes {count:,} takes, and the limit is {MOST_TAKES:,}. Split it."
        )
    if job.crowds and not job.characters and job.sweep.keys() - {"seed", "scene", "camera"}:
        place.at("sweep").report(
            "A crowd follows only a swept seed, scene and camera. Remove the other keys."
        )
    if "camera" in job.sweep and (not job.labels or job.camera or _camera_keys(job.sweep)):
        place.at("sweep").report(
            "'camera' names the scene's cameras for the labels. Set labels = true, and leave out "
            "the [camera] table and the camera_ keys."
        )
    known = ["take", *job.sweep]
    for name in _FIELD.findall(str(job.output)) if job.sweep else ():
        if name not in known:
            place.at("output").report(f"{{{name}}} is not swept. {suggest(name, known)}")


def count_takes(job: Job) -> int:
    """How many jobs `takes` gives."""
    axes = job.sweep.values()
    return math.prod(
        (a.steps or 1) if isinstance(a, SweepRange) else len(a)
        for a in axes
        if not isinstance(a, SweepChoice)
    )


def takes(job: Job) -> Iterator[tuple[Job, dict[str, Any]]]:
    """Each combination of the swept values, as a job with no sweep and the values that made it."""
    if not job.sweep:
        yield job, {}
        return
    drawn = {
        n: a
        for n, a in job.sweep.items()
        if getattr(a, "steps", None) is None and not isinstance(a, tuple)
    }
    axes = {name: _listed(name, axis) for name, axis in job.sweep.items() if name not in drawn}
    pattern = _pattern(job.output, list(axes))
    for number, combination in enumerate(itertools.product(*axes.values()), 1):
        chosen = dict(zip(axes, combination, strict=True))
        chosen |= {name: _draw(name, span, chosen) for name, span in drawn.items()}
        output = _named(pattern, {"take": f"{number:04}", **chosen})
        told = {name: it.name if isinstance(it, Path) else it for name, it in chosen.items()}
        yield replace(_with(job, chosen), output=output, sweep={}), told


def _with(job: Job, chosen: Mapping[str, Any]) -> Job:
    if changes := {name: chosen[key] for key, name in _camera_keys(chosen).items()}:
        job = replace(job, camera=replace(job.camera or FollowCamera(), **changes))
    if job.labels and "camera" in chosen:
        job = replace(job, labels=replace(job.labels, camera=chosen["camera"]))
    return replace(
        job,
        scene=chosen.get("scene", job.scene),
        characters=tuple(_varied(spec, n, chosen) for n, spec in enumerate(job.characters)),
        crowds=tuple(_reseeded(one, n, chosen) for n, one in enumerate(job.crowds)),
    )


def _camera_keys(keys: Mapping[str, Any]) -> dict[str, str]:
    return {f"camera_{name}": name for name in CAMERA if f"camera_{name}" in keys}


def _listed(name: str, axis: Any) -> Sequence[Any]:
    if not isinstance(axis, SweepRange):
        return tuple(axis)
    if name == "seed":
        return range(int(axis.low), int(axis.high) + 1)
    steps = axis.steps or 1
    return [_between(axis, step / max(1, steps - 1)) for step in range(steps)]


def _between(span: SweepRange, share: float) -> float:
    tidy = float(f"{span.low + share * (span.high - span.low):.9g}")
    return min(max(tidy, span.low), span.high)


def _draw(name: str, axis: SweepRange | SweepChoice, chosen: Mapping[str, Any]) -> Any:
    """Seeded by the take's values and not its number, so a longer sweep keeps the takes it had."""
    key = sorted((key, _word(value)) for key, value in chosen.items())
    share = random.Random(f"{name} {key}").random()
    if isinstance(axis, SweepChoice):
        return axis.values[int(share * len(axis.values))]
    return _between(axis, share)


def _word(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.9g}"
    if isinstance(value, Path | tuple):
        return value.stem if isinstance(value, Path) else "_".join(map(_word, value))
    return _swept_name(value) if isinstance(value, str) else str(value)


def _pattern(output: Path, axes: Sequence[str]) -> str:
    """The output, with the take's number added unless its fields already tell the takes apart."""
    fields = set(_FIELD.findall(str(output)))
    if "take" in fields or (fields and fields >= set(axes)):
        return str(output)
    return str(output.with_stem(output.stem + "_{take}"))


def _named(pattern: str, chosen: Mapping[str, Any]) -> Path:
    return Path(_FIELD.sub(lambda field: _word(chosen.get(field[1], field[0])), pattern))


def _reseeded(spec: CrowdSpec, index: int, chosen: Mapping[str, Any]) -> CrowdSpec:
    if "seed" not in chosen:
        return spec
    seed = (chosen["seed"] + index * _SEED_STRIDE) & MOST_SEED
    return replace(spec, crowd=replace(spec.crowd, seed=seed))


def _varied(spec: CharacterSpec, index: int, chosen: Mapping[str, Any]) -> CharacterSpec:
    shot = spec.shot
    seed = (chosen["seed"] + index * _SEED_STRIDE) & MOST_SEED if "seed" in chosen else shot.seed
    shot = replace(
        shot,
        seed=seed,
        preset=chosen.get("preset", shot.preset),
        parameters={**shot.parameters, **{n: v for n, v in chosen.items() if n in PARAMETERS}},
        controls={**shot.controls, **{n: v for n, v in chosen.items() if n in CONTROLS}},
    )
    spec = replace(spec, shot=shot, height=chosen.get("height", spec.height))
    return _routed(_recast(spec, chosen), chosen) if index == 0 else spec


def _recast(spec: CharacterSpec, chosen: Mapping[str, Any]) -> CharacterSpec:
    if "model" not in chosen:
        return spec
    return replace(
        spec, model=None if chosen["model"] == MANNEQUIN else chosen["model"], armature=None
    )


def _routed(spec: CharacterSpec, chosen: Mapping[str, Any]) -> CharacterSpec:
    if not chosen.keys() & {"start", "goal"}:
        return spec
    route = spec.random_route or RandomRoute(start=False, goal=False)
    ends: dict[str, Any] = {
        end: chosen[end] == RANDOM for end in ("start", "goal") if end in chosen
    }
    route = replace(route, **ends)
    spec = replace(spec, random_route=route if route.start or route.goal else None)
    if isinstance(start := chosen.get("start"), tuple):
        spec = replace(spec, shot=replace(spec.shot, position=start), has_position=True)
    if isinstance(goal := chosen.get("goal"), tuple):
        spec = replace(spec, shot=with_goal(spec.shot, goal))
    return spec


def _swept_name(style: str) -> str:
    """A table that blends clips cannot be read for its name without Blender."""
    try:
        return style_name(style)
    except InputError:
        return "style"
