"""Shots that between them use every beat in every mode, and what is recorded of each."""

import numpy as np

from gaitsmith.core import (
    Character,
    Crouch,
    Follow,
    Jump,
    LookAt,
    Mover,
    MoveTo,
    Pin,
    Release,
    Shot,
    Stage,
    Steer,
    Style,
    Touch,
    TriangleMesh,
    TurnTo,
    Wait,
    solve,
)
from support import sets
from support.motion import ADULT, reshaped


def _go(x, y, z=0, **keys):
    return MoveTo((x, y, z), **keys)


def _mesh(*parts):
    return TriangleMesh(*sets.join(*parts))


def _moving(part, offset, degrees=0.0, frames=240):
    path = np.tile(np.eye(4), (frames, 1, 1))
    for row, share in zip(path, np.linspace(0, 1, frames), strict=True):
        row[:3, :3] = sets.place(np.eye(3), degrees * share).T
        row[:3, 3] = np.multiply(offset, share)
    return (Mover(_mesh(part), path),)


def _on(*parts, **more):
    return lambda: {"ground": _mesh(*parts), **{key: make() for key, make in more.items()}}


def _to_top(build, **keys):
    return [MoveTo(build()[1], **keys)], {}, lambda: {"ground": _mesh(build()[0])}


_WALL = sets.box(0.62, 0.9, -6, -1, 0, 2)
_WALLED = _on(sets.floor(), _WALL, surfaces=lambda: {"Wall": _mesh(_WALL)})
_BANKS = sets.box(-3, 3, -4, 1, -3, 0), sets.box(-3, 3, -11, -5, -3, 0)
_CAR = np.array([(np.sin(t), -2 * t, 0) for t in np.linspace(0, 3, 300)])
_RING = np.array([(2 * np.sin(t), 2 * np.cos(t) - 2, 0) for t in np.linspace(0, 2 * np.pi, 40)])
_TOUR = [_go(0, -3), _go(2, -3), _go(2, 5, run=True), Jump(), _go(2, 10, run=True), TurnTo(20)]
_RUN = {"run": True}
SHOTS = {
    "stroll": ([_go(0, -3), _go(2, -3), TurnTo(270), Touch(at=(1.55, -3, 1.3))], {}),
    "dash": ([_go(0, -6, **_RUN), Jump(), _go(0, -12, **_RUN), Crouch()], {}),
    "driven": ([Steer(1.5, 1.4), Steer(1.5, 3, 70), Steer(2, 1.4, 250), Wait(0.2)], {}),
    "stairs": _to_top(sets.stairs),
    "idle": ([Wait(8), Wait(until_frame=600)], {"seed": 3}),
    "slow": ([_go(0, -1.5, speed=0.3)], {}),
    "sprint": ([_go(0, -25, speed=5.5)], {}),
    "reversal": ([_go(0, -4), _go(0, 0, heading=90)], {}),
    "sideways": ([_go(2, 0, facing=0), _go(2, 2, facing=0), _go(-4, 2, facing=0, **_RUN)], {}),
    "turns": ([TurnTo(15), TurnTo(110), TurnTo(at=(-1, 1, 0)), TurnTo(45)], {}),
    "timed": ([_go(0, -4, arrive_frame=260), _go(3, -4, arrive_frame=400)], {}),
    "creep": ([Crouch(), _go(0, -2), Crouch(0, moving=True), _go(0, -5)], {}),
    "hops": ([Jump(), Jump(0.1), Jump(to=(1, -1, 0))], {}),
    "long jump": ([_go(0, -5, **_RUN), Jump(to=(0, -7, 0)), _go(3, -10)], {}),
    "line": ([Follow(points=((0, -1, 0), (1, -2, 0), (0, -4, 0)), heading=180)], {}),
    "laps": ([Follow(object="Ring", laps=1.2)], {}, lambda: {"curves": {"Ring": _RING}}),
    "pursuit": (
        [LookAt(object="Car"), Follow(object="Car"), TurnTo(object="Car")],
        {},
        lambda: {"tracks": {"Car": _CAR}},
    ),
    "looks": ([LookAt(at=(2, -2, 1)), _go(0, -3), LookAt(moving=True), _go(0, -5)], {}),
    "low touch": ([Touch(at=(0.3, -2, 0.5)), Touch(at=(0, -2, 1.4), hold=True), Release()], {}),
    "held wall": (
        [_go(0, -2), Touch(object="Wall", hold=True, moving=True), _go(0, -4), Release()],
        {},
        _WALLED,
    ),
    "marked wall": ([_go(0, -7)], {"touchable": ["Wall"]}, _WALLED),
    "restyled": ([_go(0, -3), Style("tired", moving=True), _go(0, -6), Style("heavy")], {}),
    "keyed": ([_go(0, -8)], {"keyframes": {"arm_swing": [(1, 5), (300, 30)], "pace": [(1, 0.4)]}}),
    "pinned": ([_go(0, -5)], {"pins": [Pin(4, (0.2, -1.8, 0), 20)]}),
    "in stride": ([_go(0, -6, **_RUN)], {"in_stride": True, "seed": 7}),
    "driven in stride": ([Steer(1, 1.4, 30), Steer(1, 1, 30, 120)], {"in_stride": True}),
    "driven jumps": ([Steer(1.5, jump=True), Steer(2, 3), Steer(2, 3, jump=True)], {}),
    "driven gestures": (
        [Steer(1, 0.5, crouch=0.5), LookAt(at=(3, 0, 1), moving=True), Steer(1), _go(1, -2)],
        {},
    ),
    "driven home": ([Steer(6, 1.4, to=(2, -4, 0))], {}, _WALLED),
    "driven stairs": ([Steer(5, 1.4)], {}, lambda: {"ground": _mesh(sets.stairs()[0])}),
    "hurried stairs": _to_top(sets.stairs, run=True),
    "spiral": _to_top(sets.spiral_stairs),
    "downstairs": (
        [_go(0, 0)],
        {"position": (0, -5, 1.36), "heading": 180},
        lambda: {"ground": _mesh(sets.stairs()[0])},
    ),
    "ramp": ([_go(0, -6, 0.8)], {}, _on(sets.strip([(-2, 0), (1, 0), (5, 0.8), (8, 0.8)]))),
    "gap": ([_go(0, -9, jump_gaps=True)], {}, _on(*_BANKS)),
    "beam": ([_go(0, -6, straight=True)], {}, _on(sets.floor(), sets.box(-9, 9, -3.2, -3, 1.5, 2))),
    "board": ([_go(0, -5)], {}, _on(sets.floor(), sets.box(-12, 12, -2.55, -2.5, 0, 0.2))),
    "turntable": (
        [Wait(0.5), _go(1, -3)],
        {},
        _on(
            sets.moved(sets.floor(), offset=(0, 0, -1)),
            movers=lambda: _moving(sets.box(-2, 2, -5, 2, -0.3, 0), (2, 0, 1), 60),
        ),
    ),
    "child": (_TOUR, {"body": ADULT.scaled(0.55)}),
    "giant": (_TOUR, {"body": ADULT.scaled(2.2), "speed_scale": False}),
    "toeless": (_TOUR, {"body": reshaped(toes=False, spine=1, hips=1.2)}),
    **{name: (_TOUR, {"preset": name}) for name in ("athletic", "heavy", "sneaky", "tired")},
}


