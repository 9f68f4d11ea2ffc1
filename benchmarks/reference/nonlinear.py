import numpy as np
from scipy.differentiate import derivative

from benchmarks.reference.harness import Options, ols

# For each form: what becomes of x and of y, and fragments of the two right options.
FORMS = {
    "power": (np.log, np.log, "u=lnx,v=lny", "by 1%, y changes by b per cent"),
    "exponential": (np.positive, np.log, "u=x,v=lny", "100b per cent"),
    "semilog": (np.log, np.positive, "u=lnx,v=y", "b/100"),
    "hyperbola": (lambda x: 1 / x, np.positive, "u=1/x", "-b/x"),
}
OPTIONS = [{"form": form} for form in FORMS]


def answers(sheet):
    form, x_0, rise = sheet.options["form"], sheet.given["x_0"], sheet.given["g"]
    of_x, of_y, variables, meaning = FORMS[form]
    u, v, is_logged = of_x(sheet.table["x"]), of_y(sheet.table["y"]), of_y is np.log
    fit = ols(v, u)
    intercept, b = fit.params

    def curve(x):
        return (np.exp if is_logged else np.positive)(intercept + b * of_x(x))

    before, after = curve(x_0), curve(x_0 + rise if form == "exponential" else x_0 * (1 + rise / 100))
    found = {
        "straighten": Options(variables),
        "mean_u": u.mean(),
        "mean_v": v.mean(),
        "sum_uv": u @ v,
        "S_uu": u.var() * (len(u) - 1),
        "S_uv": u.cov(v) * (len(u) - 1),
        "b": b,
        "r_squared": fit.rsquared,
        "prediction": before,
        "elasticity": derivative(curve, x_0).df * x_0 / before,
        "meaning": Options(meaning),
    }
    if is_logged:
        found["sum_v"] = v.sum()
        return found | {"intercept": intercept, "a": np.exp(intercept), "effect": 100 * (after / before - 1)}
    line = f"y = {intercept:.8f} {b:+.8f}{'/x' if form == 'hyperbola' else '*ln(x)'}"
    return found | {"a": intercept, "line": line, "effect": after - before}
