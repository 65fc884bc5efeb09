"""Compile a Plan into arrays, and run them over a Pose for all bones and frames at once.

Sources are the rotations that a pose offers: the body's joints, the root, the object, and any
halfway blends. A bone's local rotation is bilinear in two sources' quaternions, and any position
is linear in the sources' matrices, so each takes one matrix product.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from ..body import Body
from ..math.quaternions import (
    CONJUGATE,
    PRODUCT,
    continuous,
    from_quaternions,
    multiply,
    to_quaternions,
)
from ..math.rotations import about
from ..math.vectors import TINY, Z
from ..pose import Pose
from .bindings import STILL, AxisDriver, BoneBinding, Plan, RestOffset, Twist
from .channels import Channel, Channels, location_channels, quaternion_channels
from .readback import Readback
from .skeleton import NO_BONE, Skeleton

_IN_PLACE = 1e-5
"""In legs: a bone that its parent brings this near needs no location keys."""


@dataclass(frozen=True, eq=False)
class _Rotations:
    parents: Ints
    sources: Ints
    tables: Floats
    """(bones, 16, 4) from the products of the two quaternions' components."""


@dataclass(frozen=True, eq=False)
class _Drivers:
    rows: Ints
    """Each driver's bone, among the rotated ones."""
    axes: Floats
    gains: Floats
    signals: Ints
    """0 and 1 are the finger curls; the twists follow."""
    twist_rows: Ints
    twist_axes: Floats


@dataclass(frozen=True, eq=False)
class _Locations:
    bones: tuple[str, ...]
    levers: Floats
    """(3 * sources + 3, bones) from rotations, then hips, root and origin, to world offsets."""
    parents: Ints
    axes: Floats
    """(bones, 3, 3) from the parent's source to the bone's location."""


