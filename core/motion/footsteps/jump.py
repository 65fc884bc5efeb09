"""The footsteps that land a jump."""

from collections.abc import Sequence

from ...math.filters import RATE
from ...math.interpolation import clamp, lerp
from ..data.footstep import Footstep
from ..data.jump import JumpPlan, pushing_ticks
from .clock import GaitClock

_FURTHEST_PUSH, _MOST_REACHED = 0.48, 0.2
"""Metres behind the hips from which a foot can push off, and that it may reach ahead for that."""
_FREE_LEG_LAG, _FREE_LEG_LEAD = 0.6, 6
"""The free foot leaves within this share of the double support, and these ticks before take-off."""
_LANDING_AHEAD, _LONGEST_CATCH = 0.2, 12
"""Metres ahead of the hips that a foot lands, and the ticks until they are over it, at most."""
_WALKED_CATCH = 0.6
"""The share of a step after which a walker's second foot is down."""
_SINKING = 6
"""Ticks after a standing jump's landing at which the hips are over the feet."""


def pushing_time(clock: GaitClock, jump: JumpPlan) -> float:
    """Ticks for which the take-off foot of a running jump is down."""
    return pushing_ticks(float(clock.gait.speed[clock.index(jump.liftoff)]))


def standing_jump_steps(
    clock: GaitClock, jump: JumpPlan, feet: Sequence[Footstep]
) -> list[Footstep]:
    """Both feet leave together and land together."""
    travels = clock.gait.speed[clock.index(jump.liftoff)] > 1e-3
    places = [clock.place(foot.side, jump.end) if travels else foot.planned for foot in feet]
    return [
        Footstep(
            foot.side,
            at + foot.stagger,
            foot.yaw,
            jump.land,
            jump.land + _SINKING,
            jump.liftoff,
            jump,
            stagger=foot.stagger,
        )
        for foot, at in zip(feet, places, strict=True)
    ]


def _step_into(clock: GaitClock, jump: JumpPlan, pusher: Footstep) -> None:
    """Land the take-off foot further ahead if the body would leave it behind before it pushes."""
    behind = clock.place(pusher.side, jump.liftoff) - pusher.at
    pusher.at += behind * clamp(abs(behind) - _FURTHEST_PUSH, 0, _MOST_REACHED) / abs(behind + 1e-9)


def running_jump_steps(
    clock: GaitClock, jump: JumpPlan, feet: Sequence[Footstep], earliest: float
) -> list[Footstep]:
    """From the foot that came down last, onto the other; then the take-off foot comes through."""
    pusher = max(feet, key=lambda foot: foot.strike)
    if pusher.lifted >= earliest:
        _step_into(clock, jump, pusher)
    gait, period, free = clock.gait, clock.period(jump.land), feet[1 - pusher.side]
    duty, landing = gait.duty[free.side, clock.index(pusher.strike)], clock.index(jump.land)
    lifted = min(
        pusher.strike + (2 * duty - 1) * period * _FREE_LEG_LAG, jump.liftoff - _FREE_LEG_LEAD
    )
    # However long the last step is, the foot is not left behind for it.
    lifted = min(lifted, free.strike + 2 * duty * clock.period(free.strike))
    lifted = max(lifted, free.strike + 4, earliest)
    second = jump.land + lerp(_WALKED_CATCH, 1.0, gait.run[landing]) * period
    over = jump.land + min(RATE * _LANDING_AHEAD / (gait.speed[landing] + 1e-6), _LONGEST_CATCH)
    steps = []
    for foot, lift, strike in ((free, lifted, jump.land), (pusher, jump.liftoff, second)):
        at, yaw = clock.place(foot.side, over), float(gait.yaws[foot.side, clock.index(over)])
        steps.append(Footstep(foot.side, at, yaw, strike, over, max(lift, foot.strike + 2), jump))
        over = clock.tick(clock.phase(second) + gait.lead[pusher.side, landing])
    return steps
