"""`[[crowds]]` tables."""

import pytest

from gaitsmith.core import InputError
from gaitsmith.core.crowd.spec import Crowd
from gaitsmith.core.jobs.reading import job_from_table, read_job
from gaitsmith.core.jobs.sweep import takes
from gaitsmith.core.jobs.writing import write_job


def job_of(folder, crowd, **top):
    return job_from_table({"version": 1, "output": "out.blend", "crowds": [crowd], **top}, folder)


@pytest.mark.parametrize("suffix", [".toml", ".json"])
def test_every_key_is_read_and_written_back(tmp_path, suffix):
    (tmp_path / "ann.glb").write_bytes(b"glTF")
    (tmp_path / "slow.toml").write_text("version = 1")
    manner = {"count": 5, "seed": 2, "speed": 1.1, "variety": 0.1, "pauses": 0, "keep": "left"}
    table = manner | {
        "name": "Guests", "armatures": "Bob", "models": ["ann.glb"], "changeStorey": 1,
        "area": [[0, 0, 0], [4, 5, 0]], "entrances": ["Door", [1, 2, 0]], "exits": "Gate",
        "presets": ["tired", "slow.toml"], "give_way": False, "reroll": [2, 2], "leave_out": [5],
    }  # fmt: skip
    job = job_of(tmp_path, table)
    presets = ("tired", str(tmp_path / "slow.toml"))
    assert job.crowds[0].crowd == Crowd(**manner, change_storey=1, presets=presets)
    assert {path.name for path in job.inputs()} == {"ann.glb", "slow.toml"}
    write_job(job, tmp_path / f"job{suffix}")
    assert read_job(tmp_path / f"job{suffix}") == job


@pytest.mark.parametrize(
    ("crowd", "cause"),
    [
        ({}, "'count' is missing"),
        (7, "Expected a table"),
        ({"count": 5000}, "out of range"),
        ({"count": 3, "reroll": [4]}, "no person 4"),
        ({"count": 1, "leave_out": [1]}, "leaves nobody"),
        ({"count": 3, "area": [[0, 0, 0], [0, 5, 0]]}, "no width"),
        ({"count": 3, "area": [0, 5, 0]}, "two opposite corners"),
        ({"count": 3, "exits": [0, 5, 0]}, "names or points"),
        ({"count": 3, "presets": ["tyred"]}, "Did you mean 'tired'"),
    ],
)
def test_a_bad_crowd_is_refused_by_name(tmp_path, crowd, cause):
    with pytest.raises(InputError, match=f"crowd 1.*{cause}") as caught:
        job_of(tmp_path, crowd)
    assert len(caught.value.problems) == 1


def test_people_count_towards_the_size_limit(tmp_path):
    with pytest.raises(InputError, match="over the limit"):
        job_of(tmp_path, {"count": 1000}, frames=[1, 2000])


def test_a_swept_seed_reaches_the_crowd(tmp_path):
    job = job_of(tmp_path, {"count": 2}, sweep={"seed": [4, 9]})
    assert [take.crowds[0].crowd.seed for take, _ in takes(job)] == [4, 9]
    with pytest.raises(InputError, match="only a swept seed"):
        job_of(tmp_path, {"count": 2}, sweep={"pace": [0, 1]})
