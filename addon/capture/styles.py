"""Styles that are named as clips, fitted once for as long as the clip stays the same."""

from collections.abc import Hashable
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import bpy

from ...core.beats import Style
from ...core.errors import InputError, suggest
from ...core.fitting.style import FittedStyle, fit_style
from ...core.shot import Shot
from ...core.styles import style_name, style_names, style_text
from ...core.styles.reading import read_style_data
from ...core.styles.record import StyleData
from .library import clip_stamp
from .reading import read_clip


def without_clips(preset: str, warnings: list[str] | None = None) -> str:
    """A preset that the core can read: itself, or if it names clips, the text of their style."""
    fitted: list[FittedStyle] = []

    def fit(clip: Path | str) -> StyleData:
        if isinstance(clip, str) and clip not in bpy.data.actions:
            choices = suggest(clip, [*style_names(), *bpy.data.actions.keys()])
            raise InputError(f"There is no style or action '{clip[:80]}'. {choices}")
        fitted.append(_fitted(clip, clip_stamp(str(clip))))
        return read_style_data(fitted[-1].text)

    style = read_style_data(preset, fit)
    if warnings is not None:
        warnings += [text for one in fitted for text in one.warnings if text not in warnings]
    return style_text(style) if fitted else preset


def with_styles(shot: Shot, warnings: list[str] | None = None) -> Shot:
    """The shot with `without_clips` done to its preset, and to those of its beats."""
    beats = tuple(
        replace(beat, preset=without_clips(beat.preset, warnings))
        if isinstance(beat, Style) and beat.preset
        else beat
        for beat in shot.beats
    )
    return replace(shot, beats=beats, preset=shot.preset and without_clips(shot.preset, warnings))


@lru_cache(maxsize=32)
def _fitted(clip: Path | str, _stamp: Hashable) -> FittedStyle:
    return fit_style(read_clip(clip), name=style_name(str(clip)))
