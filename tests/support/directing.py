"""A mannequin to direct through the sidebar's operators, and ways to see what it does."""

import bpy
import numpy as np

from gaitsmith.addon.ui import live, shots
from gaitsmith.core.beats import MoveTo
from gaitsmith.core.shot import Shot
from gaitsmith.models.mannequin import add_mannequin
from support.set_objects import add_object

WALK = Shot((MoveTo((0.0, -3.0, 0.0)),))


def add_hero(scene, shot=WALK, frames=100):
    scene.frame_end = frames
    hero = add_mannequin(scene)
    # Deforming the skin would be most of the cost of every change of frame.
    hero.children[0].modifiers[0].show_viewport = False
    select(hero)
    if shot is not None:
        shots.write_shot(hero, shot)
    return hero


def select(*objects):
    layer = bpy.context.view_layer
    layer.update()
    for obj in layer.objects:
        obj.select_set(obj in objects)
    layer.objects.active = objects[-1] if objects else None


def add_curve(scene, points):
    curve = bpy.data.curves.new("Line", "CURVE")
    curve.dimensions = "3D"
    spline = curve.splines.new("POLY")
    spline.points.add(len(points) - 1)
    for point, at in zip(spline.points, points, strict=True):
        point.co = (*at, 1)
    return add_object("Line", curve, scene.collection)


def track(hero, bone, frames):
    """(frames, 3): where a bone's head is evaluated to be."""
    heads = []
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        heads.append(hero.matrix_world @ hero.pose.bones[f"mixamorig:{bone}"].head)
    return np.array(heads)


def hips(hero, frame):
    return track(hero, "Hips", [frame])[0]


def stands_on(hero, point):
    last = max(bpy.context.scene.frame_end, 400)
    return np.linalg.norm(hips(hero, last)[:2] - point[:2]) < 0.06


def catch_up():
    """Do what the live timer would, which never fires without a window. Counts the solves."""
    for count in range(10):
        bpy.context.view_layer.update()
        if not live.update_next(bpy.context.scene):
            return count
    raise AssertionError("Live update never comes to rest")
