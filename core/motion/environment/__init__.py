"""The scene as the solver sees it: its space, its ground and what a hand may touch."""
