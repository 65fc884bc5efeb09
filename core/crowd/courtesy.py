"""Both give way: of two who pass on open floor, the one planned first takes half the swerve."""

from dataclasses import replace

import numpy as np

from ..math.planar import from_planar, to_planar
from .environment import CrowdEnvironment
from .plan import Plan
from .planning import CrowdPlanner
from .traffic import HEADROOM

_PASSING, _LEAST_SWERVE = 1.35, 0.12
"""Metres within which two people pass each other, and of a swerve that is worth sharing."""
_WALKING, _CLOSING = 0.5, 0.9
"""m/s of each, and of one against the other."""
_SPREAD = 2.6
"""Seconds on either side of the meeting."""


def share_swerves(plans: dict[int, Plan], planner: CrowdPlanner, env: CrowdEnvironment) -> None:
    """Moves both the same way, so the gap between them stays. `plans` are in the order planned."""
    numbers = [n for n, plan in plans.items() if plan.swerve and plan.part.kind != "together"]
    if len(numbers) < 2:
        return
    units, every = env.space.units, max(round(env.rate / 4), 1)
    points = np.array([plans[n].track.places[::every] for n in numbers]) / units
    places, floors = to_planar(points).astype(np.complex64), points[..., 2]
    velocity = np.gradient(places, axis=1) * env.rate / every
    places[~(np.abs(velocity) > _WALKING)] = np.nan
    for later, number in enumerate(numbers):
        swerve = plans[number].swerve
        assert swerve
        rows = np.flatnonzero(np.abs(swerve.aside[::every]) > _LEAST_SWERVE * units)
        apart = np.nan_to_num(np.abs(places[:later, rows] - places[later, rows]), nan=np.inf)
        for earlier in np.flatnonzero(apart.min(axis=1, initial=np.inf) < _PASSING):
            row = rows[apart[earlier].argmin()]
            closing = abs(velocity[earlier, row] - velocity[later, row])
            if closing > _CLOSING and abs(floors[earlier, row] - floors[later, row]) < HEADROOM:
                pair = _shared(plans[numbers[earlier]], plans[number], row * every, env)
                if pair and planner.settle(pair):
                    plans[numbers[earlier]], plans[number] = pair


def _shared(
    earlier: Plan, later: Plan, row: int, env: CrowdEnvironment
) -> tuple[Plan, Plan] | None:
    assert later.swerve
    back = -later.swerve.aside[row] * later.swerve.left[row] / 2
    towards = complex(to_planar(earlier.track.places[row] - later.track.places[row]))
    if (back * towards.conjugate()).real <= 0:
        return None  # It swerves for somebody else.
    times = (np.arange(len(env.frames)) - row) / env.rate / _SPREAD
    bump, moved = np.cos(np.pi / 2 * np.clip(times, -1, 1)) ** 2, []
    for plan in (earlier, later):
        assert plan.swerve
        aside = (back / plan.swerve.left[row]).real * bump
        speeds = np.abs(np.gradient(to_planar(plan.track.places))) * env.rate / env.space.units
        room = plan.swerve.room - np.array([aside, -aside])
        if room.min() < -0.01 * env.space.units or not (speeds[bump > 0.01] > _WALKING / 2).all():
            return None
        places = plan.track.places + from_planar(aside * plan.swerve.left, 0.0)
        swerve = plan.swerve._replace(aside=plan.swerve.aside + aside, room=room)
        moved.append(replace(plan, track=replace(plan.track, places=places), swerve=swerve))
    return (
        (moved[0], moved[1])
        if not moved[0].track.touches(moved[1].track, env.frames, env.space.units).any()
        else None
    )
