"""Checks on an exercise that its file's shape alone cannot make."""

import re
from collections.abc import Collection, Iterator
from graphlib import CycleError, TopologicalSorter

from gradekit.course.model import Exercise
from gradekit.errors import InputError, located, suggest
from gradekit.marking.problem import Part
from gradekit.maths.tokens import Unreadable
from gradekit.maths.tree import Call, walk
from gradekit.regression.designs import COLUMNS
from gradekit.regression.quantities import Model, Route, as_tuple, route

MAX_QUANTITIES = 200
NAME = re.compile(r"[^\W\d][\w-]{0,39}")
_USUAL_SYMBOLS = ("a", "b", "n", "x", "y", "xbar", "ybar")


def validate(exercise: Exercise) -> None:
    if exercise.design and exercise.design not in COLUMNS:
        raise InputError(
            f'There is no design "{exercise.design}".', place="design", fix=suggest(exercise.design, COLUMNS)
        )
    if not exercise.parts:
        raise InputError("The exercise has no parts.", place="parts", fix='List them, as in parts = ["b", "a"].')
    if len(exercise.quantity) > MAX_QUANTITIES:
        raise InputError(
            f"There are more than {MAX_QUANTITIES} quantities.", place="quantity", fix="Split the exercise."
        )
    columns = [*COLUMNS.get(exercise.design, ()), *exercise.given]
    known = ["n", *columns, *exercise.quantity]
    for place, text, unknowns in _formulas(exercise):
        with located(place=place):
            way = _read(text, unknowns)
            _check_names(way.needs, known)
            if not place.startswith("given") and any(
                isinstance(one, Call) and one.name == "pick" for one in walk(way.node)
            ):
                raise InputError("Only a given may pick a random number.", fix="Move it under [given].")
    _check_order(exercise)
    for name, quantity in exercise.quantity.items():
        with located(place=f"quantity.{name}.symbol"):
            _read(quantity.symbol or name)
    for field, names in (("expose", exercise.expose), ("working", exercise.working)):
        with located(place=field):
            _check_names(names, exercise.quantity)
    with located(place="table"):
        _check_names(exercise.table or (), columns)
    for name, part in exercise.part.items():
        with located(place=f"part.{name}"):
            _check_part(exercise, name, part)
    _check_hints(exercise)


def _formulas(exercise: Exercise) -> Iterator[tuple[str, str, tuple[str, ...]]]:
    for name, quantity in exercise.quantity.items():
        fields: dict[str, str | tuple[str, ...]] = {
            "formula": quantity.formula,
            "also": quantity.also,
            "follow": quantity.follow,
        }
        for field, texts in (fields | {f"mistakes.{key}": texts for key, texts in quantity.mistakes.items()}).items():
            yield from ((f"quantity.{name}.{field}", text, quantity.unknowns) for text in as_tuple(texts))
    yield from ((f"given.{name}", text, ()) for name, text in exercise.given.items())
    yield from ((f"condition.{name}", text, ()) for name, text in exercise.condition.items())
    for name, part in exercise.part.items():
        yield from ((f"part.{name}.options", text, ()) for option in part.options for text in as_tuple(option.when))


def _read(text: str, unknowns: tuple[str, ...] = ()) -> Route:
    try:
        return route(text, unknowns)
    except Unreadable as error:
        fix = 'Write it as in "sum(x_i*y_i)/n", with * between factors.'
        raise InputError(f"The formula cannot be read at the mark: {error.note.details['place']}", fix=fix) from None


def _check_names(names: Collection[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            raise InputError(f'"{name}" is not defined.', fix=suggest(name, known))


def _check_order(exercise: Exercise) -> None:
    model = Model(exercise.quantity)
    needs = {name: {need for way in model.routes(name) for need in way.needs} for name in exercise.quantity}
    try:
        TopologicalSorter(needs).prepare()
    except CycleError as error:
        circle = error.args[1]
        problem = f"These quantities are defined by one another: {' → '.join(circle)}."
        raise InputError(problem, place=f"quantity.{circle[0]}", fix="Define one of them from the data.") from None


def _check_part(exercise: Exercise, name: str, part: Part) -> None:
    if not NAME.fullmatch(name):
        raise InputError("This cannot be a part's name.", fix="Use letters, digits, _ and -, starting with a letter.")
    if part.kind in ("line", "substitution"):
        _read(part.answer)
        if part.answer.count("=") != 1:
            raise InputError("The answer must be an equation.", fix='Write it as in "yhat = a + b*x".')
    if part.kind == "substitution":
        _check_names([part.answer.partition("=")[2].strip()], exercise.quantity)
    _check_names(part.names, exercise.quantity)
    if part.kind == "symbolic":
        for text in (part.answer, *(text for texts in part.mistakes.values() for text in as_tuple(texts))):
            _check_names(_read(text).needs, [*_USUAL_SYMBOLS, *part.symbols])
    if part.kind == "choice" and not (
        2 <= len(part.options) <= 9 and any(one.right or one.when for one in part.options)
    ):
        raise InputError("A choice needs 2 to 9 options, one of them right.", fix="Mark one with right = true.")
    if part.kind == "proof":
        from gradekit.marking.proofs.check import validate as validate_claim

        if not part.claim:
            raise InputError("A proof needs a claim.", fix=f"Add a [part.{name}.claim] table.")
        validate_claim(part.claim)
    if part.kind != "value" and not part.text:
        raise InputError("The part has no wording.", fix='Add text = "...".')


def _check_hints(exercise: Exercise) -> None:
    for name, owner in (*exercise.quantity.items(), *exercise.part.items()):
        for mistake in owner.mistakes.keys() - exercise.hint.keys():  # type: ignore[attr-defined]
            problem = f'The mistake "{mistake}" of "{name}" has no hint.'
            raise InputError(problem, place="hint", fix=f'Add {mistake} = "..." under [hint].')
