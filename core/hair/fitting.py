"""Capsules fitted to a character's skin: head, neck, trunk, arms and legs."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ..arrays import Floats, Mask
from ..math.vectors import across, length, unit
from ..rig.roles import part_of
from ..rig.skeleton import Skeleton, Skin

FEWEST = 8
"""Vertices that a shape needs."""
TRUNK_SLABS = 7
_NEXT = {"upper_arm": "forearm", "forearm": "hand", "thigh": "shin", "shin": "foot"}
_YOKES = {"yoke": np.array([0, 0.5, 0.4, 0.7]), "shoulders": np.array([0, 0.3, 1.5, 0.5])}
"""Where their fit starts: back, up, half length and radius, in radii of the trunk's top."""
_TRUNK = ("hips", "spine", "shoulder")


@dataclass(frozen=True, eq=False)
class Capsule:
    """A shape that rides on a bone, in the skeleton's space and scene units."""

    label: str
    bone: int
    centre: Floats
    axis: Floats
    half: float
    """From the centre to the centre of either cap."""
    radius: float

    def distances(self, points: Floats) -> Floats:
        """From its surface to (n, 3) points; negative inside."""
        along = np.clip((points - self.centre) @ self.axis, -self.half, self.half)
        return np.asarray(
            np.linalg.norm(points - self.centre - np.outer(along, self.axis), axis=1) - self.radius
        )


def fit_capsules(
    skeleton: Skeleton, skin: Skin, roles: Mapping[str, int], swinging: Mask
) -> list[Capsule]:
    """The body's colliders. Skin that the `swinging` bones move is no part of the body."""
    joints = {role: skeleton.heads[bone] for role, bone in roles.items() if role != "root"}
    lines = _lines(joints)
    parts = _parts(skin, roles, lines, swinging)
    up = unit(joints["head"] - joints["hips"])
    side = unit(across(joints["upper_arm.L"] - joints["upper_arm.R"], up))
    axes = np.array([side, np.cross(up, side), up])
    found = [*_head(parts["head"], roles["head"], axes), *_trunk(parts, roles, joints, axes)]
    necks = [role for role in lines if part_of(role) == "neck"]
    if necks:
        points = np.concatenate([parts[role] for role in necks])
        found += _limb("neck", roles["neck.0"], points, joints["neck.0"], joints["head"], 1)
        found += _yoke(np.concatenate([points, *_of_trunk(parts)]), found, axes)
    for role, (start, end) in lines.items():
        if part_of(role) in _NEXT:
            # A thigh tapers, and a skirt lies on it.
            pieces = 2 if part_of(role) == "thigh" else 1
            found += _limb(role, roles[role], parts[role], start, end, pieces)
        if part_of(role) == "upper_arm":
            found += _deltoid(role, roles[role], parts[role], start, end)
    return found


def fit_sphere(points: Floats) -> tuple[Floats, float] | None:
    """The centre and radius of the ball that (n, 3) roots grow from, if they grow from one."""
    if len(points) < FEWEST:
        return None
    middle = points.mean(0)
    local = points - middle
    system = np.column_stack((2 * local, np.ones(len(local))))
    centre = np.linalg.lstsq(system, (local * local).sum(1), rcond=None)[0][:3]
    radii = np.linalg.norm(local - centre, axis=1)
    spreads = np.linalg.svd(local, compute_uv=False)
    if spreads[2] <= 0.1 * spreads[0] or radii.std() > 0.2 * radii.mean():
        return None
    return middle + centre, float(np.percentile(radii, 25))


def _lines(joints: Mapping[str, Floats]) -> dict[str, tuple[Floats, Floats]]:
    """The stretch of the body that each role stands for."""
    numbered = [f"{part}.{index}" for part in ("spine", "neck") for index in range(len(joints))]
    column = ["hips", *(role for role in numbered if role in joints), "head"]
    ends = {role: joints[above] for role, above in pairwise(column)}
    ends["head"] = joints["head"] + 0.3 * (joints["head"] - joints["hips"])
    following = {**_NEXT, "shoulder": "upper_arm"}
    for role, at in joints.items():
        part, _, side = role.partition(".")
        if part in following:
            ends[role] = joints[f"{following[part]}.{side}"]
        ends.setdefault(role, at)
    return {role: (joints[role], end) for role, end in ends.items()}


def _parts(
    skin: Skin, roles: Mapping[str, int], lines: Mapping[str, tuple[Floats, Floats]], skip: Mask
) -> dict[str, Floats]:
    """Each role's vertices. A helper bone's go to the role that their middle is nearest to."""
    names = list(lines)
    starts, ends = (np.array(each) for each in zip(*lines.values(), strict=True))
    spans = ends - starts
    role_of = np.full(len(skip), -1)
    for bone in np.unique(skin.owners):
        offsets = skin.vertices[skin.owners == bone].mean(0) - starts
        along = np.clip((offsets * spans).sum(1) / ((spans * spans).sum(1) + 1e-12), 0, 1)
        role_of[bone] = np.linalg.norm(offsets - along[:, None] * spans, axis=1).argmin()
    role_of[[roles[name] for name in names]] = np.arange(len(names))
    role_of[skip] = -1
    return {name: skin.of(role_of == index) for index, name in enumerate(names)}


