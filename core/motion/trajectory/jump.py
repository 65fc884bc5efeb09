"""The root's travel through a jump: from standing, or on the move under live input."""

import math

import numpy as np

from ...math.filters import RATE
from ...math.interpolation import spline
from ...math.planar import from_planar, to_planar
from ..data.jump import ballistic_arc, pushing_ticks
from ..data.timeline import Timeline
from .steering import Steering

RUNNING_JUMP_SPEED = 0.5
"""m/s under which a jump is taken from standing."""
REACTION = 14
"""Ticks until a new plan can first move a foot."""


def jump_from_standing(
    timeline: Timeline, height: float | None, way: tuple[complex, float] | None
) -> None:
    """Write a jump off both feet: on the spot, or by an offset and a rise."""
    trajectory, params = timeline.trajectory, timeline.parameters.at(timeline.now)
    here, (offset, rise) = trajectory.point(), way or (0j, 0.0)
    arc = ballistic_arc(params, False, height, rise, None if way is None else abs(offset))
    lead = -arc.jump(0.0, 0.0, params).start
    jump = arc.jump(trajectory.now + lead, float(here[2]), params)
    # The body tips forward over its feet to push, and the feet land ahead of it to brake.
    air = jump.land - jump.liftoff
    pushing = min(0.6 * lead, RATE * 0.6 * arc.seconds / max(abs(offset), 1e-6))
    speed = 1 / (air + pushing)
    knots = [
        (jump.liftoff - pushing, 0.0, 0.0),
        (jump.liftoff, speed * pushing / 2, speed),
        (jump.land, 1 - speed * pushing / 2, speed),
        (jump.land + pushing, 1.0, 0.0),
    ]
    ticks = np.arange(trajectory.now + 1, math.ceil(max(jump.end, knots[-1][0])) + 1, dtype=float)
    place = complex(to_planar(here)) + offset * spline(ticks, knots)
    floor = np.where(ticks < jump.liftoff + air / 2, *jump.floors)
    timeline.base.update_base(from_planar(place, floor), trajectory.now + 1)
    trajectory.extend(place, floor, trajectory.heading())
    timeline.jumps.append(jump)


def running_jump(timeline: Timeline, steering: Steering, tick: int) -> bool:
    """Push off the next foot to land, if there is a way through the air and ground beyond."""
    trajectory = timeline.trajectory
    landing = min(
        (one.strike for one in timeline.footsteps[-12:] if one.strike > tick + REACTION + 8),
        default=tick + 45,
    )
    steering.run(math.ceil(landing + pushing_ticks(steering.state(tick).speed)) - tick)
    state, here, params = (
        steering.state(trajectory.now),
        trajectory.point(),
        timeline.parameters.at(tick),
    )
    arc, floor = ballistic_arc(params, True, None, 0.0, None), timeline.base.ground(tick)
    for _ in range(3):
        end = state.place + state.velocity * (arc.seconds + 0.1)
        found = floor.heights(
            from_planar([end], here[2] + arc.apex), arc.apex + params.ground_probe_depth
        )[0]
        if not np.isfinite(found):
            return False
        arc = ballistic_arc(params, True, None, float(found - here[2]), None)
    way = from_planar([state.velocity / (state.speed + 1e-9)] * 2, 0.0)
    through = here + np.array([[0, 0, arc.apex + 0.1], [0, 0, arc.apex + 1.3]])
    room = state.speed * (arc.seconds + 0.3) + state.speed**2 / (2 * params.deceleration)
    if state.speed < RUNNING_JUMP_SPEED or np.isfinite(floor.cast(through, way, room)[0]).any():
        return False
    jump = arc.jump(trajectory.now, float(here[2]), params)
    timeline.jumps.append(jump)
    steering.fly(math.ceil(jump.land) + 4 - trajectory.now, jump.floors)
    return True
