"""The table of commands, and what turns their failures into messages and exit statuses."""

import argparse
import sys
import traceback
from collections.abc import Sequence
from importlib import import_module

from ...core.errors import InputError, suggest
from ...core.jobs.version import product_version
from .console import configure_streams, tell
from .startup import SetupError

COMMANDS = {
    "bake": "Solve a job and save the result",
    "batch": "Bake many jobs and sweeps in worker processes",
    "clips": "Export a model with a game's locomotion clips",
    "inspect": "Show a model's bones, the mapping found and its measurements",
    "parameters": "List the parameters, controls, styles and beats",
    "style": "Fit a style to a clip that walks or runs",
    "worker": None,
}
"""Each is a module here with `declare(parser)` and `run(options) -> status`. It imports Blender
only after `startup.start_blender()`. One without a summary is for Gaitsmith's own use."""

FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130


def run(arguments: Sequence[str]) -> int:
    """Run one command line and return its exit status."""
    configure_streams()
    try:
        return _dispatch(list(arguments))
    except SystemExit as stop:  # From argparse, which has said why.
        return int(stop.code or 0)
    except InputError as error:
        tell(*(f"error: {problem}" for problem in error.problems))
        return BAD_INPUT
    except KeyboardInterrupt:
        tell("Interrupted.")
        return INTERRUPTED
    except BrokenPipeError:  # As after `| head`: the reader has closed the pipe.
        return FAILED
    except (SetupError, OSError) as error:
        tell(f"error: {error}")
    except Exception:  # noqa: BLE001
        tell(traceback.format_exc(), "error: This is a fault in Gaitsmith. Please report it.")
    return FAILED


def _dispatch(arguments: list[str]) -> int:
    shown = {name: summary for name, summary in COMMANDS.items() if summary}
    if not arguments or arguments[0].startswith("-"):
        parser = _overview(shown)
        parser.parse_args(arguments)
        parser.print_help(sys.stderr)
        return BAD_INPUT
    name, *rest = arguments
    if name not in COMMANDS:
        raise InputError(f"There is no command '{name}'. {suggest(name, shown)}")
    command = import_module(f".{name}", __package__)
    parser = argparse.ArgumentParser(
        f"gaitsmith {name}", description=shown.get(name), allow_abbrev=False
    )
    command.declare(parser)
    return int(command.run(parser.parse_intermixed_args(rest)))


def _overview(commands: dict[str, str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "gaitsmith",
        description="Procedural locomotion and hair for any humanoid rig.",
        epilog="Exit status: 0 for success, 2 for bad input, 1 for anything else.",
    )
    parser.add_argument("--version", action="version", version=f"gaitsmith {product_version()}")
    choices = parser.add_subparsers(metavar="COMMAND")
    for name, summary in commands.items():
        choices.add_parser(name, help=summary)
    return parser
