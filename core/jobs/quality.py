"""A bake's quality metrics, measured on the bones as Blender evaluates them."""

from collections.abc import Mapping

import numpy as np

from ..arrays import Floats, Mask
from ..beats import Follow, Jump, MoveTo, Steer
from ..body import SIDES
from ..pose import Pose
from ..result import Motion
from ..stage import Stage
from .recording import CharacterResult, frame_at

_LEG = ("thigh", "shin", "foot")


def quality_of(
    result: CharacterResult, bones: Mapping[str, Floats], stage: Stage
) -> dict[str, float | None]:
    """Each is the worst over the shot, or None where it has no meaning."""
    motion, millimetres = result.motion, 1000 * stage.unit_scale
    joints = {role: matrices[:, :3, 3] for role, matrices in bones.items()}
    soles = [sole_points(motion.pose, bones, side) for side in SIDES]
    hips = (joints["thigh.L"] + joints["thigh.R"]) / 2 * stage.unit_scale
    solved = motion.pose.positions()
    legs = [f"{part}.{side}" for part in _LEG for side in SIDES]
    planted = [_planted(motion, stage, side) for side in SIDES]
    lengths = {
        "foot_slide_mm": None if stage.movers else max(map(_slide, soles, planted)),
        "foot_sink_mm": _sink(np.concatenate(soles, axis=1), motion.pose.body.leg, stage),
        "leg_error_mm": max(_longest(joints[role] - solved[role]) for role in legs),
        "arrival_miss_mm": _miss(result, joints),
    }
    figures = {name: value and value * millimetres for name, value in lengths.items()}
    figures |= {
        "leg_stretch_percent": 100 * max(_stretch(joints, side) for side in SIDES),
        "top_speed_m_s": _longest(np.diff(hips[:, :2], axis=0)) * stage.fps,
        "hip_acceleration_m_s2": _longest(np.diff(hips, 2, axis=0)) * stage.fps**2,
    }
    return {name: value and round(value, 3) for name, value in figures.items()}


def sole_points(pose: Pose, bones: Mapping[str, Floats], side: str) -> Floats:
    """(frames, 3, 3): heel, ball and tip, placed on the first frame and carried by the bones."""
    body, foot = pose.body, f"foot.{side}"
    toe = f"toe.{side}" if f"toe.{side}" in bones else foot
    ball = body.ball if toe == foot else float((body.joints[foot] - body.joints[toe])[1])
    solved, points = pose.positions(), []
    for role, ahead in ((foot, -body.heel), (toe, ball), (toe, body.tip)):
        neutral = body.joints[foot] - (0, ahead, body.ankle_height[SIDES.index(side)])
        first = solved[role][0] + pose.rotation(role)[0] @ (neutral - body.joints[role])
        points.append((bones[role] @ np.linalg.solve(bones[role][0], [*first, 1]))[:, :3])
    return np.stack(points, axis=1)


def _longest(vectors: Floats) -> float:
    return float(np.linalg.norm(vectors, axis=-1).max(initial=0))


def _planted(motion: Motion, stage: Stage, side: str) -> Mask:
    """(frames - 1,): whether a foot stays on one footprint from each frame to the next."""
    downs = [frame_at(step.down, stage) for step in motion.footprints if step.side == side]
    contact = motion.contacts[:, SIDES.index(side)]
    same = np.diff(np.searchsorted(downs, motion.frames, "right")) == 0
    return np.asarray(contact[1:] & contact[:-1] & same)


def _slide(sole: Floats, planted: Mask) -> float:
    """The greatest drift in a stance of the sole's stillest point, so rolling is not counted."""
    corners = np.diff(sole[..., :2], axis=0)
    along = np.diff(corners, axis=1)
    # The point of each half of the sole that moves least.
    share = -(corners[:, :-1] * along).sum(-1) / np.maximum((along**2).sum(-1), 1e-30)
    moves = corners[:, :-1] + share.clip(0, 1)[..., None] * along
    stillest = moves[np.arange(len(moves)), np.linalg.norm(moves, axis=-1).argmin(axis=1)]
    stances = np.split(stillest * planted[:, None], np.flatnonzero(np.diff(planted)) + 1)
    return max(_longest(np.cumsum(stance, axis=0)) for stance in stances)


def _sink(soles: Floats, leg: float, stage: Stage) -> float:
    points, above = soles.reshape(-1, 3), 0.1 * leg
    floors = stage.ground.heights(points + np.array([0, 0, above]), above)
    return float(np.nan_to_num(floors - points[:, 2]).max(initial=0))


def _stretch(joints: Mapping[str, Floats], side: str) -> float:
    leg = np.stack([joints[f"{part}.{side}"] for part in _LEG])
    lengths = np.linalg.norm(np.diff(leg, axis=0), axis=-1)
    return float(np.abs(lengths / lengths[:, :1] - 1).max())


def _miss(result: CharacterResult, joints: Mapping[str, Floats]) -> float | None:
    """From the body on the last frame to the last destination, along the ground.

    The hips' own sway, as the weight goes from leg to leg, is no miss.
    """
    beats = result.shot.beats
    moves = [beat for beat in beats if isinstance(beat, MoveTo | Follow | Steer | Jump)]
    goal = next((beat for beat in moves[::-1] if not isinstance(beat, Jump) or beat.to), None)
    if not isinstance(goal, MoveTo | Jump) or goal.to is None:
        return None
    middle = (joints["thigh.L"][-1] + joints["thigh.R"][-1]) / 2
    pose = result.motion.pose
    return _longest((middle - pose.hips[-1] + pose.root[-1] - goal.to)[:2])
