"""What a repository's collaborators taught: which findings to withhold, and which to trust."""

import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from nitless.config import Settings
from nitless.finding import MODEL, Category, Finding, Severity
from nitless.graders.catalog import full_catalog
from nitless.outcomes.score import ADDRESSED, Outcome, Score

_HALF_LIFE = timedelta(days=60)
# Only so many of a rule's latest comments count, so that a change of heart soon shows.
_LATEST = 10
_WEIGHT_AGAINST = {Outcome.REJECTED: 1.0, Outcome.IGNORED: 0.5}
_LEAST_AGAINST = 3.75
_LEAST_ODDS = 3.5
# Less than a mute takes, so that no one pull request decides.
_MOST_FROM_A_PULL = 3.0
RETRIAL_EVERY = 10
# A rule's own confidence counts as this many comments.
_PRIOR_COMMENTS = 10
_LEAST_LIKE_REJECTED = 2.0
_LEAST_RESEMBLANCE = 0.5
_MOST_REASONS = 10
_FILLER = {
    *("the", "and", "for", "with", "when", "that", "this", "its", "are", "was", "not", "can"),
    *("now", "longer", "will", "from", "any"),
}


@dataclass(frozen=True)
class Record:
    """The evidence about a rule, faded with age."""

    in_favour: float
    against: float
    scores: Sequence[Score]

    @property
    def is_unwanted(self) -> bool:
        return self.against >= max(_LEAST_AGAINST, _LEAST_ODDS * self.in_favour)


class Learned:
    """`pull` is the number of the pull request in hand; some give a muted rule a retrial."""

    def __init__(
        self, scores: Iterable[Score] = (), now: datetime | None = None, pull: int | None = None
    ) -> None:
        self._now, self._pull = now or datetime.now(UTC), pull
        telling = (score for score in scores if score.lesson or score.endorsed)
        self._by_family = defaultdict(list)
        for score in sorted(telling, key=lambda each: (each.created_at, each.id), reverse=True):
            self._by_family[score.family].append(score)

    def mutes(self) -> dict[str, Record]:
        """By family. The model's findings are never muted as a whole."""
        fine = (name for name, scores in self._by_family.items() if not scores[0].is_models)
        records = {name: self._record(self._by_family[name]) for name in sorted(fine)}
        return {name: record for name, record in records.items() if record.is_unwanted}

    def withholds(self, finding: Finding, settings: Settings) -> bool:
        if _is_protected(finding, settings) or self._is_retrial(finding.family):
            return False
        record = self._record(self._about(finding))
        if finding.source == MODEL:
            # Merging says too little here, as resemblance is only a guess.
            rejected = self._record([s for s in record.scores if s.lesson == Outcome.REJECTED])
            return rejected.against > max(_LEAST_LIKE_REJECTED, _LEAST_ODDS * record.in_favour)
        return record.is_unwanted

    def confidence(self, finding: Finding) -> float:
        record = self._record(self._about(finding))
        expected = finding.confidence * _PRIOR_COMMENTS + record.in_favour
        return round(expected / (_PRIOR_COMMENTS + record.in_favour + record.against), 2)

    def reasons(self) -> list[tuple[str, str]]:
        """The model's latest rejected findings, each with the reason that a collaborator gave."""
        own = (score for scores in self._by_family.values() for score in scores if score.is_models)
        explained = [s for s in own if s.lesson == Outcome.REJECTED and s.evidence.reason]
        explained.sort(key=lambda score: score.created_at)
        return [(score.message, score.evidence.reason) for score in explained[-_MOST_REASONS:]]

    def _about(self, finding: Finding) -> list[Score]:
        scores = self._by_family.get(finding.family, [])
        if finding.source != MODEL:
            return scores
        return [s for s in scores if _resemblance(s.message, finding.message) >= _LEAST_RESEMBLANCE]

    def _record(self, scores: Sequence[Score]) -> Record:
        latest, in_favour = _latest(scores), 0.0
        against: dict[int | None, float] = defaultdict(float)
        for score in latest:
            weight = 0.5 ** max(0.0, (self._now - score.created_at) / _HALF_LIFE)
            in_favour += weight * (score.endorsed or score.lesson in ADDRESSED)
            # Merging what one agrees with is no vote against it.
            if score.lesson == Outcome.REJECTED or (score.lesson and not score.endorsed):
                against[score.pull] += weight * _WEIGHT_AGAINST.get(score.lesson, 0)
        total = sum(min(each, _MOST_FROM_A_PULL) for each in against.values())
        return Record(round(in_favour, 2), round(total, 2), latest)

    def _is_retrial(self, family: str) -> bool:
        """Fixed for a pull request, so that a later push brings no old finding."""
        return (
            self._pull is not None
            and not (self._pull + zlib.crc32(family.encode())) % RETRIAL_EVERY
        )


def is_pinned(family_name: str, settings: Settings, path: str | None = None) -> bool:
    """Whether the settings keep a rule on, whatever is learned."""
    family = full_catalog().find(family_name)
    policies = settings.policies_for(path) if path else [settings]
    named = (name for policy in policies for name in policy.enable)
    return not settings.learn or bool(family and any(map(family.is_called, named)))


def _is_protected(finding: Finding, settings: Settings) -> bool:
    is_grave = finding.category == Category.SECURITY and finding.severity.reaches(Severity.HIGH)
    # Only a dismissal may turn a red check green.
    blocks = settings.blocks(finding.severity, finding.path)
    return is_grave or blocks or is_pinned(finding.family, settings, finding.path)


def _latest(scores: Sequence[Score]) -> list[Score]:
    """A few from each pull request, or one with many comments would push out all the others."""
    taken: dict[int | None, int] = defaultdict(int)
    latest = []
    for score in scores:
        taken[score.pull] += 1
        if taken[score.pull] <= _LATEST // 2:
            latest.append(score)
    return latest[:_LATEST]


def _resemblance(one: str, other: str) -> float:
    first, second = (set(re.findall(r"\w{3,}", text.lower())) - _FILLER for text in (one, other))
    return len(first & second) / max(1, len(first | second))
