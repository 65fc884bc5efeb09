"""Each option does what its help says, and what users type is read or refused."""

import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaitsmith.core.errors import InputError
from gaitsmith.core.hair.options import OPTIONS, HairOptions
from gaitsmith.core.hair.presets import load_preset, preset_names
from gaitsmith.core.hair.spec import ColliderSpec, hair_table, read_hair
from support.hair import colliders, ease, motion, seconds, solve, strand, track

TIME = seconds(1)
HANGING = strand(8)


def shapes(head, groom=HANGING, more=None, **options):
    """(frames, points, 3) from the root."""
    points = solve(groom, track(groom, head, **more or {}), **{"preroll": 0, **options})[:, 0]
    return points - points[:, :1]


def tilted(**options):
    return shapes(motion(TIME, 0, np.pi / 2 * ease(TIME, 0, 0.1)), **{"damping": 0.2, **options})


def shoved(**options):
    """How far the tip is from under the root, after a step of 0.2 m."""
    return np.abs(shapes(motion(TIME, x=0.2 * ease(TIME, 0.1, 0.25)), **options)[:, -1, 0])


def droop(**options):
    return -tilted(**options)[-1, -1, 2]


def level_droop(**options):
    return -shapes(motion(TIME), strand(8, direction=(1, 0, 0)), **options)[-1, -1, 2]


def blown(**options):
    fields = {"wind": np.ones((3, len(TIME), 1)) * [[[1]], [[0]], [[0]]]}
    return shapes(motion(TIME), more=fields, **{"gusts": 0, "preroll": 1, **options})[:, -1, 0]


def on_floor(**options):
    """A strand that lies on a floor, whose root then moves along it."""
    groom = strand(8, direction=(0, 0.95, -0.3))
    floor = colliders((motion(TIME, z=-0.14), 0, 0))
    head = motion(TIME, x=0.15 * ease(TIME, 0.1, 0.9))
    soft = {"keep_groom": 0, "local_stiffness": 0.6, "preroll": 0.5}
    return shapes(head, groom, {"colliders": floor}, **soft, **options)


def ringing(**options):
    return shoved(**{"damping": 0, "vsp_coeff": 0, "local_stiffness": 0, **options})[-10:].max()


def ripple(**options):
    """What is left of a quick shiver in a limp chain."""
    head = motion(TIME, x=0.003 * np.sin(30 * TIME) * np.less(TIME, 0.21))
    return 100 * whip(head, ftl_damping=1, **options)


def newton_error(**options):
    head = motion(TIME[:6], 0, 2.5 * ease(TIME[:6], 0, 0.12))
    loose = {"vsp_coeff": 0, "local_stiffness": 0.97}
    return np.abs(
        shapes(head, **loose, **options) - shapes(head, **loose, local_iterations=8)
    ).max()


def whip(head, **options):
    tips = shapes(head, local_stiffness=0, vsp_coeff=0, damping=0, **options)[:, -1]
    return np.abs(np.diff(tips[8:], 2, axis=0)).max()


def splitting(**options):
    """How far two neighbours of unequal length move apart in a shove."""
    groom = np.concatenate(
        [strand(8, 0.3), strand(8, 0.27) + np.array([[[0]], [[0.005]], [[0]]])], 2
    )
    head = motion(TIME, x=0.2 * ease(TIME, 0.05, 0.2))
    points = solve(groom, track(groom, head), preroll=0, vsp_coeff=0, **options)
    return np.abs(points[:, 0, -1, 0] - points[:, 1, -1, 0]).max()


# The first value gives more of the measure than the second.
EFFECTS = {
    "local_stiffness": (droop, 0.5, 0.97),
    "damping": (ringing, 0, 0.1),
    "vsp_coeff": (lambda **o: shoved(**o).max(), 0, 0.8),
    "friction": (lambda **o: -on_floor(**o)[-1, -1, 0], 0.8, 0),
    "thickness": (lambda **o: on_floor(**o)[-1, -1, 2] + 0.14, 0.03, 0.004),
    "keep_groom": (level_droop, 0, 1),
    "volume": (splitting, 0, 1),
    "wind": (lambda **o: blown(wind_fields=0, **o)[0], (2, 0, 0), (0.5, 0, 0)),
    "wind_fields": (lambda **o: blown(**o)[0], 2, 0.5),
    "gusts": (lambda **o: np.ptp(blown(**o)), 1, 0),
    "global_stiffness": (lambda **o: droop(global_range=1, **o), 0, 0.5),
    "global_range": (lambda **o: droop(global_stiffness=0.9, **o), 0, 0.7),
    "gravity": (lambda **o: tilted(**o)[-1, -1, 0] + 0.3, (9, 0, 0), (-9, 0, 0)),
    "ftl_damping": (lambda **o: whip(motion(TIME, x=0.05 * ease(TIME, 0.1, 0.15)), **o), 0, 1),
    "vsp_accel_threshold": (lambda **o: shoved(vsp_coeff=0, damping=0, **o).max(), 50, 0.5),
    "max_speed_factor": (lambda **o: shoved(vsp_coeff=0, **o).max(), 4, 0.02),
    "substeps": (ripple, 4, 1),
    "local_iterations": (newton_error, 1, 3),
    "preroll": (lambda **o: blown(**o)[0], 1, 0),
}


