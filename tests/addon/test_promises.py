"""What a release offered keeps working. The records and scripts were made with that release."""

import json
import runpy
from pathlib import Path

import pytest

from support.surface import breaks, surface

STORED = Path(__file__).parents[1] / "stored"


def stored(pattern):
    return pytest.mark.parametrize("path", sorted(STORED.glob(pattern)), ids=lambda path: path.name)


@stored("surface-*.json")
def test_every_released_name_argument_default_and_stored_number_lasts(path):
    assert breaks(json.loads(path.read_text("utf-8")), surface()) == []


@stored("scripts/*.py")
def test_a_script_written_for_a_release_runs(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(path))


@pytest.mark.parametrize(
    ("what", "old", "harmless", "harmful"),
    [
        ("solve order", ["a", "b"], ["a", "b", "c"], ["a", "c", "b"]),
        ("solve required", ["a", "b"], ["a"], ["a", "b", "c"]),
        ("speed range", [0, 5], [-1, 9], [0, 4]),
        ("do = jump", 5, 5, 6),
    ],
)
def test_the_surface_may_grow_but_not_shrink(what, old, harmless, harmful):
    assert not breaks({what: old}, {what: harmless, "new": True})
    assert breaks({what: old}, {what: harmful})
    assert breaks({what: old}, {})
