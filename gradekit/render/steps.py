"""A worked solution's formulas and table, in one student's numbers."""

from collections.abc import Iterable, Sequence

from gradekit.course.keys import asked_places, value_tree
from gradekit.marking.problem import Problem
from gradekit.maths.evaluate import Scope, evaluate
from gradekit.maths.linear import Value, cells_of
from gradekit.maths.numbers import ZERO, decimal_text, places_in
from gradekit.maths.printing import as_tree, number
from gradekit.maths.tree import Node, Sum, Symbol, map_children, walk
from gradekit.regression.primitives import PRIMITIVES
from gradekit.regression.quantities import Route
from gradekit.render.content import Table, Tex
from gradekit.render.notation import Symbols

EXTRA_PLACES = 2  # beyond those that a student must keep, so that the printed arithmetic can be followed
MAX_TABLE_ROWS = 40
_ROW = Symbol("i")


class Steps:
    def __init__(self, problem: Problem, symbols: Symbols) -> None:
        self.problem, self.symbols, self.exact = problem, symbols, problem.exact
        self._shown: dict[str, tuple[Node, bool]] = {}

    def places(self, name: str) -> int:
        return asked_places(self.problem, name) + EXTRA_PLACES

    def shown(self, name: str) -> tuple[Node, bool]:
        """A value as it is printed in working, and whether that is exact."""
        if name not in self._shown:
            value, places = self.exact[name], self.places(name)
            self._shown[name] = value_tree(self.problem, name, value, places), _is_exact(value, places)
        return self._shown[name]

    def step(self, name: str, route: Route | None = None) -> Tex:
        """Formula, substitution and value; by `route`, if it is to be other than the right one."""
        model, symbols = self.problem.model, self.symbols
        way = route or model.main_route(name)
        if way.is_column:
            return Tex(f"{symbols.latex(Symbol(name, _ROW))} = {symbols.latex(way.node)}")
        value, places = way.value(self.exact) if route else self.exact[name], self.places(name)
        result = symbols.numbers(value_tree(self.problem, name, value, places))
        if model.is_equation(name):
            return Tex(rf"{symbols.latex(way.node)} \quad\Rightarrow\quad {result}")
        is_exact = all(self.shown(need)[1] for need in way.needs if not isinstance(self.exact[need], tuple))
        sides = [
            ("", symbols.latex(Symbol(name))),
            ("=", symbols.latex(way.node)),
            ("=" if is_exact else r"\approx", self._substitution(way)),
            ("=" if is_exact and _is_exact(value, places) else r"\approx", result),
        ]
        distinct = [f"{sign} {side}" for at, (sign, side) in enumerate(sides) if not at or side != sides[at - 1][1]]
        return Tex(" ".join(distinct).strip())

    def _substitution(self, way: Route) -> str:
        if isinstance(way.node, Sum):
            n = int(self.exact["n"])
            first, second, last = (self._term(way.node.body, row) for row in (0, 1, n - 1))
            return rf"{first} + {second} + \dots + {last}" if n > 3 else f"{first} + {second} + {last}"
        return self.symbols.numbers(self._filled(way.node, way.unknowns))

    def _term(self, body: Node, row: int) -> str:
        text = self.symbols.numbers(self._filled(body, (), row))
        return f"({text})" if row and text.startswith("-") else text

    def _filled(self, node: Node, unknowns: tuple[str, ...], row: int | None = None) -> Node:
        """Numbers in place of names; a sum stands as its total."""
        places = self.problem.rounding.working + EXTRA_PLACES
        if isinstance(node, Sum):
            return as_tree(evaluate(node, Scope(self.exact, PRIMITIVES)), places)
        if not isinstance(node, Symbol):
            return map_children(node, lambda child: self._filled(child, unknowns, row))
        if node.name in unknowns or not isinstance(self.exact[node.name], tuple):
            return node if node.name in unknowns else self.shown(node.name)[0]
        scope = Scope(self.exact)
        scope.rows = {} if row is None else {"i": row, "": row}
        return node if row is None and node.index is None else number(evaluate(node, scope), places)

    def table(self, columns: Sequence[str], quantities: Iterable[str]) -> Table:
        """The data, each column that the working needs, and their totals. A long table shows its ends."""
        heads: list[Node] = [Symbol(name, _ROW) for name in columns]
        for name in quantities:
            way = self.problem.model.main_route(name)
            heads += [node.body for node in walk(way.node) if isinstance(node, Sum)]
            heads += [Symbol(name, _ROW)] if way.is_column else []
        heads = list(dict.fromkeys(heads))
        n = int(self.exact["n"])
        rows = [*range(n)] if n <= MAX_TABLE_ROWS else [*range(10), *range(n - 3, n)]
        body: list[Sequence[object]] = list(
            zip(
                [*(row + 1 for row in rows), Tex(r"\Sigma")], *(self._column(head, rows) for head in heads), strict=True
            )
        )
        total = body.pop()
        if n > MAX_TABLE_ROWS:
            body.insert(10, ["…"] * len(total))
        return Table([Tex("i"), *(Tex(self.symbols.latex(head)) for head in heads)], body, total)

    def _column(self, head: Node, rows: list[int]) -> list[str]:
        scope, cells = Scope(self.exact, PRIMITIVES), []
        for row in rows:
            scope.rows = {"i": row, "": row}
            cells.append(evaluate(head, scope))
        total = sum(cells, ZERO) if len(rows) == self.exact["n"] else self.total(head)
        is_data = isinstance(head, Symbol) and head.name in self.problem.inputs
        return column_text([*cells, total], self.symbols.language, None if is_data else self.problem.rounding.working)

    def total(self, body: Node) -> Value:
        return evaluate(Sum(body), Scope(self.exact, PRIMITIVES))


def column_text(cells: Sequence[Value], language: str, rounded_to: int | None = None) -> list[str]:
    """All with the same places: as many as are exact, if that is not many more than `rounded_to`."""
    needed = [places_in(cell) for cell in cells if cell.denominator != 1]
    places = max((99 if one is None else one for one in needed), default=0)
    if rounded_to is not None and places > rounded_to + EXTRA_PLACES:
        places = rounded_to
    return [decimal_text(cell, places, language) for cell in cells]


def _is_exact(value: Value, places: int) -> bool:
    return all(10**places % cell.denominator == 0 for cell in cells_of(value))
