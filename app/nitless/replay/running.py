"""Replaying changes, each kept in the store as soon as it is done."""

import hashlib
import json
import os
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from nitless import __version__
from nitless.agents.analyzer import Brief
from nitless.agents.client import Model
from nitless.agents.endpoint import Endpoint
from nitless.agents.failures import MisconfiguredError
from nitless.agents.reading import estimated_tokens
from nitless.agents.sources import Sources
from nitless.change.reading import read_change
from nitless.errors import InputError, NitlessError, ToolError
from nitless.outcomes.ledger import Ledger
from nitless.outcomes.score import Comment, Score
from nitless.replay.hindsight import Hindsight
from nitless.replay.history import Past, Timeline
from nitless.review import pipeline
from nitless.review.json_report import to_json
from nitless.review.settings import LoadedSettings
from nitless.store.score_tables import Review

_AT_ONCE = min(os.cpu_count() or 1, 4)


@dataclass(frozen=True)
class Replayed:
    past: Past
    scores: Sequence[Score] = ()
    tokens: int = 0
    # The findings, as `--format json` gives them, by fingerprint.
    findings: dict[str, Any] = field(default_factory=dict)
    # Why it was not replayed in full, and whether another try could change that.
    problem: str | None = None
    has_failed: bool = False


@dataclass(frozen=True)
class Replay:
    timeline: Timeline
    loaded: LoadedSettings
    ledger: Ledger
    endpoint: Endpoint | None = None

    def run(self, changes: Sequence[Past]) -> Iterator[Replayed]:
        pool = ThreadPoolExecutor(_AT_ONCE)
        try:
            yield from pool.map(self._attempt, changes)
        finally:
            pool.shutdown(cancel_futures=True)

    def estimated_tokens(self, past: Past) -> int:
        """For the model's first round, if that is still to be done."""
        if not self.endpoint or self._stored(past):
            return 0
        settings = self.loaded.settings
        try:
            change = read_change(self.timeline.revisions(past), settings)
        except InputError:
            return 0
        return estimated_tokens(self.endpoint, Sources(change, settings), settings)

    def _attempt(self, past: Past) -> Replayed:
        try:
            return self._replay(past)
        except MisconfiguredError as error:
            raise ToolError(f"The model {error}.") from error
        except NitlessError as error:
            return Replayed(past, problem=str(error), has_failed=not isinstance(error, InputError))

    def _replay(self, past: Past) -> Replayed:
        stored = self._stored(past)
        review, problem = (stored, None) if stored else self._review(past)
        findings = {each["fingerprint"]: each for each in json.loads(review.report)["findings"]}
        if review.judged_at == self.timeline.tip:
            scores = list(self.ledger.scores(subject=past.commit))
        else:
            comments = {
                self._comment(each, past, review.tokens // len(findings)): _other_paths(each)
                for each in findings.values()
            }
            scores = Hindsight(self.timeline, self.loaded, comments).scores() if comments else []
            review.judged_at = self.timeline.tip
            self.ledger.record(past.commit, scores, self.loaded.settings, review)
        return Replayed(past, scores, review.tokens, findings, problem, problem is not None)

    def _stored(self, past: Past) -> Review | None:
        review = self.ledger.latest_review(past.commit)
        return review if review and review.reviewer == self._reviewer else None

    def _review(self, past: Past) -> tuple[Review, str | None]:
        started = time.monotonic()
        model = Model.open(self.endpoint, str(self.timeline.repository.directory))
        consulting = pipeline.Consulting(model, Brief(past.title))
        report = pipeline.review(self.timeline.revisions(past), self.loaded, consulting=consulting)
        if report.model and report.model.is_misconfigured:
            raise MisconfiguredError(report.failures[-1].reason)
        review = Review(
            head=past.commit,
            created_at=past.time.timestamp(),
            seconds=time.monotonic() - started,
            tokens=model.usage.tokens if model else 0,
            report=to_json(report),
            # So that the next run tries an incomplete one again.
            reviewer=self._reviewer if report.complete else "",
        )
        return review, next((f"{each.what} {each.reason}" for each in report.failures), None)

    @cached_property
    def _reviewer(self) -> str:
        facts = __version__, self.loaded.settings.model_dump_json(), self._model
        return hashlib.sha256(ascii(facts).encode()).hexdigest()

    @property
    def _model(self) -> str:
        return self.endpoint.model if self.endpoint else ""

    def _comment(self, finding: dict[str, Any], past: Past, tokens: int) -> Comment:
        facts = {"commit": past.commit, "base": past.parent, "created_at": past.time}
        return Comment.model_validate(finding | facts | {"model": self._model, "tokens": tokens})


def _other_paths(finding: dict[str, Any]) -> list[str]:
    return [place["path"] for place in finding["related"] if place["path"] != finding["path"]]
