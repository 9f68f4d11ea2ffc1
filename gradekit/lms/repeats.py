"""The rule for repeats: for each part, the latest answer that a student gave counts."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from gradekit.course.people import Skipped, Submission
from gradekit.course.tables import heading
from gradekit.lms.directory import CANVAS, folded
from gradekit.notes import note


def settle_repeats(items: Iterable[Submission | Skipped]) -> list[Submission | Skipped]:
    """Leave one submission for each sender or student. Those that name neither pass through.

    The latest has the latest time if all have one, and otherwise comes last.
    """
    groups: dict[object, list[Submission]] = {}
    skipped: list[Skipped] = []
    for position, item in enumerate(items):
        if isinstance(item, Skipped):
            skipped.append(item)
        else:
            key = ("sender", folded(item.sender.id)) if item.sender else item.student or position
            groups.setdefault(key, []).append(item)
    return [item for group in groups.values() for item in (_settled(group) if group[1:] else group)] + skipped


def _settled(group: list[Submission]) -> Iterator[Submission | Skipped]:
    if all(item.sent for item in group):
        group = sorted(group, key=lambda item: item.sent)
    *earlier, latest = [item for item in group if item.answers] or group[-1:]
    code = next((item.code for item in [latest, *reversed(group)] if item.code), "")
    answers: dict[str, str] = {}
    for item in [*earlier, latest]:
        if heading(item.code) in ("", heading(code)):  # answers to another sheet mean nothing here
            answers |= item.answers
    notes = [remark for item in group if item is latest or not item.answers for remark in item.notes]
    if earlier:
        notes.append(note("intake.repeat", count=len(earlier) + 1, source=latest.source))
    if kept := [part for part in answers if part not in latest.answers]:
        notes.append(note("intake.kept_earlier", parts=", ".join(kept)))
    addresses = [item.return_address for item in [latest, *group] if item.return_address not in ("", CANVAS)]
    yield replace(
        latest,
        answers=answers,
        code=code,
        notes=tuple({repr(remark): remark for remark in notes}.values()),
        attachments=tuple(dict.fromkeys(name for item in group for name in item.attachments)),
        return_address=addresses[0] if addresses else latest.return_address,
    )
    for item in earlier:
        yield Skipped(item.source, note("intake.replaced", source=latest.source), item.student, settled=True)
