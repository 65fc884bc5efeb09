"""A job's crowds: their settings go into the sidebar, and are populated from there."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, cast

import bpy
import numpy as np

from ...core.arrays import Point
from ...core.crowd.metrics import closest_approach, longest_stay
from ...core.crowd.people import radius_of
from ...core.crowd.spec import Area
from ...core.crowd.traffic import AgentTrack
from ...core.errors import InputError, suggest
from ...core.jobs.job import CharacterSpec, CrowdSpec, is_clip_file
from ...core.jobs.quality import quality_of
from ...core.jobs.reading import Draft
from ...core.jobs.recording import Recording
from ...core.stage import Stage
from ...core.styles.reading import is_style_text, style_name
from ...models.mannequin import add_mannequin
from ..baking import Baked
from ..crowd import copies, populating
from ..crowd.populating import BakedAgent, CrowdSetup
from ..crowd.settings import PLACES, add_crowd, crowds_in, write_crowd
from ..files import import_model, pick_armature
from .playback import StoredBones
from .scene_setup import JobCharacter, Progress, find_object, noting


@dataclass(frozen=True, eq=False)
class JobCrowd:
    """A crowd of a job, set up in the open scene."""

    place: str
    spec: CrowdSpec
    index: int
    """Among the scene's crowds."""
    helpers: list[bpy.types.Object]
    """The empties that stand for its corners and points."""


def set_up_crowds(scene: bpy.types.Scene, draft: Draft, problems: list[str]) -> list[JobCrowd]:
    """Write each crowd's settings. What stops one is added to `problems`."""
    job_crowds, present = [], list(scene.objects)
    for number, spec in enumerate(draft.job.crowds, 1):
        place, before = f"crowd {number}", len(problems)
        with noting(problems, place):
            settings = add_crowd(scene, spec.name)
            for clip in filter(None, (spec.crowd.talk_clip, spec.crowd.phone_clip)):
                if not (is_clip_file(clip) or clip in bpy.data.actions):
                    raise InputError(
                        f"The scene has no action '{clip}'. "
                        + suggest(clip, bpy.data.actions.keys())
                    )
            write_crowd(settings, spec.crowd)
            settings.give_way = spec.give_way
            crowd = JobCrowd(place, spec, len(crowds_in(scene)) - 1, [])
            _write_models(scene, crowd, present, problems)
            _write_site(scene, crowd, present, problems)
            if len(problems) == before and not any(
                steps[:1] == (place,) for steps in draft.invalid
            ):
                job_crowds.append(crowd)
    return job_crowds


def prepare(scene: bpy.types.Scene, crowd: JobCrowd, stage: Stage) -> CrowdSetup:
    """Raises InputError for all that can be found without planning."""
    return populating.prepare_crowd(scene, crowds_in(scene)[crowd.index], stage)


def populate_crowds(
    scene: bpy.types.Scene,
    job_crowds: list[JobCrowd],
    crowd_setups: list[CrowdSetup],
    bakes: list[Baked],
    progress: Progress,
) -> list[list[BakedAgent]]:
    """Bake each crowd round the job's characters and the crowds before it."""
    leads = [
        AgentTrack(
            baked.motion.frames, baked.motion.pose.root, radius_of(baked.rig.body, baked.stage)
        )
        for baked in bakes
    ]
    made = []
    for crowd, setup in zip(job_crowds, crowd_setups, strict=True):
        problems: list[str] = []
        with noting(problems, crowd.place):
            people = populating.populate(
                scene,
                crowds_in(scene)[crowd.index],
                setup,
                others=leads if crowd.spec.give_way else (),
                rerolls=crowd.spec.reroll,
                left_out=crowd.spec.leave_out,
                progress=progress,
            )
            made.append(people)
        if problems:
            raise InputError(*problems)
    return made


def remove_helpers(scene: bpy.types.Scene, job_crowds: list[JobCrowd]) -> None:
    """An exported file has no sidebar, and so no use for what only the settings refer to."""
    for crowd in job_crowds:
        copies.delete(crowd.helpers)
        populating.remove_models(crowds_in(scene)[crowd.index])


def warnings_of(
    job_crowds: list[JobCrowd], made: list[list[BakedAgent]], output: Path
) -> Iterator[str]:
    """Each crowd's warnings, once each."""
    for crowd, agents in zip(job_crowds, made, strict=True):
        texts = [text for one in agents for text in one.warnings]
        if output.suffix.casefold() != ".blend" and not all(one.agent.seen.all() for one in agents):
            texts.append(
                f"{output.suffix} files cannot hide people between an exit and an entrance. Keep "
                "both out of the camera's view, or save a .blend."
            )
        yield from (f"{crowd.place}: {text}" for text in dict.fromkeys(texts))


