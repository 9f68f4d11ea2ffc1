"""Checks on an exercise that its file's shape alone cannot make."""

import re
from bisect import bisect
from collections.abc import Iterable, Iterator
from graphlib import CycleError, TopologicalSorter
from math import inf
from typing import NamedTuple

from msgspec.structs import replace

from gradekit.errors import InputError, check_known, located, nearest
from gradekit.exercise.formulas import MAX_WORK, read_formula, read_symbol, shape_of, work_in
from gradekit.exercise.model import TIDY, Exercise, Task
from gradekit.exercise.tables import MIN_ROWS, TablePlan
from gradekit.marking.part import Declared
from gradekit.maths.functions import COLUMN, EQUATION, EXPRESSION, NUMBER, Shape
from gradekit.maths.tree import Call, Node, Sum, Symbol, names_in, row_names, walk
from gradekit.statistics.functions import DRAWS, FUNCTIONS
from gradekit.statistics.stories import DESIGN_COLUMNS
from gradekit.words import Phrase, note
from gradekit.working.quantities import RESERVED, Quantity, Route, as_tuple

MAX_QUANTITIES = 200
MAX_FORMULAS = 1000
USUAL_FORMULAS = 150
MAX_CHAIN = 42  # names, each defined by the one before; n and a column are the first two
MAX_LIST = 100  # numbers in one answer
NAME = re.compile(r"[^\W\d][\w-]{0,39}")
_CALLED = re.compile(r"\b([A-Za-z]\w*?)(?:_[ijk]?)?\s*\(")  # or a factor before a bracket, or a column before its row


class _Formula(NamedTuple):
    place: str
    text: str
    owner: str = ""  # the name whose value it is; a condition has none
    unknowns: tuple[str, ...] = ()


def validate(exercise: Exercise) -> None:
    for plan in exercise.plans:
        _check_table(exercise, plan)
    if not exercise.parts:
        raise InputError("errors/exercise.no_parts", place="parts")
    formulas = list(_formulas(exercise))
    if len(exercise.quantity) > MAX_QUANTITIES or len(formulas) > MAX_FORMULAS:
        raise InputError("errors/exercise.too_many", place="quantity", names=MAX_QUANTITIES, formulas=MAX_FORMULAS)
    _check_declarations(exercise)
    ways = {formula: _checked_route(exercise, formula) for formula in formulas}
    shapes = _shapes(exercise, ways)
    _check_work(exercise, exercise.n)
    for name, quantity in exercise.quantity.items():
        _check_quantity(name, quantity, shapes[name])
    columns = [name for plan in exercise.plans for name in plan.issued]
    columns += [name for name in exercise.given if shapes[name] == COLUMN]
    _check_lists(exercise, columns)
    _check_parts(exercise, [name for name, shape in shapes.items() if shape == NUMBER], columns)
    _check_hints(exercise)


def check_rows(task: Task, plan: TablePlan, rows: int) -> None:
    """What depends on a table's number of rows, which may be known only when it is drawn."""
    if rows > task.exercise.n:
        with located(task.source):
            _check_work(task.exercise, rows)
    for name, part in task.exercise.part.items():
        lists = [one for one in part.names if task.model.main_route(one).is_column]
        if rows > MAX_LIST and task.model.touches(lists, [plan.count_name, *plan.columns]):
            raise InputError("errors/exercise.long_list", place="ask", name=name, rows=rows, most=MAX_LIST)


def _check_table(exercise: Exercise, plan: TablePlan) -> None:
    place, declared = f"tables.{plan.name}", exercise.tables.get(plan.name)
    if plan.design:
        field = f"{place}.design" if declared else "design"
        check_known("errors/exercise.no_design", [plan.design], DESIGN_COLUMNS, field)
    if declared and declared.response:
        check_known("errors/exercise.undefined", [declared.response], plan.issued or plan.columns, f"{place}.response")
    wanted, undrawn = DESIGN_COLUMNS.get(plan.design, ()), [name for name, one in plan.columns.items() if not one.draw]
    if len(undrawn) != len(wanted):
        raise InputError("errors/exercise.undrawn", place=f"{place}.columns", names=undrawn, count=len(wanted))
    for name in undrawn:
        if plan.columns[name].sorted or plan.columns[name].places is not None:
            raise InputError("errors/exercise.designed_column", place=f"{place}.columns.{name}", name=name)
    if not plan.columns:
        raise InputError("errors/exercise.no_columns", place=place)


def _check_work(exercise: Exercise, n: int) -> None:
    """Each mistake is worked through, so many formulas must be light ones."""
    ways = [(formula.place, read_formula(formula.text, formula.unknowns)) for formula in _formulas(exercise)]
    columns = {exercise.draws[name][0] for name in exercise.columns}

    def work(rows: int) -> list[tuple[int, str]]:
        return [(work_in(way.node, rows) * (rows if way.is_column or at in columns else 1), at) for at, way in ways]

    def is_slow(rows: int) -> bool:
        return sum(cost for cost, _ in work(rows)) * max(1, len(ways) / USUAL_FORMULAS) > MAX_WORK

    if is_slow(n):
        most = bisect(range(1, n), False, key=is_slow)
        fix = note("errors/exercise.slow_limit", most=most) if most >= MIN_ROWS else note("errors/exercise.slow_fix")
        raise InputError("errors/exercise.slow", place=max(work(n))[1], rows=n, fix=fix)


