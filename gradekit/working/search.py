"""The workings that someone may have followed: any route, under one habit of rounding, from what they wrote down."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from itertools import chain
from operator import itemgetter
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from gradekit.maths.linear import Value, cells_of, map_cells
from gradekit.maths.numbers import ZERO, Precision, Rational, TooLarge, Undefined
from gradekit.working.exact import Working
from gradekit.working.habits import UNROUNDED, Habit
from gradekit.working.quantities import Mistake, Route

MAX_CARRIED = 5  # values of one step, under one habit
# Of the values that go into one route, the most usual first: in the step that is being marked, and in earlier ones.
LAST_COMBINATIONS, EARLIER_COMBINATIONS = 24, 4

Basis = dict[str, int]
_UNTRIED = object()


class Way(Struct, frozen=True, gc=False):
    """A value, and the last step of a working that gives it."""

    value: Value
    route: Route | None = None
    inputs: tuple[Way, ...] = ()  # one for each of the route's needs
    basis: Basis = {}  # the value that it took for each earlier step that has several
    unseen: Rational = ZERO  # how much finer than this written value the calculator's may have been
    behind: frozenset[str] = frozenset()  # of an exact value, whose working is not kept: all that it rests on

    def reads(self, names: set[str]) -> bool:
        """Whether it takes any of these inputs itself, and not only by way of a written answer."""
        needs = self.route.needs if self.route else ()
        return not names.isdisjoint([*needs, *self.behind]) or any(way.reads(names) for way in self.inputs)

    def goes_through(self, name: str) -> bool:
        return self.route is not None and (
            name in self.route.needs or any(way.goes_through(name) for way in self.inputs)
        )

    def slack(self) -> Rational:
        """How far the unseen digits behind it could move it."""
        total = self.unseen
        for at, way in enumerate(self.inputs):
            if self.route and (nudge := way.slack()):
                known = {need: one.value for need, one in zip(self.route.needs, self.inputs, strict=True)}
                known[self.route.needs[at]] = map_cells(nudge.__add__, way.value)
                with suppress(Undefined, TooLarge):
                    pairs = zip(cells_of(self.route.value(known)), cells_of(self.value), strict=True)
                    total += max(abs(moved - cell) for moved, cell in pairs)
        return total


class Written(NamedTuple):
    """A value that the student gave. They carried it on as it stands, or finer or shorter, and never another."""

    value: Value
    places: tuple[int | None, ...]  # of each cell, as it was typed
    rounds_to_it: Callable[[Value], bool]
    is_shorter_than: Callable[[Precision], bool]
    unseen: Rational = ZERO  # half a unit, for a wrong value: no working tells what its later digits were


class Search:
    """Each written value or mistake makes a new search, which asks the one before about all that it leaves alone.

    A search keeps what it finds, and those that go on from it, so a sheet is quick to mark again with one more answer.
    """

    def __init__(self, exact: Working) -> None:
        self.exact, self.model = exact, exact.model
        self.written: dict[str, tuple[Written, Search]] = {}  # each with the search that it was reached in
        self.wrong: frozenset[str] = frozenset()  # the quantities that were written or worked out wrongly
        self.inexact: frozenset[str] = frozenset()  # those, and the ones that were written rounded
        self._before: Search | None = None
        self._changed: Collection[str] = ()
        self._swaps: dict[str, tuple[Route, Search]] = {}
        self._carried: dict[tuple[str, Habit], list[Way]] = {}
        self._along: dict[tuple[int, Habit, int], list[Way]] = {}
        self._later: dict[object, Search] = {}
        self._values: dict[object, dict[tuple[Value, ...], Value | None]] = {}

    def after(self, name: str, written: Written) -> Search:
        key = name, written.value, written.places, written.unseen
        if key not in self._later:
            search = self._later[key] = self._next([name], is_wrong=bool(written.unseen))
            search.written[name] = written, self
            if written.value != self.exact[name]:
                search.inexact |= {name}
            search._swaps.pop(name, None)
        return self._later[key]

    def with_mistake(self, mistake: Mistake) -> Search:
        """Later steps may take the mistaken values or the right ones, since people are not consistent."""
        key = tuple((name, id(route)) for name, route in mistake.swaps.items())
        if key not in self._later:
            search = self._later[key] = self._next(mistake.swaps, is_wrong=True)
            search._swaps |= {name: (route, self) for name, route in mistake.swaps.items()}
        return self._later[key]

    def ways(self, name: str, habit: Habit, most: int = LAST_COMBINATIONS) -> Iterator[Way]:
        """The quantity as it is worked out, before it is itself rounded."""
        if name in self._swaps:
            route, right = self._swaps[name]
            return iter(right.along(route, habit, most))
        return chain.from_iterable(self.along(route, habit, most) for route in self._routes(name))

    def is_circular(self, name: str, way: Way) -> bool:
        """Nobody finds b from an r that they found from another b. A mistaken formula may read the right value."""
        return not self.wrong and name not in self.written and way.goes_through(name)

    def unwritten_steps(self, name: str) -> int:
        """The longest run of steps before it, by the main formulas, of which none is written or a total."""
        needs = (self.model.quantities.keys() & self.model.main_route(name).needs) - self.written.keys()
        return max((1 + self.unwritten_steps(need) for need in needs if not self.model.is_total(need)), default=0)

    def along(self, route: Route, habit: Habit, most: int = LAST_COMBINATIONS) -> list[Way]:
        key = id(route), habit, most
        if key not in self._along:
            self._along[key] = list(self._work_along(route, habit, most))
        return self._along[key]

    def _work_along(self, route: Route, habit: Habit, most: int) -> Iterator[Way]:
        """Most habits share most steps, so each value is kept under its route, its rounding and its inputs."""
        options = [self.carried(need, habit) for need in route.needs]
        rounding = habit.precision if habit.rounds_operations or route.is_by_hand else None
        known = self._values.setdefault((id(route), rounding), {})
        for _, inputs, basis in _combinations(options, most * habit.breadth):
            values = tuple([way.value for way in inputs])
            value = known.get(values, _UNTRIED)
            if value is _UNTRIED:
                value = known[values] = _value(route, values, habit)
            if value is not None:
                yield Way(value, route, inputs, basis)

    def carried(self, name: str, habit: Habit) -> list[Way]:
        """The values that later steps may take for it."""
        ways = self._carried.get((name, habit))
        if ways is None:
            ways = self._carried[name, habit] = self._carry(name, habit)
        return ways

    def _carry(self, name: str, habit: Habit) -> list[Way]:
        if name in self.exact.inputs:
            return [Way(self.exact[name])]
        if habit.is_literal and name not in self.written and not self.model.touches([name], self.inexact):
            return self._exactly(name, habit)
        is_left_alone = name in self.written and name not in self._changed
        if self._before and (is_left_alone or not self.model.touches([name], self._changed)):
            return self._before.carried(name, habit)
        if name in self._swaps:
            mistaken = [replace(way, value=habit.keep(way.value)) for way in self.ways(name, habit)]
            return _labelled(name, [*mistaken, *self._swaps[name][1].carried(name, habit)], habit)
        return self._as_written(name, habit) if name in self.written else self._unwritten(name, habit)

    def _as_written(self, name: str, habit: Habit) -> list[Way]:
        written, before = self.written[name]
        values = [written.value, habit.keep(written.value)]
        may_be_finer = written.is_shorter_than(habit.precision) if habit.precision else not habit.is_literal
        follows_rounding = self.model.touches([name], before.inexact)
        if may_be_finer and (written.value != self.exact[name] or (follows_rounding and not habit.precision)):
            ways = before.ways(name, habit, EARLIER_COMBINATIONS) if habit.precision or follows_rounding else ()
            reached = [self.exact[name], *(way.value for way in ways)]
            values[1:1] = map(habit.keep, filter(written.rounds_to_it, reached))
        return _distinct([Way(value, unseen=written.unseen) for value in values], MAX_CARRIED * habit.breadth + 1)

    def _unwritten(self, name: str, habit: Habit) -> list[Way]:
        """A route that comes back to this step takes its needs from a narrower search, which has no such routes."""
        reached: list[Way] = []
        for route in self._routes(name):
            if self.model.leads_back(name, route) <= self.written.keys():
                reached += self.along(route, habit, EARLIER_COMBINATIONS)
            elif habit.narrower:
                reached += self.along(route, habit.narrower)
        is_kept_whole = not habit.rounds_totals and self.model.is_total(name)
        rounding = UNROUNDED if is_kept_whole else habit
        ways = [Way(rounding.keep(way.value), way.route, way.inputs, way.basis) for way in reached]
        if self.written.keys().isdisjoint(self.model.steps_to(name)) and name not in self.wrong:
            ways[1:1] = self._exactly(name, rounding)  # as a calculator's own regression gives it
        return _labelled(name, ways, habit)

    def _exactly(self, name: str, habit: Habit) -> list[Way]:
        try:
            return [Way(habit.keep(self.exact[name]), behind=self.model.upstream(name))]
        except (Undefined, TooLarge):
            return []

    def _routes(self, name: str) -> list[Route]:
        following = self.model.follow_routes(name) if self.wrong else ()
        return self.model.routes(name) + [route for route in following if self.model.touches(route.needs, self.wrong)]

    def _next(self, changed: Collection[str], is_wrong: bool) -> Search:
        search = Search(self.exact)
        search.written, search._swaps, search._values = dict(self.written), dict(self._swaps), self._values
        search._before, search._changed = self, changed
        search.wrong = self.wrong.union(changed) if is_wrong else self.wrong
        search.inexact = self.inexact | search.wrong
        return search


def _value(route: Route, values: tuple[Value, ...], habit: Habit) -> Value | None:
    """None where nobody could finish this working."""
    try:
        return route.value_from(dict(zip(route.needs, values, strict=False)), habit.functions)
    except (Undefined, TooLarge) as error:
        if error.__cause__:  # Python objected: shapes were checked on loading, so the failure is ours
            raise RuntimeError(route.node) from error
        return None


def _combinations(options: list[list[Way]], most: int) -> list[tuple[int, tuple[Way, ...], Basis]]:
    """One way for each need, such that they agree on the earlier steps that they share. Each has its rank first."""
    found: list[tuple[int, tuple[Way, ...], Basis]] = [(0, (), {})]
    for ways in options:
        longer = []
        for rank, chosen, basis in found:
            for way in ways:
                if not (basis and way.basis):
                    longer.append((rank, (*chosen, way), basis or way.basis))
                elif basis.items() <= (joined := basis | way.basis).items():
                    longer.append((rank, (*chosen, way), joined))
                rank += 1
        found = sorted(longer, key=itemgetter(0))[:most] if len(longer) > most else longer
    return found


def _distinct(ways: Iterable[Way], most: int) -> list[Way]:
    """The first way to each of the first values. It rests only on what all the ways to that value agree on."""
    values: list[Value] = []  # a fraction is far slower to hash than to compare
    found: list[Way] = []
    for way in ways:
        if way.value in values:
            first = found[at := values.index(way.value)]
            if not first.basis.items() <= way.basis.items():
                found[at] = replace(first, basis=dict(first.basis.items() & way.basis.items()))
        elif len(found) < most:
            values.append(way.value)
            found.append(way)
    return found


def _labelled(name: str, ways: Iterable[Way], habit: Habit) -> list[Way]:
    ways = _distinct(ways, MAX_CARRIED * habit.breadth)
    if len(ways) == 1:
        return ways
    return [replace(way, basis={**way.basis, name: hash(way.value)}) for way in ways]
