"""What a repository's collaborators taught: which findings to withhold, and which to trust."""

import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property, lru_cache
from itertools import chain
from typing import Self

from nitless.config import Settings
from nitless.finding import MODEL, Category, Finding, Severity
from nitless.graders.catalog import full_catalog
from nitless.outcomes.score import ADDRESSED, Outcome, Score

_HALF_LIFE = timedelta(days=180)
# A mute ends so long after the last comment that spoke for it.
_LONGEST_MUTE = timedelta(days=90)
# Only so many of a rule's latest comments count, so that a change of heart soon shows.
_LATEST = 10
_WEIGHT_AGAINST = {Outcome.REJECTED: 1.0, Outcome.IGNORED: 0.6}
_LEAST_AGAINST = 3.75
_LEAST_ODDS = 4.5
# One person often answers all of a pull request's comments alike, so it takes three to mute.
_MOST_FROM_A_PULL = 1.5
RETRIAL_EVERY = 10
# A rule's own confidence counts as this many comments.
_PRIOR_COMMENTS = 10
_LEAST_LIKE_REJECTED = 2.25
_LEAST_RESEMBLANCE = 0.5
_MOST_REASONS = 10
_MOST_EXAMPLES = 200
_FILLER = {
    *("the", "and", "for", "with", "when", "that", "this", "its", "are", "was", "not", "can"),
    *("now", "longer", "will", "from", "any"),
}


@dataclass(frozen=True)
class Record:
    """The evidence about a rule, the newest first, faded with age."""

    in_favour: float
    against: float
    scores: Sequence[Score]

    @classmethod
    def of(cls, scores: Sequence[Score], now: datetime) -> Self:
        latest, in_favour = _latest(scores), 0.0
        against: dict[int | None, float] = defaultdict(float)
        for score in latest:
            weight = 0.5 ** max(0.0, (now - score.created_at) / _HALF_LIFE)
            in_favour += weight * _is_in_favour(score)
            most = weight * _MOST_FROM_A_PULL
            against[score.pull] += max(0, min(weight * _against(score), most - against[score.pull]))
        return cls(round(in_favour, 2), round(sum(against.values()), 2), latest)


@dataclass(frozen=True)
class Override:
    """An administrator's word that a rule, or the model's findings `like` a message, stay on."""

    rule: str
    like: str | None
    by: str

    def covers(self, family: str, message: str) -> bool:
        return family == self.rule and (self.like is None or _resemble(self.like, message))


