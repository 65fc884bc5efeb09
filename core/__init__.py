"""All the motion, with no Blender: the standard library and NumPy only."""
