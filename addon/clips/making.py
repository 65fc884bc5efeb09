"""Makes a set for an armature, as actions or as a file: the one way for sidebar and command."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import bpy

from ...core.arrays import Floats
from ...core.clips.clip import Clip
from ...core.clips.description import describe, description_path
from ...core.clips.making import make_clips
from ...core.clips.spec import ClipSet
from ...core.engines import GENERIC
from ...core.jobs.saving import Outputs
from ...core.rig import Rig
from ...models.units import metres_per_unit
from ..baking import check_writable
from ..export import export_clips
from ..rigs import read_rig
from .actions import write_clip
from .posing import Poser

Progress = Callable[[str, int, int], None]


@dataclass(frozen=True, eq=False)
class Solved:
    """The clips of a set for one armature. Nothing in Blender has changed yet."""

    scene: bpy.types.Scene
    character: tuple[bpy.types.Object, Rig]
    spec: ClipSet
    clips: dict[str, Clip]
    warnings: tuple[str, ...]


def solve_set(
    scene: bpy.types.Scene, armature: bpy.types.Object, spec: ClipSet, names: Sequence[str] | None
) -> Solved:
    """The named clips, or all."""
    rig = read_rig(armature)
    clips, warnings = make_clips(rig.body, spec, names, metres_per_unit(scene))
    return Solved(scene, (armature, rig), spec, clips, (*rig.warnings, *warnings))


def write_actions(solved: Solved, progress: Progress) -> dict[str, bpy.types.Action]:
    """An action for each clip. None of them is assigned."""
    armature, channels = solved.character[0], {}
    check_writable(armature)
    with ExitStack() as cleanup:
        poser = Poser(solved.scene, solved.character, solved.spec.fps, cleanup)
        for done, (name, clip) in enumerate(solved.clips.items()):
            progress("Posing", done, len(solved.clips))
            channels[name] = poser.channels(clip, solved.spec.root_motion)
    return {n: write_clip(armature, n, clip, channels[n]) for n, clip in solved.clips.items()}


def write_export(
    solved: Solved, path: Path, engine: str, outputs: Outputs, progress: Progress
) -> tuple[str, ...]:
    """A .glb or .fbx file and its description. Returns the export's own warnings."""
    spec, names = solved.spec, list(solved.clips)
    with ExitStack() as cleanup:
        poser = Poser(solved.scene, solved.character, spec.fps, cleanup)

        def posed(name: str) -> Floats:
            progress("Posing", names.index(name), len(names))
            bones = poser.bones(solved.clips[name])
            progress("Writing the file", 0, 0)
            return bones

        root, warnings = export_clips(
            outputs.named(path), solved.scene, solved.character, solved.clips, posed,
            engine=engine, fps=spec.fps, root_motion=spec.root_motion,
        )  # fmt: skip
    write_description(solved, path, outputs, engine, root)
    return warnings


def write_description(
    solved: Solved, path: Path, outputs: Outputs, engine: str = GENERIC, root: str | None = None
) -> None:
    """Beside the set's file."""
    metres = metres_per_unit(solved.scene)
    text = describe(solved.spec, solved.clips, metres, engine, root)
    outputs.beside(description_path(path)).write_text(text, encoding="utf-8")
