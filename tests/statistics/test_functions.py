"""The functions of the formula language, on exact values and after a student's slip."""

import math

import numpy
import pytest

from gradekit.exercise.assignments import load_assignment
from gradekit.exercise.drawing import draw_variant
from gradekit.exercise.variants import key, mark, problem_of
from gradekit.maths.numbers import ZERO, Rational, TooLarge, Undefined, decimal_text, rounded
from gradekit.words import say
from gradekit.working.exact import Working
from gradekit.working.quantities import route


def value(formula):
    return route(formula).value({"n": ZERO})


def issue(folder, exercise):
    (folder / "own.toml").write_text(f'include = ["shared/line"]\n{exercise}')
    (folder / "work.toml").write_text('[[exercise]]\nuse = "own.toml"\nstory = "wages"')
    assignment = load_assignment(folder / "work.toml")
    variant, (task,) = draw_variant(assignment, "test", "1"), assignment.tasks
    return assignment, variant, problem_of(assignment, task, variant.draws[task.id])


def test_a_fractional_power_is_an_ordinary_value(tmp_path):
    assignment, variant, problem = issue(tmp_path, 'parts = ["sum_x", "b", "q"]\n[quantity.q]\nformula = "2^(b/100)"')
    slope = float(problem.exact["b"])
    assert float(problem.exact["q"]) == pytest.approx(2 ** (slope / 100), rel=1e-14)
    for slip, score in [(0, 3), (20, 2)]:
        answers = {"own.b": f"{slope + slip:.6f}", "own.q": f"{2 ** ((slope + slip) / 100):.6f}"}
        assert mark(assignment, variant, answers | {"own.sum_x": str(problem.exact["sum_x"])}).score == score


def test_an_exercise_can_fit_several_regressors(tmp_path):
    terms = "1, x, p, q, r"
    powers = "".join(f'quantity.{name}.formula = "x_i^{power}"\n' for power, name in enumerate("pqr", 2))
    fit = f"""parts = ["XtY"]
        quantity.XtX.formula = "cross_products({terms})"
        quantity.XtY.formula = "products_with(y, {terms})"
        quantity.B.formula = "inverse(XtX)*XtY"
    """
    assignment, variant, problem = issue(tmp_path, fit + powers)
    x, y = (numpy.array(problem.inputs[name], float) for name in "xy")
    assert numpy.array(problem.exact["B"].cells, float) == pytest.approx(numpy.polyfit(x, y, 4)[::-1], rel=1e-6)
    assert mark(assignment, variant, key(assignment, variant)).score == 1


def test_powers_are_exact_where_they_can_be():
    assert [value(power) for power in ("8^(2/3)", "0^0.4321", "1^0.4321")] == [4, 0, 1]
    assert float(value("1.5^(-0.4321)")) == pytest.approx(math.pow(1.5, -0.4321), rel=1e-15)


@pytest.mark.parametrize("power", ["9^9^9", "2^(10^30 + 0.5)", "0.5^(10^30 + 0.5)", "(10^300)^99.123", "2^2^2^2^2.5"])
def test_a_huge_power_is_refused(power):
    with pytest.raises(TooLarge):
        value(power)


@pytest.mark.parametrize(
    "formula",
    [
        "round(b*100)",
        "round(b/7, 1)",
        "significant(b*100, 2)",
        "level(yhat, 2)",
        "max(yhat)",
        "2^(b/9)",
        "huber(b, b/3)",
        "t_table(0.5 + b/100, 7)",
        "absolute_fit(2, x, e)",
        "b + same(round(b/3), 4)",
    ],
)
def test_every_function_follows_a_slip(tmp_path, formula):
    exercise = f'parts = ["mean_x", "b", "q"]\n[quantity.q]\nformula = "{formula}"'
    assignment, variant, problem = issue(tmp_path, exercise)
    slipped = Working(problem.model, {**problem.inputs, "b": rounded(problem.exact["b"] * Rational(3, 2), 4)})
    assert slipped["q"] != problem.exact["q"]
    answers = {"own.mean_x": slipped["xbar"], "own.b": slipped["b"], "own.q": slipped["q"]}
    typed = {part: decimal_text(answer, 4) for part, answer in answers.items()}
    assert mark(assignment, variant, typed).score == 2
    assert mark(assignment, variant, typed | {"own.q": decimal_text(slipped["q"] * 2 + 9, 4)}).score == 1


