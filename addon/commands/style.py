"""`gaitsmith style CLIP --out FILE`."""

import argparse
from pathlib import Path

from ...core.errors import InputError
from ...core.fitting.style import fit_style
from ...core.jobs.filenames import name_warnings
from ...core.jobs.paths import check_suffix, existing, output_problems
from ...core.jobs.saving import replacing
from ...core.jobs.values import Place
from ...core.rig import load_mapping
from ...core.styles.reading import CLIP_SUFFIXES, check_style
from .bake import typed_path
from .console import say, tell, working
from .startup import start_blender


def declare(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    add, kinds = parser.add_argument, ", ".join(CLIP_SUFFIXES)
    add("clip", metavar="CLIP", type=typed_path, help=f"a walk or a run, as a {kinds} file")
    add("other", metavar="RUN", type=typed_path, nargs="?", help="a run to go with that walk")
    add("--out", metavar="FILE", type=typed_path, required=True, help="the .toml style to write")
    add(
        "--action",
        metavar="NAME",
        action="append",
        default=[],
        help="which action, where a file has several; twice for a walk and a run",
    )
    add("--armature", metavar="NAME", help="which armature, where a file has several")
    add("--mapping", metavar="FILE", type=typed_path, help="a saved mapping of the clip's bones")
    add("--credit", metavar="TEXT", default="", help="where the clip is from, kept in the style")
    add("--verbose", action="store_true", help="show what Blender prints")


def run(options: argparse.Namespace) -> int:
    """Fit a style, write it, and say how well it fits."""
    sources = _checked(options)
    roles = load_mapping(options.mapping) if options.mapping else None
    with working(options.verbose) as progress:
        start_blender()
        from ..capture.reading import read_file

        progress("Reading the clips")
        clips = [read_file(path, None, action, options.armature, roles) for path, action in sources]
        fitted = fit_style(*clips, name=options.out.stem, credit=options.credit)
    with replacing(options.out) as temporary:
        temporary.write_text(fitted.text, encoding="utf-8", newline="\n")
    warnings = [*fitted.warnings, *name_warnings([options.out], Path.cwd())]
    tell(*(f"warning: {warning}" for warning in warnings))
    say(*map(str, fitted.fits), f"Wrote {options.out}")
    return 0


def _checked(options: argparse.Namespace) -> list[tuple[Path, str | None]]:
    """Each clip's file and action, or all that can be found wrong without Blender."""
    place, paths = Place(Path.cwd()), [path for path in (options.clip, options.other) if path]
    for path in paths:
        place.read(lambda value, _: existing(value, CLIP_SUFFIXES), path)
    place.at("--out").read(lambda value, _: _style_file(value), options.out)
    place.report(*output_problems([options.out], filter(None, [*paths, options.mapping])))
    if len(options.action) > 2:
        place.report("A style is made of two actions at most: a walk and a run.")
    place.raise_problems()
    count = max(len(paths), len(options.action))
    return list(zip((paths * 2)[:count], [*options.action, None, None], strict=False))


def _style_file(path: Path) -> None:
    check_suffix(path, (".toml",))
    if path.is_file() and path.stat().st_size:
        try:
            check_style(path)
        except InputError:
            raise InputError(
                f"'{path.name}' exists and is no style. Choose another name."
            ) from None
