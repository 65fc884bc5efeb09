"""Bakes what a character's sidebar describes, and remembers how that went."""

import hashlib
import itertools
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace

import bpy
import numpy as np

from ...core.errors import InputError
from ...core.jobs.recording import frame_at
from ...core.motion.cast.member import roots_of
from ...core.motion.planner import Planner
from ...core.result import Motion
from ...core.retiming import moments
from ...core.solver import last_frame_of, motion_of, solved_again
from ...core.stage import Stage
from ...core.targets import path_change, settle
from ...models.units import metres_per_unit
from ..baking import Baked, key_motion
from ..capture.library import clip_stamps, forget_actions
from ..keys import is_editable
from ..rigs import stored_mapping
from ..scene.targets import keyed_targets
from ..verify.bakes import Keyed, check_bakes
from . import cast, polish, shots, timing, trace
from .characters import characters_in, is_newer
from .settings import keyframes

problems: dict[int, InputError] = {}
"""Why the last attempt failed, by the character's `session_uid`."""
attempted: dict[int, str] = {}
"""The description that was last tried, or that the character had when its file was opened."""


def _digest(data: bytes) -> str:
    return hashlib.blake2b(data, digest_size=12).hexdigest()


def description(scene: bpy.types.Scene, armature: bpy.types.Object) -> str:
    """A digest of all the settings that a bake depends on. It reads no geometry."""
    render, shot = scene.render, shots.described(armature, (0.0, 0.0, 0.0), 0.0)
    parts = (
        shot,
        *clip_stamps(shot),
        (armature.gaitsmith.use_position, armature.gaitsmith.use_heading),
        shots.read_keying(armature),
        shots.read_ground(scene),
        np.round(armature.matrix_basis, 6).tolist(),
        stored_mapping(armature),
        (scene.frame_start, scene.frame_end, render.fps, render.fps_base),
        metres_per_unit(scene),
    )
    return _digest(repr(parts).encode())


def motion_digest(motion: Motion) -> str:
    """Tells whether a later solve gave the same motion, to four decimals."""
    pose = motion.pose
    props = b"".join(move.name.encode() + move.motion[-1].tobytes() for move in motion.props)
    rounded = (np.round(part, 4) + 0.0 for part in (pose.hips, pose.rotations[::4]))
    return _digest(b"".join(part.tobytes() for part in rounded) + props)


def bake(
    scene: bpy.types.Scene,
    armature: bpy.types.Object,
    *,
    always: bool = True,
    solved: set[int] | None = None,
    with_polish: bool = True,
) -> None:
    """Solve the shot and key it, at least to the scene's last frame.

    Unless `always`, keys that already hold this very motion are left alone, with whatever the
    user has done to them. An InputError changes nothing. Live characters that it acts with or
    gives way to are baked with it; their `session_uid`s are added to `solved`.
    """
    if always:
        forget_actions()
    solved, rounds = set() if solved is None else solved, itertools.count()
    earlier = trace.trace_of(armature)

    def bake_all() -> dict[str, float]:
        insists = always and not next(rounds)
        with _noting(scene, armature):
            plans = plan_with_others(scene, armature, insists)
        watched, changes = keyed_targets(scene, plans.shots), {}
        motions = _Motions(scene, plans)
        for obj in [armature, *(obj for obj in plans.results if obj != armature)]:
            if obj == armature or (is_live(obj) and is_free(obj)):
                solved.add(obj.session_uid)
                before = trace.trace_of(obj)
                # Another's problem shows in its own panel.
                with suppress(*[InputError] * (obj != armature)), _noting(scene, obj):
                    _key(scene, obj, motions, insists and obj == armature)
                if obj in watched and (after := trace.trace_of(obj)):
                    was = before.path if before else None
                    changes[obj.name] = path_change(was, after.path, after.leg)
        return changes

    try:
        settle(bake_all)
        # Locks that start elsewhere than was thought have a different time to fill.
        everyone = [obj for obj in characters_in(scene) if obj.session_uid in solved]
        locked = [obj for obj in everyone if any(item.locked for item in obj.gaitsmith.beats)]
        if sum(timing.follow_edits(scene, obj) for obj in locked):
            settle(bake_all)
    except InputError as error:
        problems[armature.session_uid] = error.with_traceback(None)
        raise
    if with_polish:
        move_polish(scene, armature, earlier)


def move_polish(
    scene: bpy.types.Scene, armature: bpy.types.Object, earlier: trace.Trace | None
) -> None:
    """From an earlier bake's frames to the present one's, if the character asks for that."""
    now = trace.trace_of(armature) if armature.gaitsmith.polish_follows else None
    if earlier and now and polish.follow(scene, armature, earlier, now):
        bake(scene, armature, always=False)


