"""Read the user's own animation, from an action or a file, and leave Blender as it was."""
