import json
import subprocess
import sys
from contextlib import ExitStack

import numpy as np
import pytest

from support.jobs import GAITSMITH, command, wait_for, write

pytestmark = pytest.mark.slow
LABELS = {"formats": ["npz"]}


def statuses(summary):
    return [take["status"] for take in json.loads(summary.read_text())["takes"]]


def labels_in(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*.npz")}


def markers(folder):
    return list(folder.glob(".gaitsmith/*.receipt"))


def started(stack, *line):
    process = subprocess.Popen([*map(str, line)], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    stack.enter_context(process)
    stack.callback(process.kill)
    return process


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    """Eight takes, as one undisturbed worker makes them."""
    folder = tmp_path_factory.mktemp("reference")
    done = command(
        "batch", write(folder / "walk.json", labels=LABELS), "--seeds", "1-8", "--workers", 1
    )
    assert (done.returncode, done.stdout) == (0, "8 takes: 8 baked.\n"), done.stderr
    one, two = (np.load(folder / f"walk_000{n}.labels.npz") for n in (1, 2))
    assert (one["seeds"], two["seeds"]) == ([1], [2])
    assert not np.array_equal(one["joints"], two["joints"])
    return labels_in(folder)


def test_a_killed_batch_resumes_to_the_same_result_with_more_workers(tmp_path, reference):
    batch = ["batch", write(tmp_path / "walk.json", labels=LABELS), "--seeds", "1-8"]
    with ExitStack() as stack:
        started(stack, *GAITSMITH, *batch, "--workers", 1)
        wait_for(lambda: len(markers(tmp_path)) >= 2)
    outputs = [tmp_path / marker.stem for marker in markers(tmp_path)]
    finished = {path: path.stat().st_mtime_ns for path in outputs}
    done = command(*batch, "--workers", 2, "--summary", tmp_path / "summary.json")
    assert done.returncode == 0, done.stderr
    assert set(statuses(tmp_path / "summary.json")) == {"kept", "baked"}
    assert finished == {path: path.stat().st_mtime_ns for path in outputs}
    assert labels_in(tmp_path) == reference
    assert not list(tmp_path.rglob("*.partial*"))


def test_check_finds_bad_jobs_and_writes_nothing(tmp_path):
    write(tmp_path / "jobs/a.json")
    write(tmp_path / "jobs/b.json", {"armature": "Nobody"})
    (tmp_path / "jobs/c.json").write_text("{")
    done = command("batch", tmp_path / "jobs/*.json", "--check", "--workers", 1)
    assert (done.returncode, done.stdout) == (2, "3 takes: 1 checked, 2 refused.\n")
    assert "no armature 'Nobody'" in done.stderr
    assert "not valid JSON" in done.stderr
    assert len(list((tmp_path / "jobs").iterdir())) == 3


def test_dask_finishes_when_one_of_its_two_workers_is_killed(tmp_path, reference):
    distributed = pytest.importorskip("distributed")
    dask, card = [sys.executable, "-m", "dask"], tmp_path / "scheduler.json"
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    local += ["--scheduler-file", card]
    with ExitStack() as stack:
        started(stack, *dask, "scheduler", *local, "--port", 0)
        alone = ["--nthreads", 1, "--no-nanny", "--local-directory", tmp_path / "dask"]
        workers = [started(stack, *dask, "worker", *local, *alone, "--name", n) for n in "ab"]
        wait_for(lambda: card.exists() and card.read_text().rstrip().endswith("}"))
        address = json.loads(card.read_text())["address"]
        client = stack.enter_context(distributed.Client(address))
        client.wait_for_workers(2, timeout=120)
        job = write(tmp_path / "walk.json", labels=LABELS)
        batch = started(stack, *GAITSMITH, "batch", job, "--seeds", "1-8", "--scheduler", address)
        wait_for(lambda: markers(tmp_path))
        wait_for(lambda: all(client.processing().values()))
        workers[0].kill()
        assert batch.communicate(timeout=300)[0] == b"8 takes: 8 baked.\n"
        assert (batch.returncode, len(client.nthreads())) == (0, 1)
    assert labels_in(tmp_path) == reference
    assert not list(tmp_path.rglob("*.partial*"))
