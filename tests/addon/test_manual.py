"""The manual names every operator, command and key, its links work, and its script runs."""

import re

import bpy
import pytest

from checkout import ROOT
from gaitsmith.addon.commands.cli import COMMANDS
from gaitsmith.core.hair import spec
from gaitsmith.core.hair.options import OPTIONS
from gaitsmith.core.jobs.crowds import crowd_readers
from support.directing import hips

BLENDERS_OWN = {"rna_type", "check_existing", "filter_glob"}


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def quoted(text):
    return set(re.findall(r"`(\w+)[` ]", text))


def test_every_operator_is_listed_with_its_arguments_or_as_private():
    public, private = page("operators.md").split("## Private operators")
    rows = [line.split("|") for line in public.splitlines() if line.startswith("| `")]
    listed = {name: quoted(row[2]) for row in rows for name in quoted(row[1])}
    operators = {name: getattr(bpy.ops.gaitsmith, name) for name in dir(bpy.ops.gaitsmith)}
    internal = {name for name, operator in operators.items() if "INTERNAL" in operator.bl_options}
    assert quoted(private) == internal
    assert listed == {
        name: set(operator.get_rna_type().properties.keys()) - BLENDERS_OWN
        for name, operator in operators.items()
        if name not in internal
    }


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("jobs.md", [command for command, summary in COMMANDS.items() if summary]),
        ("hair.md", [*spec._READERS, *OPTIONS]),
        ("crowds.md", crowd_readers()),
    ],
)
def test_every_command_and_key_has_a_row(name, words):
    cells = [line.split("|")[1] for line in page(name).splitlines() if line.startswith("| `")]
    assert not set(words) - quoted("".join(cells))


def test_every_link_to_a_heading_finds_it():
    broken = []
    for path in (ROOT / "README.md", *(ROOT / "docs").glob("*.md")):
        for target, anchor in re.findall(r"\]\(([\w/.]*)#([^)]+)\)", path.read_text("utf-8")):
            text = (path.parent / (target or path.name)).read_text("utf-8").lower()
            titles = [
                re.sub(r"[^\w -]", "", it) for it in re.findall(r"^#+ (.*)", text, re.MULTILINE)
            ]
            if anchor not in [title.replace(" ", "-") for title in titles]:
                broken.append(f"{path.name}: {target}#{anchor}")
    assert not broken


def test_the_script_on_the_operators_page_walks_to_its_mark():
    exec(re.search(r"```python\n(.*?)```", page("operators.md"), re.DOTALL)[1], {})
    assert hips(bpy.context.object, 200)[:2] == pytest.approx((2, -4), abs=0.06)
