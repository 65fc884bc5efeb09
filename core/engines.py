"""What each game engine wants of a file, as declared in `presets/engines.toml`."""

from dataclasses import dataclass

from .documents import PRESETS, read_document


@dataclass(frozen=True)
class Engine:
    """An export preset."""

    label: str
    up: str = "Y"
    """The axis that points up in an FBX file."""
    unit: float = 1.0
    """Metres in one unit of an FBX file."""
    loop_suffix: str = ""
    armature: str | None = None
    """The name that the node above the root bone must have."""

    def clip_name(self, name: str, loops: bool) -> str:
        """What a clip is called in the file."""
        return name + self.loop_suffix * loops


GENERIC = "generic"
ENGINES = {name: Engine(**keys) for name, keys in read_document(PRESETS / "engines.toml").items()}
