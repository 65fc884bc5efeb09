"""Measures a solved shot from its joints alone, as a camera would see it."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from gaitsmith.core import Body, Plane, Shot, Stage, solve

ADULT = Body.average()


def shoot(beats, body=ADULT, stage=None, last_frame=None, **shot):
    stage = stage or Stage(fps=60)
    return Take(solve(body, Shot(beats, **shot), stage, last_frame), stage)


def reshaped(height=1.83, thigh=1, shin=1, trunk=1, arm=1, hips=1, foot=1, toes=True, spine=3):
    """An adult with some segments stretched."""
    at = {role: point.copy() for role, point in ADULT.joints.items()}
    ankle, bone = ADULT.ankle_height[0], ADULT.leg / 2
    top = ankle + bone * (thigh + shin)
    for role, point in at.items():
        point[2] = top + (point[2] - ADULT.joints["hips"][2]) * trunk
        if role.startswith(("thigh", "shin", "foot", "toe")):
            point[0] *= hips
    for side in "LR":
        at[f"shin.{side}"][2], at[f"foot.{side}"][2] = ankle + bone * shin, ankle
        at[f"toe.{side}"][1:] = ADULT.joints[f"toe.{side}"][1:] * (foot, 1)
        for part, drop in (("forearm", 0.295), ("hand", 0.565)):
            at[f"{part}.{side}"][2] = at[f"upper_arm.{side}"][2] - drop * arm
    gone = [f"spine.{index}" for index in range(spine, 3)] + ["toe.L", "toe.R"] * (not toes)
    joints = {role: point for role, point in at.items() if role not in gone}
    sole = {name: getattr(ADULT, name) * foot for name in ("heel", "ball", "tip")}
    body = replace(ADULT, joints=joints, height=at["head"][2] + 0.18, **sole)
    return body.scaled(height / body.height)


def angle_between(one, other):
    return np.degrees(
        np.arctan2(np.linalg.norm(np.cross(one, other), axis=-1), (one * other).sum(-1))
    )


def jolt(curve):
    """The largest second difference from frame to frame."""
    change = np.diff(curve, 2, axis=0)
    return np.linalg.norm(change.reshape(len(change), -1), axis=1).max()


class Take:
    """Lengths are scene units and angles degrees. Directions assume a walk towards -Y."""

    def __init__(self, motion, stage):
        self.motion, self.pose, self.body = motion, motion.pose, motion.pose.body
        self.fps, self.ground = stage.fps, stage.ground
        self.at = motion.pose.positions()
        self.hips = self.at["hips"]
        self.size = self.body.leg / 0.879
        self.count = len(self.hips)
        self.middle = slice(round(0.4 * self.count), round(0.75 * self.count))

    def events(self, kind):
        return [event for event in self.motion.events if event.kind == kind]

    def times(self, kind):
        return np.array([event.time for event in self.events(kind)])

    def frame(self, kind, index=0):
        return round(self.times(kind)[index] * self.fps)

    def bone(self, start, end, side="L"):
        return self.at[f"{end}.{side}"] - self.at[f"{start}.{side}"]

    def knee(self, side="L"):
        return angle_between(self.bone("thigh", "shin", side), self.bone("shin", "foot", side))

    def elbow(self, side="L"):
        return angle_between(
            self.bone("upper_arm", "forearm", side), self.bone("forearm", "hand", side)
        )

    def swing(self, start, end, side="L"):
        """How far forward of hanging a bone is."""
        bone = self.bone(start, end, side)
        return np.degrees(np.arctan2(-bone[:, 1], -bone[:, 2]))

    def yaw(self, role):
        left = self.pose.rotation(role)[:, :, 0]
        return np.degrees(np.unwrap(np.arctan2(left[:, 1], left[:, 0])))

    def bow(self, role):
        """How far a segment is tipped forward, whichever way it faces."""
        return np.degrees(np.arcsin(self.pose.rotation(role)[:, 2, 1].clip(-1, 1)))

    def tilt(self, role):
        """How far a segment leans to its own left."""
        return np.degrees(np.arcsin(-self.pose.rotation(role)[:, 2, 0].clip(-1, 1)))

    @cached_property
    def speed(self):
        return np.linalg.norm(np.gradient(self.pose.root[:, :2], axis=0), axis=1) * self.fps

    @cached_property
    def midway(self):
        """The frames of the way's middle third. A stop takes longer than a start."""
        along = np.cumsum(self.speed) / self.speed.sum()
        return slice(*np.searchsorted(along, (1 / 3, 2 / 3)))

    @cached_property
    def steady_prints(self):
        first, last = self.middle.start / self.fps, self.middle.stop / self.fps
        return [one for one in self.motion.footprints if first < one.down < last]

    @property
    def cadence(self):
        return 1 / np.diff([one.down for one in self.steady_prints]).mean()

    def sole(self, side="L"):
        """(frames, 3, 3): the heel, the ball and the tip."""
        body, ankle = self.body, self.body.ankle_height["LR".index(side)]
        foot, turn = self.at[f"foot.{side}"], self.pose.rotation(f"foot.{side}")
        points = [foot + turn @ (0, back, -ankle) for back in (body.heel, -body.ball, -body.tip)]
        if f"toe.{side}" in self.at:
            _, y, z = body.joints[f"toe.{side}"] - body.joints[f"foot.{side}"]
            toe, turn = self.at[f"toe.{side}"], self.pose.rotation(f"toe.{side}")
            points[1:] = [toe + turn @ (0, back, -ankle - z) for back in (0, -body.tip - y)]
        return np.stack(points, axis=1)

    def gaps(self, side="L"):
        sole, above = self.sole(side), 0.3 * self.size
        ground = self.ground.heights(np.add(sole.reshape(-1, 3), (0, 0, above)), 100 * above)
        return sole[..., 2] - np.nan_to_num(ground, nan=-1e9).reshape(-1, 3)

    def palm(self, side):
        """Its middle, and the way that it faces."""
        turn, sign = self.pose.rotation(f"hand.{side}"), 1 if side == "L" else -1
        along, inward = self.body.palm
        return self.at[f"hand.{side}"] + turn @ (-sign * inward, 0, -along), turn @ (-sign, 0, 0)

    @property
    def slide(self):
        """The most that a foot creeps in one stay on the ground, at the reference size."""
        worst = 0.0
        for side in "LR":
            down = self.gaps(side) < 0.001 * self.size
            stays = down[:-3] & down[1:-2] & down[2:-1] & down[3:]
            steps = np.linalg.norm(np.diff(self.sole(side)[..., :2], axis=0), axis=2)[1:-1]
            creep = np.where(stays, steps, np.nan)
            creep = np.where(
                stays.any(axis=1), np.nan_to_num(creep, nan=np.inf).min(axis=1), np.nan
            )
            runs = np.split(creep, np.flatnonzero(np.isnan(creep)))
            worst = max(worst, *map(np.nansum, runs))
        return worst / self.size

    @property
    def sink(self):
        return -min(self.gaps(side).min() for side in "LR") / self.size

    @property
    def knee_jolt(self):
        return max(jolt(self.knee(side)) for side in "LR")

    @property
    def knees_apart(self):
        return np.linalg.norm(self.at["shin.L"] - self.at["shin.R"], axis=1).min() / self.size

    @property
    def feet_apart(self):
        """The nearest that the soles' middle lines come."""
        along = np.linspace(0, 1, 9)[:, None]
        left, right = (s[:, :1] * (1 - along) + s[:, 2:] * along for s in map(self.sole, "LR"))
        return np.linalg.norm(left[:, :, None] - right[:, None], axis=-1).min() / self.size

    @property
    def legs_apart(self):
        """The nearest that the middle lines of the shins and feet come."""
        along = np.linspace(0, 1, 9)[:, None, None]
        left, right = (
            np.vstack([
                self.at[f"{top}.{side}"] + along * self.bone(top, end, side)
                for top, end in (("shin", "foot"), ("foot", "toe"))
            ])
            for side in "LR"
        )  # fmt: skip
        return np.linalg.norm(left[:, None] - right, axis=-1).min() / self.size

    def assert_clean(self, knee=6, hips=0.005):
        """No slide, sinking or pops. Jolts are per frame at 60 a second on the reference body."""
        assert self.slide < 0.002
        assert self.sink < (0.003 if isinstance(self.ground, Plane) else 0.012)
        assert self.knee_jolt < knee
        assert jolt(self.hips) / self.size < hips
        assert self.knees_apart > 0.07


RUNNING = {"knee": 14, "hips": 0.014}
JUMPING = {"knee": 25, "hips": 0.025}
