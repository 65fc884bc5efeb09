"""Render the pictures in docs/images: `make pictures`, or `make pictures ARGS="hero walk"`."""

import argparse
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import bpy
import numpy as np
from mathutils import Euler, Matrix, Quaternion, Vector
from PIL import Image

import demo
import gaitsmith
from checkout import ROOT, leave
from gaitsmith.addon.baking import bake_character
from gaitsmith.addon.crowd.example import add_lobby_crowd
from gaitsmith.addon.crowd.populating import populate
from gaitsmith.addon.crowd.settings import add_crowd
from gaitsmith.addon.preview.framing import shine
from gaitsmith.addon.preview.preview_scene import set_look
from gaitsmith.addon.rigs.reading import measure_rig
from gaitsmith.core import beats
from gaitsmith.core.result import Motion
from gaitsmith.core.shot import Shot
from gaitsmith.core.styles import DEFAULT, style_names
from gaitsmith.models import sets
from gaitsmith.models.atrium import add_atrium
from gaitsmith.models.mannequin import add_mannequin

FPS = 60
WIDTH = 1200
BLINK = 60
"""Milliseconds for which the GIF shows each picture."""
CUTS = (("Hall", 145), ("Wide", 260), ("Table", 520), ("Wide", 10_000))
"""The cameras of the scene for two, each with the frame until which it is used."""
Span = Callable[[Motion], tuple[float, float]]
"""The first and last second to show."""


@dataclass(frozen=True)
class Sheet:
    """Several moments of one shot, side by side in one picture."""

    shot: Shot
    span: Span
    around: float = -90
    """Degrees about the figure; -90 is its right side."""
    spacing: float | None = 1.05
    """Metres between the figures; None leaves each where it really was."""
    count: int = 8
    prop: Callable[[bpy.types.Scene], bpy.types.Object] | None = None
    prepare: Callable[[bpy.types.Object], None] | None = None
    """Is given the armature before the bake."""


