"""Each quantity, declared once, and the graph that their formulas make."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import cached_property, lru_cache
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from gradekit.maths.evaluate import Scope, bounded, evaluate, evaluate_rows
from gradekit.maths.functions import COLUMN
from gradekit.maths.linear import Linear, Value
from gradekit.maths.reading.grammar import formula
from gradekit.maths.tree import (
    Call,
    Chain,
    Node,
    Power,
    Product,
    Quotient,
    Sum,
    Symbol,
    adds_rows,
    children,
    difference,
    free_indices,
    map_children,
    names_in,
    walk,
)
from gradekit.statistics.functions import FUNCTIONS, TAILS
from gradekit.statistics.printed_tables import CRITICAL_VALUES, look_ups
from gradekit.words import Text

FEW_STEPS = 4
CARRY, BY_HAND = "carry", "gauss_jordan"
# Any other function is one only before a bracket, so a new one takes no name from an author.
RESERVED = frozenset(name for name, function in FUNCTIONS.items() if function.is_typed or function.gives is None)


class Quantity(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    formula: str = ""  # with a free index i, the quantity is a column
    also: tuple[str, ...] = ()  # other textbook routes
    follow: tuple[str, ...] = ()  # routes that only matter after a wrong answer
    mistakes: dict[str, str | tuple[str, ...]] = {}
    unknowns: tuple[str, ...] = ()  # the quantity is an expression or an equation, linear in these
    places: Annotated[int, Meta(ge=0, le=12)] | None = None  # a set precision, as for a value from a printed table
    digits: Annotated[int, Meta(ge=1, le=12)] | None = None  # significant digits in place of decimal places
    least: float | None = None  # a value outside these is impossible, and nothing follows from it
    most: float | None = None
    aside: bool = False  # it is there for other routes, and gives way to a file that uses its name
    symbol: str = ""  # how it is printed, as a formula; by default its name
    name: Text = ""
    why: Text = ""  # its step in the worked solution

    def allows(self, cells: Collection[Value]) -> bool:
        return (self.least is None or min(cells) >= self.least) and (self.most is None or max(cells) <= self.most)


class Route(Struct, frozen=True, dict=True):
    """One formula, ready to evaluate."""

    node: Node
    unknowns: tuple[str, ...]
    needs: tuple[str, ...]
    is_column: bool

    @cached_property
    def rounding_node(self) -> Node:
        """The formula with a place to round after each product, quotient, power and function inside it."""
        return map_children(self.node, self._carry)

    @cached_property
    def calls(self) -> frozenset[str]:
        return frozenset(one.name for one in walk(self.node) if isinstance(one, Call))

    @cached_property
    def is_by_hand(self) -> bool:
        """Whether it calls a function that rounds inside itself, under any habit."""
        return BY_HAND in self.calls

    def _carry(self, node: Node) -> Node:
        inner = map_children(node, self._carry)
        is_step = isinstance(node, Product | Quotient | Power | Call) and names_in(node).isdisjoint(self.unknowns)
        return Call(CARRY, (inner,)) if is_step else inner

    def value(self, known: Mapping[str, Value], functions: Mapping[str, Callable[..., Value]] = FUNCTIONS) -> Value:
        """Evaluate it. Where `functions` says how to carry a value, the steps inside are rounded."""
        return self.value_from({name: known[name] for name in self.needs}, functions)

    def value_from(self, values: dict[str, Value], functions: Mapping[str, Callable[..., Value]]) -> Value:
        """The same from the values of its needs alone, to which the unknowns are added."""
        if self.unknowns:
            values |= Linear.unknowns(self.unknowns)
        node = self.rounding_node if CARRY in functions else self.node
        return bounded((evaluate_rows if self.is_column else evaluate)(node, Scope(values, functions)))


@lru_cache(maxsize=4096)
def route(text: str, unknowns: tuple[str, ...] = ()) -> Route:
    """A formula, or a condition such as `t > t_crit`, whose value is then positive when it holds."""
    left, *rest = re.split("([<>])", text, maxsplit=1)
    functions = RESERVED.union(name for name in re.findall(r"([a-zA-Z]\w*)\s*\(", text) if name in FUNCTIONS)
    node = formula(left, functions)
    if rest:
        right = formula(rest[1], functions)
        node = difference(node, right) if rest[0] == ">" else difference(right, node)
    limits = [end for one in walk(node) if isinstance(one, Sum) for end in one.limits or ()]
    needs = names_in(node).union(*map(names_in, limits)) - {*unknowns, "i"} | {"n"}
    is_column = bool(free_indices(node)) or _reads_row_number(node) or gives_column(node)
    return Route(node, unknowns, tuple(sorted(needs)), is_column)


def gives_column(node: Node) -> bool:
    """Whether it is a function that gives every row at once, as rank(x) does."""
    return isinstance(node, Call) and FUNCTIONS[node.name].gives == COLUMN


def _reads_row_number(node: Node) -> bool:
    return node == Symbol("i") or (not adds_rows(node) and any(map(_reads_row_number, children(node))))


class Mistake(Struct, frozen=True):
    """One way to make a named mistake: the formulas that take the place of the right ones."""

    id: str
    swaps: dict[str, Route]

    @property
    def is_an_exchange(self) -> bool:
        """Whether it only puts quantities in each other's places."""
        return {way.node for way in self.swaps.values()} == set(map(Symbol, self.swaps))


