"""Hair beside Blender 5.2's Hair Dynamics, and the bake of bone chains.

The dense groom is the file that GAITSMITH_GROOM names, or ../shared/sets/hair_sintel.blend: a
Curves object and the mesh of its head. Without either, one of the same size is built.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import bpy
import numpy as np
from mathutils.bvhtree import BVHTree
from mathutils.geometry import barycentric_transform

from gaitsmith.addon.hair.baking import remove_bake
from gaitsmith.addon.hair.playback import positions
from gaitsmith.core.hair.fitting import fit_sphere
from gaitsmith.models.mannequin import add_mannequin
from harness import Figure
from support import hair
from support.grooms import BONE, add_chains, add_curves, add_empty, animate, bake, line, points_at

ROOT = Path(__file__).resolve().parents[1]
DENSE = Path(os.environ.get("GAITSMITH_GROOM", ROOT.parent / "shared/sets/hair_sintel.blend"))
FRAMES = 120
THEIR_FRAMES = 3
clock = time.process_time  # Blender's solver uses every core, and ours uses one


def empty_scene():
    bpy.ops.wm.read_factory_settings(use_empty=True)
    return bpy.context.scene


def add_scalp(centre=(0, 0, 0), radius=hair.HEAD):
    bpy.ops.mesh.primitive_uv_sphere_add(location=centre, radius=radius)
    bpy.ops.object.transform_apply()
    return bpy.context.object


def built(strands):
    scene = empty_scene()
    return scene, add_curves(scene, hair.wig(strands, 16).T), add_scalp()


def loaded():
    bpy.ops.wm.open_mainfile(filepath=str(DENSE), use_scripts=False)
    scene = bpy.context.scene
    groom = next(obj for obj in scene.objects if obj.type == "CURVES")
    for other in [obj for obj in scene.objects if obj != groom]:
        bpy.data.objects.remove(other)
    groom.name, scene.render.fps = "Groom", 24
    return scene, groom, add_scalp(*fit_sphere(roots_of(groom)))


def roots_of(groom):
    return positions(groom.data)[[curve.first_point_index for curve in groom.data.curves]]


def shake(scene, groom, scalp):
    """Both solvers get this head: it turns and nods about once a second."""
    centre = positions(scalp.data).mean(0)
    pivot = add_empty(scene, "Pivot", centre)
    frames = range(1, FRAMES + 1)
    animate(
        pivot,
        "rotation_euler",
        {f: np.sin(np.array([0.2, 0, 0.26]) * (f - 1)) * (0.4, 0, 0.9) for f in frames},
    )
    scalp.parent, scalp.location, groom.parent = pivot, -centre, scalp


def ours(scene, groom, scalp):
    """Seconds a frame for all of it: reading, pre-roll, solving, the cache, and playing it."""
    start = clock()
    report = bake(scene, object="Groom", frames=[1, FRAMES], colliders=[scalp.name], device="cpu")
    for frame in range(1, FRAMES + 1):
        points_at(scene, groom, frame)
    seconds = (clock() - start) / FRAMES
    remove_bake(groom)
    return seconds, report["simulated"]


def surface_uvs(scalp, roots):
    mesh = scalp.data
    tree = BVHTree.FromPolygons(
        [v.co for v in mesh.vertices], [t.vertices for t in mesh.loop_triangles]
    )
    for root in roots:
        at, _, index, _ = tree.find_nearest(root)
        triangle = mesh.loop_triangles[index]
        corners = [mesh.vertices[i].co for i in triangle.vertices]
        uvs = [mesh.uv_layers[0].data[i].uv.to_3d() for i in triangle.loops]
        yield from barycentric_transform(at, *corners, *uvs)[:2]


def theirs(scene, groom, scalp):
    """Seconds a frame of Hair Dynamics at its defaults, with physics and surface collision on."""
    data = groom.data
    bpy.data.objects.remove(groom)
    scene.frame_set(1)
    bpy.context.view_layer.objects.active = scalp
    bpy.ops.object.curves_empty_hair_add()
    groom = bpy.context.object
    groom.data, data.surface, data.surface_uv_map = data, scalp, scalp.data.uv_layers[0].name
    uv = data.attributes.new("surface_uv_coordinate", "FLOAT2", "CURVE")
    uv.data.foreach_set("vector", list(surface_uvs(scalp, roots_of(groom))))
    modifier = groom.modifiers["Hair Dynamics"]
    sockets = {
        item.name: item
        for item in modifier.node_group.interface.items_tree
        if item.item_type == "SOCKET"
    }
    for name, value in (("Mode", "Physics (Experimental)"), ("Surface Collision", True)):
        getattr(modifier.properties.inputs, sockets[name].identifier).value = value
    groom.update_tag()
    points_at(scene, groom, 1)
    start = clock()
    moved = [points_at(scene, groom, 2 + frame) for frame in range(THEIR_FRAMES)][-1]
    seconds = (clock() - start) / THEIR_FRAMES
    matrix = np.array(groom.matrix_world)
    if np.abs(moved - positions(data) @ matrix[:3, :3].T - matrix[:3, 3]).max() < 1e-3:
        raise RuntimeError("Hair Dynamics did not simulate.")
    return seconds


def comparison(name, setting, target):
    shake(*setting)
    strands = len(setting[1].data.curves)
    own, simulated = ours(*setting)
    other = theirs(*setting)
    note = f"{own * 1e3:.0f} ms a frame, {simulated} of {strands} simulated; {other * 1e3:.0f} ms"
    return Figure(f"{name} against Hair Dynamics", other / own, at_least=target, note=note)


def comparisons():
    yield comparison("1,000 colliding strands", built(1000), 15)
    if DENSE.exists():
        yield comparison(f"{DENSE.name} with guides", loaded(), 50)
    else:
        yield comparison("11,400 built strands with guides", built(11_400), 50)


def bones(chains, length):
    scene = empty_scene()
    armature = add_mannequin(scene)
    ways = [(np.cos(a), np.sin(a)) for a in np.linspace(0, np.pi, chains)]
    add_chains(
        armature,
        {
            f"Hair{index}": (
                BONE + "Head",
                line((0.1 * x, 0.12 * y, 1.75), (0.12 * x, 0.14 + 0.04 * y, 1.2), length),
            )
            for index, (x, y) in enumerate(ways)
        },
    )
    head, frames = armature.pose.bones[BONE + "Head"], range(1, 1002, 4)
    head.rotation_mode = "XYZ"
    animate(
        head,
        "rotation_euler",
        {f: (0.3 * np.sin(0.2 * f), 0.7 * np.sin(0.13 * f), 0) for f in frames},
    )
    animate(armature, "location", {f: (0, -0.1 * f, 0.03 * np.sin(0.55 * f)) for f in frames})
    start = clock()
    report = bake(scene, armature=armature.name, frames=[1, 1000])
    name = f"200 hair bones in {chains} chains, 1,000 frames"
    return Figure(name, clock() - start, "s", at_most=10, note=f"{report['colliders']} colliders")


def figures():
    if bpy.app.version >= (5, 2):
        yield from comparisons()
    else:
        yield from from_newer_blender()
    yield bones(25, 8)
    yield bones(10, 20)


def from_newer_blender():
    """Both solvers run in one process of the Blender that has Hair Dynamics."""
    ask = [sys.executable, str(ROOT / "scripts" / "environment.py"), "5.2"]
    python = Path(subprocess.check_output(ask, text=True).splitlines()[-1]) / "bin" / "python"
    paths = os.pathsep.join([os.environ.get("PYTHONPATH", ""), str(ROOT / "tests")])
    environment = {**os.environ, "PYTHONPATH": paths}
    for row in subprocess.check_output([python, __file__], text=True, env=environment).splitlines():
        if row.startswith('{"name"'):
            yield Figure(**json.loads(row))


if __name__ == "__main__":
    for figure in comparisons():
        print(f"\n{json.dumps(vars(figure))}", flush=True)
    os._exit(0)
