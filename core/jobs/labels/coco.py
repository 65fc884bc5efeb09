"""Person keypoints in the format of the COCO data set."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from ..recording import Recording
from ..version import product_version
from .segments import landmarks

_PARTS = {"eye": "eye", "ear": "ear", "shoulder": "upper_arm", "elbow": "forearm", "wrist": "hand"}
_PARTS |= {"hip": "thigh", "knee": "shin", "ankle": "foot"}
KEYPOINTS = {"nose": "nose"} | {
    f"{side}_{name}": f"{part}.{side[0].upper()}"
    for name, part in _PARTS.items()
    for side in ("left", "right")
}
"""COCO's names in its order, each with our landmark."""
LIMBS = (
    *((16, 14), (14, 12), (17, 15), (15, 13), (12, 13), (6, 12), (7, 13), (6, 7), (6, 8), (7, 9)),
    *((8, 10), (9, 11), (2, 3), (1, 2), (1, 3), (2, 4), (3, 5), (4, 6), (5, 7)),
)
"""Pairs of keypoints, counted from 1."""
_FILLED = 0.53
"""The share of its box that stands for a person's `area`, as is usual without masks."""


def coco_table(recording: Recording, images: Mapping[int, str]) -> dict[str, Any]:
    """`images` are file names by frame. Whoever has no keypoint in sight is left out."""
    assert recording.lens
    size, annotations = recording.lens.resolution, []
    rows = np.array(list(images)) - recording.frames[0]
    people = zip(recording.results, recording.bones, recording.sights, strict=True)
    for number, (result, bones, sight) in enumerate(people, 1):
        points = landmarks(result.motion.pose, bones)
        columns = [list(points).index(name) for name in KEYPOINTS.values()]
        pixels = recording.lens.project(np.stack([*points.values()], axis=1)[:, columns])[
            rows, :, :2
        ]
        inside = ((pixels >= 0) & (pixels < size)).all(axis=-1)
        flags = inside * (1 + sight.visible[rows][:, columns])
        for frame, at, own, box in zip(images, pixels, flags, sight.boxes[rows], strict=True):
            if (own == 2).any() and np.isfinite(box).all():
                spots = zip(
                    np.where(own[:, None], at, 0).round(2).tolist(), own.tolist(), strict=True
                )
                annotations.append({
                    "image_id": frame,
                    "category_id": 1,
                    "track_id": number,
                    "keypoints": [n for spot, flag in spots for n in (*spot, flag)],
                    "num_keypoints": int((own > 0).sum()),
                    "bbox": box.astype(float).round(2).tolist(),
                    "area": round(_FILLED * float(box[2] * box[3]), 1),
                    "iscrowd": 0,
                })  # fmt: skip
    listed = [
        {"id": frame, "file_name": name, "frame": frame, "width": size[0], "height": size[1]}
        for frame, name in images.items()
    ]
    return _document(listed, annotations)


def merged(tables: Iterable[tuple[str, Mapping[str, Any]]]) -> dict[str, Any]:
    """One data set of several, each with the folder that its file names start from."""
    images: list[dict[str, Any]] = []
    annotations = []
    for folder, table in tables:
        ids = {image["id"]: len(images) + n for n, image in enumerate(table["images"], 1)}
        prefix = "" if folder == "." else f"{folder}/"
        images += [
            it | {"id": ids[it["id"]], "file_name": prefix + it["file_name"]}
            for it in table["images"]
        ]
        annotations += [it | {"image_id": ids[it["image_id"]]} for it in table["annotations"]]
    return _document(images, annotations)


def _document(images: list[dict[str, Any]], annotations: list[dict[str, Any]]) -> dict[str, Any]:
    person = {"id": 1, "name": "person", "supercategory": "person"}
    return {
        "info": {"description": "Synthetic people", "version": f"Gaitsmith {product_version()}"},
        "licenses": [],
        "categories": [person | {"keypoints": list(KEYPOINTS), "skeleton": LIMBS}],
        "images": images,
        "annotations": [it | {"id": number} for number, it in enumerate(annotations, 1)],
    }
