"""Compile a Plan into arrays, and run them over a Pose for all bones and frames at once.

Sources are the rotations that a pose offers: the body's joints, the root, the object, and any
halfway blends. A bone's local rotation is bilinear in two sources' quaternions, and any position
is linear in the sources' matrices, so each takes one matrix product.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from ..body import Body
from ..pose import Pose
from .channels import Channel, Channels, location_channels, quaternion_channels
from .drives import STILL, Drive, Plan, Ride, Spin, Twist
from .rotations import (
    CONJUGATE,
    PRODUCT,
    Z,
    about,
    continuous,
    from_quaternions,
    multiply,
    to_quaternions,
)
from .skeleton import NO_BONE, Skeleton


@dataclass(frozen=True, eq=False)
class _Turns:
    parents: Ints
    sources: Ints
    tables: Floats
    """(bones, 16, 4) from the products of the two quaternions' components."""


@dataclass(frozen=True, eq=False)
class _Spins:
    rows: Ints
    """Each spin's bone, among the rotated ones."""
    axes: Floats
    gains: Floats
    signals: Ints
    """0 and 1 are the finger curls; the twists follow."""
    twist_rows: Ints
    twist_axes: Floats


@dataclass(frozen=True, eq=False)
class _Moves:
    bones: tuple[str, ...]
    levers: Floats
    """(3 * sources + 3, bones) from rotations, then hips, root and origin, to world offsets."""
    parents: Ints
    axes: Floats
    """(bones, 3, 3) from the parent's source to the bone's location."""


class Retarget:
    """The channels of one armature as a function of the pose."""

    def __init__(self, skeleton: Skeleton, body: Body, plan: Plan) -> None:
        compiler = _Compiler(skeleton, body, plan)
        spun = [spin.bone for spin in plan.spins]
        parents = {bone: compiler.turn_parent(bone) for bone in plan.drives}
        sources = {bone: compiler.source(drive.ride) for bone, drive in plan.drives.items()}
        tables = {bone: compiler.table(bone, parents[bone][1]) for bone in plan.drives}
        watched = {spin.signal.bone for spin in plan.spins if isinstance(spin.signal, Twist)}
        # A bone that rides with its parent, and is at rest against it, needs no keys of its own.
        turned = [
            bone
            for bone in plan.drives
            if parents[bone][0] != sources[bone]
            or bone in watched
            or tables[bone][0, 0] ** 2 < _ONE
        ]
        rotated = list(dict.fromkeys([*turned, *spun]))
        self._turns = _Turns(
            np.array([parents[bone][0] for bone in turned]),
            np.array([sources[bone] for bone in turned]),
            np.array([tables[bone] for bone in turned]),
        )
        self._spins = compiler.spins(plan.spins, rotated)
        self._moves = compiler.moves()
        self._blends = np.array(compiler.blends, int).reshape(-1, 2)
        self._bones = tuple(skeleton.names[bone] for bone in rotated)
        self._modes = tuple(skeleton.bones[bone].mode for bone in rotated)
        rest = np.broadcast_to(np.eye(3), (1, len(body.roles), 3, 3))
        still = Pose(body, np.zeros((1, 3)), rest, np.zeros((1, 2)), np.zeros((1, 3)), np.zeros(1))
        self.moving: tuple[Channel, ...] = self(still, np.zeros(3), 0.0).moving

    def __call__(self, pose: Pose, origin: Floats, yaw: float) -> Channels:
        """`origin` and `yaw` (radians about Z) place model space in the world."""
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
        turns = quaternion_channels(self._bones, self._modes, self._rotations(sources, pose))
        moves = location_channels(self._moves.bones, self._locations(matrices, pose, origin))
        return Channels(moves.moving + turns.moving, np.concatenate([moves.values, turns.values]))

    def _rotations(self, sources: Floats, pose: Pose) -> Floats:
        turns, spins = self._turns, self._spins
        count, frames = len(turns.sources), sources.shape[1]
        pairs = np.einsum("bfi,bfj->bfij", sources[turns.parents], sources[turns.sources])
        local = np.empty((len(self._bones), frames, 4))
        local[:count] = continuous(pairs.reshape(count, frames, 16) @ turns.tables)
        twisted = local[spins.twist_rows]
        sines = np.einsum("bfi,bi->bf", twisted[..., 1:], spins.twist_axes)
        twists = 2 * np.arctan2(np.where(twisted[..., 0] < 0, -sines, sines), abs(twisted[..., 0]))
        halves = (
            np.concatenate([pose.finger_curl.T, twists])[spins.signals] * spins.gains[:, None] / 2
        )
        spun = np.empty((len(halves), frames, 4))
        spun[..., 0], spun[..., 1:] = (
            np.cos(halves),
            np.sin(halves)[..., None] * spins.axes[:, None],
        )
        driven = spins.rows < count
        if driven.any():
            spun[driven] = continuous(multiply(spun[driven], local[spins.rows[driven]]))
        local[spins.rows] = spun
        return local

    def _locations(self, matrices: Floats, pose: Pose, origin: Floats) -> Floats:
        moves, frames = self._moves, len(pose.hips)
        turned = matrices.transpose(1, 2, 0, 3).reshape(frames, 3, -1)
        anchors = np.stack([pose.hips, pose.root, np.broadcast_to(origin, (frames, 3))], axis=-1)
        offsets = np.concatenate([turned, anchors], axis=-1).reshape(3 * frames, -1) @ moves.levers
        seen = np.einsum("bfij,fib->bfj", matrices[moves.parents], offsets.reshape(frames, 3, -1))
        return np.asarray((seen @ moves.axes).swapaxes(0, 1))


