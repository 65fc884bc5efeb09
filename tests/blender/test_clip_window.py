"""The Game Clips panel in a real Blender window."""

from support.windows import run_window


def test_the_panel_draws_makes_exports_and_undoes(tmp_path):
    ended, printed = run_window("clip_scenes.py", tmp_path)
    assert ended == {"make_export_and_undo": ""}, printed[-3000:]
    assert "Traceback" not in printed, printed[-6000:]
