"""The compute shader against NumPy. Without a graphics card, Mesa's software driver runs it."""

import subprocess
import sys

import numpy as np
import pytest

from gaitsmith.addon.hair import devices
from gaitsmith.core.hair.options import HairOptions
from gaitsmith.core.hair.simulate import finish, simulate
from gaitsmith.core.hair.solver import NumpySolver
from support import hair
from support.grooms import add_curves, add_empty, animate, bake, census, points_at

pytestmark = pytest.mark.slow


def test_importing_touches_no_gpu():
    script = (
        "import os, bpy, gaitsmith; gaitsmith.register()\n"
        "from gaitsmith.addon.hair.devices import _renderer\n"
        "os._exit(0 if _renderer() is None else 1)"
    )
    assert subprocess.run([sys.executable, "-c", script], timeout=60, check=False).returncode == 0


@pytest.mark.parametrize(
    "options",
    [
        {"wind": (2, 0, 0), "global_stiffness": 0.2, "global_range": 0.3, "preroll": 0.1},
        {"local_stiffness": 0.4, "vsp_coeff": 0.2, "substeps": 2, "local_iterations": 1},
        {"max_speed_factor": 0.1, "vsp_accel_threshold": 5, "keep_groom": 0, "thickness": 0.001},
    ],
)
def test_the_shader_moves_hair_as_numpy_does(options):
    time, groom = hair.seconds(0.4), hair.wig(70, 5, 0.45)
    head = hair.motion(time, angle=np.pi * hair.ease(time, 0.05, 4 / 24), y=-time)
    body = hair.bust(time, head, floor=-0.42)
    track = hair.track(groom, head, colliders=body)
    options = HairOptions(preroll=0).changed(options)
    shaded, plain = (
        finish(simulate(groom, track, options, device)).in_world(track.roots).transpose(1, 3, 2, 0)
        for device in (devices.choose_device("gpu", 4, 70), NumpySolver)
    )
    # A graze that one catches and the other misses may send a few strands another way.
    assert np.percentile(np.abs(shaded - plain).max((0, 2, 3)), 90) < 1e-3
    assert hair.depth(shaded, body) < 1e-5


def test_a_bake_on_the_gpu_matches_and_auto_leaves_a_software_driver_alone(scene):
    groom = add_curves(scene, hair.wig(1100, 5).T)  # more than one row of texels
    groom.parent = add_empty(scene, "Head")
    animate(groom.parent, "rotation_euler", {1: (0, 0, 0), 4: (0.5, 0, 0)})
    table = {"object": "Groom", "frames": [1, 4], "preroll": 0}
    assert bake(scene, **table, device="gpu")["device"] == "gpu"
    shaded, data = points_at(scene, groom, 4), census()
    expected = "cpu" if "llvmpipe" in devices._renderer() else "gpu"
    assert bake(scene, **table)["device"] == expected
    assert points_at(scene, groom, 4) == pytest.approx(shaded, abs=1e-3)
    assert census() == data
