"""Fits the styles that a job names as clips."""

from dataclasses import replace

from ...core.jobs.reading import Draft
from ..capture.styles import with_styles, without_clips
from .scene_setup import noting


def with_fitted_styles(draft: Draft, problems: list[str], warnings: list[str]) -> Draft:
    """Its scene must be open. A style that fails is left out, so that more can be checked."""
    characters, crowds = list(draft.job.characters), list(draft.job.crowds)
    for index, spec in enumerate(characters):
        characters[index] = replace(spec, shot=replace(spec.shot, preset=None, beats=()))
        with noting(problems, f"character {index + 1}"):
            characters[index] = replace(spec, shot=with_styles(spec.shot, warnings))
    for index, one in enumerate(crowds):
        presets = []
        for preset in one.crowd.presets:
            with noting(problems, f"crowd {index + 1}"):
                presets.append(without_clips(preset, warnings))
        crowds[index] = replace(one, crowd=replace(one.crowd, presets=tuple(presets)))
    job = replace(draft.job, characters=tuple(characters), crowds=tuple(crowds))
    return replace(draft, job=job)
