"""Obeying a command, as far as its author's standing allows."""

import re
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from nitless.agents import explanation
from nitless.agents.failures import BudgetError, ModelError
from nitless.agents.sources import Sources
from nitless.change.reading import read_change
from nitless.errors import InputError, ToolError
from nitless.github import bodies, models
from nitless.github.client import UnconfirmedWriteError
from nitless.github.commands import Command, Verb
from nitless.github.events import Comment
from nitless.github.fetching import fetch, settings_in
from nitless.github.history import Summary, read_summary, where_now
from nitless.github.markers import SummaryMarker, ThreadMarker, without_marker
from nitless.github.metering import metered
from nitless.github.operator import Operator
from nitless.github.pull_api import PullApi
from nitless.github.replying import Replier
from nitless.review.escaping import prose

_FOR_COLLABORATORS = (Verb.REVIEW, Verb.PAUSE, Verb.RESUME)
_ID = re.compile(r"(?:id\W+)?`?([0-9a-f]{16})\b", re.IGNORECASE)
_WHICH_FINDING = (
    "Write that in the thread of a Nitless finding. For one that stands in the summary, comment"
    " `/nitless ignore ID REASON`."
)
_NO_MODEL = "No model is set up to answer questions here."
_HIDDEN_FILE = "The model may not read this file."


class Result(NamedTuple):
    note: str
    calls_for_review: bool = False


