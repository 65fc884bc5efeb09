"""The sidebar and the viewport tools in a real Blender window, driven by simulated events."""

import ast

import numpy as np
import pytest

from support.windows import SCRIPTS, read_screen, run_window

_SOURCE = ast.parse((SCRIPTS / "scenes.py").read_text())
SCENES = [
    entry.id
    for node in _SOURCE.body
    if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "SCENES"
    for entry in node.value.elts
]


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    folder = tmp_path_factory.mktemp("window")
    return folder, *run_window("scenes.py", folder)


@pytest.mark.parametrize("name", SCENES)
def test_scene(session, name):
    _folder, ended, printed = session
    assert name in ended, f"Blender ended early:\n{printed[-3000:]}"
    assert not ended[name], ended[name]


def test_nothing_raised_in_a_handler_or_a_draw(session):
    assert "Traceback" not in session[2], session[2][-6000:]


def test_the_overlay_shows_left_and_right_footprints_until_switched_off(session):
    def pixels(name, colour):
        screen = np.asarray(read_screen(session[0] / f"{name}.xwd"), int)[100:480, 60:440]
        return (np.abs(screen - colour).max(axis=-1) < 25).sum()

    for colour in ((89, 178, 255), (115, 242, 127)):
        assert pixels("overlay_on", colour) > pixels("overlay_off", colour) + 50
