"""Each test here starts in an empty scene, with the add-on registered."""

import gc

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
    if bpy.app.version < (4, 3):
        # Blender 4.2 now and then crashes in a collection, so no garbage outlives its file.
        gc.collect()
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    return bpy.context.scene
