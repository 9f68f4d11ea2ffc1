"""What the marker is given: an exercise's parts and formulas, with one student's numbers."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec import Struct

from gradekit.marking.part import Part
from gradekit.maths.linear import COLUMN_TYPES, Value, cells_of
from gradekit.maths.numbers import ONE, Precision, Rational, TooLarge, Undefined, half_unit
from gradekit.maths.tree import Node, row_names
from gradekit.working.exact import MistakenWorking, Working
from gradekit.working.habits import USUAL, Habit, habits_at
from gradekit.working.quantities import Mistake, Model, Route
from gradekit.working.search import Search

if TYPE_CHECKING:
    from gradekit.marking.matching import Match

USUAL_DECIMALS = 2
LEAST_DIGITS = 2  # significant ones, beside the places that the class is asked for
ENOUGH_DIGITS = 3  # significant ones, whatever the places
P_VALUE_PLACES = 3  # no more are needed: software prints 0.003, and 0.000
MARGIN = Rational(1, 500)  # of the exact value: for routes and mixes of precision that the search misses
_ROOT_ERROR = Rational(1, 10**30)


class Rounding(Struct, frozen=True, omit_defaults=True):
    """The places to keep in working. A sheet of format 1 also printed the places of each quantity, and still does."""

    working: int
    asked: dict[str, int] = {}


class DataTable(Struct, frozen=True):
    """One of a student's tables. Its numbers are among the problem's inputs."""

    columns: tuple[str, ...]  # the response is the last
    count: str = "n"  # the input that holds its number of rows
    is_copied: bool = True  # it is printed, so a value can be miscopied or a row left out
    spellings: dict[str, tuple[str, ...]] = {}  # what the story or the file calls each column, in any language

    @property
    def response(self) -> str:
        return self.columns[-1]


class Problem:
    def __init__(
        self,
        model: Model,
        parts: Mapping[str, Part],
        inputs: Mapping[str, Value],
        decimals: int,
        orders: Mapping[str, tuple[int, ...]] | None = None,
        follow_through: Rational = ONE,
        tables: Sequence[DataTable] = (),
        constants: Collection[str] = (),
        printed: Rounding | None = None,
        is_self_check: bool = False,
        letters: Mapping[str, str] | None = None,
    ) -> None:
        """Without `tables`, the columns are one table. `constants` are the givens that everyone shares."""
        self.model, self.parts, self.inputs, self.decimals = model, parts, inputs, decimals
        self.rounding = printed if printed and printed.asked else Rounding(decimals)
        self.is_self_check = is_self_check  # so nothing may confirm a part of a value
        self.letters = letters or {}  # what the sheet prints for a name of the formulas, where that differs
        self.orders = orders or {}  # for each choice part, which option stands first, second, ...
        self.follow_through = follow_through
        self.columns = [name for name, value in inputs.items() if type(value) in COLUMN_TYPES]
        self.tables = tables or ([DataTable(tuple(self.columns))] if self.columns else [])
        self.constants = constants
        self.exact = Working(model, inputs)
        self.as_copied: dict[object, Problem] = {}  # the same with each slip in a table that has been tried
        self.searched: dict[object, Match] = {}  # what each search for an answer's working came to
        self._mistaken: dict[int, Working] = {}
        self._rivals: dict[str, list[Route]] = {}

    @cached_property
    def search(self) -> Search:
        """From the data alone. Every sheet that is marked on these numbers starts here, and shares what it finds."""
        return Search(self.exact)

    @cached_property
    def habits(self) -> tuple[Habit, ...]:
        usual = (habit for habit in USUAL if not any(habit.erases(self.inputs[name]) for name in self.columns))
        return tuple(dict.fromkeys((*usual, *self.stated_habits)))

    @cached_property
    def stated_habits(self) -> tuple[Habit, ...]:
        """Those that the sheet itself describes."""
        working = Precision(self.rounding.working, ENOUGH_DIGITS if self.rounding.asked else LEAST_DIGITS)
        digits = sorted({quantity.digits for quantity in self.model.quantities.values() if quantity.digits})
        return tuple(habit for one in (working, *(Precision(0, count) for count in digits)) for habit in habits_at(one))

    @cached_property
    def personal(self) -> set[str]:
        """The inputs that are this student's own: the columns, and the givens that were drawn or read from them."""
        return self.inputs.keys() - {"n", *(table.count for table in self.tables), *self.constants}

    @cached_property
    def spellings(self) -> tuple[tuple[str, str], ...]:
        """Each other name that a student may type for a column, with that column."""
        return tuple((one, name) for table in self.tables for name, some in table.spellings.items() for one in some)

    def rows_in(self, table: DataTable) -> int:
        return int(self.inputs[table.count])

    def table_of(self, body: Node) -> DataTable:
        """The table over whose rows a formula with a free index runs."""
        for name in row_names(body):
            if name in self.columns:
                return next(table for table in self.tables if name in table.columns)
            if name in self.model.quantities and self.model.main_route(name).is_column:
                return self.table_of(self.model.main_route(name).node)
        return self.tables[0]

    def depends_on_data(self, part: str) -> bool:
        return self.model.touches(self.parts[part].names, self.personal)

    def mistaken(self, mistake: Mistake) -> Working:
        if id(mistake) not in self._mistaken:
            self._mistaken[id(mistake)] = MistakenWorking(self.exact, mistake)
        return self._mistaken[id(mistake)]

    def precision(self, name: str) -> Precision:
        """How finely the sheet asks for a quantity, and the key gives it."""
        quantity = self.model.quantities[name]
        is_printed = name in self.rounding.asked and not quantity.digits and quantity.places is None
        return Precision(self.rounding.asked[name]) if is_printed else self._required(name)

    def _required(self, name: str) -> Precision:
        quantity = self.model.quantities[name]
        if quantity.digits or quantity.places is not None:
            return Precision(quantity.places or 0, quantity.digits or 0)
        places = self._own_decimals.get(name, self.decimals)
        if self.model.is_p_value(name):
            return Precision(min(places, P_VALUE_PLACES), LEAST_DIGITS, P_VALUE_PLACES)
        return Precision(places, LEAST_DIGITS)

    @cached_property
    def _own_decimals(self) -> dict[str, int]:
        return {name: part.decimals for part in self.parts.values() for name in part.names if part.decimals is not None}

    def asked_places(self, name: str) -> int:
        """The places that show every cell of a quantity as finely as it is asked."""
        return max(_places(self.precision(name), self.exact[name]))

    def leeway(self, name: str, value: Value) -> list[Rational]:
        """For each cell, how far out the digits beyond those asked may be. A small number's must still be close."""
        halves = map(half_unit, _places(self._required(name), value))
        prints_as_zero = self.model.is_p_value(name) and max(cells_of(value)) < half_unit(P_VALUE_PLACES)
        if type(value) in COLUMN_TYPES or self.model.quantities[name].places is not None or prints_as_zero:
            return list(halves)
        return [min(half, MARGIN * abs(cell)) or half for half, cell in zip(halves, cells_of(value), strict=True)]

    def enough_places(self, name: str, value: Value) -> list[int]:
        """For each cell, the fewest places that do. Three significant digits do, unless more places were set."""
        required = self._required(name)
        if required.places > USUAL_DECIMALS or self.model.quantities[name].digits:
            return _places(required, value)
        short = _places(Precision(0, ENOUGH_DIGITS), value, of_zero=required.places_for(0))
        return list(map(min, _places(required, value), short))

    def comparable(self, name: str, value: Value) -> tuple[Rational, ...]:
        """Its cells; an equation's are scaled as the right one is."""
        cells = cells_of(value)
        if self.model.is_equation(name) and cells[0]:
            return tuple(cell * cells_of(self.exact[name])[0] / cells[0] for cell in cells)
        return cells

    def differs(self, name: str, value: Value) -> bool:
        """From the right value, and by more than two routes through a root do."""
        if value is self.exact[name]:  # as a mistaken working gives all that it leaves alone
            return False
        cells, right = self.comparable(name, value), cells_of(self.exact[name])
        return len(cells) != len(right) or any(
            abs(one - other) > _ROOT_ERROR for one, other in zip(cells, right, strict=True)
        )

    def rival_routes(self, name: str) -> list[Route]:
        """The right routes that give another value, as residuals that were fitted again do."""
        if name not in self._rivals:
            self._rivals[name] = []
            for route in self.model.routes(name)[1:]:
                with suppress(Undefined, TooLarge):
                    self._rivals[name] += [route] if self.differs(name, route.value(self.exact)) else []
        return self._rivals[name]

    def altered(self, inputs: Mapping[str, Value]) -> "Problem":
        """The same questions on other numbers."""
        numbers = inputs, self.decimals, self.orders, ONE, self.tables, self.constants
        return Problem(self.model, self.parts, *numbers, letters=self.letters)


def _places(precision: Precision, value: Value, of_zero: int = 0) -> list[int]:
    """A list is written to the same places throughout, so its largest entry decides."""
    cells = cells_of(value)
    sizes = [max(map(abs, cells))] * len(cells) if type(value) in COLUMN_TYPES else cells
    return [precision.places_for(size) if size else max(of_zero, precision.places_for(0)) for size in sizes]
