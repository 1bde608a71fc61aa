"""Outcomes over time, in steps that suit the period."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from datetime import date, timedelta
from typing import Literal

from nitless.outcomes.score import Outcome
from nitless_webhook.records.views import Bucket

Step = Literal["day", "week", "month", "year"]

_EPOCH = date(1970, 1, 1)
# Each with the most days that it serves for, and the start of a day's bucket.
_STEPS: dict[Step, tuple[float, Callable[[date], date]]] = {
    "day": (45, lambda day: day),
    "week": (200, lambda day: day - timedelta(days=day.weekday())),
    "month": (5 * 366, lambda day: day.replace(day=1)),
    "year": (float("inf"), lambda day: day.replace(month=1, day=1)),
}


def over_time(by_day: Mapping[int, Counter[str]], period: range) -> tuple[Step, list[Bucket]]:
    """Days are counted from the epoch. Those of `period` have a bucket even if it is empty."""
    if not by_day:
        return "day", []
    days = [*by_day, *period[:1], *period[-1:]]
    span = range(min(days), max(days) + 1)
    step = next(step for step, (most, _) in _STEPS.items() if len(span) <= most)
    buckets: dict[date, Counter[str]] = defaultdict(Counter)
    # A commit can claim any date, and thousands of empty years would tell nothing.
    for day in sorted(by_day) if step == "year" else span:
        buckets[_STEPS[step][1](_EPOCH + timedelta(days=day))].update(by_day.get(day, ()))
    return step, [
        Bucket(start=start, outcomes={outcome: counts[outcome] for outcome in Outcome})
        for start, counts in buckets.items()
    ]
