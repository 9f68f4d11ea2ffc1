"""One exercise's answers in, a judgement for each part out. Where gradekit itself fails, the part goes to a person."""

from collections.abc import Callable, Iterator, Mapping
from itertools import product, takewhile
from typing import TypeVar

from msgspec.structs import replace

from gradekit.marking.numeric import SheetWalk, judge_numbers
from gradekit.marking.part import check_sizes
from gradekit.marking.problem import Problem
from gradekit.marking.verdicts import Judgement, Verdict
from gradekit.maths.linear import cells_of
from gradekit.maths.numbers import TooLarge
from gradekit.maths.reading.tokens import Unreadable
from gradekit.words import note

Result = TypeVar("Result")


def judge(problem: Problem, answers: Mapping[str, str]) -> dict[str, Judgement]:
    return decide(problem, {name: read(problem, name, answers.get(name, "")) for name in problem.parts})


def read(problem: Problem, name: str, text: str) -> Judgement:
    """The verdict is READ, unless the answer is blank or cannot be read."""
    return _guarded(_read, problem, name, text) if text.strip() else Judgement(Verdict.BLANK)


def decide(problem: Problem, found: Mapping[str, Judgement]) -> dict[str, Judgement]:
    """Judge the answers that were READ: first all that give numbers, and then the rest, which may follow from them."""
    readings = {name: one.reading for name, one in found.items() if one.verdict is Verdict.READ}
    numeric = {name: reading for name, reading in readings.items() if problem.parts[name].names}
    result = _guarded(judge_numbers, problem, numeric)
    judged, own = (dict.fromkeys(numeric, result), None) if isinstance(result, Judgement) else result
    for name in readings.keys() - numeric.keys():
        judged[name] = _guarded(problem.parts[name].judge, problem, name, readings[name], own)
    return {name: replace(judged[name], reading=one.reading) if name in judged else one for name, one in found.items()}


def rehearse(problem: Problem, answers: Mapping[str, str], name: str) -> Iterator[object]:
    """In short steps, find the workings that an answer to this part will be compared with. The problem keeps them."""
    earlier = [one for one in takewhile(name.__ne__, problem.parts) if problem.parts[one].names]
    found = {one: read(problem, one, answers.get(one, "")) for one in earlier}
    walk = SheetWalk(problem, {one: each.reading for one, each in found.items() if each.verdict is Verdict.READ})
    for quantity, habit, search in product(problem.parts[name].names, problem.habits, {walk.right, walk.own}):
        yield list(search.ways(quantity, habit))


def _read(problem: Problem, name: str, text: str) -> Judgement:
    part = problem.parts[name]
    for quantity in part.names:
        problem.exact[quantity]  # a failure here is ours, not the answer's
    try:
        reading = part.read(problem, text)
    except TooLarge:
        raise Unreadable("too_large") from None
    check_sizes(cell for values in reading.values for value in values.values() for cell in cells_of(value))
    return Judgement(Verdict.READ, reading=reading)


def _guarded(step: Callable[..., Result], *arguments: object) -> Result | Judgement:
    try:
        return step(*arguments)
    except Unreadable as error:
        return Judgement(Verdict.UNREADABLE, notes=(error.note,))
    except Exception:  # the instructor gets the traceback
        import traceback

        return Judgement(Verdict.REVIEW, notes=(note("marking.our_fault"),), fault=traceback.format_exc())
