"""Marking an exercise's numeric parts together, so that one slip costs once. docs/marking.md has the rules."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain
from math import inf

from msgspec.structs import replace

from gradekit.marking.diagnosis import (
    NEAR,
    TOO_SHORT,
    exact_mistakes,
    likeliest,
    looks_mistaken,
    rounded_mistakes,
    wrong_ending,
    wrong_factor,
)
from gradekit.marking.matching import CLOSE, MANY_STEPS, Match, Scrutiny, Typed
from gradekit.marking.problem import Problem
from gradekit.marking.slips import UNLIKELY, Slip, find_slip
from gradekit.marking.verdicts import Judgement, Reading, Rounded, Values, Verdict, followed_through
from gradekit.maths.linear import Linear, Value
from gradekit.maths.numbers import ONE, ZERO, Rational, TooLarge, Undefined, rounds_to
from gradekit.words import note
from gradekit.working.habits import AS_WRITTEN
from gradekit.working.quantities import Mistake
from gradekit.working.search import Search

FAR = Rational(3, 100)  # further than this from the exact value, a known mistake is likelier than rounding
BY_CHANCE = Rational(1, 20)
MAX_SLIPS = 2  # after more, too many workings are possible for a mistake's fit to mean much


def judge_numbers(problem: Problem, readings: Mapping[str, Reading]) -> tuple[dict[str, Judgement], Search]:
    """The judgements, and the workings that go on from the answers: from the wrong ones too, if they count."""
    walk = SheetWalk(problem, readings)
    if order := walk.likelier_order():
        walk = max(walk, SheetWalk(problem, order), key=lambda one: (one.score, len(one.mistakes)))
    if slip := walk.table_slip():
        retried = SheetWalk(problem, walk.readings, slip)
        walk = retried if slip.id in retried.mistakes and retried.explains_more(walk, slip) else walk
    walk.withhold_chance_fits()
    walk.withdraw_refuted_causes()
    walk.withhold_borrowed_steps()
    return walk.judgements, walk.own if walk.own.wrong and walk.is_own_work(walk.judgements) else walk.right


class SheetWalk:
    """One walk down the sheet. `right` goes on from the answers that were right, and `own` from them all."""

    def __init__(self, problem: Problem, readings: Mapping[str, Reading], slip: Slip | None = None) -> None:
        self.problem, self.readings, self.slip = problem, readings, slip
        self.right = self.own = problem.search
        self.slipped = slip.problem.search if slip else None  # on the table as they copied it
        self.answers: dict[str, list[Typed]] = {}
        self.matches: dict[str, tuple[Search, list[Match]]] = {}  # of the answers that were right or followed
        self.judgements: dict[str, Judgement] = {}
        for name, reading in readings.items():
            self.judgements[name] = self.judge(name, reading)

    @property
    def wrong(self) -> list[str]:
        return [name for name, one in self.judgements.items() if one.verdict is Verdict.INCORRECT]

    @property
    def score(self) -> int:
        return len(self.judgements) - len(self.wrong)

    def explains_more(self, plain: "SheetWalk", slip: Slip) -> bool:
        """A slip that might fit by chance must give, to the digit, two answers that were wrong, and leave no other."""
        gain, is_alone = self.score - plain.score, len(self.wrong) == 1
        if not plain.wrong:
            return is_alone
        return gain >= (0 if slip.chance < UNLIKELY else 1 if is_alone else 2)

    def judge(self, name: str, reading: Reading) -> Judgement:
        part = self.problem.parts[name]
        if not reading.all_values:
            return Judgement(Verdict.INCORRECT, notes=(reading.wrong_form,) if reading.wrong_form else ())
        values = self.meant(name, reading)
        answer = self.answers[name] = self.typed(name, reading, values)
        judgement = self.correct(name, reading, values) or self.followed(name, reading, values)
        judgement = judgement or self.incorrect(name, reading)
        if not part.is_a_check and values in reading.values:
            self.carry_on(answer, judgement)
        return judgement

    def typed(self, name: str, reading: Reading, values: Values) -> list[Typed]:
        """In the order in which they are worked out."""
        part, order = self.problem.parts[name], self.problem.model.in_order(values)
        return [Typed(self.problem, part, reading, one, values[one]) for one in order if one in values]

    def meant(self, name: str, reading: Reading) -> Values:
        """Of several ways to read an answer, as 26,691 has, the nearest to what is expected."""

        def distance(values: Values) -> Rational:
            gaps = (typed.distance(self.expected(typed.name)) for typed in self.typed(name, reading, values))
            return sum((gap / (1 + gap) if gap > 1 else gap / 2 for gap in gaps), ZERO)

        return min(reading.all_values, key=distance) if reading.all_values[1:] else reading.all_values[0]

    def expected(self, quantity: str) -> Value:
        """What the student's own answers so far lead to."""
        if quantity in self.own.written:
            return self.own.written[quantity][0].value
        way = next(self.own.ways(quantity, AS_WRITTEN), None) if self.own.wrong else None
        return way.value if way else self.problem.exact[quantity]

    def correct(self, name: str, reading: Reading, values: Values) -> Judgement | None:
        answer, search, matches = self.answers[name], self.right, []
        is_exact = all(typed.is_exact for typed in answer)
        is_far = not is_exact and any(typed.distance(self.problem.exact[typed.name]) > FAR for typed in answer)
        if not is_exact and any(map(self.repeats_a_wrong_value, answer)):
            return None
        if is_far and self.has_likelier_cause(answer):
            return None
        for typed in answer:
            matches.append(self.match(name, typed, search))
            if not matches[-1]:
                return None
            search = search.after(typed.name, typed.as_written()) if answer[1:] else search
        if not self.problem.parts[name].holds_together(self.problem, reading, values, is_right=True):
            return None
        self.matches[name] = self.right, matches
        if is_exact:
            return Judgement(Verdict.CORRECT, ONE)
        shown = (Rounded(typed.name, one.way) for typed, one in zip(answer, matches, strict=True) if one.way)
        return Judgement(Verdict.CORRECT, ONE, (note("marking.early_rounding"),), rounded=next(shown, None))

    def match(self, name: str, typed: Typed, search: Search) -> Match:
        """A close answer may come from a mix of precisions, and a far one must agree with the rest of the sheet.

        The wider search is slow. A first fault always gets it, and a step that takes a wrong value never does.
        """
        if typed.is_exact:
            return typed.find(search)
        many_steps = MANY_STEPS if self.own.wrong.isdisjoint(self.problem.model.steps_to(typed.name)) else inf
        if not typed.is_close(search):
            return typed.find(
                search, Scrutiny(tuple(self.stated_after(name).values()), many_steps if self.wrong else 0)
            )
        match = typed.find(search, Scrutiny((), many_steps))
        may_be_a_mix = not match and self.rounds_elsewhere(name) and not self.fits_slip([typed])
        return typed.among_mixes(search) if may_be_a_mix else match

    @cached_property
    def stated(self) -> dict[str, Typed]:
        """By part, each answer that is the value of one quantity, as it is first read."""
        single = {name: one for name, one in self.readings.items() if self.problem.parts[name].subject and one.values}
        return {name: self.typed(name, one, one.values[0])[0] for name, one in single.items()}

    def stated_after(self, name: str) -> dict[str, Typed]:
        """By part, the later answers from which some route works this one out."""
        model, later = self.problem.model, list(self.readings)[list(self.readings).index(name) + 1 :]
        needs = {need for one in self.problem.parts[name].names for way in model.routes(one) for need in way.needs}
        return {one: self.stated[one] for one in later if one in self.stated and self.stated[one].name in needs}

    def likelier_order(self) -> dict[str, Reading] | None:
        """The first wrong answer may have been worked out from a later one, which is rounded or a known mistake."""
        name = next(iter(self.wrong), "")
        if name not in self.stated or self.judgements[name].mistakes:
            return None
        typed, order = self.stated[name], list(self.readings)
        is_near = typed.distance(self.problem.exact[typed.name]) <= NEAR
        for other, later in reversed(self.stated_after(name).items()):
            is_right = self.judgements[other].verdict is Verdict.CORRECT
            if (is_near and not later.is_exact) if is_right else looks_mistaken(self.problem, later):
                order.insert(order.index(name), order.pop(order.index(other)))
                return {one: self.readings[one] for one in order}
        return None

    def rounds_elsewhere(self, name: str) -> bool:
        """Whether another answer is close but not exact. Two answers alone are as near after a miscopy."""
        others = [typed for other, typed in self.stated.items() if other != name]
        close = (typed for typed in others if typed.distance(self.problem.exact[typed.name]) <= CLOSE)
        return len(others) > 1 and not all(typed.is_exact for typed in close)

    def repeats_a_wrong_value(self, typed: Typed) -> bool:
        return typed.name in self.own.wrong & self.own.written.keys() and typed.value == self.expected(typed.name)

    def has_likelier_cause(self, answer: Sequence[Typed]) -> bool:
        """Whether a mistake or the student's wrong values give it with no rounding, and their right ones do not."""

        def gives(search: Search) -> bool:
            return any(answer[0].is_rounding_of(way.value) for way in search.ways(answer[0].name, AS_WRITTEN))

        return not gives(self.right) and bool((self.own.wrong and gives(self.own)) or self.exact_mistakes(answer))

    def followed(self, name: str, reading: Reading, values: Values) -> Judgement | None:
        """A right step from the student's own wrong values."""
        part, answer = self.problem.parts[name], self.answers[name]
        if not part.holds_together(self.problem, reading, values, is_right=False):
            return None
        if self.slip and self.slip.id in self.mistakes and self.fits_slip(answer):
            return followed_through(self.problem.follow_through)
        if not self.problem.model.touches(part.names, self.own.wrong):
            return None
        search, matches = self.own, []
        for typed in answer:
            reached = (way.value for way in search.ways(typed.name, AS_WRITTEN))  # after a slip, the routes disagree
            match = typed.among_workings(search, min([self.expected(typed.name), *reached], key=typed.distance))
            matches.append(match if match or not answer[1:] else typed.find(self.right))
            if not matches[-1]:
                return None
            search = search.after(typed.name, typed.as_written(is_wrong=True)) if answer[1:] else search
        self.matches[name] = self.own, matches
        return followed_through(self.problem.follow_through)

    @property
    def mistakes(self) -> set[str]:
        return {mistake for one in self.judgements.values() for mistake in one.mistakes}

    def fits_slip(self, answer: Sequence[Typed]) -> bool:
        try:
            return self.slipped is not None and all(typed.find(self.slipped) for typed in answer)
        except (Undefined, TooLarge):
            return False  # the slip leaves a table that has no such value

    def incorrect(self, name: str, reading: Reading) -> Judgement:
        part, answer = self.problem.parts[name], self.answers[name]
        if self.slip and self.slip.id not in self.mistakes and not part.is_a_check and self.fits_slip(answer):
            found = Judgement(Verdict.INCORRECT, ZERO, (note("marking.slip_row", row=self.slip.row),), (self.slip.id,))
        elif not reading.values:
            return Judgement(Verdict.INCORRECT, notes=(reading.wrong_form,) if reading.wrong_form else ())
        else:
            found = self.diagnosed(name)
        if found.mistakes == (TOO_SHORT,) and TOO_SHORT in self.mistakes and not answer[0].may_be_guessed:
            return Judgement(Verdict.FOLLOW_THROUGH, ONE, (note("marking.short_again"),))
        if found.mistakes and self.is_swapped_again(answer, found):
            return Judgement(Verdict.FOLLOW_THROUGH, ONE, (note("marking.swapped_again"),))
        is_several = part.subject and len(answer[0].cells) > 1 and not isinstance(answer[0].value, Linear)
        return self.by_entry(answer[0], found) if is_several else found

    def is_swapped_again(self, answer: Sequence[Typed], found: Judgement) -> bool:
        """Two values in each other's boxes are one slip, and the first of the boxes has paid for it."""
        charged = self.mistakes.intersection(found.mistakes)
        exchanges = (one for one in self.suspects(answer) if one.id in charged and one.is_an_exchange)
        return not any(map(_is_stock, answer)) and any(answer[0].name in one.swaps for one in exchanges)

    def diagnosed(self, name: str) -> Judgement:
        """Known mistakes come before near misses; for each, the true values come before the student's own."""
        problem, answer, is_a_check = self.problem, self.answers[name], self.problem.parts[name].is_a_check
        if mistakes := [] if is_a_check else self.known_mistakes(answer):
            ids = tuple(dict.fromkeys(mistake.id for mistake in mistakes))
            return Judgement(Verdict.INCORRECT, mistakes=ids, working=None if self.own.wrong else mistakes[0])
        near = [found for found in map(self.near_miss, answer) if found != ""]
        if len(set(near)) == 1 and near[0] and (near[0] == TOO_SHORT or not is_a_check):
            return Judgement(Verdict.INCORRECT, mistakes=(near[0],))
        if is_a_check:
            return Judgement(Verdict.INCORRECT, notes=(note(f"marking.{problem.parts[name].kind}"),))
        is_short = problem.is_self_check and any(typed.is_short for typed in answer)
        return Judgement(Verdict.INCORRECT, notes=(note("marking.maybe_short"),) if is_short else ())

    def known_mistakes(self, answer: Sequence[Typed]) -> list[Mistake]:
        problem = self.problem
        found = self.exact_mistakes(answer)
        if all(map(_is_stock, answer)) or any(map(self.may_be_cut_short, answer)):
            return found
        found = found or rounded_mistakes(problem, answer, self.suspects(answer), self.right)
        if found and found[0].swaps.keys().isdisjoint(typed.name for typed in answer):
            self.own = self.own.with_mistake(found[0])  # in a step that was not written down, and now paid for
        if not found and self.own.wrong and len(self.wrong) <= MAX_SLIPS:
            return rounded_mistakes(problem, answer, self.suspects(answer), self.own)
        return likeliest(problem, answer, found)

    def exact_mistakes(self, answer: Sequence[Typed]) -> list[Mistake]:
        return exact_mistakes(self.problem, answer, self.suspects(answer))

    def suspects(self, answer: Sequence[Typed]) -> list[Mistake]:
        behind = self.problem.model.mistakes_behind(tuple(typed.name for typed in answer))
        return [one for one in behind if not self.is_refuted(one, answer)]

    def may_be_cut_short(self, typed: Typed) -> bool:
        """Then that is likelier than a mistake with its last zero dropped. A self-check goes by the digits alone."""
        return typed.is_short and (self.problem.is_self_check or typed.is_rounding_of(self.expected(typed.name)))

    def is_refuted(self, mistake: Mistake, answer: Sequence[Typed]) -> bool:
        """Whether a step between the mistake and this answer was written down rightly.

        A right total refutes nothing: people find Σx² and then use (Σx)² in the slope.
        """
        model, names = self.problem.model, {typed.name for typed in answer}
        between = self.right.written.keys() & model.in_order(names)
        steps = (name for name in between if not model.is_total(name))
        return names.isdisjoint(mistake.swaps) and any(model.changes(mistake, name) for name in steps)

    def near_miss(self, typed: Typed) -> str | None:
        """The id of what is wrong with a value: empty if nothing is, and None if it is not known."""
        if len(self.answers[next(reversed(self.answers))]) > 1 and typed.find(self.right):
            return ""
        endings = () if self.problem.is_self_check else wrong_ending(typed, self.own)
        return next(chain(wrong_factor(typed, self.own), endings), None)

    def by_entry(self, typed: Typed, found: Judgement) -> Judgement:
        """A matrix or a list earns the share of its entries that are right, or that follow through."""
        credits = [Rational(int(is_right)) for is_right in typed.find(self.right).cells]
        if self.problem.model.touches([typed.name], self.own.wrong) and self.is_own_work(self.judgements):
            follows = typed.among_workings(self.own, self.expected(typed.name)).cells
            credits = [
                credit or self.problem.follow_through * one for credit, one in zip(credits, follows, strict=True)
            ]
        if not any(credits):
            return found
        wrong = [typed.place_of(at) for at, credit in enumerate(credits) if not credit]
        notes = (*found.notes, note("marking.wrong_entries", entries=wrong))
        entries = tuple(zip(typed.cells, map(bool, credits), strict=True))
        return replace(found, credit=sum(credits, ZERO) / len(credits), notes=notes, entries=entries)

    def carry_on(self, answer: Sequence[Typed], judgement: Judgement) -> None:
        """Later steps start from these values. A value that is given twice counts as it was first given."""
        for typed in answer:
            if self.slipped and self.fits_slip([typed]):
                self.slipped = self.slipped.after(typed.name, typed.as_written())
            if typed.name in self.own.written:
                continue
            if judgement.verdict is Verdict.CORRECT or (answer[1:] and typed.find(self.right)):
                is_shared = self.own is self.right
                self.right = self.right.after(typed.name, typed.as_written())
                self.own = self.right if is_shared else self.own.after(typed.name, typed.as_written())
            elif self.is_plausible(typed):
                self.own = self.own.after(typed.name, typed.as_written(is_wrong=True))

    def is_plausible(self, typed: Typed) -> bool:
        """Nothing follows from a stock value, such as 0 or 1, or from an impossible one."""
        return not _is_stock(typed) and self.problem.model.quantities[typed.name].allows(typed.cells)

    def table_slip(self) -> Slip | None:
        """A mistake that has a name, and explains all that is wrong, leaves nothing for a slip to explain.

        With nothing wrong, a slip is sought behind the answers that no working gives, and must be beyond doubt.
        """
        if not self.wrong:
            loose = {name: self.answers[name] for name, (_, found) in self.matches.items() if found[0].is_loose}
            slip = find_slip(self.problem, loose) if len(loose) > 2 else None
            return slip if slip and slip.chance < UNLIKELY**2 else None
        wrong = {name: self.answers[name] for name in self.wrong if name in self.answers}
        if not wrong or self.is_guesswork or all(self.judgements[name].mistakes for name in wrong):
            return None
        return find_slip(self.problem, wrong)

    def withhold_chance_fits(self) -> None:
        """A short number, far out, that only a coarse working gives, on a sheet with no other sign of rounding."""
        rounded = [name for name, (_, matches) in self.matches.items() if not all(one.is_exact for one in matches)]
        if len(rounded) != 1 or self.judgements[rounded[0]].verdict is not Verdict.CORRECT:
            return
        others = {typed.name for name in self.matches.keys() - rounded for typed in self.answers[name]}
        if sum(not self.problem.model.is_shallow(name) for name in others) < 2:
            return  # rounding would not have shown in them
        search, matches = self.matches[rounded[0]]
        for typed, match in zip(self.answers[rounded[0]], matches, strict=True):
            if not (match.habit.precision and isinstance(typed.value, Rational)) or typed.is_close(search):
                continue
            is_as_asked = rounds_to(typed.value, search.exact[typed.name], self.problem.asked_places(typed.name))
            if not is_as_asked and typed.chance(search) > BY_CHANCE:
                self.judgements[rounded[0]] = Judgement(Verdict.REVIEW, notes=(note("marking.maybe_rounding"),))

    def withdraw_refuted_causes(self) -> None:
        """A mistake in an earlier step would have spoilt what is worked out from this answer too."""
        parts, model = self.problem.parts, self.problem.model
        exact = [name for name, (_, matches) in self.matches.items() if all(one.is_exact for one in matches)]
        for name, one in self.judgements.items():
            own = set(parts[name].names)
            is_earlier = one.working is not None and own.isdisjoint(one.working.swaps)
            if is_earlier and any(own < set(model.in_order(parts[other].names)) for other in exact):
                self.judgements[name] = replace(one, mistakes=(), working=None)

    def withhold_borrowed_steps(self) -> None:
        """A step follows through only if it, or else the sheet, rests on the student's own data."""
        for name, one in self.judgements.items():
            if one.verdict is Verdict.FOLLOW_THROUGH and name in self.matches:
                upstream = set().union(*map(self.problem.model.upstream, self.problem.parts[name].names))
                earlier = list(self.judgements)[: list(self.judgements).index(name)]
                taken = [other for other in earlier if upstream.issuperset(self.problem.parts[other].names)]
                if not (self.is_own_work([*taken, name]) or self.is_own_work(self.judgements)):
                    self.judgements[name] = Judgement(Verdict.INCORRECT, notes=(note("marking.no_own_work"),))
                    del self.matches[name]

    def is_own_work(self, parts: Mapping[str, object] | Sequence[str]) -> bool:
        """Whether at least half of what these parts take from the data is right, or is a slip with a name."""
        signs = [sign for name in parts if self.problem.depends_on_data(name) for sign in self.signs_of_work(name)]
        return any(signs) and 2 * sum(signs) >= len(signs) and not self.is_guesswork

    @property
    def is_guesswork(self) -> bool:
        return all(typed.may_be_guessed for answer in self.answers.values() for typed in answer)

    def signs_of_work(self, name: str) -> Iterator[bool]:
        """A step that only works on earlier answers says nothing either way."""
        one = self.judgements[name]
        if one.verdict is not Verdict.FOLLOW_THROUGH:
            yield one.verdict is not Verdict.INCORRECT or bool(one.mistakes) or 2 * one.credit >= 1
        elif name in self.matches:
            ways = (match.way for match in self.matches[name][1] if match.way)
            if any(way.reads(self.problem.personal) for way in ways):
                yield True


def _is_stock(typed: Typed) -> bool:
    return all(abs(cell) in (0, 1) for cell in typed.cells)
