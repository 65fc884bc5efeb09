"""What plays an exported set at once: a web page, or a scene and a script for Godot."""

import base64
import html
import json
import math
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from string import Template
from typing import Any

from ..documents import PRESETS
from ..errors import InputError
from ..motion.data.kinematics import GRAVITY
from .spec import ClipSpec

_GODOT = "godot"
_JUMP = ("jump_start", "jump_air", "jump_land")
_Described = Mapping[str, Any]


def player_paths(path: Path, specs: Sequence[ClipSpec], engine: str) -> list[Path]:
    """Raises InputError for a set or a file that it could not play."""
    if path.suffix.casefold() != ".glb":
        raise InputError("The player loads a .glb file. Export one, or leave the player out.")
    moves = any(it.do == "move" and not (it.turn or it.slope) for it in specs)
    if not moves or not any(it.do == "stand" for it in specs):
        raise InputError("The player needs an idle and a straight move. Add them, or leave it out.")
    return _paths(path, engine)


def player_files(path: Path, model: bytes, description: _Described) -> dict[Path, str]:
    """The text of each file."""
    paths, clips = _paths(path, description["engine"]), list(description["clips"].values())
    ground = _ground(clips)
    jump = [next((it for it in clips if it["do"] == do), None) for do in _JUMP]
    parts = [it for it in jump if it] if all(jump) else []
    launch = _launch(parts[0]) if parts else {"liftoff": 0.0, "jump_speed": 0.0}
    if description["engine"] == _GODOT:
        values = _godot_values(path, paths[1], description, ground, parts)
        scene = _fill("scene.tscn", **values, **launch)
        return {paths[0]: scene, paths[1]: _fill("controller.gd")}
    settings = {"root": description["root_bone"], "ground": ground, "jump": [*map(_point, parts)]}
    page = _fill(
        "page.html",
        title=html.escape(path.stem),
        settings=json.dumps(settings | launch).replace("<", r"\u003c"),
        model=base64.b64encode(model).decode(),
    )
    return {paths[0]: page}


def _paths(path: Path, engine: str) -> list[Path]:
    suffixes = (".tscn", ".gd") if engine == _GODOT else (".html",)
    return [path.with_name(f"{path.stem}_player{suffix}") for suffix in suffixes]


def _fill(name: str, **values: object) -> str:
    return Template((PRESETS / "players" / name).read_text("utf-8")).substitute(values)


def _ground(clips: Sequence[_Described]) -> list[_Described]:
    """The idle and then the loops of one blend space: level, straight, and as upright as it."""
    idle = min((it for it in clips if it["do"] == "stand"), key=lambda it: it["crouch"])
    loops = [it for it in clips if it["loop"] and it["speed"] and it["do"] in ("move", "blend")]
    loops = [it for it in loops if not (it["turn"] or it["travel"]["up"])]
    least = min(it["crouch"] for it in loops)
    points = {(it["direction"] % 360, it["speed"]): it for it in loops if it["crouch"] == least}
    return [_point(idle), *(_point(points[key]) for key in sorted(points))]


def _launch(start: _Described) -> dict[str, float]:
    liftoff = next(event["time"] for event in start["events"] if event["kind"] == "liftoff")
    return {"liftoff": liftoff, "jump_speed": round(math.sqrt(2 * GRAVITY * start["height"]), 3)}


def _point(clip: _Described) -> _Described:
    keys = ("animation", "name_in_file", "gait", "duration", "speed")
    return {key: clip[key] for key in keys} | {"direction": (clip["direction"] or 0) % 360}


def _godot_values(
    model: Path,
    script: Path,
    description: _Described,
    ground: Sequence[_Described],
    jump: Sequence[_Described],
) -> dict[str, str]:
    def place(clip: _Described) -> str:
        angle, speed = math.radians(clip["direction"]), clip["speed"]
        return f"Vector2({speed * math.sin(angle):.4f}, {speed * math.cos(angle):.4f})"

    def resources() -> Iterator[str]:
        for index, clip in enumerate([*ground, *jump]):
            yield f'\n[sub_resource type="AnimationNodeAnimation" id="clip_{index}"]'
            yield f"animation = &{_quoted(clip['animation'])}"
            if 0 < index < len(ground):
                # Every stride lasts a second, so that they stay in step. The script sets the pace.
                yield "use_custom_timeline = true\ntimeline_length = 1.0"
                yield "stretch_time_scale = true\nstart_offset = 0.0\nloop_mode = 1"

    speeds = sorted({it["speed"] for it in ground[1:] if it["gait"] and not it["direction"]})
    states = ("ground", *_JUMP[: len(jump)])
    return {
        "model": _quoted(model.name),
        "script": _quoted(script.name),
        "clips": "\n".join(resources()),
        "points": "\n".join(
            f'blend_point_{n}/node = SubResource("clip_{n}")\nblend_point_{n}/pos = {place(clip)}'
            for n, clip in enumerate(ground)
        ),
        "reach": f"{max(it['speed'] for it in ground) + 0.1:.2f}",
        "inputs": "\n".join(f'input_{n}/name = "{state}"' for n, state in enumerate(states)),
        "nodes": "".join(
            f'nodes/{state}/node = SubResource("clip_{n}")\n'
            f"nodes/{state}/position = Vector2(200, {200 * (n - len(ground) + 1)})\n"
            for n, state in enumerate(states[1:], len(ground))
        ),
        "links": "".join(f', &"state", {n}, &"{it}"' for n, it in enumerate(states[1:], 1)),
        "root": _quoted(description["root_bone"]),
        "speeds": ", ".join(map(str, speeds or [ground[1]["speed"]])),
        "durations": ", ".join(str(it["duration"]) for it in ground),
    }


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
