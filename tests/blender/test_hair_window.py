"""The Hair panel in a real Blender window."""

from support.windows import run_window


def test_the_panel_draws_and_its_bake_cancels_and_undoes(tmp_path):
    ended, printed = run_window("hair_scenes.py", tmp_path)
    assert ended == {"cancel_bake_and_undo": "", "every_section_draws": ""}, printed[-3000:]
    assert "Traceback" not in printed, printed[-6000:]