def _formulas(exercise: Exercise) -> Iterator[_Formula]:
    filled = {name for plan in exercise.plans for name in plan.roles}
    for name, quantity in exercise.quantity.items():
        fields = {"formula": (quantity.formula,), "also": quantity.also, "follow": quantity.follow}
        fields |= {f"mistakes.{key}": as_tuple(texts) for key, texts in quantity.mistakes.items()}
        for field, texts in fields.items():
            yield from (_Formula(f"quantity.{name}.{field}", text, name, quantity.unknowns) for text in texts)
    yield from (_Formula(place, text, name) for name, (place, text) in exercise.draws.items() if name not in filled)
    yield from (_Formula(f"condition.{name}", text) for name, text in exercise.condition.items())
    yield from (_Formula(f"prefer.{name}", text) for name, text in exercise.prefer.items())
    for name, part in exercise.part.items():
        yield from (_Formula(f"part.{name}.options", text) for text in part.conditions)


def _check_declarations(exercise: Exercise) -> None:
    taken = {"i", "sum", TIDY, *RESERVED}
    taken |= {"n"} if exercise.plans or "n" not in exercise.given else set()  # with no table, n may be a given
    places = [(name, f"tables.{plan.name}.columns.{name}") for plan in exercise.plans for name in plan.columns]
    places += [(plan.count_name, f"tables.{plan.name}") for plan in exercise.plans[1:]]
    for field in ("hidden", "given", "quantity"):
        places += [(name, f"{field}.{name}") for name in getattr(exercise, field)]
    for name, place in places:
        if name in taken:
            raise InputError("errors/exercise.name_taken", place=place, name=name)
        if not (name.isidentifier() and _is_one_name(name)):
            raise InputError("errors/exercise.bad_name", place=place)
        taken.add(name)


def _is_one_name(name: str) -> bool:
    try:
        return read_formula(name).node == Symbol(name)
    except InputError:
        return False


def _checked_route(exercise: Exercise, formula: _Formula) -> Route:
    is_drawn = formula.owner in exercise.draws
    hidden = {*exercise.hidden, *(name for name, plan in exercise.columns.items() if name not in plan.issued)}
    known = ["n", *exercise.draws, *exercise.quantity, *([TIDY] if is_drawn else [])]
    known += ["i"] if formula.owner in exercise.columns else []
    with located(place=formula.place):
        for name in _CALLED.findall(formula.text):
            if name not in (*FUNCTIONS, *known, *formula.unknowns, "sum"):
                raise InputError("errors/exercise.no_function", name=name, fix=_other_function(name))
        way = read_formula(formula.text, formula.unknowns)
        calls = {one.name for one in walk(way.node) if isinstance(one, Call)}
        if undefined := sorted({*way.needs} - {*known}):
            if not exercise.plans and (way.is_column or _sums(way.node) or {*undefined} & {*DESIGN_COLUMNS["line"]}):
                raise InputError("errors/exercise.no_table")
            check_known("errors/exercise.undefined", undefined, [*known, "sum", *sorted(FUNCTIONS.keys() - way.needs)])
        if "=" in formula.text and not formula.unknowns:
            raise InputError("errors/exercise.stray_equals")
        if not is_drawn and calls & DRAWS.keys():
            raise InputError("errors/exercise.stray_draw")
        if formula.owner not in exercise.columns and calls & {"previous", "autoregressive"}:
            raise InputError("errors/exercise.series_outside")
        if not is_drawn and (secrets := hidden.intersection(way.needs)):
            raise InputError("errors/exercise.reads_hidden", name=min(secrets))
        if bool(formula.owner) == bool(re.search("[<>]", formula.text)):
            raise InputError("errors/exercise.stray_comparison" if formula.owner else "errors/exercise.no_comparison")
    return way


def _other_function(name: str) -> Phrase:
    usable = [one for one, function in FUNCTIONS.items() if function.gives is not None]
    return nearest({"log": "ln"}.get(name, name), ["sum", *usable]) or note("errors/exercise.list_functions")


def _shapes(exercise: Exercise, ways: dict[_Formula, Route]) -> dict[str, Shape]:
    """The shape of every name. All the formulas of one quantity must agree on it."""
    shapes = dict.fromkeys(exercise.columns, COLUMN) | {"n": NUMBER, "i": NUMBER, TIDY: NUMBER}
    shapes |= {plan.count_name: NUMBER for plan in exercise.plans}
    homes = {name: plan.name for name, plan in exercise.columns.items()}
    homes |= {name: plan.name for plan in exercise.plans[:1] for name in [*exercise.given, *exercise.hidden]}
    main = {formula.owner: formula for formula in reversed(ways)}
    for formula in [*(main[name] for name in _in_order(exercise, ways) if name in main), *ways]:
        way, owner = ways[formula], formula.owner
        with located(place=formula.place):
            shape = shape_of(replace(way, is_column=True) if owner in exercise.columns else way, shapes)
            wanted = shapes.setdefault(owner, shape) if owner else NUMBER
            if shape != wanted:
                raise InputError("errors/formulas.other_shape", shape=shape.called, wanted=wanted.called)
            if shape in (EXPRESSION, EQUATION):
                _check_unknowns(exercise, way)
            if owner in exercise.draws and shape not in (NUMBER, COLUMN):
                raise InputError("errors/formulas.given_shape", shape=shape.called)
            for body, index in _sums(way.node):
                _home(row_names(body, index), homes, shapes)
            if shape == COLUMN:
                homes[owner] = _home([owner, *row_names(way.node)], homes, shapes)
    return shapes


