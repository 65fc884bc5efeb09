"""Everything that touches Blender."""
