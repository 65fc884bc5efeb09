"""The frames, colliders and wind of a hair bake, for grooms and bone chains alike."""

from collections.abc import Sequence
from dataclasses import dataclass

import bpy
import numpy as np

from ...core.arrays import Floats, Point
from ...core.errors import InputError, suggest
from ...core.hair.algebra import inverse, multiply
from ...core.hair.spec import HairSpec
from ...core.hair.track import Track, Transforms
from ...models.units import metres_per_unit
from ..scene.belonging import armatures_of
from .colliders import Collider, carrier_reader, from_object, track_colliders
from .playback import Playback, Reader
from .wind import wind_at, wind_fields, wind_reader

MOST_FRAMES = 20_000


@dataclass(frozen=True)
class Report:
    """What one bake made."""

    object: str
    output: str
    """`cache` or `keys`."""
    frames: tuple[int, int]
    strands: int
    simulated: int
    colliders: int
    device: str
    megabytes: float
    warnings: tuple[str, ...] = ()


def find_object(scene: bpy.types.Scene, name: str, kind: str | None = None) -> bpy.types.Object:
    """An object of the scene, by name and type."""
    names = [obj.name for obj in scene.objects if kind in (None, obj.type)]
    if name in names:
        return next(obj for obj in scene.objects if obj.name == name)
    noun = {None: "object", "CURVES": "hair Curves object", "ARMATURE": "armature"}[kind]
    raise InputError(f"The scene has no {noun} '{name[:80]}'. {suggest(name, names)}")


def frames_of(scene: bpy.types.Scene, spec: HairSpec) -> range:
    """The frames to bake."""
    first, last = spec.frames or (scene.frame_start, scene.frame_end)
    if not 0 <= last - first < MOST_FRAMES:
        raise InputError(
            f"Hair cannot be baked from frame {first} to {last}. "
            f"Give a range of 1 to {MOST_FRAMES} frames."
        )
    return range(first, last + 1)


class HairEnvironment:
    """The colliders and wind of one spec, from their rest pose to their recording."""

    def __init__(
        self,
        playback: Playback,
        spec: HairSpec,
        frames: range,
        fitted: Sequence[Collider],
        hair_rig: bpy.types.Object | None,
    ) -> None:
        """`hair_rig` is the armature that the hair was groomed on, if any."""
        self._scene, self._spec, self._frames = playback.source, spec, frames
        objects = [find_object(self._scene, each.object) for each in spec.colliders]
        self._fields = wind_fields(self._scene)
        playback.include([*objects, *self._fields, *(each.carrier for each in fitted)])
        with playback.at_rest() as rest:
            self.colliders = list(fitted) + [
                from_object(obj, each.shape, hair_rig in set(armatures_of(obj)), rest)
                for obj, each in zip(objects, spec.colliders, strict=True)
            ]
            self.readers: list[Reader] = [carrier_reader(self.colliders), wind_reader(self._fields)]
            self._rest = self.readers[0](rest)

    def track(
        self,
        roots: Transforms,
        recorded: Sequence[Floats],
        size: float,
        velocity: Point = (0, 0, 0),
        low: bool = False,
    ) -> Track:
        """From what its `readers` recorded. `size` is the character's height, or 0.

        A skirt or a tail hangs `low`.
        """
        scene, spec, middle = self._scene, self._spec, roots.positions[:, 0].mean(1)
        colliders = track_colliders(self.colliders, self._rest, recorded[0], middle)
        return Track(
            roots,
            scene.render.fps / scene.render.fps_base,
            colliders and colliders.only(np.array([not (low and c.upper) for c in self.colliders])),
            wind_at(self._fields, recorded[1], roots.positions),
            metres_per_unit(scene),
            size,
            tuple(frame - self._frames.start for frame in spec.resets),
            spec.loop,
        ).travelling(velocity)


def loop_warnings(spec: HairSpec, roots: Transforms) -> tuple[str, ...]:
    """A cycle may travel and turn about the vertical, but not end tilted."""
    change = multiply(roots.turns[:, -1, 0], inverse(roots.turns[:, 0, 0]))
    if spec.loop and np.hypot(change[1], change[2]) > 0.02:
        return ("The loop's last frame is not the pose of its first, so the hair will jolt.",)
    return ()
