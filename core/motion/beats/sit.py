"""The beats that sit a character down and stand it up."""

import cmath
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ...arrays import Floats
from ...beats import MoveTo, Sit, Stand
from ...errors import InputError, suggest
from ...math.noise import drift
from ...math.planar import from_planar, to_planar, wrap
from ...terrain.ground import Ground
from ...terrain.routes import Unreachable
from ...terrain.seats import LOWEST, Seat, find_seats
from ...terrain.survey import AHEAD, BACK, Survey
from ..data.buffer import SampleBuffer
from ..data.context import Context
from ..data.goals import PelvisGoal
from ..data.sitting import LOWERING, RISING, TOUCHING, FootRest, Sitting, Station
from ..data.timeline import Timeline
from ..data.trajectory import Trajectory
from .handler import BeatCall
from .locomotion import stand_until, turn_on_the_spot
from .reach import contact_tick, walk_in_time
from .rising import (
    add_shifts,
    leave_seat,
    rise,
    shifts_ticks,
    small_steps,
    small_steps_ticks,
    ticks_to_seat_off,
)
from .seat_entry import Entry, entries, front_entry
from .seat_fit import NoRoomError, SeatFit

_MOST_SEATS, _MOST_ROUTES = 8, 4
"""How many places on one object are tried, and to how many a way is looked for."""
_PER_METRE, _PER_METRE_FROM_POINT, _PER_RADIAN = 0.2, 4.0, 0.05
"""Against `Seat.discomfort`: the walk there, a miss of the point, and a turn from the walker."""
_FURTHEST_POINT, _SEAT_MIDDLE = 0.75, 0.3
"""Metres that a point may be from a place, and how far behind its edge a place goes on."""
_NEARBY = 0.45
"""Metres within which a character that faces the right way steps to the seat without a walk."""
_FACING = math.radians(25)
_EARLY = 10
"""Ticks before the last foot lands that the hips start down."""
_SETTLING = 40
"""Ticks from the last shift until the trunk and the hands are at rest."""
_CARRIED_OFF = 0.3
_PAST = 150
"""Ticks of standing that one who is seated from the start is given before sitting down."""


@dataclass(frozen=True)
class _Frame:
    """From a seat's frame into the solver's space."""

    origin: Floats
    heading: float

    def place(self, place: complex) -> complex:
        return complex(to_planar(self.origin)) + place * cmath.exp(1j * self.heading)

    def point(self, point: Floats) -> Floats:
        return from_planar(self.place(complex(to_planar(point))), self.origin[2] + point[2])

    def station(self, station: Station) -> Station:
        def foot(rest: FootRest) -> FootRest:
            x, y, z = self.point(np.array(rest[:3])).tolist()
            return rest._replace(x=x, y=y, z=z, yaw=rest.yaw + self.heading)

        left, right = station.feet
        heading = station.heading + self.heading
        return Station(self.point(station.hips), heading, (foot(left), foot(right)))


def sit(context: Context, timeline: Timeline, beat: Sit, call: BeatCall) -> float:
    what = (
        f"'{beat.object}'"
        if beat.object
        else "the seat at ({:.4g}, {:.4g}, {:.4g})".format(*beat.at or ())
    )
    refusal = f"Beat {call.index + 1} cannot sit on {what}"
    if beat.already and not timeline.trajectory.is_empty:
        raise InputError(
            f"{refusal} from the first frame. Make it the first beat, or clear already."
        )
    if not beat.already:
        leave_seat(timeline)
    fits = _fits(context, timeline, beat, refusal)
    error: InputError | None = None
    for _, (fit, entry) in zip(
        range(_MOST_ROUTES), _options(timeline, fits, refusal, beat.already), strict=False
    ):
        if beat.already:
            return _start_seated(context, timeline, fit, entry, what)
        try:
            _approach(context, timeline, fit, entry, (call.index, beat.contact_frame))
        except Unreachable as unreachable:
            error = error or unreachable
            continue
        return _sit_down(context, timeline, fit, entry, (call.index, beat.contact_frame)).settled
    assert error is not None
    error.problems = (f"{refusal}: there is no way to it.", *error.problems)
    raise error


def stand(context: Context, timeline: Timeline, beat: Stand, call: BeatCall) -> float:
    """One who is not seated stands up from a crouch."""
    if (sitting := timeline.seated) is None:
        if beat.contact_frame is not None:
            timeline.warn(f"Beat {call.index + 1} has no seat to leave. Put a sit beat before it.")
        return timeline.set_crouch(0.0, call.tick)
    lead = ticks_to_seat_off(sitting)
    seat_off = contact_tick(context, call.tick + lead, call.index, beat.contact_frame)
    stand_until(context, timeline, seat_off - lead)
    rise(timeline, sitting)
    return sitting.rise + RISING


