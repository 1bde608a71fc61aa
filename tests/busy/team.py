"""People at work in a repository, which has either the Action or the App."""

from dataclasses import dataclass

import pytest

from tests.app.service import Service, propose
from tests.github.fixtures import BOT, push, say
from tests.standin import CONTENTS_WRITE, WRITE

GREEN, RED, NEUTRAL, SKIPPED = "success", "failure", "neutral", "skipped"
only_the_app = pytest.mark.parametrize("team", ["app"], indirect=True)
only_the_action = pytest.mark.parametrize("team", ["action"], indirect=True)


@dataclass
class Check:
    state: str
    # What a person reads on opening it.
    text: str

    @property
    def passes(self):
        """As a required check."""
        return self.state in (GREEN, NEUTRAL, SKIPPED)


class Team:
    """Each thing that people do returns the check as it then stands."""

    def __init__(self, hub, repo):
        self.hub, self.repo = hub, repo

    def configure(self, settings):
        self.repo.commit("main", {".nitless.toml": settings})

    def open(self, files=None, labels=(), **details):
        pull = propose(self.repo, files, **details)
        pull.labels += labels
        return pull, self.announce(pull, "opened")

    def push(self, pull, files, parent=None):
        push(pull, files, parent)
        return self.announce(pull)

    def announce(self, pull, action="synchronize"):
        return self.send("pull_request", pull.event(action))

    def say(self, pull, login, body, thread=None):
        self.send(*pull.comment_event(say(pull, login, body, thread)))

    def threads(self, pull):
        return [c for c in pull.review_comments if c.user == self.login and not c.in_reply_to_id]

    def places(self, pull):
        return sorted((thread.path, thread.original_line) for thread in self.threads(pull))

    def replies(self, pull):
        return [c.body for c in self._written(pull) if "<!-- nitless:v1 reply " in c.body]

    def summary(self, pull):
        ours = [c.body for c in pull.issue_comments if c.user == self.login]
        [summary] = [body for body in ours if body not in self.replies(pull)]
        return summary

    def said(self, pull):
        return [each.body for each in (*pull.reviews, *self._written(pull)) if self._is_ours(each)]

    def _written(self, pull):
        comments = sorted([*pull.review_comments, *pull.issue_comments], key=lambda each: each.id)
        return list(filter(self._is_ours, comments))

    def _is_ours(self, writing):
        return writing.user == self.login


class ActionTeam(Team):
    login, is_app = BOT, False

    def __init__(self, hub, repo, step):
        super().__init__(hub, repo)
        self._step, self._access, self._variables = step, WRITE, {}

    def operate(self, **variables):
        self._variables |= variables

    def allow_writing_contents(self):
        self._access = CONTENTS_WRITE

    def send(self, event, payload):
        token = self.hub.token(BOT, self._access, only=payload["repository"]["full_name"])
        self.outcome = run = self._step.handle(
            event, payload, GITHUB_TOKEN=token, **self._variables
        )
        state = {"true": GREEN, "false": NEUTRAL, None: SKIPPED}[run.outputs.get("complete")]
        text = "\n".join([run.summary, *(each["message"] for each in run.annotations)])
        return Check(RED if run.code else state, text)

    def rerun(self, pull):
        return self.announce(pull)

    # A comment's run is not the required check, so someone has to run that again.
    after_command = rerun


class AppTeam(Team):
    is_app = True

    def __init__(self, hub, repo, service):
        super().__init__(hub, repo)
        self.service, self.login, self._variables = service, service.app.login, {}
        self.installation = service.app.installation_for(repo)

    def operate(self, **variables):
        self._variables |= variables
        old = self.service
        self.service = Service(old.app, old.database, old.mirror_root, **self._variables)

    def allow_writing_contents(self):
        self.installation.permissions["contents"] = "write"
        self.forget_refusals()

    def forget_refusals(self):
        """As a worker does after five minutes."""
        self.service.runner.tokens.forget(self.installation.id, self.repo.id)

    def send(self, event, payload):
        self.service.send(event, payload)
        self.service.work()
        assert [job.note for job in self.service.jobs if job.state == "queued"] == []
        subject = payload.get("merge_group") or payload.get("check_run") or {}
        head = subject.get("head_sha") or payload.get("pull_request", {}).get("head", {}).get("sha")
        return self.check_on(head) if head else None

    def check_on(self, head):
        runs = self.repo.check_runs(head)
        return runs and Check(
            runs[-1].conclusion, f"{runs[-1].title}\n{runs[-1].summary}".replace("\\", "")
        )

    def rerun(self, pull):
        return self.send(*self.repo.check_runs(pull.head_sha)[-1].rerequested())

    def after_command(self, pull):
        return self.check_on(pull.head_sha)
