"""The files that an export writes."""

from collections.abc import Sequence
from pathlib import Path

from .description import database_path, description_path
from .players import player_paths
from .spec import ClipSet


def files_of(path: Path, clips: ClipSet, names: Sequence[str], player: str | None) -> list[Path]:
    """`player` is the engine to write one for. Raises InputError if that cannot be done."""
    database = [database_path(path)] if clips.takes(names) else []
    players = player_paths(path, [clips.clips[name] for name in names], player) if player else []
    return [path, description_path(path), *database, *players]
