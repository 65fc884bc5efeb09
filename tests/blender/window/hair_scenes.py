"""The Hair panel in a window: its bake shows progress, cancels and undoes."""

import bpy
from driver import call, look, new_file, open_panels, run, shoot, tap, until

PANELS = ("Hair", "Roots", "Colliders", "Wind and Gravity", "Frames", "Solver")


def groomed(panels):
    from gaitsmith.models.groom import add_groom
    from gaitsmith.models.mannequin import add_mannequin

    open_panels(panels)
    yield from new_file()
    groom = add_groom(add_mannequin(bpy.context.scene), strands=30, points=6)
    bpy.context.view_layer.objects.active = groom
    call(bpy.ops.gaitsmith.hair_set_up)
    yield from look((0, 0, 1.4), 2, 1.5, 2)


def cancel_bake_and_undo():
    from gaitsmith.addon.hair.operators import progress

    yield from groomed(PANELS[:3])
    bpy.context.scene.frame_end = 5000
    objects = len(bpy.data.objects)
    call(bpy.ops.gaitsmith.hair_bake, "INVOKE_DEFAULT")
    yield from until(lambda: progress.get("Groom", 0) > 0, "the bake makes progress")
    yield from tap("Z", ctrl=True)
    yield from shoot("baking")
    assert progress
    yield from tap("ESC")
    yield from until(lambda: not progress, "the bake is cancelled")
    assert (len(bpy.data.objects), len(bpy.data.scenes)) == (objects, 1)
    assert not bpy.context.object.modifiers
    bpy.context.scene.frame_end = 4
    call(bpy.ops.gaitsmith.hair_bake, "INVOKE_DEFAULT")
    yield from until(lambda: not progress, "the bake ends")
    assert bpy.context.object.modifiers.keys() == ["Gaitsmith Hair"]
    yield from tap("Z", ctrl=True)
    assert not bpy.data.objects["Groom"].modifiers


def every_section_draws():
    yield from groomed((PANELS[0], *PANELS[3:]))
    yield from shoot("groom")
    yield from groomed(PANELS[:3])
    bpy.context.view_layer.objects.active = bpy.data.objects["Mannequin"]
    call(bpy.ops.gaitsmith.hair_set_up)
    call(bpy.ops.gaitsmith.hair_fit)
    bpy.context.object.gaitsmith_hair.groups[0].chains.add().name = "Gone"
    yield from shoot("armature")


run({scene.__name__: scene for scene in (cancel_bake_and_undo, every_section_draws)})
