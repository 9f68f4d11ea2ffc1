"""Numbers of any size, printed with enough digits."""

from math import floor

import gmpy2

from gradekit.maths.numbers import ONE, Precision, Rational
from gradekit.maths.printing import number
from gradekit.maths.tree import Negation, Node, Number, Power, Product

DIGITS = 6
_PLAIN_EXPONENTS = range(-4, 13)  # beyond these a number is written with a power of ten
_MAX_SHARE_PLACES = 12


def significant(value: Rational, decimals: int) -> Node:
    """To at least six digits and that many places."""
    exponent = floor(gmpy2.log10(abs(value))) if value else 0
    if exponent in _PLAIN_EXPONENTS:
        return number(value, Precision(decimals, DIGITS).places_for(value))
    mantissa = number(abs(value) / Rational(10) ** exponent, max(DIGITS - 1, decimals))
    size = Product((mantissa, Power(Number(Rational(10)), number(Rational(exponent)))))
    return Negation(size) if value < 0 else size


def share_places(share: Rational, decimals: int) -> int:
    """Enough places that R² is not taken for 1."""
    return max(decimals, min(Precision(3, 2).places_for(ONE - share), _MAX_SHARE_PLACES))