@pytest.mark.parametrize("name", OPTIONS)
def test_each_option_has_the_effect_that_its_help_states(name):
    measure, more, less = EFFECTS[name]
    assert measure(**{name: more}) > 1.3 * abs(measure(**{name: less})) + 1e-3


def test_full_carry_has_no_lag_and_full_hold_pins():
    assert shoved(vsp_coeff=1).max() < 1e-4
    assert droop(global_stiffness=1, global_range=1) < 1e-3
    assert droop(global_stiffness=1, global_range=0) == droop()


def test_the_speed_limit_does_not_engage_on_a_run():
    head = motion(TIME, 2, 0.5 * np.sin(9 * TIME), y=-5 * TIME, z=0.05 * np.sin(18 * TIME))
    assert shapes(head, strand(32)) == pytest.approx(
        shapes(head, strand(32), max_speed_factor=1000)
    )


def test_every_preset_differs():
    assert len({load_preset(name) for name in preset_names()}) == len(preset_names()) > 5


def test_a_table_in_any_spelling_reads_and_writes_back():
    spec = read_hair(
        {
            "Object": "Peinado ñ",
            "preset": "Long Straight",
            "localStiffness": 1,
            "VSP_COEFF": 0.5,
            "substeps": 2.0,
            "colliders": ["Hat", {"object": "Floor", "shape": "Plane"}],
            "guides": "All",
            "frames": [1, 20],
        }
    )
    assert spec.colliders == (ColliderSpec("Hat"), ColliderSpec("Floor", "plane"))
    assert spec.resolved() == load_preset("long_straight").changed(
        {"local_stiffness": 1, "vsp_coeff": 0.5, "substeps": 2}
    )
    assert read_hair(hair_table(spec)) == spec
    assert hair_table(read_hair({"armature": True})) == {"armature": True}


def test_every_problem_is_named_at_once():
    table = {
        "armature": "A",
        "local_stifness": 1,
        "damping": 2,
        "wind": [1],
        "preset": "curl",
        "guides": 5,
    }
    with pytest.raises(InputError) as caught:
        read_hair(table)
    assert len(caught.value.problems) == 5
    for words in (
        "'local_stiffness'?",
        "from 0 to 1",
        "three numbers",
        "'curly'?",
        "'object' only",
    ):
        assert words in str(caught.value)


def test_a_preset_file_is_read_beside_the_job_and_a_newer_one_is_refused(tmp_path):
    path = tmp_path / "Mío.toml"
    path.write_bytes(b"\xef\xbb\xbfVersion = 1\r\n[options]\r\nftlDamping = 0.25\r\n")
    table = {"object": "G", "preset": "Mío.toml"}
    assert read_hair(table, tmp_path).resolved() == HairOptions(ftl_damping=0.25)
    path.write_text("version = 2")
    with pytest.raises(InputError, match="newer Gaitsmith"):
        read_hair(table, tmp_path)


KEYS = (*OPTIONS, "armature", "chains", "preset", "colliders", "guides", "frames", "resets", "loop")
SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5)
VALUES = SCALARS | st.lists(SCALARS, max_size=3) | st.dictionaries(st.text(max_size=3), SCALARS)


@given(st.dictionaries(st.sampled_from(KEYS), VALUES, max_size=2))
def test_any_table_is_read_or_refused(table):
    try:
        spec = read_hair({"object": "G", **table})
    except InputError:
        return
    assert read_hair(hair_table(spec)) == spec


def test_the_manual_lists_every_option_as_it_is_declared():
    manual = (Path(__file__).parents[2] / "docs" / "hair.md").read_text(encoding="utf-8")
    for name, option in OPTIONS.items():
        row = next(line for line in manual.splitlines() if line.startswith(f"| `{name}` |"))
        _, label, default, _, effect = row.strip("| ").split(" | ")
        assert (label, effect) == (option.label, option.help)
        assert json.loads(default) == pytest.approx(option.default)
