"""Crowds in Blender, and how they play."""

import bpy
import numpy as np

from gaitsmith.addon.commands.playback import record
from gaitsmith.addon.commands.scene_setup import JobCharacter
from gaitsmith.addon.crowd.settings import add_crowd
from gaitsmith.addon.scene import read_stage
from gaitsmith.core.crowd.metrics import closest_approach, longest_stay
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
