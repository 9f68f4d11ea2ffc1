"""Naming the mistake behind a wrong number, where the fit would be unlikely by chance."""

from collections.abc import Iterable, Iterator, Sequence

from gradekit.marking.matching import CLOSE, Typed
from gradekit.marking.problem import Problem
from gradekit.maths.linear import Linear, Value, map_cells
from gradekit.maths.numbers import Rational, TooLarge, Undefined, rounded
from gradekit.working.habits import AS_WRITTEN
from gradekit.working.quantities import Mistake
from gradekit.working.search import Search

NEAR = Rational(1, 8)  # rounding seldom takes a mistaken working further than this share of its value
TOO_SHORT, TRUNCATED = "too-few-places", "truncated"
_WRONG_FACTORS = {Rational(-1): "lost-sign", Rational(10): "decimal-point"}


def exact_mistakes(problem: Problem, answer: Sequence[Typed], suspects: Iterable[Mistake]) -> list[Mistake]:
    """The mistakes that give this answer from the student's data, with no rounding on the way."""
    return [one for one, values in _outcomes(problem, answer, suspects) if all(map(Typed.is_exactly, answer, values))]


def rounded_mistakes(
    problem: Problem, answer: Sequence[Typed], suspects: Iterable[Mistake], search: Search
) -> list[Mistake]:
    """The mistakes that give it by a rounded working, from the answers that the search holds."""
    found, names = [], {typed.name for typed in answer}
    for mistake, exact in _outcomes(problem, answer, suspects):
        centres = [] if search.wrong else [exact]  # after a wrong answer, too many workings are possible
        if search.inexact and names & mistake.swaps.keys():
            centres += _from_own_values(search.with_mistake(mistake), answer)
        near = [values for values in centres if all(map(_is_near, answer, values))]
        if near and _gives(search.with_mistake(mistake), answer, min(near, key=lambda one: answer[0].distance(one[0]))):
            found.append(mistake)
    return found


def looks_mistaken(problem: Problem, typed: Typed) -> bool:
    """Whether it is close to what a mistake in its own formula gives."""
    suspects = (one for one in problem.model.mistakes_behind((typed.name,)) if typed.name in one.swaps)
    return any(typed.distance(value) <= CLOSE for _, [value] in _outcomes(problem, [typed], suspects))


def likeliest(problem: Problem, answer: Sequence[Typed], mistakes: list[Mistake]) -> list[Mistake]:
    """Digits beyond those asked can tell two mistakes apart."""
    return [
        mistake
        for mistake in mistakes
        if all(typed.is_rounding_of(problem.mistaken(mistake)[typed.name]) for typed in answer)
    ] or mistakes


def wrong_factor(typed: Typed, search: Search) -> Iterator[str]:
    """Ids for a number that is right but for its sign or its point."""
    if any(typed.cells) and not isinstance(typed.value, Linear):
        for factor, mistake in _WRONG_FACTORS.items():
            if any(typed.is_exactly(map_cells(factor.__mul__, value)) for value in _unrounded(typed, search)):
                yield mistake


def wrong_ending(typed: Typed, search: Search) -> Iterator[str]:
    """Ids for a number that is right but for its last digits. They confirm the rest, so no self-check gives them."""
    values = _unrounded(typed, search)
    if typed.is_short and any(typed.cells) and any(map(typed.is_rounding_of, values)):
        yield TOO_SHORT
    elif isinstance(typed.value, Rational) and (places := typed.written[0]) and abs(typed.value) * 10**places >= 100:
        towards_zero = typed.halves[0] * (1 if typed.value > 0 else -1)
        if not typed.is_short and rounded(values[0] - towards_zero, places) == typed.value:
            yield TRUNCATED


def _outcomes(
    problem: Problem, answer: Sequence[Typed], suspects: Iterable[Mistake]
) -> Iterator[tuple[Mistake, list[Value]]]:
    """Each mistake that changes the answer, with the values that it gives."""
    names = tuple(typed.name for typed in answer)
    for mistake in suspects:
        try:
            values = [problem.mistaken(mistake)[name] for name in names]
        except (Undefined, TooLarge):
            continue  # nobody could finish with this mistake
        if any(problem.differs(name, value) for name, value in zip(names, values, strict=True)):
            yield mistake, values


def _from_own_values(mistaken: Search, answer: Sequence[Typed]) -> Iterator[list[Value]]:
    ways = [next(mistaken.ways(typed.name, AS_WRITTEN), None) for typed in answer]
    if all(ways):
        yield [way.value for way in ways if way]


def _is_near(typed: Typed, value: Value) -> bool:
    return typed.distance(value) <= NEAR or typed.is_rounding_of(value)


def _gives(search: Search, answer: Sequence[Typed], values: list[Value]) -> bool:
    return all(typed.among_workings(search, value) for typed, value in zip(answer, values, strict=True))


def _unrounded(typed: Typed, search: Search) -> list[Value]:
    """The exact value, and those that the student's own answers lead to."""
    return [search.exact[typed.name], *(way.value for way in search.ways(typed.name, AS_WRITTEN))]
