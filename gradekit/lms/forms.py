"""Google Forms and Microsoft Forms: the table of responses, and its times in any locale."""

import re
from collections.abc import Sequence
from datetime import datetime

from gradekit.course.tables import Row, Table
from gradekit.lms.platform import Platform

TIMES = ("completion time", "время выполнения", "время завершения", "timestamp", "отметка времени")
OWN_COLUMN = re.compile(
    r"(?:points|feedback|баллы|отзыв) [-–—] .*|.* \[(?:score|feedback|балл|баллы|отзыв)\]"
    r"|id|start time|last modified time|(?:total )?(?:score|points)|quiz feedback|время начала|баллы",
    re.IGNORECASE | re.DOTALL,
)

_STARTS = ("start time", "время начала")
_TIME = re.compile(
    r"(\d{1,4})([./-]) ?(\d{1,2})[./-] ?(\d{1,4})\.?"
    r"(?:\D{1,6}?(\d{1,2})[:.](\d\d)(?:[:.](\d\d))?[\d.]*\s*([ap]\.?m)?)?",
    re.IGNORECASE,
)


class Responses(Platform):
    def __init__(self, table: Table) -> None:
        super().__init__(table)
        if self.columns(*_STARTS):  # Microsoft's ID only counts the responses
            self.ids = [at for at in self.ids if table.headings[at] != "id"]
            self.ids += [at for at in self.names if table.headings[at] in ("student", "студент")]
        self.ids.sort(key=lambda at: not re.search("mail|почт|username", table.headings[at]))

    def recognised(self) -> bool:
        return bool(self.columns(*TIMES, *_STARTS))

    def ids_in(self, row: Row) -> list[str]:
        return [alias for alias in super().ids_in(row) if alias.casefold() not in ("anonymous", "анонимно")]


def iso_times(texts: Sequence[str]) -> list[str]:
    """One column's times. Day and month are taken in the order that fits them all; else they are left blank."""
    readings = [[_iso(text, day_first) for text in texts] for day_first in (True, False)]
    most = max(sum(map(bool, reading)) for reading in readings)
    readings = [reading for reading in readings if sum(map(bool, reading)) == most]
    return readings[0] if _ranking(readings[0]) == _ranking(readings[-1]) else [""] * len(texts)


def _ranking(times: list[str]) -> list[int]:
    return sorted(range(len(times)), key=times.__getitem__)


def _iso(text: str, day_first: bool) -> str:
    found = _TIME.match(text)
    if not found:
        return ""
    first, separator, second, third, hour, minute, seconds, half = found.groups("")
    if len(first) == 4:
        year, month, day = first, second, third
    else:
        year, month, day = (third, second, first) if day_first or separator == "." else (third, first, second)
    hours = int(hour) % 12 + 12 * (half[0] in "pP") if half else int(hour or 0)
    try:
        moment = datetime(2000 + int(year) % 100, int(month), int(day), hours, int(minute or 0), int(seconds or 0))
    except ValueError:
        return ""
    return moment.isoformat()
