"""Puts clips on an armature without touching it: their channels, and where its bones go."""

from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import replace

import bpy
import numpy as np

from ...core.arrays import Floats
from ...core.clips.clip import Clip
from ...core.rig import Channels, Rig
from .. import keys
from ..hair.clips import clip_chains
from ..keys.actions import SLOTTED
from ..keys.overwritten import get_value, set_value
from ..rigs.bones import matrices, read_armature
from ..rigs.evaluation import exact_channels
from ..rigs.kinematics import is_plain, posed_bones
from ..rigs.scratch import scratch_copy


class ClipEvaluator:
    """For one armature, until `cleanup` closes."""

    def __init__(
        self,
        scene: bpy.types.Scene,
        character: tuple[bpy.types.Object, Rig],
        clips: Mapping[str, Clip],
        fps: float,
        cleanup: ExitStack,
    ) -> None:
        self._armature, self._rig = character
        self._read = read_armature(self._armature)
        self._clips = clips
        # Hair finds its colliders in the user's scene, but swings at the clips' frame rate.
        self._scene = scene.copy()
        cleanup.callback(bpy.data.scenes.remove, self._scene)
        self._scene.render.fps, self._scene.render.fps_base = round(fps), round(fps) / fps
        self._copy, self._evaluated = cleanup.enter_context(scratch_copy(self._armature))
        if (data := self._armature.data).pose_position == "REST":
            cleanup.callback(setattr, data, "pose_position", "REST")
            data.pose_position = "POSE"
        self._chains = clip_chains(self._scene, self._armature, clips, self._travelling)

    def channels(self, name: str, root_motion: bool) -> Channels:
        """For an action that starts where the model stands."""
        pose = self._clips[name].played(root_motion, *self._rig.placement())
        return self._with_chains(exact_channels(self._armature, self._rig, pose), name)

    def bones(self, name: str) -> Floats:
        """(frames, bones, 4, 4) as the clip plays in place at the origin, in scene units."""
        clip = self._clips[name]
        at_origin = replace(self._rig, origin=np.zeros(3), yaw=0.0)
        channels = exact_channels(self._armature, at_origin, clip.pose)
        posed = self._posed(self._with_chains(channels, name))
        if clip.loop:
            posed[-1] = posed[0]
        model = np.eye(4)
        model[:3, :3] = self._read.space.axes * self._read.space.scale
        return np.asarray(model @ posed)

    def _posed(self, channels: Channels) -> Floats:
        if is_plain(self._armature):
            return posed_bones(self._armature, self._read, channels)
        posed = []
        # A change of frame costs a control rig half as much as setting its pose does.
        with _playing(self._copy, channels):
            copy, stage = self._evaluated(), self._copy.users_scene[0]
            for frame in range(channels.values.shape[1]):
                stage.frame_set(frame)
                posed.append(matrices(copy.pose.bones, "matrix")[self._read.order])
        return np.array(posed)

    def _with_chains(self, channels: Channels, name: str) -> Channels:
        return channels.merged(self._chains[name]) if self._chains else channels

    def _travelling(self, name: str) -> AbstractContextManager[None]:
        """Hair and skirt bones feel the travel, whether or not the clip keeps it."""
        pose = self._clips[name].played(True, *self._rig.placement())
        return _playing(self._armature, self._rig.channels(pose))


@contextmanager
def _playing(armature: bpy.types.Object, channels: Channels) -> Iterator[None]:
    """Channels from frame 0, in place of all other animation."""
    with ExitStack() as cleanup:
        # Playing an action, in any scene, overwrites the pose.
        for path in dict.fromkeys(map(keys.data_path, (*channels.moving, *channels.fixed))):
            value = get_value(armature, path)
            kept = value if isinstance(value, int | float) else value[:]
            cleanup.callback(set_value, armature, path, kept)
        action = keys.write_action(armature, channels, np.arange(channels.values.shape[1]))
        cleanup.callback(bpy.data.actions.remove, action)
        if armature.animation_data is None:
            armature.animation_data_create()
            cleanup.callback(armature.animation_data_clear)
        data = armature.animation_data
        wanted = {"use_tweak_mode": False, "use_nla": False, "action": action}
        wanted |= {"action_influence": 1.0, "action_blend_type": "REPLACE"}
        if SLOTTED:
            cleanup.callback(setattr, data, "last_slot_identifier", data.last_slot_identifier)
            if data.action_slot:
                cleanup.callback(setattr, data, "action_slot", data.action_slot)
        for name, value in wanted.items():
            cleanup.callback(setattr, data, name, getattr(data, name))
            setattr(data, name, value)
        if SLOTTED:
            data.action_slot = action.slots[0]
        yield
