"""Strands and bone chains that follow a body: one rod solver, with no Blender."""
