"""Make the Python environment for one version of the bpy wheel, and print its folder.

    python3 scripts/environment.py [4.2|4.5|5.2]

It holds the project's dependencies and never the project, so all checkouts can share it. This
file runs on any Python 3, as its first job is to find the right one.
"""

import ast
import ctypes
import importlib.util
import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
CACHE = Path(os.environ.get("GAITSMITH_CACHE") or Path.home() / ".cache" / "gaitsmith").absolute()
WINDOWS = os.name == "nt"
EXE = ".exe" if WINDOWS else ""
PYTHONS = {"4.2": "3.11", "4.5": "3.11", "5.2": "3.13"}
LIBRARIES = {
    "libGL.so.1": "libgl1",
    "libICE.so.6": "libice6",
    "libSM.so.6": "libsm6",
    "libX11.so.6": "libx11-6",
    "libXext.so.6": "libxext6",
    "libXfixes.so.3": "libxfixes3",
    "libXi.so.6": "libxi6",
    "libXrender.so.1": "libxrender1",
    "libXt.so.6": "libxt6",
    "libXxf86vm.so.1": "libxxf86vm1",
    "libgomp.so.1": "libgomp1",
    "libxkbcommon.so.0": "libxkbcommon0",
    "libEGL.so.1": "libegl1",
    "libEGL_mesa.so.0": "libegl-mesa0 libgl1-mesa-dri",
}
"""What the wheel loads on Linux, and the Debian packages. The last two are for previews."""
_READ_EXTRA = (
    "import sys, tomllib; project = tomllib.load(open(sys.argv[1], 'rb'))['project'];"
    "print(*project['optional-dependencies']['dev'], sep='\\n')"
)


def run(*command):
    """Whether a command succeeds. Standard output is kept for this script's answer."""
    return subprocess.call([str(part) for part in command], stdout=sys.stderr) == 0


def missing_libraries():
    missing = []
    for name in LIBRARIES if sys.platform == "linux" else ():
        try:
            ctypes.CDLL(name)
        except OSError:
            missing.append(name)
    return missing


def require_libraries():
    """Install them where that needs no password, as in a container; otherwise say how to."""
    missing = missing_libraries()
    packages = " ".join(LIBRARIES[name] for name in missing)
    if missing and os.geteuid() == 0 and shutil.which("apt-get"):
        run("apt-get", "update", "-q")
        run("env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "install", "-qy", *packages.split())
        missing = missing_libraries()
    if missing:
        sys.exit(
            f"Blender needs these system libraries: {', '.join(missing)}.\n"
            f"On Debian or Ubuntu, run: sudo apt-get install {packages}"
        )


def find_python(version):
    """An interpreter of that version that can make environments."""
    name, home = f"python{version}", Path.home()
    pyenv = Path(os.environ.get("PYENV_ROOT", home / ".pyenv"))
    candidates = [
        *(Path(folder) / (name + EXE) for folder in os.get_exec_path()),
        *pyenv.glob(f"versions/{version}.*/bin/{name}"),
        *home.glob(f".local/share/uv/python/cpython-{version}.*/bin/{name}"),
    ]
    if "{}.{}".format(*sys.version_info) == version:
        candidates.insert(0, Path(sys.executable))
    if WINDOWS and shutil.which("py"):  # The launcher knows every Python that is installed.
        ask = ["py", f"-{version}", "-c", "import sys; print(ascii(sys.executable))"]
        answer = subprocess.run(ask, capture_output=True, text=True, check=False)
        candidates += [] if answer.returncode else [Path(ast.literal_eval(answer.stdout))]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    for path in filter(os.path.exists, candidates):
        if subprocess.call([str(path), "-c", "import ensurepip, venv"], **quiet) == 0:
            return path
    native = (
        f"winget install Python.Python.{version}"
        if WINDOWS
        else f"sudo apt-get install {name}-venv"
    )
    sys.exit(
        f"This bpy wheel needs Python {version} with its venv module, and none was found.\n"
        f"Install it with `uv python install {version}`, `pyenv install {version}` or "
        f"`{native}`, then try again."
    )


def program(folder, name):
    """A program of the environment in a folder."""
    return folder / ("Scripts" if WINDOWS else "bin") / (name + EXE)


def require_bpy():
    """Unless this Python has bpy, run the present script again in an environment that has."""
    if not importlib.util.find_spec("bpy"):
        folder = prepare("5.2" if sys.version_info[:2] == (3, 13) else "4.5")
        if Path(sys.prefix).resolve() == folder.resolve():
            sys.exit(f"{folder} has lost its bpy. Delete that folder, and try again.")
        sys.exit(subprocess.call([str(program(folder, "python")), *sys.argv]))


def prepare(bpy):
    require_libraries()
    folder = CACHE / f"bpy-{bpy}"
    python, stamp = program(folder, "python"), folder / "requirements.txt"
    if not (python.exists() and program(folder, "pip").exists()):
        base = find_python(PYTHONS[bpy])
        if not run(base, "-m", "venv", "--clear", folder):
            sys.exit(f"{folder} could not be made. Set GAITSMITH_CACHE to a folder you can write.")
    read = [str(python), "-c", _READ_EXTRA, str(ROOT / "pyproject.toml")]
    wanted = f"bpy=={bpy}.*\n" + subprocess.check_output(read, text=True)
    if not stamp.exists() or stamp.read_text() != wanted:
        print(f"Installing bpy {bpy} and the tools (about 1 GB) in {folder}", file=sys.stderr)
        if not run(python, "-m", "pip", "install", "--quiet", *wanted.splitlines()):
            sys.exit(
                f"pip could not install them on this {platform.machine()} machine: see above. "
                "It needs the network, and on Linux bpy exists for x86-64 only."
            )
        stamp.write_text(wanted)
    return folder


if __name__ == "__main__":
    chosen = sys.argv[1] if len(sys.argv) > 1 else "4.5"
    if chosen not in PYTHONS:
        sys.exit(f"There is no set-up for bpy {chosen}. Choose from: {', '.join(PYTHONS)}.")
    print(prepare(chosen))
