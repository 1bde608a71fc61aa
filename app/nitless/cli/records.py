"""Finding a repository's scores for `stats` and `export`: in the store, or else on GitHub."""

import os
import tempfile
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from nitless.change.local import open_repository
from nitless.cli.options import Origin
from nitless.cli.output import showing_progress
from nitless.cli.score import accounts, signed_in
from nitless.cli.store import open_store, replay_scope
from nitless.config import Settings
from nitless.errors import InputError, NitlessError
from nitless.finding import Progress
from nitless.github.client import Client
from nitless.github.fetching import settings_in
from nitless.github.host import Host, PullRef
from nitless.github.mirror import Mirror
from nitless.github.operator import Operator
from nitless.github.pull_api import PullApi
from nitless.github.records import recent_scores, recorded_scores
from nitless.github.repo_api import RepoApi
from nitless.github.rescoring import score_pull
from nitless.outcomes.learning import Override
from nitless.outcomes.ledger import Ledger, shadow_of
from nitless.outcomes.score import Score
from nitless.store.score_tables import ProjectKind


@dataclass(frozen=True)
class Records:
    name: str
    # "store", "shadow", "replay" or "github".
    origin: str
    scores: Sequence[Score]
    # What its next review would learn from.
    lessons: Sequence[Score]
    settings: Settings
    # Those of all its reviews, if that is known.
    tokens: int | None = None
    # What kept any from being scored afresh.
    problems: Sequence[str] = ()
    # Whether any was scored without knowing who is a collaborator.
    is_standing_hidden: bool = False
    # Those that an administrator set in the dashboard.
    overrides: Sequence[Override] = ()


@dataclass(frozen=True)
class Query:
    address: str | None
    directory: Path | None
    origin: Origin | None
    app: str | None
    days: int | None

    def records(self, with_code: bool = False) -> Records:
        """GitHub keeps outcomes but no code, so `with_code` scores each pull request afresh."""
        if self.address and self.directory:
            raise InputError("Name the repository once: drop OWNER/NAME or --repo.")
        wants_store = self.origin != Origin.GITHUB
        if wants_store and not self.address and self.origin != Origin.SHADOW:
            scope = replay_scope(open_repository(self.directory or Path()))
            if ledger := Ledger.find(open_store(must_exist=True), scope=scope):
                return self._from_store(ledger)
        name = shadow_of(self._name()) if self.origin == Origin.SHADOW else self._name()
        if wants_store and (ledger := Ledger.find(open_store(must_exist=True), name=name)):
            return self._from_store(ledger)
        if self.origin in (Origin.STORE, Origin.SHADOW):
            raise InputError(
                f"The store has nothing of {name}; set the App's NITLESS_HOME or"
                " NITLESS_DATABASE_URL, or drop --from."
            )
        with Client(signed_in()) as client:
            return self._from_github(client, name, with_code)

    @property
    def _since(self) -> datetime | None:
        return datetime.now(UTC) - timedelta(days=self.days) if self.days else None

    def _name(self) -> str:
        host = Host.from_environment(os.environ)
        if self.address and "/" not in self.address:
            raise InputError(
                f"{self.address!r} has no owner; write OWNER/NAME or, for a replay, --repo DIR."
            )
        if self.address:
            return host.repository_at(self.address)
        repository = open_repository(self.directory or Path())
        try:
            return host.repository_at(repository.text("config", "remote.origin.url", ok=(0, 1)))
        except InputError as error:
            raise InputError(
                f"This clone has no origin on {host.server_url}; name OWNER/NAME, or run"
                " `nitless replay`."
            ) from error

    def _from_store(self, ledger: Ledger) -> Records:
        since = self._since.timestamp() if self._since else 0
        is_real = ledger.project.kind == ProjectKind.APP
        return Records(
            ledger.project.name,
            "store" if is_real else ledger.project.kind,
            list(ledger.scores(since)),
            ledger.lessons() if is_real else [],
            ledger.settings,
            ledger.tokens(since),
            overrides=ledger.overrides(),
        )

    def _from_github(self, client: Client, name: str, with_code: bool) -> Records:
        api, since = RepoApi(client, name, accounts(self.app)), self._since
        repo, comments = api.repo(), []
        with (
            showing_progress() as progress,
            tempfile.TemporaryDirectory(prefix="nitless-") as scratch,
        ):
            for comment in api.latest_line_comments(since):
                comments.append(comment)
                progress(f"Read {len(comments):,} comments")
            # Read as a review reads them, whatever the period.
            lessons = recent_scores(api)
            scores = self._recent(recorded_scores(comments, api))
            if not (scores or lessons):
                return Records(repo.full_name, "github", [], [], Settings())
            mirror = Mirror(Path(scratch), repo, client.host)
            settings = settings_in(mirror, api, repo, Operator()).settings
            noted = Records(repo.full_name, "github", scores, lessons, settings)
            if not with_code:
                return noted
            operator = Operator(open_mirror=lambda *_: nullcontext(mirror))
            return self._rescored(client, name, noted, operator, progress)

    def _rescored(
        self, client: Client, name: str, noted: Records, operator: Operator, progress: Progress
    ) -> Records:
        """A pull request that cannot be scored keeps the outcomes that were noted."""
        numbers = sorted({score.pull for score in noted.scores if score.pull})
        owner, short_name = name.split("/")
        scores: list[Score] = []
        problems, is_hidden = [], False
        for done, number in enumerate(numbers):
            progress(f"Scoring pull request {done + 1:,} of {len(numbers):,}")
            api = PullApi(client, PullRef(owner, short_name, number), accounts(self.app))
            try:
                scored = score_pull(api, api.pull(), operator)
            except NitlessError as error:
                scores += [score for score in noted.scores if score.pull == number]
                problems.append(f"#{number} is without its code: {error}")
            else:
                scores += scored.scores
                is_hidden |= api.is_standing_hidden
                problems += [
                    f"#{number} was not fully checked: {failure.what} {failure.reason}"
                    for failure in scored.failures
                ]
        return replace(
            noted, scores=self._recent(scores), problems=problems, is_standing_hidden=is_hidden
        )

    def _recent(self, scores: Iterable[Score]) -> list[Score]:
        since = self._since
        recent = (score for score in scores if not since or score.created_at >= since)
        return sorted(recent, key=lambda score: (score.created_at, score.id))
