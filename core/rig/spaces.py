"""Learns what carries each control, by posing all of them differently at once."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ..arrays import Floats
from ..math.quaternions import to_quaternions
from .bindings import BoneBinding
from .skeleton import NO_BONE, Skeleton

_FITS = np.cos(0.02 / 2)
"""The product of two quaternions that are 0.02 radians apart."""
_SINGLE = 1e-6
"""Of equal fits, one bone is taken before a blend of two."""


def with_spaces(
    skeleton: Skeleton,
    bindings: Mapping[int, BoneBinding],
    posed: tuple[Floats, Floats],
    spaces: Mapping[int, tuple[Floats, Floats]],
) -> dict[int, BoneBinding]:
    """The bindings, each with the other bones whose motion its space shares.

    `posed` holds all heads and axes. `spaces` holds, by bone, the (3, 3) turn from rest and the
    head that the bone would have in that pose with its own channels cleared.
    """
    heads, axes = posed
    # One more row, which NO_BONE indexes, stands still.
    turns = np.concatenate([axes @ skeleton.axes.swapaxes(1, 2), [np.eye(3)]])
    shifts = np.concatenate([heads, [np.zeros(3)]])
    shifts[:-1] -= np.einsum("bij,bj->bi", turns[:-1], skeleton.heads)
    quaternions, found = to_quaternions(turns), dict(bindings)
    # A pole is moved but not turned, so it does not share its role's rotation.
    rigid = [bone for bone, binding in bindings.items() if binding.turns or not binding.moves]
    for bone, (turn, head) in spaces.items():
        others = [NO_BONE, *(other for other in rigid if not skeleton.carries[bone, other])]
        places = turns[others] @ skeleton.heads[bone] + shifts[others]
        carrier = others[np.linalg.norm(places - head, axis=1).argmin()]
        halves = quaternions[others, None] + quaternions[others]
        likeness = halves @ to_quaternions(turn) / np.linalg.norm(halves, axis=2)
        likeness += _SINGLE * np.eye(len(others))
        one, other = np.unravel_index(likeness.argmax(), likeness.shape)
        turned_by = tuple(dict.fromkeys((others[one], others[other])))
        if likeness.max() < _FITS:
            # The rig adds a turn of its own, as an automatic shoulder does. It may keep that.
            turned_by = (carrier,)
        found[bone] = replace(bindings[bone], carried_by=carrier, turned_by=turned_by)
    return found
