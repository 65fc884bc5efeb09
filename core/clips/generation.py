"""Makes the clips of a set for one body."""

from collections.abc import Sequence
from functools import cache

from ..body import Body
from ..errors import InputError
from ..stage import Stage
from . import standing, strides
from .clip import Clip
from .clip_solver import ClipSolver
from .spec import ClipSet, ClipSpec
from .stairs import stairs
from .strides import Movement, StrideTiming

_TRAVELLING = {"move": strides.move, "start": strides.start, "stop": strides.stop}


def make_clips(
    body: Body, clips: ClipSet, names: Sequence[str] | None = None, unit_scale: float = 1.0
) -> tuple[dict[str, Clip], list[str]]:
    """The named clips, or all, and any warnings. A clip is the same whichever others are made."""
    solver = ClipSolver(body, clips.style, Stage(fps=clips.fps, unit_scale=unit_scale))
    movements = {
        name: _movement(solver, clips, spec)
        for name, spec in clips.clips.items()
        if spec.do in _TRAVELLING
    }

    @cache
    def timings(gait: str) -> dict[Movement, StrideTiming]:
        family = (
            movement for name, movement in movements.items() if clips.clips[name].gait == gait
        )
        return strides.timings_for(solver, list(dict.fromkeys(family)))

    @cache
    def jump(height: float | None) -> dict[str, Clip]:
        return standing.jump(solver, height)

    def make(name: str, spec: ClipSpec) -> Clip:
        crouch = clips.gait_of(spec).crouch
        if name in movements:
            return _TRAVELLING[spec.do](
                solver, movements[name], timings(spec.gait)[movements[name]]
            )
        if spec.do == "stand":
            return standing.stand(solver, crouch)
        if spec.do == "turn":
            return standing.turn(solver, crouch, spec.angle, spec.seconds)
        return jump(spec.height)[spec.do] if spec.do.startswith("jump") else stairs(solver, spec)

    made: dict[str, Clip] = {}
    problems: dict[str, tuple[str, ...]] = {}
    for name in clips.clips if names is None else names:
        spec = clips.clips[name]
        subject = f"The gait '{spec.gait}'" if name in movements else f"The clip '{name}'"
        try:
            if subject not in problems:
                made[name] = make(name, spec)
        except InputError as error:
            problems[subject] = error.problems
    if problems:
        raise InputError(*(f"{who}: {text}" for who, texts in problems.items() for text in texts))
    warnings = [
        f"The gait '{clips.clips[name].gait}' runs: legs of this length cannot walk at "
        f"{movement.speed:g} m/s. Lower its speed to have it walk."
        for name, movement in movements.items()
        if name in made and strides.breaks_into_run(solver, movement)
    ]
    return made, list(dict.fromkeys(warnings))


def _movement(solver: ClipSolver, clips: ClipSet, spec: ClipSpec) -> Movement:
    gait = clips.gait_of(spec)
    return Movement(gait, spec.speed or strides.usual_speed(solver, gait), spec.direction)
