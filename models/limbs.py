"""The mannequin's left arm and leg."""

from dataclasses import replace

import numpy as np

from ..core.arrays import Point
from .lofts import Ring, Surface, ball, loft, rotation
from .skeleton import ANKLE, BALL, DIGITS, ELBOW, HIP, KNEE, SHOULDER, WRIST, Digit, raised

_LYING = rotation(0, -90)
"""Lays a loft along Y with its front upwards, so that a ring's `z` becomes Y and `-y` height."""
_TOES = (
    (-0.0305, 0.0150, 0.210),
    (-0.0060, 0.0105, 0.208),
    (0.0120, 0.0098, 0.201),
    (0.0285, 0.0092, 0.191),
    (0.0420, 0.0085, 0.178),
)
"""Across from the ankle, half width, and the tip's distance ahead of the ankle."""


def _hinge(at: Point, radius: float, bone: str) -> list[Surface]:
    """A ball with a bright pin through it."""
    pin = ball((0, 0, 0), (radius * 0.46, radius * 0.46, radius * 0.2), "accent", 12)
    ends = [pin.moved(np.add(at, (x * radius, 0, 0)), rotation(1, 90)) for x in (-0.87, 0.87)]
    return [part.skinned(bone) for part in (ball(at, radius, around=20), *ends)]


def _finger(name: str, digit: Digit) -> Surface:
    first, second, end = -np.cumsum(digit.lengths)
    base = 1.7 if name == "Thumb" else 1.08
    profile = [
        (end, 0.45), (end + 0.006, 0.84), (second, 0.88), (first, 1.02), (first / 2, base * 0.94),
        (0.0, base), (0.012, base * 0.8),
    ]  # fmt: skip
    rings = [Ring(z, r, r, r) for z, r in np.multiply(profile, (1, digit.radius))]
    joints = [
        (f"LeftHand{name}{index}", z + 0.008, z - 0.008)
        for index, z in enumerate((0.0, first, second), 1)
    ]
    finger = loft(rings, around=8, steps=2).skinned("LeftHand", *joints)
    return finger.moved(np.add(WRIST, digit.root), digit.turn)


def _hand() -> list[Surface]:
    knuckles = (0.0, 0.0, 0.01, 0.0)
    rings = [
        Ring(-0.114, 0.009, 0.041, 0.039, lift=knuckles),
        Ring(-0.098, 0.0145, 0.044, 0.042, lift=knuckles),
        Ring(-0.065, 0.0165, 0.044, 0.043, x=-0.001),
        Ring(-0.032, 0.021, 0.036, 0.038, x=-0.002),
        Ring(-0.008, 0.019, 0.027, 0.028),
    ]
    palm = loft(rings, square=(2.4, 2.4)).moved(WRIST).skinned("LeftHand")
    wrist = ball(WRIST, (0.02, 0.026, 0.026)).skinned("LeftHand")
    return [palm, wrist, *(_finger(name, digit) for name, digit in DIGITS.items())]


def arm() -> list[Surface]:
    """In the rest pose."""
    crook = (0.014, 0.008, -0.012, 0.008)
    upper = [
        Ring(-0.282, 0.034, 0.034, 0.034, y=0.006, lift=crook),
        Ring(-0.262, 0.039, 0.040, 0.040, y=0.006, lift=crook),
        Ring(-0.185, 0.043, 0.056, 0.048, y=0.004),
        Ring(-0.115, 0.045, 0.053, 0.056, x=0.002, y=0.002),
        Ring(-0.060, 0.055, 0.060, 0.060, x=0.008, lift=(0, 0.01, 0, -0.01)),
        Ring(0.002, 0.060, 0.066, 0.065, x=0.005, lift=(0, 0.008, 0, -0.03)),
        Ring(0.036, 0.044, 0.052, 0.052, x=-0.005, lift=(0, 0.014, 0, -0.04)),
        Ring(0.052, 0.020, 0.026, 0.026, x=-0.008, lift=(0, 0.008, 0, -0.01)),
    ]
    cuff = (-0.014, -0.008, 0.012, -0.008)
    lower = [
        Ring(-0.257, 0.021, 0.028, 0.028, y=-0.006),
        Ring(-0.225, 0.022, 0.028, 0.028, y=-0.005),
        Ring(-0.160, 0.031, 0.036, 0.034, y=-0.004),
        Ring(-0.075, 0.043, 0.049, 0.043, x=0.002),
        Ring(-0.030, 0.040, 0.042, 0.041, lift=cuff),
        Ring(-0.010, 0.034, 0.034, 0.035, lift=cuff),
    ]
    forearm = loft(lower).moved(ELBOW).skinned("LeftForeArm")
    parts = [loft(upper, around=24).moved(SHOULDER).skinned("LeftArm"), forearm, *_hand()]
    parts += [ball(SHOULDER, 0.051, around=20).skinned("LeftArm")]
    parts += _hinge(ELBOW, 0.036, "LeftForeArm")
    return [replace(part, points=raised(part.points)) for part in parts]


