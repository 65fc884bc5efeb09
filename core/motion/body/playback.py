"""Puts a clip's hips and feet into the curves, joined at both ends and locked to the footprints."""

import numpy as np

from ...arrays import Floats, Mask
from ...capture.contacts import runs
from ...math.filters import running_max, upper_envelope
from ...math.interpolation import clamp, lerp, smoothstep
from ...math.joins import bridged, decay
from ...math.planar import from_planar, wrap
from ...math.quaternions import blend_rotations
from ...math.rotations import euler
from ...math.two_bone_ik import bend_at, span_at
from ...math.vectors import Z
from ..data.context import Context
from ..data.curves import Curves
from ..data.gait import Gait
from ..data.kinematics import Sole, ankle_from_ball, sole_on
from ..data.playback import ClipLegs, Playback, between
from ..data.timeline import Timeline
from ..environment.ground_profile import STEP
from .stance import Stances

_ANGLES = ("foot_yaw", "foot_bank", "foot_pitch", "toe", "foot_slope")
_MARGIN = 30
"""Ticks on either side of a clip's blends in which its corrections die away."""
_FOOT_JOIN = 20
"""Ticks in which a foot's speed is joined: a step is over by then."""
_LEAST_BEND = 0.8
"""The share of its bend that a knee keeps. The hips sink rather than let it lock."""
_SINK, _LIFT = 8, 5
"""Radii in ticks of the hips' sinking, and of a foot's lift over the ground."""
_CLEARANCE, _CLEARS_IN = 0.008, 4
"""Metres under a foot in the air, and the ticks in which it gains them."""


def play_clips(
    context: Context, timeline: Timeline, gait: Gait, stances: Stances, curves: Curves
) -> None:
    """In place. A clip is planned whole, so one that a window cuts into lies in its past."""
    origin, count = int(gait.ticks[0]), len(gait.ticks)
    for clip in timeline.goals.clips:
        if clip.legs is None or clip.start < origin or clip.end >= origin + count:
            continue
        span = slice(max(clip.start - _MARGIN - origin, 0), clip.end + _MARGIN - origin)
        for name in ("hips", "ankle", *_ANGLES):
            curves[name] = np.array(curves[name])
        own = {name: np.asarray(curve)[..., span] for name, curve in curves.items()}
        ticks = gait.ticks[span]
        pelvis = euler(*own["pelvis"])
        spans = np.linalg.norm(_reaches(context, own, pelvis), axis=0)
        # Knees are blended as the rest of the body is, since an overshoot would straighten them.
        spans = lerp(spans, between(clip.legs.spans.T, ticks - clip.first).T, clip.weight(ticks))
        _splice(clip, clip.legs, ticks, own, stances.yaw[stances.row[:, span]])
        _lock(context, own, stances.normal[stances.row[:, span]])
        inside = smoothstep(ticks, ticks[0] - 1, clip.start)
        inside *= 1 - smoothstep(ticks, clip.end, ticks[-1] + 1)
        pelvis = blend_rotations(pelvis, clip.turns_at(ticks)[:, 0], clip.weight(ticks))
        _within_reach(context, own, pelvis, spans, inside)
        _clear_of_ground(context, timeline, clip, ticks, own)


def _splice(clip: Playback, legs: ClipLegs, ticks: Floats, own: Curves, yaws: Floats) -> None:
    """`yaws` are those of the prints that the feet are on."""
    first, last = clip.first - int(ticks[0]), clip.last - int(ticks[0])
    played, whole = slice(first, last + 1), (clip.first - clip.start, clip.end - clip.last)
    ground = np.outer(Z, own["root"][2, played])
    _join(own["hips"], legs.hips + ground, first, whole)
    # The toes are joined as their angle to the ground, so that flat ones stay flat.
    own["toe"] += np.minimum(own["foot_pitch"], 0)
    for side, planted in enumerate(own["planted"] > 0.5):
        counts = (
            min(whole[0], _join_ticks(planted[first::-1])),
            min(whole[1], _join_ticks(planted[last:])),
        )
        yaw, bank, pitch, toe = legs.angles[:, side]
        # A foot that stays where it stood, or is pinned, keeps its print's direction.
        turns = np.zeros(len(yaw))
        for start, end in runs(planted[played]):
            turns[start:end] = wrap(yaws[side, first + start] - yaw[start])
        angles = yaw + bridged(turns, planted[played]), bank, pitch, toe + np.minimum(pitch, 0)
        for name, part in zip(_ANGLES, (*angles, 0 * yaw), strict=True):
            _join(own[name][side], part, first, counts, is_angle=True)
        _join(own["ankle"][:, side], legs.ankles[:, side] + ground, first, counts)
    own["toe"] -= np.minimum(own["foot_pitch"], 0)


def _join_ticks(planted: Mask) -> int:
    """From an end of the clip outwards: a foot in the air is joined by the time that it is down."""
    down = np.flatnonzero(planted[:_FOOT_JOIN])
    return int(down[0]) if len(down) and down[0] else _FOOT_JOIN


