"""Baked shots leave by the same way as clips."""

import bpy
import numpy as np
import pytest

from gaitsmith.addon.commands.cli import run
from gaitsmith.addon.files import open_scene, save_scene
from gaitsmith.models.sets import add_floor
from support.exported import Glb, gaps, skin_of
from support.game_rigs import as_from_mixamo, light_mannequin
from support.jobs import write


@pytest.mark.parametrize("unit", [1, 0.01])
def test_a_shot_has_a_root_no_scale_keys_and_its_scenery_in_step(scene, tmp_path, unit):
    scene.unit_settings.scale_length = unit
    as_from_mixamo(light_mannequin(scene))
    add_floor(scene, 4).name = "Floor"
    bpy.ops.mesh.primitive_cube_add(size=0.2 / unit, location=(3 / unit, 0, 0))
    crate = bpy.context.object
    crate.name = "Crate"
    for frame in (11, 51):
        crate.location.z = frame / 10 / unit
        crate.keyframe_insert("location", frame=frame)
    save_scene(tmp_path / "set.blend")
    walk = {"armature": "Hero", "position": [0, 0, 0], "heading": 0}
    walk["beats"] = [{"do": "move_to", "to": [0.5 / unit, -1 / unit, 0]}]
    for output in ("a.blend", "a.glb", "a.fbx"):
        keys = {"scene": "set.blend", "frames": [11, 90], "output": output, "engine": "unreal"}
        assert run(["bake", str(write(tmp_path / "a.json", walk, **keys))]) == 0
    scene = open_scene(tmp_path / "a.blend")
    skin = skin_of([scene.objects["Skin"]], 35) * unit
    crate = np.array(scene.objects["Crate"].location) * unit

    glb = Glb(tmp_path / "a.glb")
    assert list(glb.animations) == ["Scene"]
    assert {"Floor", "Skin"} < set(glb.names)
    assert not [node for node, path in glb.tracks("Scene") if path == "scale"]
    world = glb.played("Scene", 24)
    assert len(world["root"]) == 80
    assert world["root"][-1, :3, 3] == pytest.approx([0.5, -1, 0], abs=1e-4)
    assert world["Crate"][24, :3, 3] == pytest.approx(crate, abs=1e-4)
    assert gaps(glb.skin("Scene", 1.0), skin).max() < 0.001

    scene = open_scene(None)
    bpy.ops.import_scene.fbx(filepath=str(tmp_path / "a.fbx"), anim_offset=0)
    assert gaps(skin_of([scene.objects["Skin"]], 35), skin).max() < 0.001
    assert scene.objects["Crate"].matrix_world.translation[:] == pytest.approx(crate, abs=1e-4)
    assert scene.objects["Armature"].data.bones[0].name == "root"
