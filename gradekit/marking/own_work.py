"""Whether a sheet shows work on the student's own data, without which nothing follows through."""

from collections.abc import Collection, Iterator, Mapping

from gradekit.marking.entries import Entry
from gradekit.marking.problem import Problem
from gradekit.maths.linear import Matrix, cells_of
from gradekit.maths.numbers import Rational, exact_text

GUESSABLE = 10  # whole numbers up to this are what people write when they have done no work
BY_CHANCE = 2  # this many digits can be right on a neighbour's sheet


def shows_own_work(problem: Problem, entries: Mapping[str, Entry], own: set[str], wrong: Collection[str]) -> bool:
    """Among the `own` parts a short number or a diagnosis can fit by chance, so little else may be wrong."""
    if all(cell.denominator == 1 and abs(cell) <= GUESSABLE for entry in entries.values() for cell in _cells(entry)):
        return False
    signs = {name for name in own if problem.depends_on_data(name)}
    right = signs.difference(wrong)
    cells = [cell for name in right for cell in _cells(entries[name])]
    cells += [cell for name in wrong for cell in _right_entries(problem, entries[name])]
    if any(_digits(cell) > BY_CHANCE for cell in cells):
        return True
    unexplained = sum(name not in own for name in wrong)
    return bool(signs) and (unexplained <= 1 or len(right) > 2 * unexplained)


def _cells(entry: Entry) -> Iterator[Rational]:
    for values in entry.all_readings[:1]:
        yield from (cell for value in values.values() for cell in cells_of(value))


def _right_entries(problem: Problem, entry: Entry) -> Iterator[Rational]:
    """The right entries of a wrong matrix, but for n, which everyone shares."""
    for values in entry.readings:
        for name, value in values.items():
            if isinstance(value, Matrix):
                pairs = zip(value.cells, problem.exact[name].cells, strict=True)
                yield from (cell for cell, exact in pairs if cell == exact != problem.inputs["n"])


def _digits(value: Rational) -> int:
    return len(exact_text(abs(value)).replace(".", "").strip("0"))
