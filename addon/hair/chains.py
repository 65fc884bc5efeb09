"""Simulates an armature's bone chains and gives the channels that key them."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial

import bpy
import numpy as np

from ...core.arrays import Floats, Point
from ...core.errors import InputError, suggest
from ...core.hair.bones import RestPose, Take, swing_chains
from ...core.hair.chains import split_chains
from ...core.hair.options import HairOptions, snake_case
from ...core.hair.simulate import Work, portion
from ...core.hair.spec import HairSpec
from ...core.hair.track import Track, Transforms
from ...core.rig.channels import Channel, Channels, quaternion_channels, quoted
from ...core.rig.skeleton import NO_BONE
from .environment import HairEnvironment, Report, frames_of, loop_warnings
from .hair_rig import HairRig
from .playback import Playback, bone_reader, growth, world_matrix
from .seats import seat_colliders

KEY_BYTES = 72
"""What Blender keeps for one key."""


@dataclass(frozen=True)
class ChainGroup:
    """Parts that swing with the same options."""

    spec: int
    roots: tuple[int, ...]
    options: HairOptions


@dataclass(frozen=True, eq=False)
class Recording:
    """An armature's animation, as far as its chains feel it."""

    rest: RestPose
    changes: dict[int, Floats]
    """(frames, 4, 4) from rest, of each bone that a chain hangs from; NO_BONE is the armature."""
    tracks: list[Callable[..., Track]]
    """For each spec, what makes the track of some roots."""
    colliders: int


def chain_channels(
    scene: bpy.types.Scene,
    hair_rig: HairRig,
    specs: Sequence[HairSpec],
    velocity: Point = (0, 0, 0),
) -> Work[tuple[Channels, Report]]:
    """Changes nothing. `velocity` is travel that the animation leaves out, in units a second."""
    frames, groups = _common_frames(scene, hair_rig.armature, specs), chain_groups(hair_rig, specs)
    found = yield from portion(record(scene, hair_rig, specs, groups, velocity), 0, 0.15)
    (channels,) = yield from portion(swung(hair_rig, groups, [found]), 0.15, 1)
    count = sum(len(split_chains(hair_rig.skeleton, hair_rig.skin, it.roots)) for it in groups)
    carrier = Transforms.of(
        found.changes[hair_rig.skeleton.bones[groups[0].roots[0]].parent][:, None]
    )
    report = Report(
        hair_rig.armature.name,
        "keys",
        (frames[0], frames[-1]),
        count,
        count,
        found.colliders,
        "cpu",
        round(channels.values.size * KEY_BYTES / 1e6, 3),
        loop_warnings(specs[0], carrier),
    )
    return channels, report


def swung(
    hair_rig: HairRig, groups: Sequence[ChainGroup], recordings: Sequence[Recording]
) -> Work[list[Channels]]:
    """The channels of each recording."""
    turns: list[dict[int, Floats]] = [{} for _ in recordings]
    for number, group in enumerate(groups):
        chains = split_chains(hair_rig.skeleton, hair_rig.skin, group.roots)
        low = all(map(hair_rig.hangs_low, group.roots))
        takes = [Take(it.changes, partial(it.tracks[group.spec], low=low)) for it in recordings]
        work = swing_chains(recordings[0].rest, chains, takes, group.options)
        found = yield from portion(work, number / len(groups), (number + 1) / len(groups))
        turns = [before | own for before, own in zip(turns, found, strict=True)]
    return [_channels(hair_rig, own) for own in turns]


