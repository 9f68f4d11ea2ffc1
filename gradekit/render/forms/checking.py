"""What appears under a sheet's boxes when its answers are read or checked."""

import logging
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cache
from itertools import dropwhile
from typing import Literal

from markupsafe import Markup
from msgspec import Struct
from msgspec.structs import replace

from gradekit.exercise.handouts import self_check, withheld
from gradekit.exercise.model import Assignment
from gradekit.exercise.variants import Mark, Marks, Variant, mark, problem_of
from gradekit.marking.marker import read, rehearse
from gradekit.marking.problem import Problem
from gradekit.marking.verdicts import Judgement, Verdict
from gradekit.render.forms.own_line import Axes, OwnLine
from gradekit.render.forms.pieces import pieces
from gradekit.render.forms.read_as import ReadAs, read_as
from gradekit.render.papers.marks import BADGES, as_json, message, verdict_name
from gradekit.render.papers.notation import Symbols
from gradekit.words import note, word

Slots = dict[str, Markup]  # HTML, by the id of the element that holds it

_PROMISES = ("marking.free_text", "marking.our_fault", "reading.waits")  # that a teacher will look


class Posted(Struct, frozen=True):
    action: Literal["read", "check", "submit", "status"]
    answers: dict[str, str]
    parts: tuple[str, ...] = ()  # those to read or check, the one in hand first; none means all
    code: str = ""  # of the variant that the page showed
    was: dict[str, list[str]] = {}  # by part: each answer that the page knew to be handed in, or had itself sent


class Reply(Struct, frozen=True):
    parts: dict[str, Slots] = {}
    summary: str = ""


