"""All that the body does over a window of ticks, as one table of smooth channels.

Two such tables can be blended, and any moment read from one, without a planted foot moving.
"""

import itertools

import numpy as np

from ..arrays import Floats
from .actor import Actor
from .arms import arms_of
from .footsteps import Print
from .gait import Gait
from .hips import pelvis_of, rhythm_of
from .knees import knee_yaws
from .signals import mix
from .space import raised
from .stance import Stances
from .swing import swinging_feet
from .swing_table import Swings
from .tape import Tape
from .touching import Contact, touches_of
from .trunk import trunk_of

_TRIPLES = ("hips", "root", "pelvis", "back", "chest", "head")
_PAIRS = (
    "planted", "foot_yaw", "foot_slope", "foot_bank", "foot_pitch", "toe", "knee_yaw",
    "arm_forward", "arm_out", "arm_twist", "elbow", "hand_twist", "wrist", "fingers",
    "collar_forward", "collar_drop", "touch",
)  # fmt: skip
_POINT_PAIRS = ("ankle", "ball", "palm", "normal")
_SHAPES: dict[str, tuple[int, ...]] = (
    {"heading": ()}
    | dict.fromkeys(_TRIPLES, (3,))
    | dict.fromkeys(_PAIRS, (2,))
    | dict.fromkeys(_POINT_PAIRS, (3, 2))
)
_STARTS = [0, *itertools.accumulate(int(np.prod(shape)) for shape in _SHAPES.values())]
_ROWS = {
    name: slice(*span) for name, span in zip(_SHAPES, itertools.pairwise(_STARTS), strict=True)
}


def curves_of(actor: Actor, gait: Gait, prints: list[Print]) -> tuple[Floats, list[Contact]]:
    """(rows, ticks) of every channel, and the touches that happen."""
    stances = Stances(actor, gait, prints)
    feet = stances.foot(stances.row, np.minimum(gait.ticks, stances.up[stances.row]))
    rhythm = rhythm_of(gait, stances)
    pelvis = pelvis_of(actor, gait, stances, feet, rhythm)
    if not stances.planted.all():
        swings = Swings(actor, gait, stances, pelvis.sockets)
        air = swinging_feet(swings, feet)
        whole = (feet.place, feet.height, feet.pitch, feet.toe, *feet.sole)
        for channel, part in zip(
            whole, (air.place, air.height, air.pitch, air.toe, *air.sole), strict=True
        ):
            channel[swings.airborne] = part
    trunk = trunk_of(actor, gait, rhythm, pelvis)
    touches = touches_of(actor, gait, pelvis, trunk)
    channels = arms_of(actor, gait, rhythm, trunk) | {
        "heading": gait.travel.heading,
        "hips": pelvis.position.T,
        "root": raised(gait.travel.place, pelvis.ground).T,
        "pelvis": pelvis.angles,
        "back": trunk.back,
        "chest": trunk.chest,
        "head": trunk.head,
        "planted": stances.planted,
        "ankle": np.array([feet.place.real, feet.place.imag, feet.height]),
        "ball": raised(*stances.balls(stances.row, gait.ticks)).transpose(2, 0, 1),
        "foot_yaw": feet.sole.yaw,
        "foot_slope": feet.sole.slope,
        "foot_bank": feet.sole.bank,
        "foot_pitch": feet.pitch,
        "toe": feet.toe,
        "knee_yaw": knee_yaws(actor, gait, feet, pelvis.sockets),
        "touch": touches.weight,
        "palm": touches.palm.transpose(2, 0, 1),
        "normal": touches.normal.transpose(2, 0, 1),
    }
    table = np.empty((_STARTS[-1], len(gait.ticks)))
    for name, values in named(table).items():
        values[...] = channels[name]
    return table, touches.contacts


def named(table: Floats) -> dict[str, Floats]:
    """Views of a table's channels, with time along the last axis."""
    return {name: table[rows].reshape(*_SHAPES[name], -1) for name, rows in _ROWS.items()}


def sampled(tape: Tape, ticks: Floats) -> dict[str, Floats]:
    """The channels at rising moments between the ticks."""
    below = np.floor(ticks + 1e-9).astype(int)
    first = int(below[0]) - 1
    window, u = tape.window(first, int(below[-1]) + 3), ticks - below
    # The cubic through four ticks. Contact and the ball change by jumps, so they are not bent.
    weights = (
        -u * (u - 1) * (u - 2) / 6,
        (u + 1) * (u - 1) * (u - 2) / 2,
        -(u + 1) * u * (u - 2) / 2,
        (u + 1) * u * (u - 1) / 6,
    )
    table, scratch = np.zeros((2, len(window), len(ticks)))
    used = len(window) if window[_ROWS["touch"]].any() else _ROWS["palm"].start
    for shift, weight in enumerate(weights, -1):
        part = np.take(
            window[:used], below - first + shift, axis=1, out=scratch[:used], mode="clip"
        )
        part *= weight
        table[:used] += part
    planted, ball = _ROWS["planted"], _ROWS["ball"]
    start, end = window[planted][:, below - first], window[planted][:, below - first + 1]
    table[planted] = np.minimum(start, np.where(u > 1e-6, end, 1.0))
    table[ball] = mix(window[ball][:, below - first], window[ball][:, below - first + 1], u)
    return named(table)
