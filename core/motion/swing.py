"""A foot in the air.

Seen from above it follows a smooth line between its prints. Its height comes from the knee's
own measured curve, and is then raised over whatever is in the way.
"""

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from .actor import Actor
from .clearance import Passage, touching_heights
from .gait import Gait
from .limb import bend_at, span_at
from .signals import RATE, clamp, cover, ease, glide, mix, through
from .space import raised
from .stance import Foot, Sole, Stances
from .tuning import pick


@dataclass(frozen=True)
class _Shape:
    """A full swing. Times are shares of it, angles degrees."""

    early: float
    late: float
    """The inner Bézier weights of the foot's progress: 0 and 1 give the path of least jerk."""
    fold_at: float
    fold: float
    """The knee's peak."""
    open_at: float
    open: float
    """The knee at its straightest before landing."""
    hang_at: float
    hang: float
    """How much further the toes drop after leaving."""


# Fitted to Bovi et al. 2011 (walking) and to the CMU motion capture database (running).
_WALK = _Shape(0.08, 0.89, 0.27, 62, 0.93, 4, 0.11, 11)
_RUN = _Shape(0.07, 0.72, 0.50, 99, 0.92, 23, 0.40, 36)
_APART = 0.11
"""Metres kept between the ankles as one passes the other."""
_STRAIGHTEST = math.radians(3)
_ROUGHNESS = np.array([1.0, -4.0, 6.0, -4.0, 1.0])
_CALMING = 24
_MOST_POINTED = math.radians(-98)


