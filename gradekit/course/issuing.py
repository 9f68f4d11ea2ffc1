"""Drawing a variant: numbers that suit the story, and on which no known mistake would pass."""

from collections import Counter
from hashlib import blake2b

from numpy.random import Generator, default_rng

from gradekit.course.model import TIDY, Assignment, Task
from gradekit.course.variants import Draw, Variant
from gradekit.errors import InputError, located
from gradekit.marking.choices import right_choices
from gradekit.marking.diagnosable import choose_rounding
from gradekit.marking.problem import Problem, Rounding
from gradekit.maths.linear import Value, map_cells
from gradekit.maths.numbers import Rational, TooLarge, Undefined, exact_text, places_in, rounded
from gradekit.regression.drawing import DESIGNS, Rejected, Sampler
from gradekit.regression.primitives import PRIMITIVES
from gradekit.regression.working import Working

MAX_DRAWS = 200
LARGEST_PICK = 10**15
CODE_LETTERS = "23456789ABCDEFGHJKMNPQRSTVWXYZ"  # none that is easily misread


def draw_variant(assignment: Assignment, secret: str, who: str) -> Variant:
    """The same secret and name give the same variant, whoever else is in the class."""
    number = _seed(secret, who, "")
    letters = "".join(CODE_LETTERS[number // len(CODE_LETTERS) ** at % len(CODE_LETTERS)] for at in range(8))
    draws = {task.id: draw_task(task, default_rng(_seed(secret, who, task.id)))[0] for task in assignment.tasks}
    return Variant(f"{letters[:4]}-{letters[4:]}", draws)


def passing_mistakes(task: Task) -> list[str]:
    """The known mistakes that an instructor's own table cannot tell from right work."""
    return draw_task(task, default_rng(0))[1] if task.data else []


def draw_task(task: Task, random: Generator) -> tuple[Draw, list[str]]:
    story = list(task.stories)[random.integers(len(task.stories))] if task.stories else ""
    reasons: Counter[str] = Counter()
    with located(place=f'exercise "{task.id}"'):
        for _ in range(MAX_DRAWS):
            try:
                return _attempt(task, story, random)
            except Rejected as rejection:
                reasons[str(rejection)] += 1
        reason = reasons.most_common(1)[0][0]
        if task.data:
            raise InputError(
                f"This table does not suit the exercise: {reason}.", fix="Use another, or ask other parts."
            )
        problem = f"No usable numbers were found in {MAX_DRAWS} draws; most often, {reason}."
        raise InputError(problem, fix="Try another n or story, realistic numbers, or a wider range or condition.")


def _attempt(task: Task, story: str, random: Generator) -> tuple[Draw, list[str]]:
    exercise = task.exercise
    inputs = _inputs(task, story, random)
    orders = {
        name: tuple(random.permutation(len(part.options)).tolist())
        for name, part in exercise.part.items()
        if part.options
    }
    problem = Problem(task.model, exercise.part, inputs, Rounding(task.decimals), orders)
    _check(task, problem)
    rounding, passing = choose_rounding(problem, exercise.expose)
    if passing and exercise.design and not task.data:
        raise Rejected(f'the mistake "{passing[0]}" would have been marked right')
    values = {name: map_cells(exact_text, value) for name, value in inputs.items() if name != "n"}
    return Draw(values, rounding, task.decimals, story, orders), passing


def _inputs(task: Task, story: str, random: Generator) -> dict[str, Value]:
    exercise = task.exercise
    inputs: dict[str, Value] = {name: tuple(map(Rational, column)) for name, column in task.data.items()}
    if exercise.design and not task.data and (law := task.stories[story].law(exercise.design)):
        inputs |= DESIGNS[exercise.design](
            Sampler(task.stories[story], law, exercise.n, task.numbers == "tidy", random)
        )
    inputs["n"] = Rational(len(inputs.get("y", ())))

    def pick(low: Rational, high: Rational) -> Rational:
        """A whole number, or the middle of a span that has none."""
        if not -LARGEST_PICK < low <= high < LARGEST_PICK:
            raise Undefined("pick needs its lower end first, and ends of up to 15 digits")
        if -(-low // 1) > high // 1:
            return rounded((low + high) / 2, 4)
        return Rational(int(random.integers(int(-(-low // 1)), int(high // 1) + 1)))

    for name, text in exercise.given.items():
        try:
            known = Working(task.model, inputs | {TIDY: Rational(task.numbers == "tidy")})
            inputs[name] = task.model.route(text).value(known, PRIMITIVES | {"pick": pick})
        except (Undefined, TooLarge, KeyError) as error:
            raise Rejected(f'the given "{name}" had no value ({error})') from None
        map_cells(_check_printable, inputs[name])
    return inputs


def _check_printable(value: Rational) -> None:
    if not isinstance(value, Rational) or (places_in(value) or 0) > 10:
        raise InputError("A given must be a number that can be printed.", fix="Wrap its formula in round(..., 2).")


def _check(task: Task, problem: Problem) -> None:
    """An instructor's own table need not meet the conditions, but it must have answers."""
    name = ""
    try:
        for name, condition in () if task.data else task.exercise.condition.items():
            if task.model.route(condition).value(problem.exact) <= 0:
                raise Rejected(f'the condition "{name}" ({condition}) failed')
        for name, part in problem.parts.items():
            for quantity in part.names:
                problem.exact[quantity]
            if part.options and not right_choices(problem, name):
                raise Rejected(f'no option of "{name}" was right')
    except (Undefined, TooLarge) as error:
        raise Rejected(f'"{name}" had no value ({str(error) or "it was too large"})') from None


def _seed(*pieces: str) -> int:
    return int.from_bytes(blake2b("\0".join(pieces).encode(errors="replace"), digest_size=16).digest())
