"""sheet.json: what a self-check needs, and nothing that gives an answer away."""

from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from gradekit.errors import InputError
from gradekit.exercise.model import Assignment, Exercise, Task, in_language, worth
from gradekit.exercise.upgrades import FORMAT, Json, check_format, upgrade_to
from gradekit.exercise.variants import Mark, Marks, Variant, mark, problem_of
from gradekit.files.text import MB, read_bytes
from gradekit.marking.marker import read
from gradekit.marking.part import Part
from gradekit.marking.problem import Problem
from gradekit.marking.verdicts import Judgement, Verdict
from gradekit.maths.linear import Matrix
from gradekit.maths.numbers import ZERO
from gradekit.words import Note, note
from gradekit.working.quantities import Model, Quantity

_WITHHELD = note("marking.withheld")
_MAX_PLACES = 100  # far more than any sheet asks
_NONSENSE = (InputError, LookupError, ValueError, TypeError, ArithmeticError, RecursionError)  # of an edited file


class Sheet(Struct, frozen=True):
    format: int
    student: str
    variant: Variant
    parts: dict[str, dict[str, object]]  # for other programs: kind, points and decimals by full name
    assignment: Assignment


def public_assignment(assignment: Assignment) -> Assignment:
    """Without the secret, the wording, model proofs, symbolic answers and the keys of choices.

    Where self-checks are off, it is also without the formulas, and holds only what reading an answer needs.
    """
    tasks = [_public_task(task, assignment.language) for task in assignment.tasks]
    return replace(assignment, seed="", tasks=tuple(tasks if assignment.self_check else map(_for_reading, tasks)))


def public_variant(assignment: Assignment, variant: Variant) -> Variant:
    """To go with the public form of this assignment."""
    draws = _without_orders(variant).draws
    for task in () if assignment.self_check else assignment.tasks:
        draws[task.id] = replace(draws[task.id], shapes=_shapes(problem_of(assignment, task, draws[task.id])))
    return replace(variant, draws=draws)


def with_claims(public: Assignment) -> Assignment:
    """With the built-in claims that it only names, and which the proof checker needs."""
    return replace(public, tasks=tuple(map(_as_marked, public.tasks)))


def part_facts(problem: Problem, name: str) -> dict[str, object]:
    part = problem.parts[name]
    places = {"decimals": max(map(problem.asked_places, part.names))} if part.names else {}
    return {"kind": part.kind, "points": part.points, **places}


def read_sheet(path: Path) -> Sheet:
    fix = note("errors/course.keep_sheet")
    if not path.is_file():
        raise InputError("errors/course.no_sheet", file=path.parent.resolve(), fix=fix)
    data = read_bytes(path, 16 * MB)
    try:
        fields = msgspec.json.decode(data)
        if (found := fields["format"]) <= FORMAT:
            sheet = _upgraded(fields)
            _try_out(sheet)
    except _NONSENSE as error:
        raise InputError("errors/course.damaged_sheet", file=path, fix=fix) from error
    check_format(found, path)
    return sheet


def self_check(
    assignment: Assignment, variant: Variant, answers: Mapping[str, str], kept: dict[str, Problem] | None = None
) -> Marks:
    """Verdicts and hints on an issued sheet. Choices and words are only read, as is all where self-checks are off."""
    if not assignment.self_check or any(draw.shapes is not None for draw in variant.draws.values()):
        return Marks({name: withheld(one) for name, one in _only_read(assignment, variant, answers)})
    marks = mark(assignment, _without_orders(variant), answers, is_self_check=True, kept=kept).parts
    is_shown = {name: part.is_self_checked for name, part in assignment.parts.items()}
    return Marks({name: one if is_shown[name] else withheld(one) for name, one in marks.items()})


def _upgraded(fields: Json) -> Sheet:
    for version in range(fields["format"] + 1, FORMAT + 1):
        upgrade_to(version, fields["assignment"], [fields["variant"]])
    sheet = msgspec.convert(fields | {"format": FORMAT}, Sheet)
    return replace(sheet, assignment=with_claims(sheet.assignment))


