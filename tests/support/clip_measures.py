"""Measures of a clip's joints."""

import numpy as np


def joints(clip, root_motion=True):
    return np.stack(list(clip.played(root_motion).positions().values()), axis=1)


def creep(clip, body):
    """The furthest that a foot creeps in one rest, by the stillest of its heel, ball and tip."""
    pose, worst = clip.played(True), 0.0
    at = pose.positions()
    for side, height in zip("LR", body.ankle_height, strict=True):
        heel = at[f"foot.{side}"] + pose.rotation(f"foot.{side}") @ [0, body.heel, -height]
        ball = at[f"toe.{side}"]
        tip = ball + pose.rotation(f"toe.{side}") @ (
            [0, body.ball - body.tip, -body.joints[f"toe.{side}"][2]]
        )
        moves = np.linalg.norm(np.diff([heel, ball, tip], axis=1), axis=2).min(axis=0)
        events = [event for event in clip.events if event.side == side]
        down = 0.0
        for event in events:
            if event.kind == "foot_up":
                worst = max(worst, moves[int(np.ceil(down)) : int(event.frame)].sum())
            down = event.frame
        if events and events[-1].kind == "footstep":
            worst = max(worst, moves[int(np.ceil(down)) :].sum())
    return worst


def shin_gap(clip):
    """The least distance between the two shins' axes."""
    at, shares = clip.pose.positions(), np.linspace(0, 1, 6)[:, None, None]
    left, right = (at[f"shin.{s}"] * (1 - shares) + at[f"foot.{s}"] * shares for s in "LR")
    return np.linalg.norm(left[:, None] - right, axis=-1).min()
