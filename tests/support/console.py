"""Running a command in a Windows console of its own, and reading what the console shows."""

import ctypes
import json
import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path


def in_console(line, **options):
    """The finished command, with the screen's text, less its line breaks, as `stdout`."""
    with tempfile.TemporaryDirectory() as folder:
        result = Path(folder) / "result.json"
        host = [sys.executable, __file__, result, *map(str, line)]
        flags = subprocess.CREATE_NO_WINDOW
        subprocess.run(host, creationflags=flags, timeout=600, check=True, **options)
        return subprocess.CompletedProcess(line, *json.loads(result.read_bytes()))


def _host(result, *line):
    import msvcrt

    keys, screen = (os.open(name, os.O_RDWR) for name in ("CONIN$", "CONOUT$"))
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl+C is for the command.
    status = subprocess.call(line, stdin=keys, stdout=screen, stderr=screen)
    text, count = ctypes.create_unicode_buffer(20_000), ctypes.c_ulong()
    handle = ctypes.c_void_p(msvcrt.get_osfhandle(screen))
    read = ctypes.windll.kernel32.ReadConsoleOutputCharacterW
    assert read(handle, text, len(text) - 1, 0, ctypes.byref(count))
    Path(result).write_text(json.dumps([status, text[: count.value].rstrip()]), "ascii")


if __name__ == "__main__":
    _host(*sys.argv[1:])
