"""One finished clip: a body that stays in place, and the travel that goes with it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

import numpy as np

from ..arrays import Floats, Mask, Point
from ..body import SIDES
from ..math.interpolation import smoothstep
from ..math.rotations import about
from ..math.two_bone_ik import two_bone_ik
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
    """Further figures for its description, in metres."""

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
        return Clip(still, root - root[0], heading)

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

    def distance_to(self, other: "Clip") -> float:
        """The furthest that a joint is from its place in another clip, as both begin."""
        own, theirs = self.pose.positions(), other.pose.positions()
        return max(float(np.linalg.norm(own[role][0] - theirs[role][0])) for role in own)

    def closed(self) -> "Clip":
        """A loop, with what little gap there was spread over the whole cycle."""
        shares = np.linspace(0, 1, self.frames + 1)
        return replace(self._blended(-1, self.pose, shares, [shares, shares]), loop=True)

    def starting_as(self, other: "Clip", frames: float) -> "Clip":
        """Begin in another clip's first pose, and leave it over some frames.

        A foot that begins in the air makes its change before it lands.
        """
        firsts = (
            next((event for event in self.events if event.side == side), None) for side in SIDES
        )
        aloft = (c.frame if c and c.kind == "footstep" and c.frame >= 1 else frames for c in firsts)
        feet = [self._fade(min(span, frames))[::-1] for span in aloft]
        return self._blended(0, other.pose, self._fade(frames)[::-1], feet)

    def ending_as(self, other: "Clip", frames: float) -> "Clip":
        """End in another clip's first pose. Each foot makes its change in its last swing."""
        feet = []
        for side in SIDES:
            events = [event for event in self.events if event.side == side]
            if events and events[-1].kind == "foot_up":
                feet.append(self._fade(min(self.frames - events[-1].frame, frames)))
            elif len(events) > 1:
                lift, landing = (event.frame for event in events[-2:])
                feet.append(smoothstep(np.arange(self.frames + 1), lift, landing))
            else:
                feet.append(self._fade(frames))
        return self._blended(-1, other.pose, self._fade(frames), feet)

    def _fade(self, frames: float) -> Floats:
        span = min(max(frames, 1), self.frames)
        return np.asarray(smoothstep(np.arange(self.frames + 1), self.frames - span, self.frames))

    def _blended(self, frame: int, target: Pose, shares: Floats, feet: list[Floats]) -> "Clip":
        """Add shares of the difference between one frame and the first of `target`."""

        def blended(own: Floats, wanted: Floats, by: Floats = shares) -> Floats:
            return np.asarray(own + np.multiply.outer(by, wanted[0] - own[frame]))

        own, by_side = self.pose, dict(zip(SIDES, feet, strict=True))
        by_role = {f"{part}.{side}": by_side[side] for part in ("foot", "toe") for side in SIDES}
        turns = [
            blended(own.rotation(role), target.rotation(role), by_role.get(role, shares))
            for role in own.body.roles
        ]
        left, _, right = np.linalg.svd(np.stack(turns, axis=1))
        pose = replace(
            own,
            hips=blended(own.hips, target.hips),
            rotations=left @ right,
            finger_curl=blended(own.finger_curl, target.finger_curl),
        )
        places, wanted = own.positions(), target.positions()
        for side, by in by_side.items():
            ankles = blended(places[f"foot.{side}"], wanted[f"foot.{side}"], by)
            _reach(pose, side, ankles, (shares + by > 0) & (shares < 1))
        return replace(self, pose=pose)


def _reach(pose: Pose, side: str, ankles: Floats, frames: Mask) -> None:
    """Bend a leg to its ankle on some frames: blended rotations alone would let a foot slide."""
    body, (thigh, shin, foot) = pose.body, (f"{part}.{side}" for part in ("thigh", "shin", "foot"))
    movement = (ankles - pose.positions()[thigh])[frames] / body.leg
    lengths = body.length(thigh, shin) / body.leg, body.length(shin, foot) / body.leg
    turns = two_bone_ik(movement, pose.rotation(thigh)[frames, :, 0], lengths, 1)
    for role, turn in zip((thigh, shin), turns, strict=True):
        pose.rotation(role)[frames] = turn