def _shod(rows: list[tuple[float, float, float, float]], edge: float, around: int) -> Surface:
    """A loft with a flat sole, from rows of (Y, X from the ankle, half width, height)."""
    rings = [Ring(y, width, top - edge, edge, x, -edge) for y, x, width, top in rows]
    return loft(rings, around=around, square=(2.0, 4.0)).moved((ANKLE[0], 0, 0), _LYING)


def _foot() -> list[Surface]:
    rows = [
        (-0.166, -0.004, 0.040, 0.026), (-0.145, 0.002, 0.051, 0.036),
        (-0.105, 0.003, 0.049, 0.050), (-0.055, 0.003, 0.041, 0.080),
        (-0.020, 0.001, 0.037, 0.090), (0.020, 0.0, 0.037, 0.084),
        (0.052, 0.0, 0.035, 0.074), (0.064, 0.0, 0.020, 0.040),
    ]  # fmt: skip
    parts = [_shod(rows, 0.016, 24)]
    for x, width, tip in _TOES:
        top = 0.012 + width
        rows = [
            (-tip, x, width * 0.7, top * 0.75), (0.012 - tip, x, width * 1.1, top),
            (0.04 - tip, x, width, top * 1.05), (-0.13, x * 0.9, width, top * 1.2),
        ]  # fmt: skip
        parts.append(_shod(rows, 0.008, 8))
    toes = ("LeftToeBase", BALL[1] + 0.016, BALL[1] - 0.008)
    return [part.skinned("LeftFoot", toes, axis=1) for part in parts]


def leg() -> list[Surface]:
    """In the rest pose."""
    groin, cap = (0.008, 0.055, -0.012, -0.045), (-0.016, 0.012, 0.026, 0.012)
    thigh = [
        Ring(0.538, 0.046, 0.048, 0.042, y=-0.008, lift=cap),
        Ring(0.560, 0.054, 0.058, 0.052, y=-0.008, lift=cap),
        Ring(0.640, 0.064, 0.070, 0.062, y=-0.008),
        Ring(0.750, 0.080, 0.090, 0.078, x=0.003, y=-0.005),
        Ring(0.850, 0.086, 0.092, 0.088, x=0.003, lift=(0, 0.02, -0.005, -0.02)),
        Ring(0.925, 0.085, 0.085, 0.090, x=0.002, lift=groin),
        Ring(0.940, 0.070, 0.070, 0.072, lift=groin),
    ]
    notch = (0.008, -0.012, -0.028, -0.012)
    shin = [
        Ring(0.100, 0.029, 0.033, 0.032, lift=(0.006, 0.004, 0, 0.004)),
        Ring(0.140, 0.029, 0.032, 0.033),
        Ring(0.230, 0.036, 0.036, 0.042),
        Ring(0.330, 0.055, 0.044, 0.070, x=0.002),
        Ring(0.410, 0.060, 0.050, 0.078, x=0.002),
        Ring(0.485, 0.051, 0.052, 0.054, y=-0.004, lift=notch),
        Ring(0.508, 0.045, 0.047, 0.044, y=-0.005, lift=notch),
    ]
    aside = (HIP[0], 0.0, 0.0)
    return [
        ball(HIP, 0.079, around=24).skinned("LeftUpLeg"),
        loft(thigh, around=24).moved(aside).skinned("LeftUpLeg"),
        *_hinge(KNEE, 0.049, "LeftLeg"),
        loft(shin, around=24).moved(aside).skinned("LeftLeg"),
        *_hinge(ANKLE, 0.034, "LeftFoot"),
        *_foot(),
    ]