class Model:
    """An exercise's quantities. Formulas are read when first needed."""

    def __init__(self, quantities: Mapping[str, Quantity]) -> None:
        self.quantities = quantities
        self._routes: dict[tuple[str, tuple[str, ...]], Route] = {}
        self._main_routes: dict[str, Route] = {}
        self._right_routes: dict[str, list[Route]] = {}
        self._upstream: dict[str, frozenset[str]] = {}
        self._through: dict[tuple[str, ...], Route | None] = {}
        self._steps: dict[str, list[str]] = {}
        self._mistakes: dict[tuple[str, ...], list[Mistake]] = {}

    def route(self, text: str, unknowns: tuple[str, ...] = ()) -> Route:
        if (text, unknowns) not in self._routes:
            self._routes[text, unknowns] = route(text, unknowns)
        return self._routes[text, unknowns]

    def main_route(self, name: str) -> Route:
        if name not in self._main_routes:
            self._main_routes[name] = self.route(self.quantities[name].formula, self.quantities[name].unknowns)
        return self._main_routes[name]

    def routes(self, name: str) -> list[Route]:
        """The declared ones, and then those that take a quantile from a printed table."""
        if name not in self._right_routes:
            quantity = self.quantities[name]
            ways = [self.route(text, quantity.unknowns) for text in (quantity.formula, *quantity.also)]
            self._right_routes[name] = ways + [replace(way, node=one) for way in ways for one in look_ups(way.node)]
        return self._right_routes[name]

    def follow_routes(self, name: str) -> list[Route]:
        return [self.route(text, self.quantities[name].unknowns) for text in self.quantities[name].follow]

    def is_p_value(self, name: str) -> bool:
        return not self.main_route(name).calls.isdisjoint(TAILS)

    def rests_on_a_critical_value(self, names: Iterable[str]) -> bool:
        steps = self.in_order(name for name in names if name in self.quantities)
        return any(self.main_route(step).calls & CRITICAL_VALUES for step in steps)

    def is_equation(self, name: str) -> bool:
        return isinstance(self.main_route(name).node, Chain)

    def upstream(self, name: str) -> frozenset[str]:
        """The name and everything that it can be worked out from, by any route."""
        if name not in self._upstream:
            self._upstream[name] = _reach(name, self._needs)
        return self._upstream[name]

    def _needs(self, name: str) -> set[str]:
        ways = self.routes(name) + self.follow_routes(name) if name in self.quantities else []
        return {need for way in ways for need in way.needs}

    def touches(self, names: Iterable[str], altered: Collection[str]) -> bool:
        """Whether any of the names can be worked out from one of the altered quantities."""
        for name in names:  # noqa: SIM110 - twice as quick as any()
            if not self.upstream(name).isdisjoint(altered):
                return True
        return False

    def route_through(self, name: str, altered: Collection[str]) -> Route | None:
        """The route, if any, by which a change to those quantities reaches this one: the main route, if it can."""
        key = (name, *altered)
        if key not in self._through:
            self._through[key] = next(self._routes_through(name, frozenset(altered)), None)
        return self._through[key]

    def _routes_through(self, name: str, altered: frozenset[str]) -> Iterator[Route]:
        if not altered.isdisjoint(self.in_order([name])):
            yield self.main_route(name)
        for way in self.follow_routes(name) + self.routes(name):
            is_onward = not self.leads_back(name, way) and not self.touches(altered, [name])
            if is_onward and any(need in altered or self._is_reached(need, altered) for need in way.needs):
                yield way

    def _is_reached(self, name: str, altered: frozenset[str]) -> bool:
        return name in self.quantities and self.route_through(name, altered) is not None

    def leads_back(self, name: str, route: Route) -> frozenset[str]:
        """The route's needs that are themselves worked out from this quantity, as b is in r = b·s_x/s_y."""
        return self._leading_back[name, id(route)]

    @cached_property
    def _leading_back(self) -> dict[tuple[str, int], frozenset[str]]:
        """Routes join the graph in the order of their declaration, each unless it would close a circle."""
        graph = {name: set(self.main_route(name).needs) for name in self.quantities}
        found = {}
        for name in self.quantities:
            for way in self.routes(name) + self.follow_routes(name):
                found[name, id(way)] = frozenset(need for need in way.needs if name in _reach(need, graph.get))
                graph[name] |= set() if found[name, id(way)] else set(way.needs)
        return found

    def is_shallow(self, name: str) -> bool:
        """Whether so few steps lead to it that rounding moves it little."""
        return len(self.upstream(name) & self.quantities.keys()) <= FEW_STEPS

    def is_total(self, name: str) -> bool:
        """Whether it is a sum over the table, with no step before it."""
        way = self.main_route(name)
        return isinstance(way.node, Sum) and self.quantities.keys().isdisjoint(way.needs)

    def in_order(self, names: Iterable[str]) -> list[str]:
        """These quantities and those in their main formulas, each after all that it needs."""
        return list(dict.fromkeys(step for name in names for step in self.steps_to(name)))

    def steps_to(self, name: str) -> list[str]:
        if name not in self._steps:
            needs = self.main_route(name).needs
            self._steps[name] = [*self.in_order(need for need in self.quantities if need in needs), name]
        return self._steps[name]

    def mistakes_behind(self, names: tuple[str, ...]) -> list[Mistake]:
        """Every mistake that can change these quantities, the nearest first."""
        if names not in self._mistakes:
            behind = [*reversed(self.in_order(names)), *sorted(set().union(*map(self.upstream, names)))]
            ids = [mistake for name in behind if name in self.quantities for mistake in self.quantities[name].mistakes]
            ways = (way for mistake in dict.fromkeys(ids) for way in self._ways(mistake))
            self._mistakes[names] = [way for way in ways if any(self.changes(way, name) for name in names)]
        return self._mistakes[names]

    def changes(self, mistake: Mistake, name: str) -> bool:
        return name in mistake.swaps or self.route_through(name, mistake.swaps) is not None

    def _ways(self, mistake: str) -> list[Mistake]:
        """An id that stands on several quantities changes them together, as swapping a and b does."""
        lists = {}
        for name, quantity in self.quantities.items():
            texts = quantity.mistakes.get(mistake, ())
            if texts:
                lists[name] = [self.route(text, quantity.unknowns) for text in as_tuple(texts)]
        count = max(map(len, lists.values()))
        return [Mistake(mistake, {name: ways[at % len(ways)] for name, ways in lists.items()}) for at in range(count)]


def _reach(name: str, needs: Callable[[str], set[str] | None]) -> frozenset[str]:
    found, waiting = {name}, [name]
    while waiting:
        new = (needs(waiting.pop()) or set()) - found
        waiting += new
        found |= new
    return frozenset(found)


def as_tuple(texts: str | tuple[str, ...]) -> tuple[str, ...]:
    return (texts,) if isinstance(texts, str) else texts
