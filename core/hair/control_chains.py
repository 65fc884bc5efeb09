"""Hair on a control rig swings on its FK controls, as constraints tie its deform bones to those."""

from collections.abc import Mapping

import numpy as np

from ..rig.skeleton import Skeleton, Skin

_SAME_PLACE = 0.05
"""In a bone's own lengths."""


def on_controls(
    skeleton: Skeleton,
    skin: Skin,
    roots: Mapping[int, str],
    roles: Mapping[str, int],
    hierarchy: Mapping[str, str],
) -> tuple[Skin, dict[int, str]]:
    """The skin and the roots, with each deform bone's part given to the bone that leads it.

    That is an FK control for a swinging bone that has one, and a role's bone for the body.
    """
    owners, presets = np.arange(len(skeleton.bones)), {}
    is_free = np.array([not (bone.deform or bone.constraints) for bone in skeleton.bones])
    for bone in np.flatnonzero(skin.weighted).tolist():
        if root := next((root for root in roots if skeleton.carries[root, bone]), None):
            ends = (
                np.linalg.norm(at - at[bone], axis=1) for at in (skeleton.heads, skeleton.tails)
            )
            size = np.linalg.norm(skeleton.tails[bone] - skeleton.heads[bone])
            twins = np.flatnonzero(is_free & (np.maximum(*ends) < _SAME_PLACE * size))
            # Of several in one place, the FK control carries the rest of the chain.
            owners[bone] = max(twins, key=lambda twin: skeleton.carries[twin].sum(), default=bone)
            presets[int(owners[bone])] = roots[root]
            continue
        name = skeleton.names[bone]
        while skeleton.index[name] not in roles.values() and name in hierarchy:
            name = hierarchy[name]
        owners[bone] = skeleton.index[name]
    weighted = np.zeros_like(skin.weighted)
    weighted[owners[skin.weighted]] = True
    tops = {
        b: preset for b, preset in presets.items() if not presets.keys() & skeleton.ancestors(b)
    }
    return Skin(skin.vertices, owners[skin.owners], weighted), tops
