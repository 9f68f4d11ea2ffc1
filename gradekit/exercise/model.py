"""An assignment and its exercises, as they stand once every file has been read."""

from datetime import datetime
from functools import cached_property
from typing import Annotated, Literal

from msgspec import Meta, Struct

from gradekit.exercise.letters import Letters, Notation, shown_names
from gradekit.exercise.tables import MAX_ROWS, MIN_ROWS, DeclaredColumn, DeclaredTable, Rows, TablePlan, plans_of
from gradekit.marking.kinds import AnyPart
from gradekit.marking.part import Part
from gradekit.maths.numbers import ZERO, Rational
from gradekit.statistics.stories import Story, Variable
from gradekit.words import Text
from gradekit.working.quantities import Model, Quantity

Language = Literal["en", "ru"]
Topic = Literal["line", "criteria", "fit", "estimators", "inference", "nonlinear", "multiple", "diagnostics", "other"]
Numbers = Literal["realistic", "tidy"]
Share = Annotated[float, Meta(ge=0, le=1)]

GIVEN_PLACES = 10  # the most that a given may have
TIDY = "tidy"  # in a formula that draws: 1 where the numbers are tidy, and otherwise 0


class Exercise(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True, dict=True):
    format: int = 1
    include: tuple[str, ...] = ()
    title: Text = ""
    summary: Text = ""
    topic: Topic = "other"  # its heading in the catalogue
    intro: Text = ""
    solution: Text = ""  # closes the worked solution
    design: str = ""  # short for a first table that has this design
    n: Rows = 8
    n_range: tuple[Rows, Rows] = (MIN_ROWS, MAX_ROWS)  # outside it, too few drawn tables meet the conditions
    tables: dict[str, DeclaredTable] = {}
    stories: dict[str, Story] = {}  # its own, in place of the built-in ones
    table: tuple[str, ...] | None = None  # the columns that the sheet prints; by default, those drawn
    working: tuple[str, ...] = ()  # further columns for the solution's working table
    parts: tuple[str, ...] = ()
    on_request: tuple[str, ...] = ()
    expose: tuple[str, ...] = ()  # no longer used, but files and records of format 1 have it
    hidden: dict[str, str] = {}  # true values behind the data, which are drawn but never stored
    given: dict[str, str] = {}  # further numbers for the sheet, fixed when it is issued
    symbol: dict[str, str] = {}  # how a given is printed, as a formula; by default its name
    condition: dict[str, str] = {}  # a drawn table must meet these
    prefer: dict[str, str] = {}  # and these, if one is soon found that does
    quantity: dict[str, Quantity] = {}
    via: dict[str, str] = {}  # the solution reaches a quantity by its first route that has this name
    part: dict[str, AnyPart] = {}
    hint: dict[str, Text] = {}
    option: dict[str, dict[str, dict[str, object]]] = {}  # by name and value: changes to this file

    @cached_property
    def plans(self) -> list[TablePlan]:
        return list(plans_of(self.tables, self.design, self.n))

    @property
    def issued_plans(self) -> list[TablePlan]:
        """A table whose columns are all hidden only lies behind the givens, as a sample does behind a printout."""
        return [plan for plan in self.plans if plan.issued]

    @cached_property
    def columns(self) -> dict[str, TablePlan]:
        """The table of every column."""
        return {name: plan for plan in self.plans for name in plan.columns}

    @cached_property
    def draws(self) -> dict[str, tuple[str, str]]:
        """The place and the formula of every name that is drawn. A column that a design fills has no formula."""
        draws = {name: (f"hidden.{name}", text) for name, text in self.hidden.items()}
        for plan in self.plans:
            draws[plan.count_name] = f"tables.{plan.name}.rows", plan.rows
            draws |= {name: (f"tables.{plan.name}.columns.{name}", one.draw) for name, one in plan.columns.items()}
        return draws | {name: (f"given.{name}", text) for name, text in self.given.items()}

    @property
    def usual_parts(self) -> list[str]:
        """Those that are asked unless an assignment says which."""
        return [name for name in self.parts if name not in self.on_request]

    @property
    def printed(self) -> tuple[str, ...]:
        usual = tuple(name for plan in self.plans if plan.printed for name in plan.issued)
        return usual if self.table is None else self.table

    def filed(self, plan: TablePlan) -> tuple[str, ...]:
        """The columns of a table's CSV file. The first table's include the givens that are printed with it."""
        return (*plan.issued, *(name for name in self.printed if name in self.given and plan.count_name == "n"))


class Task(Struct, frozen=True, omit_defaults=True, dict=True):
    """One [[exercise]] of an assignment. Its exercise holds the asked parts only, in order."""

    id: str
    source: str
    exercise: Exercise
    decimals: int = 2
    numbers: Numbers = "realistic"
    story: str = ""  # the one that was chosen, if any
    stories: dict[str, Story] = {}
    data: dict[str, tuple[str, ...]] = {}  # the first table, the same for everyone
    headers: dict[str, str] = {}  # what that table's file calls its columns

    @cached_property
    def model(self) -> Model:
        return Model(self.exercise.quantity)

    @property
    def max_score(self) -> Rational:
        return worth(*self.exercise.part.values())

    def full_name(self, part: str) -> str:
        return f"{self.id}.{part}"

    def variable(self, column: str, story: Story | None) -> Variable:
        """What a column stands for: by the story, or else the table's file, or else the exercise."""
        plan, told = self.exercise.columns.get(column), story.variables if story else {}
        own = plan.columns[column] if plan else DeclaredColumn()
        untold = Variable(self.headers[column]) if column in self.headers else Variable(own.name, own.unit)
        return told.get(column) or told.get(plan.roles.get(column, "") if plan else "") or untold


class Assignment(Struct, frozen=True, omit_defaults=True, dict=True):
    title: str
    tasks: tuple[Task, ...]
    language: Language = "en"
    notation: Notation = "a,b"
    self_check: bool = True
    follow_through: float = 1
    seed: str = ""
    due: datetime | None = None  # with its offset
    late: float | None = None  # the share of the score lost for each day begun
    paper: bool = False  # answers are written on the printed sheet
    letters: Letters = Letters()
    instructions: str = ""

    @cached_property
    def shown_names(self) -> dict[str, str]:
        return shown_names(self.notation, self.letters)

    @cached_property
    def parts(self) -> dict[str, Part]:
        """Every part, by its full name."""
        return {task.full_name(name): part for task in self.tasks for name, part in task.exercise.part.items()}

    @cached_property
    def places(self) -> dict[str, tuple[int, int]]:
        """By each part's full name: the number of its exercise, and its own number there."""
        return {
            task.full_name(name): (exercise, item)
            for exercise, task in enumerate(self.tasks, 1)
            for item, name in enumerate(task.exercise.part, 1)
        }

    @cached_property
    def question_numbers(self) -> dict[str, str]:
        """2.3 for the third question of the second exercise, and 3 if there is only one exercise."""
        places = self.places.items()
        return {name: f"{exercise}.{item}" if self.tasks[1:] else str(item) for name, (exercise, item) in places}

    @property
    def max_score(self) -> Rational:
        return worth(*self.parts.values())

    def task_of(self, part: str) -> Task:
        """The exercise of a part, given by its full name."""
        return next(task for task in self.tasks if task.id == part.partition(".")[0])


def in_language(text: Text, language: str) -> str:
    """The wording in this language, or else in any that the author gave."""
    return text if isinstance(text, str) else text.get(language) or next(iter(text.values()), "")


def worth(*parts: Part) -> Rational:
    """Their points together, exactly as written."""
    return sum((Rational(str(part.points)) for part in parts), ZERO)
