"""Where the sidebar may save: never over the open file, what it reads, or another kind of file."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import bpy

from ....core.documents import PRESETS, read_document
from ....core.errors import InputError
from ....core.jobs.paths import output_problems
from ..settings.clip_field import read_clip_field
from ..translations import rpt_

MAPPING, STYLE, CLIP_SET = ("roles",), ("parameters",), ("clips",)
JOB = ("output", "characters", "crowds", "hair")
"""Top-level keys that tell each kind of document. Only a style has `parameters` alone."""
_KINDS = (JOB, CLIP_SET, MAPPING, STYLE)


def typed_path(typed: str, suffixes: Collection[str] = (), default: str = "") -> Path:
    """A path from a file browser or a script. It gets `default` unless it has one of `suffixes`."""
    path = Path(bpy.path.abspath(typed)).absolute()
    if not typed or path.is_dir():
        raise InputError(rpt_("Give the file a name."))
    return path if path.suffix.lower() in suffixes else path.with_name(path.name + default)


@contextmanager
def saving(paths: Sequence[Path], kind: tuple[str, ...] | None = None) -> Iterator[None]:
    """Check outputs before the block writes them, and turn a failure into a message.

    A document of some `kind` replaces only one of that kind: a job or a mapping that was loaded
    earlier is an input too, though the .blend does not record its path.
    """
    if problems := output_problems(paths, _inputs()):
        raise InputError(*problems)
    try:
        for path in paths:
            if kind and path.exists() and path.stat().st_size and _kind_of(path) != kind:
                text = rpt_("'{path}' is another kind of file. Choose another name.")
                raise InputError(text.format(path=path))
        yield
    except OSError as error:
        if error.strerror is None:  # One of ours, which names its cause and remedy.
            raise InputError(str(error)) from None
        text = rpt_("Cannot change '{path}': {reason}. Check the folder's permissions.")
        raise InputError(text.format(path=paths[0], reason=error.strerror)) from None


def _inputs() -> list[Path]:
    """The .blend, its libraries, pictures and caches, its clips and clip sets, and our presets."""
    typed = [bpy.data.filepath, *bpy.utils.blend_paths(absolute=True)]
    typed += [
        bpy.path.abspath(obj.gaitsmith_clips.set_file.strip(), library=obj.library)
        for obj in bpy.data.objects
        if obj.is_property_set("gaitsmith_clips")
    ]
    typed += [
        read_clip_field(item.play, "clip")
        for obj in bpy.data.objects
        if obj.is_property_set("gaitsmith")
        for item in obj.gaitsmith.beats
        if item.do == "play" and item.play.clip_file
    ]
    return [*map(Path, filter(None, typed)), *PRESETS.rglob("*.toml")]


def _kind_of(path: Path) -> tuple[str, ...] | None:
    try:
        names = {name.strip().casefold() for name in read_document(path)}
    except InputError:
        return None
    return next((kind for kind in _KINDS if names.intersection(kind)), None)
