"""Plans a whole crowd."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..body import Body
from ..props import PropMove
from .courtesy import share_swerves
from .doors import door_motion
from .environment import CrowdEnvironment
from .flow import DENSE, flow
from .people import person_of
from .plan import Plan
from .planning import CrowdPlanner
from .spec import Crowd
from .traffic import AgentTrack


@dataclass(frozen=True, eq=False)
class CrowdPlan:
    plans: dict[int, Plan]
    """By number, in rising order."""
    warnings: tuple[str, ...]


def plan_crowd(
    crowd: Crowd,
    env: CrowdEnvironment,
    bodies: Mapping[int, Body],
    others: Iterable[AgentTrack] = (),
    rerolls: Sequence[int] = (),
    progress: Callable[[int], object] = lambda _done: None,
) -> CrowdPlan:
    """The people with these numbers and bodies. Raises InputError if there is no room."""
    planner, plans = CrowdPlanner(crowd, env, others), dict[int, Plan]()
    parts, warnings = planner.cast.parts, planner.cast.warnings
    order = [number for number in dict.fromkeys((*parts, *bodies)) if number in bodies]
    walking = [n for n in order if n not in parts or parts[n].kind == "together"]
    flowing = walking if len(walking) > DENSE * env.floor_area and len(walking) > 4 else []
    for number in (number for number in order if number not in flowing):
        progress(len(plans))
        plans[number] = planner.plan(number, 0, bodies[number])
    share_swerves(plans, planner, env)
    if flowing:
        people = [person_of(crowd, number, 0, bodies[number], env.stage) for number in flowing]
        plans |= dict(zip(flowing, flow(people, crowd, env, planner.traffic.tracks), strict=True))
        planner.settle(plans[number] for number in flowing)
    for number in rerolls:
        plans[number] = planner.plan(number, plans[number].person.roll + 1, bodies[number])
    missed = [
        n for n, plan in plans.items() if n in parts and n not in rerolls and not _plays(plan)
    ]
    if len(missed) > len(parts) / 4:
        warnings.append(
            f"{len(missed)} people walk alone, as they found no room for their part. Use fewer "
            "people, or clear the floor round the seats and desks."
        )
    for number, plan in plans.items():
        party = (
            plans[n].track
            for n in plan.part.party
            if n in plans and plans[n].part is plan.part and not plan.part.queue
        )
        plans[number] = replace(plan, company=tuple(party))
    return CrowdPlan(dict(sorted(plans.items())), tuple(warnings))


def _plays(plan: Plan) -> bool:
    return plan.part.kind != "walk" and (plan.part.kind != "sit" or bool(plan.stays))


def through_doors(
    plans: Mapping[int, Plan], others: Mapping[int, AgentTrack], env: CrowdEnvironment
) -> tuple[dict[int, Plan], tuple[PropMove, ...]]:
    """The plans with their pushes, and the moves of the doors, for them and for other people."""
    tracks = {n: it.at(env.frames) for n, it in others.items()}
    tracks |= {n: plan.track.places for n, plan in plans.items()}
    plans, moves = dict(plans), []
    for door in env.doors:
        move, pushes = door_motion(door, tracks, env.frames, env.rate, env.space)
        moves += [move] * (not np.allclose(move.motion, np.eye(4)))
        for number in pushes.keys() & plans.keys():
            plans[number] = replace(plans[number], pushes=(*plans[number].pushes, pushes[number]))
    return plans, tuple(moves)
