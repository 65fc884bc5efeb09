"""Vectors, rotations, interpolation and filters over NumPy arrays, for the rest of the core."""
