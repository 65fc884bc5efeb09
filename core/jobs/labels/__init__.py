"""Ground truth for a take: joints, pixels, boxes, contacts, actions and events."""

from .arrays import label_arrays
from .files import image_path, label_paths, write_labels

__all__ = ["image_path", "label_arrays", "label_paths", "write_labels"]
