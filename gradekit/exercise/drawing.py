"""Drawing a variant: numbers that suit the story, and on which no known mistake would pass."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import blake2b
from time import thread_time
from typing import NamedTuple

from msgspec.structs import replace
from numpy.random import Generator, default_rng

from gradekit.errors import InputError, located
from gradekit.exercise.model import GIVEN_PLACES, TIDY, Assignment, Exercise, Task
from gradekit.exercise.tables import MAX_ROWS, MIN_ROWS, TablePlan
from gradekit.exercise.validation import check_rows
from gradekit.exercise.variants import Draw, Variant
from gradekit.marking.hidden_mistakes import Hiding, hidden_mistakes
from gradekit.marking.problem import DataTable, Problem
from gradekit.maths.evaluate import Scope, evaluate, evaluate_rows
from gradekit.maths.functions import counted
from gradekit.maths.linear import Value, cells_of, map_cells
from gradekit.maths.numbers import ONE, Rational, TooLarge, Undefined, exact_text, rounded
from gradekit.maths.tree import Call, names_in, walk
from gradekit.statistics.functions import DRAWS, FUNCTIONS
from gradekit.statistics.samplers import DESIGNS, LARGEST, Chance, Rejected, Sampler
from gradekit.words import note
from gradekit.working.exact import Working
from gradekit.working.quantities import gives_column

MAX_DRAWS = 200
MAX_USABLE = 30  # draws that will do, while one is sought on which every known mistake shows clearly
MAX_UNPREFERRED = 20  # draws that are put aside only because a better one may come
MAX_USABLE_ROWS = 2000  # in all of those: what hides in one long table, as n - 1 for n does, hides in the next
MAX_SECONDS = 10  # of redrawing one exercise for one student
USUAL_PLACES, HIDDEN_PLACES = 2, 20  # of a drawn column
CODE_LETTERS = "23456789ABCDEFGHJKMNPQRSTVWXYZ"  # none that is easily misread


class Drawn(NamedTuple):
    draw: Draw
    problem: Problem


def draw_variant(assignment: Assignment, secret: str, who: str) -> Variant:
    """The same secret and name give the same variant, whoever else is in the class."""
    number = _seed(secret, who, "")
    letters = "".join(CODE_LETTERS[number // len(CODE_LETTERS) ** at % len(CODE_LETTERS)] for at in range(8))
    with located(language=assignment.language):
        draws = {task.id: draw_task(task, default_rng(_seed(secret, who, task.id))).draw for task in assignment.tasks}
    return Variant(f"{letters[:4]}-{letters[4:]}", draws)


def passing_mistakes(task: Task) -> list[str]:
    """The known mistakes that the task's numbers cannot tell from right work, as an instructor's own table may not."""
    hidden = hidden_mistakes(draw_task(task, default_rng(0)).problem)
    return list(dict.fromkeys(mistake for hiding, mistake in hidden if hiding > Hiding.NEAR))


def draw_task(task: Task, random: Generator) -> Drawn:
    """The first draw that is preferred and on which every known mistake shows, or else the best of several."""
    story = list(task.stories)[random.integers(len(task.stories))] if task.stories else ""
    usable: list[Problem] = []
    suspects: set[str] = set()  # the mistakes that hid in those
    unpreferred = 0
    rejections, deadline = list[Rejected](), thread_time() + MAX_SECONDS
    while len(rejections) < MAX_DRAWS and len(usable) < MAX_USABLE and thread_time() < deadline:
        try:
            with located(task.source):
                problem = _attempt(task, story, random)
                if unpreferred < MAX_UNPREFERRED and not task.data and not _is_preferred(task, problem):
                    unpreferred += 1
                    continue
                hidden = None if task.data else _first_hidden(problem, suspects)
        except Rejected as rejection:
            rejections.append(rejection)
            continue
        if hidden is None:
            return _drawn(task, story, problem)
        usable.append(problem)
        suspects.add(hidden)
        if len(usable) * sum(problem.inputs[plan.count_name] for plan in task.exercise.plans) >= MAX_USABLE_ROWS:
            break
    if usable:
        return _drawn(task, story, next((one for one in usable if not _lets_one_pass(one, suspects)), usable[0]))
    counts = Counter(map(str, rejections))
    usual = max(rejections, key=lambda rejection: counts[str(rejection)])
    field = usual.place or note("errors/exercise.in_story", name=story)
    with located(task.source, (field, note("errors/exercise.with_id", id=task.id))):
        if task.data:
            raise InputError("errors/exercise.unsuitable_data", reason=usual.note)
        raise InputError("errors/exercise.no_draw", fix=usual.remedy, draws=len(rejections), reason=usual.note)


def _is_preferred(task: Task, problem: Problem) -> bool:
    return all(_holds(problem, "prefer", name, text) for name, text in task.exercise.prefer.items())


def _holds(problem: Problem, table: str, name: str, condition: str) -> bool:
    with _evaluating(f"{table}.{name}", name):
        return bool(problem.model.route(condition).value(problem.exact) > 0)


def _first_hidden(problem: Problem, suspects: set[str]) -> str | None:
    hiding, mistake = next(hidden_mistakes(problem, suspects), (None, None))
    if hiding is Hiding.COINCIDES and problem.personal:
        raise Rejected("errors/exercise.mistake_passes", place=f"mistakes.{mistake}", name=mistake)
    return mistake


def _lets_one_pass(problem: Problem, suspects: set[str]) -> bool:
    return any(hiding > Hiding.NEAR for hiding, _ in hidden_mistakes(problem, suspects))


def _issued(exercise: Exercise) -> list[str]:
    """The names whose values are stored. Where no column tells a table's length, that is one of them."""
    columns = [name for plan in exercise.plans for name in plan.issued]
    return [*columns, *exercise.given, *(plan.count_name for plan in exercise.plans if not plan.issued)]


