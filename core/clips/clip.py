"""One finished clip: a body that stays in place, and the travel that goes with it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

import numpy as np

from ..arrays import Floats, Mask, Point
from ..body import SIDES, Body
from ..math.interpolation import smoothstep
from ..math.rotations import about, orthonormal
from ..math.two_bone_ik import STRAIGHTEST_SWING, span_at, two_bone_ik
from ..math.vectors import Z
from ..pose import Pose


class ClipEvent(NamedTuple):
    """An animation event, such as a footstep, for a game to play a sound or an effect on."""

    frame: float
    kind: Literal["footstep", "foot_up", "liftoff", "land"]
    side: str | None = None


@dataclass(frozen=True, eq=False)
class Clip:
    """Scene units, Z up. It starts above the origin, facing -Y. Frames count from zero."""

    pose: Pose
    """Relative to the root, so in place."""
    root: Floats
    """(frames, 3)"""
    heading: Floats
    """(frames,) radians."""
    loop: bool = False
    """The last frame is the first again."""
    events: tuple[ClipEvent, ...] = ()
    speed: float = 0.0
    """m/s over the ground: of a start or stop, that of the loop which it joins."""
    direction: float | None = None
    """Degrees to the left, where it goes anywhere."""
    facts: Mapping[str, float] = field(default_factory=dict)
    """Further figures for its description."""
    aloft: bool = False
    """Whether a foot that has no events is in the air."""

    @staticmethod
    def along(pose: Pose, root: Floats, heading: Floats) -> "Clip":
        """Split a pose in the world into travel along a path, and all that is left."""
        back = about(Z, -heading)
        still = replace(
            pose,
            hips=np.einsum("fij,fj->fi", back, pose.hips - root),
            rotations=back[:, None] @ pose.rotations,
            root=np.zeros_like(root),
            heading=np.zeros_like(heading),
        )
        return Clip(still, (root - root[0]) @ back[0].T, heading - heading[0])

    @property
    def frames(self) -> int:
        """Its length, which is one less than its samples."""
        return len(self.root) - 1

    def played(self, root_motion: bool, position: Point = (0, 0, 0), heading: float = 0.0) -> Pose:
        """In the world, from a place and a heading in degrees."""
        start = np.radians(heading)
        root = np.array(position) + self.root @ about(Z, start).T * root_motion
        headings = start + self.heading * root_motion
        turn = about(Z, headings)
        return replace(
            self.pose,
            hips=root + np.einsum("fij,fj->fi", turn, self.pose.hips),
            rotations=turn[:, None] @ self.pose.rotations,
            root=root,
            heading=headings,
        )

    @property
    def turns_on(self) -> bool:
        """Whether it is a loop whose every cycle sets off in a new direction."""
        return self.loop and abs(self.heading[-1]) > 1e-6

    def contacts(self) -> Mask:
        """(frames + 1, 2): whether each foot is down."""
        frames, down = np.arange(self.frames + 1), np.empty((self.frames + 1, 2), bool)
        for column, side in zip(down.T, SIDES, strict=True):
            events = [event for event in self.events if event.side == side]
            column[:] = events[0].kind == "foot_up" if events else not self.aloft
            for event in events:
                lands = event.kind == "footstep"
                column[frames >= event.frame + (-1e-6 if lands else 0.01)] = lands
        if self.loop:
            down[-1] = down[0]
        return down

    def closed(self) -> "Clip":
        """A loop, with what little gap there was spread over the whole cycle."""
        shares = np.linspace(0, 1, self.frames + 1)
        return replace(self._blended(-1, self.pose, shares, [shares, shares]), loop=True)

    def starting_as(self, other: "Clip", frames: float) -> "Clip":
        """Begin in another clip's first pose. Each foot makes its change in its first swing."""
        feet = []
        for swings in map(self._swings, SIDES):
            lift, landing = swings[0] if swings else (0, frames)
            span = lift, landing if lift else min(landing, frames)
            feet.append(1 - smoothstep(np.arange(self.frames + 1), span[0], max(span[1], lift + 1)))
        return self._blended(0, other.pose, self._fade(frames)[::-1], feet)

    def ending_as(self, other: "Clip", frames: float) -> "Clip":
        """End in another clip's first pose. Each foot makes its change in its last swing."""
        feet = []
        for swings in map(self._swings, SIDES):
            lift, landing = swings[-1] if swings else (0, self.frames)
            lift = lift if landing < self.frames else max(lift, landing - frames)
            feet.append(smoothstep(np.arange(self.frames + 1), min(lift, landing - 1), landing))
        return self._blended(-1, other.pose, self._fade(frames), feet)

    def _swings(self, side: str) -> list[tuple[float, float]]:
        """The frames on which a foot lifts and lands, as far as those lie in the clip."""
        events = [event for event in self.events if event.side == side]
        ends = [0.0] * bool(events and events[0].kind == "footstep") + [it.frame for it in events]
        swings = zip(ends[::2], [*ends[1::2], self.frames], strict=False)
        return [(lift, landing) for lift, landing in swings if landing - lift >= 0.5]

    def _fade(self, frames: float) -> Floats:
        span = min(max(frames, 1), self.frames)
        return np.asarray(smoothstep(np.arange(self.frames + 1), self.frames - span, self.frames))

    def _blended(self, frame: int, target: Pose, shares: Floats, feet: list[Floats]) -> "Clip":
        """Add shares of the difference between one frame and the first of `target`.

        The balls of the feet have shares of their own, and keep their offsets as the root turns.
        """

        def blended(own: Floats, wanted: Floats, by: Floats = shares) -> Floats:
            return np.asarray(own + np.multiply.outer(by, wanted[0] - own[frame]))

        own, by_side = self.pose, dict(zip(SIDES, feet, strict=True))
        by_role = {
            f"{part}.{side}": np.minimum(by_side[side], shares**2)
            for part in ("foot", "toe")
            for side in SIDES
        }
        turns = [
            blended(own.rotation(role), target.rotation(role), by_role.get(role, shares))
            for role in own.body.roles
        ]
        pose = replace(
            own,
            hips=blended(own.hips, target.hips),
            rotations=orthonormal(np.stack(turns, axis=1)),
            finger_curl=blended(own.finger_curl, target.finger_curl),
        )
        places, wanted = own.positions(), target.positions()
        turned = about(Z, self.heading[frame] - self.heading)
        ankles = {}
        for side, by in by_side.items():
            foot, instep = f"foot.{side}", instep_of(own.body, side)
            balls = places[foot] + own.rotation(foot) @ instep
            offset = wanted[foot][0] + target.rotation(foot)[0] @ instep - balls[frame]
            ankles[side] = balls + by[:, None] * (turned @ offset) - pose.rotation(foot) @ instep
        changed = np.max([shares, *feet], axis=0) > 0
        return replace(self, pose=with_ankles(pose, ankles, changed & (shares < 1)))


