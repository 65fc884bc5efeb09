"""What users install: the zip, the wheel, and the set-up's own messages."""

import os
import subprocess
import sys
import sysconfig
import tomllib
import venv
import zipfile
from pathlib import Path

import pytest

import environment
from checkout import ROOT
from extension import build_zip

JOB = """
version = 1
output = "walk.blend"
[[characters]]
preset = "tired"
beats = [{ do = "move_to", to = [0, -1, 0] }]
"""
FOLDERS = ("addon", "core", "farm", "models", "presets")


def run(*command, cwd):
    """Without the path entry by which the other tests see the checkout."""
    clean = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(
        command, cwd=cwd, env=clean, capture_output=True, text=True, timeout=300, check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def sources():
    files = (path for folder in FOLDERS for path in (ROOT / folder).rglob("*") if path.is_file())
    return {path.relative_to(ROOT).as_posix() for path in files if path.suffix != ".pyc"}


@pytest.fixture
def repository(tmp_path):
    """The working tree, committed in a repository of its own."""
    folder = tmp_path / "some-clone"
    run("git", "init", "-q", folder, cwd=tmp_path)
    git = ("git", "--git-dir", folder / ".git", "--work-tree")
    author = ("-c", "user.name=Test", "-c", "user.email=test@example.invalid")
    run(*git, ROOT, "add", ".", cwd=ROOT)
    run(*git, ROOT, *author, "commit", "-qm", "Snapshot", cwd=ROOT)
    run(*git, folder, "checkout", "-q", "--", ".", cwd=folder)
    return folder


def test_the_zip_and_the_wheel_have_one_version():
    manifest = tomllib.loads((ROOT / "blender_manifest.toml").read_text())
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert manifest["version"] == project["version"]


def test_a_missing_python_is_named_with_the_remedy():
    with pytest.raises(SystemExit, match=r"needs Python 3\.99(.|\n)*uv python install 3\.99"):
        environment.find_python("3.99")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux wheels need system libraries")
def test_a_missing_library_is_named_with_the_remedy(monkeypatch):
    monkeypatch.setattr(environment, "LIBRARIES", {"libabsent.so.1": "libabsent1"})
    monkeypatch.setenv("PATH", "")
    with pytest.raises(SystemExit, match=r"libabsent\.so\.1(.|\n)*apt-get install libabsent1"):
        environment.require_libraries()


@pytest.mark.slow
def test_the_zip_is_valid_and_holds_the_product_alone(tmp_path):
    with zipfile.ZipFile(build_zip(tmp_path)) as archive:
        names = {name for name in archive.namelist() if not name.endswith("/")}
    beside = {"__init__.py", "__main__.py", "blender_manifest.toml", "LICENSE", "README.md"}
    assert names == sources() | beside


@pytest.mark.slow
@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_install_bakes_outside_the_checkout(repository, tmp_path, origin):
    # The pip that comes with Python 3.11 takes a named URL only if it has a host.
    requirement = f"gaitsmith[blender] @ git+file://localhost{repository}"
    if origin == "wheel":
        run(sys.executable, "-m", "build", "--outdir", tmp_path, cwd=repository)
        requirement = f"{next(tmp_path.glob('*.whl'))}[blender]"
    home = tmp_path / "venv"
    venv.create(home, symlinks=True)
    site = Path(sysconfig.get_path("purelib", "venv", {"base": home}))
    # Borrow bpy, NumPy and pip rather than fetch a gigabyte again.
    (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    python = home / "bin" / "python"
    run(python, "-m", "pip", "install", requirement, cwd=tmp_path)
    assert not [name for name in sources() if not (site / "gaitsmith" / name).is_file()]
    probe = "import sys, gaitsmith.core as core; print(core.__file__, 'bpy' in sys.modules)"
    assert run(python, "-c", probe, cwd=tmp_path) == f"{site}/gaitsmith/core/__init__.py False\n"
    (tmp_path / "job.toml").write_text(JOB)
    run(home / "bin" / "gaitsmith", "bake", "job.toml", cwd=tmp_path)
    assert (tmp_path / "walk.blend").stat().st_size > 100_000