def _sums(node: Node) -> list[tuple[Node, str]]:
    means = [(one.arguments[0], "i") for one in walk(node) if isinstance(one, Call) and one.name == "mean"]
    return means + [(one.body, one.index) for one in walk(node) if isinstance(one, Sum)]


def _home(names: Iterable[str], homes: dict[str, str], shapes: dict[str, Shape]) -> str:
    """The table of the columns among names that are read in one row."""
    found = {homes[name]: name for name in names if homes.get(name) and shapes.get(name) == COLUMN}
    if len(found) > 1:
        raise InputError("errors/exercise.mixed_tables", names=list(found.values()))
    return next(iter(found), "")


def _check_unknowns(exercise: Exercise, way: Route) -> None:
    for name in exercise.quantity.keys() & way.needs:
        if (unknowns := exercise.quantity[name].unknowns) not in ((), way.unknowns):
            raise InputError("errors/exercise.other_unknowns", name=name, unknowns=str(list(unknowns)))


def _in_order(exercise: Exercise, ways: dict[_Formula, Route]) -> list[str]:
    """Each name after all that its main formula needs. Other routes may go in circles, as b and r do."""
    places = {name: f"quantity.{name}" for name in exercise.quantity}
    places |= {name: place for name, (place, _) in exercise.draws.items()}
    needs = {name: {exercise.columns[name].count_name} if name in exercise.columns else set() for name in places}
    for formula, way in ways.items():
        if formula.owner and not re.match(r"quantity\.\w+\.(also|follow|mistakes)", formula.place):
            is_rowless = formula.owner in exercise.draws and not way.is_column and not _sums(way.node)
            needs[formula.owner] |= needs.keys() & (names_in(way.node) if is_rowless else way.needs)
    try:
        order = list(TopologicalSorter(needs).static_order())
    except CycleError as error:
        circle = error.args[1]
        raise InputError("errors/exercise.circle", place=places[circle[0]], names=" → ".join(circle)) from None
    length: dict[str, int] = {}
    for name in order:
        length[name] = 1 + max((length[need] for need in needs[name]), default=0)
        if length[name] > MAX_CHAIN:
            raise InputError("errors/exercise.long_chain", place=places[name], most=MAX_CHAIN)
    return order


def _check_quantity(name: str, quantity: Quantity, shape: Shape) -> None:
    with located(place=f"quantity.{name}.symbol"):
        symbol = read_symbol(quantity.symbol or name)
        if shape == COLUMN and not (isinstance(symbol, Symbol) and symbol.index is None):
            raise InputError("errors/exercise.column_symbol")
    if quantity.places is not None and quantity.digits:
        raise InputError("errors/exercise.places_and_digits", place=f"quantity.{name}")
    least = -inf if quantity.least is None else quantity.least
    most = inf if quantity.most is None else quantity.most
    if not least <= most:
        raise InputError("errors/exercise.empty_bounds", place=f"quantity.{name}")


def _check_lists(exercise: Exercise, columns: list[str]) -> None:
    for field, names, known in (
        ("working", exercise.working, exercise.quantity),
        ("symbol", exercise.symbol, exercise.given.keys() - columns),
        ("table", exercise.table or (), columns),
        ("on_request", exercise.on_request, exercise.parts),
    ):
        check_known("errors/exercise.undefined", names, known, field)
    for name, text in exercise.symbol.items():
        with located(place=f"symbol.{name}"):
            read_symbol(text)


def _check_parts(exercise: Exercise, numbers: list[str], columns: list[str]) -> None:
    for name, part in exercise.part.items():
        with located(place=f"part.{name}"):
            if not NAME.fullmatch(name):
                raise InputError("errors/marking.part_name")
            part.check(Declared(exercise.quantity, numbers, columns, read_formula))
            for field in ("decimals", "tolerance"):
                if not part.names and getattr(part, field) is not None:
                    raise InputError("errors/exercise.no_number_to_round", name=field)


def _check_hints(exercise: Exercise) -> None:
    owners = [(name, quantity.mistakes.keys()) for name, quantity in exercise.quantity.items()]
    for name, mistakes in (*owners, *((name, part.wrong_answers.keys()) for name, part in exercise.part.items())):
        if unhinted := mistakes - exercise.hint.keys():
            raise InputError("errors/exercise.no_hint", place="hint", mistake=min(unhinted), name=name)
