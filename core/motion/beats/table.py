"""The one table from each kind of beat to its handler, scripted or live."""

from typing import Any

from ...beats import (
    Beat,
    Close,
    Crouch,
    Follow,
    HandOver,
    Jump,
    LookAt,
    Meet,
    MoveTo,
    Open,
    PickUp,
    Play,
    PutDown,
    Release,
    ShakeHands,
    Sit,
    Stand,
    Steer,
    Style,
    Touch,
    TurnTo,
    Wait,
)
from ...errors import InputError
from ..trajectory.route_plan import RoutePlan
from .approach import move_to, route_to
from .carry import pick_up, put_down
from .doors import close_door, open_door
from .hand_over import hand_over
from .handler import Handler, Mode
from .handshake import shake_hands
from .jump import jump_beat
from .locomotion import move, turn_to, wait
from .look import look_at
from .meeting import alone, meet
from .play import play
from .posture import change_style, crouch
from .sit import sit, stand
from .steer import steer
from .touch import release, touch

HANDLERS: dict[type[Beat], Handler[Any]] = {
    Wait: Handler(wait),
    MoveTo: Handler(move_to, route=route_to),
    Follow: Handler(move, route=RoutePlan.add_follow),
    TurnTo: Handler(turn_to),
    Jump: Handler(jump_beat, Mode.STANDING | Mode.PASSING, route=RoutePlan.add_jump),
    Crouch: Handler(crouch, Mode.ANY, changes_speed=True),
    Style: Handler(change_style, Mode.ANY, changes_speed=True),
    Touch: Handler(touch, Mode.ANY),
    Release: Handler(release, Mode.ANY),
    PickUp: Handler(pick_up),
    PutDown: Handler(put_down),
    HandOver: Handler(alone, together=hand_over),
    Open: Handler(open_door),
    Close: Handler(close_door),
    LookAt: Handler(look_at, Mode.ANY),
    Play: Handler(play, Mode.ANY),
    Steer: Handler(steer, Mode.LIVE),
    Sit: Handler(sit),
    Stand: Handler(stand),
    Meet: Handler(alone, together=meet),
    ShakeHands: Handler(alone, together=shake_hands),
}


def handler_of(beat: Beat, mode: Mode = Mode.ANY) -> Handler[Any]:
    """Raises `InputError` unless the beat has a handler for the mode."""
    handler, name = HANDLERS.get(type(beat)), type(beat).__name__
    if handler is None:
        raise InputError(f"A {name} beat has no handler. Use one of the beats in the manual.")
    if not handler.modes & mode:
        raise InputError(f"A {name} beat cannot be done on the move. Let the character stop first.")
    return handler
