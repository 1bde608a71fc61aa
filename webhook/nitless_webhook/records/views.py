"""The API's replies, which are also the pages' values. Fields are only added."""

from datetime import date, datetime
from enum import StrEnum
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, JsonValue

from nitless.outcomes.reviewed import Coverage, KeptFinding
from nitless.outcomes.score import Outcome, Score
from nitless.outcomes.statistics import Rate
from nitless.store.score_tables import ProjectKind


def web_link(url: str) -> str:
    """A loaded replay can hold any address, and only these are safe to follow."""
    return url if url.startswith(("https://", "http://")) else ""


_Link = Annotated[str, AfterValidator(web_link), Field(description="On GitHub; may be empty.")]
_Subject = Annotated[str, Field(description="A pull request's number or, in a replay, a commit.")]


class _View(BaseModel):
    model_config = ConfigDict(frozen=True)


class RepositoryView(_View):
    id: int
    name: str
    kind: ProjectKind
    url: _Link
    twin_id: int | None = Field(description="Its shadow-mode results or, from those, itself.")
    reviewed_at: datetime | None = Field(description="Of its latest review.")


class SettingView(_View):
    name: str
    value: JsonValue
    description: str
    source: Literal["default", "set", "locked"] = Field(description="`locked` is by the operator.")


class RepositoryDetail(RepositoryView):
    settings: list[SettingView] = Field(description="As of its latest review.")
    settings_origin: str | None = Field(description="The files that set them.")


class Figures(_View):
    """Of the comments made in the period. A `rate` is null while there are too few."""

    comments: int
    outcomes: dict[str, int] = Field(description="How many comments had each outcome.")
    endorsed: int
    addressed: Rate
    applied: Rate
    rejected: Rate
    commented_lines_changed: Rate
    background: Rate


class RuleView(Figures):
    rule: str


class Bucket(_View):
    start: date
    outcomes: dict[str, int]


class Statistics(Figures):
    """Real, shadow and replay figures are never summed, so these are all of one `kind`."""

    kind: ProjectKind
    median_seconds_to_fix: float | None
    pulls: int = Field(description="Those last reviewed in the period; in a replay, commits.")
    silent_pulls: int = Field(description="Those of them that got no comment.")
    comments_per_pull: float | None
    reviews: int
    median_review_seconds: float | None
    tokens: int
    tokens_per_addressed: int | None
    bucket: Literal["day", "week", "month", "year"]
    over_time: list[Bucket] = Field(description="By when the comment was made; oldest first.")


class Lesson(_View):
    pull: int | None
    url: _Link
    lesson: str
    reason: str


class MuteView(_View):
    id: str
    rule: str
    like: str | None = Field(description="For the model's findings, a message that they resemble.")
    headline: str = Field(description="A sentence in which backticks mark code.")
    against: float
    in_favour: float
    kept_by: Literal["administrator", "security", "learn", "enable", "fail_on"] | None = Field(
        description="What keeps the rule on in spite of the mute."
    )
    overridden_by: str | None = Field(description="The administrator who switched the rule on.")
    evidence: list[Lesson]


class PullView(_View):
    repository_id: int
    repository: str
    pull: _Subject
    title: str
    url: _Link
    reviewed_at: datetime | None
    comments: int
    outcomes: dict[str, int] = Field(description="Only those that some comment had.")


class OutcomeView(Score):
    """A comment, what became of it, and the evidence."""

    repository_id: int
    url: _Link = ""


class FindingView(KeptFinding):
    id: int | None = Field(description="Null for a comment whose review is not in the store.")
    repository_id: int
    review_id: int | None
    pull: _Subject
    created_at: datetime
    outcome: Outcome | None = Field(description="Null unless it became a comment.")
    comment: OutcomeView | None


class ReviewView(Coverage):
    id: int
    repository_id: int
    repository: str
    pull: _Subject
    title: str
    url: _Link
    head: str
    created_at: datetime
    seconds: float
    tokens: int
    shown: int = Field(description="How many findings it showed.")
    withheld: int = Field(description="How many it withheld.")


class ReviewDetail(ReviewView):
    findings: list[FindingView] = Field(description="The first 200; /api/findings has them all.")


class JobStatus(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    # It was to review, and its note says why it did not.
    SKIPPED = "skipped"
    # Set aside until it is retried.
    FAILED = "failed"


class JobView(_View):
    id: int
    delivery: str
    repository_id: int | None
    repository: str | None
    pull: int | None
    kind: str
    status: JobStatus
    attempts: int
    note: str = Field(description="What came of it, why it failed, or what it waits for.")
    created_at: datetime
    due_at: datetime | None
    ended_at: datetime | None
    seconds: float | None


class DeliveryView(_View):
    guid: str
    event: str
    action: str
    received_at: datetime
    repository_id: int | None
    repository: str | None
    pull: int | None
    note: str = Field(description="What became of it.")
    jobs: list[JobView]


class QueueView(_View):
    counts: dict[str, int] = Field(description="How many jobs have each status.")
    waiting_seconds: float = Field(description="For how long the oldest job has been due.")
    missing_deliveries: int = Field(description="Those that GitHub lists and that never arrived.")
