"""The exercises on fitting one regressor."""

from decimal import Decimal

from benchmarks.students.line import Line


def fit_line(student, data):
    line, write, mistake = Line(student, data["x"], data["y"]), student.write, student.mistake
    n, factor = Decimal(1 if mistake == "missing-n" else line.n), "1" if mistake == "lost-minus-2" else "-2"
    first, second = (line.sy, n, line.sx), (line.sxy, line.sx, line.sxx)
    for name, (known, of_a, of_b) in (("a", first), ("b", second)):
        write(f"normal_{name}", "{}a + {}b = {}", of_a, of_b, known)
        write(f"df_d{name}", factor + "({} - {}a - {}b)", *(first if mistake == "lost-x" else (known, of_a, of_b)))
    a, b = line.fit()
    write("line", "y = {} + {}x", a, b)
    shown = [student.rounded(value) for value in (a, b, line.xbar)]
    if "mean_point" in student.asked:
        total = student.text(shown[0] + student.inner(shown[1] * shown[2]))
        student.typed["mean_point"] = "{:f} + ({:f})*({:f}) = {}".format(*shown, total)
    student.step(a + student.inner(b * data["x_0"]), "prediction")


def working_table(student, data):
    line = Line(student, data["x"], data["y"])
    student.write("line", "y = {} + {}x", *line.fit())
    fitted = line.fitted()
    student.steps([v - fit for v, fit in zip(line.y, fitted, strict=True)], "residuals")
    student.step(sum(fitted), "control")


def goodness_of_fit(student, data):
    line, step, inner, by = Line(student, data["x"], data["y"]), student.step, student.inner, student.by
    _, b = line.fit()
    total = line.spread("yy")
    explained = step(
        by(
            lambda: sum(inner((fit - line.ybar) ** 2) for fit in line.fitted()),
            lambda: b * line.spread("xy"),
            lambda: inner(b * b) * line.spread("xx"),
            lambda: step(step(line.correlation()) ** 2) * total,
        ),
        "explained",
    )
    residual = step(by(line.residual_sum, lambda: total - explained), "residual")
    share = by(lambda: explained / total, lambda: 1 - inner(residual / total), lambda: step(line.correlation()) ** 2)
    share = step(share, "r_squared")
    through_b = b * line.deviation("xx", line.n) / line.deviation("yy", line.n)
    step(by(line.correlation, lambda: share.sqrt().copy_sign(b), lambda: through_b), "r")


def nonlinear(student, data):
    step, inner, x_0, rise = student.step, student.inner, data["x_0"], data["g"]
    form = ("power", "exponential", "semilog", "hyperbola")[int(data["shape"]) - 1]
    of_x = {"exponential": Decimal, "hyperbola": Decimal(1).__truediv__}.get(form, Decimal.ln)
    is_logged = form in ("power", "exponential")
    u = data["x"] if form == "exponential" else student.steps([*map(of_x, data["x"])])
    v = student.steps([*map(Decimal.ln, data["y"])]) if is_logged else data["y"]
    student.boxes = {"sum_y": "sum_v", "mean_y": "mean_v", "sum_xy": "sum_uv", "a": "intercept" if is_logged else "a"}
    intercept, b = Line(student, u, v, "u").fit()
    student.boxes, u_0, ratio = {}, step(of_x(x_0)), 1 + rise / 100
    if is_logged:
        a = step(intercept.exp(), "a")
        curve = (lambda: x_0**b) if form == "power" else (lambda: inner(b * x_0).exp())
        step(student.by(lambda: step(intercept + inner(b * u_0)).exp(), lambda: a * inner(curve())), "prediction")
        step(100 * (step(ratio**b if form == "power" else inner(b * rise).exp()) - 1), "effect")
        return
    student.write("line", "y = {} + {}*ln(x)" if form == "semilog" else "y = {} + {}/x", intercept, b)
    before = step(intercept + inner(b * u_0), "prediction")
    after = step(intercept + inner(b * step(of_x(ratio * x_0))))
    change = (lambda: b * step(ratio.ln())) if form == "semilog" else lambda: inner(b / (ratio * x_0)) - inner(b / x_0)
    step(student.by(change, lambda: after - before), "effect")


def regression_function(student, data):
    step, inner, n = student.step, student.inner, len(data["x"])
    levels = sorted(set(data["x"]))
    groups = [[v for u, v in zip(data["x"], data["y"], strict=True) if u == level] for level in levels]
    means = []
    for at, group in enumerate(groups, 1):
        chance = step(Decimal(1) / len(group))
        mean = student.random.choice([sum(group) / len(group), sum(inner(chance * v) for v in group)])
        means.append(step(mean, f"mean_{at}"))
    for at in (1, 2):
        step((means[at] - means[at - 1]) / (levels[at] - levels[at - 1]), f"slope_{at}")
    pairs = list(zip(groups, means, strict=True))
    weights = student.steps([Decimal(len(group)) / n for group in groups])
    overall = student.by(
        lambda: sum(data["y"]) / n,
        lambda: sum(len(group) * mean for group, mean in pairs) / n,
        lambda: sum(inner(weight * mean) for weight, mean in zip(weights, means, strict=True)),
    )
    step(overall, "overall")
    step(data["y"][0] - means[levels.index(data["x"][0])], "error")


def through_origin(student, data):
    x, y, step, inner = data["x"], data["y"], student.step, student.inner
    sxx, sxy = step(sum(u * u for u in x), "sum_xx"), step(sum(map(Decimal.__mul__, x, y)), "sum_xy")
    student.write("normal", "{}b = {}", sxx, sxy)
    b = step(sxy / sxx, "b")
    student.write("line", "y = {}x", b)
    fitted = student.steps([b * u for u in x])
    step(student.by(lambda: sum(y) - inner(b * sum(x)), lambda: sum(y) - sum(fitted)), "sum_e")
    step(b * data["x_0"], "prediction")


def transformed(student, data):
    a, b = Line(student, student.steps([u.sqrt() for u in data["x"]], "roots"), data["y"], "z").fit()
    student.write("line", "y = {} + {}*sqrt(x)", a, b)
    student.step(a + student.inner(b * student.step(data["x_0"].sqrt())), "prediction")


def criteria(student, data):
    step, inner, delta = student.step, student.inner, data["delta"]
    for line in "AB":
        p, q = data[f"p_{line}"], data[f"q_{line}"]
        sizes = student.steps([abs(v - p - inner(q * u)) for u, v in zip(data["x"], data["y"], strict=True)])
        step(sum(inner(size * size) for size in sizes), f"squares_{line.lower()}")
        step(sum(sizes), f"absolute_{line.lower()}")
        losses = (size * size / 2 if size <= delta else delta * (size - delta / 2) for size in sizes)
        step(sum(map(inner, losses)), f"huber_{line.lower()}")


def changing_units(student, data):
    step, inner, by = student.step, student.inner, student.by
    a, b, k, m = (data[name] for name in "abkm")

    def per_unit(value):
        return by(lambda: inner(m * value) / k, lambda: step(m / k) * value, lambda: m * inner(value / k))

    slope = step(per_unit(b), "slope")
    step(m * a, "intercept")
    se_slope = step(by(lambda: per_unit(data["s_b"]), lambda: slope / step(b / data["s_b"])), "se_slope")
    step(m * data["s_a"], "se_intercept")
    step(inner(m * m) * data["RSS"], "residual")
    step(data["R2"], "r_squared")
    step(by(lambda: slope / se_slope, lambda: b / data["s_b"]), "t")
    step(a + inner(b * data["x_0"]) - data["y_0"], "shifted_intercept")
