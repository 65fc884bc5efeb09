import json
import math
import os
import re
from contextlib import suppress
from dataclasses import fields
from pathlib import Path

import pytest

from gaitsmith.core.beats import BEATS, Crouch, Jump, MoveTo, TurnTo, Wait, keys_of
from gaitsmith.core.errors import InputError
from gaitsmith.core.jobs.job import MOST_BEATS, MOST_CHARACTERS, Keying, Labels, SweepRange
from gaitsmith.core.jobs.reading import (
    character_readers,
    draft_from_table,
    job_from_table,
    job_readers,
    read_job,
    roles_of,
)
from gaitsmith.core.jobs.reference import reference_markdown
from gaitsmith.core.jobs.request import BakeRequest
from gaitsmith.core.rig.saved import mapping_text
from gaitsmith.core.shot import Pin, Shot
from gaitsmith.core.styles import load_style

ROOT = Path(__file__).parents[2]
STORED = ROOT / "tests/stored/jobs"
TYPED = """\
version = 1
scene = "rúa.blend"  # A comment
output = "out/shot.blend"
ground = ["Rúa"]
fps = 24

[[characters]]
armature = "Hero"
position = [0, 0, 0]
preset = "tired"
parameters = { walk_speed = 1.2 }
beats = [
  { do = "wait", seconds = 0.5 },
  { do = "move_to", to = [0, -8, 0], speed = 1.2 },
  { do = "turn_to", heading = 270 },
  { do = "crouch", amount = 1 },
  { do = "jump" },
]
"""


def table(character=None, **top):
    return {"version": 1, "output": "out.blend", "characters": [character or {}], **top}


def problems_of(job, folder):
    with pytest.raises(InputError) as caught:
        job_from_table(job, folder)
    return caught.value.problems


def typed(folder, data):
    (folder / "rúa.blend").touch()
    (folder / "job.toml").write_bytes(data)
    return read_job(folder / "job.toml")


def test_a_typed_job_reads_as_written(tmp_path):
    job = typed(tmp_path, TYPED.encode())
    (part,) = job.characters
    assert (job.scene, job.output) == (tmp_path / "rúa.blend", tmp_path / "out/shot.blend")
    assert (job.ground, job.fps, job.frames) == (("Rúa",), 24, None)
    assert (part.armature, part.has_position, part.has_heading) == ("Hero", True, False)
    beats = (Wait(0.5), MoveTo((0, -8, 0), speed=1.2), TurnTo(270), Crouch(1), Jump())
    assert part.shot == Shot(beats, preset="tired", parameters={"walk_speed": 1.2})


@pytest.mark.parametrize(
    "data",
    [
        TYPED.encode("utf-8-sig"),
        TYPED.encode("utf-16"),
        TYPED.encode("utf-16-be"),
        TYPED.replace("\n", "\r\n").encode(),
        TYPED.replace("rúa.blend", "ru\u0301a.blend").encode(),
        TYPED.replace('"out/shot.blend"', r"'out\shot.blend'").encode(),
        TYPED.replace("walk_speed", "walkSpeed").replace("move_to", "moveTo").encode(),
        TYPED.replace("do =", "Do =").replace("tired", "Tired").replace("fps", "FPS").encode(),
        TYPED.replace('["Rúa"]', '"Rúa"').encode(),
    ],
    ids=["bom", "utf-16", "utf-16-be", "crlf", "nfd", "backslash", "camel", "case", "one-ground"],
)
def test_a_job_as_people_save_it_is_the_same_job(tmp_path, data):
    assert typed(tmp_path, data) == typed(tmp_path, TYPED.encode())


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("a.json", "\n", "It is empty"),
        ("a.toml", "```toml\nfps = 1\n```", "Remove the lines of ```"),
        ("a.toml", "scene = \u201ca.blend\u201d", "curly quotes"),
        ("a.toml", "fps =\xa024", "no-break spaces"),
        ("a.toml", r'scene = "C:\Users\a.blend"', "not a backslash"),
        ("a.json", r'{"scene": "sets\street.blend"}', "not a backslash"),
        ("a.toml", "fps = 23,976", "decimal point"),
        ("a.json", '// A note\n{"fps": 1}', "// comments"),
        ("a.json", '{"fps": 1,\n}', "comma before a closing bracket"),
        ("a.toml", "# It\u2019s 'sets\\a' = 1,5\nfps = = 1", "line 2, column 7). Correct that"),
        ("a.toml", "[" * 100_000, "not valid TOML"),
        ("a.json", "[" * 100_000, "nests more than 16"),
        ("a.toml", "a." * 1_000_000 + "a = 1", "nests more than 16"),
        ("a.toml", "#" * 8_000_001, "over 8 MB"),
        ("a.toml", "[[hair]]\nobject = 0x" + "f" * 5000, "over 1,000 digits"),
    ],
    ids=range(15),
)
def test_a_slip_of_syntax_is_named(tmp_path, name, text, said):
    (tmp_path / name).write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=re.escape(said)):
        read_job(tmp_path / name)


