"""The exercises on errors of unequal variance, and on errors that follow one another."""

from decimal import Decimal
from itertools import pairwise

from benchmarks.students.line import Line
from benchmarks.students.tables import durbin_watson_bounds, f_critical


def heteroskedasticity(student, data):
    for test in (_goldfeld_quandt, _breusch_pagan, _spearman, _weighted):
        test(student, data)


def _goldfeld_quandt(student, data):
    step, size, sums = student.step, int(data["m"]), []
    for name, rows in (("low", slice(size)), ("high", slice(-size, None))):
        student.boxes = {"b": f"slope_{name}"}
        line = Line(student, data["x"][rows], data["y"][rows])
        line.fit()
        sums.append(step(line.residual_sum(), f"residual_{name}"))
    student.boxes, (low, high), df = {}, sums, size - 2
    step(student.by(lambda: high / low, lambda: step(high / df) / step(low / df)), "goldfeld_quandt")
    step(f_critical(student, df, df), "critical")


def _breusch_pagan(student, data):
    step, inner, squares = student.step, student.inner, student.steps([e * e for e in data["e"]])
    step(sum(squares), "residual")
    line = Line(student, data["x"], squares)
    spread = line.spread
    share = student.by(
        lambda: step(line.correlation()) ** 2,
        lambda: inner(spread("xy") ** 2) / inner(spread("xx") * spread("yy")),
        lambda: step(step(spread("xy") / spread("xx")) * spread("xy")) / spread("yy"),
    )
    step(line.n * step(share, "auxiliary"), "breusch_pagan")


def _spearman(student, data):
    step, inner, n = student.step, student.inner, Decimal(len(data["x"]))
    ranks = _ranks(data["x"]), _ranks([abs(e) for e in data["e"]])
    apart = step(sum((u - v) ** 2 for u, v in zip(*ranks, strict=True)), "rank_differences")
    r = student.by(lambda: 1 - inner(6 * apart / (n * (n * n - 1))), lambda: Line(student, *ranks).correlation())
    r = step(r, "spearman")
    left = 1 - inner(r * r)
    t = student.by(
        lambda: inner(r * inner((n - 2).sqrt())) / inner(left.sqrt()),
        lambda: r * inner(inner((n - 2) / left).sqrt()),
        lambda: r / step(inner(left / (n - 2)).sqrt()),
    )
    step(t, "spearman_t")


def _ranks(values):
    return [sum(other < one for other in values) + Decimal(values.count(one) + 1) / 2 for one in values]


def _weighted(student, data):
    """Either y/x is regressed on 1/x, where the two coefficients change places, or the sums are weighted by 1/x²."""
    x, y, step, inner = data["x"], data["y"], student.step, student.inner
    if student.random.random() < 0.7:
        student.boxes = {"sum_y": "ratios", "b": "weighted_intercept", "a": "weighted_slope"}
        ratios = student.steps([v / u for u, v in zip(x, y, strict=True)])
        Line(student, student.steps([1 / u for u in x]), ratios).fit()
        return
    weights, inverses = (step(sum(inner(1 / u**power) for u in x)) for power in (2, 1))
    weighted = step(sum(inner(v / u**2) for u, v in zip(x, y, strict=True)))
    ratios = step(sum(inner(v / u) for u, v in zip(x, y, strict=True)), "ratios")
    determinant = step(inner(len(x) * weights) - inner(inverses**2))
    step((inner(len(x) * weighted) - inner(inverses * ratios)) / determinant, "weighted_intercept")
    step((inner(weights * ratios) - inner(inverses * weighted)) / determinant, "weighted_slope")


def autocorrelation(student, data):
    e, y, step, inner = data["e"], data["y"], student.step, student.inner
    apart = step(sum(student.steps([(now - before) ** 2 for before, now in pairwise(e)])), "differences")
    squares = student.steps([one * one for one in e])
    total = step(sum(squares), "residual")
    step(apart / total, "durbin_watson")
    for bound, part in zip(durbin_watson_bounds(student, len(e)), ("lower_bound", "upper_bound"), strict=True):
        step(bound, part)
    products = step(sum(student.steps([before * now for before, now in pairwise(e)])), "products")
    rho = step(products / step(student.by(lambda: sum(squares[:-1]), lambda: total - squares[-1])), "rho")
    step(y[1] - inner(rho * y[0]), "transformed")