def record(
    scene: bpy.types.Scene,
    hair_rig: HairRig,
    specs: Sequence[HairSpec],
    groups: Sequence[ChainGroup],
    velocity: Point = (0, 0, 0),
    in_scene: bool = True,
) -> Work[Recording]:
    """The animation that is playing. A game clip is not `in_scene`, and meets no furniture."""
    roots = [root for group in groups for root in group.roots]
    armature, skeleton, frames = hair_rig.armature, hair_rig.skeleton, frames_of(scene, specs[0])
    anchors = sorted({skeleton.bones[root].parent for root in roots} - {NO_BONE})
    read_anchors = bone_reader(armature, [skeleton.names[bone] for bone in anchors])

    def read(graph: bpy.types.Depsgraph) -> Floats:
        return np.concatenate((read_anchors(graph), world_matrix(armature, graph)[None]))

    with ExitStack() as cleanup:
        playback = Playback(scene, frames.start, cleanup)
        fitted = hair_rig.colliders(playback, roots)
        fitted += seat_colliders(playback, hair_rig, frames) if in_scene else []
        around = [
            HairEnvironment(playback, spec, frames, fitted if spec.fit_colliders else [], armature)
            for spec in specs
        ]
        with playback.at_rest() as graph:
            bones, still = bone_reader(armature, skeleton.names)(graph), read(graph)
        readers = [read, *(reader for each in around for reader in each.readers)]
        moved, *recorded = yield from playback.record(readers, len(frames))
    scale = growth(still[0], moved[0, 0])
    bones[:, :3] *= scale
    still[:, :3] *= scale
    changes = (moved @ np.linalg.pinv(still)).swapaxes(0, 1)
    lengths = np.array([armature.data.bones[name].length for name in skeleton.names])
    return Recording(
        RestPose(skeleton, bones, lengths),
        dict(zip([*anchors, NO_BONE], changes, strict=True)),
        [
            partial(each.track, recorded=recorded[2 * i :], size=hair_rig.height, velocity=velocity)
            for i, each in enumerate(around)
        ],
        max(len(each.colliders) for each in around),
    )


def _common_frames(
    scene: bpy.types.Scene, armature: bpy.types.Object, specs: Sequence[HairSpec]
) -> range:
    if len({(frames_of(scene, spec), spec.loop) for spec in specs}) > 1:
        raise InputError(
            f"The chains of '{armature.name}' share one action. Give them the same frames and loop."
        )
    return frames_of(scene, specs[0])


def chain_groups(hair_rig: HairRig, specs: Sequence[HairSpec]) -> list[ChainGroup]:
    """A part that several specs name belongs to the last."""
    skeleton, found = hair_rig.skeleton, hair_rig.roots
    owners: dict[int, int] = {}
    problems = []
    for number, spec in enumerate(specs):
        owners |= dict.fromkeys(() if spec.chains else found, number)
        for name in spec.chains:
            kind = [root for root, preset in found.items() if preset == snake_case(name)]
            roots = _starts(hair_rig, skeleton.index[name]) if name in skeleton.index else kind
            owners |= dict.fromkeys(roots, number)
            if not roots:
                choices = suggest(name, (*found.values(), *skeleton.names))
                problems.append(f"'{hair_rig.armature.name}' has no chain '{name[:80]}'. {choices}")
    if not owners and not problems:
        problems.append(
            f"No hair, skirt or tail bones were found on '{hair_rig.armature.name}'. "
            "Name the first bone of each chain."
        )
    if problems:
        raise InputError(*problems)
    members: dict[tuple[int, HairOptions], list[int]] = {}
    for root, number in owners.items():
        if not owners.keys() & set(skeleton.ancestors(root)):
            options = specs[number].resolved(found.get(root, "ponytail"))
            members.setdefault((number, options), []).append(root)
    return [
        ChainGroup(number, tuple(roots), options) for (number, options), roots in members.items()
    ]


def _starts(hair_rig: HairRig, bone: int) -> list[int]:
    """A character's bone that has no parent follows the body by its own keys, and keeps them."""
    loose = hair_rig.roles and hair_rig.skeleton.bones[bone].parent == NO_BONE
    return (hair_rig.skeleton.children[bone] if loose else []) or [bone]


def _channels(hair_rig: HairRig, turns: dict[int, Floats]) -> Channels:
    """Rotations, and keys that switch off the constraints that would overrule them."""
    bones = [hair_rig.skeleton.bones[index] for index in turns]
    names, modes = tuple(bone.name for bone in bones), tuple(bone.mode for bone in bones)
    channels = quaternion_channels(names, modes, np.array([each.T for each in turns.values()]))
    below = np.flatnonzero(hair_rig.skeleton.carries[list(turns)].any(0))
    fixed = {}
    for bone in (hair_rig.skeleton.bones[index] for index in below):
        for each in bone.constraints:
            switch = "enabled" if each.driven else "influence"
            fixed[Channel(bone.name, f"constraints{quoted(each.name)}.{switch}")] = 0.0
    return replace(channels, fixed=fixed)
