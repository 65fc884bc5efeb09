import copy
import json
import math
import tomllib
from dataclasses import MISSING, fields
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gaitsmith.core.beats import BEATS, keys_of
from gaitsmith.core.checks import check_beat, check_shot
from gaitsmith.core.errors import InputError
from gaitsmith.core.hair.spec import read_hair
from gaitsmith.core.jobs.job import (
    MOST_SEED,
    CharacterSpec,
    FollowCamera,
    Job,
    Keying,
    Labels,
    RandomRoute,
    SweepChoice,
    SweepRange,
)
from gaitsmith.core.jobs.reading import draft_from_table, job_from_table, read_draft, read_job
from gaitsmith.core.jobs.request import BakeRequest
from gaitsmith.core.jobs.saving import remove_partials, replacing, writing
from gaitsmith.core.jobs.sweep import takes
from gaitsmith.core.jobs.writing import job_to_table, write_job
from gaitsmith.core.parameters import CONTROLS, PARAMETERS
from gaitsmith.core.shot import Pin, Shot
from gaitsmith.core.styles import style_names
from gaitsmith.core.toml import toml_text

STORED = Path(__file__).parents[1] / "stored/jobs"
SOUND = json.loads((STORED / "version-1.json").read_text())

letters = st.characters(min_codepoint=32, codec="utf-8")
names = st.text(letters, min_size=1, max_size=8).filter(str.strip)
points = st.tuples(*[st.floats(-1e3, 1e3)] * 3)
styles = st.sampled_from([*style_names(), str(STORED / "style-1.toml")])
controls = st.dictionaries(st.sampled_from(list(CONTROLS)), st.floats(-1, 1), max_size=2)
settings_of = st.sampled_from(list(PARAMETERS.values())).flatmap(
    lambda p: st.tuples(st.just(p.name), st.just(p.default) | st.floats(p.low, p.high))
)
parameters = st.lists(settings_of | st.just(("step_width", None)), max_size=9).map(dict)


def values_of(key):
    return {
        "number": st.floats(key.low, min(key.high, key.low + 100)),
        "integer": st.integers(int(key.low), int(key.high)),
        "flag": st.booleans(),
        "point": points,
        "offset": points.map(lambda point: point[:2]),
        "points": st.lists(points, min_size=2, max_size=3).map(tuple),
        "object": names,
        "text": names,
        "clip": st.sampled_from(["Wave", "Saludo ñ"]),
        "choice": st.sampled_from(key.choices or [""]),
        "style": styles,
        "parameters": parameters,
        "controls": controls,
    }[key.kind]


def beats_of(kind):
    keys = {name: values_of(key) for name, key in keys_of(kind).items()}
    needed = [f.name for f in fields(kind) if f.default is f.default_factory is MISSING]
    tables = st.fixed_dictionaries({name: keys.pop(name) for name in needed}, optional=keys)
    return tables.map(lambda table: kind(**table))


