"""The solver as a compute shader. Nothing here touches the GPU until a solver is made."""

import math
from functools import cache
from pathlib import Path
from typing import Any

import gpu
import numpy as np

from ...core.arrays import Floats
from ...core.hair import contact
from ...core.hair.algebra import TINY
from ...core.hair.options import HairOptions
from ...core.hair.rods import Rods
from ...core.hair.solver import Substep, air_retention, viscosity

SOURCE = Path(__file__).with_name("step.glsl")
ROW = 4096
"""Texels in a row of the images that serve as arrays: storage buffers need Blender 5.3."""
GROUP = 64
BLOCK = 1024
"""Texels in one upload: every driver allows a uniform buffer of 16 KB."""
_UPLOAD = """
void main()
{
  int index = int(gl_GlobalInvocationID.x);
  if (index < count) {
    imageStore(target, ivec2((first + index) % ROW, (first + index) / ROW), upload.texels[index]);
  }
}
"""
_IMAGES = ("rods", "now", "last", "turns", "state")
_FLOATS = ("seconds", "calm", "retention", "viscous", "carry", "shock_limit", "friction")
_INTS = ("strands", "colliders", "iterations")


class ShaderSolver:
    """One thread a strand. The state stays on the GPU, and only whole frames are read back."""

    def __init__(self, rods: Rods, options: HairOptions, start: Substep) -> None:
        self._options, self._shape = options, rods.mass.shape
        self._shader = compiled(len(rods.mass))
        gaps = np.zeros((math.ceil(len(rods.gaps) / 4) * 4, *self._shape), np.float32)
        gaps[: len(rods.gaps)] = rods.gaps
        constants = (
            (*rods.segments, rods.lengths),
            (rods.mass, rods.spring, rods.pull, rods.travel),
            (*rods.support, rods.least_inertia),
            *gaps.reshape(-1, 4, *self._shape),
        )
        first = _tick_texels(start)
        self._block = np.zeros((BLOCK, 4), np.float32)
        self._buffer = gpu.types.GPUUniformBuf(self._block.tobytes())
        self._images = {
            "rods": _image(np.moveaxis(np.array(constants), 1, -1)),
            "now": _image(first),
            "last": _image(first),
            "turns": _image(np.zeros((rods.mass.size, 4))),
            "state": _image(np.zeros((3 * rods.mass.size, 4))),
        }
        self._dispatch(start, iterations=0)

    def step(self, tick: Substep) -> None:
        """Advances to the end of `tick`."""
        self._images["last"], self._images["now"] = self._images["now"], self._images["last"]
        self._upload(_tick_texels(tick), self._images["now"])
        self._dispatch(tick, self._options.local_iterations)

    def turns(self) -> Floats:
        """(4, segments, strands) rotation of each segment from the groom."""
        buffer = self._images["turns"].read()
        buffer.dimensions = math.prod(buffer.dimensions)  # Blender 4 has the strides reversed
        values = np.frombuffer(buffer, np.float32)[: 4 * math.prod(self._shape)]
        return np.moveaxis(values.reshape(*self._shape, 4), -1, 0)[[3, 0, 1, 2]]

    def _upload(self, texels: Floats, image: Any) -> None:
        """Python cannot write into a texture, and Vulkan is slow to free those that are dropped."""
        shader = _uploader()
        shader.bind()
        shader.image("target", image)
        for first in range(0, len(texels), BLOCK):
            part = texels[first : first + BLOCK]
            self._block[: len(part)] = part
            self._buffer.update(self._block.tobytes())
            shader.uniform_block("upload", self._buffer)
            shader.uniform_int("first", first)
            shader.uniform_int("count", len(part))
            gpu.compute.dispatch(shader, math.ceil(len(part) / GROUP), 1, 1)

    def _dispatch(self, tick: Substep, iterations: int) -> None:
        shader, options, seconds = self._shader, self._options, tick.seconds
        floats = (seconds, tick.calm, air_retention(options, seconds), viscosity(seconds))
        dials = (options.vsp_coeff, options.vsp_accel_threshold, options.friction)
        shader.bind()
        for name, image in self._images.items():
            shader.image(name, image)
        for name, value in zip(_FLOATS, (*floats, *dials), strict=True):
            shader.uniform_float(name, value)
        counts = (self._shape[1], len(tick.shapes.radius), iterations)
        for name, count in zip(_INTS, counts, strict=True):
            shader.uniform_int(name, count)
        shader.uniform_float("gravity", options.gravity)
        gpu.compute.dispatch(shader, math.ceil(self._shape[1] / GROUP), 1, 1)


@cache
def compiled(segments: int) -> Any:
    """The shader for strands of so many segments."""
    info = gpu.types.GPUShaderCreateInfo()
    for slot, name in enumerate(_IMAGES):
        access = {"READ", "WRITE"} if name in ("turns", "state") else {"READ"}
        info.image(slot, "RGBA32F", "FLOAT_2D", name, qualifiers=access)
    info.push_constant("VEC3", "gravity")
    for kind, names in (("FLOAT", _FLOATS), ("INT", _INTS)):
        for name in names:
            info.push_constant(kind, name)
    constants = {"SEGMENTS": segments, "ROW": ROW, "TINY": TINY}
    constants |= {
        name: getattr(contact, name) for name in ("FIRMNESS", "SLACK", "SWEEP_PASSES", "WAYS")
    }
    for name, value in constants.items():
        info.define(name, repr(value))
    info.local_group_size(GROUP, 1, 1)
    info.compute_source(SOURCE.read_text(encoding="utf-8"))
    return gpu.shader.create_from_info(info)


@cache
def _uploader() -> Any:
    """The shader that copies a uniform buffer into an image."""
    info = gpu.types.GPUShaderCreateInfo()
    info.typedef_source(f"struct Upload {{ vec4 texels[{BLOCK}]; }};")
    info.uniform_buf(0, "Upload", "upload")
    info.image(0, "RGBA32F", "FLOAT_2D", "target", qualifiers={"WRITE"})
    info.push_constant("INT", "first")
    info.push_constant("INT", "count")
    info.define("ROW", repr(ROW))
    info.local_group_size(GROUP, 1, 1)
    info.compute_source(_UPLOAD)
    return gpu.shader.create_from_info(info)


def _tick_texels(tick: Substep) -> Floats:
    shapes, pad, pads = tick.shapes, np.zeros(tick.roots.shape[1]), np.zeros(len(tick.shapes.half))
    slots = (
        (*tick.roots, pad),
        tick.turn[[1, 2, 3, 0]],
        (*tick.velocity, pad),
        (*tick.wind, pad),
        (*shapes.centre, shapes.half),
        (*shapes.axis, shapes.radius),
        (*shapes.velocity, shapes.plane),
        (*shapes.spin, pads),
    )
    return np.concatenate([np.array(slot).T for slot in slots])


def _image(texels: Floats) -> Any:
    """A texture that holds (..., 4) values in order."""
    count = texels.size // 4
    width, height = min(count, ROW), math.ceil(count / ROW)
    padded = np.zeros(4 * width * height, np.float32)
    padded[: texels.size] = texels.ravel()
    data = gpu.types.Buffer("FLOAT", len(padded), padded)
    return gpu.types.GPUTexture((width, height), format="RGBA32F", data=data)