def _fits(context: Context, timeline: Timeline, beat: Sit, refusal: str) -> list[SeatFit]:
    """The places that the beat may mean, the likeliest first."""
    stage, size = context.stage, context.space.units
    around: list[Ground] = [stage.ground, *(mover.ground for mover in stage.movers)]
    if beat.object is not None and beat.object not in stage.surfaces:
        raise InputError(
            f"{refusal}: there is no such mesh. {suggest(beat.object, stage.surfaces)}"
        )
    heading = None if beat.heading is None else math.radians(beat.heading)
    here = np.array(timeline.base.scene_point(timeline.trajectory.point(), timeline.now))
    costs: dict[SeatFit, float] = {}
    for furniture in around if beat.object is None else [stage.surfaces[beat.object]]:
        grounds = [furniture, *(ground for ground in around if ground is not furniture)]
        for seat in find_seats(furniture, around, size, beat.at, heading):
            room = Survey(grounds, seat.edge[None], np.array([seat.heading]), size)
            walker, cost = _local(seat, here, size), seat.discomfort
            cost += _PER_METRE * abs(walker) + _PER_RADIAN * abs(cmath.phase(walker / AHEAD))
            if beat.at is not None:
                point = _local(seat, np.array(beat.at), size)
                miss = point - BACK * min(max(point.imag, 0), seat.depth, _SEAT_MIDDLE)
                miss = math.hypot(abs(miss), (beat.at[2] - seat.edge[2]) / size)
                cost += _PER_METRE_FROM_POINT * miss if miss < _FURTHEST_POINT else math.inf
            costs[SeatFit(context, seat, room)] = cost
    fits = sorted((fit for fit in costs if costs[fit] < math.inf), key=costs.__getitem__)
    if not fits:
        raise InputError(f"{refusal}: {_no_seat(context, beat)}")
    # A point means one place, which may be faced in several ways, and not its neighbours.
    best = costs[fits[0]]
    return [fit for fit in fits[:_MOST_SEATS] if beat.at is None or costs[fit] < best + 1]


def _no_seat(context: Context, beat: Sit) -> str:
    size, hips = context.space.units, context.body.joints["hips"][2]
    which = " near the point" * bool(beat.at and beat.object)
    which += "" if beat.heading is None else f" that faces {beat.heading:g}°"
    return (
        f"it has no seat{which}. A seat is a level patch as wide as the hips, with an open edge "
        f"{LOWEST * size:.2g} to {hips * size:.2g} units above a floor. Name another object, "
        f"{'change the heading, ' * (beat.heading is not None)}or set at to a point on a seat."
    )


def _local(seat: Seat, point: Floats, size: float) -> complex:
    return complex(to_planar(point - seat.edge)) * cmath.exp(-1j * seat.heading) / size


def _options(
    timeline: Timeline, fits: list[SeatFit], refusal: str, already: bool
) -> Iterator[tuple[SeatFit, Entry]]:
    """Raises `InputError`, with the first seat's fault, rather than give none."""
    here = np.array(timeline.base.scene_point(timeline.trajectory.point(), timeline.now))
    faults, found = [], False
    for fit in fits:
        try:
            for entry in entries(fit, _local(fit.seat, here, fit.room.size)):
                found = True
                yield fit, entry
            if already:
                yield fit, replace(front_entry(fit), is_shut=True)
            faults.append(f"there is no room to get in front of it or beside it. {_more_room(fit)}")
        except NoRoomError as fault:
            faults.append(str(fault))
    if not found:
        raise InputError(f"{refusal}: {faults[0]}")


def _more_room(fit: SeatFit) -> str:
    if fit.seat.table is None or fit.seat.table[0] > _CARRIED_OFF:
        return "Move it, or clear the floor round it."
    return fit.pull_out(_CARRIED_OFF - fit.seat.table[0])


def _frame(timeline: Timeline, fit: SeatFit, entry: Entry) -> _Frame:
    """Where the seat now is. It goes with moving ground that the character is on."""
    marks = fit.room.points(entry.ankles + LOWEST * np.array([[0, 1]]), entry.floor)[0]
    ankles, beside = (timeline.base.goal(mark, timeline.now) for mark in marks)
    left = complex(to_planar(beside - ankles))
    heading, facing = cmath.phase(left), timeline.trajectory.heading() - entry.stations[0].heading
    origin = ankles - from_planar(entry.ankles * left / abs(left), entry.floor)
    return _Frame(origin, facing + wrap(heading - facing))


