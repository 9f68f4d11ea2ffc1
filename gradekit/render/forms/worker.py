"""The marker inside an exported page. worker.js calls this under Pyodide, and JSON goes both ways."""

import sys
from collections.abc import Iterator
from itertools import chain

from msgspec import json

from gradekit.exercise.model import Assignment
from gradekit.exercise.variants import Variant
from gradekit.render.forms.checking import Checker, Posted, PracticeChecker
from gradekit.render.forms.own_line import Axes
from gradekit.render.papers.marks import percent_of

CHECKS_KEPT = 100  # after so many, the workings found for them are dropped, to free the memory


class Marker:
    _next: Iterator[object]

    def __init__(self, assignment: str, is_practice: bool) -> None:
        sys.set_int_max_str_digits(0)  # gmpy2's numbers have no such limit
        self._assignment = json.decode(assignment, type=Assignment)
        self._kind = PracticeChecker if is_practice else Checker

    def open(self, numbers: str) -> str:
        self._checker = self._kind(self._assignment, *json.decode(numbers, type=tuple[Variant, dict[str, Axes]]))
        self._checker.kept, self._checks = {}, 0
        self._warming, self._next = self._first_uses(), iter(())
        return "null"

    def reply(self, posted: str) -> str:
        asked = json.decode(posted, type=Posted)
        self._checks += asked.action == "check"
        if self._checks > CHECKS_KEPT:
            self._checker.kept, self._checks = {}, 0
        self._next = self._checker.rehearsal(asked)
        return json.encode(self._checker.reply(asked), enc_hook=str).decode()

    def score(self, answers: str) -> str:
        return percent_of(self._checker.marks(json.decode(answers, type=dict[str, str])))

    def warm_up(self) -> bool:
        """One short step of what would slow the coming checks. Gives whether there was one left."""
        return any(True for _ in chain(self._next, self._warming))

    def _first_uses(self) -> Iterator[object]:
        for name, part in self._assignment.parts.items():
            yield self._checker.reply(Posted("check" if part.is_algebra else "read", {name: "x = 1"}, (name,)))
