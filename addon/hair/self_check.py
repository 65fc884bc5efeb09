"""Compares the compute shader with NumPy on this machine's graphics driver.

Random strands take a few violent steps among overlapping colliders, so that every branch of
step.glsl decides the result of some of them. The tests break each branch to prove it.
"""

from functools import cache

import numpy as np

from ...core.arrays import Floats
from ...core.hair import algebra
from ...core.hair.contact import Shapes
from ...core.hair.options import HairOptions
from ...core.hair.rods import Rods, build_rods
from ...core.hair.solver import Device, NumpySolver, Substep
from .shader import ShaderSolver

STRANDS = 1100
"""More than one row of texels holds, and no multiple of a work group."""
TOLERANCE = 0.01
"""In a quaternion's components: about one degree."""
MOST_STRAYS = 0.01
"""The share of strands that may differ: rounding can decide whether a point grazes a collider."""
_SEGMENTS, _COLLIDERS, _STEPS, _SECONDS = 3, 7, 2, 1 / 60
_OPTIONS = HairOptions(
    local_stiffness=0.5, vsp_coeff=0.3, friction=0.6, global_stiffness=0.3, global_range=0.7,
    damping=0.3, max_speed_factor=0.3, vsp_accel_threshold=100,
)  # fmt: skip


@cache
def shader_fault(segments: int) -> str | None:
    """Why the shader cannot be trusted with strands of so many segments, if it cannot."""
    try:
        # Each length is compiled apart. Long strands amplify rounding, so theirs are calm steps.
        strays = max(stray_share(_SEGMENTS, 1.0), stray_share(segments, 0.05))
    except Exception as error:  # noqa: BLE001 - `gpu` raises a bare Exception for a failed compile
        return f"its driver cannot run the shader ({error})"
    if strays > MOST_STRAYS:
        return f"it disagrees with the CPU on {strays:.0%} of the test strands"
    return None


def stray_share(segments: int, violence: float) -> float:
    """The share of strands on which the solvers differ. `violence` scales speeds and colliders."""
    rods, (start, *ticks) = _trial(segments, violence)

    def solved(device: Device) -> Floats:
        solver = device(rods, _OPTIONS, start)
        for tick in ticks:
            solver.step(tick)
        return solver.turns()

    close = np.abs(solved(ShaderSolver) - solved(NumpySolver)) < TOLERANCE  # False for NaN.
    return 1 - float(close.all(axis=(0, 1)).mean())


def _trial(segments: int, violence: float) -> tuple[Rods, list[Substep]]:
    """In metres and seconds."""
    random = np.random.default_rng(0)

    def noise(size: float, *shape: int) -> Floats:
        return random.uniform(-size, size, shape).astype(np.float32)

    directions = algebra.unit(noise(1, 3, 1, STRANDS) + noise(0.5, 3, segments + 1, STRANDS))
    groom = np.cumsum(directions * 0.2 / segments, axis=1, dtype=float)
    gaps = noise(0.02 * violence, _COLLIDERS, segments, STRANDS)
    roots, turn = noise(0.15, 3, STRANDS), algebra.unit(noise(1, 4, STRANDS))
    centre, axis = noise(0.12, 3, _COLLIDERS), algebra.unit(noise(1, 3, _COLLIDERS))
    # A plane, two spheres, and capsules of which two are thin enough to pass through in a step.
    radius = np.array([0, 0.09, 0.08, 0.07, 0.06, 0.015, 0.015], np.float32) * violence
    half = np.array([0, 0, 0, 0.08, 0.1, 0.2, 0.2], np.float32)
    centre[:, 0] = axis[:, 0] * (0.4 * violence - 0.5)
    ticks = []
    for _ in range(1 + _STEPS):
        velocity, drift = noise(violence, 3, STRANDS), noise(3 * violence, 3, _COLLIDERS)
        roots, centre = roots + velocity * _SECONDS, centre + drift * _SECONDS
        # A quaternion and its negative are the same rotation.
        turn = algebra.unit(turn + noise(0.1 * violence, 4, STRANDS)) * np.sign(noise(1, STRANDS))
        spin = noise(20 * violence, 3, _COLLIDERS)
        shapes = Shapes(centre, axis, half, radius, radius == 0, drift, spin)
        ticks.append(Substep(_SECONDS, roots, turn, velocity, noise(3, 3, STRANDS), shapes, 0.6))
    return build_rods(groom, gaps, _OPTIONS), ticks
