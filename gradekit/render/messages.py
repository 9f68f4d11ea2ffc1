"""A mark in words, and as the JSON that scripts read."""

from gradekit.course.model import Assignment, in_language
from gradekit.course.variants import Mark, Marks
from gradekit.marking.verdicts import Verdict
from gradekit.maths.numbers import Rational, exact_text, rounded
from gradekit.maths.printing import plain
from gradekit.render.words import say, word

POINT_PLACES = 2


def verdict_name(verdict: Verdict, language: str) -> str:
    return word(f"verdict.{verdict.value}", language)


def points_text(points: Rational, language: str) -> str:
    return exact_text(rounded(points, POINT_PLACES), language)


def hint(assignment: Assignment, part: str, mistake: str) -> str:
    """The exercise's own hint, or else the one that all exercises share."""
    hints = next(task.exercise.hint for task in assignment.tasks if task.id == part.partition(".")[0])
    language = assignment.language
    return in_language(hints[mistake], language) if mistake in hints else word(f"marking.{mistake}", language)


def message(assignment: Assignment, part: str, mark: Mark) -> str:
    """Why the answer to a part, given by its full name, got its mark. It never holds a right value."""
    judgement, language = mark.judgement, assignment.language
    sentences = [word("marking.either", language)] if len(judgement.mistakes) > 1 else []
    sentences += [hint(assignment, part, mistake) for mistake in judgement.mistakes]
    sentences += [say(note, language) for note in judgement.notes]
    if judgement.verdict is Verdict.INCORRECT and not sentences:
        return word("marking.unexplained", language)
    return " ".join(sentences)


def check_lines(assignment: Assignment, marks: Marks) -> list[str]:
    """A self-check as plain text."""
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


def marks_json(assignment: Assignment, student: str, marks: Marks) -> dict[str, object]:
    parts = {
        name: {
            "typed": mark.typed,
            "verdict": mark.judgement.verdict.value,
            "points": as_json(mark.points),
            "max_points": as_json(mark.max_points),
            "mistake": next(iter(mark.judgement.mistakes), None),
            "message": message(assignment, name, mark),
        }
        for name, mark in marks.parts.items()
    }
    return {"student": student, "score": as_json(marks.score), "max_score": as_json(marks.max_score), "parts": parts}


def as_json(points: Rational) -> int | float:
    return int(points) if points.denominator == 1 else round(float(points), 6)