def stride(motion: Motion) -> tuple[float, float]:
    steps = [event.time for event in motion.events if event.kind == "footstep"]
    return steps[len(steps) // 2 - 1], steps[len(steps) // 2 + 1]


def between(first: str, last: str, margin: float) -> Span:
    """From some seconds before one kind of event until as long after another."""

    def span(motion: Motion) -> tuple[float, float]:
        times = {event.kind: event.time for event in motion.events}
        return times[first] - margin, times[last] + margin

    return span


def during(beat: int, start: float = 0.0, end: float = 1.0) -> Span:
    """Between two shares of one beat."""
    return lambda motion: tuple(
        (np.interp((start, end), (0, 1), motion.beat_frames[beat]) - motion.frames[0]) / FPS
    )


def pillar(scene: bpy.types.Scene) -> bpy.types.Object:
    return sets.add_boxes(scene, "Pillar", [((-0.35, -0.68, 0), (0.1, -0.55, 1.7))])


def chair(scene: bpy.types.Scene) -> bpy.types.Object:
    seat, back = ((-0.23, 1, 0), (0.23, 1.44, 0.45)), ((-0.23, 1.41, 0.45), (0.23, 1.44, 0.88))
    return sets.add_boxes(scene, "Chair", [seat, back])


def key_wave(armature: bpy.types.Object) -> None:
    """An action called Wave, of the right arm alone, as an animator would key it."""
    upper, lower = (
        armature.pose.bones[measure_rig(armature)[0].roles[f"{role}.R"]]
        for role in ("upper_arm", "forearm")
    )
    for index, frame in enumerate(range(1, 182, 18)):
        for bone, degrees in ((upper, 50), (lower, 80 + 25 * (-1) ** index)):
            axis = bone.bone.matrix_local.to_3x3().inverted() @ Vector((0, 1, 0))
            bone.rotation_quaternion = Quaternion(axis, np.radians(degrees))
            bone.keyframe_insert("rotation_quaternion", frame=frame)
    armature.animation_data.action.name = "Wave"
    armature.animation_data.action = None


def sheets() -> dict[str, Sheet]:
    rest, walk = beats.Wait(0.5), beats.MoveTo((0, -8, 0))
    touch = beats.Touch(at=(-0.15, -0.55, 1.35), seconds=0.4)
    return {
        "walk": Sheet(Shot([walk]), stride),
        "run": Sheet(Shot([beats.MoveTo((0, -20, 0), run=True)]), stride, spacing=1.2, count=7),
        "about-turn": Sheet(Shot([rest, beats.MoveTo((0, 4, 0))]), during(1, 0, 0.4)),
        "crouch": Sheet(Shot([rest, beats.Crouch(), beats.MoveTo((0, -1.5, 0))]), crouching),
        "jump": Sheet(
            Shot(
                [
                    beats.MoveTo((0, -8, 0), run=True),
                    beats.Jump(),
                    beats.MoveTo((0, -18, 0), run=True),
                ]
            ),
            between("liftoff", "land", 0.45),
            spacing=1.2,
        ),
        "touch": Sheet(
            Shot([rest, touch, rest]), between("touch", "release", 0.6), -112, 1.4, 6, pillar
        ),
        "sideways": Sheet(Shot([beats.MoveTo((3, 0, 0), facing=0, speed=0.5)]), stride, around=0),
        "stairs": Sheet(
            Shot([beats.MoveTo((0, -7, 1.02))]),
            during(0, 0.08, 0.92),
            spacing=None,
            prop=lambda scene: sets.add_stairs(scene, (0, -2.8, 0), landing=3.5),
        ),
        "sit": Sheet(
            Shot([beats.Sit("Chair"), rest]),
            between("sit", "sit", 1.1),
            spacing=1.2,
            count=7,
            prop=chair,
        ),
        "tutorial-style": Sheet(
            Shot([beats.MoveTo((0, -7, 1.02))], preset="march"),
            during(0, 0.08, 0.92),
            spacing=None,
            prop=lambda scene: sets.add_stairs(scene, (0, -2.8, 0), landing=3.5),
        ),
        "tutorial-wave": Sheet(
            Shot([beats.Play("Wave", mask="right_arm", moving=True), walk]),
            lambda _: (0.0, 2.1),
            around=-25,
            prepare=key_wave,
        ),
        **{f"style-{name}": Sheet(Shot([walk], preset=name), stride) for name in style_names()},
    }


def crouching(motion: Motion) -> tuple[float, float]:
    return during(1)(motion)[0], during(2, 0, 0.7)(motion)[1]


def light(scene: bpy.types.Scene, size: tuple[int, int]) -> None:
    # Twice the size and then halved: far cheaper without a GPU than Workbench's own smoothing.
    set_look(scene, (2 * size[0], 2 * size[1]))
    scene.display.render_aa = "OFF"
    scene.render.image_settings.compression = 0
    scene.camera.data.clip_end = 1000


def look(scene: bpy.types.Scene, at: Vector, turn: Euler, distance: float, width: float) -> None:
    """Point the camera so that it takes in `width` metres at `at`."""
    camera = scene.camera
    shine(scene, turn.z)
    camera.rotation_euler = turn
    camera.location = at + turn.to_matrix() @ Vector((0, 0, distance))
    camera.data.lens = camera.data.sensor_width * distance / width


def render(scene: bpy.types.Scene) -> Image.Image:
    with tempfile.TemporaryDirectory() as folder:
        scene.render.filepath = str(Path(folder) / "frame.png")
        bpy.ops.render.render(write_still=True)
        with Image.open(scene.render.filepath) as image:
            return image.convert("RGB").reduce(2)


def freeze(scene: bpy.types.Scene, thing: bpy.types.Object, shift: Vector) -> None:
    """Leave a copy of an object as it is on this frame."""
    posed = thing.evaluated_get(bpy.context.evaluated_depsgraph_get())
    copy = bpy.data.objects.new("Moment", bpy.data.meshes.new_from_object(posed))
    copy.matrix_world = Matrix.Translation(shift) @ posed.matrix_world
    scene.collection.objects.link(copy)


def draw_sheet(sheet: Sheet, path: Path) -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    scene.render.fps = FPS
    sets.add_floor(scene, 60)
    armature = add_mannequin(scene)
    props = [sheet.prop(scene)] if sheet.prop else []
    if sheet.prepare:
        sheet.prepare(armature)
    motion = bake_character(scene, armature, sheet.shot).motion
    rows = (np.linspace(*sheet.span(motion), sheet.count) * FPS).round().astype(int)
    if sheet.spacing is None:
        gone = np.linalg.norm(motion.pose.root - motion.pose.root[0], axis=1)
        rows = np.abs(gone[:, None] - np.linspace(*gone[rows[[0, -1]]], sheet.count)).argmin(0)
    turn = Euler(np.radians((81, 0, sheet.around)))
    right = np.array(turn.to_matrix())[:, 0]
    roots = places = motion.pose.root[rows] * (1, 1, 0)
    if sheet.spacing:
        places = np.outer(np.arange(sheet.count) * sheet.spacing, right)
    for row, shift in zip(rows, places - roots, strict=True):
        scene.frame_set(int(motion.frames[row]))
        for thing in [*armature.children, *(props if sheet.spacing else [])]:
            freeze(scene, thing, Vector(shift))
            thing.hide_render = True
    width = max(8.8, np.ptp(places @ right) + 1.6)
    top = max(1.83, motion.pose.positions()["head"][rows, 2].max() + 0.2)
    light(scene, (WIDTH, round(WIDTH * (top + 0.55) / width)))
    look(scene, Vector((places[0] + places[-1]) / 2 + (0, 0, top / 2 - 0.04)), turn, 20, width)
    render(scene).quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=2).save(path, optimize=True)


