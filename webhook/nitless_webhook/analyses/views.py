"""A user's job, as it is shown. Results are stored, so fields are only added."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from nitless.outcomes.reviewed import Coverage, KeptFinding
from nitless.store.analysis_tables import AnalysisKind
from nitless.store.app_tables import JobState


class _View(BaseModel):
    model_config = ConfigDict(frozen=True)


class Findings(Coverage):
    """What a review found. For code or a diff, `base` and `head` are empty."""

    head: str
    findings: list[KeptFinding] = Field(description="The most important first.")
    withheld: list[KeptFinding]
    files_checked: int = Field(description="How many an analyzer read.")
    can_ask: bool = Field(description="Whether the worker has a model, for questions.")
    can_run: bool = Field(description="Whether the playground may run this code and repair it.")


class Answer(_View):
    answer: str


class Candidate(_View):
    summary: str
    score: int
    points: dict[str, int]
    verdict: str
    applied: bool


class RepairStep(_View):
    title: str
    mood: str = Field(description="`plain`, `good` or `bad`.")
    detail: str
    candidates: list[Candidate]
    diff: str


class RepairTests(_View):
    code: str
    passed: list[str]
    failed: list[str]


class Repair(_View):
    """The end of the playground's debug loop."""

    status: Literal["clean", "fixed", "failed"]
    explanation: str
    complete: bool = Field(description="False if the model failed.")
    fixed_code: str | None
    unified_diff: str
    tests: RepairTests | None


class AnalysisSummary(_View):
    id: str
    kind: AnalysisKind
    title: str
    parent_id: str | None = Field(description="The job that a question or a repair follows.")
    status: JobState
    progress: str | None = Field(description="What it is doing, while it runs.")
    error: str | None = Field(description="Why it failed.")
    created_at: datetime
    ended_at: datetime | None
    expires_at: datetime

    @property
    def has_ended(self) -> bool:
        return self.status in (JobState.DONE, JobState.FAILED)


class AnalysisView(AnalysisSummary):
    result: Findings | Answer | Repair | None = Field(description="Null until it is `done`.")
    steps: list[RepairStep] = Field(description="Of a repair, so far.")


class Stored(_View):
    """A job's `result` column."""

    result: Findings | Answer | Repair | None = None
    steps: list[RepairStep] = []
    # For each finding, the code that the model is shown beside a question.
    contexts: list[str] = []


class Asked(_View):
    """A question's `request` column."""

    finding: int
    context: str
    # Who said what, from the finding to the question.
    thread: list[tuple[str, str]]
