"""Rates, each with its count and interval."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from statistics import median
from typing import Self

from nitless.outcomes.score import ADDRESSED, NOT_ADDRESSED, Outcome, Score

# With fewer comments than this, only the count and the interval are given.
FEWEST_FOR_A_RATE = 10
_Z_95 = 1.96
_JUDGED = (*ADDRESSED, *NOT_ADDRESSED, Outcome.EDITED)

GROUPINGS: dict[str, Callable[[Score], str]] = {
    "rule": lambda score: score.family,
    "category": lambda score: score.category,
    "source": lambda score: score.source,
    "model": lambda score: score.model or "none",
    "month": lambda score: f"{score.created_at:%Y-%m}",
}


@dataclass(frozen=True)
class Rate:
    """`low` and `high` are Wilson's 95% interval. `count` is fractional where shares are summed."""

    count: float
    of: int
    rate: float | None
    low: float
    high: float

    @classmethod
    def from_counts(cls, count: float, of: int) -> Self:
        if not of:
            return cls(0, 0, None, 0, 1)
        share, spread = count / of, _Z_95**2 / of
        middle = (share + spread / 2) / (1 + spread)
        margin = _Z_95 * math.sqrt((share * (1 - share) + spread / 4) / of) / (1 + spread)
        rate = round(share, 3) if of >= FEWEST_FOR_A_RATE else None
        return cls(
            round(count, 2), of, rate, abs(round(middle - margin, 3)), round(middle + margin, 3)
        )

    @property
    def interval(self) -> str:
        return f"{self.low * 100:.0f} to {self.high:.0%}"

    def __str__(self) -> str:
        if not self.of:
            return "no data"
        share = "too few to rate" if self.rate is None else f"{self.rate:.0%}"
        return f"{share} ({self.count:,.10g} of {self.of:,}; {self.interval})"


@dataclass(frozen=True)
class Tally:
    comments: int
    outcomes: dict[str, int]
    endorsed: int
    addressed: Rate
    applied: Rate
    rejected: Rate
    # Each comment counts once, however many lines it has: lines of one change are not independent.
    commented_lines_changed: Rate
    background: Rate
    median_seconds_to_fix: float | None
    tokens: int
    tokens_per_addressed: int | None

    @classmethod
    def of(cls, scores: Collection[Score], tokens: int | None = None) -> Self:
        """`tokens` is what all reviews spent, if that is known, also those that said nothing."""
        outcomes = Counter(score.outcome for score in scores)
        judged, addressed = (sum(outcomes[o] for o in kinds) for kinds in (_JUDGED, ADDRESSED))
        # While a pull request is open, its window is too.
        churns = [score.churn for score in scores if score.churn and score.is_final]
        seconds = [s.seconds_to_fix for s in scores if s.seconds_to_fix is not None]
        tokens = sum(score.tokens for score in scores) if tokens is None else tokens
        return cls(
            comments=len(scores),
            outcomes={outcome: outcomes[outcome] for outcome in Outcome},
            endorsed=sum(score.endorsed for score in scores),
            addressed=Rate.from_counts(addressed, judged),
            applied=Rate.from_counts(outcomes[Outcome.APPLIED], judged),
            rejected=Rate.from_counts(outcomes[Outcome.REJECTED], judged),
            commented_lines_changed=Rate.from_counts(sum(c.commented for c in churns), len(churns)),
            background=Rate.from_counts(sum(c.background for c in churns), len(churns)),
            median_seconds_to_fix=median(seconds) if seconds else None,
            tokens=tokens,
            tokens_per_addressed=round(tokens / addressed) if addressed and tokens else None,
        )


def tallies_by(grouping: str, scores: Iterable[Score]) -> dict[str, Tally]:
    """Months in order; other groups, the largest first."""
    groups = defaultdict(list)
    for score in scores:
        groups[GROUPINGS[grouping](score)].append(score)
    names: Sequence[str] = sorted(groups)
    if grouping != "month":
        names = sorted(names, key=lambda name: -len(groups[name]))
    return {name: Tally.of(groups[name]) for name in names}


def duration(seconds: float) -> str:
    units = (("days", 86_400), ("hours", 3600), ("minutes", 60))
    name, size = next((unit for unit in units if seconds >= 2 * unit[1]), ("seconds", 1))
    return f"{seconds / size:,.0f} {name}"