def _join(
    curve: Floats, part: Floats, first: int, counts: tuple[int, int], is_angle: bool = False
) -> None:
    """Put a part into a curve, which is offset on either side to meet its value and speed."""
    last = first + part.shape[-1] - 1
    gaps = part - curve[..., first : last + 1]
    for edge, inner, count in ((0, 1, counts[0]), (-1, -2, counts[1])):
        value, slope = gaps[..., edge], gaps[..., edge] - gaps[..., inner]
        offset = decay(wrap(value), wrap(slope), count) if is_angle else decay(value, slope, count)
        if edge:
            curve[..., last + 1 : last + 1 + count] += offset
        else:
            curve[..., first - count : first] += offset[..., ::-1]
    curve[..., first : last + 1] = part


def _lock(context: Context, own: Curves, normals: Floats) -> None:
    """Seat planted feet on their prints, and carry what that changes through each swing."""
    planted = own["planted"] > 0.5
    pitch, yaw = own["foot_pitch"], own["foot_yaw"]
    sole = sole_on(normals, yaw)
    toe = clamp(own["toe"], 0, np.maximum(-pitch, 0))
    sides = np.array([[0], [1]])
    rolled = from_planar(*ankle_from_ball(context.body, context.limbs, sides, sole, pitch, toe))
    locked = {
        "ankle": own["ball"] + rolled.transpose(2, 0, 1),
        "foot_slope": sole.slope,
        "foot_bank": sole.bank,
        "toe": toe,
    }
    for name, wanted in locked.items():
        for side in range(2):
            known = planted[side].copy()
            change = (wanted - own[name])[..., side, :] * known
            known[[0, -1]] = True
            own[name][..., side, :] += bridged(change, known)


def _reaches(context: Context, own: Curves, pelvis: Floats) -> Floats:
    """(3, 2, ticks) from the hip joints to the ankles."""
    hip_joints = (pelvis @ context.limbs.hip_joints.T).transpose(1, 2, 0)
    return np.asarray(own["ankle"] - own["hips"][:, None] - hip_joints)


def _within_reach(
    context: Context, own: Curves, pelvis: Floats, spans: Floats, inside: Floats
) -> None:
    """Sink the hips for planted legs, and draw in those in the air."""
    lengths, planted = (context.limbs.thigh, context.limbs.shin), own["planted"] > 0.5
    longest = span_at(*lengths, _LEAST_BEND * bend_at(*lengths, spans))
    reach = _reaches(context, own, pelvis)
    deepest = np.sqrt(np.maximum(longest**2 - reach[0] ** 2 - reach[1] ** 2, (longest / 2) ** 2))
    need = ((-reach[2] - deepest) * planted).max(axis=0)
    own["hips"][2] -= upper_envelope(need, _SINK) * inside
    reach = _reaches(context, own, pelvis)
    beyond = np.maximum(1 - longest / (np.linalg.norm(reach, axis=0) + 1e-9), 0)
    own["ankle"] -= reach * beyond * ~planted


def _clear_of_ground(
    context: Context, timeline: Timeline, clip: Playback, ticks: Floats, own: Curves
) -> None:
    """Lift feet in the air that would scrape or cut the ground."""
    body, limbs, floor = context.body, context.limbs, timeline.base.ground(clip.first)
    sole = Sole(own["foot_yaw"], own["foot_slope"], own["foot_bank"])
    pitch, ankle = own["foot_pitch"], own["ankle"].transpose(1, 2, 0)
    # Ahead + i·up from the ankle: the heel, the ball and the tip.
    joint = (limbs.ball + 1j * (limbs.ball_height - limbs.ankle)) * np.exp(1j * pitch)
    toes = np.exp(1j * (pitch + own["toe"] * limbs.has_toes))
    heel = (-body.heel - 1j * limbs.ankle) * np.exp(1j * pitch)
    ball, tip = (
        joint + (far - 1j * limbs.ball_height) * toes for far in (0, body.tip - limbs.ball)
    )
    points = np.array(
        [ankle + from_planar(*sole.offset(p.real, p.imag)) for p in (heel, ball, tip)]
    )
    probes = points.copy()
    probes[..., 2] = np.maximum(points[..., 2], own["root"][2]) + STEP
    ground = floor.heights(probes.reshape(-1, 3), 3 * STEP).reshape(points.shape[:-1])
    depths = np.nan_to_num(ground - points[..., 2], nan=-1.0).max(axis=0)
    active = smoothstep(clip.weight(ticks), 0.0, 0.05)
    for side, depth in enumerate(depths):
        in_air = own["planted"][side] < 0.5
        free = _freedom(in_air)
        need = (depth + _CLEARANCE * free) * in_air
        lift = np.maximum(upper_envelope(need, _LIFT) * free, need)
        own["ankle"][2, side] += lift * active


def _freedom(in_air: Mask) -> Floats:
    """Rises evenly from 0 to 1 over a swing's first ticks, and falls over its last."""
    return np.asarray(
        np.mean([1 - running_max(1.0 - in_air, r) for r in range(_CLEARS_IN)], axis=0)
    )
