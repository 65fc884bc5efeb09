"""What each game engine wants of a file, as declared in `presets/engines.toml`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain, count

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
    replaced: str = ""
    """Characters that the importer turns into underscores in a clip's name."""
    stripped: str = ""
    """A regular expression for what the importer takes out of a clip's name, in any case."""

    def clip_name(self, name: str, loops: bool) -> str:
        """What a clip is called in the file."""
        return name + self.loop_suffix * loops

    def imported_names(self, loops: Mapping[str, bool]) -> dict[str, str]:
        """What a script in the engine calls each clip, given whether each one loops."""
        table = str.maketrans(dict.fromkeys(self.replaced, "_"))
        names: dict[str, str] = {}
        for clip, loop in loops.items():
            name = self.clip_name(clip, loop).translate(table)
            numbered = (f"{name}{number}" for number in count(2))
            names[clip] = next(one for one in chain([name], numbered) if one not in names.values())
        for clip in sorted(names, key=names.__getitem__) if self.stripped else ():
            short = re.sub(self.stripped, "", names[clip], count=1, flags=re.IGNORECASE)
            if short not in names.values():  # The importer cannot rename it to a name in use.
                names[clip] = short
        return names


GENERIC = "generic"
ENGINES = {name: Engine(**keys) for name, keys in read_document(PRESETS / "engines.toml").items()}
