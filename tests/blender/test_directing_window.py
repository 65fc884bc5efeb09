"""The tutorial's shot for two and its notes, in a real Blender window."""

from support.windows import run_window


def test_a_shot_for_two_is_pointed_out_and_takes_notes_on_the_timeline(tmp_path):
    ended, printed = run_window("directing_scenes.py", tmp_path, size=(1200, 800))
    assert len(ended) == 5, printed[-3000:]
    assert not any(ended.values()), "\n".join(ended.values())
    assert "Traceback" not in printed, printed[-6000:]
