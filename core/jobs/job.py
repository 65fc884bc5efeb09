"""What a job file says, and how large it may be."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..arrays import Point
from ..crowd.spec import Crowd
from ..errors import InputError
from ..hair.spec import HairSpec
from ..shot import Shot
from ..styles.reading import CLIP_SUFFIXES as CLIP_SUFFIXES
from ..styles.reading import FILE_SUFFIXES, check_style

VERSION = 1
"""Of the job format."""
MODEL_SUFFIXES = (".blend", ".fbx", ".glb", ".gltf", ".vrm")
OUTPUT_SUFFIXES = (".blend", ".glb", ".fbx")
SCENE_SUFFIXES = (*MODEL_SUFFIXES, ".obj", ".usd", ".usda", ".usdc", ".usdz")
USD_SUFFIXES = (".usd", ".usda", ".usdc")
TAKE_SUFFIXES = (*OUTPUT_SUFFIXES, ".bvh", *USD_SUFFIXES)
"""What a job can write. A clip set has only `OUTPUT_SUFFIXES`."""
LABEL_FORMATS = ("npz", "csv", "coco", "smpl")
RENDERERS = ("workbench", "scene")
MANNEQUIN, RANDOM = "mannequin", "random"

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
    """The action goes on an NLA strip, and the user's own keys are combined over it."""
    reduce_keys: bool = False
    """Drop the keys that make no visible difference."""


@dataclass(frozen=True)
class RandomRoute:
    """A start and a goal with a way between them, drawn by the character's seed."""

    start: bool = True
    goal: bool = True
    """False keeps the character's own."""
    length: tuple[float, float] = (3.0, 10.0)
    """The least and the most metres."""
    area: tuple[Point, Point] | None = None
    """Two opposite corners; by default all that is near the character's position."""


@dataclass(frozen=True)
class FollowCamera:
    """A camera that goes with the first character."""

    azimuth: float = 35.0
    """Degrees to the left of straight in front of it, as it travels on the whole."""
    elevation: float = 10.0
    distance: float = 4.5
    """Metres."""
    lens: float = 35.0
    """Millimetres."""
    resolution: tuple[int, int] = (640, 480)


@dataclass(frozen=True)
class CharacterSpec:
    """One character of a job: its rig, its shot and how it is keyed."""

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
    height: float | None = None
    """Metres to scale it to."""
    random_route: RandomRoute | None = None


@dataclass(frozen=True)
class CrowdSpec:
    """One crowd of a job: its rigs, its area, and its entrances and exits."""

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
    seats: tuple[str, ...] = ()
    desks: tuple[str, ...] = ()
    sights: tuple[str | Point, ...] = ()
    camera: str | bool = False
    """Whose view to fill; True for the scene's."""


@dataclass(frozen=True)
class Labels:
    """Ground truth to write beside the output."""

    formats: tuple[str, ...] = LABEL_FORMATS[:2]
    camera: str | None = None
    """The camera whose pixels are given; by default the scene's, if it has one."""
    visibility: bool = True
    """With a camera, find each person's box and which joints are hidden."""
    images: str | None = None
    """What renders the frames."""
    every: int = 1
    """Frames from one image to the next."""
    overlay: bool = False

    @property
    def needs_sight(self) -> bool:
        return self.overlay or "coco" in self.formats


@dataclass(frozen=True)
class SweepRange:
    """Values from `low` to `high`, both included."""

    low: float
    high: float
    steps: int | None = None
    """How many, evenly spaced. None draws one at random for each take."""


@dataclass(frozen=True)
class SweepChoice:
    """Values of which each take draws one."""

    values: tuple[Any, ...]


@dataclass(frozen=True)
class Job:
    """A parsed job file. Paths are absolute."""

    output: Path
    characters: tuple[CharacterSpec, ...] = ()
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
    sweep: Mapping[str, SweepRange | SweepChoice | tuple[Any, ...]] = field(default_factory=dict)
    """What a batch varies."""
    crowds: tuple[CrowdSpec, ...] = ()
    doors: tuple[str, ...] = ()
    """Objects to mark as doors, which routes then lead through."""
    camera: FollowCamera | None = None

    @property
    def head_count(self) -> int:
        """Its characters and the people of its crowds."""
        return len(self.characters) + sum(one.crowd.count for one in self.crowds)

    def inputs(self) -> list[Path]:
        """The files that the job names and reads."""
        paths = [self.scene, *self.swept("scene")]
        paths += [model for model in self.swept("model") if model != MANNEQUIN]
        for spec in self.characters:
            paths += [spec.model, spec.mapping, *map(Path, style_files(spec.shot))]
            paths += map(Path, clip_files(spec.shot))
        presets = list(self.swept("preset"))
        for crowd_spec in self.crowds:
            paths += crowd_spec.models
            clips = crowd_spec.crowd.talk_clip, crowd_spec.crowd.phone_clip
            paths += [Path(clip) for clip in clips if clip and is_clip_file(clip)]
            presets += crowd_spec.crowd.presets
        paths += [path for name in presets for path in _files_of(name)]
        paths += [Path(it.preset) for it in self.hair if it.preset and is_style_file(it.preset)]
        return list(dict.fromkeys(path for path in paths if path))

    def swept(self, name: str) -> tuple[Any, ...]:
        """The values that the sweep lists for a key."""
        axis = self.sweep.get(name, ())
        return axis if isinstance(axis, tuple) else getattr(axis, "values", ())


def is_style_file(preset: str) -> bool:
    """Whether a preset is a path, of a style or a clip."""
    return preset.casefold().endswith(FILE_SUFFIXES + CLIP_SUFFIXES)


def is_clip_file(clip: str) -> bool:
    """Whether a clip is a path and not the name of an action."""
    return clip.casefold().endswith(CLIP_SUFFIXES)


def clip_files(shot: Shot) -> list[str]:
    """The paths of the clips that a shot plays."""
    clips = (getattr(beat, "clip", "") for beat in shot.beats)
    return [clip for clip in clips if is_clip_file(clip)]


def style_files(shot: Shot) -> list[str]:
    """The paths of the style files and clips that a shot uses."""
    presets = [shot.preset, *(getattr(beat, "preset", None) for beat in shot.beats)]
    return [str(path) for preset in presets if preset for path in _files_of(preset)]


def _files_of(style: str) -> list[Path]:
    """With those that it blends. What is wrong with it is reported where it is read."""
    try:
        return check_style(style)
    except InputError:
        return [Path(style)] if is_style_file(style) else []


def size_problems(frames: float, characters: int) -> list[str]:
    """Why a bake of this size is refused, if it is."""
    if frames > MOST_FRAMES:
        cause = f"The shot lasts {frames:,.0f} frames or more, and the limit is {MOST_FRAMES:,}."
        return [f"{cause} Shorten it, lower fps, or split it into several jobs."]
    if frames * characters > MOST_CHARACTER_FRAMES:
        cause = f"{characters:,} characters for {frames:,.0f} frames is over the limit"
        return [f"{cause} of {MOST_CHARACTER_FRAMES:,} character-frames. Split the job."]
    return []
