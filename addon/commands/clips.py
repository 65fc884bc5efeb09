"""`gaitsmith clips MODEL --out FILE`."""

import argparse
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...core.clips.files import files_of
from ...core.clips.reading import (
    BUILT_IN,
    CONTROLLER,
    DEFAULT_SET,
    SET_SUFFIXES,
    chosen,
    read_fps,
    read_set,
    with_speeds,
)
from ...core.clips.spec import ClipSet
from ...core.engines import ENGINES, GENERIC
from ...core.errors import InputError
from ...core.jobs.filenames import name_warnings
from ...core.jobs.job import MANNEQUIN, MODEL_SUFFIXES, OUTPUT_SUFFIXES, style_files
from ...core.jobs.paths import check_suffix, existing, output_problems
from ...core.jobs.saving import remove_partials, writing
from ...core.jobs.shots import read_style
from ...core.jobs.values import Place, Reader, choice, shown
from ...core.rig import load_mapping
from .bake import typed_path
from .console import Progress, say, tell, working
from .startup import start_blender


class _PrintSet(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *given: Any, **_: Any) -> None:
        say((BUILT_IN[given[1]] if given[1] else DEFAULT_SET).read_text(encoding="utf-8").rstrip())
        parser.exit()


def _set_path(typed: str) -> Path:
    return BUILT_IN.get(typed.casefold()) or typed_path(typed)


