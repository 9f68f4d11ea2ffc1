"""What one student was issued, its key, and their marks on it."""

from collections.abc import Iterable, Mapping
from typing import Annotated

from msgspec import Meta, Struct

from gradekit.exercise.model import Assignment, Task, worth
from gradekit.marking.marker import judge
from gradekit.marking.problem import DataTable, Problem, Rounding
from gradekit.marking.unread import held_for_review
from gradekit.marking.verdicts import Judgement, Verdict
from gradekit.maths.linear import Matrix, Value
from gradekit.maths.numbers import ZERO, Rational
from gradekit.words import Note

_LOOK_ALIKES = str.maketrans("АВСЕНКМРТХУ", "ABCEHKMPTXY")


class Draw(Struct, frozen=True, omit_defaults=True):
    """One exercise's numbers, as printed. They are stored, never drawn again."""

    values: dict[str, str | tuple[str, ...]]
    rounding: Rounding
    story: str = ""
    orders: dict[str, tuple[int, ...]] = {}
    tables: tuple[DataTable, ...] = ()
    constants: tuple[str, ...] = ()  # the givens that are the same for everyone
    # Only in a hand-out that cannot mark: the cells of each asked list, and the cells and width of each matrix.
    shapes: dict[str, tuple[Annotated[int, Meta(ge=1, le=10**6)], ...]] | None = None

    def rows(self, columns: Iterable[str]) -> list[tuple[Rational, ...]]:
        return list(zip(*(_exact(self.values[name]) for name in columns), strict=True))

    def inputs(self) -> dict[str, Value]:
        exact = {name: _exact(text) for name, text in self.values.items()}
        exact.setdefault("n", ZERO)
        for table in self.tables:
            (rows,) = {len(exact[name]) for name in table.columns}  # a ragged table is a damaged one
            exact[table.count] = Rational(rows)
        return exact


class Variant(Struct, frozen=True):
    code: str
    draws: dict[str, Draw]  # by the exercise's id


class Mark(Struct, frozen=True):
    typed: str
    judgement: Judgement
    points: Rational
    max_points: Rational


class Marks(Struct, frozen=True):
    parts: dict[str, Mark]  # by the part's full name
    adjustment: Rational = ZERO  # to the parts' sum: a penalty for lateness, or a person's mark for the whole
    notes: tuple[Note, ...] = ()  # that explain it

    @property
    def score(self) -> Rational:
        return sum((mark.points for mark in self.parts.values()), self.adjustment)

    @property
    def max_score(self) -> Rational:
        return sum((mark.max_points for mark in self.parts.values()), ZERO)

    def with_verdict(self, verdict: Verdict) -> list[str]:
        return [name for name, mark in self.parts.items() if mark.judgement.verdict is verdict]


def problem_of(assignment: Assignment, task: Task, draw: Draw, is_self_check: bool = False) -> Problem:
    share = Rational(str(assignment.follow_through))
    problem = Problem(
        task.model,
        task.exercise.part,
        draw.inputs(),
        task.decimals,
        draw.orders,
        share,
        draw.tables,
        draw.constants,
        draw.rounding,
        is_self_check,
        assignment.shown_names,
    )
    for name, (cells, *width) in (draw.shapes or {}).items():
        problem.exact[name] = Matrix((ZERO,) * cells, *width) if width else (ZERO,) * cells
    return problem


def mark(
    assignment: Assignment,
    variant: Variant,
    answers: Mapping[str, str],
    *,
    handed_in: bool = False,
    is_self_check: bool = False,
    kept: dict[str, Problem] | None = None,
) -> Marks:
    """Mark answers, given by each part's full name.

    Once they are `handed_in`, an unreadable one that holds a right number goes to review. Any earlier, that would tell
    the student that the number is right. `kept` holds this variant's problems between calls, with the workings found.
    """
    marks, kept = {}, {} if kept is None else kept
    for task in assignment.tasks:
        typed = {name: answers.get(task.full_name(name), "") for name in task.exercise.part}
        if task.id not in kept:
            kept[task.id] = problem_of(assignment, task, variant.draws[task.id], is_self_check)
        problem = kept[task.id]
        for name, judgement in judge(problem, typed).items():
            if handed_in and judgement.verdict is Verdict.UNREADABLE:
                judgement = held_for_review(problem, name, typed[name], judgement)
            points = worth(task.exercise.part[name])
            marks[task.full_name(name)] = Mark(typed[name], judgement, points * judgement.credit, points)
    return Marks(marks)


def key(assignment: Assignment, variant: Variant) -> dict[str, str]:
    """Each part's answer by its full name, as text that earns full marks. Free text has none."""
    answers = {}
    for task in assignment.tasks:
        problem = problem_of(assignment, task, variant.draws[task.id])
        for name, part in problem.parts.items():
            answers[task.full_name(name)] = part.typed_key(problem, name, assignment.language)
    return answers


def _exact(text: str | tuple[str, ...]) -> Value:
    return Rational(text) if isinstance(text, str) else tuple(map(Rational, text))


def plain_code(code: str) -> str:
    """A variant code however it was typed: in any case, with any dashes, or in look-alike Cyrillic."""
    return "".join(filter(str.isalnum, code.upper().translate(_LOOK_ALIKES)))
