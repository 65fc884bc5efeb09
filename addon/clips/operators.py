# mypy: disable-error-code="valid-type"
"""The buttons of the Game Clips panel."""

from collections.abc import Iterator
from contextlib import contextmanager

import bpy
from bpy.props import EnumProperty, StringProperty
from bpy_extras.io_utils import ExportHelper

from ...core.clips.files import files_of
from ...core.clips.reading import chosen
from ...core.jobs.saving import replacing, writing
from .. import keys
from ..ui.operators.base import OnArmature, armature_in
from ..ui.operators.outputs import CLIP_SET, saving, typed_path
from ..ui.translations import rpt_
from .baking import Progress, solve_set, write_actions, write_export
from .settings import at_scene_rate, built_in, check_version, described, settings_of


@contextmanager
def _cursor(context: bpy.types.Context) -> Iterator[Progress]:
    manager = context.window_manager
    manager.progress_begin(0, 1)
    try:
        yield lambda _doing, done, total: manager.progress_update(done / total if total else 1)
    finally:
        manager.progress_end()


class GAITSMITH_OT_clips_make(OnArmature, bpy.types.Operator):
    """Make clips as actions, in place of those made before. One clip alone also starts playing"""

    bl_idname = "gaitsmith.clips_make"
    bl_label = "Make All Actions"

    clip: StringProperty(
        name="Clip", description="The one clip to make; empty for all", options={"SKIP_SAVE"}
    )

    def run(self, context: bpy.types.Context) -> None:
        scene, armature = context.scene, armature_in(context)
        clips = at_scene_rate(described(armature), scene)
        solved = solve_set(scene, armature, clips, chosen(clips, [self.clip] if self.clip else []))
        notes: list[str] = []
        with _cursor(context) as progress:
            actions = list(write_actions(solved, progress, notes).values())
        if self.clip and len(actions) == 1:
            notes += keys.assign(armature, actions[0])
        self.warn((*solved.warnings, *notes))
        self.report({"INFO"}, rpt_("Actions made: {count}").format(count=len(actions)))


class GAITSMITH_OT_clips_export(OnArmature, ExportHelper, bpy.types.Operator):
    """Save the character with every clip of the set for a game, and a JSON description beside it"""

    bl_idname = "gaitsmith.clips_export"
    bl_label = "Export Clips"
    bl_options: set[str] = set()

    filter_glob: StringProperty(default="*.glb;*.fbx", options={"HIDDEN"})
    format: EnumProperty(
        name="Format", items=[(".glb", "glTF", ""), (".fbx", "FBX", "")], options={"HIDDEN"}
    )

    @property
    def filename_ext(self) -> str:
        return str(self.format)

    def run(self, context: bpy.types.Context) -> None:
        armature = armature_in(context)
        path, clips = typed_path(self.filepath, (".glb", ".fbx"), self.format), described(armature)
        engine = armature.gaitsmith_clips.engine
        player = armature.gaitsmith_clips.player and path.suffix.casefold() == ".glb"
        files = files_of(path, clips, list(clips.clips), engine if player else None)
        with saving(files), _cursor(context) as progress:
            solved = solve_set(context.scene, armature, clips, None)
            with writing() as outputs:
                warnings = write_export(solved, path, engine, outputs, progress, player)
        self.warn((*solved.warnings, *warnings))
        self.report({"INFO"}, rpt_("Saved {path}").format(path=path))


class GAITSMITH_OT_clips_copy_set(OnArmature, ExportHelper, bpy.types.Operator):
    """Save a copy of the built-in clip set to edit, and use it for this character"""

    bl_idname = "gaitsmith.clips_copy_set"
    bl_label = "Copy Built-in Set"

    filename_ext = ".toml"
    filter_glob: StringProperty(default="*.toml", options={"HIDDEN"})

    def run(self, context: bpy.types.Context) -> None:
        path = typed_path(self.filepath, (".toml",), ".toml")
        armature = armature_in(context)
        check_version(armature)
        with saving([path], CLIP_SET), replacing(path) as temporary:
            temporary.write_bytes(built_in(armature).read_bytes())
        settings_of(armature).set_file = str(path)


CLASSES = (GAITSMITH_OT_clips_make, GAITSMITH_OT_clips_export, GAITSMITH_OT_clips_copy_set)
