"""Each kind of simulated student on one variant, and what the marker made of them."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from random import Random
from statistics import pstdev

from msgspec import Struct

from gradekit.jobs.verifying.simulation import HABITS, ByHand, Invented, answer_with
from gradekit.marking.marker import judge
from gradekit.marking.problem import Problem
from gradekit.marking.ranges import of_workings
from gradekit.marking.slips import miscopied, rows_left_out
from gradekit.marking.verdicts import Judgement, Verdict
from gradekit.maths.linear import cells_of
from gradekit.maths.numbers import Rational, TooLarge, Undefined, decimal_text, rounded, rounds_to
from gradekit.maths.printing import plain
from gradekit.statistics.functions import FUNCTIONS
from gradekit.words import Note, Phrase, note
from gradekit.working.exact import Working
from gradekit.working.habits import UNROUNDED, Habit
from gradekit.working.quantities import as_tuple

HONEST_STUDENTS, NUDGES, MISTAKES = 4, 2, 4  # on each variant; a wrong sheet is far slower to mark than a right one
ATTEMPTS = 3  # someone whose rounding leads to a negative variance starts again
NUDGE = (20, 50)  # thousandths of a value
MISCOPY = 7  # a miscopied value is out by its column's standard deviation over this
GUESSES = (range(1, 10), range(1), range(1, 10), range(1, 2))
PLAINLY_WRONG = (Rational(6, 10), Rational(14, 10), Rational(23, 10))  # times the right value
_EARNS = (Verdict.CORRECT, Verdict.FOLLOW_THROUGH)


class Case(Struct, frozen=True):
    """One answer that was marked otherwise than it should have been."""

    part: str
    student: Phrase  # what they did
    typed: str
    right: str
    verdict: Verdict
    earlier: dict[str, str]  # their answers that it was worked out from


class Outcome(Struct, frozen=True):
    measure: str
    count: float
    total: float = 1
    case: Case | None = None


class _Script:
    """One student's answers, marked."""

    def __init__(self, problem: Problem, answers: Mapping[str, str], student: Phrase) -> None:
        self.problem, self.answers, self.student = problem, answers, student
        self.marks = judge(problem, answers)

    def outcome(self, measure: str, count: float, faults: list[str], total: float = 1) -> Outcome:
        """The first of the parts at fault gives the case."""
        return Outcome(measure, float(count), total, self._case(faults[0]) if faults else None)

    def not_correct(self, parts: list[str]) -> list[str]:
        return [name for name in parts if self.marks[name].verdict is not Verdict.CORRECT]

    def _case(self, name: str) -> Case:
        problem, mark = self.problem, self.marks[name]
        behind = {step for quantity in problem.parts[name].names for step in problem.model.upstream(quantity)}
        before = list(problem.parts)[: list(problem.parts).index(name)]
        given = (one for one in before if one in self.answers)
        earlier = {one: self.answers[one] for one in given if problem.parts[one].subject in behind}
        typed, right = self.answers.get(name, ""), answer_with(problem, name, {})
        return Case(name, self.student, typed, right, mark.verdict, earlier)


