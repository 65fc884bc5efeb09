"""Loops that travel: straight, round a curve and over a slope."""

import cmath
import math
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats
from ..math.filters import RATE
from ..math.planar import from_planar
from ..motion.course import Course, Landing
from .clip import Clip
from .clip_solver import ClipSolver, cut, cycle, events_of
from .strides import Stride, gait_parameters

_SETTLING, _FORESEEN = 150, 90
"""Ticks of steady steps before a stride that repeats, and after it."""
_SETTING_OFF = 30


@dataclass(frozen=True)
class _Slope:
    """A Ground that rises towards -Y through the origin."""

    grade: float

    def heights(self, points: Floats, depth: float) -> Floats:
        level = -self.grade * points[:, 1]
        return np.where((level <= points[:, 2]) & (level >= points[:, 2] - depth), level, np.nan)

    def cast(self, origins: Floats, directions: Floats, reach: float) -> tuple[Floats, Floats]:
        """The solver casts for walls and ceilings, and there are none."""
        return np.full(len(origins), np.inf), np.zeros((len(origins), 3))


def course_for(solver: ClipSolver, stride: Stride, banks: bool = False) -> Course:
    """Standing at the origin, and ready for a gait."""
    planner = solver.planner(**gait_parameters(solver, stride.movement, banks))
    course = Course(planner, stride.movement.gait.crouch)
    course.timeline.strafe = stride.movement.strafe
    course.stand(_SETTING_OFF)
    return course


def cruise(
    course: Course, stride: Stride, steps: range, turning: float = 0, grade: float = 0
) -> None:
    """Steady steps, of which even ones are the left foot's, turning by radians a tick.

    The first lands now. The one that ends them is laid down too, and stays open for what follows.
    """
    period, began, timeline = stride.period, course.now, course.timeline
    onward = stride.velocity * period / RATE * cmath.exp(1j * timeline.trajectory.heading())
    for step in range(steps.start, steps.stop + 1):
        strike = began + stride.lands(step) - stride.lands(steps.start)
        toe_off = strike + stride.duties[step % 2] * period if step in steps else None
        repeats = onward if step > steps.start + 3 and not turning else None
        course.landings.append(Landing(step % 2, strike, period / 2, toe_off, onward=repeats))
    turned = turning * np.arange(1, round(course.landings[-1].strike) - began + 1)
    course.travel(
        stride.velocity * np.exp(1j * (turned - turning / 2)), turned, stride.speed, grade
    )
    if timeline.cadence_scale == 1:
        middle = (began + course.now) // 2
        cadence = float(course.gait(middle - 60, middle + 60).cadence[60])
        timeline.cadence_scale = 2 * RATE / period / cadence


def steps_in(stride: Stride, ticks: int) -> int:
    """The steps of as many whole strides as fill some ticks."""
    return 2 * math.ceil(ticks / stride.period)


def under_way(solver: ClipSolver, stride: Stride, side: int = 0) -> Course:
    """In a steady stride, as a foot lands."""
    course = course_for(solver, stride)
    cruise(course, stride, range(max(steps_in(stride, _SETTLING), 6) + side))
    return course


def carry_on(course: Course, stride: Stride, side: int = 0) -> float:
    """Go on steadily from a foot's landing now. Returns when the left foot first lands."""
    began = course.now
    cruise(course, stride, range(side, 2 * side + steps_in(stride, _FORESEEN)))
    return began + side * (stride.period - stride.lands(1))


def move(solver: ClipSolver, stride: Stride, turn: float = 0, slope: float = 0) -> Clip:
    """One stride, from a landing of the left foot. `turn` is degrees a second to the left."""
    movement, seconds = stride.movement, stride.frames / solver.stage.fps
    grade, angle = math.tan(math.radians(slope)), math.radians(turn) * seconds
    if slope:
        solver = replace(solver, stage=replace(solver.stage, ground=_Slope(grade)))
    course, before = course_for(solver, stride, bool(turn)), steps_in(stride, _SETTLING)
    ticks = course.now + stride.period * (before // 2 + np.linspace(0, 1, stride.frames + 1))
    steps = range(before + 2 + steps_in(stride, _FORESEEN))
    cruise(course, stride, steps, angle / stride.period, grade)
    if turn:
        clip = replace(cut(course, ticks), events=events_of(course, ticks, exact=True))
    else:
        way = movement.way * movement.speed * seconds / solver.stage.unit_scale
        clip = cycle(course, ticks, from_planar(way, -grade * way.imag))
    facts = {"slope": slope} if slope else {}
    return replace(clip.closed(), speed=movement.speed, direction=movement.direction, facts=facts)
