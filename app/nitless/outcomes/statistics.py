"""Rates, each with its count and interval."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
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


@dataclass
class Sums:
    """All that the rates are made from, whether Python or SQL adds it up."""

    outcomes: Counter[str] = field(default_factory=Counter)
    endorsed: int = 0
    # How many comments have a final churn, and its two shares summed.
    churns: int = 0
    commented: float = 0
    background: float = 0

    def add(
        self,
        outcome: str,
        comments: int,
        endorsed: int,
        churns: int = 0,
        commented: float = 0,
        background: float = 0,
    ) -> None:
        self.outcomes[outcome] += comments
        self.endorsed += endorsed
        self.churns += churns
        self.commented += commented
        self.background += background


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
        sums = Sums()
        for score in scores:
            churn = (1, c.commented, c.background) if (c := score.final_churn) else (0, 0, 0)
            sums.add(score.outcome, 1, score.endorsed, *churn)
        seconds = [s.seconds_to_fix for s in scores if s.seconds_to_fix is not None]
        tokens = sum(score.tokens for score in scores) if tokens is None else tokens
        return cls.from_sums(sums, median(seconds) if seconds else None, tokens)

    @classmethod
    def from_sums(cls, sums: Sums, seconds_to_fix: float | None = None, tokens: int = 0) -> Self:
        outcomes = sums.outcomes
        judged, addressed = (sum(outcomes[o] for o in kinds) for kinds in (_JUDGED, ADDRESSED))
        # Rounded, so that the order in which they were added makes no difference.
        commented, background = round(sums.commented, 6), round(sums.background, 6)
        return cls(
            comments=outcomes.total(),
            outcomes={outcome: outcomes[outcome] for outcome in Outcome},
            endorsed=sums.endorsed,
            addressed=Rate.from_counts(addressed, judged),
            applied=Rate.from_counts(outcomes[Outcome.APPLIED], judged),
            rejected=Rate.from_counts(outcomes[Outcome.REJECTED], judged),
            commented_lines_changed=Rate.from_counts(commented, sums.churns),
            background=Rate.from_counts(background, sums.churns),
            median_seconds_to_fix=seconds_to_fix,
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
