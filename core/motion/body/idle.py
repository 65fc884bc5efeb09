"""Standing about: shifts of weight from leg to leg, postural sway, and glances."""

import numpy as np

from ...arrays import Floats
from ...math.filters import running_max, smooth
from ...math.interpolation import clamp, smoothstep
from ...math.noise import drift, holds
from ..data.context import Context
from ..data.curves import Curves
from ..data.gait import Gait
from ..data.timeline import Timeline
from ..data.variation import weight_side
from .phase import GaitPhase

_GLANCE_TIMES, _FIDGET_TIMES = (210, 34), (170, 80)
"""Ticks from one to the next, and that each takes."""
_SWAY_RATE = 1.8
"""Against `drift`, this puts postural sway at 0.1 to 0.5 Hz, as on a force plate."""
_SHIFT, _HIP_HIKE, _SHIFT_TURN = 0.032, 0.05, 0.04
"""With the weight on one leg: metres that the hips go towards it, their roll and their yaw."""
_SWAY, _BODY_HEIGHT = 0.013, 0.96
"""Metres that the hips sway; the body sways about the ankles, this far below."""
_GLANCE, _GLANCE_NOD, _GLANCE_TWIST = 0.42, 0.09, 0.2
"""Radians of the head's yaw and pitch, and the share of its yaw that the chest follows with."""
_CHEST_LAG = 12
_TRUNK, _ARM, _ELBOW = 0.026, 0.05, 0.075
"""Radians by which they wander."""
_BUSY = 0.75
"""The share of all this that stops while a hand is at work."""
_SETTLING = 45
"""Ticks that it takes to set in, and to die down."""


def idle_motion(context: Context, timeline: Timeline, gait: Gait, phase: GaitPhase) -> Curves:
    amount = _amount(timeline, gait, phase)
    if not len(active := np.flatnonzero(amount > 1e-9)):
        return {}
    ticks, seed = gait.ticks[active], context.shot.seed * 8 + 1
    weight = weight_side(context.shot.seed, ticks)
    glance, followed = (
        holds(seed + 2, ticks - lag, *_GLANCE_TIMES) ** 3 for lag in (0, _CHEST_LAG)
    )
    fidgets = np.array([holds(seed + 3 + side, ticks, *_FIDGET_TIMES) for side in (0, 1)])
    across, along, bow, turn, *arms = drift(seed, ticks * _SWAY_RATE, 6)
    curves = {
        "pelvis_shift": _SHIFT * weight + _SWAY * (0.6 * across + 1j * along),
        "pelvis_roll": -_HIP_HIKE * weight,
        "pelvis_yaw": _SHIFT_TURN * weight + 0.3 * _GLANCE_TWIST * _GLANCE * followed,
        # The shoulders tilt against the hips, and stay over the feet.
        "bend": 0.15 * _HIP_HIKE * weight + _SWAY / _BODY_HEIGHT * across,
        "lean": _TRUNK * bow - _SWAY / _BODY_HEIGHT * along,
        "twist": _GLANCE_TWIST * _GLANCE * followed + _TRUNK * turn,
        "head_yaw": _GLANCE * glance,
        "head_pitch": _GLANCE_NOD * holds(seed + 5, ticks, *_GLANCE_TIMES),
        "head_roll": _HIP_HIKE * 0.5 * weight,
        "arm_forward": _ARM * (np.array(arms) + 0.4 * fidgets),
        "elbow": _ELBOW * (0.8 + 0.6 * np.array(arms) + fidgets),
    }
    whole = {}
    for name, curve in curves.items():
        whole[name] = np.zeros((*curve.shape[:-1], len(amount)), curve.dtype)
        whole[name][..., active] = curve * amount[active]
    return whole


def _amount(timeline: Timeline, gait: Gait, phase: GaitPhase) -> Floats:
    """1 at rest by default, and 0 on the first frame, on the move and in a jump."""
    ticks, busy = gait.ticks, np.minimum(gait.moving + phase.stepping * (gait.speed > 0), 1.0)
    for jump in timeline.jumps:
        busy[(ticks > jump.start) & (ticks < jump.end)] = 1.0
    for hand in timeline.goals.hands:
        during = (ticks > hand.start) & (ticks < hand.release)
        busy[during] = np.maximum(busy[during], _BUSY)
    calm = 1 - smooth(running_max(busy, _SETTLING // 3), _SETTLING * 2 // 3)
    restless = np.minimum(gait.params.variation * (1 + gait.params.restlessness), 2.5)
    return np.asarray(
        calm * restless * smoothstep(ticks, 0, 2 * _SETTLING) * (1 - 0.6 * clamp(gait.crouch))
    )