def _try_out(sheet: Sheet) -> None:
    """Works out every asked value, so nonsense in a number or a formula raises here, and not in marking."""
    assignment = sheet.assignment
    if not assignment.parts:
        raise ValueError(assignment.tasks)
    for task in assignment.tasks:
        draw, exercise = sheet.variant.draws[task.id], task.exercise
        places = [task.decimals, draw.rounding.working, *draw.rounding.asked.values()]
        mistakes = [set(one.mistakes) for one in exercise.quantity.values()]
        mistakes += [set(one.wrong_answers) for one in exercise.part.values()]
        if not all(0 <= count <= _MAX_PLACES for count in places) or set().union(*mistakes) - exercise.hint.keys():
            raise ValueError(task.id)
        problem = problem_of(assignment, task, draw)
        for name in problem.parts:
            part_facts(problem, name)


def _without_orders(variant: Variant) -> Variant:
    return replace(variant, draws={name: replace(draw, orders={}) for name, draw in variant.draws.items()})


def _only_read(assignment: Assignment, variant: Variant, answers: Mapping[str, str]) -> Iterator[tuple[str, Mark]]:
    for task in assignment.tasks:
        problem = problem_of(assignment, task, variant.draws[task.id])
        for name, part in problem.parts.items():
            typed = answers.get(task.full_name(name), "")
            yield task.full_name(name), Mark(typed, read(problem, name, typed), ZERO, worth(part))


def withheld(one: Mark, why: Note = _WITHHELD) -> Mark:
    """It says only how the answer was read."""
    if one.judgement.fault or one.judgement.verdict in (Verdict.BLANK, Verdict.UNREADABLE):
        return one
    return replace(one, judgement=Judgement(Verdict.READ, notes=(why,), reading=one.judgement.reading), points=ZERO)


def _public_task(task: Task, language: str) -> Task:
    parts = {
        name: replace(part, text="", solution="").for_handout(task.source, partial(_built_in, name))
        for name, part in task.exercise.part.items()
    }
    exercise = task.exercise
    quantities = {name: replace(one, name="", why="", symbol="") for name, one in exercise.quantity.items()}
    hints = {name: in_language(text, language) for name, text in exercise.hint.items()}
    return Task(task.id, "", Exercise(quantity=quantities, part=parts, hint=dict(hints)), task.decimals)


def _for_reading(task: Task) -> Task:
    parts = {name: part.for_reading() for name, part in task.exercise.part.items()}
    asked = (name for part in parts.values() for name in part.names if name in task.model.quantities)
    return replace(task, exercise=Exercise(quantity={name: _blank(task.model, name) for name in asked}, part=parts))


def _blank(model: Model, name: str) -> Quantity:
    """A quantity of the same sort, whose formula has nothing to do with the right one."""
    quantity, formula = model.quantities[name], "0"
    if quantity.unknowns:
        formula = " + ".join(quantity.unknowns) + (" = 0" if model.is_equation(name) else "")
    elif model.is_p_value(name):
        formula = "normal_tail(0)"
    return Quantity(formula, unknowns=quantity.unknowns, least=quantity.least)


def _shapes(problem: Problem) -> dict[str, tuple[int, ...]]:
    values = {name: problem.exact[name] for part in problem.parts.values() for name in part.names}
    lists = {name: (len(value),) for name, value in values.items() if isinstance(value, tuple)}
    return lists | {name: (len(one.cells), one.width) for name, one in values.items() if isinstance(one, Matrix)}


def _as_marked(task: Task) -> Task:
    parts = {name: part.from_handout(partial(_built_in, name)) for name, part in task.exercise.part.items()}
    return replace(task, exercise=replace(task.exercise, part=parts))


def _built_in(name: str, source: str) -> Part | None:
    from gradekit.exercise.catalogue import built_in_part  # most self-checks need no exercise file

    return built_in_part(source.removesuffix(".toml"), name)
