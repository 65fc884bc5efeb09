"""The example lobby, with its crowd's settings."""

from typing import Any

import bpy

from ...models import lobby
from ...models.mannequin import add_mannequin
from ..scene.props import DOOR
from .settings import add_crowd, write_crowd


def add_lobby_crowd(scene: bpy.types.Scene) -> Any:
    """In an empty scene. Returns the settings, ready to populate."""
    made, settings = lobby.add_lobby(scene), add_crowd(scene)
    write_crowd(settings, lobby.CROWD)
    for name, kind in lobby.DOORS.items():
        made[name][DOOR] = kind
    for members, names in ((settings.desks, lobby.DESKS), (settings.sights, lobby.SIGHTS)):
        for name in names:
            members.add().object = made[name]
    model = settings.characters.add().object = add_mannequin(scene)
    scene.view_layers[0].update()
    for obj in (model, *model.children):
        obj.hide_render = True
        obj.hide_set(True, view_layer=scene.view_layers[0])
    return settings
