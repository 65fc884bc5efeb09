"""Bakes a hair Curves object into a cache."""

from contextlib import ExitStack

import bpy
import numpy as np

from ...core.arrays import Floats, Ints
from ...core.errors import InputError
from ...core.hair import guides
from ...core.hair.fitting import fit_sphere
from ...core.hair.guides import Groom, Plan
from ...core.hair.simulate import HairMotion, Work, portion
from ...core.hair.spec import HairSpec
from ...core.hair.track import Transforms
from ..scene.belonging import armatures_of
from .attachment import Attachment, detach
from .cache import SHIFT, TURN, Layout, player, store_page
from .colliders import Collider, placed
from .devices import simulate_on
from .environment import HairEnvironment, Report, frames_of, loop_warnings
from .hair_rig import read_hair_rig
from .nodes import data_object, insert_modifier, remove_modifiers
from .playback import Playback, growth, positions
from .scalp import Probe
from .seats import seat_colliders

MODIFIER = "Gaitsmith Hair"


def strand_offsets(obj: bpy.types.Object) -> Ints:
    """(strands + 1,) where each strand of a Curves object starts."""
    offsets = np.zeros(len(obj.data.curves) + 1, np.int32)
    if len(offsets) > 1:
        obj.data.curve_offset_data.foreach_get("value", offsets)
    return offsets.astype(int)


def remove_cache(obj: bpy.types.Object) -> list[str]:
    """Leaves a groom as it was before it was baked. Says where an edited cache is kept."""
    detach(obj)
    return remove_modifiers(obj)


def bake_curves(scene: bpy.types.Scene, obj: bpy.types.Object, spec: HairSpec) -> Work[Report]:
    """The groom keeps its earlier bake until this one is complete."""
    frames, options = frames_of(scene, spec), spec.resolved()
    groom = Groom(positions(obj.data), strand_offsets(obj))
    plan = _checked_plan(obj, groom, spec, len(frames))
    chosen = guides.pick_guides(groom, plan.guides)
    local = guides.guide_points(groom, chosen, plan.points)
    with ExitStack() as cleanup:
        playback = Playback(scene, frames.start, cleanup)
        probe = Probe(obj, chosen, local[:, 0].T, cleanup)
        attachment = Attachment(playback, probe.object, spec)
        attachment.apply(probe.object, probe.roots)
        with playback.at_rest() as graph:
            rest = probe.read(graph)
        if (np.abs(np.linalg.det(rest)) < 1e-18).any():
            raise InputError(f"'{obj.name}' is scaled to nothing. Give it a size.")
        scale = growth(rest, probe.read(playback.at(frames.start))).mean()
        rest[:, :3] *= scale
        world = (rest[:, :3, :3] @ local.transpose(2, 0, 1) + rest[:, :3, 3:]).transpose(1, 2, 0)
        undo = np.linalg.inv(rest)
        armature = next(armatures_of(attachment.target or obj), None)
        head = attachment.scalp or probe.object
        fitted, size = _fitted(playback, armature, head, world / scale, spec)
        around = HairEnvironment(playback, spec, frames, fitted, armature)

        def read_roots(graph: bpy.types.Depsgraph) -> Floats:
            places = Transforms.carried(world[:, 0].T, (probe.read(graph) @ undo)[None])
            return np.concatenate((places.positions, places.turns))[:, 0]

        recording = playback.record([read_roots, *around.readers], len(frames))
        roots, *recorded = yield from portion(recording, 0, 0.1)
        track = around.track(Transforms(*np.split(roots.swapaxes(0, 1), [3])), recorded, size)
    solving = simulate_on(spec.device, world, track, options)
    sway, device, warnings = yield from portion(solving, 0.1, 0.95)
    binding = None if plan.direct else guides.bind(groom, chosen, local)
    layout = Layout(
        frames.start, len(frames), spec.loop, local[0].size if binding else len(groom.points)
    )
    storing = _store(obj.name, layout, sway, undo[:, :3, :3], None if binding else groom.counts)
    tree = player((yield from portion(storing, 0.95, 1)), layout, binding)
    notes = remove_cache(obj)
    insert_modifier(obj, tree, MODIFIER, 0)
    attachment.apply(obj, groom.points[groom.offsets[:-1]])
    return Report(
        obj.name,
        "cache",
        (frames[0], frames[-1]),
        len(groom.counts),
        plan.guides,
        len(around.colliders),
        device,
        round(plan.megabytes(len(frames)), 3),
        (*loop_warnings(spec, track.roots), *warnings, *notes),
    )


