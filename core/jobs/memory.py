"""The memory that a bake takes, so that one that cannot fit is refused before it starts."""

from collections.abc import Sequence

from ..errors import InputError
from .free_memory import free_memory

KEY_BYTES = 72
"""Of one key in Blender, on any F-curve."""
_MOTION_BYTES = 2200
"""For each character-frame: the solved pose, and its share of reports and labels."""
_WORKING_BYTES = 8000
"""For each frame: the arrays of the one character that is being solved or keyed."""
_CHARACTER_BYTES = 500_000
"""Objects, bones and empty F-curves."""
_TRIVIAL_BYTES = 20_000_000
"""Less than this is not worth asking the system about."""


def bake_bytes(curves: Sequence[int], frames: int, copies: float = 1) -> float:
    """The peak for characters with so many F-curves each, with `copies` of every key held."""
    per_frame = sum(curves) * KEY_BYTES * copies + len(curves) * _MOTION_BYTES + _WORKING_BYTES
    return per_frame * frames + len(curves) * _CHARACTER_BYTES


def check_memory(
    curves: Sequence[int], frames: int, copies: float = 1, free: float | None = None, hint: str = ""
) -> None:
    """Raise InputError if such a bake cannot fit in `free` bytes, by default those free now."""
    need = bake_bytes(curves, frames, copies)
    if need < _TRIVIAL_BYTES:
        return
    free = free_memory() if free is None else free
    if need <= free:
        return
    fixed = bake_bytes(curves, 0, copies)
    fitting = int(frames * (free - fixed) / (need - fixed))
    who = f"{len(curves):,} characters" if len(curves) > 1 else "1 character"
    remedies = [
        *([f"bake at most {fitting:,} frames"] if fitting > 0 else []),
        *(["use fewer characters at a time"] if len(curves) > 1 else []),
        *filter(None, [hint]),
    ]
    raise InputError(
        f"Baking {who} for {frames:,} frames needs about {size_text(need)} of memory, and "
        f"{size_text(free)} is free. {', or '.join(['Free some memory', *remedies])}."
    )


def size_text(size: float) -> str:
    """Such as `17.4 GB` or `350 MB`."""
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"
