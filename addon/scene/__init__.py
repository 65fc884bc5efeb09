"""Reading a Blender scene into a `Stage`."""

from .belonging import belongs_to_character
from .stage import read_stage

__all__ = ["belongs_to_character", "read_stage"]
