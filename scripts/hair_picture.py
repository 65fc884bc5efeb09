"""Render docs/images/hair.gif: `python scripts/checkout.py python scripts/hair_picture.py`."""

import argparse
from pathlib import Path

import bpy
import numpy as np
from mathutils import Euler, Vector
from PIL import Image

from checkout import ROOT, leave
from gaitsmith.addon.baking import bake_character
from gaitsmith.addon.hair import bake_job_hair
from gaitsmith.core import beats
from gaitsmith.core.hair.spec import HairSpec
from gaitsmith.core.shot import Shot
from gaitsmith.models.groom import add_groom
from gaitsmith.models.mannequin import add_mannequin
from gaitsmith.models.sets import add_floor
from pictures import light, look, render

FPS = 25
SHOT = Shot(
    [
        beats.MoveTo((0, -6, 0), run=True),
        beats.Jump(),
        beats.MoveTo((0, -12, 0), run=True),
        beats.Wait(0.6),
    ]
)


def film(step: int) -> list[Image.Image]:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    scene.render.fps = FPS
    add_floor(scene, 60)
    armature = add_mannequin(scene)
    groom = add_groom(armature, strands=2400)
    motion = bake_character(scene, armature, SHOT).motion
    scene.frame_end = int(motion.frames[-1])
    bake_job_hair(scene, HairSpec(groom.name, preset="long_straight", options={"keep_groom": 0.4}))
    light(scene, (440, 330))
    scene.render.hair_subdiv = 1
    pictures = []
    for frame, root in list(zip(motion.frames, motion.pose.root, strict=True))[::step]:
        scene.frame_set(int(frame))
        look(scene, Vector((0, root[1] + 0.1, 1.15)), Euler(np.radians((84, 0, -100))), 7, 3.3)
        pictures.append(render(scene))
    return pictures


def draw_hair(path: Path, step: int = 1) -> None:
    pictures = film(step)
    # One palette and no dithering: both would otherwise flicker, and double the size.
    sample = Image.fromarray(np.vstack(pictures[::4]))
    palette = sample.quantize(128, Image.Quantize.MAXCOVERAGE, kmeans=4)
    first, *rest = (p.quantize(palette=palette, dither=Image.Dither.NONE) for p in pictures)
    first.save(path, save_all=True, append_images=rest, duration=1000 * step // FPS, loop=0)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=ROOT / "docs" / "images" / "hair.gif")
    parser.add_argument("--step", type=int, default=1, help="render every so many frames")
    options = parser.parse_args()
    draw_hair(options.out, options.step)
    leave(0)
