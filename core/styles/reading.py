"""Reads a style from its name, its file or its text."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, TypeAlias

from ..documents import PRESETS, parse_document, read_document, version_problems
from ..errors import InputError, suggest
from ..parameters import check_controls, check_parameters, number_problem
from .record import StyleData, blended
from .stride import ENTRIES, STRIDE_GAITS, Stride, read_stride
from .tables import folded_table

VERSION = 2
"""Version 1 holds parameters alone."""
DEFAULT = "default"
"""The style that changes nothing."""
FILE_SUFFIXES = (".toml", ".json")
CLIP_SUFFIXES = (".bvh", ".fbx", ".glb", ".gltf", ".blend")
ACTION = "action:"
"""Before a name, it makes that an action of the open file."""
MOST_BLENDED = 8
MOST_STRIDES = 16
_DEEPEST_BLEND = 3
_KEYS = ("version", "name", "credit", "blend", "parameters", "controls", "gait", "strides")

ClipFitter: TypeAlias = Callable[[Path | str], StyleData]
"""Is given a clip's file, or the name of an action."""
FileReader: TypeAlias = Callable[[Path], dict[str, Any]]


@cache
def style_names() -> tuple[str, ...]:
    """The built-in styles, without the default."""
    return tuple(sorted(path.stem for path in (PRESETS / "styles").glob("*.toml")))


def is_style_text(style: str | Path) -> bool:
    """Whether it is what a style file holds, and not a name or a path."""
    return isinstance(style, str) and ("\n" in style.strip() or style[:1] + style[-1:] == "{}")


def style_name(style: str) -> str:
    """What to call a style in a report or a menu: never its path or its whole text."""
    if is_style_text(style):
        return read_style_data(style).name or "style"
    is_file = style.casefold().endswith(FILE_SUFFIXES + CLIP_SUFFIXES)
    return Path(style).stem if is_file else style.removeprefix(ACTION)


def load_style(style: str | Path) -> dict[str, float | None]:
    """The parameters that a style changes."""
    return dict(read_style_data(style).parameters)


def read_style_data(style: str | Path, fit: ClipFitter | None = None) -> StyleData:
    """A built-in style, a style file, its text, or with `fit` a clip."""
    if fit is None and is_style_text(style) and (known := _self_contained(str(style))):
        return known
    return _Reader(fit or _refuse_clip, read_document).style(style, Path(), 0)


def check_style(style: str | Path) -> list[Path]:
    """Raise InputError for a style that is not sound, or return the files and clips that it reads.

    A clip is taken on trust, as only Blender can open it.
    """
    if is_style_text(style) and _self_contained(str(style)):
        return []
    paths: list[Path] = []

    def note_file(path: Path) -> dict[str, Any]:
        paths.append(path)
        return read_document(path)

    def note_clip(clip: Path | str) -> StyleData:
        if isinstance(clip, Path):
            if not clip.is_file():
                raise InputError(f"There is no clip {clip}. Check the path.")
            paths.append(clip)
        return StyleData()

    _Reader(note_clip, note_file).style(style, Path(), 0)
    return paths


def _refuse_clip(clip: Path | str) -> StyleData:
    source = clip.name if isinstance(clip, Path) else f"FILE --action {clip}"
    raise InputError(
        f"{Path(clip).name} is a clip, which only Blender can read. Make a style file of it first: "
        f"gaitsmith style {source} --out {Path(clip).stem}.toml"
    )


@lru_cache(maxsize=32)
def _self_contained(text: str) -> StyleData | None:
    """A text that names no other style, and so can be kept."""
    document = parse_document(text, "The style")
    if any(key.strip().casefold() == "blend" for key in document):
        return None
    return _Reader(_refuse_clip, read_document).document(document, "The style", Path(), 0)


@cache
def _built_in(name: str) -> StyleData:
    path = PRESETS / "styles" / f"{name}.toml"
    return _Reader(_refuse_clip, read_document).style(path, Path(), 0)


