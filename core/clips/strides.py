"""Clips that travel over level ground: loops, and the starts and stops that join them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats
from ..beats import MoveTo
from ..errors import InputError
from ..math.filters import RATE
from ..motion.data.gait import Gait
from ..styles.profile import profile_change
from .clip import Clip
from .clip_solver import ClipSolver, cut, cycle, left_landings, onward, up_to
from .spec import GaitSpec
from .standing import JOIN, STIRRING, rest, stand

_STEADYING = 200
"""Ticks at one speed after which neither the start nor the stop affects the gait."""
_CRUISE = 3 * _STEADYING
_STOPPING = 2
"""Strides that are added for the steps that share the way to a stop."""
_FASTEST_WALK, _FASTEST = 2.4, 12.0
"""m/s of the reference body. Past the first, a gait that should walk breaks into a run."""
_LONGEST_STEP = 1.35
"""The most by which a stride may be lengthened, to last as long as the other clips of its gait."""
_HURRY = 1.08
"""The most by which a gait's cadence may rise, so that more of its clips last equally long."""
_FEWEST_FRAMES = 4
_BRAKING = (0.15, 0.25, 0.35, 0.45, 0.55, 0.65)
"""Shares of a stride into a stop at which it may begin to brake."""


@dataclass(frozen=True)
class Movement:
    """How a clip travels."""

    gait: GaitSpec
    speed: float
    """m/s."""
    direction: float
    """Degrees to the left."""

    @property
    def unit(self) -> Floats:
        """(3,) of its direction, for a character that faces -Y."""
        angle = math.radians(self.direction)
        return np.array([round(math.sin(angle), 15), -round(math.cos(angle), 15), 0.0])


@dataclass(frozen=True)
class StrideTiming:
    """The timing of a stride."""

    frames: int
    """Of one stride, which is two steps."""
    period: int
    """The ticks that it is solved in."""
    duty: float | None
    """The share of a stride that a foot is down; None leaves it to the solver."""
    uneven: tuple[float, float] | None = None
    """By how much the left foot's step time and duty exceed their means, as in a limp."""


def usual_speed(solver: ClipSolver, gait: GaitSpec) -> float:
    """The gait's own m/s, or else the style's at this body's size."""
    params = solver.params
    upright = params.run_speed if gait.run else params.walk_speed
    speed = upright + (min(upright, params.crouch_max_speed) - upright) * gait.crouch
    return gait.speed or round(solver.space.real_speed(speed), 2)


def breaks_into_run(solver: ClipSolver, movement: Movement) -> bool:
    """Whether it was meant to walk, and is too fast for legs of this length to do so."""
    return not movement.gait.run and solver.space.speed(movement.speed) > _FASTEST_WALK


def timings_for(solver: ClipSolver, family: Sequence[Movement]) -> dict[Movement, StrideTiming]:
    """The timing of the clip that goes most nearly forward, for all that can step as far.

    Any other takes a shorter stride, with its contacts at the same shares of it.
    """
    lead = min(family, key=lambda movement: movement.unit[1])
    usual = {movement: _stride_frames(solver, movement) for movement in family}

    def following(frames: int) -> dict[Movement, StrideTiming]:
        shared = _fitted(solver, lead, frames, None, None)
        wanted = {
            movement: shared.frames if shared.frames <= own * _LONGEST_STEP else own
            for movement, own in usual.items()
        }
        return {
            movement: _fitted(solver, movement, wanted[movement], shared.duty, shared.uneven)
            for movement in family
        }

    timings = following(usual[lead])
    near = [one.frames for one in timings.values() if one.frames * _HURRY >= timings[lead].frames]
    return timings if min(near) == timings[lead].frames else following(min(near))


def _stride_frames(solver: ClipSolver, movement: Movement) -> int:
    return max(
        round(2 * RATE / _StraightRun(solver, movement).steady()[0] / solver.frame), _FEWEST_FRAMES
    )