class Conversation:
    def __init__(
        self, api: PullApi, pull: models.Pull, comment: Comment, operator: Operator
    ) -> None:
        self._api, self._pull, self._comment, self._operator = api, pull, comment, operator
        self._is_collaborator = api.is_collaborator(comment.author)
        self._replier = Replier(api, comment, self._is_collaborator)

    def obey(self, command: Command) -> Result:
        verb = command.verb
        if not (verb == Verb.REVIEW and self._is_collaborator) and self._is_in_shadow():
            return Result("In shadow mode, only a collaborator's `/nitless review` is obeyed.")
        if verb in _FOR_COLLABORATORS and not self._is_collaborator:
            return self._reply(f"Only someone with write access can use `/nitless {verb}`.")
        if verb == Verb.REVIEW:
            return Result("The pull request is closed.", calls_for_review=True)
        if verb in (Verb.PAUSE, Verb.RESUME):
            with suppress(UnconfirmedWriteError):
                return self._set_paused(verb == Verb.PAUSE)
            return self._set_paused(verb == Verb.PAUSE)
        if verb == Verb.HELP:
            return self._reply(bodies.HELP)
        if meant := command.misspelt_verb:
            return self._reply(f"Did you mean `/nitless {meant}`?")
        if verb == Verb.IGNORE and not self._finding and (named := _ID.match(command.text)):
            return self._clear(named[1].lower())
        if verb == Verb.IGNORE and not self._finding:
            return self._reply(_WHICH_FINDING)
        if not self._finding:
            return self._reply(f"Write that in the thread of a Nitless finding.\n\n{bodies.HELP}")
        if verb == Verb.IGNORE:
            return self._dismiss(*self._finding, command.text)
        return self._answer(*self._finding, command)

    @cached_property
    def _finding(self) -> tuple[models.ReviewComment, ThreadMarker] | None:
        """The first comment of the thread, if it is one of ours."""
        for first in self._replier.thread[:1]:
            if first.author in self._api.own_logins and (marker := ThreadMarker.read(first.body)):
                return first, marker
        return None

    def _is_in_shadow(self) -> bool:
        """Where we have spoken before, people may still answer."""
        if self._finding or read_summary(self._api):
            return False
        # Anyone can cause this, so the App must not fetch the repository afresh each time.
        with suppress(InputError), self._operator.open_mirror(self._api, self._pull) as mirror:
            loaded = settings_in(mirror, self._api, self._pull.base.repo, self._operator)
            return loaded.settings.mode == "shadow"
        return False

    def _reply(self, text: str) -> Result:
        return Result(self._replier.reply(text))

    def _set_paused(self, paused: bool) -> Result:
        summary = read_summary(self._api)
        marker = summary.marker if summary else SummaryMarker(head=self._pull.head.sha)
        if marker.paused != paused:
            text = without_marker(summary.comment.body or "") if summary else ""
            body = bodies.summary_body(text, marker.model_copy(update={"paused": paused}))
            if not (summary and self._api.edit_comment(summary.comment.id, body)):
                self._api.post_comment(body)
        return Result(f"Reviews are {'paused' if paused else 'resumed'}.", not paused)

    def _clear(self, fingerprint: str) -> Result:
        """A finding that stands in the summary, with no thread."""
        if not self._is_collaborator:
            return self._reply("Only someone with write access can dismiss a finding by its ID.")
        summary = read_summary(self._api)
        if not summary or all(each.fingerprint != fingerprint for each in summary.marker.listed):
            return self._reply("The summary lists no finding with that ID.")
        listed = tuple(
            each._replace(dismissed=True) if each.fingerprint == fingerprint else each
            for each in summary.marker.listed
        )
        if listed != summary.marker.listed:
            marker = summary.marker.model_copy(update={"listed": listed})
            body = bodies.summary_body(without_marker(summary.comment.body or ""), marker)
            self._api.edit_comment(summary.comment.id, body)
        return self._dismissed(summary)

    def _dismissed(self, summary: Summary | None) -> Result:
        """The summary needs renewing, unless the review of a newer push is about to do that."""
        is_current = summary and summary.marker.head == self._pull.head.sha
        return Result(
            "The finding is dismissed.", bool(summary and is_current and not summary.marker.paused)
        )

    def _dismiss(self, first: models.ReviewComment, marker: ThreadMarker, reason: str) -> Result:
        login = self._comment.author
        if not self._is_collaborator and login != self._pull.author:
            return self._reply("Only the author, or someone with write access, can dismiss this.")
        standing = "collaborator" if self._is_collaborator else "author"
        if marker.fixed:
            return Result("The finding is fixed already.")
        if marker.dismissed not in (standing, "collaborator"):
            dismissed = marker.model_copy(update={"dismissed": standing})
            body = bodies.dismissed_body(first.body or "", dismissed, login, reason)
            self._api.edit_review_comment(first.id, body)
        return self._dismissed(read_summary(self._api) if self._is_collaborator else None)

    def _answer(
        self, first: models.ReviewComment, marker: ThreadMarker, command: Command
    ) -> Result:
        if refusal := self._replier.refusal():
            return Result(refusal)
        if not self._operator.endpoint:
            return self._explain_rule(marker, command, _NO_MODEL)
        with self._operator.open_mirror(self._api, self._pull) as mirror:
            revisions, loaded = fetch(self._api, mirror, self._pull, self._operator)
            sources = Sources(read_change(revisions, loaded.settings), loaded.settings)
            path, line = where_now(first, mirror, revisions.head)
        if sources.why_hidden(path):
            return self._explain_rule(marker, command, _HIDDEN_FILE)
        turns = self._turns(command)
        # Another delivery, or a burst of questions, may be answered while the model writes.
        self._replier = self._replier.afresh()
        is_capped = self._operator.endpoint.tokens_per_pull is not None
        summary = read_summary(self._api) if is_capped else None
        asker, spent = self._comment.author, summary.marker.memory.tokens if summary else 0
        meter = metered(self._api, self._pull, self._operator, loaded.settings, asker, spent)
        with meter as (model, limit):
            try:
                text = explanation.answer(model, sources, path, line, turns) if model else None
            except ModelError as error:
                # A cap that does its work is no failure.
                if not (limit and isinstance(error, BudgetError)):
                    self._reply(f"There is no answer, as the model {prose(str(error))}.")
                    raise ToolError(f"The model {error}.") from error
                text = None
        if text is None:
            apology = f"The model cannot answer, as {limit}." if limit else _NO_MODEL
            return self._explain_rule(marker, command, apology)
        return self._reply(bodies.answer_body(text))

    def _explain_rule(self, marker: ThreadMarker, command: Command, apology: str) -> Result:
        return self._reply(bodies.rule_explanation(marker.family, apology, bool(command.text)))

    def _turns(self, command: Command) -> list[tuple[str, str]]:
        """Who said what. Other people are not heard, so that they cannot steer the answer."""
        heard = {self._pull.author: "the author", self._comment.author: "the asker"}
        heard |= dict.fromkeys(self._api.own_logins, "you")
        turns = [
            (heard[each.author], bodies.readable(each.body or ""))
            for each in self._replier.thread
            if each.author in heard and each.id < self._comment.id
        ]
        return [*turns, ("the asker", command.text or "Explain this finding in more depth.")]
