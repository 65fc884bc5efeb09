"""What is wrong with a baked crowd. It is stored with the crowd, for its panel to show."""

import json
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import bpy

from ...core.crowd.agent_motion import AgentMotion
from ...core.shot import Shot
from ...core.stage import Stage
from ...core.verify.body import check_body
from ..verify.scenery import read_scenery
from .people import is_planned

_REMEDIES = {
    True: "A crowd heeds only lifts, escalators and marked doors: "
    "keep its area and its ways clear of that.",
    False: "Re-roll them, or keep the crowd's area clear of that place.",
}
"""By whether the cause moves."""


def check_people(
    scene: bpy.types.Scene, stage: Stage, helpers: Shot, people: Sequence[tuple[Any, AgentMotion]]
) -> None:
    """Store each person's findings. What `helpers` follows is no part of the set."""
    if people:
        scenery = read_scenery(scene, stage, [helpers], [agent.motion for _, agent in people])
        for person, agent in people:
            findings = check_body(agent.motion, scenery, stage.fps, agent.seen)
            person["findings"] = json.dumps([(f.subject, f.fault, f.moves) for f in findings])


def people_warnings(settings: Any) -> list[str]:
    """One for each cause, however many people it affects."""
    groups = defaultdict(list)
    for person in settings.people:
        if (stored := person.get("findings", "[]")) != "[]" and is_planned(person):
            for subject, fault, moves in json.loads(stored):
                groups[subject, moves].append(f"{person.armature.name}: {fault}")
    return [
        f"{faults[0]}{_others(len(faults) - 1)} {_REMEDIES[moves]}"
        for (_, moves), faults in groups.items()
    ]


def crowd_warnings(settings: Any) -> list[str]:
    """About its models and its people, as last baked."""
    return [*json.loads(settings.get("warnings", "[]")), *people_warnings(settings)]


def _others(count: int) -> str:
    return f" The same goes for {count} more." if count else ""
