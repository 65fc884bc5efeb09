"""The names that an engine's importer leaves clips with."""

import pytest

from gaitsmith.core.engines import ENGINES


@pytest.mark.parametrize(
    ("loops", "imported"),
    [
        ({"walk": True, "turn_90": False}, ["walk", "turn_90"]),
        ({"walk_cycle": True, "loop": False, "recycle": False}, ["walk_cycle", "loop", "recycle"]),
        ({"spin_Cycle_2": False, "a$loop b": False}, ["spin_2", "a b"]),
        ({"walk_1.5": True, "100%": False}, ["walk_1_5", "100_"]),
        ({"spin": False, "spin_loop": False}, ["spin", "spin_loop"]),
        ({"a.b": True, "a_b": True}, ["a_b", "a_b2"]),
    ],
)
def test_only_godot_renames_clips(loops, imported):
    assert list(ENGINES["godot"].imported_names(loops).values()) == imported
    for name in ENGINES.keys() - {"godot"}:
        assert list(ENGINES[name].imported_names(loops).values()) == list(loops)