class Checker:
    """For an issued sheet: it shows what a self-check may. `axes` names the exercises that have a plot."""

    is_practice = False
    kept: dict[str, Problem] | None = None  # the workings found so far: megabytes, which a server cannot spare for each

    def __init__(self, assignment: Assignment, variant: Variant, axes: Mapping[str, Axes]) -> None:
        self.assignment, self.variant, self.axes, self.language = assignment, variant, axes, assignment.language
        self._pieces = pieces(self.language)
        self._homes = {task.full_name(name): (task, name) for task in assignment.tasks for name in task.exercise.part}
        self._problems = {task.id: problem_of(assignment, task, variant.draws[task.id]) for task in assignment.tasks}
        style = assignment.notation, self.language, assignment.letters
        self._symbols = {task.id: Symbols(task, *style) for task in assignment.tasks}
        self._last: dict[tuple[str, bool], tuple[dict[str, str], Marks]] = {}  # by exercise, answered or blank
        self._lines = {name: OwnLine(self._problems[name], axes[name], self.language) for name in axes}

    def reply(self, posted: Posted) -> Reply:
        names = [name for name in dict.fromkeys(posted.parts or self._homes) if name in self._homes]
        marks = self._marks_for(names, posted.answers) if posted.action == "check" else {}
        found = self._finder(posted.answers, marks)
        parts = {name: self._slots(name, found(name), marks.get(name)) for name in names}
        for name, plot in self._plots(names, found).items():
            parts[name] |= plot
        tally = Counter(self.verdict(marks[name].judgement) for name in names if name in marks)
        summary = (word("web.tally", self.language, verdict=name, count=count) for name, count in tally.items())
        return Reply(parts, " ".join(summary))

    def plots(self, answers: Mapping[str, str]) -> Slots:
        plots = self._plots(self._homes, self._finder(answers, {}))
        return {key: plot for slots in plots.values() for key, plot in slots.items()}

    def marks(self, answers: Mapping[str, str]) -> Marks:
        """Follow-through stays inside an exercise, so one whose answers stand as before is not marked again."""
        parts: dict[str, Mark] = {}
        for task in self.assignment.tasks:
            typed = {name: answers[name] for name in map(task.full_name, task.exercise.part) if answers.get(name)}
            key = task.id, bool(typed)
            if key not in self._last or self._last[key][0] != typed:
                self._last[key] = typed, self._mark(replace(self.assignment, tasks=(task,)), typed)
            parts |= self._last[key][1].parts
        return Marks(parts)

    def rehearsal(self, posted: Posted) -> Iterator[object]:
        """Short steps that speed up the likeliest next check: of the answer being typed, or of the next empty box."""
        ahead = list(dropwhile(lambda name: name not in posted.parts[:1], self._homes))
        waiting = ahead if posted.action == "read" else [name for name in ahead if not posted.answers.get(name)]
        for task, part in (self._homes[name] for name in waiting[:1]):
            if self.kept and task.id in self.kept:
                answers = {name: posted.answers.get(task.full_name(name), "") for name in task.exercise.part}
                yield from rehearse(self.kept[task.id], answers, part)

    def _mark(self, assignment: Assignment, answers: Mapping[str, str]) -> Marks:
        return self_check(assignment, self.variant, answers, self.kept)

    def verdict(self, found: Judgement) -> str:
        return verdict_name(found, self.language)

    def _marks_for(self, names: list[str], answers: Mapping[str, str]) -> dict[str, Mark]:
        """Of the exercises that these parts are in."""
        tasks = {self._homes[name][0].id for name in names}
        needed = {name: answers.get(name, "") for name, (task, _) in self._homes.items() if task.id in tasks}
        return {name: mark for name, mark in self.marks(needed).parts.items() if name in needed}

    def _finder(self, answers: Mapping[str, str], marks: Mapping[str, Mark]) -> Callable[[str], Judgement]:
        """Gives a part's judgement: that of its mark, or else only how it reads. Each answer is read once."""

        @cache
        def found(name: str) -> Judgement:
            task, part = self._homes[name]
            if name in marks:
                return marks[name].judgement
            return read(self._problems[task.id], part, answers.get(name, ""))

        return found

    def _slots(self, name: str, found: Judgement, mark: Mark | None) -> Slots:
        task, part = self._homes[name]
        shown = ReadAs() if task.exercise.part[part].choices else read_as(self._symbols[task.id], found)
        if found.fault:
            logging.getLogger("gradekit").error("gradekit failed on an answer to %s:\n%s", name, found.fault)
        if not mark:
            return {f"reading-{name}": self._pieces.reading(shown, 0)}
        bad_line = next((int(str(one.details["line"])) for one in found.notes if one.key == "proof.bad_line"), 0)
        why, style = message(self.assignment, name, mark), BADGES.get(found.label, "neutral")
        verdict = self._pieces.verdict(found, as_json(mark.points), style, self.verdict(found), why)
        reading = Markup() if shown.trouble == why != "" else self._pieces.reading(shown, bad_line)
        return {f"reading-{name}": reading, f"verdict-{name}": verdict}

    def _plots(self, names: Collection[str], found: Callable[[str], Judgement]) -> dict[str, Slots]:
        """Each exercise's plot, by the first of these parts that it depends on."""
        plots = {}
        for task in self.assignment.tasks:
            line = self._lines.get(task.id)
            sources = {task.full_name(part): part for part in line.parts} if line else {}
            if line and (first := next((name for name in names if name in sources), "")):
                # On an issued sheet, or where the line is only a step, the sum of squares may be some part's answer.
                with_squares = self.is_practice and line.has_equation
                figure = line.figure({part: found(name) for name, part in sources.items()}, with_squares)
                plots[first] = {f"own-{list(sources)[-1]}": self._pieces.figure(figure)}
        return plots


class PracticeChecker(Checker):
    """It gives every verdict but those of the parts that are `withheld`, and promises nothing to a teacher."""

    is_practice = True

    def __init__(
        self, assignment: Assignment, variant: Variant, axes: Mapping[str, Axes], withheld: Collection[str] = ()
    ) -> None:
        super().__init__(assignment, variant, axes)
        self._withheld = withheld

    def _mark(self, assignment: Assignment, answers: Mapping[str, str]) -> Marks:
        marks = mark(assignment, self.variant, answers, is_self_check=True, kept=self.kept).parts
        return Marks({name: self._shown(name, one) for name, one in marks.items()})

    def verdict(self, found: Judgement) -> str:
        return word("web.undecided", self.language) if found.verdict is Verdict.REVIEW else super().verdict(found)

    def _shown(self, name: str, one: Mark) -> Mark:
        one = withheld(one, note("web.withheld")) if name in self._withheld else one
        found = one.judgement
        notes = [remark for remark in found.notes if remark.key not in _PROMISES]
        notes += [note("web.compare")] if found.verdict is Verdict.REVIEW else []
        return replace(one, judgement=replace(found, notes=tuple(notes)))
