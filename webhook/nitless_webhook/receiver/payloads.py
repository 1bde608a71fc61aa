"""The few fields of a delivery that we use. githubkit's own models reject real ones."""

import re
from dataclasses import dataclass, field
from typing import Annotated

from pydantic import BaseModel, Field, ValidationError, ValidatorFunctionWrapHandler, WrapValidator

from nitless.github.events import Comment
from nitless.github.models import Commit, Sha

_Id = Annotated[int, Field(ge=1, lt=2**63)]
_Number = Annotated[int, Field(ge=1, lt=2**31)]
NAME = r"^[\w.-]{1,100}$"


class _Identified(BaseModel):
    id: _Id


class Named(_Identified):
    # GitHub's names are ASCII. With Unicode's `\w`, this pattern would compile to 20 MB.
    full_name: str = Field(pattern=r"^[A-Za-z0-9_-]{1,99}/[A-Za-z0-9_.-]{1,100}$")


class _Numbered(BaseModel):
    number: _Number


class _Pull(_Numbered):
    head: Commit | None = None


class _Issue(_Numbered):
    pull_request: dict[str, object] | None = None


class _Branch(BaseModel):
    repo: _Identified


class _Proposal(_Numbered):
    head: _Branch
    base: _Branch


class _Check(BaseModel):
    head_sha: Sha
    # Those from this repository's branch, also into another repository. None from a fork's.
    pull_requests: list[_Proposal] = []
    # For a run of ours, its pull request's number.
    external_id: str | None = None

    @property
    def numbers(self) -> set[int]:
        ours = re.fullmatch("[1-9][0-9]{0,8}", self.external_id or "")
        if ours:
            return {int(ours[0])}
        return {pull.number for pull in self.pull_requests if pull.base.repo == pull.head.repo}


class _Group(BaseModel):
    head_sha: Sha


def _or_none(value: object, validate: ValidatorFunctionWrapHandler) -> object:
    try:
        return validate(value)
    except ValidationError:
        return None


class Envelope(BaseModel):
    """What is noted of any delivery, even of one that we otherwise could not read."""

    action: object = ""
    installation: Annotated[_Identified | None, WrapValidator(_or_none)] = None
    repository: Annotated[_Identified | None, WrapValidator(_or_none)] = None
    pull_request: Annotated[_Numbered | None, WrapValidator(_or_none)] = None
    issue: Annotated[_Issue | None, WrapValidator(_or_none)] = None

    @property
    def about(self) -> dict[str, int | None]:
        pull = self.issue if self.issue and self.issue.pull_request else self.pull_request
        return {
            "installation_id": self.installation.id if self.installation else None,
            "repository_id": self.repository.id if self.repository else None,
            "number": pull.number if pull else None,
        }


class Payload(BaseModel):
    installation: _Identified | None = None
    repository: Named | None = None
    repositories: list[Named] | None = None
    repositories_added: list[Named] = []
    repositories_removed: list[_Identified] = []
    pull_request: _Pull | None = None
    before: Sha | None = None
    issue: _Issue | None = None
    comment: Comment | None = None
    changes: dict[str, object] | None = None
    merge_group: _Group | None = None
    check_run: _Check | None = None
    check_suite: _Check | None = None


@dataclass(frozen=True)
class Incoming:
    guid: str
    event: str
    action: str
    # None if we do nothing about this event and action.
    payload: Payload | None
    envelope: Envelope = field(default_factory=Envelope)
