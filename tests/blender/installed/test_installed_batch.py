"""A batch whose workers are real Blenders. `make test-installed`."""

import select
import signal
import socket
import subprocess
import time

import bpy

JOB = """
version = 1
output = "walk.blend"
[[characters]]
beats = [{ do = "move_to", to = [0, -1, 0] }]
"""


def test_a_batch_runs_in_blender_and_resumes(blender_executable, tmp_path):
    def batch(seeds):
        words = [bpy.app.binary_path or blender_executable, "-b", "-c", "gaitsmith", "batch"]
        words += [tmp_path / "job.toml", "--seeds", seeds, "--workers", "2", "--labels"]
        return subprocess.run(words, capture_output=True, text=True, timeout=300, check=True).stdout

    (tmp_path / "job.toml").write_text(JOB)
    assert "2 takes: 2 baked." in batch("1-2")
    assert "3 takes: 1 baked, 2 already finished." in batch("1-3")
    assert (tmp_path / "walk_0003.labels.npz").exists()


def test_ctrl_c_stops_a_command(blender_executable, tmp_path):
    (tmp_path / "job.toml").write_text(JOB)
    words = [bpy.app.binary_path or blender_executable, "-b", "-c", "gaitsmith", "batch"]
    words += [tmp_path / "job.toml", "--seeds", "1-200", "--workers", "1"]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as batch:
        while batch.poll() is None and not any(tmp_path.glob("walk_*.blend")):
            time.sleep(0.05)
        batch.send_signal(signal.SIGINT)
        assert "Interrupted." in batch.communicate(timeout=300)[1]
    assert batch.returncode == 130
    assert len(list(tmp_path.glob("walk_*.blend"))) < 200


def test_a_scheduler_is_not_called_while_blender_is_offline(blender_executable, tmp_path):
    (tmp_path / "job.toml").write_text(JOB)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        words = [bpy.app.binary_path or blender_executable, "-b", "--offline-mode", "-c"]
        words += ["gaitsmith", "batch", tmp_path / "job.toml", "--scheduler"]
        words += [f"tcp://127.0.0.1:{listener.getsockname()[1]}"]
        done = subprocess.run(words, capture_output=True, text=True, timeout=300, check=False)
        assert not select.select([listener], [], [], 0)[0]
    assert done.returncode == 2
    assert "--online-mode" in done.stderr
