"""Stand a foot flat, point it ahead, and measure its sole."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..math.rotations import about
from ..math.vectors import X, Y, Z
from .anatomy import Anatomy

_PITCHES = np.radians(np.arange(-70, 25.1, 0.25))
"""Turns about X that may level a sole: feet are often modelled hanging, and seldom raised."""
_FLAT_SLACK = 0.005
"""In legs: the unevenness allowed in a sole modelled on a floor."""
_TILTED_SLACK = 0.0005
"""The same, for a model that is tilted."""
_MOST_SPLAY = 0.6
"""Radians by which a foot without a toe bone may be turned to point ahead."""


@dataclass(frozen=True, eq=False)
class Foot:
    """Lengths are from the ankle, as in Body."""

    turn: Floats
    """(3, 3) from upright space to the neutral pose."""
    splay: float
    """Radians about Z by which it points away from straight ahead at rest."""
    ankle_height: float
    heel: float
    ball: float
    tip: float
    width: float


def measure_foot(anatomy: Anatomy, side: str) -> Foot:
    """From the skin where there is one, and otherwise from the bones."""
    leg, ankle = anatomy.leg, anatomy.at[f"foot.{side}"]
    skin = anatomy.skin_of(f"foot.{side}", f"toe.{side}") - ankle
    shin = anatomy.skin_of(f"shin.{side}") - ankle
    # The heel often belongs to the shin, and so does all of a boot that has no joint.
    shin = shin[(shin[:, 2] < 0) & (np.linalg.norm(shin, axis=1) < (0.2 if len(skin) else 1) * leg)]
    skin = np.concatenate([skin, shin])
    has_skin = len(skin) >= 4 and skin[:, 2].min() < 0
    bones = anatomy.heads[anatomy.skeleton.carries[anatomy.roles[f"foot.{side}"]]] - ankle
    toe = anatomy.at[f"toe.{side}"] - ankle if f"toe.{side}" in anatomy.at else None
    roll = _rolled(skin, anatomy.at[f"shin.{side}"] - ankle, leg) if has_skin else np.eye(3)
    yaw = _pointed(None if toe is None else roll @ toe, skin @ roll.T if has_skin else bones, leg)
    splay = -float(np.arctan2(yaw[1, 0], yaw[0, 0]))
    if not has_skin:
        return _bare(anatomy, side, yaw, splay, bones @ yaw.T)
    # A model built on a floor is trusted to be flat within a few millimetres. A tilted one is not.
    slack = (_FLAT_SLACK if np.abs(anatomy.frame[2]).max() > 1 - 1e-9 else _TILTED_SLACK) * leg
    turn = _pitched(skin @ (yaw @ roll).T, leg, slack) @ yaw @ roll
    if toe is not None:
        turn = _pointed(turn @ toe, skin, leg) @ turn
    x, y, z = (skin @ turn.T).T
    rise = z - z.min()
    low = rise < max(0.04 * leg, -0.3 * z.min())
    tip = max(-y[low | (z < 0)].min(), 0.04 * leg)
    ball = -y[rise < 0.008 * leg].min() if toe is None else -(turn @ toe)[1]
    ball = max(ball, 0.5 * tip) if toe is None else ball
    heel = max(y[low].max(), 0.01 * leg)
    return Foot(turn, splay, -z.min(), heel, ball, max(tip, ball), np.ptp(x[low]) or 0.1 * leg)


def _pointed(toe: Floats | None, points: Floats, leg: float) -> Floats:
    """The turn about Z that brings the toe, or failing that the foot's front, straight ahead."""
    if toe is None:
        front = points[points[:, 1] < min(0.6 * points[:, 1].min(), -0.05 * leg)]
        if not len(front):
            return np.eye(3)
        middle = (front.min(axis=0) + front.max(axis=0)) / 2
        return about(Z, np.clip(-np.arctan2(middle[0], -middle[1]), -_MOST_SPLAY, _MOST_SPLAY))
    return about(Z, -np.arctan2(toe[0], -toe[1]) if np.hypot(*toe[:2]) > 0.01 * leg else 0.0)


def _rolled(skin: Floats, shin: Floats, leg: float) -> Floats:
    """In a wide stance a sole is either still flat, or still square to the leg and to be rolled."""
    spread = -float(np.arctan2(shin[0], shin[2]))
    choices = about(Y, np.array([0.0, spread if abs(spread) > np.radians(5) else 0.0]))
    x, _, z = (choices @ skin.T).swapaxes(0, 1)
    return np.asarray(choices[_contact(x, z, 0.004 * leg).argmax()])


def _pitched(skin: Floats, leg: float, slack: float) -> Floats:
    """The turn that rests heel and ball on the floor, where the model does not."""
    _, y, z = skin.T
    size = float(np.hypot(np.ptp(y), 0.5 * np.ptp(z[z < 0])))
    if _contact(y, z, slack) > 0.45 * size:
        return np.eye(3)
    cos, sin = np.cos(_PITCHES)[:, None], np.sin(_PITCHES)[:, None]
    ahead, height = cos * y - sin * z, sin * y + cos * z
    contact = _contact(ahead, height, 0.002 * leg)
    contact += _contact(ahead, height, 0.0003 * leg) / 20  # Of near ties, the flattest.
    # The instep and the back of the heel are flat too, but the foot would not be ahead then.
    contact *= (-ahead.min(axis=1) > ahead.max(axis=1)) * (1 - 0.25 * np.abs(_PITCHES))
    return about(X, _PITCHES[contact.argmax()] if contact.max() > 0.4 * size else 0.0)


def _contact(along: Floats, height: Floats, tolerance: float) -> Floats:
    """How long a stretch touches the floor, for each row of points."""
    down = height < height.min(axis=-1, keepdims=True) + tolerance
    first, last = np.where(down, along, np.inf), np.where(down, along, -np.inf)
    return np.asarray(last.max(axis=-1) - first.min(axis=-1))


def _bare(anatomy: Anatomy, side: str, turn: Floats, splay: float, bones: Floats) -> Foot:
    leg, ankle = anatomy.leg, anatomy.at[f"foot.{side}"]
    toe = anatomy.at.get(f"toe.{side}")
    drop = -min(bones[:, 2].min(), 0 if toe is None else (toe - ankle)[2])
    # Rigs are usually built standing on their origin.
    built = max(drop - 0.01 * leg, 0.02 * leg) < ankle[2] < max(drop + 0.07 * leg, 0.16 * leg)
    height = ankle[2] if built else max(drop + 0.015 * leg, 0.09 * leg)
    ball = 0.15 * leg if toe is None else float(np.hypot(*(toe - ankle)[:2]))
    tip = max(-bones[:, 1].min(), ball if toe is None else 1.45 * ball)
    return Foot(turn, splay, height, 0.07 * leg, ball, tip, 0.11 * leg)
