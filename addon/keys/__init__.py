"""Write channels into actions in bulk, and put those actions to use without losing the user's."""

from .actions import (
    actions_of,
    data_path,
    fcurves,
    is_editable,
    is_ours,
    new_fcurve,
    own_action,
    remove_fcurve,
)
from .live import apply_pose, restore_pose
from .playback import add_strip, assign
from .removal import release
from .writing import merge_action, write_action

__all__ = [
    "actions_of",
    "add_strip",
    "apply_pose",
    "assign",
    "data_path",
    "fcurves",
    "is_editable",
    "is_ours",
    "merge_action",
    "new_fcurve",
    "own_action",
    "release",
    "remove_fcurve",
    "restore_pose",
    "write_action",
]
