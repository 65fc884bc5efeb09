"""Writing files whole or not at all."""

import os
import re
import secrets
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_PARTIAL = re.compile(r"\.(.+)\.[0-9a-f]{8}\.partial@?")
"""Blender adds the @ while it saves."""


class Outputs:
    """Files that take their real names together, and only once all of them are complete."""

    def __init__(self, scratch: Path) -> None:
        self._scratch = scratch
        self._drafts: dict[Path, Path] = {}
        self._partials: dict[Path, Path] = {}

    def beside(self, path: Path) -> Path:
        """Where to write `path` for now: a hidden file in its folder, with another suffix."""
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f".{path.name}.{secrets.token_hex(4)}.partial")
        return self._partials.setdefault(path, partial)

    def named(self, path: Path) -> Path:
        """Where to write `path` for now, for writers that go by the suffix: in another folder."""
        folder = Path(tempfile.mkdtemp(dir=self._scratch))
        return self._drafts.setdefault(path, folder / (path.stem + path.suffix.lower()))

    def _commit(self) -> None:
        for path, draft in self._drafts.items():
            shutil.move(draft, self.beside(path))
        for partial in self._partials.values():
            with partial.open("r+b") as file:
                os.fsync(file.fileno())
        for path, partial in self._partials.items():
            partial.replace(path)

    def _discard(self) -> None:
        for partial in self._partials.values():
            for leftover in (partial, partial.with_name(f"{partial.name}@")):
                with suppress(OSError):
                    leftover.unlink()


@contextmanager
def writing() -> Iterator[Outputs]:
    """Outputs that are put in place if the block ends well, and leave no trace otherwise."""
    with tempfile.TemporaryDirectory(prefix="gaitsmith-") as scratch:
        outputs = Outputs(Path(scratch))
        try:
            yield outputs
            outputs._commit()
        finally:
            outputs._discard()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary path of the same name, whose file becomes `path` if the block ends well."""
    with writing() as outputs:
        yield outputs.named(Path(path))


def remove_partials(paths: Iterable[Path]) -> None:
    """Clear away what a killed process left while it was writing these files."""
    folders: dict[Path, set[str]] = {}
    for path in paths:
        folders.setdefault(path.parent, set()).add(path.name)
    for folder, names in folders.items():
        with suppress(OSError):
            for file in folder.iterdir():
                if (match := _PARTIAL.fullmatch(file.name)) and match[1] in names:
                    file.unlink(missing_ok=True)
