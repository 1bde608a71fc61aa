"""Replying to a comment: once, and not without limit."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

from nitless.github import models
from nitless.github.client import UnconfirmedWriteError
from nitless.github.events import Comment
from nitless.github.markers import ReplyMarker
from nitless.github.pull_api import PullApi

# On one pull request. Answers cost tokens, and anyone can ask for them.
_MOST_FOR_AN_OUTSIDER = 3
_MOST_FOR_ALL_OUTSIDERS = 10
_MOST_FOR_A_COLLABORATOR = 50
_LAST = "That is the last answer that Nitless can give you on this pull request."


class Replier:
    def __init__(self, api: PullApi, comment: Comment, is_collaborator: bool) -> None:
        self._api, self._comment, self._is_outsider = api, comment, not is_collaborator

    @property
    def thread(self) -> list[models.ReviewComment]:
        """The thread that the comment is in, oldest first; empty in the conversation tab."""
        first = self._first_id
        return [c for c in self._line_comments if first and first in (c.id, c.in_reply_to_id)]

    def refusal(self) -> str | None:
        """Why there will be no reply."""
        if any(marker.to == self._comment.id for marker in self._replies):
            return "The comment has its answer already."
        return None if self._room() > 0 else "This person has had as many answers as are allowed."

    def reply(self, text: str) -> str:
        """Returns what happened, for the log."""
        with suppress(UnconfirmedWriteError):
            return self._try(text)
        return self.afresh()._try(text)

    def afresh(self) -> "Replier":
        """One that will read the comments again."""
        return Replier(self._api, self._comment, not self._is_outsider)

    def _try(self, text: str) -> str:
        if refusal := self.refusal():
            return refusal
        marker = ReplyMarker(
            to=self._comment.id, asker=self._comment.author, guest=self._is_outsider
        )
        body = "\n\n".join([text, *([_LAST] if self._room() == 1 else []), str(marker)])
        if self._first_id:
            self._api.post_reply(self._first_id, body)
        else:
            self._api.post_comment(body)
        return "The comment was answered."

    def _room(self) -> int:
        own = sum(marker.asker == self._comment.author for marker in self._replies)
        if not self._is_outsider:
            return _MOST_FOR_A_COLLABORATOR - own
        outsiders = sum(marker.guest for marker in self._replies)
        return min(_MOST_FOR_AN_OUTSIDER - own, _MOST_FOR_ALL_OUTSIDERS - outsiders)

    @property
    def _first_id(self) -> int | None:
        return (self._comment.in_reply_to_id or self._comment.id) if self._comment.path else None

    @cached_property
    def _line_comments(self) -> list[models.ReviewComment]:
        return self._api.review_comments()

    @cached_property
    def _replies(self) -> list[ReplyMarker]:
        comments: Sequence[models.Writing] = [*self._line_comments, *self._api.conversation()]
        ours = (each.body for each in comments if each.author in self._api.own_logins)
        return list(filter(None, map(ReplyMarker.read, ours)))
