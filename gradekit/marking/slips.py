"""Slips in copying the table, which change every later answer and must cost only once, and the search for one."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from math import prod
from operator import attrgetter

from msgspec import Struct
from msgspec.structs import replace

from gradekit.marking.diagnosis import NEAR
from gradekit.marking.matching import Typed
from gradekit.marking.problem import MARGIN, DataTable, Problem
from gradekit.maths.linear import Value, cells_of
from gradekit.maths.numbers import ONE, ZERO, Rational, TooLarge, Undefined, places_in, rounded
from gradekit.maths.tree import Symbol

ROW_LEFT_OUT, MISCOPIED = "row-left-out", "miscopied-value"
MAX_ROWS = 60  # nobody copies a longer table by hand
UNLIKELY = Rational(1, 100)  # if some slip would fit by chance less often than this, the fit alone names it
WORTH_A_TRY = Rational(1, 2)  # up to this, it is named if workings on that table give the wrong answers
WITNESSES = 5  # wrong answers that a slip is tried on


class Slip(Struct, frozen=True):
    id: str
    row: int  # from 1
    problem: Problem  # as the student saw it
    chance: Rational = ONE  # that some slip would fit the wrong answers as well, had there been none


def rows_left_out(problem: Problem, keeping_n: bool = False) -> Iterator[Slip]:
    """With `keeping_n`, the row is missing from the sums but still counted."""
    gap = (ZERO,) if keeping_n else ()
    for table in problem.tables:
        for row in _rows(problem, table):
            if (key := (table.count, row, keeping_n)) not in problem.as_copied:
                inputs = dict(problem.inputs) | {table.count: problem.inputs[table.count] - (not keeping_n)}
                inputs |= {name: inputs[name][:row] + gap + inputs[name][row + 1 :] for name in table.columns}
                problem.as_copied[key] = problem.altered(inputs)
            yield Slip(ROW_LEFT_OUT, row + 1, problem.as_copied[key])


def miscopied(problem: Problem, column: str, row: int, change: Rational) -> Slip:
    if (key := (column, row, change)) not in problem.as_copied:
        values = list(problem.inputs[column])
        values[row] += change
        problem.as_copied[key] = problem.altered({**problem.inputs, column: tuple(values)})
    return Slip(MISCOPIED, row + 1, problem.as_copied[key])


def find_slip(problem: Problem, wrong: Mapping[str, Sequence[Typed]]) -> Slip | None:
    """The slip that best explains the first few wrong answers. Rounding may hide it in one of them."""
    first, *others = witnesses = [typed for answer in list(wrong.values())[:WITNESSES] for typed in answer]
    short = [slip for keeping_n in (False, True) for slip in rows_left_out(problem, keeping_n)]
    most = WORTH_A_TRY if len(wrong) > 1 else UNLIKELY
    found = [slip for slip in _weighed(short, witnesses[:2], witnesses) if slip.chance < most]
    if others and not any(slip.chance < UNLIKELY for slip in found):
        changed = list(_miscopies_behind(problem, first))  # one of them fits any number, so the first is no evidence
        found += [slip for slip in _weighed(changed, [first], others) if slip.chance < UNLIKELY]
    return min(found, key=attrgetter("chance"), default=None)


def _weighed(slips: list[Slip], leads: Sequence[Typed], witnesses: Sequence[Typed]) -> list[Slip]:
    """Those that fit one of the `leads`, each with its chance."""
    fitting = (slip for slip in slips if any(_chance(slip, typed) < 1 for typed in leads))
    return [replace(slip, chance=len(slips) * prod(_chance(slip, one) for one in witnesses)) for slip in fitting]


def _chance(slip: Slip, typed: Typed) -> Rational:
    """How often a number that is as far out would fit the slip as well as this one does: 1 if it does not."""
    chance = ONE
    with suppress(Undefined, TooLarge):  # the slip may leave a table that has no line
        chance = _chance_near(slip.problem.exact[typed.name], typed)
        for route in typed.problem.rival_routes(typed.name):
            chance = min(chance, _chance_near(route.value(slip.problem.exact), typed))
    return chance


def _chance_near(value: Value, typed: Typed) -> Rational:
    right = typed.problem.exact[typed.name]
    if len(cells_of(value)) != len(cells_of(right)):
        return MARGIN if typed.distance(value) < 10 * MARGIN else ONE
    if typed.is_exactly(value) or typed.distance(value) < min(NEAR, typed.distance(right) / 4):
        own = typed.problem.comparable(typed.name, typed.value)
        cells = zip(own, typed.problem.comparable(typed.name, value), cells_of(right), typed.halves, strict=False)
        chances = (max(abs(cell - one), half) / abs(cell - exact) for cell, one, exact, half in cells if cell != exact)
        return min([ONE - MARGIN, *chances])
    return ONE


def _miscopies_behind(problem: Problem, typed: Typed) -> Iterator[Slip]:
    """For each cell of the table, the miscopy that would give this value, were the quantity linear in the cell.

    Of a matrix, the first wrong entry is used.
    """
    name, right = typed.name, cells_of(problem.exact[typed.name])
    errors = [cell - exact for cell, exact in zip(typed.cells, right, strict=False)]
    at = next((at for at, error in enumerate(errors) if error), 0)
    for column in sorted(problem.model.upstream(name).intersection(problem.columns)):
        cells = problem.inputs[column]
        places, largest = max(places_in(value) or 0 for value in cells), max(map(abs, cells))
        for row in _rows(problem, problem.table_of(Symbol(column))):
            with suppress(Undefined, TooLarge):
                rate = cells_of(miscopied(problem, column, row, ONE).problem.exact[name])[at] - right[at]
                change = rate and rounded(errors[at] / rate, places)
                if 0 < abs(change) <= 10 * largest:  # up to a digit too many
                    yield miscopied(problem, column, row, change)


def _rows(problem: Problem, table: DataTable) -> range:
    n = problem.rows_in(table)
    return range(n if table.is_copied and 3 < n <= MAX_ROWS else 0)