class Retarget:
    """The channels of one armature as a function of the pose."""

    def __init__(self, skeleton: Skeleton, plan: Plan, inverse: Readback) -> None:
        self.inverse, body = inverse, inverse.body
        compiler = _Compiler(skeleton, body, plan)
        spun = [driver.bone for driver in plan.drivers]
        parents = {bone: compiler.turn_parent(bone) for bone in plan.bindings}
        sources = {bone: compiler.source(binding.rest) for bone, binding in plan.bindings.items()}
        tables = {bone: compiler.table(bone, parents[bone][1]) for bone in plan.bindings}
        watched = {
            driver.signal.bone for driver in plan.drivers if isinstance(driver.signal, Twist)
        }
        # A bone bound to its parent's source, with no offset from it, needs no keys of its own.
        turned = [
            bone
            for bone in plan.bindings
            if plan.bindings[bone].turns
            and (
                parents[bone][0] != sources[bone]
                or bone in watched
                or tables[bone][0, 0] ** 2 < 1 - TINY
            )
        ]
        rotated = list(dict.fromkeys([*turned, *spun]))
        self._turns = _Rotations(
            np.array([parents[bone][0] for bone in turned]),
            np.array([sources[bone] for bone in turned]),
            np.array([tables[bone] for bone in turned]),
        )
        self._drivers = compiler.drivers(plan.drivers, rotated)
        self._moves = compiler.moves()
        self._blends = np.array(compiler.blends, int).reshape(-1, 2)
        self.turned = tuple(skeleton.names[bone] for bone in rotated)
        self.moved = self._moves.bones
        self._modes = tuple(skeleton.bones[bone].mode for bone in rotated)
        rest = np.broadcast_to(np.eye(3), (1, len(body.roles), 3, 3))
        still = Pose(body, np.zeros((1, 3)), rest, np.zeros((1, 2)), np.zeros((1, 3)), np.zeros(1))
        self.moving: tuple[Channel, ...] = self(still, np.zeros(3), 0.0).moving

    def __call__(self, pose: Pose, origin: Floats, yaw: float) -> Channels:
        """`origin` and `yaw` (radians about Z) place model space in the world."""
        return self.channels(*self.locals(pose, origin, yaw))

    def channels(self, quaternions: Floats, locations: Floats) -> Channels:
        """From what `locals` gives."""
        turns = quaternion_channels(self.turned, self._modes, quaternions)
        moves = location_channels(self.moved, locations)
        return Channels(moves.moving + turns.moving, np.concatenate([moves.values, turns.values]))

    def locals(self, pose: Pose, origin: Floats, yaw: float) -> tuple[Floats, Floats]:
        """(bones, frames, 4) rotations of `turned`, and (frames, bones, 3) locations of `moved`."""
        frames, joints = pose.rotations.shape[:2]
        matrices = np.empty((joints + 2 + len(self._blends), frames, 3, 3))
        matrices[:joints] = pose.rotations.swapaxes(0, 1)
        matrices[joints] = about(Z, pose.heading)
        matrices[joints + 1 :] = about(Z, yaw)
        sources = to_quaternions(matrices)
        if len(self._blends):
            one, other = sources[self._blends.T]
            halfway = one + other * np.sign((one * other).sum(axis=-1, keepdims=True))
            sources[joints + 2 :] = halfway / np.linalg.norm(halfway, axis=-1, keepdims=True)
            matrices[joints + 2 :] = from_quaternions(sources[joints + 2 :])
        return self._rotations(sources, pose), self._locations(matrices, pose, origin)

    def _rotations(self, sources: Floats, pose: Pose) -> Floats:
        turns, drivers = self._turns, self._drivers
        count, frames = len(turns.sources), sources.shape[1]
        pairs = np.einsum("bfi,bfj->bfij", sources[turns.parents], sources[turns.sources])
        local = np.empty((len(self.turned), frames, 4))
        local[:count] = continuous(pairs.reshape(count, frames, 16) @ turns.tables)
        twisted = local[drivers.twist_rows]
        sines = np.einsum("bfi,bi->bf", twisted[..., 1:], drivers.twist_axes)
        twists = 2 * np.arctan2(np.where(twisted[..., 0] < 0, -sines, sines), abs(twisted[..., 0]))
        halves = (
            np.concatenate([pose.finger_curl.T, twists])[drivers.signals]
            * drivers.gains[:, None]
            / 2
        )
        spun = np.empty((len(halves), frames, 4))
        spun[..., 0], spun[..., 1:] = (
            np.cos(halves),
            np.sin(halves)[..., None] * drivers.axes[:, None],
        )
        driven = drivers.rows < count
        if driven.any():
            spun[driven] = continuous(multiply(spun[driven], local[drivers.rows[driven]]))
        local[drivers.rows] = spun
        return local

    def _locations(self, matrices: Floats, pose: Pose, origin: Floats) -> Floats:
        moves, frames = self._moves, len(pose.hips)
        turned = matrices.transpose(1, 2, 0, 3).reshape(frames, 3, -1)
        anchors = np.stack([pose.hips, pose.root, np.broadcast_to(origin, (frames, 3))], axis=-1)
        offsets = np.concatenate([turned, anchors], axis=-1).reshape(3 * frames, -1) @ moves.levers
        seen = np.einsum("bfij,fib->bfj", matrices[moves.parents], offsets.reshape(frames, 3, -1))
        return np.asarray((seen @ moves.axes).swapaxes(0, 1))


