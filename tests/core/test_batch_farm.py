import json
import shutil
import subprocess
import sys
import time
from dataclasses import asdict, replace

import pytest

from gaitsmith.farm.done_markers import is_finished, write_marker
from gaitsmith.farm.plan import BatchOptions, plan
from gaitsmith.farm.pool import run_here
from gaitsmith.farm.summary import exit_status, remarks, tally
from gaitsmith.farm.worker import StartError, Worker
from support.fragile_worker import COMMAND
from support.jobs import wait_for, write


def tasks_for(folder, *names):
    work = plan([write(folder / f"{name}.json") for name in names], BatchOptions())
    return sorted(work.tasks, key=lambda task: names.index(task.table["output"][:-6]))


def test_a_crash_a_hang_a_bug_and_bad_input_each_fail_one_task_alone(tmp_path):
    names = ["one", "crash", "bad", "bug", "two", "hang", "three"]
    tasks = tasks_for(tmp_path, *names)
    outcomes = list(run_here(tasks, COMMAND, workers=1, timeout=2))
    statuses = ["baked", "crashed", "refused", "failed", "baked", "hung", "baked"]
    assert [outcome.status for outcome in outcomes] == statuses
    assert [is_finished(task) for task in tasks] == [status == "baked" for status in statuses]
    left = {path.name for path in tmp_path.iterdir() if path.suffix != ".json"}
    assert left == {"one.blend", "two.blend", "three.blend", ".gaitsmith"}
    told = "\n".join(remarks(outcomes))
    for cause in ("status 70", "chatter about crash", "It is bad.", "KeyError", "after 2 s"):
        assert cause in told
    assert tally(outcomes) == "7 takes: 3 baked, 1 crashed, 1 failed, 1 timed out, 1 refused."
    assert [exit_status(some) for some in (outcomes[:1], outcomes[2:3], outcomes)] == [0, 2, 1]


def test_a_worker_stops_in_mid_task_when_its_batch_is_gone(tmp_path):
    (task,) = tasks_for(tmp_path, "hang")
    with subprocess.Popen(COMMAND, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as worker:
        worker.stdin.write(json.dumps(asdict(task)).encode() + b"\n")
        worker.stdin.flush()
        wait_for(lambda: list(tmp_path.glob(".hang*")))
        worker.stdin.close()
        assert worker.wait(20) == 0
    assert not (tmp_path / "hang.blend").exists()


def test_leaving_a_pool_early_does_not_wait_for_its_tasks(tmp_path):
    results = run_here(tasks_for(tmp_path, "one", "hang", "two"), COMMAND, 1, timeout=500)
    assert next(results).status == "baked"
    started = time.monotonic()
    results.close()
    assert time.monotonic() - started < 100
    assert not (tmp_path / "two.blend").exists()


def test_a_worker_that_cannot_start_stops_the_batch_with_its_words(tmp_path):
    command = [sys.executable, "-c", "raise SystemExit('no libX11')"]
    with pytest.raises(StartError, match="no libX11"):
        list(run_here(tasks_for(tmp_path, "one", "two"), command, 1, 60))


def test_a_worker_of_another_version_does_no_work(tmp_path):
    worker = Worker(COMMAND)
    outcome = worker.run(replace(tasks_for(tmp_path, "one")[0], version="0.0.0"), 60)
    worker.close()
    assert (outcome.status, (tmp_path / "one.blend").exists()) == ("failed", False)


@pytest.mark.parametrize(
    ("change", "finished"),
    [
        (lambda folder: None, True),
        (lambda folder: (folder / "set.blend").write_text("a set"), True),
        (lambda folder: write(folder / "a.json", scene="set.blend", frames=None), True),
        (lambda folder: (folder / "set.blend").write_text("another set"), False),
        (lambda folder: (folder / "library").write_text("changed"), False),
        (lambda folder: write(folder / "a.json", scene="set.blend", fps=30), False),
        (lambda folder: (folder / "a.blend").write_text("cut"), False),
        (lambda folder: (folder / "a.blend").unlink(), False),
        (lambda folder: next(folder.glob(".gaitsmith/*")).write_text("[]"), False),
    ],
)
def test_a_take_is_finished_until_something_that_it_came_from_changes(tmp_path, change, finished):
    for name, text in {"set.blend": "a set", "library": "", "a.blend": "whole"}.items():
        (tmp_path / name).write_text(text)
    job = write(tmp_path / "a.json", scene="set.blend")
    write_marker(plan([job], BatchOptions()).tasks[0], [tmp_path / "library"])
    change(tmp_path)
    assert is_finished(plan([job], BatchOptions()).tasks[0]) == finished


def test_finished_work_stays_finished_when_its_folder_moves(tmp_path):
    (task,) = tasks_for(tmp_path / "here", "a")
    (tmp_path / "here/a.blend").touch()
    write_marker(task, [])
    shutil.move(tmp_path / "here", tmp_path / "there")
    assert is_finished(plan([tmp_path / "there/a.json"], BatchOptions()).tasks[0])


def test_shards_share_out_every_take_once_and_evenly(tmp_path):
    jobs = [write(tmp_path / f"{name}.json") for name in "ab"] + [tmp_path / "missing.json"]
    whole = plan(jobs, BatchOptions(seeds=(1, 8)))
    shards = [
        plan(jobs[::step], BatchOptions((1, 8), shard=(i, 4)))
        for i, step in enumerate((1, -1) * 2, 1)
    ]
    outputs = [task.outputs[0] for shard in shards for task in shard.tasks]
    assert sorted(outputs) == sorted(task.outputs[0] for task in whole.tasks)
    assert [len(shard.tasks) for shard in shards] == [4] * 4
    assert sum(len(shard.refused) for shard in shards) == 1


def test_no_take_may_write_another_s_output_or_input(tmp_path):
    (tmp_path / "set.blend").touch()
    jobs = [
        write(tmp_path / "a.json", output="set.blend"),
        write(tmp_path / "b.json", scene="set.blend"),
        write(tmp_path / "c.json", output="b.blend"),
    ]
    work = plan(jobs, BatchOptions())
    assert [task.source for task in work.tasks] == [str(jobs[1])]
    assert "is an input" in work.refused[0].messages[0]
    assert "already written by b.json" in work.refused[1].messages[0]
