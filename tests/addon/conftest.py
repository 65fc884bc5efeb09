"""Each test here starts in an empty scene, with the add-on registered."""

import bpy
import pytest

import gaitsmith


@pytest.fixture(scope="session", autouse=True)
def addon():
    bpy.ops.wm.read_factory_settings(use_empty=True)
    gaitsmith.register()
    yield
    gaitsmith.unregister()


@pytest.fixture(autouse=True)
def scene(addon):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    return bpy.context.scene
