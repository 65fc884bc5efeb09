"""Hair presets: named sets of options, built in or in a user's file."""

from functools import cache
from pathlib import Path

from ..documents import PRESETS, read_document, version_problems
from ..errors import InputError, suggest
from .options import HairOptions, snake_case

VERSION = 1
DEFAULT = "default"
FOLDER = PRESETS / "hair"


@cache
def preset_names() -> tuple[str, ...]:
    """The built-in presets, the default first."""
    return (DEFAULT, *sorted(path.stem for path in FOLDER.glob("*.toml")))


def is_file(preset: str) -> bool:
    """Whether a preset is named by its path."""
    return preset.lower().endswith((".toml", ".json"))


def load_preset(preset: str) -> HairOptions:
    """The options of a built-in preset, or of a preset file."""
    if is_file(preset):
        return _read(Path(preset))
    name = snake_case(preset)
    if name not in preset_names():
        raise InputError(
            f"There is no hair preset '{preset[:80]}'. {suggest(name, preset_names())}"
        )
    return HairOptions() if name == DEFAULT else _read(FOLDER / f"{name}.toml")


def _read(path: Path) -> HairOptions:
    document = {snake_case(key): value for key, value in read_document(path).items()}
    version, values = document.pop("version", None), document.pop("options", {})
    problems = [f"there is no key '{key[:80]}'. Options go under [options]." for key in document]
    problems += version_problems(version, VERSION)
    if not isinstance(values, dict):
        problems.append("'options' is no table. Write [options] above the values.")
        values = {}
    options = HairOptions()
    try:
        options = options.changed(values)
    except InputError as error:
        problems += error.problems
    if problems:
        raise InputError(*(f"Hair preset {path.name}: {problem}" for problem in problems))
    return options
