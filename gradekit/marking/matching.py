"""Whether some working gives a typed value, at the digits that the student wrote."""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from operator import add, or_
from typing import NamedTuple

from gradekit.marking.part import Part, Tolerance
from gradekit.marking.problem import MARGIN, USUAL_DECIMALS, Problem
from gradekit.marking.verdicts import Reading
from gradekit.maths.linear import Linear, Matrix, Value, cells_of
from gradekit.maths.numbers import ONE, ZERO, Precision, Rational, half_unit, places_in
from gradekit.maths.tree import Number, Sum, walk
from gradekit.working.habits import AS_WRITTEN, COARSE, UNROUNDED, Habit
from gradekit.working.search import Search, Way, Written

LAST_DIGIT = Rational(1, 2000)  # of a working's value: the most that one unit in its last place may be forgiven
CLOSE = Rational(15, 1000)  # of the exact value: further out, a number may fit some coarse working by chance
MANY_STEPS = 3  # unwritten ones in a row: these get a second, wider search
OWN_REACH = 4  # times as far as others, a habit is tried that writes just the answer's places
GUESSABLE = 10
TEXTBOOK_SCALES = (1, -1, 2, -2)  # an equation as written, with its sides swapped, or straight from a derivative
EXACTLY = Tolerance()
_HALF_UNIT = half_unit(USUAL_DECIMALS)

Cells = tuple[Rational, ...]


class Match(NamedTuple):
    cells: list[bool]  # which of them some working gives
    way: Way | None = None  # the rounded working that gives them all, if it took one
    habit: Habit = UNROUNDED
    is_exact: bool = False

    def __bool__(self) -> bool:
        return all(self.cells)

    @property
    def is_loose(self) -> bool:
        """Whether it is only near the exact value or a working."""
        return not self.is_exact and self.habit is UNROUNDED and self.way is None


class Scrutiny(NamedTuple):
    """What the rest of the sheet says about the search for one answer's working."""

    later: tuple["Typed", ...] = ()  # values that the student goes on to state, with which it must agree
    many_steps: float = MANY_STEPS


AS_USUAL = Scrutiny()