def _checked_plan(obj: bpy.types.Object, groom: Groom, spec: HairSpec, frames: int) -> Plan:
    if not len(groom.points):
        raise InputError(f"'{obj.name}' has no strands. Add some in Sculpt Mode.")
    if not np.isfinite(groom.points).all():
        raise InputError(f"'{obj.name}' has points that are not finite. Delete those strands.")
    plan = guides.plan(groom.counts, spec.guides)
    if plan.megabytes(frames) > spec.cache_limit:
        raise InputError(
            f"The cache of '{obj.name}' would take {plan.megabytes(frames):,.1f} MB, over the "
            f"limit of {spec.cache_limit:g} MB. Use fewer guides or frames, or raise the limit."
        )
    return plan


def _fitted(
    playback: Playback,
    armature: bpy.types.Object | None,
    head: bpy.types.Object,
    world: Floats,
    spec: HairSpec,
) -> tuple[list[Collider], float]:
    """The body's colliders and its height. Without a body, a ball under the roots."""
    hair_rig = read_hair_rig(armature) if armature else None
    size = hair_rig.height if hair_rig else 0.0
    if not spec.fit_colliders:
        return [], size
    colliders = hair_rig.colliders(playback) if hair_rig else []
    if hair_rig and colliders:
        colliders += seat_colliders(playback, hair_rig, frames_of(playback.source, spec))
    if not colliders and not spec.colliders and (ball := fit_sphere(world[:, 0].T)):
        # A bone or a deforming scalp may carry the roots away from their object.
        bone = spec.attach_bone if armature else None
        carrier = armature if bone else head
        colliders = [Collider(carrier, bone, placed(ball[0], np.eye(3)[2]), ball[1])]
    return colliders, size


def _store(
    name: str, layout: Layout, sway: HairMotion, into: Floats, counts: Ints | None
) -> Work[bpy.types.Object]:
    """Stores guides; or, given each strand's count of points, exactly the groom's points.

    `into` is (guides or 1, 3, 3), from the world at rest into the groom's own space.
    """
    points = np.arange(sway.groom.shape[1])
    real = slice(None) if counts is None else (points < counts[:, None]).ravel()
    # An axis of rotation is turned but not scaled, and a mirror reverses it.
    turning = into / np.cbrt(np.linalg.det(into))[:, None, None]

    def shifts(frame: int) -> Floats:
        local: Floats = (sway.shifts(frame).T @ into.swapaxes(1, 2)).reshape(-1, 3)[real]
        return local.astype(np.float32)

    def turns(frame: int) -> Floats:
        local = guides.point_turns(sway, frame).T
        local[..., 1:] = local[..., 1:] @ turning.swapaxes(1, 2)
        return local.reshape(-1, 4)

    cache = data_object(f"{name} Hair Cache", layout.points * layout.page)
    try:
        for page, first in enumerate(range(0, layout.frames, layout.page)):
            frames = range(first, min(first + layout.page, layout.frames))
            store_page(cache, SHIFT, page, [shifts(frame) for frame in frames])
            if counts is None:
                store_page(cache, TURN, page, [turns(frame) for frame in frames])
            yield frames.stop / layout.frames
    except BaseException:
        bpy.data.batch_remove((cache, cache.data))
        raise
    return cache