class _Reader:
    def __init__(self, fit: ClipFitter, read: FileReader) -> None:
        self._fit, self._read = fit, read

    def style(self, style: str | Path, folder: Path, depth: int) -> StyleData:
        if is_style_text(style):
            return self.document(
                parse_document(str(style), "The style"), "The style", folder, depth
            )
        name = str(style).strip().casefold()
        if name.startswith(ACTION):
            return self._fit(str(style).strip()[len(ACTION) :])
        if name == DEFAULT:
            return StyleData()
        if name in style_names():
            return _built_in(name)
        path = folder / style
        if name.endswith(CLIP_SUFFIXES):
            return self._fit(path)
        if name.endswith(FILE_SUFFIXES):
            read = self.document(self._read(path), f"Style {path.name}", path.parent, depth)
            return replace(read, name=read.name or path.stem)
        choices = suggest(name, (DEFAULT, *style_names()))
        raise InputError(
            f"There is no style '{name[:80]}'. {choices} The path of a style file or a clip works."
        )

    def document(self, document: dict[str, Any], title: str, folder: Path, depth: int) -> StyleData:
        table = {key.strip().casefold(): item for key, item in document.items()}
        problems: list[str] = []

        @contextmanager
        def noting_problems() -> Iterator[None]:
            try:
                yield
            except InputError as error:
                problems.extend(error.problems)

        if table.get("version") != 1:
            problems += version_problems(table.get("version"), VERSION)
        style = StyleData()
        with noting_problems():
            folded_table("a style", document, _KEYS)
        with noting_problems():
            style = self._blend(table.get("blend", {}), folder, depth)
        with noting_problems():
            own = check_parameters(table.get("parameters", {}))
            style = replace(style, parameters={**style.parameters, **own})
        with noting_problems():
            if "gait" in table:
                style = replace(style, profile=style.profile.changed(table["gait"]))
        with noting_problems():
            style = style.with_controls(check_controls(table.get("controls", {})))
        with noting_problems():
            style = replace(style, strides=_strides(table.get("strides", []), style))
        with noting_problems():
            texts = {key: table.get(key, getattr(style, key)) for key in ("name", "credit")}
            if not all(isinstance(text, str) for text in texts.values()):
                raise InputError("its name and credit must be text. Put them in quotes.")
            style = replace(style, **texts)
        if problems:
            raise InputError(*(f"{title}: {problem}" for problem in problems))
        return style

    def _blend(self, weights: Any, folder: Path, depth: int) -> StyleData:
        if not isinstance(weights, dict) or len(weights) > MOST_BLENDED:
            raise InputError(f"Give blend as up to {MOST_BLENDED} weights, as {{ tired = 0.5 }}.")
        if weights and depth >= _DEEPEST_BLEND:
            raise InputError(
                f"blends nest over {_DEEPEST_BLEND} deep, or a style blends itself. Name the "
                "innermost styles directly."
            )
        for name, weight in weights.items():
            if isinstance(weight, dict):
                raise InputError(f"a file's name in blend has a dot. Put '{name[:80]}…' in quotes.")
            if problem := number_problem(f"The weight of {name[:80]}", weight, 0, 100):
                raise InputError(problem)
        return blended([(self.style(name, folder, depth + 1), w) for name, w in weights.items()])


def _strides(tables: Any, under: StyleData) -> tuple[tuple[Stride, float], ...]:
    """A style's own strides, and those of what it blends for the gaits that they leave."""
    if not isinstance(tables, list):
        raise InputError("strides is not a list of tables. Start each with [[strides]].")
    own = []
    for given in tables[: MOST_STRIDES + 1]:
        table = folded_table("a stride", given, ("gait", "weight", *ENTRIES))
        if problem := number_problem("A stride's weight", table.get("weight", 1), 0, 1):
            raise InputError(problem)
        own.append((read_stride(table), float(table.get("weight", 1))))
    totals = {gait: sum(w for stride, w in own if stride.gait == gait) for gait in STRIDE_GAITS}
    strides = [(stride, weight / max(totals[stride.gait], 1)) for stride, weight in own]
    strides += [(stride, weight * (1 - totals[stride.gait])) for stride, weight in under.strides]
    if len(tables) + len(under.strides) > MOST_STRIDES:
        raise InputError(f"it holds over {MOST_STRIDES} strides. Blend fewer styles.")
    return tuple(part for part in strides if part[1] > 0)
