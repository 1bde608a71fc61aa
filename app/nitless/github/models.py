"""The few fields of GitHub's answers that we use. githubkit's own models reject real payloads."""

from datetime import datetime
from typing import Annotated, TypeVar

from pydantic import AwareDatetime, BaseModel, Field, ValidationError

from nitless.errors import ToolError
from nitless.outcomes.judging import Ending

_Model = TypeVar("_Model", bound=BaseModel)
Sha = Annotated[str, Field(pattern=r"^[0-9a-f]{40}([0-9a-f]{24})?$")]


class User(BaseModel):
    login: str
    type: str = "User"


class Repo(BaseModel):
    id: int
    full_name: str
    clone_url: str
    default_branch: str


class Commit(BaseModel):
    sha: Sha


class Label(BaseModel):
    name: str


class Base(Commit):
    ref: str
    repo: Repo


class _Named(BaseModel):
    full_name: str
    # To any of its branches.
    pushed_at: AwareDatetime | None = None


class Head(Commit):
    # None once a fork is deleted.
    repo: _Named | None = None


class MergeBase(BaseModel):
    merge_base_commit: Commit


class ChangedFile(BaseModel):
    filename: str
    patch: str | None = None


class Writing(BaseModel):
    id: int
    # None for a deleted account.
    user: User | None = None
    body: str | None = None

    @property
    def author(self) -> str:
        return self.user.login.lower() if self.user else ""

    @property
    def is_from_bot(self) -> bool:
        return not self.user or self.user.type == "Bot" or self.author.endswith("[bot]")


class Pull(Writing):
    number: int
    state: str
    draft: bool = False
    labels: list[Label] = []
    title: str = ""
    html_url: str
    head: Head
    base: Base
    updated_at: datetime | None = None
    merged: bool = False
    merged_by: User | None = None

    @property
    def ending(self) -> Ending:
        if self.state == "open":
            return Ending.OPEN
        return Ending.MERGED if self.merged else Ending.CLOSED

    @property
    def is_from_fork(self) -> bool:
        return not self.head.repo or self.head.repo.full_name != self.base.repo.full_name


class File(BaseModel):
    # In base64. A large file has none.
    content: str


class Permission(BaseModel):
    permission: str


class Review(Writing):
    state: str


class Reactions(BaseModel):
    up: int = Field(0, alias="+1")
    down: int = Field(0, alias="-1")


class ReviewComment(Writing):
    html_url: str
    pull_request_url: Annotated[str, Field(pattern=r"/\d+$")]
    created_at: datetime
    diff_hunk: str = ""
    reactions: Reactions = Reactions.model_validate({})
    original_start_line: int | None = None
    path: str
    line: int | None = None
    original_line: int | None = None
    original_commit_id: Sha
    in_reply_to_id: int | None = None
    pull_request_review_id: int | None = None

    @property
    def pull(self) -> int:
        return int(self.pull_request_url.rpartition("/")[2])


def parse(model: type[_Model], data: object) -> _Model:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        field = ".".join(map(str, error.errors()[0]["loc"])) or "content"
        raise ToolError(f"GitHub's answer has no usable {field}; check GITHUB_API_URL.") from error
