"""Game clips: what a set asks for, and the loops and transitions cut from the solver's motion."""