_ONE = 1 - 1e-12


class _Compiler:
    """A place is (sources + 1, 3): a lever for each source, then weights for the anchors."""

    def __init__(self, skeleton: Skeleton, body: Body, plan: Plan) -> None:
        self.skeleton, self.body, self.drives = skeleton, body, plan.drives
        self.sources = [*body.roles, "root", "world"]
        self.blends: list[tuple[int, ...]] = sorted(
            {
                (self.source(self.ride(d.turned_by[0])), self.source(self.ride(d.turned_by[1])))
                for d in plan.drives.values()
                if len(d.turned_by) == 2
            }
        )
        self.handed = float(np.sign(np.linalg.det(skeleton.object_axes)))

    def ride(self, bone: int) -> Ride:
        return STILL if bone == NO_BONE else self.drives[bone].ride

    def source(self, ride: Ride) -> int:
        return self.sources.index(ride.source)

    def parent(self, drive: Drive) -> tuple[int, Floats]:
        """The source that turns a bone's parent, and the constant turn that goes with it."""
        rides = [self.ride(bone) for bone in drive.turned_by]
        sources = tuple(self.source(ride) for ride in rides)
        blend = len(self.sources) + self.blends.index(sources) if len(rides) == 2 else None
        return sources[0] if blend is None else blend, rides[0].turn

    def turn_parent(self, bone: int) -> tuple[int, Floats]:
        inherits = self.skeleton.bones[bone].inherits_rotation
        return self.parent(self.drives[bone] if inherits else Drive(STILL))

    def table(self, bone: int, parent_turn: Floats) -> Floats:
        axes = self.handed * self.skeleton.axes[bone]
        before, after = to_quaternions(np.array([parent_turn, self.ride(bone).turn]) @ axes)
        relative = (PRODUCT * CONJUGATE[:, None, None]).reshape(16, 4)
        return multiply(multiply(before * CONJUGATE, relative), after)

    def spins(self, spins: list[Spin], rotated: list[int]) -> _Spins:
        twists = list(dict.fromkeys(s.signal for s in spins if isinstance(s.signal, Twist)))
        signals: list[str | Twist] = ["L", "R", *twists]

        def local(items: list[Spin] | list[Twist]) -> Floats:
            axes = [self.handed * item.axis @ self.skeleton.axes[item.bone] for item in items]
            return np.reshape(axes, (-1, 3))

        return _Spins(
            np.array([rotated.index(spin.bone) for spin in spins], int),
            local(spins),
            np.array([spin.gain for spin in spins]),
            np.array([signals.index(spin.signal) for spin in spins], int),
            np.array([rotated.index(twist.bone) for twist in twists], int),
            local(twists),
        )

    def moves(self) -> _Moves:
        """Location keys, for the bones that their parents do not bring to the right place."""
        skeleton, bones, levers, parents, axes = self.skeleton, [], [], [], []
        for index, drive in self.drives.items():
            bone, head = skeleton.bones[index], skeleton.heads[index]
            offset = self.place(index, head) - self.place(drive.carried_by, head)
            if offset[-1].any() or np.abs(offset).max() > 1e-5 * self.body.leg:
                source, turn = self.parent(drive)
                own = skeleton.object_axes if bone.parent == NO_BONE else skeleton.axes[bone.parent]
                own = skeleton.axes[index] if bone.local_location else own
                bones.append(bone.name)
                levers.append(offset.ravel())
                parents.append(source)
                axes.append(turn @ own / skeleton.units[index])
        return _Moves(tuple(bones), np.transpose(levers), np.array(parents), np.array(axes))

    def place(self, bone: int, point: Floats) -> Floats:
        """Where a driven bone takes a point of the rest pose."""
        ride = self.ride(bone)
        if bone != NO_BONE and self.skeleton.bones[bone].connected:
            pivot = self.skeleton.heads[bone]
            place = self.place(self.drives[bone].carried_by, pivot)
        else:
            pivot, place = ride.pivot, self.joint(ride.source)
        place[self.source(ride)] += ride.turn @ (point - pivot)
        return place

    def joint(self, source: str) -> Floats:
        place = np.zeros((len(self.sources) + len(self.blends) + 1, 3))
        while parent := self.body.parents.get(source):
            place[self.sources.index(parent)] = self.body.joints[source] - self.body.joints[parent]
            source = parent
        place[-1, ("hips", "root", "world").index(source)] = 1
        return place
