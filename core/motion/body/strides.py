"""Adds the layers of recorded strides to the body and to the swinging feet."""

from typing import NamedTuple

import numpy as np

from ...arrays import Floats
from ...math.filters import rate_of, smooth
from ...math.interpolation import clamp, lerp, smoothstep
from ...math.planar import phasor
from ...styles.profile import default_profile
from ...styles.stride import Stride
from ..data.context import Context
from ..data.curves import Curves
from ..data.gait import Gait
from ..data.kinematics import SIGNS
from ..data.parameters import pick
from ..data.stride_layer import WeightedLayers, swing_terms
from ..data.timeline import Timeline
from .phase import GaitPhase
from .swing_table import Swings

_LOWER_BODY = ("sway", "surge", "pelvis_height", "pelvis_yaw", "pelvis_roll", "knee_out")
_ON_THE_MOVE = (*_LOWER_BODY, "twist", "head_yaw")
"""A posture in these would leave a standing character facing the wrong way, or off its feet."""
_ARM_TURNS = ("arm_turn_forward", "arm_turn_out", "arm_turn_in")
_STANDING = 0.75
"""The share of a walk's posture that is kept at rest."""
_BORROWED = 0.5
"""The share of a posture that carries over to a gait with no stride of its own."""
_SLOW_POWER, _FAST_GAIN = 0.7, 0.3
"""How a stride's swing falls off below its own pace, and grows above it."""
_STAIRS_SWING, _STAIRS_HIPS, _STAIRS_LIFT = 0.7, 0.25, 0.5
"""Shares that are kept on stairs: of the body's swing, the hips' own, and the feet's lift."""
_FOOT, _GRADE = 0.25, 0.5
_MOST_SCALED = 3.0
_LONGEST_SWING, _TOES_UP = 1.25, 0.5
_FREE_AFTER, _LEAST_GAPS = (0.0, 1.2), (-0.006, 0.002)
"""Ticks from either end of a swing, and the metres that the sole must be clear by at each."""
_SCALED_BY = {
    "sway": "lateral_shift", "pelvis_yaw": "pelvis_rotation", "pelvis_roll": "pelvis_obliquity",
}  # fmt: skip
"""Parameters that scale a stride's own swing, as they do the solver's."""


def stride_offsets(context: Context, timeline: Timeline, gait: Gait, phase: GaitPhase) -> Curves:
    if not (layers := timeline.strides(gait.ticks)):
        return {}
    climb = np.abs(gait.climb)
    moving = np.maximum(smoothstep(phase.pace, 0.0, 0.6), climb * phase.stepping)
    size = _swing_size(gait, phase)
    total: Curves = {}
    for layer, weight in layers:
        stride, waves = layer.stride, layer.waves(phase.phase)
        runs, scales = stride.gait == "run", _scales(gait, stride)
        legs, upper = (run if runs else 1 - run for run in (gait.run, gait.carriage))
        borrowed = (1 - upper) * _BORROWED * _unfilled(layers, stride)
        for name, wave in waves.items():
            own = legs if name in _LOWER_BODY else upper
            held = moving if name in _ON_THE_MOVE else lerp(_STANDING * (not runs), 1.0, moving)
            held = held * (own if name in _LOWER_BODY else own + borrowed)
            curve = layer.means[name] * held + wave * (own * size) * scales.get(name, 1.0)
            if name in ("pelvis_height", "surge"):
                curve *= lerp(1.0, _STAIRS_HIPS, climb) * (1 - clamp(gait.crouch))
            total[name] = total.get(name, 0.0) + weight * (curve if len(curve) > 1 else curve[0])
    forward, out, inward = (total.pop(name) for name in _ARM_TURNS)
    total["arm_turn"] = -np.array([forward, SIGNS * out, SIGNS * inward])
    # The pelvis's height has no spring after it to round off where the phase changes its rate.
    total["pelvis_height"] = smooth(total["pelvis_height"], 2)
    total["pelvis_shift"] = smooth(total.pop("sway") - 1j * total.pop("surge"), 2)
    return total


def _swing_size(gait: Gait, phase: GaitPhase) -> Floats:
    """1 in a stride forward at the style's own speed, and 0 at rest, sideways and backwards."""
    size = clamp(phase.pace) ** _SLOW_POWER + _FAST_GAIN * np.maximum(phase.pace - 1, 0)
    size = lerp(size, _STAIRS_SWING, np.abs(gait.climb))
    if gait.travel.aimed.any():
        ahead = -(rate_of(gait.travel.place) * phasor(-gait.stance_heading)).imag
        size *= smooth(1 - gait.travel.aimed * (1 - clamp(ahead / (gait.speed + 1e-6))), 15)
    return np.asarray(size * phase.stepping)


