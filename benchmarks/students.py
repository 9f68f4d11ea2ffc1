"""Simulated students for `fit-line`, written with `decimal` alone and sharing no code with the marker."""

from decimal import ROUND_HALF_UP, Decimal
from random import Random
from statistics import linear_regression

SLOPE_ROUTES = ("raw sums", "deviations", "moments", "sample moments", "Cramer", "elimination", "substitution")
INTERCEPT_ROUTES = ("means", "first equation", "second equation", "Cramer")
STEPS = ("mean_x", "mean_y", "sum_xx", "sum_xy", "b", "a")
MISTAKES = (
    "x-on-y", "uncentred", "divisor-mismatch", "square-of-sum", "intercept-sign", "a-b-swapped", "upside-down",
    "correlation-for-slope", "means-swapped", "product-of-sums", "mean-over-n-1", "correction-without-n",
    "mean-not-squared", "lost-minus-2", "lost-x", "missing-n", "row-left-out",
)  # fmt: skip
ALL_DIGITS = 20


class Student:
    """Works one sheet. `extra` lists the places kept beyond those stated; one is chosen at each step."""

    def __init__(self, x, y, places, working, random: Random, extra=(0,), mistake="", wrong_step=""):
        self.x, self.y = [Decimal(value) for value in x], [Decimal(value) for value in y]
        if mistake == "row-left-out":
            slope, intercept = linear_regression([*map(float, x)], [*map(float, y)])
            off_the_line = [at for at in range(len(x)) if abs(intercept + slope * float(x[at]) - float(y[at])) > 1e-9]
            row = random.choice(off_the_line)  # leaving out any other changes neither a nor b
            del self.x[row], self.y[row]
        self.n = len(self.x)
        self.places, self.working, self.random, self.extra = places, working, random, extra
        self.mistake, self.wrong_step = mistake, wrong_step

    def keep(self, value, part=""):
        """Round as the sheet allows: an asked value to its places, any other to three significant digits too."""
        if part and part == self.wrong_step:
            value *= 1 + Decimal(self.random.choice((-1, 1)) * self.random.randint(50, 400)) / 1009
        places = self.places[part] if part in self.places else max(self.working, 2 - value.adjusted() if value else 0)
        places = min(places + self.random.choice(self.extra), ALL_DIGITS - max(value.adjusted(), 0))
        return value.quantize(Decimal(10) ** -places, ROUND_HALF_UP)

    def answers(self):
        x, y, n, keep, mistake = self.x, self.y, self.n, self.keep, self.mistake
        sx, sy = sum(x), sum(y)
        count = n - (mistake == "mean-over-n-1")
        xbar, ybar = keep(sx / count, "mean_x"), keep(sy / count, "mean_y")
        sxx = keep(sx * sx if mistake == "square-of-sum" else sum(v * v for v in x), "sum_xx")
        sxy = keep(sx * sy if mistake == "product-of-sums" else sum(u * v for u, v in zip(x, y, strict=True)), "sum_xy")
        b = keep(self.slope(sx, sy, sxx, sxy, xbar, ybar), "b")
        a = keep(self.intercept(sx, sy, sxx, sxy, xbar, ybar, b), "a")
        if mistake == "a-b-swapped":
            a, b = b, a
        if self.random.random() < 0.3 and mistake != "mean-over-n-1":
            sx, sy = n * xbar, n * ybar  # the first lecture's form of the equations
        times, factor = 1 if mistake == "missing-n" else n, 1 if mistake == "lost-minus-2" else -2
        df_da = f"{factor}*({sy:f} - {times}a - {sx:f}b)"
        return {
            "mean_x": f"{xbar:f}",
            "mean_y": f"{ybar:f}",
            "sum_xx": f"{sxx:f}",
            "sum_xy": f"{sxy:f}",
            "df_da": df_da,
            "df_db": df_da if mistake == "lost-x" else f"{factor}*({sxy:f} - {sx:f}a - {sxx:f}b)",
            "normal_a": f"{times}a + {sx:f}b = {sy:f}",
            "normal_b": f"{sx:f}a + {sxx:f}b = {sxy:f}",
            "b": f"{b:f}",
            "a": f"{a:f}",
            "line": f"y = {a:f} + {b:f}x",
            "mean_point": f"{a:f} + {b:f}*{xbar:f} = {keep(a + b * xbar):f}",
        }

    def slope(self, sx, sy, sxx, sxy, xbar, ybar):
        n, keep = self.n, self.keep
        top, bottom = sxy - keep(n * xbar * ybar), sxx - keep(n * xbar * xbar)
        spread_y = sum(v * v for v in self.y) - keep(n * ybar * ybar)
        mistaken = {
            "x-on-y": lambda: top / spread_y,
            "uncentred": lambda: sxy / sxx,
            "divisor-mismatch": lambda: keep(top / n) / keep(bottom / (n - 1)),
            "upside-down": lambda: bottom / top,
            "correlation-for-slope": lambda: top / keep((bottom * spread_y).sqrt()),
            "correction-without-n": lambda: (sxy - keep(xbar * ybar)) / (sxx - keep(xbar * xbar)),
            "mean-not-squared": lambda: top / (sxx - n * xbar),
            "missing-n": lambda: (sxy - sx * sy) / (sxx - sx * sx),
        }
        if self.mistake in mistaken:
            return mistaken[self.mistake]()
        route = self.random.choice(SLOPE_ROUTES)
        if route == "raw sums" or self.mistake in ("square-of-sum", "product-of-sums", "mean-over-n-1"):
            return top / bottom
        if route == "deviations":
            products = sum(keep((u - xbar) * (v - ybar)) for u, v in zip(self.x, self.y, strict=True))
            return products / sum(keep((u - xbar) ** 2) for u in self.x)
        if route == "moments":
            return (keep(sxy / n) - keep(xbar * ybar)) / (keep(sxx / n) - keep(xbar * xbar))
        if route == "sample moments":
            return keep(top / (n - 1)) / keep(bottom / (n - 1))
        if route == "elimination" and sx:
            return (keep(sxy / sx) - ybar) / (keep(sxx / sx) - xbar)
        if route == "substitution":
            return (sxy - keep(sx * ybar)) / (sxx - keep(sx * xbar))
        return (n * sxy - sx * sy) / (n * sxx - sx * sx)

    def intercept(self, sx, sy, sxx, sxy, xbar, ybar, b):
        n, keep = self.n, self.keep
        if self.mistake == "intercept-sign":
            return ybar + keep(b * xbar)
        if self.mistake == "means-swapped":
            return xbar - keep(b * ybar)
        if self.mistake == "missing-n":
            return sy - keep(b * sx)
        route = self.random.choice(INTERCEPT_ROUTES)
        if route == "first equation" and self.mistake != "mean-over-n-1":
            return (sy - keep(b * sx)) / n
        if route == "second equation" and sx and not self.mistake:
            return (sxy - keep(b * sxx)) / sx
        if route == "Cramer" and not self.mistake:
            return (sy * sxx - sx * sxy) / (n * sxx - sx * sx)
        return ybar - keep(b * xbar)
