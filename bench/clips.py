"""The built-in clip set, from opening the model to the written file."""

import tempfile
from pathlib import Path

import bpy

import gaitsmith
from gaitsmith.addon.commands.cli import run
from gaitsmith.addon.files import open_scene, save_scene
from gaitsmith.addon.rigs.reading import clear_cache
from gaitsmith.models.mannequin import add_mannequin
from harness import Figure, best_time
from support.armatures import generate_rigify
from support.game_rigs import wear_markers
from support.grooms import dressed_mannequin

MOST_SECONDS = 15


def figures():
    bpy.ops.wm.read_factory_settings(use_empty=True)
    gaitsmith.register()
    models = (
        ("Mixamo rig", add_mannequin, (".glb", ".fbx"), MOST_SECONDS),
        ("Rigify human", lambda _: wear_markers(generate_rigify("human")), (".glb",), MOST_SECONDS),
        ("ponytail and skirt", dressed_mannequin, (".glb",), None),
    )
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder) / "model.blend"
        for name, build, suffixes, limit in models:
            build(open_scene(None))
            save_scene(model)
            for suffix in suffixes:
                out = model.with_name(f"set{suffix}")
                seconds = best_time(lambda out=out: clips(model, out), 1, before=clear_cache)
                note = f"{out.stat().st_size / 1e6:.1f} MB"
                yield Figure(
                    f"Clip set to {suffix}, {name}", seconds, "s", at_most=limit, note=note
                )
        full = best_time(lambda: clips("mannequin", out, "--set", "full"), 1, before=clear_cache)
        yield Figure("Full clip set to .glb, Mixamo rig", full, "s", at_most=MOST_SECONDS)


def clips(model, out, *options):
    if run(["clips", str(model), "--out", str(out), *options]):
        raise RuntimeError("The clip set could not be made.")
