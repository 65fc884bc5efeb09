"""Drives any control rig, by moving each control and watching what the deform bones do."""
