"""Makes the clips of a set for one body."""

from collections.abc import Sequence
from functools import cache

from ..body import Body
from ..errors import InputError
from ..stage import Stage
from . import standing, strides
from .clip import Clip
from .spec import ClipSet, ClipSpec
from .stairs import stairs
from .strides import Metre, Way
from .studio import Studio

_TRAVELLING = {"move": strides.move, "start": strides.start, "stop": strides.stop}


def make_clips(
    body: Body, clips: ClipSet, names: Sequence[str] | None = None, unit_scale: float = 1.0
) -> tuple[dict[str, Clip], list[str]]:
    """The named clips, or all, and any warnings. A clip is the same whichever others are made."""
    studio = Studio(body, clips.style, Stage(fps=clips.fps, unit_scale=unit_scale))
    ways = {
        name: _way(studio, clips, spec)
        for name, spec in clips.clips.items()
        if spec.do in _TRAVELLING
    }

    @cache
    def metres(gait: str) -> dict[Way, Metre]:
        family = (way for name, way in ways.items() if clips.clips[name].gait == gait)
        return strides.metres_for(studio, list(dict.fromkeys(family)))

    @cache
    def jump(height: float | None) -> dict[str, Clip]:
        return standing.jump(studio, height)

    def make(name: str, spec: ClipSpec) -> Clip:
        crouch = clips.gait_of(spec).crouch
        if name in ways:
            return _TRAVELLING[spec.do](studio, ways[name], metres(spec.gait)[ways[name]])
        if spec.do == "stand":
            return standing.stand(studio, crouch)
        if spec.do == "turn":
            return standing.turn(studio, crouch, spec.angle, spec.seconds)
        return jump(spec.height)[spec.do] if spec.do.startswith("jump") else stairs(studio, spec)

    made: dict[str, Clip] = {}
    problems: dict[str, tuple[str, ...]] = {}
    for name in clips.clips if names is None else names:
        spec = clips.clips[name]
        subject = f"The gait '{spec.gait}'" if name in ways else f"The clip '{name}'"
        try:
            if subject not in problems:
                made[name] = make(name, spec)
        except InputError as error:
            problems[subject] = error.problems
    if problems:
        raise InputError(*(f"{who}: {text}" for who, texts in problems.items() for text in texts))
    warnings = [
        f"The gait '{clips.clips[name].gait}' runs: legs of this length cannot walk at "
        f"{way.speed:g} m/s. Lower its speed to have it walk."
        for name, way in ways.items()
        if name in made and strides.breaks_into_run(studio, way)
    ]
    return made, list(dict.fromkeys(warnings))


def _way(studio: Studio, clips: ClipSet, spec: ClipSpec) -> Way:
    gait = clips.gait_of(spec)
    return Way(gait, spec.speed or strides.usual_speed(studio, gait), spec.direction)
