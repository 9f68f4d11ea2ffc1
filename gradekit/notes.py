"""Something to tell a reader, before it is put in a language."""

from msgspec import Struct


class Note(Struct, frozen=True):
    """`key` names a sentence in templates/words; `details` fill its {blanks}."""

    key: str
    details: dict[str, str] = {}


def note(key: str, /, **details: object) -> Note:
    return Note(key, {name: str(value) for name, value in details.items()})
