"""A group's key: a card for each paper, with its answers and the values that known mistakes give."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from copy import copy
from typing import NamedTuple

from gradekit.marking.problem import Problem
from gradekit.maths.numbers import Rational, TooLarge, Undefined, decimal_text, rounded
from gradekit.maths.printing import plain
from gradekit.maths.tree import children
from gradekit.render.documents.content import Document, Source, Tex, furniture
from gradekit.render.papers.marks import hint, points_text
from gradekit.render.papers.papers import Papers, Printer
from gradekit.render.papers.sections import Section
from gradekit.words import word
from gradekit.working.quantities import Mistake
from gradekit.working.search import Search

_LINES_AT_ONCE = 1000  # typeset together, which takes memory
_MOST_ROUNDINGS = 3  # that are listed; more are given as a range
_LONGEST_WRONG = 36  # characters; a long list's first numbers are enough to know it by


class _Line(NamedTuple):
    number: str
    right: str
    span: str = ""
    wrong: tuple[tuple[str, str], ...] = ()  # a mistake's letter, and what it gives


class _Card(NamedTuple):
    who: str
    variant: str
    lines: list[_Line]


class _Shared(NamedTuple):
    """An answer that is in symbols, or in words that hold none of a student's numbers."""

    number: str
    lines: list[Tex | str]
    remark: Source


def markers_key(printer: Printer, group: Iterable[Papers], name: str) -> Iterator[Document]:
    """In pieces, to be bound together."""
    key = _Key(printer)
    for papers in group:
        key.add(papers)
    return key.documents(name)


class _Key:
    def __init__(self, printer: Printer) -> None:
        self.assignment, self.templates = printer.assignment, printer.templates
        self.language, self.numbers = self.assignment.language, self.assignment.question_numbers
        self.cards: list[_Card] = []
        self.shared: list[_Shared] = []
        self.letters: dict[str, str] = {}  # by the mistake's hint

    def add(self, papers: Papers) -> None:
        lines = [line for section in papers.sections for line in self._lines(section)]
        self.cards.append(_Card(papers.student.label, papers.variant.code, lines))

    def documents(self, group: str) -> Iterator[Document]:
        language, title = self.language, word("paper.key_title", self.language, title=self.assignment.title)
        footer = " · ".join(filter(None, [title, group]))
        about = word(
            "paper.key_about", language, count=len(self.cards), most=points_text(self.assignment.max_score, language)
        )
        cards, shared = self._without_common_words()
        legend = [(letter, text) for text, letter in self.letters.items()]
        values: dict[str, object] = {"title": title, "group": group, "about": about, "shared": shared}
        values |= {"has_cards": bool(cards), "has_mistakes": bool(legend)}
        opening = Source(self.templates.document("key.md", values).source)
        size = max(1, _LINES_AT_ONCE // (len(self.numbers) + 1))
        for start in range(0, len(cards) or 1, size):
            front = ("", []) if start else (opening, legend)
            yield Document(furniture("key-pages", *front, cards[start : start + size]), language, title, footer)

    def _without_common_words(self) -> tuple[list[_Card], list[_Shared]]:
        """A model answer in words is printed once, unless it differs between papers."""
        prose = {self.numbers[name] for name, part in self.assignment.parts.items() if not part.is_marked}
        columns = zip(*(card.lines for card in self.cards), strict=True)
        common = {first for first, *others in columns if first.number in prose and set(others) <= {first}}
        shared = [*self.shared, *(_Shared(line.number, [], Source(line.right)) for line in common if line.right)]
        cards = [card._replace(lines=[line for line in card.lines if line not in common]) for card in self.cards]
        order = list(self.numbers.values())
        return [card for card in cards if card.lines], sorted(shared, key=lambda one: order.index(one.number))

    def _lines(self, section: Section) -> Iterator[_Line]:
        problem, asked, shown = section.problem, set[str](), list[Mistake]()
        search = problem.search
        for name, part in problem.parts.items():
            number = self.numbers[section.task.full_name(name)]
            if part.is_algebra:
                if not self.cards:
                    self.shared.append(_Shared(number, section.worked(name, set()).answer, Source()))
            elif not part.is_marked:
                yield _Line(number, section.worked(name, set()).remark)
            else:
                right = _answer(problem, name, self.language)
                new = () if part.is_a_check else tuple(one for one in part.names if one not in asked)
                wrong = self._wrong(section, name, right, _first_showing(problem, new, shown))
                span = _span(problem, name, search, self.language, {text for _, text in wrong})
                yield _Line(number, right, span, wrong)
                asked.update(part.names)

    def _wrong(
        self, section: Section, name: str, right: str, mistakes: Iterable[Mistake]
    ) -> tuple[tuple[str, str], ...]:
        """Mistakes that give the same answer share it."""
        found: dict[str, dict[str, None]] = {}
        for mistake in mistakes:
            astray = copy(section.problem)
            astray.exact = section.problem.mistaken(mistake)
            with suppress(Undefined, TooLarge):
                if (text := _answer(astray, name, self.language)) != right:
                    found.setdefault(text, {})[self._letter(section.task.full_name(name), mistake.id)] = None
        return tuple(("/".join(letters), _shortened(text)) for text, letters in found.items())

    def _letter(self, part: str, mistake: str) -> str:
        """A to Z, then A2 to Z2, and so on."""
        alphabet = word("paper.letters", self.language)
        turn, at = divmod(len(self.letters), len(alphabet))
        return self.letters.setdefault(
            hint(self.assignment, part, mistake), f"{alphabet[at]}{turn + 1 if turn else ''}"
        )


def _answer(problem: Problem, name: str, language: str) -> str:
    part = problem.parts[name]
    if part.form(problem).is_list:
        return "; ".join(plain(cell, language) for cell in children(part.key(problem, name)[0]))
    return part.typed_key(problem, name, language)


def _first_showing(problem: Problem, names: tuple[str, ...], shown: list[Mistake]) -> Iterator[Mistake]:
    """The mistakes made in these quantities, or on the way to them since the last answer. They join those `shown`."""
    for mistake in problem.model.mistakes_behind(names):
        is_new = not mistake.swaps.keys().isdisjoint(names) or mistake not in shown
        with suppress(Undefined, TooLarge):  # nobody could finish with this mistake
            if is_new and any(problem.differs(name, problem.mistaken(mistake)[name]) for name in names):
                shown.append(mistake)
                yield mistake


def _span(problem: Problem, name: str, search: Search, language: str, mistaken: set[str]) -> str:
    """The other values that a number takes when it is rounded on the way. A mistake's value counts as the mistake."""
    part = problem.parts[name]
    if not part.subject or not isinstance(exact := problem.exact[part.subject], Rational):
        return ""
    if part.tolerance:
        values = [exact + sign * part.tolerance.around(exact) for sign in (-1, 1)]
    else:
        ways = (way for habit in problem.stated_habits for way in search.ways(part.subject, habit))
        reached = (way.value for way in ways if not search.is_circular(part.subject, way))
        values = [value for value in reached if problem.model.quantities[part.subject].allows([value])]
    places = problem.asked_places(part.subject)
    others = sorted({rounded(value, places) for value in values} - {rounded(exact, places)})
    is_range = bool(part.tolerance and others) or len(others) > _MOST_ROUNDINGS
    shown = [min(exact, *others), max(exact, *others)] if is_range else others
    texts = [decimal_text(value, places, language).replace("-", "−") for value in shown]
    return " … ".join(texts) if is_range else "; ".join(text for text in texts if text not in mistaken)


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_WRONG else text[:_LONGEST_WRONG].rpartition(" ")[0] + " …"