beats = st.lists(st.one_of(*map(beats_of, BEATS.values())), max_size=5).map(
    lambda some: tuple(beat for beat in some if not check_beat(beat))
)
shots = st.builds(
    Shot,
    beats=beats,
    position=points,
    heading=st.floats(-720, 720),
    preset=st.none() | styles,
    parameters=parameters,
    controls=controls,
    keyframes=st.sampled_from([{}, {"walk_speed": ((1.0, 1.0), (20.5, 1.5))}]),
    seed=st.integers(0, MOST_SEED),
    in_stride=st.booleans(),
    body_scale=st.none() | st.floats(0.1, 10),
    speed_scale=st.booleans(),
    pins=st.lists(st.builds(Pin, st.integers(0, 99), points), max_size=1).map(tuple),
    touchable=st.lists(names, max_size=2).map(tuple),
)
parts = st.builds(
    CharacterSpec,
    shot=shots,
    armature=st.none() | names,
    roles=st.dictionaries(st.sampled_from(["hips", "thigh.L", "spine.0"]), names | st.just("")),
    legs=st.sampled_from([None, "ik", "fk"]),
    height=st.none() | st.floats(1, 2),
    random_route=st.sampled_from([None, RandomRoute(), RandomRoute(False, length=(1.0, 2.0))]),
    keying=st.builds(Keying, st.booleans(), st.booleans(), st.booleans()),
)
jobs = st.builds(
    Job,
    output=st.just(STORED / "out/é x.glb"),
    characters=st.tuples(parts),
    ground=st.none() | st.tuples(names),
    fps=st.none() | st.floats(1, 60),
    frames=st.none() | st.just((0, 99)),
    hair=st.sampled_from([(), (read_hair({"object": "Groom", "local_stiffness": 0.9}),)]),
    labels=st.sampled_from(
        [None, Labels(), Labels(("csv",), "Camera"), Labels(("coco",), images="scene", every=3)]
    ),
    camera=st.sampled_from([None, FollowCamera(), FollowCamera(-90, resolution=(64, 32))]),
    sweep=st.sampled_from(
        [
            {},
            {"seed": (4, 2), "pace": SweepRange(0, 1), "arms": SweepRange(0, 1, 3)},
            {
                "height": SweepChoice((1.0, 2.0)),
                "start": ((0.0, 1.0, 2.0), "random"),
                "model": ("mannequin",),
            },
        ]
    ),
)
anything = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=6) | st.dates()
    | st.sampled_from([10**400, "\0", "\ud800.json", "~x/a.toml", "a" * 300 + ".toml", "{x}.glb"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner),
    max_leaves=4,
)  # fmt: skip


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("jobs")


@given(job=jobs)
def test_a_job_that_is_written_reads_back_the_same(folder, job):
    for name in ("job.toml", "job.json"):
        write_job(job, folder / name)
        assert read_job(folder / name) == job


def test_a_start_left_to_the_model_stays_so(tmp_path):
    job = Job(
        tmp_path / "a.blend", (CharacterSpec(has_position=False), CharacterSpec(has_heading=False))
    )
    assert job_to_table(job, tmp_path)["characters"] == [{"heading": 0}, {"position": [0, 0, 0]}]


leaves = st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(max_size=60)
nested = st.recursive(leaves, lambda inner: st.lists(inner) | st.dictionaries(names, inner))


@given(st.dictionaries(st.text(max_size=4), nested, max_size=4))
def test_written_toml_is_read_back_by_the_standard_library(table):
    assert tomllib.loads(toml_text(table)) == table


def slots(value):
    keys = value if isinstance(value, dict) else range(len(value))
    for key in keys:
        yield value, key
        if isinstance(value[key], dict | list):
            yield from slots(value[key])


def assert_sound_or_refused(read):
    try:
        draft = read()
        problems = BakeRequest(draft, STORED / "job.json").problems()
    except InputError as error:
        problems = error.problems
        assert problems
    assert all(problem.endswith((".", "?")) for problem in problems), problems
    if not problems:
        for take, _ in takes(draft.job):
            assert [check_shot(part.shot) for part in take.characters] == [[]] * len(
                take.characters
            )


@settings(max_examples=300)
@given(st.data())
def test_any_value_anywhere_gives_a_sound_job_or_a_refusal(data):
    table = copy.deepcopy(SOUND)
    table |= {"scene": None, "ground": None, "hair": [{"armature": True, "preset": "default"}]}
    table["characters"][0] |= dict.fromkeys(("model", "mapping", "roles", "legs", "touchable"))
    for _ in range(data.draw(st.integers(1, 2))):
        spots = list(slots(table))
        owner, key = spots[data.draw(st.integers(0, len(spots) - 1))]
        owner[key] = data.draw(anything)
    assert_sound_or_refused(lambda: draft_from_table(table, STORED))


