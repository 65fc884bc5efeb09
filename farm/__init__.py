"""Running many jobs in worker processes, here or on a cluster. Nothing here imports Blender."""
