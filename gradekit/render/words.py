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


def counted(key: str, language: str, amount: str) -> str:
    """`amount` with its noun, from a sentence that lists the forms: "point|points", "балл|балла|баллов"."""
    forms = word(key, language).split("|")
    if not amount.isdigit():
        form = 1
    elif language != "ru":
        form = amount != "1"
    else:
        last, is_teen = int(amount) % 10, 11 <= int(amount) % 100 <= 14
        form = 2 if is_teen or not 1 <= last <= 4 else last != 1
    return f"{amount} {forms[form]}"