def _fitted(
    solver: ClipSolver,
    movement: Movement,
    longest: int,
    duty: float | None,
    uneven: tuple[float, float] | None,
) -> StrideTiming:
    """A step that the legs cannot reach is cut short by the solver, and would miss its frame."""
    uneven = uneven or _StraightRun(solver, movement).unevenness()
    for frames in range(longest, max(longest // 2, _FEWEST_FRAMES - 1), -max(longest // 20, 1)):
        # Feet lift on whole ticks, as they land on them, or else as soon after one as can be.
        period, share = solver.period(frames), duty
        if share is None:
            usual = _StraightRun(solver, movement, StrideTiming(frames, period, None)).steady()[1]
            share = (round(usual * period) + 1e-3) / period
        elif share * period % 1 > 0.01:
            period = min((share * ticks % 1, ticks) for ticks in (period - 2, period, period + 2))[
                1
            ]
        if _StraightRun(
            solver, movement, timing := StrideTiming(frames, period, share, uneven)
        ).is_on_time():
            return timing
    raise InputError(
        f"No stride of whole frames at {solver.stage.fps:g} fps suits its speeds. Raise the fps, "
        "or give clips of very different speeds a gait each."
    )


def move(solver: ClipSolver, movement: Movement, timing: StrideTiming) -> Clip:
    """One stride, from a landing of the left foot to the next."""
    run = _StraightRun(solver, movement, timing)
    run.land_on_ticks()
    start = run.landing_after(run.cruising + _STEADYING)
    length = movement.speed * timing.frames / solver.stage.fps / solver.stage.unit_scale
    ticks = start + np.linspace(0, run.period, timing.frames + 1)
    clip = cycle(run.planner, ticks, movement.unit * length).closed()
    return replace(clip, speed=movement.speed, direction=movement.direction)


def start(solver: ClipSolver, movement: Movement, timing: StrideTiming) -> Clip:
    """From the idle's first pose to the loop's."""
    run, loop = _StraightRun(solver, movement, timing), move(solver, movement, timing)
    end = run.landing_after(run.cruising + JOIN / 2)
    clip = cut(run.planner, up_to(run.ready, end, run.period / timing.frames))
    clip = clip.starting_as(stand(solver, movement.gait.crouch), STIRRING / solver.frame)
    clip = clip.ending_as(loop, JOIN / solver.frame)
    return replace(clip, speed=movement.speed, direction=movement.direction)


def stop(solver: ClipSolver, movement: Movement, timing: StrideTiming) -> Clip:
    """From the loop's first pose to the idle's."""
    run, loop = _StraightRun(solver, movement, timing), move(solver, movement, timing)
    landing, period = run.landing_after(run.cruising + _STEADYING), run.period

    def braking_after(share: float) -> Clip:
        """Going a little further brings the braking to a share of a stride after a landing."""
        longer = _StraightRun(
            solver, movement, timing, (landing + share * period - run.braking) % period
        )
        begin = longer.landing_after(longer.braking - (share + 0.5) * period)
        ticks = onward(begin, longer.planner.finish, period / timing.frames)
        return cut(longer.planner, ticks)

    # Steps are altered well ahead of a stop, and least where the stride happens to fit it.
    clip = min(map(braking_after, _BRAKING), key=loop.distance_to)
    clip = clip.starting_as(loop, JOIN / solver.frame)
    clip = clip.ending_as(stand(solver, movement.gait.crouch), JOIN / solver.frame)
    return replace(clip, speed=movement.speed, direction=movement.direction)


class _StraightRun:
    """From rest along a straight line to rest, with a long stretch at an even speed."""

    def __init__(
        self,
        solver: ClipSolver,
        movement: Movement,
        timing: StrideTiming | None = None,
        longer: float = 0,
    ):
        space, params = solver.space, solver.params
        speed = space.speed(movement.speed)
        if speed > _FASTEST:
            raise InputError(
                f"{movement.speed:g} m/s is too fast for legs of this length. Use at most "
                f"{space.real_speed(_FASTEST):.3g}, or check the model's scale."
            )
        self.period = timing.period if timing else 0
        """Ticks in a stride, where it has a stride timing."""
        speed *= timing.frames * solver.frame / self.period if timing else 1
        self.planner = planner = solver.planner(**_gait_parameters(solver, movement, speed))
        self.ready = rest(planner, movement.gait.crouch)
        changing = speed**2 / 2 * (1 / params.acceleration + 1 / params.deceleration)
        cruise = _CRUISE + _STOPPING * self.period + longer
        length = changing + speed * (cruise / RATE + params.speed_easing)
        x, y, _ = (movement.unit * length * space.units).tolist()
        facing = 0.0 if movement.direction % 360 else None
        real = space.real_speed(speed)
        planner.play([MoveTo((x, y, 0.0), straight=True, speed=real, facing=facing)])
        timeline = planner.timeline
        speeds = np.abs(np.diff(timeline.trajectory.window(0, planner.now).place)) * RATE
        self.cruising, self.braking = np.flatnonzero(speeds > 0.97 * speeds.max())[[0, -1]].tolist()
        if timing:
            timeline.cadence_scale = 2 * RATE / self.period / self.steady()[0]
            timeline.duty_offset = timing.duty - self.steady()[1] if timing.duty else 0.0
        if timing and timing.uneven and any(timing.uneven):
            lacking = np.subtract(timing.uneven, self.unevenness()).tolist()
            timeline.profile_offset = profile_change({
                name: {"left": lack, "right": -lack}
                for name, lack in zip(("step_time", "stance_offset"), lacking, strict=True)
            })  # fmt: skip

    def steady(self) -> tuple[float, float]:
        """Its cadence and duty at full speed."""
        gait = self._at_full_speed()
        return float(gait.cadence[80]), float(gait.duty[:, 80].mean())

    def unevenness(self) -> tuple[float, float]:
        """As `StrideTiming.uneven`, at full speed."""
        gait = self._at_full_speed()
        step_time, duty = (np.diff(x[::-1, 80]) / 2 for x in (gait.shape["step_time"], gait.duty))
        return step_time.item(), duty.item()

    def _at_full_speed(self) -> Gait:
        middle = (self.cruising + self.braking) // 2
        return self.planner.gait(middle - 80, middle + 80)

    def land_on_ticks(self) -> None:
        """Shift the steps so that feet land on whole ticks. Between two, a landing is blurred."""
        tick = self.cruising + _STEADYING // 2
        lead = self.planner.gait(tick - 80, tick + 80).lead[:, 80].mean()
        self.planner.timeline.trajectory.footholds.append(tick - 1e-6 + lead * self.period / 2)

    def landing_after(self, tick: float) -> float:
        """Of the left foot."""
        return next((down for down in left_landings(self.planner) if down > tick), math.inf)

    def is_on_time(self) -> bool:
        """Whether both feet land and lift as its timing says."""
        first, gait = self.landing_after(self.cruising + _STEADYING), self._at_full_speed()
        steps = [one for one in self.planner.timeline.footsteps if one.strike >= first][:3]
        times = (np.array([(one.strike, one.toe_off) for one in steps]) - first) / self.period
        # An uneven style, such as a limp, has its own share of the stride for each foot.
        (left, right), landing = gait.duty[:, 80], gait.shape["step_time"][1, 80] / 2
        wanted = np.array([(0, left), (landing, landing + right), (1, 1 + left)])
        return len(steps) == 3 and bool(np.abs(times - wanted).max() < 1e-4)


def _gait_parameters(solver: ClipSolver, movement: Movement, speed: float) -> dict[str, float]:
    """Parameters that keep a brisk walk a walk and a slow run a run."""
    if breaks_into_run(solver, movement):
        return {}
    params = solver.params
    if movement.gait.run:
        start = min(params.run_start_speed, speed - params.run_transition)
    else:
        start = max(params.run_start_speed, speed)
    return {} if start == params.run_start_speed else {"run_start_speed": start}