def draw_icons(folder: Path) -> None:
    """Each style in mid-stride, for the sidebar."""
    folder.mkdir(exist_ok=True)
    for name in (DEFAULT, *style_names()):
        bpy.ops.wm.read_factory_settings(use_empty=True)
        scene = bpy.context.scene
        sets.add_floor(scene, 60)
        shot = Shot([beats.MoveTo((0, -8, 0))], preset=name)
        motion = bake_character(scene, add_mannequin(scene), shot).motion
        row = round(np.interp(0.4, (0, 1), stride(motion)) * scene.render.fps)
        scene.frame_set(int(motion.frames[row]))
        light(scene, (128, 128))
        at = Vector(motion.pose.root[row]) + Vector((0, 0, 0.92))
        look(scene, at, Euler(np.radians((84, 0, -62))), 10, 2.05)
        render(scene).quantize(96).save(folder / f"{name}.png", optimize=True)


def draw_hero(path: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        job = demo.write_demo(Path(folder), hair=True)
        if demo.bake(job):
            raise RuntimeError("The demo did not bake.")
        bpy.ops.wm.open_mainfile(filepath=str(job.with_suffix(".blend")))
        save_gif(film(bpy.context.scene, bpy.data.objects["Mannequin"]), path, BLINK)


def draw_room(path: Path) -> None:
    """The scene for two, cut between its cameras."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    gaitsmith.register()
    bpy.ops.gaitsmith.add_room_scene()
    scene, pictures = bpy.context.scene, []
    light(scene, (480, 270))
    for frame in range(1, scene.frame_end, 3):
        name = next(name for name, until in CUTS if frame < until)
        scene.camera = scene.objects[f"{name} Camera"]
        shine(scene, scene.camera.rotation_euler.z)
        scene.frame_set(frame)
        pictures.append(render(scene))
    save_gif(pictures, path, 3000 // scene.render.fps)


def save_gif(pictures: list[Image.Image], path: Path, milliseconds: int) -> None:
    # One palette and no dithering: both would otherwise flicker, and double the size.
    sample = Image.fromarray(np.vstack(pictures[::8]))
    palette = sample.quantize(64, Image.Quantize.MAXCOVERAGE, kmeans=4)
    first, *rest = (p.quantize(palette=palette, dither=Image.Dither.NONE) for p in pictures)
    first.save(
        path, save_all=True, append_images=rest, duration=milliseconds, loop=0, optimize=True
    )


def film(scene: bpy.types.Scene, armature: bpy.types.Object) -> list[Image.Image]:
    """A picture every `BLINK`, from a camera that glides along with the figure."""
    frames = np.arange(scene.frame_start, scene.frame_end, scene.render.fps * BLINK / 1000)
    hips = []
    for frame in frames:
        scene.frame_set(int(frame), subframe=frame % 1)
        hips.append(armature.matrix_world @ armature.pose.bones[0].head)
    window = np.hanning(21) / np.hanning(21).sum()
    padded = np.pad(hips, ((10, 10), (0, 0)), "edge")
    path = np.transpose([np.convolve(axis, window, "valid") for axis in padded.T])
    light(scene, (600, 280))
    pictures = []
    for frame, at in zip(frames, path, strict=True):
        scene.frame_set(int(frame), subframe=frame % 1)
        look(scene, Vector(at) + Vector((0, -0.4, -0.08)), Euler(np.radians((80, 0, -97))), 8, 5.4)
        pictures.append(render(scene))
    return pictures


def draw_crowd(path: Path) -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    gaitsmith.register()
    scene = bpy.context.scene
    scene.frame_end = 48
    add_atrium(scene)
    model, settings = add_mannequin(scene), add_crowd(scene)
    settings.characters.add().object, settings.count = model, 100
    populate(scene, settings)
    model.children[0].hide_render = True
    scene.frame_set(24)
    camera = scene.camera
    light(scene, (WIDTH, 640))
    scene.camera, shading = camera, scene.display.shading
    shading.show_shadows, shading.show_object_outline = False, True
    render(scene).save(path, quality=88)


def draw_lobby(path: Path) -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    gaitsmith.register()
    scene = bpy.context.scene
    populate(scene, add_lobby_crowd(scene))
    camera, pictures = scene.camera, []
    light(scene, (720, 380))
    scene.camera, shading = camera, scene.display.shading
    shading.show_shadows, shading.show_object_outline = False, True
    for frame in range(120, 456, 3):
        scene.frame_set(frame)
        pictures.append(render(scene))
    save_gif(pictures, path, 3000 // scene.render.fps)


def main() -> None:
    drawers: dict[str, Callable[[Path], None]] = {
        **{f"{name}.png": partial(draw_sheet, sheet) for name, sheet in sheets().items()},
        "icons": lambda _: draw_icons(ROOT / "presets" / "styles" / "pictures"),
        "crowd.webp": draw_crowd,
        "lobby.gif": draw_lobby,
        "hero.gif": draw_hero,
        "scene-for-two.gif": draw_room,
    }
    files = {Path(file).stem: file for file in drawers}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"from: {', '.join(files)}")
    parser.add_argument("--out", type=Path, default=ROOT / "docs" / "images")
    options = parser.parse_args()
    if unknown := set(options.names) - set(files):
        parser.error(f"no {', '.join(sorted(unknown))}; choose from {', '.join(files)}")
    options.out.mkdir(parents=True, exist_ok=True)
    for name in options.names or files:
        drawers[files[name]](options.out / files[name])


if __name__ == "__main__":
    main()
    leave(0)
