"""Imports run one way, in the order that docs/architecture.md gives. Nothing is imported here."""

import ast
import re
import sys
from collections import defaultdict
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).parents[2]
PACKAGES = ("core", "models", "farm", "addon")
USES = {"core": (), "models": ("core",), "farm": ("core",), "addon": ("core", "models", "farm")}
"""The other packages that each may import."""
LAYERS = {
    "core": (
        "math", "terrain rig", "capture", "styles", "motion hair verify", "fitting crowd", "jobs",
        "clips",
    ),
    "addon": (
        "keys", "rigs", "scene preview capture", "verify props", "baking hair", "export ui",
        "files clips crowd", "commands",
    ),
}  # fmt: skip
"""From the bottom up. Each part may import those of the layers below it."""
SHARED = {"environment", "data"}
STAGES = {"trajectory", "footsteps", "body", "pose", "strides"}
MAY_IMPORT = dict.fromkeys(STAGES, SHARED) | {
    "data": {"environment"},
    "beats": SHARED | {"trajectory"},
    "planner": SHARED | STAGES | {"beats"},
    "events": SHARED | {"props"},
    "props": SHARED,
    "cast": SHARED | {"trajectory", "beats", "planner"},
    "incremental": {"beats", "planner"},
    "course": SHARED | {"trajectory", "footsteps", "planner"},
    None: SHARED | {"planner", "course", "incremental", "cast", "events", "props", "strides"},
}
"""Within core/motion, by folder. None stands for everything outside it."""
SOURCES = sorted(path for package in PACKAGES for path in (ROOT / package).rglob("*.py"))
_SPELLINGS = {str(path) for path in (*SOURCES, *ROOT.glob("*.py"))}


def source_of(stem):
    """By its exact name: on Windows and macOS, `Character.py` would find `character.py`."""
    paths = (stem / "__init__.py", stem.with_suffix(".py"))
    return next((p for p in paths if str(p) in _SPELLINGS), None)


@cache
def imports_of(path):
    """The project's files and the outside packages that a file imports, in functions too."""
    files, outside = set(), set()
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            outside |= {alias.name.partition(".")[0] for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and not node.level:
            outside.add(node.module.partition(".")[0])
        elif isinstance(node, ast.ImportFrom):
            base = path.parents[node.level - 1].joinpath(*(node.module or "").split("."))
            files |= {source_of(base / alias.name) or source_of(base) for alias in node.names}
    return files, outside - sys.stdlib_module_names


def part_of(path):
    """Such as ("core", "motion") or ("addon", "baking")."""
    return path.relative_to(ROOT).with_suffix("").parts[:2]


@cache
def parts():
    """What each part imports of the others."""
    used = defaultdict(set)
    for path in SOURCES:
        used[part_of(path)] |= {*map(part_of, imports_of(path)[0])} - {part_of(path)}
    return dict(used)


def test_no_files_and_no_folders_import_each_other_in_a_circle():
    for graph in ({path: imports_of(path)[0] for path in SOURCES}, parts()):
        assert set(TopologicalSorter(graph).static_order()) == set(graph)


def test_the_core_needs_only_numpy_and_the_farm_no_blender():
    def outside(package):
        return {name for p in SOURCES if part_of(p)[0] == package for name in imports_of(p)[1]}

    assert outside("core") == {"numpy"}
    assert outside("farm") <= {"numpy", "distributed"}
    assert "bpy" in outside("addon")
    assert "gaitsmith" not in outside("addon") | outside("models"), "Imports are relative."


def test_packages_and_their_folders_import_only_what_lies_below_them():
    height = {
        (package, name): level
        for package, layers in LAYERS.items()
        for level, layer in enumerate(layers)
        for name in layer.split()
    }
    folders = {part_of(path) for path in SOURCES if len(path.relative_to(ROOT).parts) > 2}
    assert folders <= height.keys() <= parts().keys()

    def is_allowed(user, used):
        if user[0] != used[0]:
            return used[0] in USES[user[0]]
        return user not in height or used not in height or height[used] < height[user]

    pairs = [(user, used) for user, every in parts().items() for used in every]
    assert [pair for pair in pairs if not is_allowed(*pair)] == []


def test_the_manual_gives_these_layers_and_names_modules_that_exist():
    page = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    for package, layers in LAYERS.items():
        listed = " < ".join(layer.replace(" ", ", ") for layer in layers)
        assert f"{package}: {listed}\n" in page
    for stage, row in re.findall(r"(?m)^\| `(\w+)/` \| (`.*?) \|", page):
        modules = {path.stem for path in (ROOT / "core/motion" / stage).glob("[!_]*.py")}
        assert set(re.findall(r"`(\w+)`", row)) <= modules, stage
    assert all(f"| `{stage}/` |" in page for stage in SHARED | STAGES | {"beats"})


def stage_of(path):
    parts = path.relative_to(ROOT).with_suffix("").parts
    return parts[2] if parts[:2] == ("core", "motion") else None


def test_the_stages_of_the_motion_share_records_and_never_import_each_other():
    for path in SOURCES:
        used = {*map(stage_of, imports_of(path)[0])} - {None, stage_of(path)}
        assert used <= MAY_IMPORT.get(stage_of(path), set()), path
