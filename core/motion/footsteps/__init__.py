"""Stage 2: when and where each foot lands."""
