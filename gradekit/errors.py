"""The error for bad input from an instructor. A student's bad answer is a verdict, never an error."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager


class InputError(Exception):
    """Says what is wrong, where, and the likely fix."""

    def __init__(self, problem: str, *, file: object = "", place: str = "", fix: str = "") -> None:
        super().__init__(problem)
        self.problem = problem
        self.file = str(file)
        self.place = place
        self.fix = fix

    def __str__(self) -> str:
        where = ", ".join(filter(None, [self.file, self.place]))
        return " ".join(filter(None, [where and f"{where}:", self.problem, self.fix]))


@contextmanager
def located(file: object = "", place: str = "") -> Iterator[None]:
    """Give errors raised inside a file and a place, where they have none yet."""
    try:
        yield
    except InputError as error:
        error.file = error.file or str(file)
        error.place = error.place or place
        raise


def suggest(word: str, known: Iterable[str]) -> str:
    """The likely fix for a name that is not among the known ones."""
    from difflib import get_close_matches

    names = {name.casefold(): name for name in known}
    close = get_close_matches(word.casefold(), names, n=1)
    if close:
        return f'Did you mean "{names[close[0]]}"?'
    return f"Choose from: {', '.join(names.values())}." if names else ""


def check_known(kind: str, names: Iterable[str], known: Collection[str], place: str = "") -> None:
    for name in names:
        if name not in known:
            raise InputError(f'There is no {kind} "{name}".', place=place, fix=suggest(name, known))
