"""What a job file says, and how large it may be."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..arrays import Point
from ..crowd.spec import Crowd
from ..hair.spec import HairSpec
from ..shot import Shot

VERSION = 1
"""Of the job format."""
MODEL_SUFFIXES = (".blend", ".fbx", ".glb", ".gltf", ".vrm")
OUTPUT_SUFFIXES = (".blend", ".glb", ".fbx")
LABEL_FORMATS = ("npz", "csv")

MOST_CHARACTERS = 1000
MOST_CROWDS = 100
MOST_BEATS = 20_000
"""For one character."""
MOST_FRAMES = 100_000
MOST_CHARACTER_FRAMES = 1_000_000
"""Characters times frames: Blender holds about 15 kB of keys for each."""
MOST_TAKES = 100_000
MOST_SEED = 2**31 - 1


@dataclass(frozen=True)
class Keying:
    """How a motion is written into Blender."""

    markers: bool = False
    """Events become the action's pose markers."""
    nla: bool = False
    """The action goes on an NLA strip, under the keys that polish it."""
    reduce_keys: bool = False
    """Drop the keys that make no visible difference."""


@dataclass(frozen=True)
class Part:
    """One character of a job: who plays it, and what it does."""

    shot: Shot = field(default_factory=Shot)
    armature: str | None = None
    """In the scene or, with `model`, in that file. With neither it is the mannequin."""
    model: Path | None = None
    name: str | None = None
    """A name for the armature that `model` or the mannequin adds."""
    has_position: bool = True
    """False starts it where the model stands, whatever the shot says."""
    has_heading: bool = True
    roles: Mapping[str, str] = field(default_factory=dict)
    """Bone names by role, over those of `mapping` and those found."""
    mapping: Path | None = None
    legs: str | None = None
    keying: Keying = Keying()


@dataclass(frozen=True)
class Extras:
    """One crowd of a job: who plays it, and where."""

    crowd: Crowd = field(default_factory=Crowd)
    name: str | None = None
    armatures: tuple[str, ...] = ()
    models: tuple[Path, ...] = ()
    """With neither these nor armatures, it is a crowd of mannequins."""
    area: str | tuple[Point, ...] | None = None
    """An object, or two opposite corners."""
    entrances: tuple[str | Point, ...] = ()
    exits: tuple[str | Point, ...] = ()
    give_way: bool = True
    """To the job's characters and to other crowds."""
    reroll: tuple[int, ...] = ()
    """People to plan again, in this order, once everyone is planned."""
    leave_out: tuple[int, ...] = ()
    """People who are planned, so that the others stay as they are, but are not made."""


@dataclass(frozen=True)
class Labels:
    """Ground truth to write beside the output."""

    formats: tuple[str, ...] = LABEL_FORMATS
    camera: str | None = None
    """The camera whose pixels are given; by default the scene's, if it has one."""


@dataclass(frozen=True)
class Span:
    """Values from `low` to `high`, both included."""

    low: float
    high: float
    steps: int | None = None
    """How many, evenly spaced. None draws one at random for each take."""


@dataclass(frozen=True)
class Job:
    """Paths are absolute."""

    output: Path
    characters: tuple[Part, ...] = ()
    scene: Path | None = None
    ground: tuple[str, ...] | None = None
    fps: float | None = None
    """By default the scene's."""
    frames: tuple[int, int] | None = None
    """By default from 1 until everyone has finished."""
    hair: tuple[HairSpec, ...] = ()
    labels: Labels | None = None
    engine: str | None = None
    """The game engine that a .glb or .fbx output is for."""
    sweep: Mapping[str, Span | tuple[Any, ...]] = field(default_factory=dict)
    """What a batch varies: `seed`, `preset`, parameters and controls."""
    crowds: tuple[Extras, ...] = ()

    @property
    def head_count(self) -> int:
        """Its characters and the people of its crowds."""
        return len(self.characters) + sum(extras.crowd.count for extras in self.crowds)

    def inputs(self) -> list[Path]:
        """The files that the job names and reads."""
        paths = [self.scene]
        for part in self.characters:
            paths += [part.model, part.mapping, *map(Path, style_files(part.shot))]
        presets = [*self.swept_styles(), *(spec.preset for spec in self.hair)]
        for extras in self.crowds:
            paths += extras.models
            presets += extras.crowd.presets
        paths += [Path(name) for name in presets if name and is_style_file(name)]
        return list(dict.fromkeys(path for path in paths if path))

    def swept_styles(self) -> tuple[str, ...]:
        """The presets that the sweep goes through."""
        styles = self.sweep.get("preset", ())
        return () if isinstance(styles, Span) else styles


def is_style_file(preset: str) -> bool:
    """Whether a preset is a path and not the name of a built-in style."""
    return preset.casefold().endswith((".toml", ".json"))


def style_files(shot: Shot) -> list[str]:
    """The paths of the style files that a shot uses."""
    presets = [shot.preset, *(getattr(beat, "preset", None) for beat in shot.beats)]
    return [preset for preset in presets if preset and is_style_file(preset)]


def size_problems(frames: float, characters: int) -> list[str]:
    """Why a bake of this size is refused, if it is."""
    if frames > MOST_FRAMES:
        cause = f"The shot lasts {frames:,.0f} frames or more, and the limit is {MOST_FRAMES:,}."
        return [f"{cause} Shorten it, lower fps, or split it into several jobs."]
    if frames * characters > MOST_CHARACTER_FRAMES:
        cause = f"{characters:,} characters for {frames:,.0f} frames is over the limit"
        return [f"{cause} of {MOST_CHARACTER_FRAMES:,} character-frames. Split the job."]
    return []
