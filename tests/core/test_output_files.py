"""Outputs on every system: their names, files that must not be replaced, and rollback."""

import itertools
import os
import stat
import sys
from pathlib import Path, PurePosixPath

import pytest

from gaitsmith.core.jobs.filenames import name_warnings, windows_name_problem
from gaitsmith.core.jobs.paths import output_problems
from gaitsmith.core.jobs.saving import remove_partials, replacing, writing
from gaitsmith.farm.plan import BatchOptions, plan
from support.jobs import write

on_windows = pytest.mark.skipif(sys.platform != "win32", reason="a rule of Windows")
FORBIDDEN = [
    *(f"take{sign}1.blend" for sign in '<>:"|?*'),
    "what?/a.blend",
    "nul.blend",
    "Con .labels.npz",
    "aux/a.blend",
    "COM1.glb",
    "lpt³.fbx",
    "takes./a.blend",
    "takes /a.blend",
]


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def write_all(folder, names):
    with writing() as outputs:
        for name in names:
            outputs.beside(folder / name).write_text("new")


@pytest.mark.parametrize("name", FORBIDDEN)
def test_a_name_that_windows_forbids_is_refused_there_and_warned_of_elsewhere(tmp_path, name):
    path = tmp_path / name
    assert "Windows" in windows_name_problem(PurePosixPath(name))
    if sys.platform == "win32":
        assert "cannot be written: Windows" in output_problems([path], [])[0]
    else:
        assert output_problems([path], []) == []
        assert name in name_warnings([tmp_path / "a.blend", path], tmp_path)[0]


@pytest.mark.parametrize("name", ["null.blend", "com10.glb", "a.con.fbx", "é 歩き's [1] #&%.blend"])
def test_an_unusual_name_that_windows_allows_is_written(tmp_path, name):
    assert (
        output_problems([tmp_path / name], []) == name_warnings([tmp_path / name], tmp_path) == []
    )
    write_all(tmp_path, [name])
    assert contents(tmp_path) == {name: "new"}


@pytest.mark.parametrize(
    "names", [("a.json", "A.JSON"), ("Out/a.json", "out/a.json"), ("\xe9.json", "E\u0301.json")]
)
def test_outputs_that_differ_only_in_case_or_composition_are_refused(tmp_path, names):
    (problem,) = output_problems([tmp_path / name for name in names], [])
    assert "one file where case is ignored" in problem


def test_a_read_only_output_is_refused_and_never_replaced(tmp_path):
    (path := tmp_path / "a.png").write_text("old")
    path.chmod(stat.S_IREAD)
    assert "is read-only. Make it writable" in output_problems([path], [])[0]
    with pytest.raises(PermissionError, match="read-only"), replacing(path):
        pytest.fail("The work began.")
    with pytest.raises(PermissionError, match="read-only"):
        write_all(tmp_path, ["b.json", "a.png"])
    assert contents(tmp_path) == {"a.png": "old"}


@pytest.mark.parametrize("failure", [KeyboardInterrupt(), OSError(28, "No space left on device")])
def test_a_failure_at_any_rename_leaves_every_file_as_it_was(tmp_path, monkeypatch, failure):
    old, replace = dict.fromkeys("acd", "old"), os.replace
    for name in old:
        (tmp_path / name).write_text("old")
    for sound in itertools.count():
        done = []

        def failing(source, target, sound=sound, done=done):
            if len(done) == sound and not str(source).endswith(".old"):
                raise failure
            done.append(replace(source, target))

        monkeypatch.setattr(os, "replace", failing)
        try:
            write_all(tmp_path, "abcd")
        except type(failure):
            assert contents(tmp_path) == old
        else:
            break
    assert sound >= 4
    assert contents(tmp_path) == dict.fromkeys("abcd", "new")


def test_a_file_that_a_killed_process_had_moved_aside_is_put_back(tmp_path):
    for name, text in {".a.0123abcd.old": "old", ".b.0123abcd.old": "old", "b": "new"}.items():
        (tmp_path / name).write_text(text)
    remove_partials([tmp_path / "a", tmp_path / "b"])
    assert contents(tmp_path) == {"a": "old", "b": "new"}


@on_windows
@pytest.mark.parametrize("held", ["b", "d"])
def test_an_output_that_is_open_elsewhere_is_refused_or_rolls_the_others_back(tmp_path, held):
    old = dict.fromkeys("abd", "old")
    for name in old:
        (tmp_path / name).write_text("old")
    with (tmp_path / held).open():
        (problem,) = output_problems([tmp_path / name for name in "abcd"], [])
        assert "open in another program" in problem
        with pytest.raises(OSError, match=f"{held}' cannot be written.*open in another program"):
            write_all(tmp_path, "acbd")
    assert contents(tmp_path) == old


@on_windows
def test_a_path_too_long_for_windows_is_refused_or_written(tmp_path):
    path = Path(tmp_path, "a" * 150, "b" * 150)
    if problems := output_problems([path], []):
        assert "long paths" in problems[0]
    else:
        write_all(path.parent, [path.name])
        assert path.read_text() == "new"


def test_takes_of_a_batch_that_differ_only_in_case_are_refused(tmp_path):
    names = {"a": "Out/Walk.blend", "b": "out/walk.BLEND", "c": "out/walk2.blend"}
    work = plan(
        [write(tmp_path / f"{n}.json", output=out) for n, out in names.items()], BatchOptions()
    )
    assert [Path(task.source).stem for task in work.tasks] == ["a", "c"]
    assert "already written by a.json" in work.refused[0].messages[0]
