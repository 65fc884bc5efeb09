"""Every English text that the add-on shows, found in its source and in what it registers."""

import ast
from pathlib import Path

import bpy

import gaitsmith
from gaitsmith.addon.ui.panels.widgets import symbol_of
from gaitsmith.addon.ui.settings.fields import title
from gaitsmith.core.parameters import GROUPS, PARAMETERS
from gaitsmith.core.styles import DEFAULT, style_names

ADDON = Path(gaitsmith.__file__).parent / "addon"
TRANSLATORS = ("pgettext", "iface_", "tip_", "rpt_", "n_")
SHOWN = ("text", "heading", "placeholder", "confirm_text")


def literals(node):
    if isinstance(node, ast.IfExp):
        return literals(node.body) | literals(node.orelse)
    return {node.value} if isinstance(node, ast.Constant) and isinstance(node.value, str) else set()


def in_source(source):
    found = set()
    for call in ast.walk(ast.parse(source)):
        if not isinstance(call, ast.Call):
            continue
        name = getattr(call.func, "id", getattr(call.func, "attr", ""))
        if call.args and (name in TRANSLATORS or name.startswith("pgettext")):
            found |= literals(call.args[0])
        for keyword in call.keywords:
            found |= literals(keyword.value) if keyword.arg in SHOWN else set()
    return found


def descendants(kind):
    return {found for child in kind.__subclasses__() for found in (child, *descendants(child))}


def registered():
    kinds = (getattr(bpy.types, name) for name in ("Operator", "Panel", "Menu", "PropertyGroup"))
    return [
        found
        for kind in kinds
        for found in descendants(kind)
        if "bl_rna" in vars(found)
        and (found.__module__.startswith("gaitsmith.") or found.__name__.startswith("GAITSMITH"))
    ]


def in_class(kind):
    found = {getattr(kind, "bl_label", ""), vars(kind).get("bl_description", "")}
    if issubclass(kind, bpy.types.Operator) and "bl_description" not in vars(kind):
        found.add(kind.__doc__ or "")
    ours = [
        base for base in kind.__mro__ if base is kind or base.__module__.startswith("gaitsmith")
    ]
    for base in ours:
        for annotation in vars(base).get("__annotations__", {}).values():
            keywords = getattr(annotation, "keywords", {})
            found |= {keywords.get("name", ""), keywords.get("description", "")}
            items = keywords.get("items", ())
            for item in () if callable(items) else filter(None, items):
                found |= {item[1], item[2]}
    return found


def all_strings():
    found = {*GROUPS, *map(title, (DEFAULT, *style_names()))}
    symbols = {symbol_of(parameter.unit) for parameter in PARAMETERS.values()}
    found |= {symbol for symbol in symbols if "steps" in symbol or " per " in symbol}
    for path in ADDON.rglob("*.py"):
        found |= in_source(path.read_text(encoding="utf-8"))
    for kind in registered():
        found |= in_class(kind)
    return {text for text in found if any(map(str.isalpha, text))} - {"Gaitsmith"}
