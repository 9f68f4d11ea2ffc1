import numpy as np
from scipy import stats

from benchmarks.reference.harness import Options, ols
from benchmarks.reference.prediction import forecast

FOR_THE_MEAN = ("se_mean", "mean_lower", "mean_upper")
OPTIONS = [{}, {"numbers": "tidy"}, {"story": "wages", "n": 15, "confidence": 99}]


def answers(sheet):
    x, y, risk = sheet.table["x"], sheet.table["y"], sheet.given["risk"]
    fit, correlation = ols(y, x), stats.pearsonr(x, y)
    (a, b), r = fit.params, correlation.statistic
    p_values = {"The intercept": fit.pvalues[0], "The slope": fit.pvalues[1], "The correlation": correlation.pvalue}
    return {part: value for part, value in forecast(fit, sheet).items() if part not in FOR_THE_MEAN} | {
        "line": f"y = {a:.8f} {b:+.8f}x",
        "r": r,
        "r_squared": fit.rsquared,
        "elasticity": b * x.mean() / y.mean(),
        "approximation_error": 100 * np.mean(abs(fit.resid / y)),
        "F": fit.fvalue,
        "F_critical": stats.f.isf(risk, fit.df_model, fit.df_resid),
        "decision": Options("is significant" if fit.f_pvalue < risk else "is not significant"),
        "se_b": fit.bse[1],
        "se_a": fit.bse[0],
        "se_r": r / fit.tvalues[1],
        "t_b": fit.tvalues[1],
        "t_a": fit.tvalues[0],
        "t_r": np.sign(r) * stats.t.isf(correlation.pvalue / 2, fit.df_resid),
        "significant": Options(*[name for name, p in p_values.items() if p < risk] or ["No estimate"]),
    }
