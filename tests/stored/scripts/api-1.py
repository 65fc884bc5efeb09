"""A script for the Python API of version 0.1.0. Every later version must run it: never edit it."""

import numpy as np

from gaitsmith.core import (
    Beat,
    Body,
    Character,
    Crouch,
    Follow,
    InputError,
    Jump,
    LookAt,
    MoveTo,
    Pin,
    Plane,
    Release,
    Shot,
    Stage,
    Steer,
    Style,
    Touch,
    TriangleMesh,
    TurnTo,
    Unreachable,
    Wait,
    solve,
)


def near(one, other, within):
    return np.linalg.norm(np.subtract(one, other)) < within


body = Body.average(1.7).scaled(1.05)
beats = [
    Wait(seconds=0.3),
    MoveTo((0, -6, 0), run=True),
    Jump(),
    Follow(points=((0, -11, 0), (0, -13, 0))),
    TurnTo(heading=90),
    LookAt(at=(4, -13, 1.6), seconds=0.5),
    Touch(at=(0.45, -13.1, 1.2), hand="right", hold=True),
    Release(),
    Crouch(amount=0.3),
    Style(preset="tired", seconds=0.5),
    Steer(seconds=1, speed=0.5, heading=90),
    MoveTo((3, -13, 0)),
]
assert all(isinstance(beat, Beat) for beat in beats)
shot = Shot(
    beats=beats,
    position=(0, 0, 0),
    heading=0,
    preset="athletic",
    parameters={"walk_speed": 1.2},
    controls={"sway": 0.2},
    keyframes={"arms": [(1, 0), (48, 1)]},
    seed=3,
    in_stride=False,
    body_scale=None,
    speed_scale=True,
    pins=[],
    touchable=[],
)
stage = Stage(ground=Plane(0), fps=30, first_frame=1, unit_scale=1)
motion = solve(body, shot, stage, None, at_least=10)
count, pose = len(motion.frames), motion.pose
assert pose.positions()["foot.L"].shape == pose.hips.shape == pose.root.shape == (count, 3)
assert pose.rotations.shape == (count, len(body.roles), 3, 3)
assert pose.rotation("head").shape == (count, 3, 3)
assert len(pose.heading) == len(pose.finger_curl) == len(motion.contacts) == count
assert near(pose.root[-1], (3, -13, 0), 0.1)
assert len(motion.beat_frames) == len(beats)
assert all(isinstance(warning, str) for warning in motion.warnings)
kinds = {event.kind for event in motion.events}
assert kinds >= {"footstep", "liftoff", "land", "arrive", "touch", "release"}
(touch,) = (event for event in motion.events if event.kind == "touch")
assert near(touch.position, (0.45, -13.1, 1.2), 0.05)
assert touch.time > 0
assert touch.side == "R"

walk = [MoveTo((0, -4, 0))]
step = solve(body, Shot(walk)).footprints[4]
assert step.side in ("L", "R")
assert step.down < step.up
assert near(step.normal, (0, 0, 1), 1e-6)
pin = Pin(step=4, at=tuple(np.add(step.position, (0, 0.04, 0))), heading=step.heading)
assert near(solve(body, Shot(walk, pins=[pin])).footprints[4].position, pin.at, 0.01)

square = np.array([(-3, -3, 0), (3, -3, 0), (3, 3, 0), (-3, 3, 0)])
islands = np.vstack([square, np.add(square, (0, -10, 0))])
mesh = TriangleMesh(islands, [(0, 1, 2), (0, 2, 3), (4, 5, 6), (4, 6, 7)])
above = np.array([[1.0, 0, 2]])
assert near(mesh.heights(above, 5), [0], 1e-6)
distances, normals = mesh.cast(above, np.array([[0, 0, -1.0]]), 5)
assert near([*distances, *normals[0]], (2, 0, 0, 1), 1e-6)
try:
    solve(body, Shot([MoveTo((0, -9, 0))]), Stage(mesh))
except Unreachable as error:
    refusal = error
assert isinstance(refusal, InputError)
assert isinstance(refusal, ValueError)
assert refusal.problems
assert near(refusal.nearest, (0, -3, 0), 0.6)


class Ramp:
    """Ground of the script's own, which rises by a tenth towards -Y."""

    def heights(self, points, depth):
        z = -0.1 * points[:, 1]
        return np.where((z <= points[:, 2]) & (z >= points[:, 2] - depth), z, np.nan)

    def cast(self, origins, directions, reach):
        normal = np.array([0, 0.1, 1]) / np.hypot(0.1, 1)
        with np.errstate(divide="ignore", invalid="ignore"):
            far = -(origins @ normal) / (directions @ normal)
        return np.where((far >= 0) & (far <= reach), far, np.inf), np.tile(normal, (len(far), 1))


climb = solve(body, Shot([MoveTo((0, -3, 0.3))]), Stage(Ramp()))
assert near(climb.pose.root[-1], (0, -3, 0.3), 0.1)

character = Character(body, stage=None, shot=None)


def play(seconds):
    return {event.kind for _ in range(round(seconds * 4)) for event in character.update(0.25)}


character.target_speed, character.target_heading = character.walk_speed, 90
character.target_facing, character.target_crouch = None, 0
assert "footstep" in play(2)
assert 0.5 < character.speed < character.run_speed
assert abs(character.heading - 90) < 5
character.jump()
assert "land" in play(2)
character.set_parameters(seconds=0.5, walk_speed=1.0)
character.set_style("heavy", seconds=1)
character.look_at((9, 0, 1))
character.stop()
play(2)
assert character.take()
character.teleport((5, 5, 0), heading=0)
character.move_to((5, 4, 0), run=False)
play(3)
assert near(character.position, (5, 4, 0), 0.2)
character.touch((5.2, 3.6, 1.2), hand="auto", hold=True)
assert "touch" in play(2)
character.release()
assert "release" in play(2)
assert all(character.contacts)
assert len(character.pose.hips) == 1
assert character.time > 0
