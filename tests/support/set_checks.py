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
