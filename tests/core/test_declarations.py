"""Parameters, styles and the checks that derive from their declarations."""

import re
from pathlib import Path

import pytest

from gaitsmith import core
from gaitsmith.core import Follow, InputError, Jump, MoveTo, Shot, Wait, solve
from gaitsmith.core.parameters import PARAMETERS, check_parameters
from gaitsmith.core.styles import load_style, style_names, style_text
from support.motion import ADULT

API = (Path(__file__).parents[2] / "docs" / "api.md").read_text(encoding="utf-8")


def test_defaults_and_styles_lie_within_the_ranges():
    defaults = {name: entry.default for name, entry in PARAMETERS.items()}
    assert check_parameters(defaults) == defaults
    speeds = {name: check_parameters(load_style(name))["walk_speed"] for name in style_names()}
    assert speeds.items() > {"athletic": 1.3, "heavy": 0.9, "sneaky": 0.7, "tired": 0.8}.items()


def test_names_are_taken_in_any_letter_case():
    assert check_parameters({"walkSpeed": 1, "RUN_LEAN": 5}) == {"walk_speed": 1, "run_lean": 5}
    assert load_style(" Tired") == load_style("tired")


def test_a_saved_style_reads_back_and_a_newer_one_is_refused(tmp_path):
    path, values = tmp_path / "mine.toml", {"step_width": None, "arm_swing": 21.5}
    path.write_text(style_text(values))
    assert load_style(path) == values
    path.write_text(style_text(values).replace("version = 1", "version = 3"))
    with pytest.raises(InputError, match="newer Gaitsmith"):
        load_style(path)


def test_every_problem_of_a_shot_is_listed_at_once():
    beats = [Wait(-1), MoveTo((0, float("nan"), 0)), Follow(), Jump(height=True)]
    shot = Shot(
        beats, preset="tird", parameters={"walk_sped": 1, "gravity": 0}, controls={"lean": 2}
    )
    with pytest.raises(InputError) as refusal:
        solve(ADULT, shot)
    wanted = [
        "'walk_speed'?",
        "gravity is 0",
        "lean is 2",
        "'tired'?",
        *(f"Beat {n}" for n in "1234"),
    ]
    for problem, text in zip(refusal.value.problems, wanted, strict=True):
        assert text in problem


def test_a_start_with_no_ground_under_it_is_refused():
    with pytest.raises(InputError, match="no ground under the start"):
        solve(ADULT, Shot(position=(0, 0, 9)))


def test_the_api_page_names_all_that_is_public():
    assert [name for name in core.__all__ if not re.search(rf"`{name}\b", API)] == []


@pytest.mark.parametrize(
    ("example", "printed"),
    zip(
        re.findall(r"```python\n(.*?)```", API, re.DOTALL),
        ["liftoff", "touch", "a walk at", "liftoff"],
        strict=True,
    ),
    ids=["shot", "cast", "clips", "live"],
)
def test_the_api_page_s_examples_run(example, printed, capsys):
    exec(example, {})
    assert printed in capsys.readouterr().out
