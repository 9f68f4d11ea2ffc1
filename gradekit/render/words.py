"""The interface's wording. The key `area.name` is the entry `name` in templates/words/<area>.toml."""

import tomllib
from functools import cache

from gradekit.notes import Note
from gradekit.resources import TEMPLATES


def word(key: str, language: str, /, **details: object) -> str:
    area, _, name = key.partition(".")
    return _sentences(area)[name][language].format_map(details)


def say(note: Note, language: str) -> str:
    return word(note.key, language, **note.details)


@cache
def _sentences(area: str) -> dict[str, dict[str, str]]:
    return tomllib.loads((TEMPLATES / "words" / f"{area}.toml").read_text(encoding="utf-8"))
