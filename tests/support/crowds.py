"""Crowds in Blender, and how they play."""

import bpy
import numpy as np

from gaitsmith.addon.commands.playback import record
from gaitsmith.addon.commands.scene_setup import JobCharacter
from gaitsmith.addon.crowd.settings import add_crowd
from gaitsmith.addon.scene import read_stage
from gaitsmith.core import Body, Stage
from gaitsmith.core.crowd.agent_motion import solve_agent
from gaitsmith.core.crowd.environment import crowd_environment
from gaitsmith.core.crowd.metrics import closest_approach, longest_stay
from gaitsmith.core.crowd.spec import Area, Crowd, Site
from gaitsmith.core.crowd.whole import plan_crowd
from gaitsmith.core.jobs.job import CharacterSpec
from gaitsmith.core.jobs.quality import quality_of
from gaitsmith.models.mannequin import add_mannequin


def mannequin_crowd(scene, **values):
    settings = add_crowd(scene)
    settings.characters.add().object = add_mannequin(scene)
    for name, value in values.items():
        setattr(settings, name, value)
    bpy.context.view_layer.update()
    return settings


def played_figures(scene, keyed):
    """Measured on the evaluated bones, in metres and seconds; slide and sink in millimetres."""
    stage = read_stage(scene, [])
    characters = [
        JobCharacter("", CharacterSpec(), one.armature, one.rig, one.agent.plan.person.shot)
        for one in keyed
    ]
    motions = [one.agent.motion for one in keyed]
    recording = record(scene, characters, motions, stage, None, lambda *_: None)
    hips = np.array([(b["thigh.L"] + b["thigh.R"])[:, :3, 3] / 2 for b in recording.bones])
    hips = np.where([one.agent.seen[:, None] for one in keyed], hips * stage.unit_scale, np.nan)
    pairs = zip(recording.results, recording.bones, strict=True)
    quality = [quality_of(result, bones, stage) for result, bones in pairs]
    return {
        "closest": closest_approach(hips),
        "stay": longest_stay(hips, 0.25) / stage.fps,
        "walked": np.nansum(np.linalg.norm(np.diff(hips[..., :2], axis=1), axis=-1), axis=1).min(),
        "slide": max(row["foot_slide_mm"] for row in quality),
        "sink": max(row["foot_sink_mm"] for row in quality),
        "climbers": int(
            (np.nanmax(hips[..., 2], axis=1) - np.nanmin(hips[..., 2], axis=1) > 1).sum()
        ),
    }


def hips_of(scene, armatures, frames):
    """(armatures, frames, 3) of mannequins' evaluated hips."""
    rows = []
    for frame in frames:
        scene.frame_set(frame)
        graph = bpy.context.evaluated_depsgraph_get()
        played = (armature.evaluated_get(graph) for armature in armatures)
        rows.append([obj.matrix_world @ obj.pose.bones["mixamorig:Hips"].head for obj in played])
    return np.array(rows).swapaxes(0, 1)


def weidmann(density):
    """m/s at so many people a square metre (Weidmann, 1993)."""
    return 1.34 * (1 - np.exp(-1.913 * (1 / density - 1 / 5.4)))


def speed_at(density, side=10, seed=1, frames=240, sample=12):
    """The mean m/s of some solved bodies in a square of so many people a square metre."""
    crowd, body = Crowd(round(density * side**2), seed, speed=1.34, pauses=0), Body.average()
    site = Site(Area.between((0, 0, 0), (side, side, 0)))
    env = crowd_environment(crowd, site, body.height, Stage(), frames)
    plans = plan_crowd(crowd, env, dict.fromkeys(range(1, crowd.count + 1), body)).plans
    # Once a second, so that the hips' sway is not counted as travel.
    hips = [solve_agent(plans[n + 1], env).motion.pose.hips[::24, :2] for n in range(sample)]
    return float(np.linalg.norm(np.diff(hips, axis=1), axis=-1).mean())
