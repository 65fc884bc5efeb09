"""Bakes a clip set for an armature, to actions or a file. The sidebar and the command use it."""

import json
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...core.arrays import Floats
from ...core.clips.clip import Clip
from ...core.clips.description import database_path, describe, description_path
from ...core.clips.generation import make_clips
from ...core.clips.matching import database
from ...core.clips.players import player_files
from ...core.clips.spec import ClipSet
from ...core.engines import GENERIC
from ...core.jobs.saving import Outputs
from ...core.rig import Rig
from ...models.units import metres_per_unit
from ..baking import check_writable
from ..capture.styles import with_styles
from ..export import export_clips
from ..rigs import read_rig
from ..ui.translations import rpt_
from ..verify.deformation import checked_rig
from .actions import edited_clips, write_clip
from .evaluation import ClipEvaluator

Progress = Callable[[str, int, int], None]


@dataclass(frozen=True, eq=False)
class SolvedClips:
    """The clips of a set for one armature. Nothing in Blender has changed yet."""

    scene: bpy.types.Scene
    character: tuple[bpy.types.Object, Rig]
    spec: ClipSet
    clips: dict[str, Clip]
    warnings: tuple[str, ...]


def solve_set(
    scene: bpy.types.Scene, armature: bpy.types.Object, spec: ClipSet, names: Sequence[str] | None
) -> SolvedClips:
    """The named clips, or all."""
    rig = checked_rig(armature, read_rig(armature), again=True)
    spec = replace(spec, style=with_styles(spec.style))
    clips, warnings = make_clips(rig.body, spec, names, metres_per_unit(scene))
    return SolvedClips(scene, (armature, rig), spec, clips, (*rig.warnings, *warnings))


def write_actions(
    solved: SolvedClips, progress: Progress, notes: list[str] | None = None
) -> dict[str, bpy.types.Action]:
    """An action for each clip, not assigned. `notes` gets where displaced user keys are kept."""
    armature, channels = solved.character[0], {}
    check_writable(armature)
    with ExitStack() as cleanup:
        evaluator = ClipEvaluator(
            solved.scene, solved.character, solved.clips, solved.spec.fps, cleanup
        )
        for done, name in enumerate(solved.clips):
            progress("Posing", done, len(solved.clips))
            channels[name] = evaluator.channels(name, solved.spec.root_motion)
    notes = [] if notes is None else notes
    # Blender repeats curves one by one, so a cycle cannot set off in a new direction.
    turning = {n for n, clip in solved.clips.items() if clip.turns_on and solved.spec.root_motion}
    return {
        n: write_clip(armature, n, clip, channels[n], notes, clip.loop and n not in turning)
        for n, clip in solved.clips.items()
    }


def write_export(
    solved: SolvedClips,
    path: Path,
    engine: str,
    outputs: Outputs,
    progress: Progress,
    player: bool = False,
) -> tuple[str, ...]:
    """A .glb or .fbx file and its description. Returns the export's own warnings."""
    spec, names = solved.spec, list(solved.clips)
    with ExitStack() as cleanup:
        evaluator = ClipEvaluator(solved.scene, solved.character, solved.clips, spec.fps, cleanup)

        def posed(name: str) -> Floats:
            progress("Posing", names.index(name), len(names))
            bones = evaluator.bones(name)
            progress("Writing the file", 0, 0)
            return bones

        root, warnings = export_clips(
            outputs.named(path), solved.scene, solved.character, solved.clips, posed,
            engine=engine, fps=spec.fps, root_motion=spec.root_motion,
        )  # fmt: skip
    description = write_description(solved, path, outputs, engine, root)
    if player:
        files = player_files(path, outputs.named(path).read_bytes(), description)
        for file, code in files.items():
            outputs.beside(file).write_text(code, "utf-8", newline="\n")
    text = rpt_("The file has the clips as solved, without your edits to the action '{name}'.")
    return (*warnings, *(text.format(name=name) for name in edited_clips(solved.character[0])))


def write_description(
    solved: SolvedClips,
    path: Path,
    outputs: Outputs,
    engine: str = GENERIC,
    root: str | None = None,
) -> dict[str, Any]:
    """Beside the set's file, with the features of any takes for motion matching."""
    spec, metres = solved.spec, metres_per_unit(solved.scene)
    description = describe(spec, solved.clips, metres, engine, root)
    text = json.dumps(description, indent=1, ensure_ascii=False)
    outputs.beside(description_path(path)).write_text(f"{text}\n", "utf-8", newline="\n")
    if takes := {name: solved.clips[name] for name in spec.takes(solved.clips)}:
        with outputs.beside(database_path(path)).open("wb") as file:
            np.savez_compressed(file, **database(takes, spec.fps, metres))
    return description
