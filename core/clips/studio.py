"""Runs the solver for clips, and cuts whole frames out of what it gives. Times are ticks."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Floats
from ..body import SIDES, Body
from ..motion.performance import Performance
from ..motion.space import Space
from ..motion.tuning import Params
from ..parameters import PARAMETERS
from ..shot import Shot
from ..stage import Stage
from .clip import Clip, Cue

BREATH = 240
"""Ticks in which a standing body breathes once."""
_EXACT = {
    "variation": 0.0,
    "idle_step_threshold": PARAMETERS["idle_step_threshold"].low,
    "idle_turn_threshold": PARAMETERS["idle_turn_threshold"].low,
}
"""Nothing drifts, and feet that come to rest stand where the idle has them."""


@dataclass(frozen=True, eq=False)
class Studio:
    """One body in one style, on a stage that gives the frame rate and the units."""

    body: Body
    style: Shot
    stage: Stage

    def performance(self, **changes: float) -> Performance:
        """The body standing at the origin, with any parameters changed, in the solver's units."""
        lows = {name: PARAMETERS[name].low for name in changes}
        least = vars(self._entered(lows).actor.tuning.at(0)) if changes else {}
        return self._entered(
            {
                name: min(low * max(changes[name] / least[name], 1), PARAMETERS[name].high)
                for name, low in lows.items()
            }
        )

    def _entered(self, parameters: dict[str, float]) -> Performance:
        style = self.style
        shot = Shot(
            preset=style.preset,
            parameters={**style.parameters, **_EXACT, **parameters},
            controls=style.controls,
            body_scale=style.body_scale,
            speed_scale=style.speed_scale,
        )
        return Performance(self.body, shot, self.stage)

    @cached_property
    def space(self) -> Space:
        """Between the scene and the solver."""
        return Space.around(self.body, (0, 0, 0), self.stage)

    @cached_property
    def params(self) -> Params:
        """The style, in the solver's units."""
        return self.performance().actor.tuning.at(0)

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


def cut(performance: Performance, ticks: Floats) -> Clip:
    """Evenly spaced moments as a clip, whose root is the solver's."""
    pose = performance.pose(ticks)[0]
    return replace(Clip.along(pose, pose.root, pose.heading), cues=cues_of(performance, ticks))


def cycle(performance: Performance, ticks: Floats, stride: Floats) -> Clip:
    """One stride as a loop whose root goes straight and evenly by `stride`, in scene units."""
    pose = performance.pose(ticks)[0]
    line = np.outer(np.linspace(0, 1, len(ticks)), stride)
    clip = Clip.along(pose, line + (pose.root - line)[:-1].mean(axis=0), np.zeros(len(ticks)))
    return replace(clip, cues=cues_of(performance, ticks, exact=True))


def cues_of(performance: Performance, ticks: Floats, exact: bool = False) -> tuple[Cue, ...]:
    """What the feet do from the first moment until just before the last.

    Unless `exact`, a rest spans whole ticks: between those the foot is still arriving or leaving.
    """
    found = [
        cue
        for one in performance.prints
        for cue in (
            Cue(one.down if exact else np.ceil(one.down), "footstep", SIDES[one.side]),
            Cue(one.up if exact else np.floor(one.up), "foot_up", SIDES[one.side]),
        )
    ]
    for leap in performance.actor.track.leaps:
        found += [Cue(leap.liftoff, "liftoff"), Cue(leap.land, "land")]
    step = float(ticks[1] - ticks[0])
    return tuple(
        cue._replace(frame=max(float(cue.frame - ticks[0]) / step, 0.0))
        for cue in sorted(found, key=lambda cue: cue[:2])
        if ticks[0] - 0.05 <= cue.frame < ticks[-1] - 0.05
    )


def left_landings(performance: Performance) -> list[float]:
    """When the left foot comes down, over all that has been directed."""
    end = performance.finish
    return [one.down for one in performance.prints if one.side == 0 and 0 < one.down < end]
