"""What a character, a scene and the window store."""

from collections.abc import Callable
from typing import Any

import bpy

from ....core.parameters import CONTROLS, PARAMETERS, Parameter
from ....core.shot import TAKE_OFFS
from . import beats, styles
from . import fields as field

VERSION = 1
"""Of everything stored here. Raise it, and convert older files, when a meaning changes."""
_KEYABLE = {"ANIMATABLE"}


def _on_edit(name: str) -> Callable[[Any, Any], None]:
    def edited(self: Any, _context: bpy.types.Context) -> None:
        styles.note_edit(self.id_data.gaitsmith, name)

    return edited


def _parameter_fields(it: Parameter) -> dict[str, Any]:
    offer = it.low + (it.high - it.low) / 5 if it.default is None else it.default
    update = _on_edit(it.name)
    made = field.number(it.label, it.help, it.low, it.high, offer, options=_KEYABLE, update=update)
    return field.optional(it.name, made, update=update) if it.default is None else {it.name: made}


Parameters = field.group(
    "parameters",
    {name: made for it in PARAMETERS.values() for name, made in _parameter_fields(it).items()},
)
Controls = field.group(
    "controls",
    {
        name: field.number(it.label, it.help, -1, 1, 0, options=_KEYABLE, precision=2, step=5)
        for name, it in CONTROLS.items()
    },
)
PinItem = field.group(
    "pin",
    {
        "step": field.integer("Step", "The footprint's number in the viewport", min=0),
        "at": field.point("At", "Point on the ground below the ankle"),
        **field.optional(
            "heading", field.number("Heading", "Heading of the foot", -36000, 36000, 0)
        ),
    },
)
Member = field.group(
    "member",
    {
        "object": field.pointer(bpy.types.Object, "Object"),
        "collection": field.pointer(bpy.types.Collection, "Collection"),
    },
)
_START = {
    **field.optional(
        "position", field.point("Position", "Start here, instead of where the model stands")
    ),
    **field.optional(
        "heading",
        field.number("Heading", "Start facing this way: 0 faces -Y and 90 +X", -36000, 36000, 0),
    ),
    "in_stride": field.flag("In Stride", "Be moving already on the first frame"),
    "seed": field.integer(
        "Seed",
        "Picks the small natural variations: the same seed gives the same motion",
        min=0,
    ),
    **field.optional(
        "body_scale",
        field.number(
            "Body Scale",
            "Size that the parameters are scaled for, instead of measuring the legs",
            0.001,
            1000,
            1,
        ),
    ),
    "speed_scale": field.flag(
        "Scale Speeds", "Scale speeds and durations with size, and not lengths alone", True
    ),
    "give_way": field.flag("Give Way", "Swerve and change pace for other characters", True),
    "take_off": field.choice(
        "Take-Off Foot",
        "The foot that running jumps leave from",
        [(choice, field.title(choice), "") for choice in TAKE_OFFS],
        "auto",
    ),
}
_BAKING = {
    "live": field.flag("Live Update", "Bake again after every edit", True),
    "nla": field.flag(
        "NLA Strip", "Bake to an NLA strip, so that your keys on the layers above it survive"
    ),
    "reduce_keys": field.flag(
        "Reduce Keys", "Leave out the keys that are not needed; planted feet stay within 2 mm"
    ),
    "markers": field.flag("Event Markers", "Add footsteps, jumps and touches as pose markers"),
    "polish_follows": field.flag(
        "Polish Follows",
        "Move your layers' keys, keyed parameters and markers with the steps in a retime",
    ),
}
Character = field.group(
    "character",
    {
        "version": field.integer("", ""),
        "style": field.string(),
        "style_values": field.string(),
        "style_text": field.string(),
        "style_fit": field.string(),
        "changed": field.string(),
        "parameters": field.pointer(Parameters),
        "controls": field.pointer(Controls),
        "beats": field.collection(beats.BeatItem, "Beats"),
        "active_beat": field.integer("Beat", "The beat being edited", min=0),
        "pins": field.collection(PinItem),
        "touchable": field.collection(Member),
        **_START,
        **_BAKING,
    },
)
Surroundings = field.group(
    "scene", {"version": field.integer("", ""), "ground": field.collection(Member)}
)
View = field.group(
    "view",
    {
        "search": bpy.props.StringProperty(
            name="Search",
            description="Show the parameters with these words in their name or help",
            options={"TEXTEDIT_UPDATE", "SKIP_SAVE"},
        ),
        "only_changed": field.flag("Changed Only", "Show only changed and keyed parameters"),
        "overlay": field.flag(
            "Overlay", "Show the path, footprints, touches and beat frames in the viewport", True
        ),
        "bars": field.flag("Timeline Bars", "Show beats in the Timeline and the Dope Sheet", True),
    },
)
CLASSES = (*beats.CLASSES, Parameters, Controls, PinItem, Member, Character, Surroundings, View)
OWNERS = {"Object": Character, "Scene": Surroundings, "WindowManager": View}
"""The group that each of Blender's types gets as `gaitsmith`."""
