"""Real Dask processes on this machine's loopback, whose takes need no Blender."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack

import pytest

from gaitsmith.farm import cluster
from gaitsmith.farm.plan import BatchOptions, plan
from support.jobs import GAITSMITH, wait_for, write

distributed, psutil = pytest.importorskip("distributed"), pytest.importorskip("psutil")
pytestmark = pytest.mark.slow

SOUND = """
from gaitsmith.farm import dask_worker
from support.fragile_worker import COMMAND
dask_worker.python_command, dask_worker.IDLE_SECONDS = lambda: COMMAND, 1
"""
BROKEN = "import sys; sys.modules['gaitsmith'] = None"


@pytest.fixture(scope="module")
def farm(tmp_path_factory):
    """A scheduler's address, and its two workers: one sound, and one without Gaitsmith."""
    folder = tmp_path_factory.mktemp("dask")
    card = folder / "scheduler.json"
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    with ExitStack() as stack:

        def start(*words):
            line = [sys.executable, "-m", "dask", *words, *local, "--scheduler-file", card]
            process = subprocess.Popen(line, stderr=subprocess.DEVNULL, env=environment)
            stack.callback(stack.enter_context(process).kill)
            return process

        start("scheduler", "--port", "0")
        alone = ["--nthreads", "1", "--no-nanny", "--memory-limit", "400MB"]
        alone += ["--local-directory", folder]
        workers = {}
        for name, code in (("sound", SOUND), ("broken", BROKEN)):
            (folder / f"{name}.py").write_text(code)
            workers[name] = start("worker", *alone, "--preload", folder / f"{name}.py")
        wait_for(lambda: card.exists() and card.read_text().rstrip().endswith("}"))
        address = json.loads(card.read_text())["address"]
        with distributed.Client(address) as client:
            client.wait_for_workers(2, timeout=120)
        yield address, workers


def run(farm, folder, *names):
    tasks, notes = (
        plan([write(folder / f"{name}.json") for name in names], BatchOptions()).tasks,
        [],
    )
    return list(cluster.run_on_cluster(tasks, farm[0], 200, notes.append)), notes


def test_the_takes_of_a_broken_install_go_to_the_others(farm, tmp_path):
    outcomes, (note,) = run(farm, tmp_path, "bad", *map(str, range(39)))
    assert sorted(outcome.status for outcome in outcomes) == ["baked"] * 39 + ["refused"]
    assert "gets no more takes. ModuleNotFoundError" in note
    wait_for(lambda: not psutil.Process(farm[1]["sound"].pid).children())


def test_a_take_is_stopped_at_the_worker_s_memory_limit(farm, tmp_path):
    outcomes, _ = run(farm, tmp_path, "greedy", "modest")
    greedy, modest = sorted(outcomes, key=lambda outcome: outcome.output)
    assert (greedy.status, modest.status) == ("crashed", "baked")
    assert "limit of 400 MB" in greedy.messages[0]
    assert float((tmp_path / "modest.free").read_text()) <= 400e6


def test_killing_a_batch_stops_the_take_that_is_under_way(farm, tmp_path):
    line = [*GAITSMITH, "batch", write(tmp_path / "hang.json"), "--scheduler", farm[0]]
    with subprocess.Popen(line, stderr=subprocess.DEVNULL) as batch:
        try:
            wait_for(lambda: list(tmp_path.glob(".hang*")))
        finally:
            batch.kill()
    wait_for(lambda: not list(tmp_path.glob(".hang*")), 60)
    assert not psutil.Process(farm[1]["sound"].pid).children()


def test_with_only_broken_workers_left_the_batch_fails_with_their_words(
    farm, tmp_path, monkeypatch
):
    monkeypatch.setattr(cluster, "GRACE_SECONDS", 0.5)
    farm[1]["sound"].kill()
    outcomes, _ = run(farm, tmp_path, "one", "two")
    assert [outcome.status for outcome in outcomes] == ["failed"] * 2
    assert "ModuleNotFoundError" in outcomes[0].messages[1]