def as_characters(
    job_crowds: list[JobCrowd], made: list[list[BakedAgent]]
) -> Iterator[JobCharacter]:
    """The people as characters of the job, so that they are measured and labelled too."""
    for crowd, agents in zip(job_crowds, made, strict=True):
        for one in agents:
            yield JobCharacter(
                crowd.place, CharacterSpec(), one.armature, one.rig, one.agent.plan.person.shot
            )


def in_sight(recording: Recording, made: list[list[BakedAgent]]) -> Recording:
    """A recording that ends with the crowds' people, with NaN for whoever is out of sight."""
    seen = [one.agent.seen for agents in made for one in agents]
    leads = len(recording.bones) - len(seen)
    people = [
        replace(cast(StoredBones, bones), seen=mask)
        for bones, mask in zip(recording.bones[leads:], seen, strict=True)
    ]
    return replace(recording, bones=(*recording.bones[:leads], *people))


def crowd_rows(recording: Recording, made: list[list[BakedAgent]]) -> list[dict[str, Any]]:
    """The report's entry for each crowd, measured on the bones as Blender plays them."""
    stage, rows = recording.stage, []
    played = iter(
        list(zip(recording.results, recording.bones, strict=True))[-sum(map(len, made)) :]
    )
    for agents in made:
        people, hips = [], []
        for one, (result, bones) in zip(agents, played, strict=False):
            middle = (bones["thigh.L"] + bones["thigh.R"])[:, :3, 3] / 2 * stage.unit_scale
            hips.append(np.where(one.agent.seen[:, None], middle, np.nan))
            person, quality = one.agent.plan.person, quality_of(result, bones, stage)
            people.append({
                "number": person.number,
                "armature": result.name,
                "preset": _reported(person.shot.preset),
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


def _write_models(
    scene: bpy.types.Scene, crowd: JobCrowd, present: list[bpy.types.Object], problems: list[str]
) -> None:
    spec, settings, before = crowd.spec, crowds_in(scene)[crowd.index], set(scene.objects)
    wanted = dict.fromkeys(spec.armatures, True)
    for path in spec.models:
        with noting(problems, f"{crowd.place}, {path.name}"):
            armature = settings.characters.add().object = _armature_in(import_model(path), wanted)
            armature.name = path.stem  # Importers call them all Armature.
    for name in filter(wanted.get, spec.armatures):
        with noting(problems, crowd.place):
            settings.characters.add().object = find_object(present, name, "ARMATURE")
    if not (spec.armatures or spec.models):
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
    scene: bpy.types.Scene, crowd: JobCrowd, present: list[bpy.types.Object], problems: list[str]
) -> None:
    spec, settings = crowd.spec, crowds_in(scene)[crowd.index]

    def mark(noun: str, shape: str, at: Sequence[float]) -> bpy.types.Object:
        empty = bpy.data.objects.new(f"{settings.name} {noun}", None)
        empty.empty_display_type, empty.location = shape, at
        scene.collection.objects.link(empty)
        crowd.helpers.append(empty)
        return empty

    def door(noun: str, given: str | Point) -> bpy.types.Object:
        return (
            find_object(present, given, None)
            if isinstance(given, str)
            else mark(noun, "SINGLE_ARROW", given)
        )

    with noting(problems, f"{crowd.place}, area"):
        if isinstance(spec.area, str):
            settings.area = find_object(present, spec.area, None)
        elif spec.area:
            box = Area.between(*spec.area)
            settings.area = mark("Area", "CUBE", box.middle.tolist())
            settings.area.scale = np.maximum(box.half, 1e-3 * box.half.max()).tolist()
    with noting(problems, f"{crowd.place}, camera"):
        if spec.camera is True and not scene.camera:
            raise InputError("The scene has no camera to fill the view of. Add one, or name one.")
        if spec.camera:
            settings.camera = (
                scene.camera if spec.camera is True else find_object(present, spec.camera, "CAMERA")
            )
    for key, noun in PLACES.items():
        for given in getattr(spec, key):
            with noting(problems, f"{crowd.place}, {key}"):
                getattr(settings, key).add().object = door(noun, given)


def _reported(preset: str | None) -> str | None:
    return style_name(preset) if preset and is_style_text(preset) else preset
