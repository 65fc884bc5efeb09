"""Notes on a shot from the sidebar: locks, retimes, polish that follows, and plain words."""

import bpy
import numpy as np
import pytest

from gaitsmith.addon import keys
from gaitsmith.addon.ui import shots, solving
from gaitsmith.addon.ui.trace import trace_of
from gaitsmith.addon.ui.wording import labelled, sentence
from gaitsmith.core import Jump, MoveTo, Shot, TurnTo, Wait
from support.directing import add_hero, catch_up, track

ops = bpy.ops.gaitsmith
SHOT = Shot([Wait(1), MoveTo((0, -5, 0)), Jump(), MoveTo((0, -9, 0), arrive_frame=200)])


def prints(hero):
    return trace_of(hero).steps[:, :3]


@pytest.fixture
def hero(scene):
    hero = add_hero(scene, SHOT, 220)
    ops.bake()
    return hero


def test_a_locked_shot_keeps_its_footprints_through_a_retime_and_a_longer_wait(hero):
    approved, falls = prints(hero), trace_of(hero).falls
    ops.beat_lock(whole_shot=True)
    ops.beat_retime(frame=180)
    assert prints(hero) == pytest.approx(approved, abs=1e-3)
    assert trace_of(hero).falls[-1] == pytest.approx(falls[-1] - 20, abs=2)
    assert track(hero, "Hips", [181])[0, 1] == pytest.approx(-9, abs=0.08)
    ops.beat_retime(frame=200)
    hero.gaitsmith.beats[0].wait.seconds = 1.75
    ops.bake()
    assert prints(hero) == pytest.approx(approved, abs=0.03)
    ops.beat_lock(lock=False, whole_shot=True)
    assert len(prints(hero)) != len(approved) or np.abs(prints(hero) - approved).max() > 0.05


def test_locks_go_through_a_job(hero, tmp_path):
    ops.beat_lock()
    ops.beat_retime(frame=185)
    shot = shots.read_shot(hero)
    assert [lock.beat for lock in shot.locks] == [1, 2, 3, 4]
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    ops.job_export(filepath=str(tmp_path / "shot.toml"))
    ops.beats_clear()
    ops.job_import(filepath=str(tmp_path / "shot.toml"))
    assert shots.read_shot(hero) == shot


@pytest.mark.parametrize("follows", [True, False])
def test_polish_stays_on_its_step_if_asked(scene, hero, follows):
    settings = hero.gaitsmith
    settings.nla, settings.polish_follows = True, follows
    ops.beat_lock(whole_shot=True)
    frame, head = trace_of(hero).falls[-3], hero.pose.bones["mixamorig:Head"]
    head.keyframe_insert("rotation_quaternion", frame=frame)
    settings.controls.keyframe_insert("arms", frame=frame)
    marker = scene.timeline_markers.new("Step", frame=round(frame))
    ops.bake()
    ops.beat_retime(frame=180)
    wanted = trace_of(hero).falls[-3] if follows else frame
    curves = keys.fcurves(hero.animation_data.action)
    assert [curve.keyframe_points[0].co.x for curve in curves] == pytest.approx(
        [wanted] * 5, abs=0.05
    )
    assert marker.frame == pytest.approx(wanted, abs=1)
    assert trace_of(hero).falls[-3] < frame - 10
    catch_up()
    assert curves[0].keyframe_points[0].co.x == pytest.approx(wanted, abs=0.05)


def test_an_error_uses_the_labels_and_selects_its_beat(hero):
    settings = hero.gaitsmith
    settings.beats[3].move_to.arrive_frame, settings.active_beat = 40, 0
    with pytest.raises(RuntimeError, match="Beat 4"):
        ops.bake()
    assert settings.active_beat == 3
    shown = labelled(str(solving.problems[hero.session_uid]))
    assert "Run Speed" in shown
    assert "_" not in shown
    assert labelled("'walk_speed' needs arrive_frame") == "'walk_speed' needs Arrive Frame"


def test_beats_read_as_sentences(scene):
    beats = [MoveTo((2, -4.04, 0), run=True), TurnTo(90), Jump(), MoveTo(object="Floor")]
    bpy.context.scene.collection.objects.link(bpy.data.objects.new("Floor", None))
    said = map(sentence, add_hero(scene, Shot(beats)).gaitsmith.beats)
    assert list(said) == ["Run to (2, -4)", "Turn to 90°", "Jump", "Walk to Floor"]


def test_there_are_five_panels_at_the_top():
    panels = [getattr(bpy.types, name) for name in dir(bpy.types) if "GAITSMITH_PT" in name]
    in_tab = [panel for panel in panels if getattr(panel, "bl_category", "") == "Gaitsmith"]
    assert len([panel for panel in in_tab if not getattr(panel, "bl_parent_id", "")]) == 5
