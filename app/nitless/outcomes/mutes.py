"""A repository's learned mutes, as people are told of them."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from nitless.config import Settings
from nitless.outcomes.learning import RETRIAL_EVERY, Learned, Override, Record, protection
from nitless.outcomes.score import Outcome, Score

_PROTECTIONS = {
    "administrator": "an administrator keeps them on",
    "security": "learning never hides a high-severity security finding",
    "learn": "`learn` is off",
    "enable": "`enable` names the rule",
    "fail_on": "they reach `fail_on`",
}


class Testimony(NamedTuple):
    pull: int | None
    url: str
    lesson: str
    reason: str


@dataclass(frozen=True)
class Mute:
    rule: str
    # For the model's findings, the message that they resemble.
    like: str | None
    # Empty where only the override is left.
    record: Record
    kept_by: str | None
    override: Override | None = None

    @property
    def id(self) -> str:
        """A model's mute takes the newest wording, and must still lead to its override."""
        named = self.override or self
        return hashlib.sha256(ascii((named.rule, named.like)).encode()).hexdigest()[:16]

    @property
    def evidence(self) -> list[Testimony]:
        """A reason that did not come from a collaborator is no evidence."""
        return [
            Testimony(s.pull, s.url, "rejected", s.evidence.reason)
            if s.lesson == Outcome.REJECTED
            else Testimony(s.pull, s.url, "endorsed" if s.endorsed else str(s.lesson), "")
            for s in self.record.scores
        ]

    @property
    def headline(self) -> str:
        subject = (
            f'Model findings like "{self.like}"' if self.like else f"Findings of `{self.rule}`"
        )
        if not self.record.scores:
            return f"{subject} are not muted now, and {_PROTECTIONS['administrator']}."
        state = f"are withheld, except on one pull request in {RETRIAL_EVERY}"
        if self.kept_by:
            state = f"would be withheld, but {_PROTECTIONS[self.kept_by]}"
        lessons = Counter(each.lesson for each in self.evidence)
        return f"{subject} {state} ({', '.join(f'{n} {name}' for name, n in lessons.items())})."


def mutes_of(
    lessons: Sequence[Score], settings: Settings, overrides: Sequence[Override] = ()
) -> Iterator[Mute]:
    learned, used = Learned(lessons), set()
    rules = [(family, None, record) for family, record in learned.mutes().items()]
    kinds = [(score.family, score.message, record) for score, record in learned.model_mutes()]
    for rule, like, record in (*rules, *kinds):
        if override := next((each for each in overrides if each.covers(rule, like or "")), None):
            used.add(override)
            yield Mute(rule, like, record, "administrator", override)
        else:
            kept_by = [protection(score, settings) for score in record.scores]
            yield Mute(rule, like, record, kept_by[0] if all(kept_by) else None)
    for override in overrides:
        if override not in used:
            yield Mute(override.rule, override.like, Record(0, 0, ()), "administrator", override)
