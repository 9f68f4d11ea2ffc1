"""How much one student, or one address, may ask of the server."""

from collections import OrderedDict
from collections.abc import Callable
from math import ceil
from time import monotonic

MAX_BODY = 256 * 1024  # bytes; a proof of the longest kind, in Russian, takes a tenth of it
MAX_FIELDS = 4000
BODY_SECONDS = 30
MAX_SUBMISSIONS = 200  # by one student, on one sheet
MAX_WAITING = 600  # requests queued for practice, or for the class
MAX_KEYS = 20_000


class Refusal(Exception):
    """`reason` names a sentence in templates/words/web.toml, and a title beside it."""

    def __init__(self, status: int, reason: str, retry_after: int = 0) -> None:
        super().__init__(reason)
        self.status, self.reason, self.retry_after = status, reason, retry_after


class Allowance:
    """A token bucket for each key. Past MAX_KEYS, the key that has been idle longest is forgotten."""

    def __init__(self, burst: float, per_second: float, clock: Callable[[], float] = monotonic) -> None:
        self._burst, self._rate, self._clock = burst, per_second, clock
        self._buckets: OrderedDict[str, tuple[float, float]] = OrderedDict()

    def __len__(self) -> int:
        return len(self._buckets)

    def take(self, key: str) -> None:
        """One request's worth, or a refusal."""
        if (left := self._spend(key, 0)) < 1:
            raise Refusal(429, "too_fast", ceil((1 - left) / self._rate))
        self._spend(key, 1)

    def charge(self, key: str, seconds: float) -> None:
        """Processor time counts as well, so that one key gets at most about a quarter of it."""
        self._spend(key, 4 * seconds * self._rate)

    def grant(self, key: str) -> None:
        """Make sure of one more request."""
        self._spend(key, min(0, self._spend(key, 0) - 1))

    def _spend(self, key: str, amount: float) -> float:
        now = self._clock()
        left, then = self._buckets.pop(key, (self._burst, now))
        left = min(self._burst, left + (now - then) * self._rate) - amount
        self._buckets[key] = left, now
        if len(self._buckets) > MAX_KEYS:
            self._buckets.popitem(last=False)
        return left


class Limits:
    """A valid link is limited by itself alone, so a class behind one address is never locked out of its homework."""

    def __init__(self) -> None:
        self.student = Allowance(120, 4)
        self.submissions = Allowance(10, 0.2)
        self.practice = Allowance(6000, 300)  # by address
        self.unknown_links = Allowance(600, 5)  # by address