def _drawn(task: Task, story: str, problem: Problem) -> Drawn:
    values = {name: map_cells(exact_text, problem.inputs[name]) for name in _issued(task.exercise)}
    tables = tuple(problem.tables) if task.exercise.issued_plans else ()
    return Drawn(Draw(values, problem.rounding, story, dict(problem.orders), tables, tuple(problem.constants)), problem)


def _attempt(task: Task, story: str, random: Generator) -> Problem:
    exercise, drawing = task.exercise, _Drawing(task, story, random)
    inputs = {name: drawing[name] for name in [*_issued(exercise), "n", *(plan.count_name for plan in exercise.plans)]}
    tables, constants = tuple(map(drawing.table, exercise.issued_plans)), drawing.constants()
    orders = {
        name: tuple(random.permutation(len(part.choices)).tolist())
        for name, part in exercise.part.items()
        if part.choices
    }
    problem = Problem(task.model, exercise.part, inputs, task.decimals, orders, ONE, tables, constants)
    _check(task, problem)
    return problem


class _Drawing(Working):
    """Row counts, columns, hidden values and givens, each drawn when it is first needed."""

    def __init__(self, task: Task, story: str, random: Generator) -> None:
        self.task, self.exercise, self.story, self.random = task, task.exercise, task.stories.get(story), random
        data: dict[str, Value] = {name: tuple(map(Rational, column)) for name, column in task.data.items()}
        if data or "n" not in self.exercise.draws:
            data["n"] = Rational(max(map(len, data.values()), default=0))
        super().__init__(task.model, data | {TIDY: Rational(task.numbers == "tidy")})

    def work_out(self, name: str) -> Value:
        if name not in self.exercise.draws:
            return super().work_out(name)
        place, plan = self.exercise.draws[name][0], self.exercise.columns.get(name)
        with _evaluating(place, name):
            if plan and name in plan.roles:
                return self._by_design(plan)[name]
            value = self._column(plan, name) if plan else self._value(name)
            _check_size(value)
        if name in self.exercise.given and any(rounded(cell, GIVEN_PLACES) != cell for cell in cells_of(value)):
            raise InputError("errors/exercise.unprintable_given", place=place)
        for table in self.exercise.plans:
            if table.count_name == name:
                self._check_count(table, value, place)
        return value

    def constants(self) -> tuple[str, ...]:
        """The givens that rest on no column and on nothing random."""
        varying, draws = set(self.exercise.columns), self.exercise.draws
        for name in [name for name in self if name not in self.inputs and name not in varying]:  # in the order drawn
            node = (self.model.route(self._formula(name)) if name in draws else self.model.main_route(name)).node
            if varying & names_in(node) or any(isinstance(one, Call) and one.name in DRAWS for one in walk(node)):
                varying.add(name)
        return tuple(name for name in self.exercise.given if name not in varying)

    def table(self, plan: TablePlan) -> DataTable:
        """A given that is a column belongs to the first table."""
        givens = [name for name in self.exercise.given if plan.count_name == "n" and isinstance(self[name], tuple)]
        columns = (*plan.issued[:-1], *givens, plan.issued[-1])
        spellings = {name: found for name in columns if (found := self._spellings(name))}
        return DataTable(columns, plan.count_name, plan.printed, spellings)

    def _check_count(self, plan: TablePlan, rows: Rational, place: str) -> None:
        if rows.denominator != 1 or not MIN_ROWS <= rows <= MAX_ROWS:
            raise InputError("errors/exercise.bad_rows", place=place, least=MIN_ROWS, most=MAX_ROWS)
        least, most = self.exercise.n_range
        if plan.count_name == "n" and not least <= rows <= most:
            fix = (
                note("errors/exercise.n_least", least=least)
                if rows < least
                else note("errors/exercise.n_most", most=most)
            )
            raise InputError("errors/exercise.n_range", place="n", rows=rows, fix=fix)
        if not plan.rows.isdecimal():  # a fixed number was checked when the assignment was read
            check_rows(self.task, plan, int(rows))

    def _spellings(self, column: str) -> tuple[str, ...]:
        name = self.task.variable(column, self.story).name
        names = [self.task.headers.get(column, ""), *([name] if isinstance(name, str) else name.values())]
        return tuple(dict.fromkeys(filter(None, names)))

    def _formula(self, name: str) -> str:
        return (self.story and self.story.hidden.get(name)) or self.exercise.draws[name][1]

    def _scope(self, chance: Chance) -> Scope:
        return Scope(self, FUNCTIONS | {name: replace(one, rule=getattr(chance, name)) for name, one in DRAWS.items()})

    def _value(self, name: str) -> Value:
        way = self.model.route(self._formula(name))
        return (evaluate_rows if way.is_column else evaluate)(way.node, self._scope(Chance(self.random)))

    def _column(self, plan: TablePlan, name: str) -> Value:
        column, chance = plan.columns[name], Chance(self.random)
        node, scope = self.model.route(column.draw).node, self._scope(chance)
        usual = HIDDEN_PLACES if column.hidden else USUAL_PLACES
        whole = evaluate(node, scope) if gives_column(node) else ()
        for row in range(int(self[plan.count_name])):
            scope.rows = {"i": row, "": row}
            cell = counted(whole, Rational(row + 1)) if whole else evaluate(node, scope)
            chance.cells.append(rounded(cell, usual if column.places is None else column.places))
        return tuple(sorted(chance.cells) if column.sorted else chance.cells)

    def _by_design(self, plan: TablePlan) -> "_Drawing":
        """A design fills all of its columns at once."""
        if self.story and (law := self.story.law(plan.design)):
            sampler = Sampler(self.story, law, int(self[plan.count_name]), bool(self[TIDY]), self.random)
            drawn = DESIGNS[plan.design](sampler)
            self.update({name: drawn[variable] for name, variable in plan.roles.items()})
            return self
        raise InputError("errors/exercise.needs_story", place="story")


