"""Loops that travel: straight, round a curve and over a slope."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats
from ..math.planar import from_planar
from .clip import Clip
from .clip_solver import ClipSolver, cut, cycle, events_of
from .course import Course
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
    course = Course.of(planner, stride.movement.gait.crouch, stride)
    course.stand(_SETTING_OFF)
    return course


def steps_in(stride: Stride, ticks: int) -> int:
    """The steps of as many whole strides as fill some ticks."""
    return 2 * math.ceil(ticks / stride.period)


def under_way(solver: ClipSolver, stride: Stride, side: int = 0, banks: bool = False) -> Course:
    """In a steady stride, as a foot lands."""
    course = course_for(solver, stride, banks)
    course.cruise(stride, max(steps_in(stride, _SETTLING), 6) + side)
    return course


def carry_on(course: Course, stride: Stride) -> None:
    """Go on in a steady stride from a landing of the left foot now, for as far as is foreseen."""
    course.cruise(stride, steps_in(stride, _FORESEEN))


def move(solver: ClipSolver, stride: Stride, turn: float = 0, slope: float = 0) -> Clip:
    """One stride, from a landing of the left foot. `turn` is degrees a second to the left."""
    movement, seconds = stride.movement, stride.frames / solver.stage.fps
    grade, angle = math.tan(math.radians(slope)), math.radians(turn) * seconds
    if slope:
        solver = replace(solver, stage=replace(solver.stage, ground=_Slope(grade)))
    course, before = course_for(solver, stride, bool(turn)), steps_in(stride, _SETTLING)
    ticks = course.now + stride.period * (before // 2 + np.linspace(0, 1, stride.frames + 1))
    course.cruise(stride, before + 2 + steps_in(stride, _FORESEEN), angle / stride.period, grade)
    if turn:
        clip = replace(cut(course, ticks), events=events_of(course, ticks, exact=True))
    else:
        way = movement.way * movement.speed * seconds / solver.stage.unit_scale
        clip = cycle(course, ticks, from_planar(way, -grade * way.imag))
    facts = {"slope": slope} if slope else {}
    return replace(clip.closed(), speed=movement.speed, direction=movement.direction, facts=facts)
