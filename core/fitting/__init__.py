"""From a clip's poses to a recorded stride, a style or a gait profile."""
