"""A job's crowds: their settings go into the sidebar, and are populated from there."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...core.arrays import Point
from ...core.crowd.figures import closest_approach, longest_stay
from ...core.crowd.people import radius_of
from ...core.crowd.spec import Area
from ...core.crowd.traffic import Presence
from ...core.errors import InputError
from ...core.jobs.job import Extras, Part
from ...core.jobs.quality import quality_of
from ...core.jobs.reading import Draft
from ...core.jobs.recording import Recording
from ...core.stage import Stage
from ...models.mannequin import add_mannequin
from ..baking import Baked
from ..crowd import copies, populating
from ..crowd.populating import Casting, Extra
from ..crowd.settings import add_crowd, crowds_in, write_crowd
from ..files import import_model, pick_armature
from .casting import Actor, Progress, find_object, noting


@dataclass(frozen=True, eq=False)
class Call:
    """A crowd of a job, set up in the open scene."""

    place: str
    extras: Extras
    index: int
    """Among the scene's crowds."""
    marks: list[bpy.types.Object]
    """The empties that stand for its corners and points."""


def call_crowds(scene: bpy.types.Scene, draft: Draft, problems: list[str]) -> list[Call]:
    """Write each crowd's settings. What stops one is added to `problems`."""
    calls, present = [], list(scene.objects)
    for number, extras in enumerate(draft.job.crowds, 1):
        place, before = f"crowd {number}", len(problems)
        with noting(problems, place):
            settings = add_crowd(scene, extras.name)
            write_crowd(settings, extras.crowd)
            settings.give_way = extras.give_way
            call = Call(place, extras, len(crowds_in(scene)) - 1, [])
            _write_cast(scene, call, present, problems)
            _write_site(scene, call, present, problems)
            if len(problems) == before and not any(
                steps[:1] == (place,) for steps in draft.doubted
            ):
                calls.append(call)
    return calls


def casting_of(scene: bpy.types.Scene, call: Call, stage: Stage) -> Casting:
    """Raises InputError for all that can be found without planning."""
    return populating.cast_crowd(scene, crowds_in(scene)[call.index], stage)


def populate_crowds(
    scene: bpy.types.Scene, calls: list[Call], stage: Stage, bakes: list[Baked], progress: Progress
) -> list[list[Extra]]:
    """Bake each crowd round the job's characters and the crowds before it."""
    leads = [
        Presence(baked.motion.frames, baked.motion.pose.root, radius_of(baked.rig.body, stage))
        for baked in bakes
    ]
    made = []
    for call in calls:
        problems: list[str] = []
        with noting(problems, call.place):
            extras = populating.populate(
                scene,
                crowds_in(scene)[call.index],
                casting_of(scene, call, stage),
                others=leads if call.extras.give_way else (),
                rerolls=call.extras.reroll,
                left_out=call.extras.leave_out,
                progress=progress,
            )
            made.append(extras)
        if problems:
            raise InputError(*problems)
    return made


def strike_marks(scene: bpy.types.Scene, calls: list[Call]) -> None:
    """An exported file has no sidebar, and so no use for what only the settings refer to."""
    for call in calls:
        copies.delete(call.marks)
        populating.remove_wardrobe(crowds_in(scene)[call.index])


def warnings_of(calls: list[Call], made: list[list[Extra]], output: Path) -> Iterator[str]:
    """Each crowd's warnings, once each."""
    for call, extras in zip(calls, made, strict=True):
        texts = [text for extra in extras for text in extra.warnings]
        if output.suffix.casefold() != ".blend" and not all(one.act.seen.all() for one in extras):
            texts.append(
                f"{output.suffix} files cannot hide people between an exit and an entrance. Keep "
                "both out of the camera's view, or save a .blend."
            )
        yield from (f"{call.place}: {text}" for text in dict.fromkeys(texts))


def as_actors(calls: list[Call], made: list[list[Extra]]) -> Iterator[Actor]:
    """The people as characters of the job, so that they are measured and labelled too."""
    for call, extras in zip(calls, made, strict=True):
        for extra in extras:
            yield Actor(call.place, Part(), extra.armature, extra.rig, extra.act.plan.person.shot)


def in_sight(recording: Recording, made: list[list[Extra]]) -> Recording:
    """A recording that ends with the crowds' people, with NaN for whoever is out of sight."""
    seen = [extra.act.seen[:, None, None] for extras in made for extra in extras]
    leads = len(recording.bones) - len(seen)
    people = [
        {role: np.where(mask, matrices, np.nan) for role, matrices in bones.items()}
        for bones, mask in zip(recording.bones[leads:], seen, strict=True)
    ]
    return replace(recording, bones=(*recording.bones[:leads], *people))