class Typed:
    """One quantity's value in an answer. A number is judged at the digits written, or at as many as are enough."""

    def __init__(self, problem: Problem, part: Part, reading: Reading, name: str, value: Value) -> None:
        self.problem, self.tolerance, self.reading = problem, part.tolerance, reading
        self.name, self.value, self.cells = name, value, cells_of(value)
        self.is_equation = isinstance(value, Linear) and problem.model.is_equation(name)

    @cached_property
    def written(self) -> list[int | None]:
        """Each cell's decimal places, with any zeros at the end. None for a fraction that never ends."""
        numbers = (node for tree in self.reading.shown for node in walk(tree) if isinstance(node, Number))
        padded = {number.value: number.places for number in numbers}
        return [padded.get(abs(cell)) or places_in(cell) for cell in self.cells]

    @cached_property
    def enough(self) -> list[int]:
        return self.problem.enough_places(self.name, self.value)

    @cached_property
    def halves(self) -> list[Rational]:
        """A zero shows no size, so it is judged at the places that the right value needs."""
        enough, exact = self.enough, self.problem.exact[self.name]
        if not all(self.cells) and len(cells_of(exact)) == len(self.cells):
            needed = self.problem.enough_places(self.name, exact)
            enough = [own if cell else max(own, one) for cell, own, one in zip(self.cells, enough, needed, strict=True)]
        return [half_unit(max(places or 0, least)) for places, least in zip(self.written, enough, strict=True)]

    @property
    def is_short(self) -> bool:
        """Whether it has too few digits to be right unless it is exact. This depends on its digits alone."""
        cells = zip(self.written, self.enough, strict=True)
        return not self.tolerance and any(places is not None and places < enough for places, enough in cells)

    @cached_property
    def is_exact(self) -> bool:
        return self.is_exactly(self.problem.exact[self.name])

    @property
    def may_be_guessed(self) -> bool:
        """Whether its numbers are those that people write when they have done no work."""
        return all(cell.denominator == 1 and abs(cell) <= GUESSABLE for cell in self.cells)

    def as_written(self, is_wrong: bool = False) -> Written:
        """What later steps start from."""
        unseen = max(self.halves) if is_wrong else ZERO
        return Written(self.value, tuple(self.written), self.is_rounding_of, self._is_shorter_than, unseen)

    def is_rounding_of(self, target: Value) -> bool:
        """At the digits written, however few."""
        halves = [
            half if places is None else half_unit(places)
            for places, half in zip(self.written, self.halves, strict=True)
        ]
        return all(self._within(target, halves))

    def _is_shorter_than(self, precision: Precision) -> bool:
        cells = zip(self.cells, self.written, strict=True)
        return any(places is not None and places < precision.places_for(cell) for cell, places in cells)

    def place_of(self, at: int) -> str:
        """Where an entry stands: its number in a list, or its row and column."""
        width = self.value.width if isinstance(self.value, Matrix) else 1
        return f"({at // width + 1}; {at % width + 1})" if width > 1 else str(at + 1)

    def is_exactly(self, target: Value) -> bool:
        return self.value == target or all(self._exact_cells(target))

    def distance(self, target: Value) -> Rational:
        """The largest difference of a cell, as a share of the target's size."""
        wanted = cells_of(target)
        if len(wanted) != len(self.cells):
            return ONE
        scale = wanted[0] / self.cells[0] if self.is_equation and self.cells[0] else ONE
        size = max(map(abs, wanted)) if type(target) is tuple else ZERO
        pairs = zip(self.cells, wanted, strict=True)
        return Rational(max(abs(cell * scale - one) / (size or abs(one) or abs(cell) or ONE) for cell, one in pairs))

    def is_close(self, search: Search) -> bool:
        """To the exact value, or to what the student's own answers give."""
        return any(self.distance(centre) <= CLOSE for centre in (search.exact[self.name], *self._centres(search)))

    def find(self, search: Search, how: Scrutiny = AS_USUAL) -> Match:
        """Among right workings: the exact value, a rounded working, or the margin."""
        exact = search.exact[self.name]
        if self.is_exact if search.exact is self.problem.exact else self.is_exactly(exact):
            return Match([True] * len(self.cells), is_exact=True)
        found = Match(self._exact_cells(exact))
        if self.tolerance:
            return found
        if self.problem.rounding.asked and not self.is_equation and (promised := Match(self._as_promised(search))):
            return promised
        found = self.among_workings(search, exact, found.cells, how)
        if found or self.is_equation:
            return found
        if self._is_cut_short(exact):
            return self._coming_out_short(search) or found
        margins = (self._in_margin(search, centre) for centre in self._centres(search))
        return Match(list(map(any, zip(found.cells, *margins, strict=True))))

    def _coming_out_short(self, search: Search) -> Match | None:
        """A working that ends on this very number, as 0.042/0.028 does on 1.5, has no digits to add."""
        for habit in self.problem.habits:
            for way in search.ways(self.name, habit):
                if way.value == self.value and not habit.rounds_only_columns:
                    return Match([True] * len(self.cells), way, habit)
        return None

    def _centres(self, search: Search) -> list[Value]:
        """What the main route gives from the student's own answers, and the exact value while those are exact."""
        own = [way.value for way in islice(search.ways(self.name, AS_WRITTEN), 1)]
        taken = search.written.keys() & self.problem.model.in_order([self.name])
        is_exact = all(search.written[name][0].rounds_to_it(search.exact[name]) for name in taken)
        return [search.exact[self.name], *own] if is_exact or not own else own

    def among_mixes(self, search: Search) -> Match:
        """Someone who keeps two places here and four there comes near a working, but not to its very digits."""
        exact, cells = search.exact[self.name], [False] * len(self.cells)
        if self.tolerance or isinstance(exact, Linear) or self._is_cut_short(exact):
            return Match(cells)
        size = max(map(abs, cells_of(exact))) if type(exact) is tuple else ZERO
        is_sum = isinstance(self.problem.model.main_route(self.name).node, Sum)
        for habit in (AS_WRITTEN, *COARSE):
            for way in search.ways(self.name, habit):
                pairs = zip(cells_of(way.value), cells_of(exact), self.halves, strict=True)
                limits = [
                    half + _leeway_of_a_mix(abs(cell - one), size or abs(one), is_sum) for cell, one, half in pairs
                ]
                cells = list(map(or_, cells, self._within(way.value, limits)))
        return Match(cells)

    def among_workings(
        self, search: Search, centre: Value, known: list[bool] | None = None, how: Scrutiny = AS_USUAL
    ) -> Match:
        """`centre` is about where they lead. The entries of a list or a matrix may each come from another."""
        cells = known or [False] * len(self.cells)
        key = self._identity, search, centre, tuple(cells), how.many_steps, *(one._identity for one in how.later)
        if key not in self.problem.searched:
            self.problem.searched[key] = self._first_working(search, centre, cells, how)
        return self.problem.searched[key]

    @cached_property
    def _identity(self) -> object:
        return self.name, self.value, tuple(self.written), self.tolerance

    def _first_working(self, search: Search, centre: Value, cells: list[bool], how: Scrutiny) -> Match:
        for habit in self._habits(search, centre, how.many_steps):
            for way in self._ways(search, habit):
                fits = self._working_cells(way, habit)
                if any(fits) and self._is_unlikely(way, search, how):
                    continue
                if all(fits):
                    return Match(fits, way, habit)
                if any(fits) and not isinstance(self.value, Linear):
                    cells = list(map(or_, cells, fits))
                    if all(cells):
                        return Match(cells, None, habit)
        return Match(cells)

    def _is_unlikely(self, way: Way, search: Search, how: Scrutiny) -> bool:
        return search.is_circular(self.name, way) or any(one._belies(way) for one in how.later)

    def _belies(self, way: Way) -> bool:
        """Whether the working takes another value for this quantity: not this one, nor a finer or shorter one."""
        taken = dict(zip(way.route.needs, way.inputs, strict=True)).get(self.name) if way.route else None
        if taken is None or self.is_rounding_of(taken.value):
            return False
        return not all(self._within(taken.value, [half_unit(places_in(cell) or 0) for cell in cells_of(taken.value)]))

    def chance(self, search: Search) -> Rational:
        """The share of the numbers about as far from the exact one, and as short, that some working gives."""
        exact, unit = search.exact[self.name], 2 * self.halves[0]
        gap = abs(self.value - exact)
        values = (way.value for habit in self._habits(search, exact) for way in search.ways(self.name, habit))
        hits = {round(value / unit) for value in values if gap / 2 <= abs(value - exact) <= 2 * gap}
        return Rational(len(hits) * unit / (3 * gap))

    def _ways(self, search: Search, habit: Habit) -> Iterator[Way]:
        if self.name in search.written and habit is AS_WRITTEN:  # an earlier answer, given again
            written = search.written[self.name][0]
            yield Way(written.value, unseen=written.unseen)
        if habit.precision and type(self.value) is Rational:  # nearly all are far off, and this is the quickest test
            least, most = (self.value + side * self._limits(habit)[0] for side in (-1, 1))
            yield from (way for way in search.ways(self.name, habit) if least <= way.value <= most)
        else:
            yield from search.ways(self.name, habit)

    def _habits(self, search: Search, centre: Value, many_steps: float = MANY_STEPS) -> Iterator[Habit]:
        """The likeliest first. The coarse ones show how far rounding can go, so most wrong answers need no more."""
        yield from (AS_WRITTEN, UNROUNDED)
        if self.tolerance or self._is_cut_short(centre):
            return
        usual = [habit for habit in self.problem.habits if self._may_have(habit)]
        usual.sort(key=lambda habit: not self._writes_so(habit, exactly=True))
        if self.distance(centre) > 5 * MARGIN:
            yield from (habit for habit in usual if habit in COARSE)
            excess = self._excess(centre, self._reaches(search, centre, (UNROUNDED, *COARSE)))
            usual = [
                habit for habit in usual if excess <= habit.reach * (OWN_REACH if self._writes_so(habit, True) else 1)
            ]
            yield from (habit for habit in usual if habit not in COARSE)
        else:
            yield from usual
        if not search.wrong and (steps := search.unwritten_steps(self.name)) >= many_steps:
            yield from (habit.thorough for habit in usual if self._writes_so(habit, exactly=steps < MANY_STEPS))

    def _is_cut_short(self, centre: Value) -> bool:
        """7.2 for 7.23 is far likelier a short answer than some coarse working's 7.20 without its zero."""
        return (
            self.is_short
            and self.is_rounding_of(centre)
            and not all(self._within(centre, [3 * h for h in self.halves]))
        )

    def _excess(self, centre: Value, reaches: list[Rational]) -> Rational:
        """How many times as far out as the coarse workings it is, in the nearest of the cells that differ."""
        own = self.problem.comparable(self.name, self.value)
        cells = zip(own, cells_of(centre), reaches, self.halves, strict=False)
        gaps = [(abs(cell - wanted), reach + MARGIN * abs(wanted) + half, half) for cell, wanted, reach, half in cells]
        return Rational(min((gap / reach for gap, reach, half in gaps if gap > half), default=ZERO))

    def _reaches(self, search: Search, centre: Value, habits: tuple[Habit, ...]) -> list[Rational]:
        """For each cell, how far these habits' workings stray."""
        reached = [cells_of(way.value) for habit in habits for way in search.ways(self.name, habit)]
        wanted = cells_of(centre)
        columns = zip(wanted, *(cells for cells in reached if len(cells) == len(wanted)), strict=True)
        return [max(max(cells) - cells[0], cells[0] - min(cells)) for cells in columns]

    def _in_margin(self, search: Search, centre: Value) -> list[bool]:
        """No wider than rounding could make it, so a value with no rounded step, such as Σxy, has none."""
        margins = [MARGIN * abs(cell) for cell in cells_of(centre)]
        near = self._within(centre, list(map(add, self.halves, margins)))
        if not any(near):
            return near
        reaches = [2 * reach for reach in self._reaches(search, centre, COARSE)]
        return self._within(centre, list(map(add, self.halves, map(min, margins, reaches))))

    def _as_promised(self, search: Search) -> list[bool]:
        """A sheet of format 1 allows any mix of precisions beyond its own, so all that lies between them is right."""
        exact = search.exact[self.name]
        reaches = self._reaches(search, exact, (AS_WRITTEN, UNROUNDED, *self.problem.stated_habits))
        return self._within(exact, [half + 3 * reach for half, reach in zip(self.halves, reaches, strict=True)])

    def _may_have(self, habit: Habit) -> bool:
        """A short number is seldom a long one that ends in several zeros."""
        if self.is_short and habit.precision and isinstance(self.value, Rational):
            is_near = (self.written[0] or 0) + 1 >= habit.precision.places_for(self.value)
            return is_near and self._writes_so(habit)
        return not habit.drops_whole_digits or self._writes_so(habit)

    def _writes_so(self, habit: Habit, exactly: bool = False) -> bool:
        """Whether someone with this habit would write no fewer places, or `exactly` as many."""
        if not habit.precision:
            return False
        for cell, written in zip(self.cells, self.written, strict=True):
            places = max(0, habit.precision.places_for(cell))
            if written is None or written > places or (exactly and written < places and cell.denominator > 1):
                return False
        return not habit.drops_whole_digits or habit.keep(self.value) == self.value

    def _exact_cells(self, target: Value) -> list[bool]:
        if self.tolerance:  # however narrow it is, a value rounded as the sheet asks is right
            asked = map(self.problem.precision(self.name).places_for, cells_of(target))
            halves = map(min, self.halves, map(half_unit, asked))
            return self._within(target, list(map(max, map(self.tolerance.around, cells_of(target)), halves)))
        if len(cells_of(target)) != len(self.cells) or self.is_equation:
            return self._within(target, self.halves)
        return self._within(target, list(map(max, self.problem.leeway(self.name, target), self.halves)))

    def _working_cells(self, way: Way, habit: Habit) -> list[bool]:
        if self.tolerance:
            return self._within(way.value, [self.tolerance.around(cell) + way.slack() for cell in self.cells])
        if not habit.precision:
            slack = ZERO if self.may_be_guessed else way.slack()
            return self._within(way.value, [half + slack for half in self.halves] if slack else self.halves)
        rounds_nothing = way.value == self.problem.exact[self.name] or isinstance(way.value, Linear)
        is_strict = rounds_nothing and habit.keep(way.value) != self.value
        return self._within(way.value, self.halves if is_strict else self._limits(habit))

    def _limits(self, habit: Habit) -> list[Rational]:
        """Someone with this habit may have rounded a small step that a working does not."""
        if habit not in self._limits_by_habit:
            limits = self.halves
            if habit.precision and self._writes_so(habit):
                units = [2 * half_unit(habit.precision.places_for(cell)) if cell else ZERO for cell in self.cells]
                cells = zip(self.halves, units, self.cells, strict=True)
                limits = [max(half, unit / 2) + min(unit, LAST_DIGIT * abs(cell)) for half, unit, cell in cells]
            self._limits_by_habit[habit] = limits
        return self._limits_by_habit[habit]

    @cached_property
    def _limits_by_habit(self) -> dict[Habit, list[Rational]]:
        return {}

    def _within(self, target: Value, limits: list[Rational]) -> list[bool]:
        wanted = cells_of(target)
        if len(wanted) != len(self.cells):  # a table with a row left out has shorter columns
            return [False] * len(self.cells)
        if self.is_equation:
            return [self._is_multiple(wanted, limits)] * len(wanted)
        return [abs(cell - one) <= limit for cell, one, limit in zip(self.cells, wanted, limits, strict=True)]

    def _is_multiple(self, target: Cells, limits: list[Rational]) -> bool:
        """Whether one factor, not zero, takes each coefficient of the target to within its limit of the typed one.

        An equation in a textbook's form is held to that form, or a large factor would hide a slip in a long number.
        """
        rows = list(zip(self.cells, target, limits, strict=True))
        if scale := self._scale(target, limits[0]):
            return all(abs(cell - scale * wanted) <= abs(scale) * limit for cell, wanted, limit in rows)
        if self._scale(cells_of(self.problem.exact[self.name]), limits[0]):
            return False
        if any(abs(cell) > limit for cell, wanted, limit in rows if not wanted):
            return False
        spans = [sorted(((cell - limit) / wanted, (cell + limit) / wanted)) for cell, wanted, limit in rows if wanted]
        least, most = max((low for low, _ in spans), default=ZERO), min((high for _, high in spans), default=ZERO)
        return least <= most and least * most > 0

    def _scale(self, target: Cells, limit: Rational) -> int:
        lead = self.cells[0]
        return next((scale for scale in TEXTBOOK_SCALES if lead and abs(lead - scale * target[0]) <= limit), 0)


def _leeway_of_a_mix(stray: Rational, size: Rational, is_sum: bool) -> Rational:
    """Around a working that strays so far from the exact value. In a sum, the rows' roundings may cancel by luck."""
    usual = min(max(MARGIN * size, _HALF_UNIT), 2 * stray)
    return max(usual, 2 * _HALF_UNIT) if is_sum and stray else usual
