"""Simulated students. They round real numbers step by step, and know nothing of the marker's search."""

from collections.abc import Mapping
from random import Random

from gradekit.marking.problem import USUAL_DECIMALS, Problem
from gradekit.maths.linear import Value, map_cells
from gradekit.maths.numbers import Precision, Rational, TooLarge, Undefined, decimal_text
from gradekit.working.exact import Working
from gradekit.working.habits import UNROUNDED, Habit
from gradekit.working.quantities import Mistake, Route

_PRECISIONS = (*(Precision(places, 2) for places in (2, 3, 4)), Precision(0, 4), Precision(0, 5))
HABITS = [Habit(precision, rounds_operations=inside) for precision in _PRECISIONS for inside in (False, True)]


class ByHand(Working):
    """One student's working: any route to each quantity, and perhaps a known mistake or a slip of the pen.

    They write each value as their habit rounds it, and go on from what they wrote.
    """

    def __init__(
        self, problem: Problem, random: Random, habit: Habit, mistake: Mistake | None = None, slip_in: str = ""
    ) -> None:
        super().__init__(problem.model, problem.inputs)
        self.problem, self.random, self.habit, self.slip_in = problem, random, habit, slip_in
        self.swaps = mistake.swaps if mistake else {}
        self.right = _BeforeTheMistake(self) if mistake else self
        self.on_the_calculator = _Unrounded(self)
        self.routes: dict[str, Route] = {}  # those that they took
        self._asked = {name for part in problem.parts.values() for name in part.names}

    def work_out(self, name: str) -> Value:
        value = self.on_the_calculator[name]
        if self.habit is UNROUNDED or (self.model.is_total(name) and name not in self._asked):
            return value
        return Habit(self.precision(name)).keep(value)

    def precision(self, name: str) -> Precision:
        """Their own, unless a question goes out of its way to ask for more."""
        asked, own = self.problem.precision(name), self.habit.precision
        if own is None:
            return asked
        if name in self._asked and (asked.places > USUAL_DECIMALS or self.model.quantities[name].digits):
            return Precision(max(own.places, asked.places), max(own.digits, asked.digits))
        return own

    def calculate(self, name: str) -> Value:
        if name in self.swaps:
            return self.swaps[name].value(self.right, self.habit.functions)
        route = self.routes[name] = self.route(name)
        value = route.value(self, self.habit.functions)
        if name == self.slip_in:
            value *= 1 + Rational(self.random.choice((-1, 1)) * self.random.randint(70, 400), 1009)
        return value

    def route(self, name: str) -> Route:
        known = self.on_the_calculator.keys()
        onward = [way for way in self.model.routes(name) if self.model.leads_back(name, way) <= known]
        return self.model.route_through(name, self.swaps) or self.random.choice(onward)

    def answers(self, language: str = "en") -> dict[str, str]:
        """What the student types, by part. Whatever they cannot finish is left blank.

        Where rounding has left no option that suits their numbers to the letter, they see past it.
        """
        fresh, again, typed = _Paper(self, self.on_the_calculator), _Paper(self, self), {}
        for name, part in self.problem.parts.items():
            try:
                typed[name] = part.typed_key(again if part.is_a_check else fresh, name, language)
            except (Undefined, TooLarge):
                if part.choices and part.count_right(self.problem):
                    typed[name] = part.typed_key(self.problem, name, language)
                continue
            if part.subject and self._ends_early(part.subject):
                value = self[part.subject]
                typed[name] = decimal_text(value, self.precision(part.subject).places_for(value), language)
        return typed

    def _ends_early(self, name: str) -> bool:
        """Rounded work that comes to 4.9 is written with the student's usual digits, as 4.90."""
        value = self.on_the_calculator[name]
        is_number = isinstance(value, Rational) and self.habit is not UNROUNDED
        return is_number and value == self[name] != self.problem.exact[name]


class _BeforeTheMistake(ByHand):
    """What a mistaken formula reads: the student's own values, but for those that the mistake itself changes."""

    def __init__(self, student: ByHand) -> None:
        super().__init__(student.problem, student.random, student.habit)
        self.student = student

    def work_out(self, name: str) -> Value:
        is_changed = self.model.route_through(name, self.student.swaps) or name in self.student.swaps
        may_change = name not in self.student and self.model.touches([name], self.student.swaps)
        return super().work_out(name) if is_changed or may_change else self.student[name]


class _Unrounded(Working):
    """Each result before it is rounded, so that an answer is not rounded twice."""

    def __init__(self, student: ByHand) -> None:
        super().__init__(student.model, student.inputs)
        self.student = student

    def work_out(self, name: str) -> Value:
        return self.student.calculate(name)


class _Paper(Problem):
    """The sheet with a student's values and digits, so that each part's key is what they would write."""

    def __init__(self, student: ByHand, values: Working) -> None:
        own = student.problem
        super().__init__(own.model, own.parts, own.inputs, own.decimals, own.orders, tables=own.tables)
        self.student, self.exact = student, values

    def precision(self, name: str) -> Precision:
        return self.student.precision(name)


class Invented(ByHand):
    """No working at all: each number on the sheet is one of a few."""

    def __init__(self, problem: Problem, random: Random, numbers: range) -> None:
        super().__init__(problem, random, UNROUNDED)
        self.numbers = numbers

    def calculate(self, name: str) -> Value:
        return map_cells(lambda _: Rational(self.random.choice(self.numbers)), self.problem.exact[name])


def answer_with(problem: Problem, part: str, values: Mapping[str, Value]) -> str:
    """A part's answer as it is asked, with these values in place of the right ones."""
    sheet = problem.altered(problem.inputs)
    sheet.exact.update(values)
    return problem.parts[part].typed_key(sheet, part, "en")