@pytest.mark.parametrize(
    "formula",
    [
        "1/0",
        "sqrt(-1)",
        "(-2)^0.4321",
        "entry([[1, 2]], 3)",
        "[[1, 2]]*[[1, 2]]",
        "pick(1, 2)",
        "t_table(2, 5)",
        "inverse([[1, 2, 3, 4, 5]])",
        "sqrt(8, 3)",
    ],
)
def test_the_reason_for_no_value_is_in_both_languages(formula):
    with pytest.raises(Undefined) as caught:
        value(formula)
    assert str(caught.value).isascii() and not say(caught.value.reason, "ru").isascii()


def test_a_fit_with_any_regressors_agrees_with_statsmodels(tmp_path):
    api = pytest.importorskip("statsmodels.api")
    formulas = {
        "q": "ln(x_i)",
        "B": "coefficients(y, 1, x, q)",
        "SE": "standard_errors(y, 1, x, q)",
        "left": "residual_sum(y, 1, x, q)",
        "u": "residuals(y, 1, x, q)",
        "early": "residual_sum(rows(y, 2, 6), rows(x, 2, 6))",
    }
    declared = "".join(f'quantity.{name}.formula = "{text}"\n' for name, text in formulas.items())
    assignment, variant, problem = issue(tmp_path, f'parts = ["B", "u"]\n{declared}')
    x, y = (numpy.array(problem.inputs[name], float) for name in "xy")
    fit, exact = api.OLS(y, numpy.column_stack([x**0, x, numpy.log(x)])).fit(), problem.exact
    assert numpy.array([exact["B"].cells, exact["SE"].cells], float) == pytest.approx(
        numpy.array([fit.params, fit.bse])
    )
    assert numpy.array(exact["u"], float) == pytest.approx(fit.resid)
    assert [float(exact["left"]), float(exact["early"])] == pytest.approx([fit.ssr, api.OLS(y[1:6], x[1:6]).fit().ssr])
    assert mark(assignment, variant, key(assignment, variant)).score == 2


@pytest.mark.parametrize(
    ("formula", "wanted"),
    [
        ("rank(x)", (Rational(5, 2), 1, 4, Rational(5, 2))),
        ("lag(x)", (0, 5, 2, 9)),
        ("lag(x, 3)", (0, 0, 0, 5)),
        ("i*i", (1, 4, 9, 16)),
        ("sum(i*x_i)", 56),
        ("sum(x_i - x_(i - 1), i, 2, m)", 4),
        ("correlation(rows(x, 1, 2), rows(x, 2, 3))", -1),
    ],
)
def test_ranks_lags_and_row_numbers(formula, wanted):
    known = {"x": tuple(map(Rational, (5, 2, 9, 5))), "n": Rational(4), "m": Rational(3)}
    assert route(formula).value(known) == wanted


@pytest.mark.parametrize(
    ("formula", "right", "wrong"),
    [
        ("t_quantile(0.975, 53)", ["2.0057", "2.01", "2.009", "2.000", "2.021"], ["1.96", "2.04"]),
        ("F_quantile(0.95, 3, 47)", ["2.8024", "2.84", "2.79", "2.76"], ["2.92", "2.60"]),
        ("dw_lower(0.05, 16, 1)", ["1.106", "1.11", "1.10"], ["1.08", "1.13"]),
        ("dw_upper(0.05, 47, 1)", ["1.574", "1.566", "1.585", "1.57"], ["1.54"]),
        ("chi2_quantile(0.95, 2)", ["5.99", "5.991"], ["3.84"]),
        ("2*t_tail(9, 20)", ["p < 0.001", "<.001", "p<0,0001", "0.000", "1.8e-08", "< 2e-6"], ["p < 0.05", "0.002"]),
        ("normal_tail(0.931)", ["0.18", "0.176", "0.1759"], ["0.1719", "0.179"]),
        ("normal_tail(3.2)", ["p-value < 0.001", "меньше 0,001", "0.001", "0.00069"], ["0.000"]),
        ("F_tail(7.7, 2, 20)", ["0.003", "0.0033", "0.33%"], ["p < 0.001", "0.005", "0.00345", "0"]),
        ("2*t_tail(3.4189, 22)", ["0.002", "0.0025", "0.0024"], ["0.0022"]),  # a table gives a tail of 0.0012
        ("chi2_tail(2.4, 1)", ["0.12", "0.121"], ["0.1", "0.13"]),
    ],
)
def test_printed_tables_and_small_p_values_are_right(tmp_path, formula, right, wrong):
    assignment, variant, _ = issue(tmp_path, f'parts = ["q"]\n[quantity.q]\nformula = "{formula}"')
    scores = {typed: mark(assignment, variant, {"own.q": typed}).score for typed in [*right, *wrong]}
    assert scores == dict.fromkeys(right, 1) | dict.fromkeys(wrong, 0)
