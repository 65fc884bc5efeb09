"""glTF and FBX for game engines.

A character is exported as a temporary copy with one root and only deforming bones. Blender's
exporter writes the copy at rest, and its animations are then added to the file. That costs a
fraction of playing every clip through the exporter, and leaves out the scale keys that it writes.
"""

from .clips import export_clips
from .shots import export_scene

__all__ = ["export_clips", "export_scene"]
