"""What people and bots have said on a pull request. `user` is always a login."""

from dataclasses import dataclass, field

REACTIONS = ("+1", "-1", "laugh", "confused", "heart", "hooray", "rocket", "eyes")


@dataclass
class Reaction:
    id: int
    user: str
    content: str
    created_at: int


@dataclass
class Review:
    id: int
    user: str
    body: str
    state: str
    commit_id: str
    submitted_at: int | None

    def visible_to(self, login: str | None) -> bool:
        return self.state != "PENDING" or self.user == login


@dataclass(frozen=True)
class Anchor:
    """Where a comment was first placed. A comment on a whole file has no line."""

    path: str
    commit_id: str
    line: int | None = None
    side: str = "RIGHT"
    start_line: int | None = None
    start_side: str | None = None
    position: int = 1
    diff_hunk: str = ""


@dataclass(kw_only=True)
class Comment:
    id: int
    user: str
    body: str
    created_at: int
    updated_at: int
    reactions: list[Reaction] = field(default_factory=list)


@dataclass(kw_only=True)
class IssueComment(Comment):
    pass


@dataclass(kw_only=True)
class ReviewComment(Comment):
    """`line`, `start_line`, `position` and `commit_id` are as of the pull request's head."""

    review: Review = field(repr=False)
    anchor: Anchor
    commit_id: str
    line: int | None = None
    start_line: int | None = None
    position: int | None = None
    outdated: bool = False
    minimized: bool = False
    in_reply_to_id: int | None = None
    # Kept on the first comment of a thread.
    resolved_by: str | None = None

    @property
    def path(self) -> str:
        return self.anchor.path

    @property
    def side(self) -> str:
        return self.anchor.side

    @property
    def original_line(self) -> int | None:
        return self.anchor.line

    @property
    def original_commit_id(self) -> str:
        return self.anchor.commit_id

    @property
    def thread_id(self) -> int:
        return self.in_reply_to_id or self.id
