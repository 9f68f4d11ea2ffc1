"""What an exercise's wording can use: formulas, the student's numbers, the story and plots."""

from collections.abc import Mapping, Sequence

from gradekit.course.model import Task, in_language
from gradekit.errors import InputError, suggest
from gradekit.marking.problem import Problem
from gradekit.maths.linear import Value
from gradekit.maths.numbers import Rational, TooLarge, Undefined, exact_text, rounded
from gradekit.maths.printing import as_tree
from gradekit.maths.tokens import Unreadable
from gradekit.regression.stories import Story
from gradekit.render.content import Figure, Tex
from gradekit.render.notation import Symbols
from gradekit.render.plots import Curve, Mark, scatter
from gradekit.render.steps import EXTRA_PLACES, Steps
from gradekit.render.words import word

CURVE_POINTS = 24


class Wording:
    """On a sheet (`is_solution` false) only the printed numbers are known, so wording cannot show an answer."""

    def __init__(self, task: Task, story: Story | None, problem: Problem, symbols: Symbols, is_solution: bool) -> None:
        self.task, self.story, self.problem, self.symbols = task, story, problem, symbols
        self.language, self.steps = symbols.language, Steps(problem, symbols)
        self.known: Mapping[str, Value] = problem.exact if is_solution else problem.inputs

    def names(self) -> dict[str, object]:
        calls = {"f": self.formula, "calc": self.calc, "meaning": self.meaning, "plot": self.plot}
        return calls | {"n": int(self.problem.inputs["n"]), "value": _Values(self)}

    def formula(self, text: str) -> Tex:
        try:
            return self.symbols.formula(text)
        except Unreadable as error:
            raise InputError(f"The formula cannot be read at the mark: {error.note.details['place']}") from None

    def evaluate(self, text: str, **values: Rational) -> Value:
        self.formula(text)
        route = self.problem.model.route(text)
        try:
            return route.value({name: values[name] if name in values else self.known[name] for name in route.needs})
        except KeyError as error:
            fix = suggest(error.args[0], self.problem.inputs) + " A quantity can be shown only in a solution."
            raise InputError(f'"{error.args[0]}" has no value here.', fix=fix) from None
        except (Undefined, TooLarge):
            raise InputError(f'"{text}" has no value for these numbers.', fix="Check the formula.") from None

    def calc(self, text: str, places: int | None = None) -> Tex:
        places = self.problem.rounding.working + EXTRA_PLACES if places is None else min(abs(places), 20)
        return Tex(self.symbols.numbers(as_tree(self.evaluate(text), places)))

    def label(self, column: str) -> str:
        """The variable's name and unit."""
        variable = getattr(self.story, column, None) if column in ("x", "y", "z") else None
        if not variable:
            return self.task.headers.get(column, "")
        return ", ".join(
            filter(None, [in_language(variable.name, self.language), in_language(variable.unit, self.language)])
        )

    def meaning(self, slope: str = "b") -> str:
        """What the slope says, in the story's units."""
        value, story, language = self.evaluate(slope), self.story, self.language
        size = exact_text(rounded(abs(value), self.problem.precision(slope).places_for(value)), language)
        x, y = (self.task.headers.get(name, name) for name in "xy")
        per = in_language(story.x.per, language) if story else ""
        x = in_language(story.x.name, language) if story else x
        return word(
            "solution.meaning_up" if value >= 0 else "solution.meaning_down",
            language,
            per=per or word("solution.per_unit", language, x=x),
            y=in_language(story.y.name, language) if story else y,
            size=f"{size} {in_language(story.y.unit, language) if story else ''}".strip(),
        ).replace("..", ".")

    def plot(
        self,
        line: str = "",
        residuals: bool = False,
        mean_point: bool = False,
        others: Mapping[str, str] | None = None,
        y: str = "y",
    ) -> Figure:
        """The data, with `line` and `others` (label: formula) drawn as functions of x."""
        language, xs = self.language, self.known["x"]
        fitted = self._curve(word("solution.fitted", language), line) if line else None
        curves = [self._curve(label, text) for label, text in (others or {}).items()]
        marks = [Mark("(x̄, ȳ)", (float(self.known["xbar"]), float(self.known["ybar"])))] if mean_point else []
        return scatter(
            list(zip(map(float, xs), map(float, self.known[y]), strict=True)),
            title=word("solution.plot", language),
            language=language,
            x_label=self.label("x") or "x",
            y_label=self.label("y") or "y",
            curves=[fitted, *curves] if fitted and not residuals else curves,
            residuals_to=fitted if residuals else None,
            marks=marks,
        )

    def _curve(self, label: str, text: str) -> Curve:
        low, high = min(self.known["x"]), max(self.known["x"])
        first, middle, last = (self.evaluate(text, x=x) for x in (low, (low + high) / 2, high))
        if first + last == 2 * middle:
            return Curve(label, [(float(low), float(first)), (float(high), float(last))])
        xs: Sequence[Rational] = [low + (high - low) * at / CURVE_POINTS for at in range(CURVE_POINTS + 1)]
        return Curve(label, [(float(x), float(self.evaluate(text, x=x))) for x in xs])


class _Values:
    """`value.b` in wording."""

    def __init__(self, wording: Wording) -> None:
        self._wording = wording

    def __getitem__(self, name: str) -> Tex:
        self._wording.evaluate(name)
        return Tex(self._wording.symbols.numbers(self._wording.steps.shown(name)[0]))