def crowd_rows(recording: Recording, made: list[list[Extra]]) -> list[dict[str, Any]]:
    """The report's entry for each crowd, measured on the bones as Blender plays them."""
    stage, rows = recording.stage, []
    played = iter(
        list(zip(recording.performances, recording.bones, strict=True))[-sum(map(len, made)) :]
    )
    for extras in made:
        people, hips = [], []
        for extra, (performance, bones) in zip(extras, played, strict=False):
            middle = (bones["thigh.L"] + bones["thigh.R"])[:, :3, 3] / 2 * stage.unit_scale
            hips.append(np.where(extra.act.seen[:, None], middle, np.nan))
            person, quality = extra.act.plan.person, quality_of(performance, bones, stage)
            people.append({
                "number": person.number,
                "armature": performance.name,
                "preset": person.shot.preset,
                "speed_m_s": round(person.speed, 3),
                **{name: quality[name] for name in ("foot_slide_mm", "foot_sink_mm")},
            })  # fmt: skip
        closest = closest_approach(np.array(hips))
        rows.append({
            "closest_m": round(closest, 3) if np.isfinite(closest) else None,
            "longest_stay_s": round(longest_stay(np.array(hips), 0.25) / stage.fps, 2),
            "people": people,
        })  # fmt: skip
    return rows


def _write_cast(
    scene: bpy.types.Scene, call: Call, present: list[bpy.types.Object], problems: list[str]
) -> None:
    extras, settings, before = call.extras, crowds_in(scene)[call.index], set(scene.objects)
    wanted = dict.fromkeys(extras.armatures, True)
    for path in extras.models:
        with noting(problems, f"{call.place}, {path.name}"):
            armature = settings.characters.add().object = _armature_in(import_model(path), wanted)
            armature.name = path.stem  # Importers call them all Armature.
    for name in filter(wanted.get, extras.armatures):
        with noting(problems, call.place):
            settings.characters.add().object = find_object(present, name, "ARMATURE")
    if not (extras.armatures or extras.models):
        settings.characters.add().object = add_mannequin(scene)
    if brought := [obj for obj in scene.objects if obj not in before]:
        bpy.context.view_layer.update()
        settings.wardrobe = bpy.data.collections.new(f"{settings.name} Characters")
        for obj in brought:
            for collection in obj.users_collection:
                collection.objects.unlink(obj)
            settings.wardrobe.objects.link(obj)


def _armature_in(objects: list[bpy.types.Object], wanted: dict[str, bool]) -> bpy.types.Object:
    """A model's armature. Of several, it is a wanted one, which is then not sought in the scene."""
    try:
        return pick_armature(objects, None)
    except InputError as error:
        for name in wanted:
            with suppress(InputError):
                armature, wanted[name] = pick_armature(objects, name), False
                return armature
        raise InputError(str(error).replace("Set 'armature' to", "Add to 'armatures'")) from None


def _write_site(
    scene: bpy.types.Scene, call: Call, present: list[bpy.types.Object], problems: list[str]
) -> None:
    extras, settings = call.extras, crowds_in(scene)[call.index]

    def mark(noun: str, shape: str, at: Sequence[float]) -> bpy.types.Object:
        empty = bpy.data.objects.new(f"{settings.name} {noun}", None)
        empty.empty_display_type, empty.location = shape, at
        scene.collection.objects.link(empty)
        call.marks.append(empty)
        return empty

    def door(noun: str, given: str | Point) -> bpy.types.Object:
        return (
            find_object(present, given, None)
            if isinstance(given, str)
            else mark(noun, "SINGLE_ARROW", given)
        )

    with noting(problems, f"{call.place}, area"):
        if isinstance(extras.area, str):
            settings.area = find_object(present, extras.area, None)
        elif extras.area:
            box = Area.between(*extras.area)
            settings.area = mark("Area", "CUBE", box.middle.tolist())
            settings.area.scale = np.maximum(box.half, 1e-3 * box.half.max()).tolist()
    for key, noun in (("entrances", "Entrance"), ("exits", "Exit")):
        for given in getattr(extras, key):
            with noting(problems, f"{call.place}, {key}"):
                getattr(settings, key).add().object = door(noun, given)
