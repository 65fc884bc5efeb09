"""Where the characters are, and where a camera must stand to show them."""

from collections.abc import Sequence
from dataclasses import dataclass

import bpy
import numpy as np
from mathutils import Euler, Vector

from ...core.arrays import Floats
from ...core.errors import InputError
from ..rigs import read_rig

VIEWS = {"side": (90, 9), "front": (0, 9), "back": (180, 9), "quarter": (55, 14), "top": (90, 89)}
"""Degrees round from the character's front towards its left, and up from level."""
_JOINTS = ("thigh.L", "thigh.R", "head", "hand.L", "hand.R", "shin.L", "shin.R", "foot.L", "foot.R")
_LENS, _SENSOR = 70.0, 24.0
_ROOM = 1.32
"""Height of the picture, in heights of the character."""
_STEADY = 0.5
"""Seconds each way over which the camera's height and bearing are smoothed."""


@dataclass(frozen=True, eq=False)
class Subject:
    """One character at each of the frames shown, in world space and scene units."""

    height: float
    middles: Floats
    """(frames, 3): the point to look at."""
    headings: Floats
    """(frames,) radians; 0 faces -Y."""
    floor: float
    """The height that it stands at on the first of them."""
    joints: Floats
    """(frames, joints, 3) that must be in view."""


@dataclass(frozen=True)
class _Marks:
    """The bones that say where a character is."""

    bones: tuple[str, ...]
    """The left and right thigh and then the outer joints; for a non-humanoid, all of its bones."""
    humanoid: bool
    height: float
    above_floor: float


def _marks(armature: bpy.types.Object) -> _Marks:
    try:
        rig = read_rig(armature)
    except InputError:
        bones = armature.data.bones
        ends = [armature.matrix_world @ at for b in bones for at in (b.head_local, b.tail_local)]
        extent = np.ptp(np.array(ends), axis=0) if ends else np.ones(3)
        return _Marks(tuple(bones.keys()), False, 1.3 * float(extent.max()), float(extent[2]) / 2)
    return _Marks(
        tuple(rig.roles[role] for role in _JOINTS),
        True,
        rig.body.height,
        float(rig.body.joints["hips"][2]),
    )


def _joints(posed: bpy.types.Object, marks: _Marks) -> Floats:
    heads = [posed.matrix_world @ posed.pose.bones[name].head for name in marks.bones]
    return np.array(heads or [posed.matrix_world.translation])


def _subject(marks: _Marks, joints: Floats) -> Subject:
    """From (frames, window, joints, 3), each window centred on a frame that is shown."""
    points = joints[:, :, :2] if marks.humanoid else joints
    left = points[:, :, 0] - points[:, :, -1]
    facing = np.arctan2(left[..., 1], left[..., 0]) * marks.humanoid
    windows = np.dstack([(points.min(axis=2) + points.max(axis=2)) / 2, facing])
    weights = np.hanning(windows.shape[1] + 2)[1:-1]
    weights /= weights.sum()
    now = windows[:, windows.shape[1] // 2]
    middles = now[:, :3].copy()
    # A camera that rose with the hips would hide their rise and fall.
    slack = 0.1 * marks.height
    middles[:, 2] += np.clip(windows[..., 2] @ weights - now[:, 2], -slack, slack)
    middles[:, 2] += marks.height / 2 - marks.above_floor
    headings = np.unwrap(windows[..., 3]) @ weights
    floor = float(now[0, 2]) - marks.above_floor
    return Subject(marks.height, middles, headings, floor, joints[:, joints.shape[1] // 2])


def follow(
    scene: bpy.types.Scene, armatures: Sequence[bpy.types.Object], frames: Sequence[int]
) -> list[Subject]:
    """Link the armatures into a scene of our own, and play it to see where they go."""
    marks = [_marks(armature) for armature in armatures]
    for armature in set(armatures):
        scene.collection.objects.link(armature)
    reach = round(_STEADY * scene.render.fps / scene.render.fps_base)
    windows = np.add.outer(frames, np.arange(-reach, reach + 1))
    needed, index = np.unique(windows.ravel(), return_inverse=True)
    places = []
    for frame in needed.tolist():
        scene.frame_set(frame)
        graph = scene.view_layers[0].depsgraph
        pairs = zip(armatures, marks, strict=True)
        places.append([_joints(armature.evaluated_get(graph), m) for armature, m in pairs])
    tracks = (np.array(own)[index.reshape(windows.shape)] for own in zip(*places, strict=True))
    return list(map(_subject, marks, tracks))


def shine(scene: bpy.types.Scene, bearing: float) -> None:
    """Put a high sun over the shoulder of a camera that is turned by `bearing` radians."""
    # Y is up in this one property.
    scene.display.light_direction = (
        0.55 * np.sin(bearing - 0.7),
        0.83,
        0.55 * np.cos(bearing - 0.7),
    )


def aim(
    scene: bpy.types.Scene, subjects: Sequence[Subject], index: int, heading: float, view: str
) -> None:
    """Frame the subjects, cutting away whatever stands between them and the camera."""
    camera, (around, above) = scene.camera, np.radians(VIEWS[view])
    turn = Euler((np.pi / 2 - above, 0, heading + around))
    axes = np.array(turn.to_matrix())
    seen = np.array([subject.middles[index] for subject in subjects]) @ axes
    height = max(subject.height for subject in subjects)
    wide, tall, deep = np.ptp(seen, axis=0)
    aspect = scene.render.resolution_x / scene.render.resolution_y
    span = max(tall + _ROOM * height, (wide + 0.9 * height) / aspect)
    distance = span * _LENS / _SENSOR
    middle = (seen.min(0) + seen.max(0)) / 2
    shine(scene, turn.z)
    camera.rotation_euler = turn
    camera.location = Vector(axes @ np.add(middle, (0, 0, distance + deep / 2)))
    lens = camera.data
    lens.lens, lens.sensor_fit, lens.sensor_height = _LENS, "VERTICAL", _SENSOR
    lens.clip_start, lens.clip_end = distance - 0.55 * span, 40 * distance + deep