def test_every_problem_is_listed_at_once_with_its_place(tmp_path):
    beats = [
        {"do": "move_too"},
        {"do": "move_to", "sped": 1},
        {"do": "crouch", "amount": 2},
        {"do": "wait", "seconds": math.nan},
        {"do": "turn_to"},
    ]
    character = {"beats": beats, "parameters": {"walk_sped": 1}, "preset": "tyred", "seed": 1.5}
    expected = [
        "character 1, beat 1: .*Did you mean 'move_to'",
        "character 1, beat 2: Unknown key 'sped'. Did you mean 'speed'",
        "character 1, beat 2: 'to' is missing",
        "character 1, beat 3, amount: 2 is out of range. Use 0 to 1",
        "character 1, beat 4, seconds: nan is not a finite number",
        "character 1, beat 5: turn_to has no target",
        "character 1, parameters: .*Did you mean 'walk_speed'",
        "character 1, preset: .*Did you mean 'tired'",
        "character 1, seed: Expected a whole number",
        "scene: The file .*gone.blend' does not exist",
        "Unknown key 'grund'. Did you mean 'ground'",
    ]
    problems = problems_of(table(character, scene="gone.blend", grund=[]), tmp_path)
    assert len(problems) == len(expected)
    for pattern, problem in zip(expected, problems, strict=True):
        assert re.match(pattern, problem), problem


@pytest.mark.parametrize(
    ("job", "said"),
    [
        ({"output": "a.blend", "characters": [{}]}, "'version' is missing"),
        ({"version": 1, "output": "a.blend"}, "nothing to bake"),
        (table(version=2, future=1), "Update Gaitsmith"),
        (table(output="a.obj"), "must end in .blend or .glb or .fbx"),
        (table(output="out\nshot.blend"), "write / and not a backslash"),
        (table(characters={"armature": "Hero"}), "double brackets"),
        (table(characters=[{"armature": "A"}] * 2), "'A' is already character 1"),
        (table(frames=[10, 1]), "before the first"),
        (table(fps="23,976"), "decimal point"),
        (table(fps=True), "Expected a number, not true"),
        (table(fps=10**400), "a huge number is out of range"),
        (table({"position": [0, 0]}), "three numbers"),
        (table({"heading": 1e6}), "heading"),
        (table({"seed": 1, "Seed": 2}), "given twice"),
        (table({"roles": {"thig.L": "Leg"}}), "Did you mean 'thigh.L'"),
        (table({"nla": "yes"}), "true or false"),
        (table({"keyframes": {"walk_speed": [[1, 99]]}}), "out of range"),
        (table({"pins": [{"step": 3}]}), "pin 1: 'at' is missing"),
        (table(frames=[1, 200_000]), "limit is 100,000"),
        (table({"beats": [{"do": "wait", "seconds": 7000}]}, fps=60), "limit is 100,000"),
        (table(characters=[{}] * 500, frames=[1, 5000]), "character-frames"),
        (table(characters=[{}] * (MOST_CHARACTERS + 1)), "limit is 1,000"),
        (table({"beats": [{"do": "jump"}] * (MOST_BEATS + 1)}), "limit is 20,000"),
    ],
)
def test_one_fault_gives_one_message(tmp_path, job, said):
    (problem,) = problems_of(job, tmp_path)
    assert said in problem


def test_a_flood_of_problems_is_cut_short(tmp_path):
    problems = problems_of(table({"beats": [{"do": "fly"}] * 5000}), tmp_path)
    assert len(problems) == 101
    assert "more problems" in problems[-1]


def test_a_draft_keeps_what_was_sound_and_doubts_what_was_misspelt(tmp_path):
    draft = draft_from_table(table(characters=[3, {"armature": "Hero", "positon": 1}]), tmp_path)
    assert draft.job.characters[1].armature == "Hero"
    assert draft.is_invalid("character 1", "armature")
    assert draft.is_invalid("character 2", "position")
    assert not draft.is_invalid("character 2", "armature")


