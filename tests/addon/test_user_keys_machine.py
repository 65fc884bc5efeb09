"""Any order of baking, editing, copying, renaming, removing and undoing keeps the user's keys.

Polish is measured as the departure of evaluated bones from a plain bake of the same shot.
"""

from copy import deepcopy
from dataclasses import dataclass, field
from functools import cache

import bpy
import numpy as np
import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from gaitsmith.addon import keys
from gaitsmith.addon.ui import shots
from gaitsmith.addon.ui.trace import trace_of
from gaitsmith.core.beats import MoveTo
from gaitsmith.core.shot import Shot
from support import polishing as do
from support.directing import add_hero, catch_up, select
from support.polishing import contents, departure, local_poses

SHOTS = [Shot([MoveTo(goal)]) for goal in ((0, -1, 0), (1, -0.5, 0), (-0.5, -1.5, 0))]
OPS = bpy.ops.gaitsmith


def fresh_hero():
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    hero = add_hero(bpy.context.scene, SHOTS[0], frames=40)
    bpy.data.objects.remove(hero.children[0])
    OPS.bake()
    return hero


@cache
def plain_poses():
    hero, poses = fresh_hero(), []
    for shot in SHOTS:
        shots.write_shot(hero, shot)
        OPS.bake()
        poses.append(local_poses(hero))
    return poses


@dataclass
class Expected:
    """What the user has made so far."""

    shot: int | None = 0
    """None once Gaitsmith is removed."""
    polish: np.ndarray | float = 0.0
    untouchable: dict = field(default_factory=dict)
    """The contents of actions, by name."""
    others: dict = field(default_factory=dict)
    """The poses of duplicates, by name."""


class Session(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.plain, self.name = plain_poses(), fresh_hero().name
        self.expected, self.history, self.count = Expected(), [], 0
        self.done()

    @property
    def hero(self):
        return bpy.data.objects[self.name]

    @property
    def baked(self):
        return next(filter(keys.is_ours, keys.actions_of(self.hero, muted=False)))

    def done(self):
        bpy.ops.ed.undo_push(message="Step")
        self.history.append(deepcopy(self.expected))

    def measured(self):
        return departure(local_poses(self.hero), self.plain[self.expected.shot])

    def edited(self):
        """The user's own edit changes whatever shares the action: that is not ours to judge."""
        expected = self.expected
        expected.polish = self.measured()
        expected.others = {name: local_poses(bpy.data.objects[name]) for name in expected.others}
        expected.untouchable = {n: contents(bpy.data.actions[n]) for n in expected.untouchable}
        self.done()

    def protect(self, action):
        self.expected.untouchable[action.name] = contents(action)
        self.done()

    is_baked = precondition(lambda self: self.expected.shot is not None)

    @rule(shot=st.integers(0, 2), nla=st.booleans(), live=st.booleans())
    def bake(self, shot, nla, live):
        hero, expected = self.hero, self.expected
        active, was_removed = hero.animation_data.action, expected.shot is None
        unticked = hero.gaitsmith.nla and not nla and not was_removed
        shots.write_shot(hero, SHOTS[shot])
        hero.gaitsmith.nla, expected.shot = nla, shot
        catch_up() if live and not was_removed else OPS.bake()
        if active and unticked and active not in keys.actions_of(hero, muted=False):
            assert any(f"'{active.name}'" in text for text in trace_of(hero).warnings)
            expected.untouchable[active.name], expected.polish = contents(active), self.measured()
        if was_removed:
            expected.polish = self.measured()
        self.done()

    @is_baked
    @rule(bone=st.sampled_from(do.PROBES), frame=st.sampled_from(do.FRAMES))
    def pose(self, bone, frame):
        do.pose_and_key(self.hero, bone, frame)
        self.edited()

    @is_baked
    @rule()
    def key_own_channel(self):
        do.key_own_channel(self.hero)
        self.edited()

    @is_baked
    @rule(edit=st.sampled_from(do.CURVE_EDITS))
    def edit_curves(self, edit):
        do.edit_curves(self.baked, edit)
        self.edited()

    @is_baked
    @rule(play=st.booleans())
    def copy_action(self, play):
        data, copy = self.hero.animation_data, self.baked.copy()
        if play and data.action == self.baked:
            # Blender would drop the original on saving, as it does any action that is left.
            data.action.use_fake_user, data.action = True, copy
        else:
            copy.use_fake_user = True
        self.protect(copy)

    @is_baked
    @rule(how=st.sampled_from(["rename", "asset", "fake user"]))
    def claim(self, how):
        action = self.baked
        if how == "rename":
            self.count += 1
            self.expected.untouchable.pop(action.name, None)
            action.name = f"Take {self.count}"
        elif how == "asset":
            action.asset_mark()
        else:
            action.use_fake_user = True
        self.protect(action)

    @is_baked
    @precondition(lambda self: not self.expected.others)
    @rule(swap=st.booleans())
    def duplicate(self, swap):
        twin = self.hero.copy()
        bpy.context.scene.collection.objects.link(twin)
        if swap:
            name = self.name
            self.hero.name, twin.name, twin = "Original", name, self.hero
            twin.name, self.hero.name = "Original", name
        twin.gaitsmith.live = False
        select(self.hero)
        self.expected.others[twin.name] = local_poses(twin)
        self.done()

    @is_baked
    @rule()
    def remove(self):
        """Every key that differs from a plain bake must be in some action that will be saved."""
        hero, baked = self.hero, self.baked
        layers = {a.name: contents(a) for a in keys.actions_of(hero) if not keys.is_ours(a)}
        unlayered = np.abs(self.expected.polish).max() > 0.01 and not layers
        before, name = contents(baked), baked.name
        OPS.remove()
        self.expected.untouchable |= layers
        if (
            unlayered
            and contents(bpy.data.actions.get(name) or hero.animation_data.action) != before
        ):
            theirs = {one: points for one, points in before.items() if one[0].endswith("scale")}
            assert theirs
            assert theirs.items() <= contents(hero.animation_data.action).items()
        self.expected.shot = None
        self.done()

    @precondition(lambda self: len(self.history) > 1)
    @rule()
    def undo(self):
        bpy.ops.ed.undo()
        self.history.pop()
        self.expected = deepcopy(self.history[-1])
        catch_up()

    @invariant()
    def polish_plays_once(self):
        if self.expected.shot is not None:
            assert np.abs(self.measured() - self.expected.polish).max() < 2e-3

    @invariant()
    def the_user_s_actions_are_unchanged_and_would_be_saved(self):
        for name, curves in self.expected.untouchable.items():
            assert bpy.data.actions[name].users
            assert contents(bpy.data.actions[name]) == curves

    @invariant()
    def duplicates_play_as_they_did(self):
        for name, poses in self.expected.others.items():
            assert np.abs(departure(local_poses(bpy.data.objects[name]), poses)).max() < 1e-5


@pytest.mark.parametrize("sessions", [2, pytest.param(12, marks=pytest.mark.slow)])
def test_no_session_loses_a_key(sessions):
    limits = settings(
        max_examples=sessions, stateful_step_count=14, suppress_health_check=list(HealthCheck)
    )
    run_state_machine_as_test(Session, settings=limits)
