import unicodedata
from dataclasses import replace

import numpy as np
import pytest

from gaitsmith.core.errors import InputError
from gaitsmith.core.math.rotations import about
from gaitsmith.core.math.vectors import X, Y, Z
from gaitsmith.core.rig import load_mapping
from gaitsmith.core.rig.build import build_rig
from gaitsmith.core.rig.mapping import map_roles
from gaitsmith.core.rig.mirror import mirrored
from gaitsmith.core.rig.roles import REQUIRED
from gaitsmith.core.rig.saved import mapping_text
from support.segments import HIERARCHIES, segmented
from support.skeletons import NAMINGS, TRAITS, character, crowded, random_turns


def found(made, chosen=None):
    roles = map_roles(made.skeleton, made.skin, chosen)
    return {role: made.skeleton.names[bone] for role, bone in roles.items() if role != "root"}


def mixed(seed, naming):
    random = np.random.default_rng(seed)
    traits = [str(trait) for trait in random.choice(TRAITS, random.integers(2, 7), replace=False)]
    turn, scale = random_turns(random, 1)[0], 10 ** random.uniform(-1, 2)
    shift = random.normal(size=3) * 20 * scale
    return character(*traits, naming=naming, seed=seed, turn=turn, scale=scale, shift=shift)


def renamed(made, names):
    bones = tuple(replace(b, name=names.get(b.name, b.name)) for b in made.skeleton.bones)
    roles = {role: names.get(name, name) for role, name in made.roles.items()}
    return replace(made, skeleton=replace(made.skeleton, bones=bones), roles=roles)


@pytest.mark.parametrize("mesh", [(), ("no_mesh",)])
@pytest.mark.parametrize("trait", TRAITS)
def test_each_oddity_is_mapped_without_names(trait, mesh):
    made = character(trait, *mesh, seed=TRAITS.index(trait))
    assert found(made) == made.roles


@pytest.mark.parametrize("seed", range(24))
def test_every_family_in_any_mix_of_oddities_axes_and_sizes(seed):
    made = mixed(seed, list(NAMINGS)[seed % len(NAMINGS)])
    assert found(made) == made.roles


@pytest.mark.parametrize("seed", range(24, 40))
def test_random_names_in_any_mix_of_oddities_axes_and_sizes(seed):
    made = mixed(seed, None)
    assert found(made) == made.roles


def joints(made, roles):
    return {
        role: made.skeleton.heads[made.skeleton.index[roles[role]]].tolist() for role in made.roles
    }


@pytest.mark.parametrize("hierarchy", HIERARCHIES)
@pytest.mark.parametrize(
    ("pieces", "named", "seed", "traits"),
    [(2, True, 1, ()), (3, True, 1, ("no_mesh", "a_pose")), (2, False, 0, ()), (4, False, 2, ())],
)
def test_limbs_of_several_pieces_are_mapped_at_their_joints(hierarchy, pieces, named, seed, traits):
    made = segmented(pieces, hierarchy, *traits, named=named, seed=seed)
    assert joints(made, found(made)) == joints(made, made.roles)


@pytest.mark.parametrize("hierarchy", HIERARCHIES)
def test_a_piece_of_the_shin_is_no_foot_even_if_it_moves_the_shoe(hierarchy):
    made = segmented(2, hierarchy, "no_toes")
    index, owners = made.skeleton.index, made.skin.owners.copy()
    for side in "LR":
        owners[owners == index[f"DEF-foot.{side}"]] = index[f"DEF-shin.02.{side}"]
    weighted = np.isin(np.arange(len(index)), owners)
    made = replace(made, skin=replace(made.skin, owners=owners, weighted=weighted))
    assert joints(made, found(made)) == joints(made, made.roles)


def test_seven_hundred_bones():
    made = crowded(700)
    assert len(made.skeleton.bones) == 700
    assert found(made) == made.roles


def test_shape_wins_over_names_that_put_left_on_the_right():
    made = character(naming="mixamo")
    swap = {name: mirrored(made.skeleton, name) for name in made.roles.values() if "Left" in name}
    made = renamed(made, swap | {right: left for left, right in swap.items()})
    assert "Right" in made.roles["thigh.L"]
    assert found(made) == made.roles


def test_a_bone_called_hips_that_carries_no_legs_is_spine():
    made = character(naming="ready_player_me")
    made = renamed(made, {"Hips": "Body", "Spine1": "Hips"})
    assert found(made) == made.roles


@pytest.mark.parametrize("prefix", ["", "Character1_", "Old Sailor "])
def test_a_flat_list_of_bones_is_mapped_by_its_names(prefix):
    made = character("a_pose", naming="unreal")
    made = renamed(made, {name: prefix + name for name in made.skeleton.names})
    flat = tuple(replace(bone, parent=-1) for bone in made.skeleton.bones)
    roles = found(replace(made, skeleton=replace(made.skeleton, bones=flat)))
    assert roles == made.roles


@pytest.mark.parametrize(
    ("naming", "label"),
    [("mixamo", "Mixamo"), ("vroid", "VRoid"), ("daz", "Daz"), ("mmd", "MMD"), ("biped", "Biped")],
)
def test_the_family_is_named(naming, label):
    made = character(naming=naming)
    assert label in build_rig(made.skeleton, made.skin).family


def on_all_fours(built):
    built.turn("spine.0", X, 88)
    for side in "LR":
        built.turn(f"upper_arm.{side}", X, -88)


def like_a_dinosaur(built):
    built.turn("spine.0", X, 70)
    built.turn("tail0", X, 50)


