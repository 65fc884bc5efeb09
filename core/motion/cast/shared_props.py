"""Lets each character see what the others do with the props and doors that they share.

They are not planned in order of time, so one may ask about a moment that another has yet to reach.
It is then told what the other did in the attempt before, and the group is planned again until
every answer that was given has turned out to be true.
"""

from collections.abc import Mapping
from dataclasses import replace

from ...beats import Close, Open
from ...shot import Shot
from ...stage import Stage
from ..data.context import Handling
from ..data.props import own_handlings
from .member import Member

MOST_ATTEMPTS = 5


def with_doors(stage: Stage, shots: list[Shot]) -> Stage:
    """What one character opens or closes is a door to all of them."""
    named = {b.object for shot in shots for b in shot.beats if isinstance(b, Open | Close)}
    doors = {
        name: replace(prop, door="hinged")
        for name, prop in stage.props.items()
        if name in named and not prop.door
    }
    return replace(stage, props={**stage.props, **doors}) if doors else stage


class SharedProps:
    """For one attempt at planning a group."""

    def __init__(self, earlier: Mapping[str, Member]) -> None:
        self.members: dict[str, Member] = {}
        self._earlier = earlier
        self._answers: list[tuple[str, str, float, list[Handling]]] = []
        self._is_planned = False

    def handlings(self, asker: str, prop: str, frame: float) -> list[Handling]:
        found = []
        for name, member in self.members.items():
            if name != asker:
                found += _by(member, prop)
                if name in self._earlier and not self._is_planned:
                    found += [
                        it for it in _by(self._earlier[name], prop) if it.frame > member.frame
                    ]
        found = [one for one in found if one.frame <= frame]
        if not self._is_planned:
            self._answers.append((asker, prop, frame, found))
        return found

    def agree(self) -> bool:
        """End the attempt, and say whether everyone planned for what the others then did."""
        self._is_planned, self._earlier = True, {}
        return all(
            _frames(given) == _frames(self.handlings(asker, prop, frame))
            for asker, prop, frame, given in self._answers
        )


def _by(member: Member, prop: str) -> list[Handling]:
    return own_handlings(member.planner.context, member.planner.timeline, prop)


def _frames(handlings: list[Handling]) -> list[float]:
    return sorted(round(one.frame, 3) for one in handlings)
