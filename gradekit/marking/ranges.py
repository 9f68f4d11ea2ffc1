"""The marker's verdicts on a number as intervals, for platforms that can only compare with a range."""

from collections.abc import Iterator
from typing import NamedTuple

from gradekit.marking.matching import Matcher, leeway, reached
from gradekit.marking.problem import Part, Problem
from gradekit.maths.band import Band, overlap, written
from gradekit.maths.linear import Value, cells_of
from gradekit.maths.numbers import Rational, TooLarge, Undefined
from gradekit.regression.working import MistakenReplay, Replay


class Range(NamedTuple):
    """Both ends are included."""

    low: Rational
    high: Rational

    def meets(self, other: "Range") -> bool:
        return self.low <= other.high and other.low <= self.high

    def joined(self, other: "Range") -> "Range":
        return Range(min(self.low, other.low), max(self.high, other.high))

    def times(self, factor: int) -> "Range":
        return Range(*sorted((self.low * factor, self.high * factor)))

    def widened(self, unit: Rational) -> "Range":
        """The narrowest range around this one whose ends are multiples of the unit."""
        return Range(self.low // unit * unit, -(-self.high // unit) * unit)


class Wrong(NamedTuple):
    mistake: str
    value: Rational  # with no rounding on the way
    range: Range


def accepted(problem: Problem, part: Part, name: str) -> list[Range]:
    """For each cell of a quantity, all that is marked correct. An equation is scaled as its main formula is."""
    return _ranges(problem, part, name, problem.exact[name], problem.replay)


def mistaken(problem: Problem, part: Part, name: str) -> list[list[Wrong]]:
    """For each cell, where the known mistakes that change it lead, the nearest mistake first."""
    right = cells_of(problem.exact[name])
    found: list[list[Wrong]] = [[] for _ in right]
    for mistake, value, replay in _wrong_workings(problem, part, name):
        for at, (cell, span) in enumerate(
            zip(cells_of(value), _ranges(problem, part, name, value, replay), strict=True)
        ):
            if cell != right[at]:
                found[at].append(Wrong(mistake, cell, span))
    return found


def _wrong_workings(problem: Problem, part: Part, name: str) -> Iterator[tuple[str, Value, Replay]]:
    matcher, size = Matcher(problem, part), len(cells_of(problem.exact[name]))
    for mistake in problem.model.mistakes_behind((name,)):
        try:
            value = problem.mistaken(mistake)[name]
        except (Undefined, TooLarge):
            continue  # nobody could finish with this mistake
        if len(cells_of(value)) == size and not matcher.is_right(name, value, problem.replay):
            yield mistake.id, value, MistakenReplay(problem.replay, mistake)


def _ranges(problem: Problem, part: Part, name: str, exact: Value, replay: Replay) -> list[Range]:
    precision, cells = problem.precision(name), cells_of(exact)

    def around(cell: Value) -> Range:
        if isinstance(cell, Band):
            return Range(*map(Rational, written(cell, precision)))
        margin = leeway(cell, precision, part.tolerance)
        return Range(cell - margin, cell + margin)

    ranges = list(map(around, cells))
    for target in map(cells_of, [] if part.tolerance else reached(replay, name)):
        if len(target) == len(cells) and all(map(overlap, target, cells)):  # not another multiple or another route
            ranges = [span.joined(around(cell)) for span, cell in zip(ranges, target, strict=True)]
    return ranges
