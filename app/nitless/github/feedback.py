"""What people said of our comments, in reactions and replies, and whether they may say it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from pydantic import BaseModel, Field

from nitless.change.secrets import masked
from nitless.github import models
from nitless.github.commands import Verb, parse_command
from nitless.github.history import Thread
from nitless.github.pull_api import PullApi
from nitless.outcomes.judging import Feedback, Rejection
from nitless.outcomes.score import Outcome

_UP, _DOWN = "THUMBS_UP", "THUMBS_DOWN"
_REST_NAMES = {_UP: "+1", _DOWN: "-1"}
_MOST_REACTORS = 2000
# Each takes a request. With more people than the first number, one list may save some.
_FEW_PEOPLE, _MOST_PEOPLE = 2, 30
_LONGEST_REASON = 300
_REACTIONS = """
reactionGroups { content reactors(first: 100) { totalCount nodes { ... on User { login } } } }
"""


class _Reactors(BaseModel):
    total: int = Field(alias="totalCount")
    nodes: list[dict[str, str] | None]


class _Group(BaseModel):
    content: str
    reactors: _Reactors


class _Reacted(BaseModel):
    groups: list[_Group] | None = Field(alias="reactionGroups")


class _Standing(NamedTuple):
    trusted: set[str]
    # Their word counts as far as the thread's marker says that a collaborator's did.
    unknown: set[str]


def read_feedback(api: PullApi, pull: models.Pull, threads: Sequence[Thread]) -> list[Feedback]:
    """In the order of `threads`."""
    thumbs = _thumbs(api, threads)
    standing = _standing(api, _speakers(pull, threads, list(thumbs.values())))
    return [
        Feedback(
            _rejection(thread, thumbs[thread.comment.id, _DOWN], pull.author, standing),
            endorsed=_is_endorsed(thread, thumbs[thread.comment.id, _UP], standing),
        )
        for thread in threads
    ]


def _speakers(pull: models.Pull, threads: Sequence[Thread], thumbs: list[list[str]]) -> list[str]:
    """Not everyone may be looked up, so whoever is least lost in a crowd comes first."""
    people = [login for thread in threads for login, _ in dismissals(thread)]
    people += [login for logins in thumbs for login in logins]
    groups = [set(logins) for logins in thumbs]
    groups += [{reply.author for reply in thread.replies} for thread in threads]
    company = {login: len(each) for each in sorted(groups, key=len, reverse=True) for login in each}
    company |= {pull.author: 0, pull.merged_by.login.lower() if pull.merged_by else "": 0}
    return sorted(dict.fromkeys(people), key=company.__getitem__)


def _is_endorsed(thread: Thread, thumbs_up: Sequence[str], standing: _Standing) -> bool:
    believed = standing.trusted | standing.unknown if thread.marker.endorsed else standing.trusted
    return not believed.isdisjoint(thumbs_up)


def _rejection(
    thread: Thread, thumbs_down: Sequence[str], author: str, standing: _Standing
) -> Rejection | None:
    """A collaborator's comes before the author's."""
    stated = [(login, "It was dismissed.", reason) for login, reason in dismissals(thread)]
    stated += [(login, "It got a thumbs-down.", _reply_of(login, thread)) for login in thumbs_down]
    rejections = [
        Rejection(login, login in standing.trusted, how, masked(reason)[:_LONGEST_REASON])
        for login, how, reason in stated
        if login in standing.trusted or login == author
    ]
    unverified = [how for login, how, _ in stated if login in standing.unknown]
    if unverified and thread.marker.lesson == Outcome.REJECTED:
        # The marker does not say whose it was.
        rejections.append(Rejection("", True, unverified[0], thread.marker.reason or ""))
    if thread.marker.dismissed:
        # The reply may be deleted since.
        by_collaborator = thread.marker.dismissed == "collaborator"
        rejections.append(Rejection("", by_collaborator, "It was dismissed."))
    return max(rejections, key=lambda each: each.is_collaborator, default=None)


def dismissals(thread: Thread) -> Iterator[tuple[str, str]]:
    """Who replied `/nitless ignore`, and why."""
    for reply in thread.replies:
        command = None if reply.is_from_bot else parse_command(reply.body or "")
        if command and command.verb == Verb.IGNORE:
            yield reply.author, command.text


def _reply_of(login: str, thread: Thread) -> str:
    said = (reply.body or "" for reply in thread.replies if reply.author == login)
    return next((body.strip() for body in said if not parse_command(body)), "")


def _thumbs(api: PullApi, threads: Sequence[Thread]) -> dict[tuple[int, str], list[str]]:
    """Who gave which to each comment."""
    reacted = {t.comment.id for t in threads if t.comment.reactions.up or t.comment.reactions.down}
    thumbs = defaultdict(list)
    for id_, comment in api.first_comments(_REACTIONS) if reacted else ():
        for group in models.parse(_Reacted, comment).groups or () if id_ in reacted else ():
            if group.content not in _REST_NAMES:
                continue
            logins = [node["login"].lower() for node in group.reactors.nodes if node]
            if group.reactors.total > len(group.reactors.nodes):
                everyone = api.reactors(id_, _REST_NAMES[group.content])
                logins = list(filter(None, islice(everyone, _MOST_REACTORS)))
            thumbs[id_, group.content] = logins
    return thumbs


def _standing(api: PullApi, people: Sequence[str]) -> _Standing:
    trusted = api.listed_collaborators() if len(people) > _FEW_PEOPLE else set()
    unlisted = [login for login in people if login not in trusted]
    trusted |= set(filter(api.is_collaborator, unlisted[:_MOST_PEOPLE]))
    return _Standing(trusted, set(people) - trusted if api.is_standing_hidden else set())
