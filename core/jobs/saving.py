"""Writing files whole or not at all."""

import os
import re
import secrets
import shutil
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

_TEMPORARY = re.compile(r"\.(.+)\.[0-9a-f]{8}\.(partial@?|old)")
"""A file being written, or the one that it replaces. Blender adds the @ while it saves."""
_RETRY_SECONDS = (0.01, 0.05, 0.2, 0.5) if sys.platform == "win32" else ()
"""On Windows, virus scanners and indexers hold a new file open for a moment."""
_SHARING_VIOLATION = 32
_READ_ONLY = "it is read-only. Make it writable, or choose another path"
_IN_USE = "it is open in another program. Close it there, or choose another path"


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
        _check_writable(path)  # Now, as a render can take hours.
        if path not in self._drafts:
            folder = Path(tempfile.mkdtemp(dir=self._scratch))
            self._drafts[path] = folder / (path.stem + path.suffix.lower())
        return self._drafts[path]

    def _commit(self) -> None:
        for path, draft in self._drafts.items():
            shutil.move(draft, self.beside(path))
        for path, partial in self._partials.items():
            _check_writable(path)
            with partial.open("r+b") as file:
                os.fsync(file.fileno())
        with ExitStack() as rollback:
            for count, (path, partial) in enumerate(self._partials.items(), 1):
                # Nothing can fail after the last file, so it replaces its old one in one step.
                if count < len(self._partials):
                    rollback.callback(_restore, path, partial, os.path.lexists(path))
                    if os.path.lexists(path):
                        _rename(path, partial.with_suffix(".old"), path)
                _rename(partial, path, path)
            rollback.pop_all()
        for partial in self._partials.values():
            with suppress(OSError):
                partial.with_suffix(".old").unlink()

    def _discard(self) -> None:
        for partial in self._partials.values():
            for leftover in (partial, partial.with_name(f"{partial.name}@")):
                with suppress(OSError):
                    leftover.unlink()


def replacement_problem(path: Path) -> str | None:
    """Why a file that exists cannot be replaced, as a clause and then the remedy."""
    if _is_read_only(path):
        return _READ_ONLY
    if sys.platform == "win32" and path.is_file():
        try:
            # This changes nothing, but needs the same access as replacing the file does.
            _rename(path, path, path)
        except OSError as error:
            return _reason(error.__cause__)
    return None


def _is_read_only(path: Path) -> bool:
    """The mode is read too, because root has access to any file."""
    return path.is_file() and not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK))


def _check_writable(path: Path) -> None:
    if _is_read_only(path):
        raise PermissionError(f"'{path}' cannot be written: {_READ_ONLY}.")
    if path.is_dir():
        raise IsADirectoryError(f"'{path}' cannot be written: it is a folder. Choose another path.")


def _rename(source: Path, target: Path, output: Path) -> None:
    """Errors name the `output`, since the user does not know the temporary names."""
    for pause in _RETRY_SECONDS:
        with suppress(OSError):
            source.replace(target)
            return
        time.sleep(pause)
    try:
        source.replace(target)
    except OSError as error:
        raise type(error)(f"'{output}' cannot be written: {_reason(error)}.") from error


def _reason(error: BaseException | None) -> str:
    # Replacing an open file is reported as "access denied", and moving one as a sharing violation.
    if sys.platform == "win32" and isinstance(error, PermissionError):
        if error.winerror == _SHARING_VIOLATION:
            return _IN_USE
        return f"access is denied, as when {_IN_USE}"
    return f"{getattr(error, 'strerror', error)}. Choose another path"


def _restore(path: Path, partial: Path, existed: bool) -> None:
    """Undo as much of the replacement of one file as has happened."""
    if os.path.lexists(old := partial.with_suffix(".old")):
        try:
            _rename(old, path, path)
        except OSError as error:
            raise OSError(f"{error} Its earlier contents are in '{old}'.") from error
    elif not existed and not partial.exists():
        path.unlink(missing_ok=True)


@contextmanager
def writing() -> Iterator[Outputs]:
    """Outputs that are put in place if the block ends well, and leave no trace otherwise."""
    with tempfile.TemporaryDirectory(prefix="gaitsmith-", ignore_cleanup_errors=True) as scratch:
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
    """Clear away what a killed process left while writing these files, and put back old ones."""
    folders: dict[Path, set[str]] = {}
    for path in paths:
        folders.setdefault(path.parent, set()).add(path.name)
    for folder, names in folders.items():
        with suppress(OSError):
            for file in folder.iterdir():
                if not (match := _TEMPORARY.fullmatch(file.name)) or match[1] not in names:
                    continue
                if match[2] == "old" and not os.path.lexists(folder / match[1]):
                    file.replace(folder / match[1])
                else:
                    file.unlink(missing_ok=True)
