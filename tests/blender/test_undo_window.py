"""Undo of the rig, hair, clip and crowd operators in a real Blender window."""

from support.windows import run_window


def test_the_operators_of_every_feature_undo_and_redo(tmp_path):
    ended, printed = run_window("undo_scenes.py", tmp_path)
    assert ended == dict.fromkeys(("rigs", "hair", "clips", "crowd"), ""), printed[-3000:]
    assert "Traceback" not in printed, printed[-6000:]
