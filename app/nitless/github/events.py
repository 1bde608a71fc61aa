"""The few fields of an event that we use. All else is read afresh, as events can be late."""

from collections.abc import Mapping

from pydantic import AwareDatetime, BaseModel, Field, ValidationError

from nitless.errors import InputError
from nitless.github.host import PullRef
from nitless.github.models import Writing

PULL_EVENTS = ("pull_request", "pull_request_target")
COMMENT_EVENTS = ("issue_comment", "pull_request_review_comment")


class _Repository(BaseModel):
    full_name: str = Field(pattern=r"^[\w-]+/[\w.-]+$")


class _Numbered(BaseModel):
    number: int = Field(ge=1)


class _Issue(_Numbered):
    pull_request: dict[str, object] | None = None


class Comment(Writing):
    # For a line comment, the first of its thread.
    in_reply_to_id: int | None = None
    path: str | None = None
    created_at: AwareDatetime | None = None


class Event(BaseModel):
    action: str = ""
    repository: _Repository
    pull_request: _Numbered | None = None
    issue: _Issue | None = None
    comment: Comment | None = None

    @property
    def pull(self) -> PullRef | None:
        """None for a comment on a plain issue."""
        subject = self.issue if self.issue and self.issue.pull_request else self.pull_request
        owner, repo = self.repository.full_name.split("/")
        return PullRef(owner, repo, subject.number) if subject else None


def parse_event(name: str, payload: Mapping[str, object]) -> Event:
    problem = InputError(f"The {name} event names no pull request; pass GitHub's own event.")
    try:
        event = Event.model_validate(payload)
    except ValidationError as error:
        raise problem from error
    if not (event.pull_request or event.issue):
        raise problem
    return event
