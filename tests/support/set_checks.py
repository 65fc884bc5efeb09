"""Measuring routes against a set with rays alone, apart from the cells that planned them."""

import numpy as np


def along(mesh, route, step=0.36, spacing=0.02):
    """(n, 3) points that follow the floor under a route. Fails if they end on another storey."""
    points, z = [], route.points[0, 2]
    for index, (start, end) in enumerate(zip(route.points, route.points[1:], strict=False)):
        leg = np.linspace(start, end, 2 + int(np.linalg.norm((end - start)[:2]) / spacing))
        if index in route.jumps:
            z = end[2]
            continue
        storeys = []
        probes = leg + np.array([0, 0, 1e3])
        while not np.isnan(found := mesh.heights(probes, np.inf)).all():
            storeys.append(found)
            probes[:, 2] = found - 1e-4
        for point, levels in zip(leg, np.transpose(storeys).tolist(), strict=True):
            z = next((level for level in levels if abs(level - z) <= step), z)
            points.append((*point[:2], z))
        assert abs(z - end[2]) < 0.01, f"leg {index} ends at height {z}, not {end[2]}"
    return np.array(points)


def room(mesh, points, heights=(0.74, 1.0, 1.3)):
    """The least distance from the trunk's axis to any surface."""
    trunk = (points[::3, None] + np.multiply.outer(heights, [0, 0, 1])).reshape(-1, 3)
    places, _ = mesh.nearest(trunk, 0.6)
    return np.nanmin([0.6, *np.linalg.norm(places - trunk, axis=1)])


def length(route):
    return np.linalg.norm(np.diff(route.points[:, :2], axis=0), axis=1).sum()


def crossings(mesh, starts, ends):
    """Which of the segments between (..., 3) points pass through a surface."""
    starts, ends = np.broadcast_arrays(starts, ends)
    runs = (ends - starts).reshape(-1, 3)
    lengths = np.linalg.norm(runs, axis=1) + 1e-12
    distances, _ = mesh.cast(starts.reshape(-1, 3), runs / lengths[:, None], lengths.max())
    return (distances < lengths).reshape(starts.shape[:-1])


def soles(pose):
    """(frames, side, 4, 3): heel, below the ankle, ball and tip, riding on their bones."""
    body, joints, sides = pose.body, pose.positions(), []
    for side in "LR":
        ankle, points = body.joints[f"foot.{side}"], []
        for role, ahead in ("foot", -body.heel), ("foot", 0), ("toe", body.ball), ("toe", body.tip):
            offset = (ankle[0], ankle[1] - ahead, 0) - body.joints[f"{role}.{side}"]
            points.append(joints[f"{role}.{side}"] + pose.rotation(f"{role}.{side}") @ offset)
        sides.append(np.stack(points, axis=1))
    return np.stack(sides, axis=1)


def sinking(mesh, pose):
    """(frames, side, 4): how far each point of the soles is inside whatever its leg goes into."""
    joints, points = pose.positions(), soles(pose)
    knees, ankles = (np.stack([joints[f"{j}.{s}"] for s in "LR"], 1) for j in ("shin", "foot"))
    # A point that only rests on the ground is not worth looking up.
    short = points + 0.01 * (ankles[:, :, None] - points)
    inside = crossings(mesh, ankles[:, :, None], short) | crossings(mesh, knees, ankles)[..., None]
    depths = np.zeros(inside.shape)
    places, _ = mesh.nearest(points[inside], pose.body.leg)
    depths[inside] = np.linalg.norm(places - points[inside], axis=1)
    return depths


def _gaps_under(mesh, pose, planted, above):
    """(frames, side, 8): the least height above the ground across each sole, from heel to tip."""
    points = soles(pose)
    heel, ball, tip = (points[:, :, None, index] for index in (0, 2, 3))
    shares = np.linspace(0, 1, 6)[:, None]
    rows = np.concatenate([heel + (ball - heel) * shares, (ball + tip) / 2, tip], axis=2)
    across = np.stack([pose.rotation(f"foot.{side}")[:, :, 0] for side in "LR"], axis=1)
    widths = np.array([[-0.45], [0], [0.45]]) * pose.body.foot_width
    grid = (rows[:, :, :, None] + across[:, :, None, None] * widths)[planted]
    floor = mesh.heights(grid.reshape(-1, 3) + np.array([0, 0, above]), np.inf)
    gaps = np.full(rows.shape[:3], np.inf)
    gaps[planted] = np.nan_to_num(grid[..., 2] - floor.reshape(-1, 8, 3), nan=np.inf).min(axis=2)
    return gaps


def walk_figures(mesh, motion):
    """What shows of a solved walk. Lengths are metres on the reference body.

    `hover` is the most that a foot is above the ground when it is lowest in a stance, and
    `ball_gap` the same for its ball. `struck` counts frames with the trunk or head in something.
    """
    pose, size = motion.pose, motion.pose.body.leg / 0.879
    joints, points, body = pose.positions(), soles(pose), pose.body
    gaps = _gaps_under(mesh, pose, motion.contacts, 0.03 * size) / size
    moves = np.linalg.norm(np.diff(points, axis=0), axis=3).min(axis=2) / size
    hover, ball_gap, slide = 0.0, 0.0, 0.0
    for side, contact in enumerate(motion.contacts.T):
        for stance in np.split(np.arange(len(contact)), np.flatnonzero(np.diff(contact)) + 1):
            if contact[stance[0]] and len(stance) > 3:
                hover = max(hover, gaps[stance, side].min())
                ball_gap = max(ball_gap, gaps[stance, side, 4:7].min())
                slide = max(slide, moves[stance[:-1], side].sum())
    crown = joints["head"] + pose.rotation("head")[:, :, 2] * (body.height - body.joints["head"][2])
    struck = crossings(mesh, pose.hips, joints["head"]) | crossings(mesh, joints["head"], crown)
    struck |= crossings(mesh, joints["upper_arm.L"], joints["upper_arm.R"])
    for path in (pose.hips, crown):
        struck[1:] |= crossings(mesh, path[:-1], path[1:])
    return {
        "sink": sinking(mesh, pose).max() / size,
        "hover": hover,
        "ball_gap": ball_gap,
        "slide": slide,
        "struck": int(struck.sum()),
        "hip_jolt": np.linalg.norm(np.diff(pose.hips, 2, axis=0), axis=1).max() / size,
    }
