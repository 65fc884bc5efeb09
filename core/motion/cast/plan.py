"""Plans a whole cast: its beats, then who gives way, then where each one looks."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from ...beats import PickUp
from ...body import Body
from ...checks import check_shot
from ...errors import InputError
from ...shot import Shot
from ...stage import Stage
from ..data.context import Whereabouts
from ..data.timeline import LateError
from ..planner import Planner
from .giving_way import Traffic
from .member import Member
from .schedule import PartnerError, depends_on, plan_beats
from .shared_props import MOST_ATTEMPTS, SharedProps, with_doors

Parts = Mapping[str, tuple[Body, Shot]]
Staged = Callable[[str, Stage], Stage]
"""Adds what is one character's own to the stage, such as its clips."""
_HOLD_ROUNDS = 3
"""How often the cast is planned again with waits at places too narrow for two."""
_LOOKS_AWAY = 10
"""Ticks before it moves on that a character takes its eyes off whoever it has met."""
_UNSETTLED = (
    "The characters want the same prop or door at once, and no order settles. Let one of them "
    "wait for the other's beat."
)


def as_shared(_name: str, stage: Stage) -> Stage:
    return stage


def plan_cast(
    parts: Parts, stage: Stage, staged: Staged = as_shared
) -> dict[str, Planner | InputError]:
    """Each character with its trajectory and goals decided, or why they cannot be."""
    stage = with_doors(stage, [shot for _, shot in parts.values()])
    has_doors = any(prop.door for prop in stage.props.values())
    groups = [sorted(parts)] if has_doors else linked_groups(parts)
    holds = defaultdict[str, dict[int, float]](dict)
    best: tuple[int, dict[str, Member | InputError]] | None = None
    for _ in range(_HOLD_ROUNDS + 1):
        cast: dict[str, Member | InputError] = {}
        for group in groups:
            cast |= _plan_group(
                {name: parts[name] for name in group}, lambda n: staged(n, stage), holds
            )
        members = [member for member in cast.values() if isinstance(member, Member)]
        if best and len(members) < sum(isinstance(one, Member) for one in best[1].values()):
            break  # A wait has cost someone an arrival frame.
        traffic = Traffic(members) if len(members) > 1 else None
        stuck = traffic.give_way() if traffic else []
        if best and len(stuck) >= best[0]:
            break
        best, busy = (len(stuck), cast), set[int]()
        for found in stuck:
            if busy.isdisjoint(found[2:]) and traffic and (hold := traffic.hold_for(found)):
                own = holds[hold.member.name]
                own[hold.beat] = own.get(hold.beat, 0.0) + hold.seconds
                busy.update(found[2:])
        if not busy:
            break
    assert best is not None
    cast = best[1]
    for member in cast.values():
        if isinstance(member, Member):
            _aim_looks(member)
    return {name: it.planner if isinstance(it := cast[name], Member) else it for name in parts}


def own_problems(plans: Mapping[str, Planner | InputError]) -> dict[str, tuple[str, ...]]:
    """By character, leaving out those that fail only because another does."""
    return {
        name: plan.problems
        for name, plan in plans.items()
        if isinstance(plan, InputError) and not isinstance(plan, PartnerError)
    }


def linked_groups(parts: Parts) -> list[list[str]]:
    """The characters that are joined by naming each other or one prop, all in order of name."""
    return groups_of(links_of({name: shot for name, (_, shot) in parts.items()}))


def links_of(shots: Mapping[str, Shot]) -> dict[str, list[str | None]]:
    """For each character, the objects that it names, and the first to pick up each of its props."""
    takers: dict[str | None, str] = {}
    return {
        name: [
            takers.setdefault(b.object, name)
            if isinstance(b, PickUp)
            else getattr(b, "object", None)
            for b in shot.beats
        ]
        for name, shot in shots.items()
    }


def groups_of(named: Mapping[str, Iterable[str | None]]) -> list[list[str]]:
    """The connected parts of a graph. Names that are not its keys are left out."""
    links = defaultdict[str, set[str]](set)
    for name, others in named.items():
        for other in others:
            if other is not None and other in named:
                links[name].add(other)
                links[other].add(name)
    groups, seen = [], set[str]()
    for name in sorted(named):
        if name not in seen:
            group = [name]
            seen.add(name)
            for one in group:
                group += (fresh := links[one] - seen)
                seen |= fresh
            groups.append(sorted(group))
    return groups


def _plan_group(
    parts: Parts, stage_of: Callable[[str], Stage], holds: Mapping[str, dict[int, float]]
) -> dict[str, Member | InputError]:
    """Whoever is late for a frame makes every stop and turn brisk, and tries once more."""
    hurried = set[str]()
    while True:
        shared = SharedProps({})
        for _ in range(MOST_ATTEMPTS):
            cast = _attempt(parts, stage_of, holds, hurried, shared)
            if shared.agree():
                break
            shared = SharedProps(shared.members)
        else:
            cast = dict.fromkeys(parts, InputError(_UNSETTLED))
        late = {name for name, one in cast.items() if isinstance(one, LateError)}
        # In a two-sided beat, the one that is late may be the partner.
        late |= {name for name, one in cast.items() if late and isinstance(one, PartnerError)}
        if late <= hurried:
            return cast
        hurried |= late


def _attempt(
    parts: Parts,
    stage_of: Callable[[str], Stage],
    holds: Mapping[str, dict[int, float]],
    hurried: set[str],
    shared: SharedProps,
) -> dict[str, Member | InputError]:
    members = shared.members
    errors: dict[str, InputError] = {}

    def find(name: str) -> Whereabouts | None:
        return members[name].whereabouts() if name in members else None

    for name, (body, shot) in parts.items():
        try:
            if problems := check_shot(shot):
                raise InputError(*problems)
            planner = Planner(body, shot, stage_of(name), name in hurried)
            planner.context = replace(planner.context, handlings=partial(shared.handlings, name))
            members[name] = Member(name, planner, parts, find)
            members[name].holds = dict(holds.get(name, {}))
        except InputError as error:
            errors[name] = error.with_traceback(None)
    # Whoever names one that cannot even start is left out too.
    pending = list(errors)
    while pending:
        lost = pending.pop()
        for name, member in list(members.items()):
            if any(getattr(beat, "object", None) == lost for beat in member.beats):
                errors[name] = depends_on(lost, errors[lost])
                pending.append(members.pop(name).name)
    plan_beats(members)
    return {name: member.error or member for name, member in members.items()} | errors


def _aim_looks(member: Member) -> None:
    context, timeline = member.planner.context, member.planner.timeline
    for index, goal in enumerate(timeline.goals.gaze):
        other, end = context.cast(goal.character) if goal.character else None, goal.end
        if goal.while_still < timeline.now:
            start = math.ceil(goal.while_still)
            travel = timeline.trajectory.samples.window(start, timeline.now + 1)[:4]
            moves = np.flatnonzero(np.abs(travel - travel[:, :1]).max(axis=0) > 1e-3)
            end = min(end, start + moves[0] - _LOOKS_AWAY) if len(moves) else end
        target = other.eyes if other else goal.target
        timeline.goals.gaze[index] = replace(goal, end=max(end, goal.start), target=target)
