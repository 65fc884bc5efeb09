"""Jobs: the files that say what to bake, and the files that a bake leaves."""