def instep_of(body: Body, side: str) -> Floats:
    """From the ankle to where the foot rolls off."""
    ankle = body.joints[f"foot.{side}"]
    return np.asarray(body.joints.get(f"toe.{side}", [ankle[0], ankle[1] - body.ball, 0]) - ankle)


def with_ankles(pose: Pose, ankles: Mapping[str, Floats], frames: Mask | bool = True) -> Pose:
    """With the legs bent to (frames, 3) ankles by side, and the hips low enough for that."""
    body, at = pose.body, pose.positions()
    pose = replace(pose, hips=pose.hips.copy(), rotations=pose.rotations.copy())
    rows = np.broadcast_to(frames, len(pose.hips))
    reaches = np.array([ankles[side] - at[f"thigh.{side}"] for side in SIDES])[:, rows]
    bones = np.array([
        (body.length(f"thigh.{side}", f"shin.{side}"), body.length(f"shin.{side}", f"foot.{side}"))
        for side in SIDES
    ])  # fmt: skip
    longest = span_at(bones[:, :1], bones[:, 1:], STRAIGHTEST_SWING)
    deepest = np.sqrt(np.maximum(longest**2 - (reaches[..., :2] ** 2).sum(axis=-1), longest**2 / 4))
    drop = np.maximum(-reaches[..., 2] - deepest, 0).max(axis=0)
    pose.hips[rows, 2] -= drop
    reaches[..., 2] += drop
    for side, reach, lengths in zip(SIDES, reaches / body.leg, bones / body.leg, strict=True):
        thigh, shin = (pose.rotation(f"{part}.{side}") for part in ("thigh", "shin"))
        thigh[rows], shin[rows] = two_bone_ik(reach, thigh[rows, :, 0], tuple(lengths), 1)
    return pose
