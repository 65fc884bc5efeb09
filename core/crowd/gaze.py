"""What a person looks at: the way ahead, sights and companions, and a look round in a pause."""

import numpy as np

from ..arrays import Floats, Ints
from ..math.filters import smooth
from ..math.planar import from_planar, to_planar, wrap
from .environment import CrowdEnvironment
from .people import Rng
from .plan import Plan

_FAR = 5.0
"""Metres to what is looked at."""
_EYES = 0.93
_SIGHT_REACH, _SIGHT_ANGLE = 6.0, 1.3
"""Metres and radians from straight ahead within which a sight draws a passer-by's eyes."""
_TURNS = (2.5, 7.0)
"""Seconds for which one of a party speaks."""


def speakers(plan: Plan, env: CrowdEnvironment) -> Ints:
    """Which of the company speaks on each frame. All of them come to the same answer."""
    count, rng = len(plan.company), Rng("speakers", plan.part.party)
    speaker, turns, row = rng.index(count), np.zeros(len(env.frames), int), 0
    while row < len(turns):
        turns[row:], row = speaker, row + round(rng.between(*_TURNS) * env.rate) + 1
        speaker = (speaker + 1 + rng.index(count - 1)) % count
    return turns


def gaze_of(plan: Plan, env: CrowdEnvironment) -> Floats:
    """(frames, 3) in the scene."""
    person, rate, frames = plan.person, env.rate, env.frames
    rng, points = Rng(person.shot.seed, "gaze"), env.space.inward(plan.track.places)
    present = np.flatnonzero(np.isfinite(points[:, 0]))
    if not len(present):
        return plan.track.places
    points = points[
        present[np.searchsorted(present, np.arange(len(points))).clip(max=len(present) - 1)]
    ]
    eyes = points[:, 2] + _EYES * person.body.height / env.space.units
    course, pausing, climb = _way_ahead(points, rate)
    for stay, times in plan.stays:
        during = (frames > times[0] + 2 * rate * bool(stay.seat)) & (frames < times[-1] - rate / 2)
        course[during] = np.angle(to_planar(env.space.inward(stay.focus) - points[during]))
        eyes[(frames > times[0] + 4.5 * rate) & (frames < times[-1] - 2.5 * rate)] -= 0.42 * bool(
            stay.seat
        )
    stairs = smooth((np.abs(climb) > 0.25).astype(float), round(0.5 * rate) + 1)
    yaw, pitch = _glances(pausing, rate, rng) * (1 - stairs)
    # On stairs, people watch the treads.
    pitch -= 0.05 + stairs * np.where(climb < 0, 0.4, 0.1)
    for target, during in _attractions(plan, env, points, course, rng):
        offset = np.nan_to_num(target) - from_planar(to_planar(points), eyes)
        yaw = np.where(during, wrap(np.angle(to_planar(offset)) - course), yaw)
        pitch = np.where(during, np.arctan2(offset[:, 2], np.abs(to_planar(offset)) + 0.1), pitch)
    yaw, pitch = (smooth(it, round(0.4 * rate) + 1) for it in (np.unwrap(course) + yaw, pitch))
    return env.space.outward(
        from_planar(to_planar(points) + _FAR * np.exp(1j * yaw), eyes + _FAR * np.tan(pitch))
    )


def _way_ahead(points: Floats, rate: float) -> tuple[Floats, Floats, Floats]:
    """The direction of the next metre, whether it stands, and that metre's rise."""
    steps = np.abs(np.diff(to_planar(points), prepend=to_planar(points[:1])))
    walked = np.cumsum(np.where(steps * rate < 8, steps, 0)) + np.arange(len(steps)) * 1e-9
    near, far = (np.minimum(walked + it, walked[-1] - 0.9 + it) for it in (0.0, 0.9))
    ways = np.interp(far, walked, to_planar(points)) - np.interp(near, walked, to_planar(points))
    rises = np.interp(far, walked, points[:, 2]) - np.interp(near, walked, points[:, 2])
    moving = steps * rate >= 0.05
    return np.angle(ways), ~moving, rises * moving


def _attractions(
    plan: Plan, env: CrowdEnvironment, points: Floats, course: Floats, rng: Rng
) -> list[tuple[Floats, Floats]]:
    """What draws the eyes, and on which frames; the later ones first in importance."""
    found, frames, rate = [], env.frames, env.rate
    for sight in env.space.inward(np.reshape(env.site.sights, (-1, 3))):
        own = to_planar(sight - points) * np.exp(-1j * course)
        near = (np.abs(own) < _SIGHT_REACH) & (np.abs(np.angle(own)) < _SIGHT_ANGLE)
        near &= np.abs(sight[2] - points[:, 2] - 1.5) < 2
        found.append((sight, near & (np.cumsum(near) < rng.between(-1, 3.5) * rate)))
    for stay, times in plan.stays:
        if stay.kind in ("look", "serve"):
            focus = env.space.inward(stay.focus)
            focus[2] = (
                focus[2] if stay.kind == "look" else env.space.inward(stay.points[0])[2] + 1.3
            )
            found.append((focus, (frames > times[0] - rate) & (frames < times[-1] - rate / 2)))
    if len(plan.company) > 1:
        own, turns = plan.company.index(plan.track), speakers(plan, env)
        # A speaker looks at each listener in turn.
        listener = (own + 1 + (frames // (2.3 * rate)).astype(int) % (len(plan.company) - 1)) % len(
            plan.company
        )
        heads = env.space.inward(np.array([track.places for track in plan.company]))
        heads = heads[np.where(turns == own, listener, turns), np.arange(len(frames))] + np.array(
            [0, 0, 1.66]
        )
        near = np.linalg.norm(heads - points, axis=1) < 2.6
        if plan.part.kind == "together":
            near &= (frames / rate + rng.between(0, 5)) % rng.between(4, 6) < 1.3
        else:
            heads[:, 2] += (
                0.07
                * (turns != own)
                * np.sin(frames / rate * 7)
                * (np.sin(frames / rate * rng.between(1, 2)) > 0.5)
            )
        found.append((heads, near))
    return found


def _glances(pausing: Floats, rate: float, rng: Rng) -> Floats:
    """(2, frames) radians to the left and upwards."""
    angles = np.zeros((2, len(pausing)))
    frame, side, due = 0, rng.choice((-1, 1)), rng.between(0, 9) * rate
    # Someone who has stood for long looks about less.
    rows = np.arange(len(pausing))
    eager = pausing * (rows - np.maximum.accumulate(np.where(pausing, -5 * rate, rows)) < 5 * rate)
    while frame < len(pausing):
        length = 1
        if eager[frame] or frame >= due:
            length, side = round(rng.between(0.9, 1.7) * rate) + 1, -side
            reach = 1.1 if eager[frame] else 0.7
            angles[0, frame : frame + length] = side * reach * rng.between(0.4, 1)
            angles[1, frame : frame + length] = reach * rng.between(-0.1, 0.3)
            due = frame + rng.between(4, 10) * rate
        frame += length
    return angles
