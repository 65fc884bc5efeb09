"""Clip-set files, and the command's refusals that need no Blender."""

import json
import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaitsmith.addon.commands.cli import run
from gaitsmith.core.clips.reading import BUILT_IN, DEFAULT_SET, chosen, read_set, with_speeds
from gaitsmith.core.clips.spec import KINDS, ClipSpec, GaitSpec
from gaitsmith.core.errors import InputError

TEXT = DEFAULT_SET.read_text(encoding="utf-8")


def read(tmp_path, text, name="set.toml", encoding="utf-8"):
    (tmp_path / name).write_bytes(text.encode(encoding))
    return read_set(tmp_path / name)


def test_a_set_reads_the_same_however_it_was_saved(tmp_path):
    shouted = TEXT.replace("do = ", "Do = ").replace('"move"', '"Move"').replace('"run"', '"RUN"')
    assert read(tmp_path, shouted.replace("\n", "\r\n"), encoding="utf-8-sig") == read_set()
    assert read(tmp_path, json.dumps(tomllib.loads(TEXT)), "set.json", "utf-16") == read_set()


def test_a_set_of_the_first_version_keeps_its_meaning():
    clips = read_set(Path(__file__).parents[1] / "stored" / "clips-1.toml")
    assert (clips.fps, clips.root_motion, clips.style.preset) == (60, False, "heavy")
    assert clips.gaits == {"trot": GaitSpec(2.5, run=True, crouch=0.2)}
    assert clips.clips["trot_left"] == ClipSpec("move", "trot", 90, 2.0)
    built_in = (spec for path in BUILT_IN.values() for spec in read_set(path).clips.values())
    assert len({spec.do for spec in clips.clips.values()}) == 10
    assert {spec.do for spec in built_in} == set(KINDS)


def test_every_problem_is_listed_with_its_place(tmp_path):
    text = """version = 1
        fps = 2
        gaits.walk = { sped = 1 }
        clips.a = { do = "move", gait = "wlak" }
        clips.b = { do = "turn" }
        clips.c = { do = "stand", angle = 90 }
        clips.C = { do = "stand" }
        clips."d:e" = { do = "stand" }
    """
    with pytest.raises(InputError) as refusal:
        read(tmp_path, text)
    wanted = ["fps: 2 is out", "'speed'?", "a, gait", "'angle' is missing", "key 'angle'", "twice"]
    for problem, words in zip(refusal.value.problems, [*wanted, "Engines refuse"], strict=True):
        assert words in problem


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("version = 2\nnews = 1", "newer Gaitsmith"),
        ("version = 1\n[clips]", "no clips"),
        ("version = 1\n[[clips]]\ndo = 'stand'", "single brackets"),
        ("version = 1\n" + "".join(f"clips.c{n}.do = 'stand'\n" for n in range(501)), "over 500"),
    ],
    ids=["newer", "empty", "list", "huge"],
)
def test_refusals_name_their_cause(tmp_path, text, words):
    with pytest.raises(InputError, match=words):
        read(tmp_path, text)


def test_speeds_and_choices_go_by_name():
    clips = with_speeds(read_set(), [("Walk", 1.1), ("run_backward", 2)])
    assert (clips.gaits["walk"].speed, clips.clips["run_backward"].speed) == (1.1, 2)
    assert chosen(clips, ["JUMP_*", "idle"]) == ["idle", "jump_start", "jump_air", "jump_land"]


_WORDS = st.sampled_from([*KINDS, *sum(KINDS.values(), ()), "do", "walk", "run", ""])
_VALUES = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | _WORDS,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(_WORDS, inner, max_size=4),
)


@given(gaits=_VALUES, clips=_VALUES, version=st.just(1) | _VALUES)
def test_any_document_gives_a_set_or_a_refusal(tmp_path_factory, gaits, clips, version):
    text = json.dumps({"version": version, "gaits": gaits, "clips": clips})
    try:
        found = read(tmp_path_factory.getbasetemp(), text, "any.json").clips
    except InputError as error:
        found = error.problems
    assert found


def test_the_command_lists_all_that_is_wrong_and_writes_nothing(tmp_path, capfd):
    options = ["--engine", "unrael", "--speed", "walk=1,5,sprint=6", "--only", "idel"]
    assert run(["clips", str(tmp_path / "a.fbx"), "--out", str(tmp_path / "a.obj"), *options]) == 2
    said = capfd.readouterr().err
    for words in ("does not exist", "must end in", "'unreal'?", "'1,5' is no", "sprint", "'idle'?"):
        assert words in said
    assert not list(tmp_path.iterdir())


def test_the_command_never_writes_over_its_model(tmp_path, capfd):
    (model := tmp_path / "hero.glb").write_bytes(b"mine")
    assert run(["clips", str(model), "--out", str(model)]) == 2
    assert "would replace an input" in capfd.readouterr().err


def test_the_printed_set_is_the_built_in_one(tmp_path, capfd):
    assert run(["clips", "--print-set"]) == 0
    assert read(tmp_path, capfd.readouterr().out) == read_set()
