"""`gaitsmith parameters`, which needs no Blender."""

import argparse
import json
from dataclasses import asdict

from ...core.jobs.reference import reference_markdown, reference_text
from ...core.parameters import PARAMETERS
from .console import say


def declare(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    add = parser.add_mutually_exclusive_group().add_argument
    add("--json", action="store_true", help="the locomotion parameters by name, in job units")
    add("--markdown", action="store_true", help="the reference page")


def run(options: argparse.Namespace) -> int:
    """Print the reference."""
    if options.json:
        say(json.dumps({name: asdict(entry) for name, entry in PARAMETERS.items()}, indent=1))
    else:
        say((reference_markdown() if options.markdown else reference_text()).rstrip("\n"))
    return 0