def _unfilled(layers: WeightedLayers, stride: Stride) -> Floats | float:
    """The share of the other gait that has no stride."""
    return 1 - sum(weight for layer, weight in layers if layer.stride.gait != stride.gait)


def _scales(gait: Gait, stride: Stride) -> dict[str, Floats]:
    """By how much the parameters and the profile differ from those that a stride was fitted to."""
    fitted, prefix = stride.solver_parameters, "run_" * (stride.gait == "run")

    def ratio(name: str) -> Floats:
        return np.asarray(getattr(gait.params, name) / fitted[name])

    def gain(name: str) -> Floats:
        return gait.upper.against(name, default_profile())

    arms = ratio(f"{prefix}arm_swing") * gain("arm_swing_gain")
    scales = {name: ratio(parameter) for name, parameter in _SCALED_BY.items()}
    scales |= dict.fromkeys(_ARM_TURNS, arms)
    scales["elbow"] = ratio(f"{prefix}elbow_swing_bend") * gain("elbow_swing_gain")
    return {name: clamp(scale, 0, _MOST_SCALED) for name, scale in scales.items()}


class SwingOffsets(NamedTuple):
    """Zero, or an array over the swings' samples."""

    place: Floats | float = 0.0
    height: Floats | float = 0.0
    pitch: Floats | float = 0.0
    toes: Floats | float = 0.0
    """The share of a foot's droop that its toes bend up by, so that long ones need no more lift."""
    least_gap: Floats | float = -np.inf
    """Metres under the sole. A slow, low swing would otherwise scuff the ground near its ends."""

    @property
    def most_lowered(self) -> Floats | float:
        """Metres by which they can bring any part of the sole down."""
        tilted: Floats = _FOOT * np.abs(self.pitch) + _GRADE * np.abs(self.place)
        return np.asarray(tilted - np.minimum(self.height, 0))


def swing_offsets(swings: Swings) -> SwingOffsets:
    """Each is scaled for the length of its step, and is gone as the foot leaves and lands."""
    gait, of, middle = swings.gait, swings.of, swings.middle
    layers, circling = swings.timeline.strides(gait.ticks), swings.shape("out")
    if not layers and not circling.any():
        return SwingOffsets()
    to_world, stairs = phasor(gait.stance_heading[middle]), swings.upstairs + swings.downstairs
    onward = np.maximum(-(swings.way / to_world).imag, 0) * ~swings.from_jump
    side, terms, level = swings.side[of], swing_terms(swings.share), (1 - stairs)[of]
    ahead, up, pitch, toes, styled = np.zeros((5, len(of)))
    aside = (circling * smoothstep(onward, 0.1, 0.6))[of] * np.sin(np.pi * swings.share) ** 2
    kind = swings.stances.is_hop[swings.left + 1].astype(int)
    hopping = kind | swings.stances.is_hop[swings.left]
    for layer, weight in layers:
        length = onward / layer.stride.length
        if layer.stride.hops:
            length = np.where(hopping, gait.speed[middle] / layer.stride.number("speed")[0], length)
        share = pick(weight, middle) * (
            swings.run if layer.stride.gait == "run" else 1 - swings.run
        )
        styled += share[of]
        share *= 1 - clamp(gait.crouch[middle])
        size = (share * smoothstep(length, 0.0, 0.7))[of]
        own = {
            name: (weights[kind[of], side] * terms).sum(axis=1)
            for name, weights in layer.swings.items()
        }
        ahead += own["ahead"] * (share * np.minimum(length, _LONGEST_SWING))[of] * level
        aside += own["aside"] * size
        up += size * lerp(_STAIRS_LIFT * np.maximum(own["up"], 0), own["up"], level)
        pitch += own["pitch"] * size * level
        toes += _TOES_UP * size * level
    free = smoothstep(np.minimum(swings.since, swings.until), *_FREE_AFTER) * smoothstep(
        styled, 0, 0.3
    )
    place = ((1 - 2 * side) * aside - 1j * ahead) * to_world[of]
    return SwingOffsets(place, up, pitch, toes, lerp(*_LEAST_GAPS, free))
