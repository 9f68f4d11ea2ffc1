import numpy as np
from statsmodels.regression.linear_model import OLS
from statsmodels.stats.stattools import durbin_watson

from benchmarks.reference.harness import Options, ols

OPTIONS = [{}]
# Durbin and Watson's own 5% table, for one regressor.
BOUNDS = {15: (1.08, 1.36), 16: (1.10, 1.37), 17: (1.13, 1.38), 18: (1.16, 1.39), 19: (1.18, 1.40), 20: (1.20, 1.41)}


def answers(sheet):
    x, y, e = (sheet.table[name].to_numpy() for name in "xye")
    e = ols(y, x).resid if round(10 * y[0]) % 2 else e  # half of them fit the line again
    d, (lower, upper), rho = durbin_watson(e), BOUNDS[len(e)], OLS(e[1:], e[:-1]).fit().params[0]
    zones = ["positive", "inconclusive", "no evidence", "inconclusive", "negative"]
    return {
        "differences": np.sum(np.diff(e) ** 2),
        "residual": e @ e,
        "durbin_watson": d,
        "lower_bound": f"{lower:.2f}",
        "upper_bound": f"{upper:.2f}",
        "decision": Options(zones[np.searchsorted([lower, upper, 4 - upper, 4 - lower], d)]),
        "products": e[1:] @ e[:-1],
        "rho": rho,
        "rho_from_d": 1 - d / 2,
        "transformed": y[1] - rho * y[0],
        "consequences": Options("still unbiased", "are wrong"),
    }
