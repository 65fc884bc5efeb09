"""Starts the `blender` on PATH in a virtual screen, with a script from tests/blender/window."""

import json
import os
import struct
import subprocess
from pathlib import Path

from PIL import Image

import checkout

SCRIPTS = checkout.ROOT / "tests" / "blender" / "window"


def run_window(script, folder, names=(), size=(900, 600), timeout=600):
    """How each of the script's scenes ended ("" if well), and all that Blender printed."""
    width, height = size
    paths = [str(SCRIPTS), str(SCRIPTS.parents[1]), str(checkout.expose())]
    command = [
        *("xvfb-run", "-a", "-s", f"-screen 0 {width}x{height}x24 -nocursor -fbdir {folder}"),
        *("timeout", str(timeout), "blender", "--factory-startup", "--enable-event-simulate"),
        *("--window-geometry", "0", "0", str(width), str(height)),
        *("--python-expr", f"import sys; sys.path[:0] = {paths!r}"),
        *("--python-exit-code", "1", "--python", str(SCRIPTS / script), "--", *names),
    ]
    environment = os.environ | {
        "GAITSMITH_WINDOW": str(folder),
        "BLENDER_USER_RESOURCES": str(folder / "user"),
    }
    done = subprocess.run(
        command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False
    )
    results = folder / "results.json"
    ended = json.loads(results.read_text()) if results.exists() else {}
    return ended, done.stdout.decode(errors="replace")


def read_screen(path: Path) -> Image.Image:
    """An X window dump of 32-bit pixels."""
    data = path.read_bytes()
    header = struct.unpack(">25I", data[:100])
    start, size, stride = header[0] + 12 * header[19], (header[4], header[5]), header[12]
    return Image.frombytes("RGB", size, data[start:], "raw", "BGRX", stride)
