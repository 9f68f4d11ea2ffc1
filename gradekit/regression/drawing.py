"""Believable tables from a story. Values are drawn as whole numbers of steps, so they print exactly."""

from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from gradekit.maths.numbers import Rational
from gradekit.regression.stories import Law, Span, Story, Variable

Steps = NDArray[np.int64]
Columns = dict[str, tuple[Rational, ...]]


class Rejected(Exception):
    """This draw is not fit to issue; the argument says why."""


class Sampler:
    def __init__(self, story: Story, law: Law, n: int, tidy: bool, random: Generator) -> None:
        self.story, self.law, self.n, self.tidy, self.random = story, law, n, tidy, random

    def step(self, variable: Variable) -> float:
        return (self.tidy and variable.tidy_step) or variable.step

    def grid(self, variable: Variable) -> tuple[int, int]:
        low, high = (end / self.step(variable) for end in variable.range)
        return int(np.ceil(low - 1e-9)), int(high + 1e-9)

    def spread(self, low: int, high: int) -> Steps:
        """n whole numbers from a window that varies between students; a tidy set has a whole mean."""
        cut = self.random.integers(0, (high - low) // 4 + 1, 2)
        choices = np.arange(low + cut[0], high - cut[1] + 1)
        for _ in range(20 * self.n):
            values = self.random.choice(choices, self.n, replace=len(choices) < self.n)
            if not self.tidy or values.sum() % self.n == 0:
                return values
        raise Rejected("no tidy values of x were found")

    def within(self, span: Span) -> float:
        return self.random.uniform(min(span), max(span))

    def slope(self, span: Span, x_step: float) -> float:
        """In steps of y for a step of x; a tidy slope is a whole number of them, and not zero."""
        slope = self.within(span) * x_step / self.step(self.story.y)
        return float(np.copysign(max(1, round(abs(slope))), slope)) if self.tidy else slope

    def respond(self, *terms: tuple[Steps, float], scale: float | NDArray[np.float64] = 1.0) -> Steps:
        """y for these regressors and their slopes."""
        step = self.step(self.story.y)
        intercept = self.within(self.law.intercept) / step
        line = sum(values * slope for values, slope in terms) + (round(intercept) if self.tidy else intercept)
        noise = self.law.noise / step * scale
        regressors = [values for values, _ in terms]
        errors = self.balanced(noise, regressors) if self.tidy else self.random.normal(0, noise, self.n)
        return np.asarray(np.rint(line + errors), np.int64)

    def balanced(self, noise: float | NDArray[np.float64], regressors: list[Steps]) -> Steps:
        """Whole residuals that sum to zero and are orthogonal to each regressor, so the fit is the chosen line."""
        design = np.column_stack([np.ones(self.n), *regressors])
        projection = np.linalg.pinv(design)
        for _ in range(40):
            raw = self.random.normal(0, np.maximum(noise, 1.2), (256, self.n))
            residuals = np.rint(raw - raw @ projection.T @ design.T)
            fit = ~(residuals @ design).any(axis=1) & residuals.any(axis=1)
            if fit.any():
                return np.asarray(residuals[fit.argmax()], np.int64)
        raise Rejected("no tidy residuals were found")

    def column(self, steps: Steps, variable: Variable) -> tuple[Rational, ...]:
        low, high = self.grid(variable)
        if steps.min() < low or steps.max() > high:
            raise Rejected("a value fell outside the story's range")
        step = _exactly(self.step(variable))
        return tuple(step * value for value in steps.tolist())

    def table(self, x: Steps, y: Steps) -> Columns:
        if x.min() == x.max():
            raise Rejected("x was constant")
        return {"x": self.column(x, self.story.x), "y": self.column(y, self.story.y)}

    def x_term(self, x: Steps) -> tuple[Steps, float]:
        return x, self.slope(self.law.slope, self.step(self.story.x))


def line(draw: Sampler) -> Columns:
    x = draw.spread(*draw.grid(draw.story.x))
    return draw.table(x, draw.respond(draw.x_term(x)))


def plane(draw: Sampler) -> Columns:
    """Two regressors, x and z."""
    second = draw.story.z or draw.story.x
    x, z = draw.spread(*draw.grid(draw.story.x)), draw.spread(*draw.grid(second))
    y = draw.respond(draw.x_term(x), (z, draw.slope(second.slope, draw.step(second))))
    table = draw.table(x, y)
    return {"x": table["x"], "z": draw.column(z, second), "y": table["y"]}


def root(draw: Sampler) -> Columns:
    """y follows √x. Tidy values of x are perfect squares."""
    variable, step = draw.story.x, draw.step(draw.story.x)
    if draw.tidy:
        roots = draw.spread(int(np.ceil(variable.range[0] ** 0.5)), int(variable.range[1] ** 0.5))
        y = draw.respond((roots, draw.slope(draw.law.slope, 1)))
        return {"x": tuple(Rational(value**2) for value in roots.tolist()), "y": draw.column(y, draw.story.y)}
    x = draw.spread(*draw.grid(variable))
    return draw.table(x, draw.respond((np.sqrt(x * step), draw.slope(draw.law.slope, 1))))


DESIGNS: dict[str, Callable[[Sampler], Columns]] = {"line": line, "origin": line, "plane": plane, "root": root}


@cache
def _exactly(step: float) -> Rational:
    return Rational(str(step))
