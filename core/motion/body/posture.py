"""A style's own bearing: how the head and arms are held, and how the body favours a leg."""

import numpy as np

from ...math.filters import smooth
from ...math.interpolation import clamp, lerp, smoothstep
from ...math.noise import drift
from ..data.context import Context
from ..data.curves import Curves
from ..data.gait import Gait
from ..data.kinematics import SIGNS
from ..data.timeline import Timeline
from .phase import GaitPhase

_HELD = {
    "head_bow": "head_pitch",
    "head_tilt": "head_roll",
    "trunk_bend": "bend",
    "knee_out": "knee_out",
}
"""Entries of the profile that hold at rest too, and the offset that each is."""
_ARM = ("arm_raise", "arm_spread", "arm_turn_in")
_FAVOURING = ("stance_dip", "stance_lurch", "stance_bow", "hip_hike")
_BEARING_AT = (0.2, 0.15)
"""Shares of the stride from its landing at which a leg bears the most, in a walk and in a run."""
_LAG = 3
_REELING = {"bend": 0.45, "lean": 0.3, "head_roll": 0.7, "head_pitch": 0.5, "head_yaw": 0.7}
_FLAILING = {"arm_out": 0.55, "arm_forward": 0.7, "elbow": 0.9}
"""Radians that each wanders for each metre of `stagger`."""
_REELING_RATE, _STANDING_REEL, _STREAM = 3.5, 0.4, 6


def posture(context: Context, timeline: Timeline, gait: Gait, phase: GaitPhase) -> Curves:
    shape = gait.upper
    if not shape.has(*_HELD, *_ARM, *_FAVOURING, "stagger"):
        return {}
    curves = {offset: shape[name] for name, offset in _HELD.items()}
    if shape.has(*_ARM):
        forward, out, inward = (shape[name] for name in _ARM)
        curves["arm_turn"] = -np.array([forward, SIGNS * out, SIGNS * inward])
    for more in (_favouring(gait, phase), _reeling(context, gait, phase)):
        curves |= {name: curves.get(name, 0.0) + curve for name, curve in more.items()}
    return curves


def _favouring(gait: Gait, phase: GaitPhase) -> Curves:
    """Once a stride, the body sinks, leans and bows over a leg, and hitches it in its swing."""
    shape, peak = gait.shape, lerp(*_BEARING_AT, gait.run)
    size = phase.stepping * smoothstep(phase.pace, -0.4, 0.5)
    bearing = size * ((1 + SIGNS * phase.wave(peak, _LAG)) / 2) ** 2
    swinging = size * ((1 - SIGNS * phase.wave(peak + 0.05, _LAG)) / 2) ** 2
    dip = (shape["stance_dip"] * bearing).sum(axis=0) * (1 - 0.6 * np.abs(gait.climb))
    return {
        "pelvis_height": -smooth(dip, 3),
        "bend": (SIGNS * shape["stance_lurch"] * bearing).sum(axis=0),
        "lean": (shape["stance_bow"] * bearing).sum(axis=0),
        "pelvis_roll": -(SIGNS * shape["hip_hike"] * swinging).sum(axis=0),
    }


def _reeling(context: Context, gait: Gait, phase: GaitPhase) -> Curves:
    """The trunk, head and arms of someone who staggers are never steady, even at rest."""
    amount = gait.shape["stagger"] * np.minimum(gait.params.variation, 1.0) * phase.since_start
    if not amount.any():
        return {}
    amount = amount * lerp(_STANDING_REEL, 1.0, clamp(2 * phase.pace))
    seed, count = context.shot.seed * 8 + _STREAM, len(_REELING)
    noise = amount * drift(seed, gait.ticks * _REELING_RATE, count + 2 * len(_FLAILING))
    arms = noise[count:].reshape(len(_FLAILING), 2, -1)
    curves = {name: size * one for (name, size), one in zip(_REELING.items(), noise, strict=False)}
    return curves | {
        name: size * (one + amount * (name != "arm_forward"))
        for (name, size), one in zip(_FLAILING.items(), arms, strict=True)
    }