def test_roles_need_no_quotes_round_their_dots(tmp_path):
    job = typed(tmp_path, (TYPED + 'roles = { thigh.L = "Leg", "toe.R" = "" }').encode())
    assert job.characters[0].roles == {"thigh.L": "Leg", "toe.R": ""}


def test_a_character_s_roles_go_over_its_mapping_file(tmp_path):
    (tmp_path / "map.toml").write_text(mapping_text({"head": "Skull", "hips": "Pelvis"}))
    job = job_from_table(table({"mapping": "map.toml", "roles": {"Head": "Top"}}), tmp_path)
    assert roles_of(job.characters[0]) == {"head": "Top", "hips": "Pelvis"}
    assert job.inputs() == [tmp_path / "map.toml"]


@pytest.mark.parametrize("link", [None, os.symlink, os.link])
def test_no_output_may_replace_an_input(tmp_path, link):
    (tmp_path / "set.blend").touch()
    if link:
        with suppress(OSError):
            link(tmp_path / "set.blend", tmp_path / "other.blend")
        if not (tmp_path / "other.blend").exists():
            pytest.skip("Windows makes symbolic links only with a privilege, and Wine makes none")
    output = "other.blend" if link else "sub/../set.blend"
    draft = draft_from_table(table(scene="set.blend", output=output), tmp_path)
    problems = BakeRequest(draft, tmp_path / "job.json", report=tmp_path / "job.json").problems()
    assert len(problems) == 2
    assert all("would replace an input" in problem for problem in problems)


@pytest.mark.parametrize(
    ("output", "said"),
    [
        ("dir.blend", "is a folder"),
        ("file/a.blend", "not a folder"),
        ("a" * 300 + ".glb", "longer"),
    ],
)
def test_an_output_that_cannot_be_written_is_found_before_baking(tmp_path, output, said):
    (tmp_path / "dir.blend").mkdir()
    (tmp_path / "file").touch()
    (problem,) = BakeRequest(
        draft_from_table(table(output=output), tmp_path), tmp_path / "j"
    ).problems()
    assert said in problem


def test_the_stored_job_and_style_of_version_1_still_open():
    job = read_job(STORED / "version-1.toml")
    (part,) = job.characters
    assert job == read_job(STORED / "version-1.json")
    assert (job.fps, job.frames, job.labels) == (30, (1, 600), Labels(("npz",)))
    assert job.sweep == {"seed": SweepRange(1, 3, 3), "arm_swing": (10, 20)}
    assert load_style(part.shot.preset) == {"walk_speed": 1.1, "step_width": None}
    assert part.keying == Keying(markers=True, nla=True, reduce_keys=True)
    assert part.shot.pins == (Pin(4, (0.1, -1.2, 0), 5),)
    assert part.shot.keyframes == {"arms": ((1, 0), (100, 0.5))}
    assert part.shot.beats[1] == MoveTo((0, -3, 0), speed=1.2)
    stored = json.loads((STORED / "version-1.json").read_text())["characters"][0]["beats"]
    assert [type(beat) for beat in part.shot.beats] == [BEATS[beat["do"]] for beat in stored]


def test_every_field_of_a_shot_is_a_key_and_every_key_is_documented():
    assert {entry.name for entry in fields(Shot)} <= character_readers().keys()
    manual = (ROOT / "docs/jobs.md").read_text()
    assert [key for key in (*job_readers(), *character_readers()) if f"`{key}`" not in manual] == []


def test_the_reference_page_is_up_to_date():
    page = (ROOT / "docs/parameters.md").read_text(encoding="utf-8")
    assert page == reference_markdown(), "gaitsmith parameters --markdown > docs/parameters.md"
    assert all(f"`{key}`" in page for kind in BEATS.values() for key in keys_of(kind))


@pytest.mark.parametrize("word", ["auto", "AUTO", " Auto "])
def test_auto_may_be_typed_in_any_case(tmp_path, word):
    job = job_from_table(table({"parameters": {"step_width": word}}), tmp_path)
    assert job.characters[0].shot.parameters == {"step_width": None}


def test_a_mapping_s_version_may_have_a_decimal_point(tmp_path):
    (tmp_path / "map.json").write_text('{"version": 1.0, "roles": {"head": "Skull"}}')
    job = job_from_table(table({"mapping": "map.json"}), tmp_path)
    assert roles_of(job.characters[0]) == {"head": "Skull"}
