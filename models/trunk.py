"""The mannequin's head and trunk: pale shells over a dark, supple core."""

from dataclasses import replace

import numpy as np

from ..core.math.interpolation import smoothstep
from .lofts import Ring, Surface, ball, loft, rotation
from .skeleton import HEIGHT

_SPINE = (("Spine", 1.03, 1.14), ("Spine1", 1.14, 1.26), ("Spine2", 1.24, 1.36))


def head() -> Surface:
    """A calm face with no more than a brow, a nose and a jaw."""
    even = np.arange(44) * 2 * np.pi / 44
    rings = [
        Ring(1.596, 0.024, 0.020, 0.030, y=-0.068, lift=(0, 0.002, 0.012, 0.002)),
        Ring(1.606, 0.054, 0.060, 0.060, y=-0.040, lift=(0, 0.016, 0.036, 0.016)),
        Ring(1.635, 0.066, 0.082, 0.072, y=-0.016, lift=(0, 0.016, 0.028, 0.016)),
        Ring(1.670, 0.073, 0.094, 0.090, y=-0.005, lift=(0, 0.008, 0.012, 0.008)),
        Ring(1.700, 0.077, 0.096, 0.100),
        Ring(1.730, 0.080, 0.099, 0.106),
        Ring(1.765, 0.081, 0.098, 0.107),
        Ring(1.806, 0.065, 0.078, 0.086),
        Ring(HEIGHT, 0.026, 0.032, 0.035, y=0.004),
    ]
    skull = loft(rings, around=even - 0.62 * np.sin(even), steps=5, square=(2.15, 2.1))
    return (
        skull.swollen((0.033, -0.088, 1.713), (0.023, 0.04, 0.017), (0, 0.008, 0))
        .swollen((0.026, -0.092, 1.735), (0.035, 0.04, 0.011), (0, -0.003, 0))
        .swollen((0.0, -0.097, 1.697), (0.009, 0.04, 0.022), (0, -0.010, 0))
        .swollen((0.0, -0.107, 1.675), (0.013, 0.04, 0.012), (0, -0.013, -0.002))
        .swollen((0.0, -0.098, 1.643), (0.022, 0.04, 0.011), (0, -0.004, 0))
        .swollen((0.052, -0.07, 1.685), (0.022, 0.03, 0.018), (0.002, -0.003, 0))
        .skinned("Head")
    )


def _chest() -> Surface:
    arch = (0.075, -0.018, -0.004, -0.018)
    rings = [
        Ring(1.205, 0.118, 0.090, 0.078, y=0.008, lift=arch),
        Ring(1.192, 0.133, 0.108, 0.086, y=0.008, lift=arch),
        Ring(1.235, 0.139, 0.115, 0.094, y=0.008, lift=(0.05, -0.01, 0, -0.01)),
        Ring(1.320, 0.164, 0.124, 0.112, y=0.010, lift=(0.015, 0, 0, 0)),
        Ring(1.390, 0.172, 0.122, 0.118, y=0.012),
        Ring(1.455, 0.170, 0.100, 0.108, y=0.018),
        Ring(1.505, 0.192, 0.068, 0.084, y=0.024, lift=(-0.012, 0.016, 0.004, 0.016)),
        Ring(1.535, 0.116, 0.064, 0.070, y=0.026, lift=(-0.028, 0.012, 0.008, 0.012)),
        Ring(1.572, 0.064, 0.060, 0.056, y=0.026, lift=(-0.056, 0.008, 0.012, 0.008)),
        Ring(1.560, 0.048, 0.046, 0.044, y=0.026, lift=(-0.056, 0.008, 0.012, 0.008)),
    ]
    chest = (
        loft(rings, around=44, square=(2.4, 2.4))
        .swollen((0.075, -0.105, 1.385), (0.06, 0.07, 0.05), (0, -0.012, -0.004))
        .swollen((0.085, 0.12, 1.41), (0.05, 0.06, 0.07), (0, 0.009, 0))
        .swollen((0.0, 0.12, 1.34), (0.022, 0.06, 0.14), (0, -0.006, 0))
        .skinned("Hips", *_SPINE)
    )
    x, _, z = np.moveaxis(chest.points, -1, 0)
    collar = {
        f"{side}Shoulder": smoothstep(sign * x, 0.06, 0.19) * smoothstep(z, 1.33, 1.46)
        for side, sign in (("Left", 1), ("Right", -1))
    }
    kept = 1 - sum(collar.values())
    return replace(chest, weights={bone: w * kept for bone, w in chest.weights.items()} | collar)


def _pelvis() -> Surface:
    belt = (-0.045, 0.010, -0.008, 0.010)
    rings = [
        Ring(0.862, 0.018, 0.035, 0.045, y=0.006),
        Ring(0.880, 0.040, 0.062, 0.085, y=0.006, lift=(0, 0.012, 0, 0.012)),
        Ring(0.925, 0.095, 0.082, 0.108, y=0.006, lift=(0, 0.035, 0, 0.035)),
        Ring(0.975, 0.168, 0.094, 0.112, y=0.006, lift=(0, 0.045, 0, 0.045)),
        Ring(1.035, 0.156, 0.100, 0.100, y=0.006, lift=(-0.015, 0.025, 0, 0.025)),
        Ring(1.098, 0.143, 0.102, 0.086, y=0.006, lift=belt),
        Ring(1.094, 0.120, 0.085, 0.070, y=0.006, lift=belt),
    ]
    pelvis = loft(rings, around=36, square=(2.3, 2.5))
    pelvis = pelvis.swollen((0.065, 0.11, 0.955), (0.05, 0.06, 0.06), (0, 0.012, -0.004))
    return pelvis.skinned("Hips", _SPINE[0])


def _waist() -> Surface:
    rings = [
        Ring(1.00, 0.136, 0.088, 0.082, y=0.006),
        Ring(1.07, 0.137, 0.095, 0.080, y=0.006),
        Ring(1.14, 0.124, 0.099, 0.076, y=0.006),
        Ring(1.21, 0.124, 0.102, 0.080, y=0.007),
        Ring(1.27, 0.134, 0.108, 0.088, y=0.008),
        Ring(1.33, 0.138, 0.104, 0.092, y=0.008),
    ]
    return loft(rings, "joint", 28, square=(2.3, 2.4)).skinned("Hips", *_SPINE)


def _neck() -> Surface:
    rings = [
        Ring(1.48, 0.070, 0.060, 0.056, y=0.026),
        Ring(1.54, 0.058, 0.055, 0.055, y=0.024),
        Ring(1.59, 0.050, 0.052, 0.048, y=0.014),
        Ring(1.65, 0.052, 0.056, 0.054, y=0.006),
        Ring(1.69, 0.050, 0.052, 0.054, y=0.004),
    ]
    return loft(rings, "joint").skinned("Spine2", ("Neck", 1.51, 1.59), ("Head", 1.60, 1.67))


def trunk() -> list[Surface]:
    """Everything that is not a limb."""
    ear = ball((0, 0, 0), (0.022, 0.019, 0.007), "accent").skinned("Head")
    ear = ear.moved((0.0755, 0.008, 1.702), rotation(1, 96))
    return [head(), ear, ear.mirrored(), _neck(), _chest(), _waist(), _pelvis()]
