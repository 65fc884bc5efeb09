"""Where a piece of ground is at any time, and how far it has carried what stands on it."""

import numpy as np

from ...arrays import Floats
from ...math.interpolation import lerp
from ...terrain.mesh import TriangleMesh
from .ground import moved

_JUMP_BACK, _CARRYING_ON = 1.5, 0.5
"""A loop jumps back by over this many frames' travel, then keeps over this share of its speed."""


class MoverMotion:
    """A mesh's rigid motion since the first frame, in scene units, read at fractional frames.

    Escalators and conveyors are animated as loops that jump back. Their riders carry on instead.
    """

    def __init__(self, mesh: TriangleMesh, motion: Floats) -> None:
        self.mesh, self._carrying = mesh, np.array(motion, float)
        travel = np.diff(moved(motion, np.nan_to_num(mesh.bounds).mean(axis=0)), axis=0)
        before, back, onward = (
            (travel[:-2] * travel[i:][: len(travel[2:])]).sum(1) for i in range(3)
        )
        loops = (before > 0) & (back < -_JUMP_BACK * before) & (onward > _CARRYING_ON * before)
        # A loop that jumps back at once has no travel before it to go by.
        if (
            at_once := len(travel) > 2
            and travel[0] @ travel[1] < -_JUMP_BACK * travel[1] @ travel[2] < 0
        ):
            undo = np.linalg.inv(motion[1])
            self._carrying[1:] = motion[1:] @ undo @ motion[2] @ undo @ motion[0]
        for frame in np.flatnonzero(loops) + 2:
            earlier, last = self._carrying[frame - 2 : frame]
            rebased = np.linalg.inv(motion[frame]) @ last @ np.linalg.inv(earlier) @ last
            self._carrying[frame:] = motion[frame:] @ rebased
        self._jumps = np.linalg.inv(self._carrying) @ motion if loops.any() or at_once else None

    def carrying(self, frames: Floats) -> Floats:
        """(frames, 4, 4): the motion of a rider. The last frame holds."""
        last = len(self._carrying) - 1
        frames = frames.clip(0, last)
        below = frames.astype(int)
        ends = self._carrying[below], self._carrying[np.minimum(below + 1, last)]
        return np.asarray(lerp(*ends, (frames - below)[:, None, None]))

    def placed(self, frames: Floats) -> Floats:
        """(frames, 4, 4): the motion of the mesh."""
        if self._jumps is None:
            return self.carrying(frames)
        jumps = self._jumps[frames.clip(0, len(self._jumps) - 1).astype(int)]
        return np.asarray(self.carrying(frames) @ jumps)
