"""From any armature to a Body, and from a Pose back to its channels."""

from .channels import Channel, Channels
from .rig import Rig
from .roles import ROLES, is_role
from .saved import load_mapping

__all__ = ["ROLES", "Channel", "Channels", "Rig", "is_role", "load_mapping"]
