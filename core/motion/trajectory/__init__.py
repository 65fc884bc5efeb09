"""Stage 1: where the root goes, and when."""
