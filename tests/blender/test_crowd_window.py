"""The Crowd panel and its undo steps in a real Blender window."""

from support.windows import run_window


def test_every_button_can_be_undone(tmp_path):
    ended, printed = run_window("crowds.py", tmp_path, size=(900, 1000))
    assert ended == {"populate_and_undo": ""}, printed[-3000:]
    assert "Traceback" not in printed, printed[-3000:]