def _stance(timeline: Timeline, entry: Entry) -> complex:
    """Where the root is over the entry's ankles, in the seat's frame."""
    ahead = timeline.parameters.at(timeline.now).ankle_back
    return complex(entry.ankles + AHEAD * ahead * cmath.exp(1j * entry.stations[0].heading))


def _lead(distance: float) -> float:
    """Ticks from the start of the last small steps to the contact."""
    return small_steps_ticks(distance) - _EARLY + TOUCHING * LOWERING


def _approach(
    context: Context,
    timeline: Timeline,
    fit: SeatFit,
    entry: Entry,
    timed: tuple[int, float | None],
) -> None:
    """Walk to within some small steps of the seat, and turn away from it."""
    frame, here = _frame(timeline, fit, entry), timeline.trajectory.point()
    stance, heading = _stance(timeline, entry), frame.heading + entry.stations[0].heading
    offset = here - frame.point(from_planar(stance, entry.floor))
    ahead = (complex(to_planar(offset)) * cmath.exp(-1j * heading) / AHEAD).real
    facing = abs(heading - timeline.trajectory.heading()) < _FACING
    if np.linalg.norm(offset) < _NEARBY and facing and ahead > -LOWEST and abs(offset[2]) < LOWEST:
        turn_on_the_spot(timeline, heading)
        return
    goal = frame.point(from_planar(entry.approach, entry.floor))
    move = MoveTo(timeline.base.scene_point(goal, timeline.now), heading=math.degrees(heading))
    walk_in_time(context, timeline, move, *timed, _lead(abs(entry.approach - stance)))


def _sit_down(
    context: Context,
    timeline: Timeline,
    fit: SeatFit,
    entry: Entry,
    timed: tuple[int, float | None],
) -> Sitting:
    trajectory, goals, frame = timeline.trajectory, timeline.goals, _frame(timeline, fit, entry)
    stance, here = frame.place(_stance(timeline, entry)), complex(to_planar(trajectory.point()))
    if abs(stance - here) > abs(entry.approach - entry.ankles) + _NEARBY:
        raise InputError(
            f"Beat {timed[0] + 1} misses its seat, as the ground moved on the way. Put a move_to "
            "onto that ground before it."
        )
    # It looks over the shoulder that it last turned away from, or else over either.
    turned = trajectory.heading() - trajectory.heading(timeline.now - _SETTLING)
    chance = drift(context.shot.seed, np.array([float(timeline.now)]), 1)[0, 0]
    side = math.copysign(1, turned if abs(turned) > _FACING / 2 else chance)
    timeline.set_crouch(0.0, timeline.now)
    lead = _lead(abs(stance - here))
    stand_until(context, timeline, contact_tick(context, timeline.now + lead, *timed) - lead)
    small_steps(timeline, stance, fit.half_width, int(side > 0))
    goals.feet[-2:] = [replace(goal, release=math.inf) for goal in goals.feet[-2:]]
    stations = [frame.station(station) for station in entry.stations]
    rest = entry.stations[-1].hips
    sitting = Sitting(
        timeline.now - _EARLY,
        stations,
        frame.point(from_planar(to_planar(rest), 0.0)),
        entry.bow,
        side,
        tuple(None if palm is None else frame.point(palm) for palm in fit.palms(rest)),
        frame.place(entry.approach) if entry.is_tight else None,
    )
    timeline.sittings.append(sitting)
    landed = round(sitting.contact)
    add_shifts(timeline, sitting, stations, landed)
    sitting.settled = landed + shifts_ticks(stations) + _SETTLING
    held = sitting.start + LOWERING, sitting.settled, math.inf, math.inf
    goals.pelvis.append(PelvisGoal(*held, stations[-1].hips, fit.lean))
    return sitting


def _start_seated(
    context: Context, timeline: Timeline, fit: SeatFit, entry: Entry, what: str
) -> float:
    """Sit down before the first frame, in place of standing at the shot's position."""
    frame = _frame(timeline, fit, entry)
    root = frame.point(from_planar(_stance(timeline, entry), entry.floor))
    first = Trajectory.standing(root[2], frame.heading + entry.stations[0].heading).samples.window(
        0, 1
    )
    first[:2, 0] = root[:2]
    ticks = _PAST + _lead(0.0) + shifts_ticks(entry.stations) + 2 * _SETTLING
    timeline.trajectory.samples = SampleBuffer(first, -math.ceil(ticks))
    timeline.trajectory.stand(_PAST)
    sitting = _sit_down(context, timeline, fit, entry, (0, None))
    timeline.base.update_base(root[None], 0)
    if entry.is_shut:
        sitting.trapped = f"There is no room to get up from {what}. {_more_room(fit)}"
    return 0.0
