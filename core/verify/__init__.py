"""Checks of a result: the body against the scene, and a rig against the solved pose."""
