"""Locked beats are solved at the timing that was approved, and played faster or slower."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .arrays import Floats
from .beats import Beat, Follow, Jump, MoveTo, Wait
from .errors import InputError
from .result import Motion
from .shot import Shot

MOST_RETIME = 0.15
FRAME_KEYS = ("arrive_frame", "contact_frame", "until_frame")
_EASING = 0.4
"""Seconds either side of a timed moment over which the rate changes."""
_CONTACTS = ("touch", "sit", "stand", "pick_up", "put_down", "open", "close")


class TimeWarp(NamedTuple):
    """Two rising lists of frames since the first, joined by straight lines and then parallel."""

    scene: Floats
    approved: Floats


def frame_key(beat: Beat) -> str | None:
    """The key that times a beat by a frame, if it has one."""
    return next((name for name in FRAME_KEYS if hasattr(beat, name)), None)


def frame_of(beat: Beat) -> float | None:
    return next((f for name in FRAME_KEYS if (f := getattr(beat, name, None)) is not None), None)


def moments(shot: Shot, motion: Motion, fps: float) -> list[float]:
    """The frame of each beat's moment; see `Lock.frames`."""
    contacts = [motion.frames[0] + e.time * fps for e in motion.events if e.kind in _CONTACTS]
    found = []
    for beat, (start, end) in zip(shot.beats, motion.beat_frames, strict=False):
        own = [f for f in contacts if start < f <= end and frame_key(beat) == "contact_frame"]
        given = None if isinstance(beat, Wait) else frame_of(beat)
        found.append(float(given if given is not None else own[0] if own else end))
    return found


def time_warp(shot: Shot, first_frame: int, fps: float) -> TimeWarp | None:
    """None if every locked beat is as it was approved. Raises InputError for too large a retime."""
    spans = np.array([(0.0, 0.0), *_spans(shot, first_frame)])
    if np.ptp(spans, axis=1).max() < 1e-3:
        return None
    knots, rates = spans.cumsum(axis=0), np.r_[spans[1:, 1] / spans[1:, 0], 1.0]
    rows = [knots[:1]]
    for number, knot in enumerate(knots[1:], 1):
        # A cubic either side, which keeps the moment itself and has no jump in its rate.
        width = min(_EASING * fps, *(spans[number : number + 2, 0] / 2.5))
        before, after = rates[number - 1 : number + 1]
        offsets = np.linspace(-width, width, 17)
        bulge = (before - after) / 2 * np.abs(offsets) * (1 - np.abs(offsets) / width) ** 2
        played = offsets * np.where(offsets < 0, before, after) + bulge
        rows.append(knot + np.column_stack([offsets, played]))
    return TimeWarp(*np.vstack(rows).T.copy())


def half_locked(shot: Shot) -> Iterator[str]:
    """Warnings for locks that do not hold."""
    locked = {lock.beat for lock in shot.locks}
    for numbers, beat in timed_runs(shot) if locked else ():
        loose = [number for number in numbers if number not in locked]
        if loose and numbers[-1] in locked and not isinstance(beat, Wait):
            yield (
                f"Beat {numbers[-1]} is locked, but beat {loose[-1]} is not, and comes before it. "
                "Lock both, or a retime may change the steps."
            )


def timed_runs(shot: Shot) -> Iterator[tuple[range, Beat]]:
    """Each beat that has a frame, with the numbers of the beats that lead up to it."""
    first = 1
    for number, beat in enumerate(shot.beats, 1):
        if frame_of(beat) is not None:
            yield range(first, number + 1), beat
            first = number + 1


def sharing_time(shot: Shot, numbers: range) -> range:
    """The last of a run's beats and the moves that flow into it, which a retime speeds up."""
    first, travels = numbers[-1], isinstance(shot.beats[numbers[-1] - 1], MoveTo | Follow)
    while travels and first > numbers[0]:
        before = shot.beats[first - 2]
        if not (isinstance(before, MoveTo | Follow | Jump) or getattr(before, "moving", False)):
            break
        first -= 1
    return range(first, numbers.stop)


def _spans(shot: Shot, first_frame: int) -> Iterator[tuple[float, float]]:
    """The frames that each stretch of beats has now, and those that it is solved for."""
    locks, start = {lock.beat: lock.frames for lock in shot.locks}, float(first_frame)
    for numbers, beat in timed_runs(shot) if locks else ():
        frames = approved = (frame_of(beat) or 0) - start
        # A wait takes up whatever time there is, and has no steps to keep.
        if locks.keys() >= set(numbers) and not isinstance(beat, Wait):
            approved = sum(locks[number] for number in sharing_time(shot, numbers))
            if earlier := sum(locks[number] for number in numbers) - approved:
                yield earlier, earlier
                start, frames = start + earlier, frames - earlier
        slack = MOST_RETIME * abs(approved) + 1e-9
        if abs(frames - approved) > slack:
            least, most = math.ceil(start + approved - slack), math.floor(start + approved + slack)
            raise InputError(
                f"Beat {numbers[-1]} is locked, and its steps can only end from frame {least} to "
                f"{most}. Choose one of those, or unlock it to let it take "
                f"{'fewer' if frames < approved else 'more'} steps."
            )
        if frames > 0:
            yield frames, approved
            start += frames