class _Compiler:
    """A place is (sources + 1, 3): an offset per source, then weights for hips, root, origin."""

    def __init__(self, skeleton: Skeleton, body: Body, plan: Plan) -> None:
        self.skeleton, self.body, self.bindings = skeleton, body, plan.bindings
        self.sources = [*body.roles, "root", "world"]
        self.blends: list[tuple[int, ...]] = sorted(
            {
                (self.source(self.rest(d.turned_by[0])), self.source(self.rest(d.turned_by[1])))
                for d in plan.bindings.values()
                if len(d.turned_by) == 2
            }
        )
        self.handed = float(np.sign(np.linalg.det(skeleton.object_axes)))

    def rest(self, bone: int) -> RestOffset:
        return STILL if bone == NO_BONE else self.bindings[bone].rest

    def source(self, rest: RestOffset) -> int:
        return self.sources.index(rest.source)

    def parent(self, binding: BoneBinding) -> tuple[int, Floats]:
        """The source that turns a bone's parent, and the constant turn that goes with it."""
        offsets = [self.rest(bone) for bone in binding.turned_by]
        sources = tuple(self.source(rest) for rest in offsets)
        blend = len(self.sources) + self.blends.index(sources) if len(offsets) == 2 else None
        return sources[0] if blend is None else blend, offsets[0].turn

    def turn_parent(self, bone: int) -> tuple[int, Floats]:
        inherits = self.skeleton.bones[bone].inherits_rotation
        return self.parent(self.bindings[bone] if inherits else BoneBinding(STILL))

    def table(self, bone: int, parent_turn: Floats) -> Floats:
        axes = self.handed * self.skeleton.axes[bone]
        before, after = to_quaternions(np.array([parent_turn, self.rest(bone).turn]) @ axes)
        relative = (PRODUCT * CONJUGATE[:, None, None]).reshape(16, 4)
        return multiply(multiply(before * CONJUGATE, relative), after)

    def drivers(self, drivers: list[AxisDriver], rotated: list[int]) -> _Drivers:
        twists = list(dict.fromkeys(s.signal for s in drivers if isinstance(s.signal, Twist)))
        signals: list[str | Twist] = ["L", "R", *twists]

        def local(items: list[AxisDriver] | list[Twist]) -> Floats:
            axes = [self.handed * item.axis @ self.skeleton.axes[item.bone] for item in items]
            return np.reshape(axes, (-1, 3))

        return _Drivers(
            np.array([rotated.index(driver.bone) for driver in drivers], int),
            local(drivers),
            np.array([driver.gain for driver in drivers]),
            np.array([signals.index(driver.signal) for driver in drivers], int),
            np.array([rotated.index(twist.bone) for twist in twists], int),
            local(twists),
        )

    def moves(self) -> _Locations:
        """Location keys, for the bones that their parents do not bring to the right place."""
        skeleton, bones, levers, parents, axes = self.skeleton, [], [], [], []
        for index, binding in self.bindings.items():
            bone, head = skeleton.bones[index], skeleton.heads[index]
            offset = self.place(index, head) - self.place(binding.carried_by, head)
            is_off = offset[-1].any() or np.abs(offset).max() > _IN_PLACE * self.body.leg
            if is_off and binding.moves:
                source, turn = self.parent(binding)
                bones.append(bone.name)
                levers.append(offset.ravel())
                parents.append(source)
                axes.append(turn @ skeleton.location_axes(index) / skeleton.units[index])
        return _Locations(tuple(bones), np.transpose(levers), np.array(parents), np.array(axes))

    def place(self, bone: int, point: Floats) -> Floats:
        """Where a driven bone takes a point of the rest pose."""
        rest = self.rest(bone)
        if bone != NO_BONE and self.skeleton.bones[bone].connected:
            pivot = self.skeleton.heads[bone]
            place = self.place(self.bindings[bone].carried_by, pivot)
        else:
            pivot, place = rest.pivot, self.joint(rest.source)
        place[self.source(rest)] += rest.turn @ (point - pivot)
        return place

    def joint(self, source: str) -> Floats:
        place = np.zeros((len(self.sources) + len(self.blends) + 1, 3))
        while parent := self.body.parents.get(source):
            place[self.sources.index(parent)] = self.body.joints[source] - self.body.joints[parent]
            source = parent
        place[-1, ("hips", "root", "world").index(source)] = 1
        return place