def declare(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    add, kinds = parser.add_argument, ", ".join(MODEL_SUFFIXES)
    add("model", metavar="MODEL", help=f"a {kinds} file, or the word {MANNEQUIN}")
    add("--out", metavar="FILE", type=typed_path, required=True, help="a .glb, .fbx or .blend file")
    add("--engine", default=GENERIC, help=f"export for one of: {', '.join(ENGINES)}")
    add("--preset", metavar="STYLE", help="a built-in style, a style file or a clip")
    add("--speed", metavar="NAME=M/S", action="append", default=[], help="such as walk=1.5,run=4")
    add("--in-place", action="store_true", help="keep the root still")
    add("--fps", help="frames a second; by default the set's")
    add("--only", metavar="CLIP", action="append", default=[], help="such as idle,walk_*")
    sets = ", ".join(BUILT_IN)
    add("--set", type=_set_path, default=DEFAULT_SET, help=f"{sets}, or a set file of your own")
    add("--print-set", action=_PrintSet, nargs=0, help="print the default set, to edit")
    add("--show-set", action=_PrintSet, choices=BUILT_IN, help="print any built-in set")
    add("--responsiveness", metavar="HOW", help="natural or responsive")
    add("--acceleration", metavar="M/S2", help="of the game's controller, for starts")
    add("--braking", metavar="M/S2", help="of the game's controller, for stops")
    add("--jump-height", metavar="METRES", help="of the game's controller")
    add("--player", action="store_true", help="also write a Godot scene or a page that plays it")
    add("--armature", metavar="NAME", help="which armature, where the model has several")
    add("--mapping", metavar="FILE", type=typed_path, help="a saved mapping of its bones")
    add("--verbose", action="store_true", help="show what Blender prints")


def run(options: argparse.Namespace) -> int:
    """Write one set and its description."""
    model, clips, names = _checked(options)
    with working(options.verbose) as progress:
        start_blender()
        warnings = _run(options, model, clips, names, progress)
    outputs = options.outputs
    remove_partials(outputs)
    warnings += tuple(name_warnings(outputs, Path.cwd()))
    tell(*(f"warning: {warning}" for warning in warnings))
    say(*(f"Wrote {path}" for path in outputs))
    return 0


def _checked(options: argparse.Namespace) -> tuple[Path | None, ClipSet, list[str]]:
    """All that can be found wrong without Blender, in one InputError."""
    place = Place(Path.cwd())

    def read(option: str, reader: Reader, value: Any) -> Any:
        return (
            None if value is None else (place.at(option) if option else place).read(reader, value)
        )

    def attempt(option: str, work: Callable[[], Any]) -> Any:
        return read(option, lambda *_: work(), True)

    own = None if options.model.casefold() == MANNEQUIN else typed_path(options.model)
    model = own and attempt("", lambda: existing(own, MODEL_SUFFIXES))
    attempt("--out", lambda: check_suffix(options.out, OUTPUT_SUFFIXES))
    options.engine = read("--engine", choice(ENGINES), options.engine)
    options.roles = options.mapping and attempt("", lambda: load_mapping(options.mapping))
    preset = read("--preset", read_style, options.preset)
    fps = read("--fps", _typed(read_fps), options.fps)
    controller = {
        key: read(
            f"--{key}".replace("_", "-"),
            reader if key == "responsiveness" else _typed(reader),
            getattr(options, key),
        )
        for key, reader in CONTROLLER.items()
    }
    speeds = [read("--speed", _speed, text) for text in _items(options.speed)]
    clips, names = attempt("", lambda: read_set(existing(options.set, SET_SUFFIXES))), []
    inputs = [model, options.set, options.mapping]
    if clips:
        names = attempt("--only", lambda: chosen(clips, _items(options.only)))
        clips = attempt("", lambda: with_speeds(clips, filter(None, speeds))) or clips
        style = replace(clips.style, preset=preset or clips.style.preset)
        root_motion = clips.root_motion and not options.in_place
        clips = replace(clips, style=style, fps=fps or clips.fps, root_motion=root_motion)
        clips = replace(clips, **{key: value for key, value in controller.items() if value})
        inputs += map(Path, style_files(style))
        player = options.engine if options.player else None
        options.outputs = attempt(
            "", lambda: files_of(options.out, clips, names or [*clips.clips], player)
        )
    outputs = getattr(options, "outputs", None) or [options.out]
    place.report(*output_problems(outputs, filter(None, inputs)))
    place.raise_problems()
    return model, clips, names


def _items(typed: list[str]) -> list[str]:
    """An option may be repeated, or hold a list. A comma before a digit is a decimal comma."""
    return [item.strip() for text in typed for item in re.split(r",(?!\d)", text) if item.strip()]


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise InputError(f"{shown(text)} is no number. Write one like 1.5, with no unit.") from None


def _typed(reader: Reader) -> Reader:
    return lambda text, place: reader(_number(text), place)


def _speed(text: str, _: Place) -> tuple[str, float]:
    name, equals, speed = text.partition("=")
    if not equals:
        raise InputError(f"{shown(text)} names no gait. Write it like walk=1.5.")
    return name.strip(), _number(speed)


def _run(
    options: argparse.Namespace,
    model: Path | None,
    clips: ClipSet,
    names: list[str],
    progress: Progress,
) -> tuple[str, ...]:
    from ...models.mannequin import add_mannequin
    from ..capture.styles import with_styles
    from ..clips.baking import solve_set, write_actions, write_description, write_export
    from ..clips.settings import in_own_style
    from ..files import linked_files, open_scene, pick_armature, save_scene
    from ..keys import assign
    from ..rigs import store_mapping

    progress("Opening the model")
    scene = open_scene(model)
    if problems := output_problems([options.out], linked_files()):
        raise InputError(*problems)
    armature = (
        pick_armature(list(scene.objects), options.armature) if model else add_mannequin(scene)
    )
    if options.roles:
        store_mapping(armature, options.roles)
    progress("Solving")
    fitting: list[str] = []
    clips = replace(clips, style=with_styles(clips.style, fitting))
    solved = solve_set(scene, armature, in_own_style(clips, armature), names)
    solved = replace(solved, warnings=(*fitting, *solved.warnings))
    with writing() as outputs:
        if options.out.suffix.casefold() != ".blend":
            return solved.warnings + write_export(
                solved, options.out, options.engine, outputs, progress, options.player
            )
        scene.render.fps, scene.render.fps_base = round(clips.fps), round(clips.fps) / clips.fps
        notes: list[str] = []
        assign(armature, write_actions(solved, progress, notes)[names[0]])
        scene.frame_start, scene.frame_end = 0, solved.clips[names[0]].frames
        scene.frame_set(0)
        save_scene(options.out, outputs)
        write_description(solved, options.out, outputs, root=solved.character[1].roles.get("root"))
    return (*solved.warnings, *notes)