def _box(points: Floats, axes: Floats, trim: float) -> tuple[Floats, Floats]:
    """The middle and the half sizes, along `axes`, of all but the outermost points."""
    low, high = np.percentile(points @ axes.T, [trim, 100 - trim], axis=0)
    return (low + high) / 2, (high - low) / 2


def _head(points: Floats, bone: int, axes: Floats) -> Iterator[Capsule]:
    if len(points) >= FEWEST:
        middle, size = _box(points, axes, 1)
        radius = float(min(size[:2].mean(), 1.1 * size.min()))
        yield Capsule("head", bone, middle @ axes, axes[2], max(size[2] - radius, 0), radius)
        own = (points @ axes.T - middle) / size
        if len(jaw := points[(own[:, 2] < -0.3) & (own[:, 1] < 0)]) >= FEWEST:
            middle, size = _box(jaw, axes, 1)
            yield Capsule("jaw", bone, middle @ axes, axes[2], 0.0, float(size.mean()))


def _trunk(
    parts: Mapping[str, Floats],
    roles: Mapping[str, int],
    joints: Mapping[str, Floats],
    axes: Floats,
) -> Iterator[Capsule]:
    """Capsules that lie across the trunk, one above the other."""
    points = np.concatenate(_of_trunk(parts))
    if len(points) < FEWEST:
        return
    up = axes[2]
    carriers = [role for role in joints if part_of(role) in ("hips", "spine")]
    low = (joints["thigh.L"] + joints["thigh.R"]) @ up / 2
    top = joints.get("neck.0", joints["head"]) @ up
    band = (top - low) / TRUNK_SLABS / 2
    for index, height in enumerate(np.linspace(low + band, top - band, TRUNK_SLABS)):
        nearest = np.argsort(np.abs(points @ up - height))
        slab = points[nearest[: max(3 * FEWEST, int((np.abs(points @ up - height) < band).sum()))]]
        middle, size = _box(slab, axes, 0.5)
        radius = float(size[:2].min())
        # The highest must not rise around the neck, where hair would stand off from it.
        middle[2] = min(height, top - 0.9 * radius)
        below = [role for role in carriers if joints[role] @ up <= middle[2]]
        carrier = max(below, key=lambda role: joints[role] @ up, default="hips")
        half = float(size[0]) - radius
        yield Capsule(f"trunk.{index}", roles[carrier], middle @ axes, axes[0], half, radius)


def _of_trunk(parts: Mapping[str, Floats]) -> list[Floats]:
    return [each for role, each in parts.items() if part_of(role) in _TRUNK]


def _yoke(points: Floats, others: list[Capsule], axes: Floats) -> Iterator[Capsule]:
    """Fills the slope from the neck to the shoulders, on which long hair lies."""
    top = next((it for it in others if it.label == f"trunk.{TRUNK_SLABS - 1}"), None)
    if top is None:
        return
    rises = (points - top.centre) @ axes[2] / top.radius
    points = points[(rises > 0) & (rises < 1.6)]
    if len(points) < FEWEST:
        return
    points = points[:: len(points) // 600 + 1]
    before = np.min([it.distances(points) for it in others], axis=0)

    def shaped(values: Floats) -> Capsule:
        back, up, half, radius = values * top.radius
        centre = top.centre + back * axes[1] + up * axes[2]
        return Capsule("", top.bone, centre, axes[0], abs(half), radius)

    def misfit(values: Floats) -> float:
        return float(np.square(np.minimum(before, shaped(values).distances(points))).sum())

    moves = np.vstack([np.zeros(4), np.eye(4), -np.eye(4)])
    for label, start in _YOKES.items():
        best = start
        for step in np.geomspace(0.12, 0.02, 16):
            best = min(best + step * moves, key=misfit)
        before = np.minimum(before, shaped(best).distances(points))
        yield replace(shaped(best), label=label)


def _deltoid(role: str, bone: int, points: Floats, start: Floats, end: Floats) -> Iterator[Capsule]:
    """A ball on the shoulder joint, as the top of an arm is thicker than its capsule."""
    axis = unit(end - start)
    points = points[(points - start) @ axis < 0.2 * length(end - start)]
    if len(points) >= FEWEST:
        radius = float(np.percentile(np.linalg.norm(points - start, axis=1), 70))
        yield Capsule(f"{role}.top", bone, start, axis, 0.0, radius)


def _limb(
    label: str, bone: int, points: Floats, start: Floats, end: Floats, pieces: int
) -> Iterator[Capsule]:
    axis, span = unit(end - start), length(end - start) / pieces
    along = np.clip((points - start) @ axis // max(span, 1e-9), 0, pieces - 1)
    for index in range(pieces):
        own = points[along == index] if (along == index).sum() >= FEWEST else points
        if len(own) < FEWEST:
            continue
        flat = across(own - start, axis)
        shift = np.percentile(flat, [3, 97], axis=0).mean(0)
        shift = across(shift, axis)
        radius = float(np.percentile(np.linalg.norm(flat - shift, axis=1), 65))
        centre = start + shift + axis * span * (index + 0.5)
        name = label if pieces == 1 else f"{label}.{index}"
        yield Capsule(name, bone, centre, axis, max(span / 2 - 0.3 * radius, 0), radius)