class Trial:
    def __init__(self, problem: Problem, number: int) -> None:
        """Variants take turns at the mistakes and the guesses, by their `number`."""
        self.problem, self.number, self.random = problem, number, Random(number)
        self.numeric = [name for name, part in problem.parts.items() if part.names]
        self.personal = [name for name in self.numeric if problem.depends_on_data(name)]
        subjects = {name: problem.parts[name].subject for name in self.numeric}
        self.numbers = [name for name, one in subjects.items() if one and isinstance(problem.exact[one], Rational)]

    @cached_property
    def key(self) -> dict[str, str]:
        return ByHand(self.problem, Random(0), UNROUNDED).answers()

    def outcomes(self, neighbour: Problem) -> Iterator[Outcome]:
        yield from self.honest()
        yield from self.symbolic_mistakes()
        if self.numeric:
            yield from self.nudged()
            yield from self.mistakes()
            yield from self.wrong_step()
            yield from self.guesses()
            yield from self.table_slips()
        if self.personal and neighbour.inputs != self.problem.inputs:
            yield from self.copied(neighbour)

    def plainly_wrong(self, name: str) -> Case | None:
        """A value far from the right one that earns this part's points, if one does."""
        quantity = self.problem.parts[name].subject
        exact, (span,) = self.problem.exact[quantity], of_workings(self.problem, self.problem.parts[name], quantity)
        for value in filter(span.holds, (exact * factor for factor in PLAINLY_WRONG)):  # marking them all is slow
            typed = answer_with(self.problem, name, {quantity: value})
            if typed != answer_with(self.problem, name, {}):
                script = _Script(self.problem, {name: typed}, "")
                if script.marks[name].credit:
                    return script.outcome("", 1, [name]).case
        return None

    def honest(self) -> Iterator[Outcome]:
        marked = [name for name, part in self.problem.parts.items() if part.is_marked]
        for habit in (UNROUNDED, *self.random.sample(HABITS, HONEST_STUDENTS if self.numeric else 0)):
            for _ in range(ATTEMPTS):
                student = ByHand(self.problem, self.random, habit)
                answers = student.answers()
                if _is_possible(student):
                    break
            script = _Script(self.problem, answers, _habit(habit))
            faults = script.not_correct(marked)
            if faults and (route := student.routes.get(self.problem.parts[faults[0]].subject)):
                formula = plain(route.node, functions=FUNCTIONS)
                script.student = note("verify.by_route", habit=script.student, formula=formula)
            yield script.outcome("exact" if habit is UNROUNDED else "rounded", not faults, faults)

    def nudged(self) -> Iterator[Outcome]:
        """One value is a little off, and the rest are exact."""
        for name in self.random.choices(self.numbers, k=NUDGES) if self.numbers else ():
            quantity = self.problem.parts[name].subject
            exact, size = self.problem.exact[quantity], Rational(self.random.randint(*NUDGE), 1000)
            value = rounded(exact * (1 + self.random.choice((-1, 1)) * size), self.problem.asked_places(quantity))
            is_off = exact and abs(value / exact - 1) >= Rational(NUDGE[0], 1000)
            if is_off and not rounds_to(value, exact, self.problem.asked_places(quantity)):
                typed = decimal_text(value, self.problem.asked_places(quantity))  # 0.60: as 0.6 it would be short
                script = _Script(
                    self.problem, self.key | {name: typed}, note("verify.off_by", percent=f"{float(size):.0%}")
                )
                has_credit, has_cause = (
                    script.marks[name].credit > 0,
                    self._is_invented(script.marks[name], name, value),
                )
                yield script.outcome("nudged", has_credit, [name] * has_credit)
                yield script.outcome("invented", has_cause, [name] * has_cause)

    def _is_invented(self, mark: Judgement, name: str, value: Rational) -> bool:
        """A known mistake that gives this very number is a fair diagnosis."""
        problem, quantity = self.problem, self.problem.parts[name].subject
        named = [one for one in problem.model.mistakes_behind((quantity,)) if one.id in mark.mistakes]
        places = problem.asked_places(quantity)
        printed = (rounded(problem.mistaken(one)[quantity], places + 1) for one in named)  # 1.895 may become 1.90
        return bool(mark.mistakes) and not any(rounds_to(value, one, places) for one in printed)

    def copied(self, neighbour: Problem) -> Iterator[Outcome]:
        """What a neighbour's answers earn, beside one answer of the student's own."""
        own = self.random.choices(self.personal, k=len(self.personal) > 1)
        answers = ByHand(neighbour, self.random, self.random.choice(HABITS)).answers()
        student = note("verify.copier", part=own[0]) if own else note("verify.plain_copier")
        script = _Script(self.problem, answers | {name: self.key[name] for name in own}, student)
        points = {name: self.problem.parts[name].points for name in self.personal if name not in own}
        if most := sum(points.values()):
            earned = sum(float(script.marks[name].credit) * worth for name, worth in points.items())
            yield script.outcome("copied", earned / most, [name for name in points if script.marks[name].credit])

    def table_slips(self) -> Iterator[Outcome]:
        problem, random = self.problem, self.random
        if not (tables := [table for table in problem.tables if table.is_copied]):
            return
        table = random.choice(tables)
        change = Rational(f"{pstdev(map(float, problem.inputs[table.response])) / MISCOPY:.2g}") * random.choice(
            (-1, 1)
        )
        slip = miscopied(problem, table.response, random.randrange(problem.rows_in(table)), change)
        if changed := self._changed(slip.problem.exact):
            did = note("verify.miscopier", column=table.response, row=slip.row, change=f"{float(change):+g}")
            script = _Script(problem, ByHand(slip.problem, random, random.choice(HABITS)).answers(), did)
            passes = not script.not_correct(self.numeric)
            yield script.outcome("miscopied", passes, changed * passes)
        if slips := list(rows_left_out(problem)):
            slip = random.choice(slips)
            yield from self._diagnosis(slip.id, slip.problem.exact, ByHand(slip.problem, random, random.choice(HABITS)))

    def mistakes(self) -> Iterator[Outcome]:
        names = tuple(quantity for name in self.numeric for quantity in self.problem.parts[name].names)
        known = self.problem.model.mistakes_behind(names)
        for at in range(min(MISTAKES, len(known))):
            mistake = known[(self.number * MISTAKES + at) % len(known)]
            student = ByHand(self.problem, self.random, self.random.choice(HABITS), mistake)
            yield from self._diagnosis(mistake.id, self.problem.mistaken(mistake), student)

    def _diagnosis(self, mistake: str, exact: Working, student: ByHand) -> Iterator[Outcome]:
        if changed := self._changed(exact):
            did = note("verify.mistaken", mistake=mistake, habit=_habit(student.habit))
            yield from _diagnosed(_Script(self.problem, student.answers(), did), mistake, changed)

    def _changed(self, working: Working) -> list[str]:
        """The parts whose answers, at the digits asked, are not the right ones."""
        parts = self.problem.parts
        try:
            return [name for name in self.numeric if any(self._differs(one, working) for one in parts[name].names)]
        except (Undefined, TooLarge):
            return []  # nobody could finish

    def _differs(self, name: str, working: Working) -> bool:
        problem = self.problem
        wrong, right = problem.comparable(name, working[name]), cells_of(problem.exact[name])
        places = problem.enough_places(name, problem.exact[name])
        return len(wrong) != len(right) or not all(map(rounds_to, wrong, right, places))

    def symbolic_mistakes(self) -> Iterator[Outcome]:
        for name, part in self.problem.parts.items():
            for mistake, texts in part.wrong_answers.items():
                answers = {name: self.random.choice(as_tuple(texts))}
                did = note("verify.mistaken", mistake=mistake, habit=_habit(UNROUNDED))
                yield from _diagnosed(_Script(self.problem, answers, did), mistake, [name])

    def wrong_step(self) -> Iterator[Outcome]:
        """A substitution is left out: after a wrong value it may rightly fail to come out."""
        if not self.numbers:
            return
        parts, wrong, habit = self.problem.parts, self.random.choice(self.numbers), self.random.choice(HABITS)
        student = ByHand(self.problem, self.random, habit, slip_in=parts[wrong].subject)
        script = _Script(self.problem, student.answers(), note("verify.slipped", part=wrong, habit=_habit(habit)))
        later = self.numeric[self.numeric.index(wrong) + 1 :]
        later = [name for name in later if not parts[name].is_a_check and name in script.answers]
        if later and _is_possible(student):
            faults = [name for name in later if script.marks[name].verdict not in _EARNS]
            yield script.outcome("followed", len(later) - len(faults), faults, len(later))

    def guesses(self) -> Iterator[Outcome]:
        student = Invented(self.problem, self.random, GUESSES[self.number % len(GUESSES)])
        script = _Script(self.problem, student.answers(), note("verify.guesser"))
        faults = [name for name, one in script.marks.items() if one.verdict is Verdict.FOLLOW_THROUGH]
        yield script.outcome("guessed", bool(faults), faults)


def _diagnosed(script: _Script, mistake: str, changed: list[str]) -> Iterator[Outcome]:
    passes, is_named = not script.not_correct(changed), any(mistake in one.mistakes for one in script.marks.values())
    yield script.outcome("passed", passes, changed * passes)
    yield script.outcome("named", is_named, [] if is_named else script.not_correct(changed) or changed)


def _habit(habit: Habit) -> Note:
    if not habit.precision:
        return note("verify.unrounded")
    if habit.precision.places:
        return note("verify.to_places", count=habit.precision.places)
    return note("verify.to_digits", count=habit.precision.digits)


def _is_possible(student: ByHand) -> bool:
    """Whoever reaches a negative variance has not taken a right step."""
    quantities = student.model.quantities
    return all(
        quantities[name].allows(cells_of(value))
        for name, value in student.on_the_calculator.items()
        if name in quantities
    )