class Learned:
    """`pull` is the number of the pull request in hand; some give a muted rule a retrial."""

    def __init__(
        self,
        scores: Iterable[Score] = (),
        now: datetime | None = None,
        pull: int | None = None,
        overrides: Sequence[Override] = (),
    ) -> None:
        self._now, self._pull, self._overrides = now or datetime.now(UTC), pull, overrides
        telling = (score for score in scores if score.lesson or score.endorsed)
        self._by_family = defaultdict(list)
        for score in _newest_first(telling):
            self._by_family[score.family].append(score)

    def mutes(self) -> dict[str, Record]:
        """By family. The model's findings are never muted as a whole."""
        fine = (name for name, scores in self._by_family.items() if not scores[0].is_models)
        return {n: mute for n in sorted(fine) if (mute := self._mute(self._by_family[n]))}

    def model_mutes(self) -> list[tuple[Score, Record]]:
        """For each kind of model finding that is withheld, a rejected one that stands for it."""
        mutes: list[tuple[Score, Record]] = []
        told: set[int] = set()
        for score in self._rejected_of_the_model()[:_MOST_EXAMPLES]:
            if id(score) not in told and (mute := self._mute(self._about(score))):
                mutes.append((score, mute))
                told.update(map(id, mute.scores))
        return mutes

    def withholds(self, finding: Finding, settings: Settings) -> bool:
        if protection(finding, settings) or self._is_retrial(finding.family):
            return False
        return not self._is_overridden(finding) and self._mute(self._about(finding)) is not None

    def confidence(self, finding: Finding) -> float:
        record = Record.of(self._about(finding), self._now)
        expected = finding.confidence * _PRIOR_COMMENTS + record.in_favour
        return round(expected / (_PRIOR_COMMENTS + record.in_favour + record.against), 2)

    def reasons(self) -> list[tuple[str, str]]:
        """The model's latest rejected findings, each with the reason that a collaborator gave."""
        rejected = self._rejected_of_the_model()
        explained = [s for s in rejected if s.evidence.reason and not self._is_overridden(s)]
        return [(s.message, s.evidence.reason) for s in reversed(explained[:_MOST_REASONS])]

    def _is_overridden(self, finding: Finding | Score) -> bool:
        return any(each.covers(finding.family, finding.message) for each in self._overrides)

    def _rejected_of_the_model(self) -> list[Score]:
        own = (score for scores in self._by_family.values() for score in scores if score.is_models)
        return _newest_first(score for score in own if score.lesson == Outcome.REJECTED)

    def _about(self, finding: Finding | Score) -> list[Score]:
        scores = self._by_family.get(finding.family, [])
        if finding.source != MODEL:
            return scores
        words, holders = _words(finding.message), self._holders_of_words
        shared = Counter(chain.from_iterable(holders.get((finding.family, w), ()) for w in words))
        least = _LEAST_RESEMBLANCE * len(words)
        likely = (scores[at] for at in sorted(at for at, n in shared.items() if n >= least))
        return [score for score in likely if _resemble(score.message, finding.message)]

    @cached_property
    def _holders_of_words(self) -> dict[tuple[str, str], list[int]]:
        """For a family and a word, the positions of the telling comments that have it."""
        holders = defaultdict(list)
        for family, scores in self._by_family.items():
            for position, score in enumerate(scores):
                # Merging says too little here, as resemblance is only a guess.
                if score.lesson == Outcome.REJECTED or _is_in_favour(score):
                    for word in _words(score.message):
                        holders[family, word].append(position)
        return holders

    def _mute(self, scores: Sequence[Score]) -> Record | None:
        """Weighed as of the newest comment, or a new mute would fade away within days."""
        if not scores or self._now - scores[0].created_at > _LONGEST_MUTE:
            return None
        newest, record = scores[0], Record.of(scores, scores[0].created_at)
        # A retrial that went well earns the next comment at once.
        if not any(_against(score) for score in record.scores if score.pull == newest.pull):
            return None
        least = _LEAST_LIKE_REJECTED if newest.is_models else _LEAST_AGAINST
        return record if record.against >= max(least, _LEAST_ODDS * record.in_favour) else None

    def _is_retrial(self, family: str) -> bool:
        """Fixed for a pull request, so that a later push brings no old finding."""
        return (
            self._pull is not None
            and not (self._pull + zlib.crc32(family.encode())) % RETRIAL_EVERY
        )


def protection(finding: Finding | Score, settings: Settings) -> str | None:
    """What keeps it on, whatever is learned: "security", or the name of a setting."""
    if finding.category == Category.SECURITY and finding.severity.reaches(Severity.HIGH):
        return "security"
    if not settings.learn:
        return "learn"
    family = full_catalog().find(finding.family)
    named = (name for policy in settings.policies_for(finding.path) for name in policy.enable)
    if family and any(map(family.is_called, named)):
        return "enable"
    # Only a dismissal may turn a red check green.
    return "fail_on" if settings.blocks(finding.severity, finding.path) else None


def _is_in_favour(score: Score) -> bool:
    return score.endorsed or score.lesson in ADDRESSED


def _against(score: Score) -> float:
    # Merging what one agrees with is no vote against it.
    if not score.lesson or (score.endorsed and score.lesson != Outcome.REJECTED):
        return 0
    return _WEIGHT_AGAINST.get(score.lesson, 0)


def _newest_first(scores: Iterable[Score]) -> list[Score]:
    return sorted(scores, key=lambda score: (score.created_at, score.id or 0), reverse=True)


def _latest(scores: Sequence[Score]) -> list[Score]:
    """A few from each pull request, or one with many comments would push out all the others."""
    taken: dict[int | None, int] = defaultdict(int)
    latest = []
    for score in scores:
        taken[score.pull] += 1
        if taken[score.pull] <= _LATEST // 2:
            latest.append(score)
    return latest[:_LATEST]


def _resemble(one: str, other: str) -> bool:
    first, second = _words(one), _words(other)
    return len(first & second) / max(1, len(first | second)) >= _LEAST_RESEMBLANCE


@lru_cache(maxsize=4096)
def _words(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w{3,}", text.lower())) - _FILLER
