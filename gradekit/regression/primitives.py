"""What a formula cannot say: the named functions that exercise files may call."""

from collections.abc import Callable

from gradekit.maths.evaluate import FUNCTIONS, smooth
from gradekit.maths.linear import Value, back_substitute, solve
from gradekit.maths.numbers import ONE, ZERO, Rational, TooLarge, rounded
from gradekit.regression.student_t import t_quantile


def huber_loss(residual: Value, delta: Rational) -> Value:
    return smooth(lambda r: r * r / 2 if abs(r) <= delta else delta * (abs(r) - delta / 2))(residual)


def _round(value: Rational, places: Rational = ZERO) -> Rational:
    if not 0 <= places <= 20:
        raise TooLarge
    return rounded(value, int(places))


PRIMITIVES: dict[str, Callable[..., Value]] = FUNCTIONS | {
    "solve": lambda unknown, *equations: solve(int(unknown) - 1, equations),
    "back_substitute": back_substitute,
    "round": _round,
    "same": lambda first, second: ONE if first == second else ZERO,
    "huber": huber_loss,
    "t_quantile": lambda probability, degrees: t_quantile(probability, int(degrees)),
}
