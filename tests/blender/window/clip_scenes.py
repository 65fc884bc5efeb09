"""The Game Clips panel in a window: making undoes, and exporting leaves the window as it was."""

import bpy
from driver import FOLDER, call, look, new_file, open_panels, run, shoot, tap, window


def make_export_and_undo():
    open_panels(["Game Clips"])
    yield from new_file()
    call(bpy.ops.gaitsmith.add_mannequin)
    yield from look((0, -0.5, 1), 4, 1.4, 1)
    call(bpy.ops.gaitsmith.clips_make, clip="run_left")
    assert bpy.context.object.animation_data.action.name == "run_left"
    yield from shoot("clips")
    yield from tap("Z", ctrl=True)
    assert "run_left" not in bpy.data.actions
    (FOLDER / "set.toml").write_text('version = 1\nclips.rest = { do = "stand" }')
    settings = bpy.data.objects["Mannequin"].gaitsmith_clips
    settings.set_file = str(FOLDER / "set.toml")
    call(bpy.ops.object.mode_set, mode="POSE")
    scene, objects = window().scene, bpy.data.objects.keys()
    for name in ("set.glb", "set.fbx"):
        call(bpy.ops.gaitsmith.clips_export, filepath=str(FOLDER / name))
        assert (FOLDER / name).stat().st_size > 100_000
    settings.set_file = str(FOLDER / "gone.toml")
    yield from shoot("clips-refused")
    assert (window().scene, bpy.data.objects.keys(), bpy.context.mode) == (scene, objects, "POSE")
    call(bpy.ops.gaitsmith.clips_export, "INVOKE_DEFAULT", format=".fbx")
    yield from shoot("clips-browser")


run({"make_export_and_undo": make_export_and_undo})
