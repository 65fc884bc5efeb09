"""The order in which a cast's beats are planned.

Each character goes as far as it can. At a cue, whoever it needs is planned first, as far as is
needed. If that leads back round to it, one cue in the circle that can make do with what is known
goes ahead; the others in the circle are standing and waiting, so what is known is what happens.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from ...beats import BEATS, Beat, Follow, Meet, MoveTo, TurnTo, Wait
from ...errors import InputError
from ..beats.handler import Party
from ..beats.table import handler_of
from .member import Cue, Member

Cast = Mapping[str, Member]
_FORESIGHT = 3.0
"""Seconds past the end of a follow for which the leader's way must be known."""
_DO = {kind: do for do, kind in BEATS.items()}


class PartnerError(InputError):
    """A character cannot be solved because one that it depends on cannot."""


def plan_beats(cast: Cast) -> None:
    """Plan every member to its end, or set its `error`."""
    for member in cast.values():
        with _noting(member):
            _check(member, cast)
            member.play()
    for member in cast.values():
        chain, places = [member], {member.name: 0}
        while chain:
            last = chain[-1]
            if last.cue is None or (len(chain) > 1 and _is_ready(chain[-2], cast)):
                del places[chain.pop().name]
            elif _is_ready(last, cast):
                _take_cue(last, cast)
            elif last.cue.other in places:
                _break_circle(chain[places[last.cue.other] :], cast)
                chain, places = [member], {member.name: 0}
            else:
                places[last.cue.other] = len(chain)
                chain.append(cast[last.cue.other])


@contextmanager
def _noting(member: Member, partner: Member | None = None) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        member.error = error.with_traceback(None)
        if partner:
            partner.error = depends_on(member.name, error)


def depends_on(name: str, error: InputError) -> PartnerError:
    if isinstance(error, PartnerError):
        return error
    return PartnerError(f"It acts with '{name}', who cannot be solved: {error}")


def _check(member: Member, cast: Cast) -> None:
    if any(getattr(beat, "object", None) == member.name for beat in member.beats):
        raise InputError(f"A beat of '{member.name}' names that character itself. Name another.")
    for cue in member.cues:
        count = len(cast[cue.other].beats)
        if isinstance(cue.beat, Wait) and (cue.beat.beat or 0) > count:
            raise InputError(
                f"Beat {cue.index + 1} waits for beat {cue.beat.beat} of '{cue.other}', who has "
                f"{count}. Give the number of one of its beats."
            )


def _awaited(beat: Wait, other: Member) -> int:
    """How many of the other's beats must have ended."""
    return len(other.beats) if beat.beat is None else int(beat.beat)


def _answers(cue: Cue | None, member: Member) -> bool:
    """Whether a cue of another character is the other side of a member's next."""
    assert member.cue is not None
    return bool(cue and cue.other == member.name and type(cue.beat) is type(member.cue.beat))


def _is_ready(member: Member, cast: Cast) -> bool:
    if (cue := member.cue) is None:
        return True
    beat, other = cue.beat, cast[cue.other]
    if other.cue is None:
        return True
    if isinstance(beat, Wait):
        return len(other.planner.spans) >= _awaited(beat, other)
    if isinstance(beat, TurnTo):
        return other.frame >= member.frame
    if isinstance(beat, Follow) and beat.until_frame is not None:
        return other.frame >= beat.until_frame + _FORESIGHT * member.planner.context.space.fps
    if isinstance(beat, MoveTo) and beat.arrive_frame is not None:
        return other.frame >= beat.arrive_frame
    return bool(handler_of(beat).together) and _answers(other.cue, member)


def _take_cue(member: Member, cast: Cast) -> None:
    assert member.cue is not None
    beat, other = member.cue.beat, cast[member.cue.other]
    if other.error:
        member.error = depends_on(other.name, other.error)
    elif handler_of(beat).together:
        answer = other.cues[-1].beat if _answers(other.cue, member) else None
        _act_together(member, other, beat, answer)
    else:
        member.cues.pop()
        with _noting(member):
            member.play(_timed(beat, member, other) if isinstance(beat, Wait) else None)


