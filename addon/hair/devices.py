"""Chooses where strands are solved: on a real GPU if there is one that works, else in NumPy."""

import sys
from pathlib import Path

import bpy
import gpu
import numpy as np

from ...core.arrays import Floats
from ...core.hair.options import HairOptions
from ...core.hair.simulate import HairMotion, Work, simulate
from ...core.hair.track import Track
from .self_check import shader_fault
from .shader import ShaderSolver

FEWEST = 256
"""Strands below which a GPU's threads would mostly stand idle."""
MOST_TEXELS = 4096 * 8192
_SOFTWARE = ("llvmpipe", "softpipe", "lavapipe", "swiftshader", "software", "basic render")


def simulate_on(
    wanted: str, groom: Floats, track: Track, options: HairOptions
) -> Work[tuple[HairMotion, str, tuple[str, ...]]]:
    """`simulate` on `auto`, `cpu` or `gpu`, with the device that did it and any warning."""
    segments, strands = groom.shape[1] - 1, groom.shape[2]
    fits = 19 * segments * strands <= MOST_TEXELS and segments <= 64
    worthwhile = wanted == "auto" and fits and strands >= FEWEST and _is_real()
    if not segments or not (wanted == "gpu" or worthwhile):
        return (yield from simulate(groom, track, options)), "cpu", ()
    if not fits:
        fault = "the groom is too large for it"
    elif not _start(render=True):
        fault = "Blender found none to use"
    elif not (fault := shader_fault(segments) or ""):
        sway = yield from simulate(groom, track, options, ShaderSolver)
        if np.isfinite(sway.turns).all():
            return sway, "gpu", ()
        fault = "it gave values that are not finite"
    warning = f"It was solved on the CPU and not the GPU, as {fault}. Set the device to cpu."
    return (yield from simulate(groom, track, options)), "cpu", (warning,)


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
