"""Check runs, and the events of their "Re-run" buttons."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from .events import Event
from .payloads.checks import check_run_json, check_suite_json
from .payloads.common import repository_json, user_json

if TYPE_CHECKING:
    from .app import App
    from .repository import Repository


@dataclass(eq=False)
class CheckSuite:
    """All of one App's runs on one commit."""

    id: int
    repo: Repository
    app: App
    head_sha: str
    created_at: int
    runs: list[CheckRun] = field(default_factory=list, repr=False)

    def latest(self) -> list[CheckRun]:
        return list({run.name: run for run in self.runs}.values())

    def rerequested(self, sender: str = "maya") -> Event:
        return _rerequested("check_suite", check_suite_json(self), self.repo, sender)


@dataclass(eq=False)
class CheckRun:
    id: int
    suite: CheckSuite = field(repr=False)
    started_at: str
    name: str = ""
    status: str = "queued"
    conclusion: str | None = None
    completed_at: str | None = None
    external_id: str = ""
    details_url: str | None = None
    title: str | None = None
    summary: str | None = None
    text: str | None = None
    annotations: list[dict] = field(default_factory=list)
    actions: list[dict] = field(default_factory=list)
    # The status and conclusion after each write.
    history: list[tuple[str, str | None]] = field(default_factory=list)

    @property
    def head_sha(self) -> str:
        return self.suite.head_sha

    def rerequested(self, sender: str = "maya") -> Event:
        """The run itself stays as it is: starting again is up to the App."""
        described = {**check_run_json(self), "check_suite": check_suite_json(self.suite)}
        return _rerequested("check_run", described, self.suite.repo, sender)


def _rerequested(name: str, subject: dict, repo: Repository, sender: str) -> Event:
    context = {"repository": repository_json(repo), "sender": user_json(repo.site, sender)}
    return Event(name, {"action": "rerequested", name: subject, **context})