def _check(task: Task, problem: Problem) -> None:
    """An instructor's own table need not meet the conditions, but it must have answers."""
    conditions = {} if task.data else task.exercise.condition
    for name, condition in conditions.items():
        if not _holds(problem, "condition", name, condition):
            raise Rejected("errors/exercise.condition_fails", place=f"condition.{name}", name=name, text=condition)
    for name in task.model.in_order(quantity for part in problem.parts.values() for quantity in part.names):
        with _evaluating(f"quantity.{name}", name):
            _check_size(problem.exact[name])
    for name, part in problem.parts.items():
        with _evaluating(f"part.{name}", name):
            if (count := part.count_right(problem)) != 1:
                key = "errors/exercise.two_right_options" if count else "errors/exercise.no_right_option"
                raise Rejected(key, place=f"part.{name}", name=name)


def _check_size(value: Value) -> None:
    if any(abs(cell) > LARGEST for cell in cells_of(value)):
        raise TooLarge


@contextmanager
def _evaluating(place: str, name: str) -> Iterator[None]:
    try:
        yield
    except (Undefined, TooLarge) as error:
        raise Rejected("errors/exercise.no_value", place=place, name=name, reason=error.reason) from None


def _seed(*pieces: str) -> int:
    return int.from_bytes(blake2b("\0".join(pieces).encode(errors="replace"), digest_size=16).digest())
