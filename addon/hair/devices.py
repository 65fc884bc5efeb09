"""Chooses where strands are solved: on a real GPU if there is one that works, else in NumPy."""

import sys
from functools import cache
from pathlib import Path

import bpy
import gpu
import numpy as np

from ...core.errors import InputError
from ...core.hair.options import HairOptions
from ...core.hair.simulate import finish, simulate
from ...core.hair.solver import Device, NumpySolver
from ...core.hair.track import Colliders, Places, Track
from .shader import ShaderSolver

FEWEST = 256
"""Strands below which a GPU's threads would mostly stand idle."""
MOST_TEXELS = 4096 * 8192
_SOFTWARE = ("llvmpipe", "softpipe", "lavapipe", "swiftshader", "software", "basic render")


def choose_device(wanted: str, segments: int, strands: int) -> Device:
    """The solver for `auto`, `cpu` or `gpu`."""
    fits = 19 * segments * strands <= MOST_TEXELS and segments <= 64
    if wanted == "gpu":
        if not (fits and _start(render=True) and _agrees()):
            raise InputError("The GPU cannot solve this hair here. Set the device to auto or cpu.")
        return ShaderSolver
    worthwhile = wanted == "auto" and fits and strands >= FEWEST
    return ShaderSolver if worthwhile and _is_real() and _agrees() else NumpySolver


def _renderer() -> str | None:
    try:
        return f"{gpu.platform.device_type_get()} {gpu.platform.renderer_get()}".lower()
    except SystemError:  # in the background, until something starts the GPU
        return None


def _is_real() -> bool:
    # Asking a Linux machine without graphics drivers for a context can abort the process.
    nodes = (*Path("/dev/dri").glob("renderD*"), *Path("/dev").glob("nvidia[0-9]*"))
    if bpy.app.background and (nodes or sys.platform != "linux"):
        _start(render=False)
    renderer = _renderer()
    return renderer is not None and not any(word in renderer for word in _SOFTWARE)


def _start(render: bool) -> bool:
    """Starts the GPU in the background. Before Blender 5.2 only a render does."""
    try:
        if _renderer() is None and hasattr(gpu, "init"):
            gpu.init()
        elif _renderer() is None and render:
            _render_nothing()
    except (RuntimeError, SystemError):
        return False
    return _renderer() is not None


def _render_nothing() -> None:
    scene = bpy.data.scenes.new("Gaitsmith GPU")
    lens = bpy.data.cameras.new(scene.name)
    scene.camera = camera = bpy.data.objects.new(scene.name, lens)
    try:
        scene.collection.objects.link(camera)
        scene.render.engine = "BLENDER_WORKBENCH"
        scene.render.resolution_x = scene.render.resolution_y = 4
        scene.display.render_aa = "OFF"
        bpy.ops.render.render(scene=scene.name)
    finally:
        bpy.data.batch_remove((scene, camera, lens))


@cache
def _agrees() -> bool:
    """Whether this driver compiles the shader, and drapes a strand as NumPy does."""
    groom = np.outer([1, 0, 0], np.linspace(0, 0.3, 5))[:, :, None]
    still = np.tile(np.eye(4), (6, 1, 1, 1))
    ball = still.copy()
    ball[..., :3, 3] = (0.2, 0.01, -0.08)
    places, no = Places.of(ball), np.zeros(1, bool)
    colliders = Colliders(places, np.full(1, 0.06), np.zeros(1), no, no, places.frames(slice(1)))
    track = Track(Places.of(still), 24, colliders)
    options = HairOptions(keep_groom=0, preroll=0)
    try:
        ours = finish(simulate(groom, track, options, ShaderSolver)).turns
    except Exception:  # noqa: BLE001 - `gpu` raises a bare Exception for a failed compile
        return False
    return bool(np.allclose(ours, finish(simulate(groom, track, options)).turns, atol=0.01))