def _timed(beat: Wait, member: Member, other: Member) -> Wait:
    space, spans = other.planner.context.space, other.planner.spans[: _awaited(beat, other)]
    ended = space.frame_at(spans[-1][1] if spans else 0)
    return Wait(until_frame=max(ended + (beat.seconds or 0) * space.fps, member.frame))


def _act_together(member: Member, other: Member, beat: Beat, answer: Beat | None) -> None:
    """Without an `answer`, the other joins in from where it stands, between two of its beats."""
    together, parties = handler_of(beat).together, []
    assert together is not None
    for one, own in ((member, beat), (other, answer)):
        planner = one.planner
        index = len((planner if own else member.planner).spans)
        parties.append(Party(one.name, planner.context, planner.timeline, own or beat, index))
    starts = [one.planner.timeline.now for one in (member, other)]
    for one in (member, other)[: 2 if answer else 1]:
        one.cues.pop()
    with _noting(member, other):
        end = together(*parties)
    if member.error:
        return
    other.stand_until(end)
    for one, start in list(zip((member, other), starts, strict=True))[: 2 if answer else 1]:
        one.stand_until(end)
        one.planner.spans.append((start, one.planner.now))
        with _noting(one):
            one.play()


def _break_circle(circle: Sequence[Member], cast: Cast) -> None:
    """Each of `circle` needs the next, and the last the first."""
    cues = [member.cues[-1] for member in circle]
    if len(circle) == 2 and all(isinstance(c.beat, MoveTo) and c.start == c.index for c in cues):
        # Two who go up to each other meet.
        moves = [cue.beat for cue in cues if isinstance(cue.beat, MoveTo)]
        one, other = (Meet(it.object, None, it.distance, it.arrive_frame) for it in moves)
        _act_together(circle[0], circle[1], one, other)
        return
    first = min(circle, key=lambda member: (_reluctance(member, cast), member.frame, member.name))
    if _reluctance(first, cast) < math.inf:
        _take_cue(first, cast)
        return
    start = circle.index(min(circle, key=lambda member: member.name))
    circle = [*circle[start:], *circle[:start]]
    circle[0].error = InputError(_circle_problem(circle, cast))
    for member in circle[1:]:
        member.error = PartnerError(*circle[0].error.problems)


def _reluctance(member: Member, cast: Cast) -> float:
    """Which cue of a circle goes ahead: the least. Infinite for one that never can."""
    beat, other = member.cues[-1].beat, cast[member.cues[-1].other]
    if isinstance(beat, Wait):
        return math.inf
    if isinstance(beat, Follow):
        # A follow ends where its leader stops to wait.
        return math.inf if isinstance(other.cues[-1].beat, Follow) else 1
    if handler_of(beat).together:
        return math.inf if any(_answers(cue, member) for cue in other.cues) else 2
    return 0


def _circle_problem(circle: Sequence[Member], cast: Cast) -> str:
    cues = [member.cues[-1] for member in circle]
    if all(isinstance(cue.beat, Follow) for cue in cues):
        return (
            f"'{circle[0].name}' follows {', who follows '.join(repr(c.other) for c in cues)}, so "
            "nobody leads. Give one of them a move_to or a curve instead."
        )
    links = []
    for member, cue in zip(circle, cues, strict=True):
        needs = f"needs '{cue.other}' for a {_DO[type(cue.beat)]}"
        if isinstance(cue.beat, Wait):
            needs = f"waits for beat {_awaited(cue.beat, cast[cue.other])} of '{cue.other}'"
        links.append(f"beat {cue.index + 1} of '{member.name}' {needs}")
    return (
        f"The waits form a circle, so nobody can go on: {', but '.join(links)}. Wait for an "
        "earlier beat or for a frame, or change the order of the beats."
    )