@settings(max_examples=150)
@given(name=st.sampled_from(["version-1.toml", "version-1.json"]), data=st.data())
def test_any_damage_to_a_file_gives_a_sound_job_or_a_refusal(folder, name, data):
    text = (STORED / name).read_bytes().replace(b"style-1.toml", b"tired")
    at, cut = data.draw(st.integers(0, len(text))), data.draw(st.integers(0, 6))
    (folder / name).write_bytes(text[:at] + data.draw(st.binary(max_size=3)) + text[at + cut :])
    assert_sound_or_refused(lambda: read_draft(folder / name))


def swept(folder, sweep, output="out.blend"):
    table = {"version": 1, "output": output, "characters": [{}, {}], "sweep": sweep}
    return [take for take, _ in takes(job_from_table(table, folder))]


def test_a_sweep_makes_every_combination_under_its_own_name(tmp_path):
    sweep = {"seed": [7, 8], "walkSpeed": {"from": 0.8, "to": 1.4, "steps": 3}, "preset": ["tired"]}
    made = swept(tmp_path, sweep, "{preset}/{seed}_{walk_speed}.glb")
    names = [take.output.relative_to(tmp_path).as_posix() for take in made]
    assert names == [f"tired/{seed}_{speed}.glb" for seed in (7, 8) for speed in (0.8, 1.1, 1.4)]
    assert made[4].characters[0].shot == Shot(
        preset="tired", parameters={"walk_speed": 1.1}, seed=8
    )
    assert len({part.shot.seed for take in made for part in take.characters}) == 4


def test_takes_are_numbered_where_the_output_does_not_tell_them_apart(tmp_path):
    made = swept(tmp_path, {"seed": [1], "pace": [0, 1]}, "s{seed}.blend")
    assert [take.output.name for take in made] == ["s1_0001.blend", "s1_0002.blend"]
    assert made[1].characters[1].shot.controls == {"pace": 1}


def test_random_values_fill_their_range_and_stay_when_the_sweep_grows(tmp_path):
    def speeds(last):
        drawn = {"from": 1, "to": 1.5, "random": True}
        made = swept(tmp_path, {"seed": {"from": 1, "to": last}, "walk_speed": drawn})
        return [take.characters[0].shot.parameters["walk_speed"] for take in made]

    assert speeds(100)[:10] == speeds(10)
    assert 1 <= min(speeds(100)) < 1.05 < 1.45 < max(speeds(100)) <= 1.5


@pytest.mark.parametrize(
    ("sweep", "output", "said"),
    [
        ({"seed": [1]}, "{sead}.glb", "Did you mean 'seed'"),
        ({"seed": [1, 1]}, "a.glb", "none twice"),
        ({"seed": {"from": 0, "to": 10**9}}, "a.glb", "limit is 100,000"),
        ({"walk_speed": {"from": 1, "to": 2}}, "a.glb", "either 'steps' or random"),
        ({"walk_speed": [math.inf]}, "a.glb", "not a finite number"),
    ],
)
def test_a_bad_sweep_is_refused(tmp_path, sweep, output, said):
    with pytest.raises(InputError, match=said):
        swept(tmp_path, sweep, output)


def test_files_written_together_appear_together_or_not_at_all(tmp_path):
    def write(fail):
        with writing() as outputs:
            outputs.beside(tmp_path / "a.blend").write_text("new")
            outputs.named(tmp_path / "b.png").write_text("new")
            assert [path.name for path in tmp_path.glob("[!.]*")] == ["a.blend"]
            if fail:
                raise KeyboardInterrupt

    (tmp_path / "a.blend").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write(fail=True)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"a.blend": "old"}
    write(fail=False)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["new", "new"]


def test_only_the_partial_files_of_the_named_outputs_are_cleared(tmp_path):
    with replacing(tmp_path / "a.glb") as draft:
        draft.touch()
    for name in (".a.glb.0123abcd.partial", ".b.glb.0123abcd.partial", ".a.glb.partial"):
        (tmp_path / name).touch()
    remove_partials([tmp_path / "a.glb"])
    left = {path.name for path in tmp_path.iterdir()}
    assert left == {"a.glb", ".b.glb.0123abcd.partial", ".a.glb.partial"}
