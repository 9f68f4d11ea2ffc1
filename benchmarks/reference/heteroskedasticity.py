"""The sheet's residuals are rounded, and statsmodels' own are not. Either must do."""

import numpy as np
from scipy import stats
from statsmodels.regression.linear_model import WLS
from statsmodels.stats.diagnostic import het_breuschpagan, het_goldfeldquandt

from benchmarks.reference.harness import Options, ols

OPTIONS = [{}, {"n": 30, "level": 10}]


def answers(sheet):
    x, y, e = (sheet.table[name].to_numpy() for name in "xye")
    fit, n, m, risk = ols(y, x), len(x), int(sheet.given["m"]), sheet.given["risk"]
    e = fit.resid if round(10 * y[0]) % 2 else e
    goldfeld, goldfeld_p, *_ = het_goldfeldquandt(y, fit.model.exog, split=m, drop=n - 2 * m, result_object=True)
    breusch, breusch_p, _, _ = het_breuschpagan(e, fit.model.exog)
    spearman, weighted = stats.spearmanr(x, abs(e)), WLS(y, fit.model.exog, weights=x**-2.0).fit()

    def decision(p):
        return Options("are rejected" if p < risk else "not rejected")

    return {
        "slope_low": ols(y[:m], x[:m]).params[1],
        "slope_high": ols(y[-m:], x[-m:]).params[1],
        "residual": e @ e,
        "residual_low": ols(y[:m], x[:m]).ssr,
        "residual_high": ols(y[-m:], x[-m:]).ssr,
        "goldfeld_quandt": goldfeld,
        "critical": stats.f.isf(risk, m - 2, m - 2),
        "goldfeld_decision": decision(goldfeld_p),
        "auxiliary": ols(e**2, x).rsquared,
        "breusch_pagan": breusch,
        "breusch_decision": decision(breusch_p),
        "rank_differences": np.sum((stats.rankdata(x) - stats.rankdata(abs(e))) ** 2),
        "spearman": spearman.statistic,
        "spearman_t": stats.t.isf(spearman.pvalue / 2, n - 2),
        "spearman_decision": decision(spearman.pvalue),
        "ratios": np.sum(y / x),
        "weighted_intercept": weighted.params[0],
        "weighted_slope": weighted.params[1],
        "consequences": Options("are wrong", "smaller variance"),
    }