def with_tiny_arms(built):
    like_a_dinosaur(built)
    for name, joint in built.joints.items():
        if name.startswith(("forearm", "hand")):
            shoulder = built.joints[f"upper_arm.{name[-1]}"].head
            joint.head = shoulder + 0.2 * (joint.head - shoulder)


def folded(hip, knee):
    def change(built):
        for side in "LR":
            built.turn(f"thigh.{side}", X, -hip)
            built.turn(f"shin.{side}", X, knee)

    return change


def without(*parts):
    def change(built):
        for name, joint in list(built.joints.items()):
            if name.partition(".")[0] in parts or joint.parent not in (None, *built.joints):
                del built.joints[name]

    return change


@pytest.mark.parametrize("naming", [None, "mixamo"])
@pytest.mark.parametrize(
    ("traits", "change", "reason"),
    [
        (("arms_down", "stubby", "tail"), on_all_fours, "quadruped"),
        (("arms_down", "tail"), like_a_dinosaur, "tail"),
        (("arms_down", "tail", "no_fingers"), with_tiny_arms, "tail"),
        (("no_fingers",), without("shin", "forearm"), "knees"),
        (("no_clavicles",), without("forearm"), "elbows"),
        (("no_neck",), without("head"), "head"),
        ((), without("foot"), "no feet"),
        ((), folded(0, 160), "folded"),
        ((), folded(110, 140), "folded"),
    ],
)
def test_other_bodies_are_refused_with_the_reason(traits, change, reason, naming):
    with pytest.raises(InputError, match=reason):
        found(character(*traits, naming=naming, change=change))


@pytest.mark.parametrize("count", [1, 2, 30])
def test_bones_all_in_one_place_are_refused(count):
    made = character(change=lambda built: [built.joints.pop(n) for n in list(built.joints)[count:]])
    heap = replace(made.skeleton, heads=np.zeros((count, 3)), tails=np.tile(Z, (count, 1)))
    with pytest.raises(InputError, match="knees"):
        found(replace(made, skeleton=heap))


def test_picked_bones_win_and_optional_roles_can_be_left_out():
    made = character("long_spine", naming="unreal")
    roles = found(made, {"head": "NECK_2 ", "toe.L": "", "toe.R": "", "spine.1": ""})
    assert roles["head"] == "neck_2"
    assert "toe.L" not in roles
    assert [roles[f"spine.{n}"] for n in range(4)] == ["spine_1", "spine_3", "spine_4", "spine_5"]


def test_a_full_set_of_picks_needs_no_search():
    made = character("loose_feet", change=lambda built: built.turn("thigh.L", Y, -100))
    chosen = {role: made.roles[role] for role in REQUIRED}
    assert found(made, chosen).items() >= chosen.items()


def test_every_bad_pick_is_reported_at_once():
    with pytest.raises(InputError) as raised:
        found(character(naming="unreal"), {"thihg.L": "thigh_l", "head": "hed", "hips": ""})
    assert len(raised.value.problems) == 3
    assert "'thigh.L'" in str(raised.value)
    assert "'head'" in str(raised.value)


@pytest.mark.parametrize(
    ("chosen", "reason"),
    [
        ({"thigh.L": "calf_l", "shin.L": "thigh_l"}, "wrong way round"),
        ({"hand.L": "hand_r", "hand.R": "hand_r"}, "is both"),
    ],
)
def test_picks_that_make_no_body_are_refused(chosen, reason):
    with pytest.raises(InputError, match=reason):
        found(character(naming="unreal"), chosen)


@pytest.mark.parametrize("naming", [None, *NAMINGS])
def test_mirroring_finds_the_other_side(naming):
    made = character("skirt", "ik_bones", naming=naming, turn=about(Z, 0.7))
    for part in ("thigh", "foot", "forearm"):
        assert mirrored(made.skeleton, made.roles[f"{part}.L"]) == made.roles[f"{part}.R"]
        assert mirrored(made.skeleton, made.roles[f"{part}.R"]) == made.roles[f"{part}.L"]
    assert mirrored(made.skeleton, made.roles["head"]) is None


def test_a_saved_mapping_reads_back(tmp_path):
    roles = {"hips": 'a "b" \\ c', "toe.L": "", "thigh.L": "左足", "spine.10": "é\t\x7f"}
    (tmp_path / "m.toml").write_text(mapping_text(roles), encoding="utf-8")
    assert load_mapping(tmp_path / "m.toml") == roles


def test_a_typed_mapping_may_be_untidy(tmp_path):
    text = '\ufeffVersion = 1\r\n[Roles]\r\nThigh.l = "Fémur"\r\n'
    (tmp_path / "m.TOML").write_bytes(unicodedata.normalize("NFD", text).encode())
    made = renamed(character(naming="unreal"), {"thigh_l": "Fémur"})
    assert found(made, load_mapping(tmp_path / "m.TOML")) == made.roles


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("version = 2\n[roles]", "newer"),
        ("[roles]", "version"),
        ("version = 1\n[role]", "'roles'"),
        ('version = 1\n[roles]\nhed = "x"', "'head'"),
        ("version = 1\n[roles]\nhead = 3", "quotes"),
        ('version = 1\n[roles]\nhead = "a"\nHEAD = "b"', "twice"),
    ],
)
def test_a_bad_mapping_file_is_refused(tmp_path, text, reason):
    (tmp_path / "m.toml").write_text(text)
    with pytest.raises(InputError, match=reason):
        load_mapping(tmp_path / "m.toml")
