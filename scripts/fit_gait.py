"""Fit a gait profile to clips, and score it on them and on clips that are left out.

    python scripts/checkout.py python scripts/fit_gait.py CLIP... [--test CLIP...] [--out STYLE]

A clip is a file that Blender imports, or an .npz of (frames, 3) positions by role, Z up.
"""

import argparse
import sys
from pathlib import Path

import numpy as np

from checkout import leave
from gaitsmith.core import InputError
from gaitsmith.core.capture.joints import from_joints
from gaitsmith.core.fitting.cycles import MeanStride, difference, mean_stride
from gaitsmith.core.fitting.profile import fit_profile, profile_style, solved_stride
from gaitsmith.core.styles import style_text
from gaitsmith.core.styles.record import StyleData


def read_strides(paths: list[Path], fps: float) -> list[MeanStride]:
    strides = []
    for path in paths:
        try:
            if path.suffix.casefold() == ".npz":
                clip = from_joints(dict(np.load(path)), fps, path.name)
            else:
                from gaitsmith.addon.capture.reading import read_file  # Needs bpy.

                clip = read_file(path)
            strides.append(mean_stride(clip.name, clip.pose, clip.fps))
        except (InputError, OSError) as error:
            print(f"Skipped: {error}", file=sys.stderr)
    return strides


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clips", nargs="+", type=Path)
    parser.add_argument("--test", nargs="+", type=Path, default=[], help="score on these alone")
    parser.add_argument("--entries", nargs="+", default=[], help="by default, all of the profile")
    parser.add_argument("--fps", type=float, default=60, help="of .npz clips")
    parser.add_argument("--out", type=Path, help="the style file to write; by default, printed")
    options = parser.parse_args()
    fitted, left_out = (read_strides(paths, options.fps) for paths in (options.clips, options.test))
    if not fitted:
        parser.error("No clip has a stride.")
    try:
        profile = fit_profile(fitted, options.entries)
    except InputError as error:
        parser.error(str(error))
    for title, strides in (("fitted", fitted), ("left out", left_out)):
        for name, style in (("default", None), ("this fit", profile_style(profile))):
            if gaps := [difference(solved_stride(style, one.speed), one) for one in strides]:
                legs, upper = np.mean(gaps, axis=0)
                print(f"# {len(gaps)} {title}, {name}: legs {legs:.1f}°, upper body {upper:.1f}°")
    text = style_text(StyleData(profile=profile))
    if options.out:
        options.out.write_text(text, encoding="utf-8")
    else:
        print(text)
    return 0


if __name__ == "__main__":
    leave(main())
