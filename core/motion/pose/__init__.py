"""Stage 4: joint rotations from the curves: base pose, then layers, then constraints."""
