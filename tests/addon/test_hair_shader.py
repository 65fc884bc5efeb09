"""The compute shader against NumPy. Without a graphics card, Mesa's software driver runs it."""

import os
import subprocess
import sys

import numpy as np
import pytest

from gaitsmith.addon.hair import devices, self_check, shader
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
    # Volume is applied after either solver, and would spread one strand's graze to its neighbours.
    options = HairOptions(preroll=0, volume=0).changed(options)
    assert devices._start(render=True)
    shaded, plain = (
        finish(simulate(groom, track, options, device)).in_world(track.roots).transpose(1, 3, 2, 0)
        for device in (shader.ShaderSolver, NumpySolver)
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


BRANCHES = {
    "rows of texels": ("index / ROW", "0"),
    "planes": ("c.w > 0.5", "false"),
    "a plane's normal": ("shape.plane ? shape.axis : unit3(offset)", "unit3(offset)"),
    "capsules": ("shape.extent = a.w", "shape.extent = 0.0"),
    "a fifth collider": ("3 + k / 4", "3"),
    "groomed inside": ("gap < 0.0 ? gap - SLACK : 0.0", "0.0"),
    "negated quaternions": ("change.w < 0.0 ? -2.0 : 2.0", "2.0"),
    "tunnelling": ("outward = unit3(entry);", ""),
    "contact": ("depth > 0.0", "depth > 1e9"),
    "friction": ("friction * clamp", "1e-9 * friction * clamp"),
    "wedges": ("best = way;", ""),
    "sweeping": ("least >= 0.0", "true"),
    "after a sweep": ("swept ? unit3(point[i] - at) : was", "was"),
    "shocks": ("(1.0 - carry) * past", "1e-9 * (1.0 - carry) * past"),
    "settling": (") * calm", ") * (1.0 + 1e-9 * calm)"),
    "speed limit": ("own *= min(", "own *= max(1.0, 1.0) + 0.0 * min("),
    "twist": ("if (pass == 0) {", "if (false) {"),
    "later passes": ("pass == 0 ? target[i]", "true ? target[i]"),
    "starting": ("starting ? root_velocity :", "starting ? vec3(0.0) :"),
}
"""A fault for each. It must leave every uniform in use, or the shader would fail for that alone."""
BROKEN = BRANCHES if os.environ.get("EVERY_BRANCH") else ["rows of texels", "shocks", "settling"]


@pytest.fixture
def break_shader(tmp_path, monkeypatch):
    def forget():
        shader.compiled.cache_clear()
        self_check.shader_fault.cache_clear()

    def replace(right, wrong):
        source = shader.SOURCE.read_text()
        assert right in source
        monkeypatch.setattr(shader, "SOURCE", tmp_path / "step.glsl")
        shader.SOURCE.write_text(source.replace(right, wrong))
        forget()

    assert devices._start(render=True)
    yield replace
    forget()


@pytest.mark.parametrize("segments", [1, 6])
def test_the_self_check_passes_a_sound_driver(segments):
    assert devices._start(render=True)
    assert self_check.shader_fault(segments) is None


@pytest.mark.parametrize("branch", BROKEN)
def test_the_self_check_sees_a_fault_in_any_branch(break_shader, branch):
    break_shader(*BRANCHES[branch])
    assert "disagrees" in self_check.shader_fault(3)


@pytest.mark.parametrize("fault", [BRANCHES["wedges"], ("void main", "nonsense main")])
def test_a_faulty_driver_gives_a_cpu_bake_and_a_warning(scene, break_shader, fault):
    groom = add_curves(scene, hair.wig(20, 4).T)
    table = {"object": "Groom", "frames": [1, 3], "preroll": 0, "keep_groom": 0}
    bake(scene, **table, device="cpu")
    expected = points_at(scene, groom, 3)
    break_shader(*fault)
    report = bake(scene, **table, device="gpu")
    assert report["device"] == "cpu"
    assert "on the CPU and not the GPU" in report["warnings"][0]
    assert np.array_equal(points_at(scene, groom, 3), expected)


def test_a_longer_bake_makes_no_more_textures(monkeypatch):
    assert devices._start(render=True)
    made, make = [], shader._image
    monkeypatch.setattr(shader, "_image", lambda texels: made.append(1) or make(texels))
    counts, groom = [], hair.wig(5, 4)
    for duration in (0.1, 0.5):
        track = hair.track(groom, hair.motion(hair.seconds(duration)))
        finish(simulate(groom, track, HairOptions(preroll=0), shader.ShaderSolver))
        counts.append(len(made))
    assert counts[1] == 2 * counts[0]