def plan_with_others(
    scene: bpy.types.Scene, armature: bpy.types.Object, again: bool = False
) -> cast.Plans:
    """Plan a character with all whom it acts with or comes near."""
    joined = cast.linked(scene, cast.directed(scene, armature))
    group = cast.group_of(scene, joined, [armature])
    while True:
        plans, rest = cast.plan(scene, group, again), joined.keys() - group
        met = [
            other
            for obj, plan in plans.results.items()
            if rest and isinstance(plan, Planner)
            for other in cast.near(scene, roots_of(plan), plans.rigs[obj].body.leg, rest)
        ]
        if not met:
            return plans
        group, again = cast.group_of(scene, joined, [*group, *met]), False


@contextmanager
def _noting(scene: bpy.types.Scene, armature: bpy.types.Object) -> Iterator[None]:
    """Remember an attempt, and why it failed."""
    uid = armature.session_uid
    try:
        attempted[uid] = description(scene, armature)
        yield
    except InputError as error:
        problems[uid] = error.with_traceback(None)
        raise
    problems.pop(uid, None)


def is_live(armature: bpy.types.Object) -> bool:
    """Whether edits are baked without being asked."""
    return bool(is_editable(armature) and not is_newer(armature) and armature.gaitsmith.live)


def is_free(armature: bpy.types.Object) -> bool:
    """Whether its keys can be replaced now."""
    tweaking = armature.animation_data and armature.animation_data.use_tweak_mode
    return armature.mode != "EDIT" and not tweaking


class _Motions:
    """A group's motions, each solved when it is first needed."""

    def __init__(self, scene: bpy.types.Scene, plans: cast.Plans) -> None:
        self.plans, self._last, self._solved = plans, scene.frame_end, dict[str, Motion]()

    def of(self, armature: bpy.types.Object) -> Motion:
        if isinstance(plan := self.plans.results[armature], InputError):
            raise plan
        if armature.name not in self._solved:
            if alone := self.plans.alone:
                earlier = cast.latest.pop(armature.session_uid, None)
                cast.latest.clear()
                cast.latest[armature.session_uid] = solved = solved_again(
                    alone, earlier, self._last
                )
                self._solved[armature.name] = solved.motion
            else:
                self._solved[armature.name] = motion_of(
                    plan, last_frame_of([plan], None, self._last)
                )
        return self._solved[armature.name]

    def stage_of(self, armature: bpy.types.Object) -> Stage:
        """With what the others do to the doors."""
        stage, props = self.plans.stage, dict(self.plans.stage.props)
        for other, plan in self.plans.results.items():
            if other != armature and isinstance(plan, Planner) and plan.timeline.goals.doors:
                for move in self.of(other).props:
                    props[move.name] = replace(
                        props[move.name], moves=(*props[move.name].moves, move)
                    )
        return replace(stage, props=props)


def _key(
    scene: bpy.types.Scene, armature: bpy.types.Object, motions: _Motions, always: bool
) -> None:
    motion, plans, stage = motions.of(armature), motions.plans, motions.stage_of(armature)
    rig, described = plans.rigs[armature], attempted[armature.session_uid]
    last, keyed = trace.trace_of(armature), [Keyed(armature, rig, plans.shots[armature], motion)]
    if always or not last or (last.described, last.solved) != (described, motion_digest(motion)):
        with keyframes.carried(armature):
            baked = key_motion(armature, rig, stage, motion, shots.read_keying(armature))
        found = check_bakes(scene, stage, keyed)[0]
        baked = replace(baked, warnings=(*baked.warnings, *found))
        # The next live update may be a moment away, and must not take such news off the panel.
        _keep_trace(baked, described, last.notes if last and not always else ())
    else:  # A door may have been retimed, or a constraint added, round the same motion.
        found = check_bakes(scene, stage, keyed)[0]
        warnings = [*last.notes, *rig.warnings, *motion.warnings, *found]
        trace.set_warnings(armature, list(dict.fromkeys(warnings)))


def adopt(scene: bpy.types.Scene, baked: Baked, solved: str | None = None) -> None:
    """Take a bake as being what the character's sidebar describes, for the overlay to show.

    `solved` is its motion's digest, where that motion has since been rounded.
    """
    attempted[baked.armature.session_uid] = described = description(scene, baked.armature)
    _keep_trace(baked, described, solved=solved)


def _keep_trace(
    baked: Baked, described: str, earlier_notes: Sequence[str] = (), solved: str | None = None
) -> None:
    notes = list(dict.fromkeys([*baked.notes, *earlier_notes]))
    warnings = list(dict.fromkeys([*notes, *baked.warnings]))
    digests = {"described": described, "solved": solved or motion_digest(baked.motion)}
    motion, stage, shot = baked.motion, baked.stage, timing.beats_of(baked.armature)
    times = {
        "moments": moments(shot, motion, stage.fps),
        "falls": [round(frame_at(step.down, stage), 3) for step in motion.footprints],
        "kinds": [item.do for item in baked.armature.gaitsmith.beats],
        "directed": _digest(repr(shot.beats).encode()),
    }
    trace.store(baked.action, motion, warnings, notes=notes, **digests, **times)
