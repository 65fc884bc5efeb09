"""Hops: a second landing of the same foot within its swing, as a skip has."""

import numpy as np

from ...math.filters import RATE
from ...math.interpolation import lerp
from ..data.context import Context
from ..data.footstep import Footstep
from ..data.gait import Gait
from ..data.parameters import pick
from ..data.stride_layer import WeightedLayers
from ..data.timeline import Timeline
from .placement import place_feet

_LEAST_WEIGHT = 0.75
"""A foot hops or it does not, so a blend must be mostly the style that does."""
_LEAST_FLIGHT = 0.85
"""The share of the recorded swing's time that leaves room for the hop."""
_STEEPEST = 0.12


def with_hops(
    context: Context, timeline: Timeline, gait: Gait, footsteps: list[Footstep]
) -> list[Footstep]:
    """The footsteps with the hops of the style between them. Those given stay as they are."""
    hopping = [part for part in timeline.strides(gait.ticks) if part[0].stride.hops]
    if not hopping:
        return footsteps
    result, hops, latest = list[Footstep](), [], dict[int, Footstep]()
    for step in footsteps:
        before, latest[step.side] = latest.get(step.side), step
        if before and not step.jump and (hop := _hop(gait, hopping, before, step)):
            result.append(hop)
            hops.append(hop)
        result.append(step)
    place_feet(context, timeline, gait, hops)
    return result


def _hop(gait: Gait, layers: WeightedLayers, before: Footstep, step: Footstep) -> Footstep | None:
    side, index = step.side, int(gait.index(np.array(step.lifted)))
    layer, weight = max(layers, key=lambda part: pick(part[1], index))
    stride, run, way = layer.stride, gait.run[index], abs(step.at - before.at)
    duty, at, stay = (stride.number(name)[side, 0] for name in ("duty", "hop_at", "hop_duty"))
    swing = step.strike - step.lifted
    if (
        not stay
        or pick(weight, index) * (run if stride.gait == "run" else 1 - run) < _LEAST_WEIGHT
        or swing * gait.cadence[index] / (2 * RATE) < _LEAST_FLIGHT * (1 - duty)
        or abs(step.height - before.height) > _STEEPEST * way
        or gait.backward[index] > 0.5
    ):
        return None
    strike, toe_off, over = (
        lerp(step.lifted, step.strike, (share - duty) / (1 - duty))
        for share in (at, at + stay, at + stay / 2 + layer.hop_lead[side])
    )
    place, yaw = (
        np.interp(over, gait.ticks, curve[side]).item() for curve in (gait.places, gait.yaws)
    )
    return Footstep(side, place, yaw, strike, over, step.lifted, toe_off=toe_off, is_hop=True)
