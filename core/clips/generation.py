"""Makes the clips of a set for one body."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from ..body import Body
from ..errors import InputError
from ..stage import Stage
from . import loops, standing, strides
from .blends import halfway
from .clearance import parted
from .clip import Clip
from .clip_solver import ClipSolver
from .matching import wander
from .response import LIFT_OFF, Response
from .sitting import sitting
from .spec import FEET, TRAVELLING, ClipSet, ClipSpec
from .stairs import stairs
from .strides import Movement, Stride
from .transitions import Transitions

_FIDGET, _WANDER = 6.0, 60.0
"""Seconds, by default."""


def make_clips(
    body: Body, clips: ClipSet, names: Sequence[str] | None = None, unit_scale: float = 1.0
) -> tuple[dict[str, Clip], list[str]]:
    """The named clips, or all, and any warnings. A clip is the same whichever others are made."""
    solver = ClipSolver(body, clips.style, Stage(fps=clips.fps, unit_scale=unit_scale))
    maker, made = _Maker(solver, clips), dict[str, Clip]()
    problems: dict[str, tuple[str, ...]] = {}
    for name in clips.clips if names is None else names:
        spec = clips.clips[name]
        subject = f"The gait '{spec.gait}'" if spec.do in TRAVELLING else f"The clip '{name}'"
        try:
            if subject not in problems:
                made[name] = maker.clip(spec)
        except InputError as error:
            problems[subject] = error.problems
    if problems:
        raise InputError(*(f"{who}: {text}" for who, texts in problems.items() for text in texts))
    moving = (spec for name in made if (spec := clips.clips[name]).do in TRAVELLING)
    warnings = [
        f"The gait '{spec.gait}' runs: legs of this length cannot walk at "
        f"{maker.movement(spec).speed:g} m/s. Lower its speed to have it walk."
        for spec in moving
        if strides.breaks_into_run(solver, maker.movement(spec))
    ]
    return made, list(dict.fromkeys(warnings))


class _Maker:
    """Makes each clip, and all that several share, once."""

    def __init__(self, solver: ClipSolver, clips: ClipSet) -> None:
        self._solver, self._clips, self._response = solver, clips, Response(solver, clips)
        lift_off = LIFT_OFF if self._response.is_quick else None
        self.clip, self._strides = cache(self._clip), cache(self._strides_of)
        self._idle = cache(lambda crouch: standing.stand(solver, crouch))
        self._loop = cache(lambda *what: parted(loops.move(solver, *what), clips.fps))
        self._jump = cache(lambda height: standing.jump(solver, height, lift_off))
        self._fall = cache(lambda height: standing.fall(solver, height))
        self._sitting = cache(lambda height: sitting(solver, height))

    def movement(self, spec: ClipSpec) -> Movement:
        gait = self._clips.gait_of(spec)
        return Movement(gait, spec.speed or strides.usual_speed(self._solver, gait), spec.direction)

    def _strides_of(self, gait: str | None) -> dict[Movement, Stride]:
        specs = (it for it in self._clips.clips.values() if it.gait == gait and it.do in TRAVELLING)
        return strides.strides_for(self._solver, [*dict.fromkeys(map(self.movement, specs))])

    def _clip(self, spec: ClipSpec) -> Clip:
        clip = self._solved(spec)
        if not spec.angle:
            return clip
        # Between ticks the heading is off by a hundredth of a degree, which a game would add up.
        return replace(clip, heading=clip.heading * math.radians(spec.angle) / clip.heading[-1])

    def _solved(self, spec: ClipSpec) -> Clip:
        solver, response, crouch = self._solver, self._response, self._clips.gait_of(spec).crouch
        match spec.do:
            case "stand":
                return self._idle(crouch)
            case "fidget":
                return standing.fidget(solver, self._idle(0.0), spec.seed, spec.seconds or _FIDGET)
            case "turn" if response.is_quick:
                seconds = response.turn(spec.angle)
                return standing.quick_turn(solver, self._idle(crouch), crouch, spec.angle, seconds)
            case "turn":
                return standing.turn(solver, crouch, spec.angle, spec.seconds)
            case "jump_start" | "jump_air" | "jump_land":
                return self._jump(spec.height or self._clips.jump_height)[spec.do]
            case "fall" | "land_hard":
                return self._fall(spec.height)[spec.do]
            case "sit_down" | "sit_idle" | "stand_up":
                return self._sitting(spec.height)[spec.do]
            case "stairs_up" | "stairs_down":
                return stairs(solver, spec)
            case "blend":
                ends = (self.clip(self._clips.clips[name]) for name in spec.between)
                return parted(halfway(*ends), self._clips.fps)
            case "wander":
                top = self.movement(spec).speed
                return wander(response, top, crouch, spec.seconds or _WANDER, spec.seed)
        return self._travelling(spec, crouch)

    def _travelling(self, spec: ClipSpec, crouch: float) -> Clip:
        stride = self._strides(spec.gait)[self.movement(spec)]
        loop = self._loop(stride, spec.turn, spec.slope)
        if spec.do == "move":
            return loop
        joins = Transitions(self._response, stride, loop, self._idle(crouch))
        if spec.do == "stop":
            return joins.stop(FEET.index(spec.foot))
        if spec.do == "jump_move":
            return joins.jump(spec.height or self._clips.jump_height)
        turning = joins.start if spec.do == "start" else joins.pivot
        return parted(turning(spec.angle), self._clips.fps)
