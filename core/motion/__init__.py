"""From beats to a pose: travel, footsteps, body curves and inverse kinematics."""
