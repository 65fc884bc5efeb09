"""The parts that bones play."""

import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from ..body import SIDES, Body

LEG = ("thigh", "shin", "foot")
ARM = ("upper_arm", "forearm", "hand")
SIDED = ("shoulder", *ARM, *LEG, "toe")
REQUIRED = ("hips", "head", *(f"{part}.{side}" for side in SIDES for part in (*LEG, *ARM)))
ROLES = ("root", "hips", "head", *(f"{part}.{side}" for side in SIDES for part in SIDED))
"""Every role but the numbered ones: `spine.0` upwards and `neck.0` upwards."""
LONGEST_CHAIN = 32
_CONTROL, _LONGEST_CONTROLLED = "_control", 8
_SIDED_JOBS = (*SIDED, "ik_hand", "elbow_pole", "ik_foot", "knee_pole")


def control_role(job: str) -> str:
    """The name under which a mapping gives a control its job, such as `ik_foot_control.L`."""
    part, dot, end = job.partition(".")
    return part + _CONTROL + dot + end


CONTROL_JOBS = {
    control_role(job): job
    for job in (
        *("root", "torso", "hips"),
        *(f"{part}.{n}" for part in ("spine", "neck") for n in range(_LONGEST_CONTROLLED)),
        "head",
        *(f"{part}.{side}" for side in SIDES for part in _SIDED_JOBS),
    )
}
"""By control role."""


def is_role(name: str) -> bool:
    """Whether a mapping may name this."""
    numbered = re.fullmatch(r"(?:spine|neck)\.(0|[1-9][0-9]?)", name)
    return int(numbered[1]) < LONGEST_CHAIN if numbered else name in ROLES or name in CONTROL_JOBS


def canonical_role(typed: str) -> str:
    """A role as people type it, in any letter case."""
    part, dot, end = typed.strip().partition(".")
    return part.lower() + dot + end.upper()


def part_of(role: str) -> str:
    """A role without its side or number."""
    return role.partition(".")[0]


def opposite(role: str) -> str:
    """The same role on the other side."""
    return role[:-1] + "LR"[role[-1] == "L"] if role[-2:] in (".L", ".R") else role


def in_order(roles: Iterable[str]) -> list[str]:
    """Up the trunk, then each side's arm and leg."""
    order = (*ROLES[:2], "spine", "neck", *ROLES[2:], *CONTROL_JOBS)

    def rank(role: str) -> tuple[int, int]:
        part, _, number = role.partition(".")
        return (order.index(role), 0) if role in order else (order.index(part), int(number))

    return sorted(roles, key=rank)


def joint_parents(roles: Iterable[str]) -> dict[str, str | None]:
    """The joint that carries each of these roles in a Body, parents first."""
    return replace(Body.average(), joints=dict.fromkeys(roles, np.zeros(3))).parents
