"""Skeletons whose thighs, shins, upper arms and forearms each consist of several bones."""

from dataclasses import replace

import numpy as np

from support.skeletons import Joint, character

SEGMENTS = {"thigh": "shin", "shin": "foot", "upper_arm": "forearm", "forearm": "hand"}
HIERARCHIES = ("in_line", "fan", "old_rigify", "with_originals", "deform_only", "flat")
"""How the pieces are parented. The last four are an old Rigify rig and its usual exports."""


def _split(built, count):
    for side in "LR":
        for part, following in SEGMENTS.items():
            last, end = f"{part}.{side}", built.joints[f"{following}.{side}"]
            first = built.joints[last]
            skin, span = first.skin, end.head - first.head
            first.skin = skin - np.outer((skin - first.head) @ span, span) / (span @ span) * (
                1 - 1 / count
            )
            for piece in range(1, count):
                name, shift = f"{part}#{piece + 1}.{side}", span * piece / count
                built.joints[name] = Joint(last, first.head + shift, first.skin + shift)
                last = name
            end.parent = last


def _reparent(built, hierarchy):
    joints = built.joints
    for name, joint in list(joints.items()):
        stem, _, side = name.partition(".")
        part = stem.partition("#")[0]
        above = next((p for p, following in SEGMENTS.items() if following == part), None)
        if side not in ("L", "R") or not (above or part in SEGMENTS):
            continue
        piece, knee = "#" in stem, stem in ("shin", "forearm")
        if hierarchy == "with_originals":
            if not piece:
                top = f"ORG-{above}.{side}" if above else joint.parent
                joints[f"ORG-{name}"] = Joint(top, joint.head)
            if not knee and (piece or above):
                joint.parent = f"ORG-{part}.{side}"
        elif hierarchy == "flat" or (hierarchy == "deform_only" and (piece or above) and not knee):
            joint.parent = None
        elif hierarchy == "fan" or (hierarchy == "old_rigify" and not knee):
            joint.parent = f"{part if piece else above}.{side}" if piece or above else joint.parent


def _parents_first(joints):
    ordered = {}
    while len(ordered) < len(joints):
        ordered |= {n: j for n, j in joints.items() if j.parent is None or j.parent in ordered}
    return ordered


def segmented(count, hierarchy, *traits, named=True, seed=0):
    """With names such as `DEF-shin.02.L`, or random ones. With an even seed, tails are true."""
    spans = {}

    def change(built):
        _split(built, count)
        spans.update({j.parent: j.head for n, j in built.joints.items() if j.parent and "." in n})
        _reparent(built, hierarchy)
        built.joints = _parents_first(built.joints)
        built.soles = {name: joint.skin[:, 2] < 1e-9 for name, joint in built.joints.items()}
        spans["order"] = list(built.joints)

    made = character(*traits, naming="rigify" if named else None, seed=seed, change=change)
    names, tails = list(made.skeleton.names), made.skeleton.tails.copy()
    for index, working in enumerate(spans["order"]):
        stem, _, side = working.partition(".")
        part, _, piece = stem.partition("#")
        if named and part in SEGMENTS:
            names[index] = f"DEF-{part}.0{piece or 1}.{side}"
        if part in (*SEGMENTS, "shoulder") and seed % 2 == 0:
            tails[index] = spans[working]
    renamed = dict(zip(made.skeleton.names, names, strict=True))
    bones = tuple(replace(bone, name=renamed[bone.name]) for bone in made.skeleton.bones)
    return replace(
        made,
        skeleton=replace(made.skeleton, bones=bones, tails=tails),
        roles={role: renamed[name] for role, name in made.roles.items()},
    )
