"""Which baked actions may be rewritten or deleted, and keeping the others in the file.

Copying an action copies its stamp, so the stamp also names the action that it was made for.
"""

import secrets

import bpy
from bpy.app.translations import pgettext_rpt as rpt_

from .actions import STAMP, VERSION, actions_of, is_ours
from .edits import find_edits, has_extras

_TOKEN = "gaitsmith_owner"


def sign(action: bpy.types.Action) -> None:
    """Record that this very action is ours, as it is now named and with any fake user."""
    stamp = action[STAMP]
    stamp["version"], stamp["name"] = VERSION, action.name
    stamp["fake_user"] = action.use_fake_user


def bind(obj: bpy.types.Object, action: bpy.types.Action) -> None:
    """Tie an action to an object by a token, which outlasts renaming and appending the two."""
    if not obj.override_library:  # An override does not save a new custom property.
        obj[_TOKEN] = action[STAMP]["owner"] = obj.get(_TOKEN) or secrets.token_hex(8)
    else:
        action[STAMP].pop("owner", None)


def disown_foreign(obj: bpy.types.Object) -> None:
    """A bake that the user brought from another character or file is theirs from then on."""
    for action in actions_of(obj):
        owner = action[STAMP].get("owner") if is_ours(action) and not action.library else None
        if owner not in (None, obj.get(_TOKEN)) and real_users(action) == 1:
            action[STAMP].pop("name", None)


def is_claimed(action: bpy.types.Action) -> bool:
    """Whether a baked action must stay as it is.

    It is a copy, renamed, appended, linked, an asset, given a fake user, or of format 1, which
    cannot tell.
    """
    stamp = action[STAMP]
    return bool(
        action.library
        or action.override_library
        or action.asset_data
        or stamp.get("name") != action.name
        or (action.use_fake_user and not stamp.get("fake_user"))
    )


def real_users(action: bpy.types.Action) -> int:
    """How many things play it or point at it."""
    return int(action.users - action.use_fake_user)


def holds_user_work(obj: bpy.types.Object, action: bpy.types.Action) -> bool:
    """Whether an action is the user's, or is known to have something of theirs in it."""
    if not is_ours(action):
        return True
    if action.library or action[STAMP].get("version", VERSION) > VERSION:
        return False
    edits = find_edits(obj, action)
    return bool(edits.own_channels() or edits.touched() or has_extras(action, edits))


def is_worth_keeping(obj: bpy.types.Object, action: bpy.types.Action) -> bool:
    """False only for a bake that is ours, and exactly as we wrote it."""
    if not is_ours(action) or is_claimed(action) or action[STAMP]["version"] > VERSION:
        return True
    return holds_user_work(obj, action)


def keep(action: bpy.types.Action) -> list[str]:
    """Have an action saved though nothing plays it. Returns the message that says so."""
    if action.library:
        return []
    action.use_fake_user = True
    if is_ours(action) and "baseline" not in action[STAMP]:
        text = rpt_(
            "An older Gaitsmith baked this, so edits to it cannot be told from its own keys. "
            "It is kept whole as the action '{name}', with a fake user."
        )
    else:
        text = rpt_("Your keys are kept in the file as the action '{name}', with a fake user.")
    return [text.format(name=action.name)]


def keep_copy(action: bpy.types.Action) -> list[str]:
    """The same for an action that is about to be changed."""
    copy = action.copy()
    copy.name = f"{action.name} (kept)"
    return keep(copy)


def discard(obj: bpy.types.Object, action: bpy.types.Action) -> list[str]:
    """Delete an action that the object no longer plays, unless that could lose anything."""
    if real_users(action) or action.library:
        return []
    if is_worth_keeping(obj, action):
        return keep(action)
    if not action.use_fake_user:
        bpy.data.actions.remove(action)
    return []
