"""Replaying changes, each kept in the store as soon as it is done."""

import hashlib
import json
import os
import threading
import time
from collections.abc import Generator, Mapping, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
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
from nitless.errors import InputError, ToolError, explained
from nitless.finding import Skipped
from nitless.github.shadow import unposted
from nitless.graders.registry import GRADERS
from nitless.outcomes.judging import Moment
from nitless.outcomes.ledger import Ledger
from nitless.outcomes.reviewed import Reviewed
from nitless.outcomes.score import Comment, Score
from nitless.replay.hindsight import Hindsight
from nitless.replay.history import Past, Timeline
from nitless.review import pipeline
from nitless.review.json_report import to_json
from nitless.review.keeping import reviewed
from nitless.review.settings import LoadedSettings
from nitless.store.score_tables import Review

_AT_ONCE = min(os.cpu_count() or 1, 4)


@dataclass(frozen=True)
class Replayed:
    past: Past
    scores: Sequence[Score] = ()
    tokens: int = 0
    # The findings, as `--format json` gives them, by path and fingerprint.
    findings: Mapping[tuple[str, str], Any] = field(default_factory=dict)
    # Why it was not replayed in full, and whether another try could change that.
    problem: str | None = None
    has_failed: bool = False

    @property
    def is_clean(self) -> bool:
        return not self.scores and not self.problem


@dataclass(frozen=True)
class Replay:
    timeline: Timeline
    loaded: LoadedSettings
    ledger: Ledger
    endpoint: Endpoint | None = None
    _stopping: threading.Event = field(default_factory=threading.Event)

    def run(self, changes: Sequence[Past]) -> Generator[Replayed, None, None]:
        """Closing it stops the changes that are under way, at their next step."""
        self._drop_scores_outside(changes)
        pool = ThreadPoolExecutor(_AT_ONCE)
        try:
            yield from pool.map(self._attempt, changes)
        finally:
            self._stopping.set()
            pool.shutdown(cancel_futures=True)

    def is_reviewed(self, past: Past) -> bool:
        return self._stored(past) is not None

    def estimated_tokens(self, past: Past) -> int:
        """For the model's first round."""
        if not self.endpoint:
            return 0
        settings = self.loaded.settings
        try:
            change = read_change(self.timeline.revisions(past), settings)
        except InputError:
            return 0
        return estimated_tokens(self.endpoint, Sources(change, settings), settings)

    def _drop_scores_outside(self, changes: Sequence[Past]) -> None:
        """Or `stats` would count a merge beside its commits, and history that was rewritten."""
        self.ledger.drop(self._titles.keys() - {past.commit for past in changes})

    def _go_on(self, _activity: str) -> None:
        if self._stopping.is_set():
            raise CancelledError

    def _attempt(self, past: Past) -> Replayed:
        try:
            return self._replay(past)
        except MisconfiguredError as error:
            raise ToolError(f"The model {error}.") from error
        except InputError as error:
            return Replayed(past, problem=str(error))
        except CancelledError:
            raise
        # One change that trips us up must not bar the way to all the later ones.
        except Exception as error:
            return Replayed(past, problem=str(explained(error)), has_failed=True)

    def _replay(self, past: Past) -> Replayed:
        stored = self._stored(past)
        review, failures = (stored, []) if stored else self._review(past)
        listed = json.loads(review.report)["findings"]
        findings = {(each["path"], each["fingerprint"]): each for each in listed}
        scores = list(self.ledger.scores(subject=past.commit))
        if findings and (review.judged_at != self._viewpoint or not scores):
            comments = {
                self._comment(each, past, review.tokens // len(findings)): _other_paths(each)
                for each in findings.values()
            }
            hindsight = Hindsight(self.timeline, self.loaded, comments, GRADERS, self._go_on)
            scores = hindsight.scores()
            failures += hindsight.failures
            review.judged_at = "" if hindsight.failures else self._viewpoint
            self._record(past, scores, review)
        elif stored and not self._titles.get(past.commit):
            self._record(past, scores, review)
        problem = next((f"{each.what} {each.reason}" for each in failures), None)
        return Replayed(past, scores, review.tokens, findings, problem, bool(failures))

    def _stored(self, past: Past) -> Review | None:
        review = self.ledger.latest_review(past.commit)
        return review if review and review.reviewer == self._reviewer else None

    def _review(self, past: Past) -> tuple[Review, list[Skipped]]:
        started = time.monotonic()
        model = Model.open(
            self.endpoint, str(self.timeline.repository.directory), self.loaded.settings
        )
        consulting = pipeline.Consulting(model, Brief(past.title))
        revisions = self.timeline.revisions(past)
        report = pipeline.review(revisions, self.loaded, self._go_on, consulting, GRADERS)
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
        self._record(past, [], review, reviewed(report))
        return review, list(report.failures)

    def _record(
        self, past: Past, scores: Sequence[Score], review: Review, found: Reviewed | None = None
    ) -> None:
        self.ledger.record(past.commit, scores, self.loaded.settings, review, found, past.title)

    @cached_property
    def _titles(self) -> dict[str, str]:
        """Of the changes that counted before this run."""
        return self.ledger.titles()

    @property
    def _viewpoint(self) -> str:
        """The same tip gives other evidence when merges are taken apart."""
        tip = self.timeline.tip
        return f"each {tip[:40]}" if self.timeline.each_commit else tip

    @cached_property
    def _reviewer(self) -> str:
        facts = __version__, self.loaded.settings.model_dump_json(), self._model
        return hashlib.sha256(ascii(facts).encode()).hexdigest()

    @property
    def _model(self) -> str:
        return self.endpoint.model if self.endpoint else ""

    def _comment(self, finding: dict[str, Any], past: Past, tokens: int) -> Comment:
        return unposted(finding, Moment(past.commit, past.time), past.parent, self._model, tokens)


def _other_paths(finding: dict[str, Any]) -> list[str]:
    return [place["path"] for place in finding["related"] if place["path"] != finding["path"]]
