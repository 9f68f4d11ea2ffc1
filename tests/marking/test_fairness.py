"""The fairness benchmark, on few enough simulated students to run with the tests."""

import pytest

from benchmarks.fairness import SHEETS, measure
from benchmarks.students.line import MISTAKES

AIMS = {
    "right working gets full marks": (1, 1),
    "one value 2% to 5% off gets credit": (0, 0),
    "right step after a wrong one earns": (1, 1),
    "points for a neighbour's sheet": (0, 0.2),
    "one miscopied y: a and b both pass": (0, 0.06),
    "known mistake passes": (0, 0),
    "known mistake is named": (0.93, 1),
    "guessed sheet earns follow-through": (0, 0),
}
# Four students do elsewhere, but these sheets are slow.
FEWER = {"prediction": 2, "heteroskedasticity": 2}


@pytest.mark.slow
@pytest.mark.parametrize("sheet", SHEETS)
def test_independent_students_are_marked_fairly(sheet):
    students = len(MISTAKES) if SHEETS[sheet]["use"] == "fit-line" else FEWER.get(sheet, 4)
    hits, totals = measure(SHEETS[sheet], students)
    rates = {name: hits[name] / totals[name] for name in AIMS if totals[name]}
    assert "right working gets full marks" in rates
    assert {name: rate for name, rate in rates.items() if not AIMS[name][0] <= rate <= AIMS[name][1]} == {}
