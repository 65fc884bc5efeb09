"""Beats and messages in the words that the sidebar shows."""

import re
from functools import cache
from typing import Any

from ...core.beats import BEATS
from ...core.errors import InputError
from ...core.parameters import CONTROLS, PARAMETERS
from .settings import beats, fields
from .translations import iface_, n_

_WITH_OBJECT = {
    "wait": n_("Wait for {name}"),
    "move_to": n_("Walk to {name}"),
    "follow": n_("Follow {name}"),
    "turn_to": n_("Turn to {name}"),
    "touch": n_("Touch {name}"),
    "look_at": n_("Look at {name}"),
    "sit": n_("Sit on {name}"),
    "play": n_("Play {name}"),
    "pick_up": n_("Pick up {name}"),
    "put_down": n_("Put down {name}"),
    "meet": n_("Meet {name}"),
    "shake_hands": n_("Shake hands with {name}"),
    "open": n_("Open {name}"),
    "close": n_("Close {name}"),
    "hand_over": n_("Hand over to {name}"),
}
_NAMES_IN_CODE = re.compile(r"'[^']*'|`?\b([a-z]+(?:_[a-z]+)*)\b`?")
"""What is in quotes is the user's own name for something, and stays."""


def sentence(item: Any) -> str:
    """What a listed beat does, such as "Walk to Door"."""
    keys = beats.keys_in(item)
    aim = getattr(keys, "object", None) or getattr(keys, "clip", None)
    name = getattr(aim, "name", aim)
    if item.do == "move_to" and not name:
        name = "({:.3g}, {:.3g})".format(*(round(part, 1) + 0 for part in keys.to[:2]))
    elif item.do == "turn_to" and fields.given(keys, "heading"):
        name = f"{keys.heading:.0f}°"
    if not name or item.do not in _WITH_OBJECT:
        return iface_(fields.title(item.do))
    runs = item.do == "move_to" and keys.run
    return iface_(n_("Run to {name}") if runs else _WITH_OBJECT[item.do]).format(name=name)


@cache
def _labels() -> dict[str, str]:
    keys = {name for of_kind in beats.KEYS.values() for name in of_kind}
    named = {
        name: fields.title(name)
        for name in (*BEATS, *keys, *CONTROLS, "in_stride", "give_way")
        if "_" in name
    }
    # A key of one word, such as "to", is also a plain word.
    return named | {name: entry.label for name, entry in PARAMETERS.items()}


def labelled(message: str) -> str:
    """With the labels of settings in place of their names in a job."""

    def label(found: re.Match[str]) -> str:
        return iface_(_labels()[found[1]]) if found[1] in _labels() else found[0]

    return _NAMES_IN_CODE.sub(label, message)


def beat_at_fault(error: InputError | None) -> int | None:
    """The index of the first beat that an error names."""
    found = re.search(r"\b[Bb]eat (\d+)", str(error or ""))
    return int(found[1]) - 1 if found else None
