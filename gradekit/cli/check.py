"""A student's self-check. It imports little, so that it starts at once."""

import sys
from argparse import Namespace

from msgspec import json

from gradekit.course.model import Assignment
from gradekit.course.variants import Marks
from gradekit.jobs.check import check
from gradekit.marking.verdicts import Verdict
from gradekit.maths.printing import plain
from gradekit.render.messages import marks_json, message, points_text, verdict_name
from gradekit.render.words import say, word


def run(options: Namespace) -> int:
    checked = check(options.answers)
    assignment, marks = checked.sheet.assignment, checked.marks
    for note in checked.notes:
        print(say(note, assignment.language), file=sys.stderr)
    if options.json:
        print(json.encode(marks_json(assignment, checked.sheet.student, marks)).decode())
    else:
        print(*_lines(assignment, marks), sep="\n")
    return int(any(mark.judgement.fault for mark in marks.parts.values()))


def _lines(assignment: Assignment, marks: Marks) -> list[str]:
    language, lines = assignment.language, []
    width = max(map(len, marks.parts))
    for name, mark in marks.parts.items():
        verdict = mark.judgement.verdict
        lines.append(f"{name:{width}}  {verdict_name(verdict, language)}")
        if verdict in (Verdict.READ, Verdict.INCORRECT):
            lines += [
                f"    {word('feedback.read_as', language)}: {plain(line, language)}" for line in mark.judgement.reading
            ]
        if why := message(assignment, name, mark):
            lines.append(f"    {why}")
    if assignment.self_check:
        score, most = (points_text(points, language) for points in (marks.score, marks.max_score))
        lines += ["", word("feedback.score", language, score=score, max_score=most)]
        lines += [word("feedback.pending", language)] * bool(
            marks.with_verdict(Verdict.READ) + marks.with_verdict(Verdict.REVIEW)
        )
    return lines
