"""Crowds: a timed track for each person, planned round everyone else's, and its motion."""
