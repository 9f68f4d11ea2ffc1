"""Finding the slip in the table, if there is one, that explains a student's wrong answers."""

from collections.abc import Mapping

from gradekit.marking.diagnosis import Sieve
from gradekit.marking.entries import Entry, Values
from gradekit.marking.matching import Matcher, reached
from gradekit.marking.problem import Part, Problem
from gradekit.marking.slips import Slip, miscopies_behind, rows_left_out
from gradekit.marking.substitution import is_consistent
from gradekit.maths.linear import Matrix, cells_of
from gradekit.maths.numbers import Rational, TooLarge, Undefined


def fitting(slip: Slip, part: Part, entry: Entry) -> Values | None:
    """The reading that is right for the table as the student copied it."""
    matcher = Matcher(slip.problem, part)
    try:
        for values in entry.all_readings:
            if matcher.by_hand(values, slip.problem.replay) and is_consistent(slip.problem, part, entry, values):
                return values
    except (Undefined, TooLarge):
        pass  # the slip leaves a table that has no line
    return None


def find_slip(problem: Problem, entries: Mapping[str, Entry], wrong: list[str], is_named: bool) -> Slip | None:
    """A slip must give the first wrong answer and be borne out by another, unless that answer leaves no doubt."""
    first, *others = wrong
    if is_named and not others:
        return None
    sharp = [name for name in wrong if _is_sharp(problem, problem.parts[name])]
    sieves = {name: Sieve(problem, entry.all_readings) for name, entry in entries.items()}

    def fits(slip: Slip, name: str) -> bool:
        return sieves[name].lets_through(slip.problem.exact) and bool(fitting(slip, problem.parts[name], entries[name]))

    def best(slips: list[Slip], witnesses: list[str]) -> Slip | None:
        support = [sum(fits(slip, name) for name in witnesses) for slip in slips]
        return slips[support.index(max(support))] if any(support) else None

    short = [slip for keeping_n in (False, True) for slip in rows_left_out(problem, keeping_n) if fits(slip, first)]
    if slip := best(short, others[:3]):
        return slip
    if first in sharp and sharp[1:]:  # some miscopy fits any one number, so only an exact answer can bear it out
        quantity = problem.parts[first].answer
        slips = [
            one for values in entries[first].readings for one in miscopies_behind(problem, quantity, values[quantity])
        ]
        if slip := best([one for one in slips if fits(one, first)], sharp[1:]):
            return slip
    beyond_doubt = (slip for slip in short if first in sharp or all(fits(slip, name) for name in entries))
    return None if is_named else next(beyond_doubt, None)


def _is_sharp(problem: Problem, part: Part) -> bool:
    """Whether the part is a number or a matrix that no rounding on the way can move."""
    if part.kind != "value" or not isinstance(problem.exact[part.answer], Rational | Matrix):
        return False
    return all(isinstance(cell, Rational) for value in reached(problem.replay, part.answer) for cell in cells_of(value))