class Swings:
    """Every swing in a window. Arrays have a row for each swing, or a sample for each tick of one."""

    def __init__(self, actor: Actor, gait: Gait, stances: Stances, sockets: Floats) -> None:
        """`sockets` is (2, ticks, 3): the hip joints."""
        self._actor, self._gait, self._stances, self._sockets = actor, gait, stances, sockets
        self.airborne = np.nonzero(~stances.planted)
        left, self._of = np.unique(stances.row[self.airborne], return_inverse=True)
        # A flat sole cannot fit curved ground exactly, and may start or end this far inside it.
        self._give = 0.0 if actor.world.floor(0).is_level else 0.005
        self._from, self._side = left, stances.side[left]
        self._start, self._end = stances.up[left], stances.down[left + 1]
        self._span = np.maximum(self._end - self._start, 1e-3)
        self._ticks = gait.ticks[self.airborne[1]]
        self._share = (self._ticks - self._start[self._of]) / self._span[self._of]
        # Half a tick each side of both ends gives the velocities to leave and arrive with.
        self._moments = np.array([self._start, self._end])[:, None] + np.array([[-0.5], [0], [0.5]])
        self._ends = stances.foot(
            np.array([left, left + 1])[:, None] + np.zeros((3, 1), int), self._moments
        )
        self._middle = index = gait.index((self._start + self._end) / 2)
        self._run, self._leapt = gait.run[index], stances.leapt[left + 1]
        self._way = self._ends.place[1, 1] - self._ends.place[0, 1]
        self._rise, level = stances.rise[left + 1], stances.stepped[left + 1]
        self._stairs = ease(np.abs(self._rise), 0.05, 0.18) * level * ~self._leapt
        ahead = -(self._way * np.exp(-1j * gait.stance_heading[index])).imag
        self._full = ease(ahead, 0.15, 0.85) * (1 - self._stairs)

    def _shape(self, name: str) -> Floats:
        return np.asarray(mix(getattr(_WALK, name), getattr(_RUN, name), self._run))

    def _rates(self, values: Floats) -> tuple[Floats, Floats]:
        """The change over a whole swing at the rates of leaving and of arriving."""
        return (values[0, 2] - values[0, 0]) * self._span, (
            values[1, 2] - values[1, 0]
        ) * self._span

    def _between(self, values: Floats, progress: Floats) -> Floats:
        """From end to end by `progress`, with their own velocities dying away."""
        of, u = self._of, self._share
        leaving, arriving = self._rates(values)
        carried = u * (1 - u) * (leaving[of] * (1 - u) ** 3 - arriving[of] * u**3)
        return np.asarray(mix(values[0, 1][of], values[1, 1][of], progress) + carried)

    def feet(self, planted: Foot) -> Foot:
        """The swinging feet; `planted` is (2, ticks), valid where a foot is down."""
        of, u, ends = self._of, self._share, self._ends
        turned = ease(u, 0.0, 0.9)
        sole = Sole(*(mix(part[0, 1][of], part[1, 1][of], turned) for part in ends.sole))
        pitch = self._pitch()
        since, until = self._ticks - self._start[of], self._end[of] - self._ticks
        toe = ends.toe[0, 1][of] * (1 - ease(since, 0, 9)) + np.maximum(-pitch, 0) * (
            1 - ease(until, 0, 6)
        )
        place = self._place()
        place += self._berth(place, planted.place)
        socket = self._sockets[self.airborne]
        spread = np.abs(place - socket[:, 0] - 1j * socket[:, 1])
        knees = self._end_knees()
        by_knee = self._height_for(self._knee(knees), socket, spread)
        straightest = clamp(
            0.8 * mix(knees[0, 1][of], knees[1, 1][of], ease(u, 0, 0.5)), _STRAIGHTEST, 0.25
        )
        straightest[self._leapt[of]] = _STRAIGHTEST
        weight = np.where(
            self._leapt, 1.0, self._full * (1 - ease(self._gait.crouch[self._middle], 0, 0.5))
        )
        foot = Foot(place, mix(self._arc(), by_knee, weight[of]), sole, pitch, toe)
        floors, clearance = self._floors(foot, since, until)
        need = np.maximum(
            floors.max(axis=0) + clearance, self._height_for(straightest, socket, spread)
        )
        foot.height += self._raise(need - foot.height, since, until)
        calm = self._height_for(self._calmed(planted, foot), socket, spread)
        foot.height = clamp(
            calm,
            np.minimum(
                foot.height, floors[: 3 - self._actor.limbs.has_toes].max(axis=0) - self._give
            ),
            foot.height + 0.02,
        )
        # Long toes that would still scrape bend out of the way.
        toes = max(self._actor.body.tip - float(self._actor.limbs.ball.mean()), 0.03)
        foot.toe += self._actor.limbs.has_toes * clamp(
            (floors[2] - foot.height + 0.003) / toes * ease(since, 0, 1.5) * ease(until, 0, 1.5),
            0,
            0.6,
        )
        return foot

    def _calmed(self, planted: Foot, foot: Foot) -> Floats:
        """The swinging knees, with every corner in their curves rounded off.

        Near full stretch a millimetre at the ankle is degrees at the knee, so this is done to the
        angle, and costs the foot's path almost nothing.
        """
        limbs, ankles = self._actor.limbs, raised(planted.place, planted.height)
        ankles[self.airborne] = raised(foot.place, foot.height)
        knees = bend_at(
            limbs.thigh, limbs.shin, np.linalg.norm(self._sockets - ankles, axis=-1)
        ).ravel()
        free = np.zeros(ankles.shape[:2])
        free[self.airborne] = 0.085 * ~self._leapt[self._of]
        free[:, [0, 1, -2, -1]] = 0.0
        for _ in range(_CALMING):
            knees -= free.ravel() * np.convolve(knees, _ROUGHNESS, "same")
        return np.asarray(np.maximum(knees.reshape(2, -1)[self.airborne], 0.5 * _STRAIGHTEST))

    def _place(self) -> Floats:
        of, u, ends = self._of, self._share, self._ends
        up = self._stairs * (self._rise > 0)
        down = self._stairs - up
        early = mix(0.1, self._shape("early"), self._full) - 0.22 * up + 0.25 * down
        late = mix(0.95, self._shape("late"), self._full) - 0.1 * up + 0.12 * down
        rest = 1 - u
        progress = (
            u * u * (10 * rest * rest * (early[of] * rest + late[of] * u) + u * u * (5 * rest + u))
        )
        place = self._between(ends.place, progress)
        return np.where(self._leapt[of], self._flown(), place) if self._leapt.any() else place

    def _flown(self) -> Floats:
        """In a jump the foot goes with the body, whatever the length of the flight."""
        of, gait = self._of, self._gait
        own = self._ends.place - np.interp(self._moments, gait.ticks, gait.travel.place)
        leaving, arriving = (rate[of] / self._span[of] for rate in self._rates(own))
        since, until = self._ticks - self._start[of], self._end[of] - self._ticks
        fade = np.minimum(self._span[of], 16)
        carried = (
            leaving * since * clamp(1 - since / fade) ** 3
            - arriving * until * clamp(1 - until / fade) ** 3
        )
        # The free leg of a leap drives forward at once; the pushing leg trails.
        leads = np.array(
            [
                self._stances.prints[row + 1].down == leap.land and leap.running
                if (leap := self._stances.prints[row + 1].leap)
                else False
                for row in self._from
            ]
        )
        trails = self._leapt & ~leads & (np.abs(own[0, 1]) > 0.2)
        progress = ease(self._share, np.where(trails, 0.3, 0.0)[of], np.where(leads, 0.6, 1.0)[of])
        return np.asarray(
            gait.travel.place[self.airborne[1]]
            + mix(own[0, 1][of], own[1, 1][of], progress)
            + carried
        )

    def _berth(self, place: Floats, others: Floats) -> Floats:
        """A bow outwards that takes the foot round the other one."""
        (side, index), of = self.airborne, self._of
        outward = ((1 - 2 * self._side) * np.exp(1j * self._gait.stance_heading[self._middle]))[of]
        apart = (place - others[1 - side, index]) / outward
        gap = np.minimum(
            1.6 * self._gait.half_width[index], max(_APART, self._actor.body.foot_width)
        )
        short = (
            (gap - apart.real)
            * (1 - ease(np.abs(apart.imag), 0.1, 0.3))
            * self._stances.planted[1 - side, index]
        )
        bow = np.sin(math.pi * self._share) ** 2
        widths = np.zeros(len(self._from))
        np.maximum.at(widths, of, short * bow / np.maximum(bow, 0.5) ** 2)
        return np.asarray(outward * bow * np.minimum(widths, 0.16)[of])

    def _spline(
        self, times: list[Floats], values: list[Floats], rates: tuple[Floats, Floats]
    ) -> Floats:
        """Through five knots. The second and fourth are turning points."""
        zero = np.zeros(len(self._from))
        halfway = 1.35 * (values[3] - values[1]) / (times[3] - times[1])
        tables = (
            np.array(knots).T
            for knots in (
                [zero, *times[1:4], zero + 1],
                values,
                [rates[0], zero, halfway, zero, rates[1]],
            )
        )
        return through(self._share, self._of, *tables)

    def _pitch(self) -> Floats:
        pitch, size = self._ends.pitch, np.maximum(self._full, 0.5 * self._stairs)
        start, end, rates = pitch[0, 1], pitch[1, 1], self._rates(pitch)
        lowest_at = np.where(self._leapt, 0.2, self._shape("hang_at"))
        # Toes that leave fast cannot turn back at once, but neither may they overshoot.
        lowest = start - np.maximum(
            np.radians(self._shape("hang")) * size * ease(-start, 0, 0.7),
            -0.34 * rates[0] * lowest_at,
        )
        lowest = np.maximum(lowest, np.minimum(start - 0.05, _MOST_POINTED))
        lowest_at = np.minimum(lowest_at, 2.5 * (start - lowest + 1e-3) / (np.abs(rates[0]) + 1e-3))
        highest_at = np.full(len(start), 0.93)
        highest = end - 0.5 * rates[1] * (1 - highest_at) + np.radians(7) * self._run * self._full
        halfway = mix(lowest, highest, 0.5)
        return self._spline(
            [start, lowest_at, (lowest_at + highest_at) / 2, highest_at],
            [start, lowest, halfway, highest, end],
            rates,
        )

    def _end_knees(self) -> Floats:
        gait, limbs = self._gait, self._actor.limbs
        at = clamp(self._moments - gait.ticks[0], 0, len(gait.ticks) - 1.001)
        below = at.astype(int)
        socket = mix(
            self._sockets[self._side, below],
            self._sockets[self._side, below + 1],
            (at - below)[..., None],
        )
        span = np.linalg.norm(socket - raised(self._ends.place, self._ends.height), axis=-1)
        return np.asarray(bend_at(limbs.thigh[self._side, 0], limbs.shin[self._side, 0], span))

    def _knee(self, knee: Floats) -> Floats:
        gait, limbs, index = self._gait, self._actor.limbs, self._middle
        thigh, shin = limbs.thigh[self._side, 0], limbs.shin[self._side, 0]
        start, end, rates = knee[0, 1], knee[1, 1], self._rates(knee)
        lifted = mix(
            ((pick(gait.params.step_height, index) + 0.01) / 0.055) ** 0.42,
            (pick(gait.params.run_step_height, index) / 0.15) ** 0.3
            * (gait.speed[index] / 3.0 + 1e-6) ** 0.3,
            self._run,
        )
        fold_at, open_at = self._shape("fold_at"), self._shape("open_at")
        fold = np.minimum(np.radians(self._shape("fold")) * lifted, 2.45)
        fold = np.maximum(fold, start + 0.34 * rates[0] * fold_at)
        straightest = np.maximum(
            end - np.abs(rates[1]) * (1 - open_at) * 0.5,
            np.minimum(np.radians(self._shape("open")), end),
        )
        times = [start, fold_at, (fold_at + open_at) / 2, open_at]
        walked = self._spline(
            times, [start, fold, mix(straightest, fold, 0.62), straightest, end], rates
        )
        if not self._leapt.any():
            return walked
        tuck = bend_at(thigh, shin, thigh + shin - pick(gait.params.jump_tuck, index) - 0.02)
        return np.where(self._leapt[self._of], self._tucked(start, tuck, end, rates), walked)

    def _tucked(
        self, start: Floats, tuck: Floats, end: Floats, rates: tuple[Floats, Floats]
    ) -> Floats:
        """The knee in a jump: finish the push, draw up, reach down, and give as the foot meets."""
        span, zero = self._span, np.zeros(len(start))
        reaching = RATE * pick(self._gait.params.jump_landing_prep, self._middle) / span
        first, last = np.minimum(2.2 / span, 0.15), 1 - np.minimum(3.0 / span, 0.15)
        pushed = np.maximum(start + 0.4 * rates[0] * first, _STRAIGHTEST)
        ready = np.maximum(end - 0.42 * rates[1] * (1 - last), _STRAIGHTEST)
        # A short hop has no time for a full tuck.
        tuck = np.maximum(
            mix((pushed + ready) / 2, tuck, ease(span, 8, 34)), np.minimum(pushed, ready)
        )
        drawn = np.minimum(first + 18 / span, 0.5)
        held = clamp(last - reaching, drawn - 0.15, last - 0.1)
        drawn = np.minimum(drawn, held - 1e-3)
        knots = (
            [zero, first, drawn, held, last, zero + 1],
            [start, pushed, tuck, tuck, ready, end],
            [rates[0], zero, zero, zero, zero, rates[1]],
        )
        return through(self._share, self._of, *(np.array(row).T for row in knots))

    def _height_for(self, knee: Floats | float, socket: Floats, spread: Floats) -> Floats:
        limbs, side = self._actor.limbs, self.airborne[0]
        squared = span_at(limbs.thigh[side, 0], limbs.shin[side, 0], knee) ** 2 - spread**2
        return np.asarray(socket[:, 2] - np.sqrt(np.maximum(squared, 0.06)))

    def _arc(self) -> Floats:
        """The height of a step that is too short, steep or crouched for the knee's own curve."""
        of, u, params = self._of, self._share, self._gait.params
        up = (self._stairs * (self._rise > 0))[of]
        down = self._stairs[of] - up
        progress = glide(u, 0.12 * down - 0.06 * up, 1 - 0.3 * up)
        progress = mix(ease(u), progress * ease(u, 0, 0.08), np.maximum(up, down))
        height = mix(
            pick(params.step_height, self._middle),
            pick(params.run_step_height, self._middle),
            self._run,
        )
        height = height * mix(0.6, 1.0, ease(np.abs(self._way), 0.05, 0.5))
        return np.asarray(
            self._between(self._ends.height, progress) + height[of] * (4 * u * (1 - u)) ** 2.5
        )

    def _floors(self, foot: Foot, since: Floats, until: Floats) -> tuple[Floats, Floats]:
        """The ankle heights at which heel, ball and toes would touch, and the gap wanted."""
        params, (side, index), of = self._gait.params, self.airborne, self._of
        free = ease(since, 0, 5) * ease(until, 0, 6)
        levels = self._stances.height[np.array([self._from[of], self._from[of] + 1])]
        passage = Passage(
            side, self._end[of], levels, free, float(np.mean(params.foot_probe_height))
        )
        midway = np.sin(math.pi * self._share) ** 2
        gap = pick(params.toe_clearance, index) * mix(0.35 * free, 1.0, midway)
        gap = np.maximum(gap, (pick(params.step_height, index) - 0.03) * midway)
        return touching_heights(self._actor, foot, passage), gap

    def _raise(self, short: Floats, since: Floats, until: Floats) -> Floats:
        """A smooth lift that makes up a shortfall, and is gone at both ends of the swing."""
        most = pick(self._gait.params.max_extra_step_height, self.airborne[1])
        spread = np.zeros(self._stances.planted.shape)
        spread[self.airborne] = np.minimum(short, most + 0.02)
        lift = np.array([cover(row, 5) for row in spread])[self.airborne]
        lift *= ease(since, 0, 4) * ease(until, 0, 4)
        return np.asarray(lift + clamp(short - lift, 0, 0.012))
