import json
import os
import sys

import pytest

from gaitsmith.addon.commands.cli import run
from gaitsmith.addon.commands.console import Progress
from gaitsmith.core.parameters import PARAMETERS
from support.jobs import command, write

NO_BPY = "import sys; sys.modules['bpy'] = None; from gaitsmith.__main__ import main; main()"
WITHOUT_BLENDER = [sys.executable, "-c", NO_BPY]


def test_parameters_are_listed_as_json_without_blender():
    done = command("parameters", "--json", program=WITHOUT_BLENDER)
    listed = json.loads(done.stdout)
    assert (done.returncode, len(listed)) == (0, 119)
    assert {name: entry["default"] for name, entry in listed.items()} == {
        name: entry.default for name, entry in PARAMETERS.items()
    }


@pytest.mark.parametrize("name", ["bake", "batch"])
def test_a_missing_blender_is_named_with_the_remedy(tmp_path, name):
    done = command(name, write(tmp_path / "job.json"), program=WITHOUT_BLENDER)
    assert done.returncode == 1
    assert "pip install bpy" in done.stderr
    assert "Traceback" not in done.stderr


def test_a_missing_system_library_is_named_with_the_remedy(tmp_path):
    said = "libXi.so.6: cannot open shared object file: No such file or directory"
    (tmp_path / "bpy.py").write_text(f"raise ImportError({said!r})")
    path = os.pathsep.join([str(tmp_path), os.environ.get("PYTHONPATH", "")])
    done = command("bake", write(tmp_path / "job.json"), env=os.environ | {"PYTHONPATH": path})
    assert done.returncode == 1
    assert "libXi.so.6" in done.stderr
    assert "apt-get install" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["bak"], "Did you mean 'bake'"),
        (["bake", "missing.toml"], "missing.toml"),
        (["inspect", "hero.obj"], "must end in"),
        (["batch", "a.toml", "--shard", "0/4"], "from 1 to N"),
        (["batch", "a.toml", "--workers", "0"], "from 1 to"),
        (["batch", "a.toml", "--timeout", "nan"], "above 0"),
        (["batch", "a.json", "--summary", "a.json"], "would replace an input"),
        ([], "usage"),
    ],
)
def test_a_bad_command_line_exits_2_with_the_cause(arguments, said, capfd, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert run(arguments) == 2
    assert said in capfd.readouterr().err


def test_the_plain_reference_holds_every_parameter(capfd):
    assert run(["parameters"]) == 0
    shown = capfd.readouterr().out
    assert all(f"  {name}: default" in shown for name in PARAMETERS)


@pytest.mark.skipif(not hasattr(os, "openpty"), reason="needs a terminal")
def test_long_work_shows_a_bar_on_a_terminal():
    screen, terminal = os.openpty()
    with os.fdopen(terminal, "w") as stream, Progress(stream) as progress:
        progress("Solving", 1, 4)
        assert b"Solving [#####               ] 1/4" in os.read(screen, 200)
    os.close(screen)


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere, paths are always Unicode")
def test_a_path_that_the_locale_cannot_spell_is_named_with_the_remedy(tmp_path):
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    job = write(tmp_path / "job.json", output="é.blend")
    done = command("bake", job, program=WITHOUT_BLENDER, env=ascii_only, encoding="utf-8")
    assert (done.returncode, "'é.blend' cannot be a path" in done.stderr) == (2, True)
