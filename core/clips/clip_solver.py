"""Runs the solver for clips, and cuts whole frames out of what it gives. Times are ticks."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Floats
from ..body import SIDES, Body
from ..motion.data.parameters import Params
from ..motion.environment.space import Space
from ..motion.planner import Planner
from ..parameters import PARAMETERS
from ..shot import Shot
from ..stage import Stage
from .clip import Clip, ClipEvent

BREATH = 240
"""Ticks in which a standing body breathes once."""
_EXACT = {
    "variation": 0.0,
    "idle_step_threshold": PARAMETERS["idle_step_threshold"].low,
    "idle_turn_threshold": PARAMETERS["idle_turn_threshold"].low,
}
"""Nothing drifts, and feet that come to rest stand where the idle has them."""


@dataclass(frozen=True, eq=False)
class ClipSolver:
    """One body in one style, on a stage that gives the frame rate and the units."""

    body: Body
    style: Shot
    stage: Stage

    def planner(self, **changes: float) -> Planner:
        """The body standing at the origin, with any parameters changed, in the solver's units."""
        highs = {name: PARAMETERS[name].high for name in changes}
        most = vars(self._planner_with(highs).timeline.parameters.at(0)) if changes else {}
        return self._planner_with(
            {
                name: max(high * min(changes[name] / most[name], 1), PARAMETERS[name].low)
                for name, high in highs.items()
            }
        )

    def _planner_with(self, parameters: dict[str, float]) -> Planner:
        style = self.style
        shot = Shot(
            preset=style.preset,
            parameters={**style.parameters, **_EXACT, **parameters},
            controls=style.controls,
            body_scale=style.body_scale,
            speed_scale=style.speed_scale,
        )
        return Planner(self.body, shot, self.stage)

    @cached_property
    def space(self) -> Space:
        """Between the scene and the solver."""
        return Space.around(self.body, (0, 0, 0), self.stage)

    @cached_property
    def params(self) -> Params:
        """The style, in the solver's units."""
        return self.planner().timeline.parameters.at(0)

    @property
    def frame(self) -> float:
        """Ticks in a frame."""
        return 1 / (self.stage.fps * self.space.tick)

    def period(self, frames: int) -> int:
        """The ticks to solve a stride in, which is then played over some frames.

        Only steps of whole ticks repeat exactly. The change of pace is a few hundredths.
        """
        return 2 * max(round(frames * self.frame / 2), 2)


def onward(start: float, end: float, frame: float) -> Floats:
    """The ticks of whole frames from `start` exactly, as far as `end` at least."""
    return start + frame * np.arange(max(math.ceil((end - start) / frame), 1) + 1)


def up_to(start: float, end: float, frame: float) -> Floats:
    """The ticks of whole frames up to `end` exactly, from `start` at least."""
    ticks = onward(start, end, frame)
    return np.asarray(ticks + (end - ticks[-1]))


def cut(planner: Planner, ticks: Floats) -> Clip:
    """Evenly spaced moments as a clip, whose root is the solver's."""
    pose = planner.pose(ticks)[0]
    return replace(Clip.along(pose, pose.root, pose.heading), events=events_of(planner, ticks))


def cycle(planner: Planner, ticks: Floats, stride: Floats) -> Clip:
    """One stride as a loop whose root goes straight and evenly by `stride`, in scene units."""
    pose = planner.pose(ticks)[0]
    line = np.outer(np.linspace(0, 1, len(ticks)), stride)
    clip = Clip.along(pose, line + (pose.root - line)[:-1].mean(axis=0), np.zeros(len(ticks)))
    return replace(clip, events=events_of(planner, ticks, exact=True))


def events_of(planner: Planner, ticks: Floats, exact: bool = False) -> tuple[ClipEvent, ...]:
    """What the feet do from the first moment until just before the last.

    Unless `exact`, a rest spans whole ticks: between those the foot is still arriving or leaving.
    """
    found = [
        event
        for one in planner.timeline.footsteps
        for event in (
            ClipEvent(one.strike if exact else np.ceil(one.strike), "footstep", SIDES[one.side]),
            ClipEvent(one.toe_off if exact else np.floor(one.toe_off), "foot_up", SIDES[one.side]),
        )
    ]
    for jump_plan in planner.timeline.jumps:
        found += [ClipEvent(jump_plan.liftoff, "liftoff"), ClipEvent(jump_plan.land, "land")]
    step = float(ticks[1] - ticks[0])
    return tuple(
        event._replace(frame=max(float(event.frame - ticks[0]) / step, 0.0))
        for event in sorted(found, key=lambda event: event[:2])
        if ticks[0] - 0.05 <= event.frame < ticks[-1] - 0.05
    )


def left_landings(planner: Planner) -> list[float]:
    """When the left foot comes down, over all that has been directed."""
    end = planner.finish
    return [
        one.strike for one in planner.timeline.footsteps if one.side == 0 and 0 < one.strike < end
    ]