def record(name, fps=60):
    """Arrays of all that a user can see of a shot."""
    beats, keys, *stage = SHOTS[name]
    shot = Shot(beats, **{key: value for key, value in keys.items() if key != "body"})
    motion = solve(keys.get("body", ADULT), shot, Stage(fps=fps, **(stage[0]() if stage else {})))
    return {
        "joints": np.array(list(motion.pose.positions().values())),
        "rotations": motion.pose.rotations,
        "fingers": motion.pose.finger_curl,
        "contacts": motion.contacts.astype(float),
        "footprints": np.array([(*f.position, f.down, min(f.up, 1e3)) for f in motion.footprints]),
        "events": np.array([(e.time, len(e.kind), *e.position) for e in motion.events]),
        "beats": np.array(motion.beat_frames) / fps,
        "warnings": np.array([len(motion.warnings)], float),
    }


def record_live():
    """The same for a character that is given commands as it goes."""
    character, rows = Character(ADULT, Stage(**_WALLED())), []
    commands = {
        0: lambda: character.move_to((0, -5, 0)),
        60: lambda: character.touch((0.62, -2.6, 1.3)),
        90: lambda: character.look_at((-3, -5, 1)),
        120: lambda: character.set_style("athletic"),
        150: lambda: character.move_to((-8, -5, 0), run=True),
        200: character.jump,
        260: character.stop,
    }
    for frame in range(300):
        commands.get(frame, lambda: None)()
        character.update(1 / 30)
        rows.append(list(character.pose.positions().values()))
    return {"joints": np.array(rows)}
