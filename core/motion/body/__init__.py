"""Stage 3: smooth curves for the pelvis, feet, trunk and arms."""
