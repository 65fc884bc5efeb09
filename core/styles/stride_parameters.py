"""The parameters that go with a recorded stride: its speed, cadence and size of swing."""

from collections.abc import Mapping

import numpy as np

from ..arrays import Floats
from ..parameters import PARAMETERS

_LONGER_STEP = 1.3
"""How much longer than its own a style's steps may grow, when it is hurried."""
_SLOWEST_CADENCE = 0.75
_RUN_MARGIN = 0.15
"""m/s between a stride's speed and where the change to the other gait begins."""
_RUN_CADENCE, _RUN_CADENCE_POWER, _USUAL_RUN = 0.935, 0.22, 3.0
"""A run's cadence for each unit of `run_step_frequency`, as the footsteps have it."""
_SWING = (4.0, 20.0)
"""Degrees. The solver's own arms stay modest, and the stride adds the rest."""
_STANDING_BEND = 0.6
"""The share of a walk's straightest knee that is kept at rest."""
_USUAL_LIFT = 0.16
"""Metres that an ankle rises in a walk with the default clearances."""
_RUN_STRIKE = 12.0


def stride_parameters(gait: str, values: Mapping[str, Floats]) -> dict[str, float]:
    """`values` are those of a `Stride`."""
    speed, cadence = values["speed"].item(), 2 / values["seconds"].item()
    duty, step = float(values["duty"].mean()), speed / cadence
    arms, elbows = (
        float(np.clip(np.ptp(values[name], axis=1).mean() / 2, *_SWING))
        for name in ("arm_forward", "elbow")
    )
    start, span = (_default(name) for name in ("run_start_speed", "run_transition"))
    if gait == "run":
        found = {
            "run_speed": speed,
            "run_start_speed": min(start, speed - span - _RUN_MARGIN),
            "run_step_frequency": cadence
            / _RUN_CADENCE
            / (speed / _USUAL_RUN) ** _RUN_CADENCE_POWER,
            "run_step_length": _LONGER_STEP * step,
            "run_duty_factor": duty,
            "run_arm_swing": arms,
            "run_elbow_swing_bend": elbows,
            "run_heel_strike_angle": _RUN_STRIKE,
        }
    else:
        low = min(float(np.ptp(values["ankle_up"], axis=1).min()) / _USUAL_LIFT, 1.0)
        found = {
            "walk_speed": speed,
            "run_start_speed": max(start, speed + _RUN_MARGIN),
            "run_speed": max(_default("run_speed"), speed + span + 2 * _RUN_MARGIN),
            "step_frequency": cadence,
            "min_step_frequency": _SLOWEST_CADENCE * cadence,
            "step_length": max(_LONGER_STEP * step, 0.5 * _default("step_length")),
            # A walk that leaves the ground goes back to a plain one where it cannot.
            "duty_factor": duty if duty > 0.5 else _default("duty_factor"),
            "step_height": _default("step_height") * low,
            "toe_clearance": _default("toe_clearance") * max(low, 0.75),
            "stand_knee_bend": max(_STANDING_BEND * values["knee"].min(), 5.0),
            "arm_swing": arms,
            "elbow_swing_bend": elbows,
        }
    kept = {
        name: round(min(max(float(value), PARAMETERS[name].low), PARAMETERS[name].high), 3)
        for name, value in found.items()
    }
    needed = ("duty_factor", "run_duty_factor")
    return {n: v for n, v in kept.items() if v != _default(n) or n in needed}


def _default(name: str) -> float:
    return PARAMETERS[name].default or 0.0
