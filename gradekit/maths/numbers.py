"""Exact numbers: rounding, places and roots."""

import math
import sys
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from msgspec import Struct

from gradekit.words import Phrase, note, say

# gmpy2's rationals behave as fractions do, fifteen times as fast. It ships no types, and no build for a browser.
if TYPE_CHECKING or sys.platform == "emscripten":
    from fractions import Fraction

    Rational = Fraction
else:
    from gmpy2 import mpq as Rational

ZERO, ONE = Rational(0), Rational(1)
_ROOT_BITS, _DIGITS = 200, 60  # to which an irrational root is carried, and a logarithm or an exponential


class Undefined(ArithmeticError):
    """A formula has no value here, as with a division by zero."""

    def __init__(self, reason: Phrase) -> None:
        self.reason = reason

    def __str__(self) -> str:
        return say(self.reason, "en")


class TooLarge(ArithmeticError):
    """A formula asks for more work than any real answer does."""

    reason = note("errors/maths.too_large")


class Precision(Struct, frozen=True):
    """At least this many decimal places, and this many significant digits if the `most` places can hold them."""

    places: int
    digits: int = 0
    most: int | None = None

    def places_for(self, value: Rational | float) -> int:
        if not (self.digits and value):
            return self.most or self.places
        needed = self.digits - 1 - math.floor(math.log10(abs(float(value))))
        if self.most and needed > self.most:
            needed = self.most
        return needed if needed > self.places else self.places  # min() and max() would double the time


@cache
def unit(places: int) -> Rational:
    """Of the last place."""
    return Rational(10) ** -places


@cache
def half_unit(places: int) -> Rational:
    return unit(places) / 2


@cache
def _unit_ratio(places: int) -> tuple[int, int]:
    return unit(places).as_integer_ratio()


def rounded(value: Rational, places: int) -> Rational:
    """Round as taught at school: a tie goes away from zero."""
    (top, bottom), (step, scale) = value.as_integer_ratio(), _unit_ratio(places)  # in a browser, five times as quick
    bottom *= step
    size = (2 * abs(top) * scale + bottom) // (2 * bottom) * step
    return Rational(-size if top < 0 else size, scale)


def rounds_to(typed: Rational, exact: Rational, places: int) -> bool:
    """Within half a unit of the last place, ends included."""
    return abs(typed - exact) <= half_unit(places)


def places_in(value: Rational) -> int | None:
    """How many decimal places write the value exactly; None if they never end."""
    bottom = int(value.denominator)
    if bottom == 1:
        return 0
    twos = (bottom & -bottom).bit_length() - 1
    fives = round(math.log(bottom >> twos, 5))
    return max(twos, fives) if bottom >> twos == 5**fives else None


def decimal_text(value: Rational, places: int, language: str = "en") -> str:
    units = rounded(value, places) // unit(places)
    digits = str(abs(units)).rjust(places + 1, "0")
    sign = "-" if units < 0 else ""
    mark = "," if language == "ru" else "."
    return f"{sign}{digits[:-places]}{mark}{digits[-places:]}" if places else sign + digits


def exact_text(value: Rational, language: str = "en") -> str:
    """The shortest exact decimal, or else a fraction."""
    places = places_in(value)
    return decimal_text(value, places, language) if places else str(value)


def root(value: Rational, degree: int = 2) -> Rational:
    """Exact where the root is rational."""
    if value < 0:
        raise Undefined(note("errors/maths.root"))
    top, bottom = int(value.numerator), int(value.denominator)
    if (under := _whole_root(bottom, degree)) ** degree == bottom and (
        over := _whole_root(top, degree)
    ) ** degree == top:
        return Rational(over, under)
    shift = max(0, _ROOT_BITS - (top.bit_length() - bottom.bit_length()) // degree)
    return Rational(_whole_root((top << shift * degree) // bottom, degree), 1 << shift)


def logarithm(value: Rational) -> Rational:
    if value <= 0:
        raise Undefined(note("errors/maths.logarithm"))
    return _in_decimals("ln", value)


def exponential(value: Rational) -> Rational:
    if abs(value) > 500:
        raise TooLarge
    return _in_decimals("exp", value)


def _whole_root(number: int, degree: int) -> int:
    """Rounded down, by Newton's method from just above it."""
    if degree == 2 or not number:
        return math.isqrt(number)
    half = number.bit_length() // (2 * degree)
    guess = (_whole_root(number >> half * degree, degree) + 1) << half if half else 4
    while (better := ((degree - 1) * guess + number // guess ** (degree - 1)) // degree) < guess:
        guess = better
    return int(guess)


@lru_cache(maxsize=4096)
def _in_decimals(function: str, value: Rational) -> Rational:
    """The decimal module rounds correctly, so every machine gets the same digits."""
    from decimal import Context

    context = Context(prec=_DIGITS)
    result = getattr(context, function)(context.divide(int(value.numerator), int(value.denominator)))
    return Rational(*result.as_integer_ratio())
