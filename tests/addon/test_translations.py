"""Every text of the whole add-on has its Spanish."""

import re
import tomllib
from collections import defaultdict

import pytest

from gaitsmith.addon.ui import translations
from support.strings import all_strings, in_source

LANGUAGES = sorted(folder for folder in translations.FOLDER.iterdir() if folder.is_dir())
each_language = pytest.mark.parametrize("folder", LANGUAGES, ids=lambda folder: folder.name)


def test_the_search_for_texts_finds_each_kind():
    source = 'row.label(text="A" if on else "B"); iface_("C {n}").format(n=1); print("D")'
    assert in_source(source) == {"A", "B", "C {n}"}
    assert {"Walk Speed", "Which hand", "Bake to Action", "Move To", "Tired"} <= all_strings()


@each_language
def test_no_text_is_missing(folder):
    missing = sorted(all_strings() - translations.read_language(folder).keys())
    assert not missing, "\n".join([f"Add these to a file in {folder.name}:", *missing])


@each_language
def test_translations_keep_their_placeholders_and_agree_between_files(folder):
    meanings = defaultdict(set)
    for path in folder.glob("*.toml"):
        for english, translated in tomllib.loads(path.read_text(encoding="utf-8")).items():
            assert translated.strip()
            fields = [sorted(re.findall(r"{.*?}|%\w", text)) for text in (english, translated)]
            assert fields[0] == fields[1], english
            meanings[english].add(translated)
    assert {english: found for english, found in meanings.items() if len(found) > 1} == {}
