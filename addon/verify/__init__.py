"""Checks that a bake looks right: the rig before it is keyed, and the result afterwards."""
