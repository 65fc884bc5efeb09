"""Run benchmarks, each in its own process: `python bench [NAME ...]`.

The exit status is 1 if one fails or a figure falls short of its target.
"""

import argparse
import os
import platform
import runpy
import subprocess
import sys
import tempfile
import traceback
from pathlib import Path

FOLDER = Path(__file__).resolve().parent
sys.path += [str(FOLDER.parent / "scripts"), str(FOLDER.parent / "tests")]

import checkout  # noqa: E402

SHORT = 3


def benchmarks() -> list[str]:
    return sorted(p.stem for p in FOLDER.glob("[!_]*.py") if p.stem != "harness")


def measure(name: str) -> int:
    """Print one file's figures, keeping Blender's own output out of the table."""
    table = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    status = 0
    try:
        for figure in runpy.run_path(str(FOLDER / f"{name}.py"))["figures"]():
            print(f"  {figure}", file=table)
            status = status if figure.holds else SHORT
    except Exception:  # noqa: BLE001 - reported here, as the process cannot end in the usual way
        traceback.print_exc()
        return 1
    return status


def launch(name: str) -> bool:
    print(name, flush=True)
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        status = subprocess.call([sys.executable, str(FOLDER), "--inside", name], stderr=log)
        if status not in (0, SHORT):
            log.seek(0)
            print(f"  FAILED with status {status}\n{log.read()[-4000:]}", flush=True)
    return status == 0


def main() -> int:
    parser = argparse.ArgumentParser(prog="bench", description=__doc__)
    parser.add_argument("names", nargs="*", help=f"from: {', '.join(benchmarks())}")
    parser.add_argument("--inside", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if unknown := set(options.names) - set(benchmarks()):
        parser.error(f"no {', '.join(sorted(unknown))}; choose from {', '.join(benchmarks())}")
    checkout.expose()
    if options.inside:
        checkout.leave(measure(options.inside))
    print(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores")
    short = [name for name in options.names or benchmarks() if not launch(name)]
    print(f"Short or failed: {', '.join(short)}" if short else "Every target holds.")
    return int(bool(short))


if __name__ == "__main__":
    sys.exit(main())
