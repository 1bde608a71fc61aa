"""Playing scripted histories on the stand-in.

A review takes about a second, so a table of histories shares one pull request. Each has its own
folder and its own spelling of every name, so that none is taken for another's moved code.
"""

import re
from dataclasses import dataclass, field
from functools import cache

from nitless.github.host import PullRef
from nitless.github.markers import ThreadMarker
from nitless.github.operator import Operator
from nitless.github.pull_api import PullApi
from nitless.github.rescoring import score_pull
from tests.github.fixtures import threads

SETTINGS = {".nitless.toml": 'max_comments = 25\nmin_severity = "low"\n'}
FILE = "shop.py"
# The "Commit suggestion" button. Those of one round go in one batch.
APPLY = object()

PAID = 'def is_paid(status):\n    return status is "paid"\n'
SUGGESTED = PAID.replace(" is ", " == ")
REWRITTEN = PAID.replace('is "paid"', 'in {"paid", "settled"}')
STILL_FAULTY = PAID.replace('"paid"', '"settled"')
# Its finding has no suggestion.
TOTAL = "def total(prices):\n    return sum(prices) + shipping\n"
# Its suggestion deletes the first line.
UNUSED = "import os as system\n\nRATE = 20\n"
HEADER = '"""The prices."""\n\nLIMIT = 1\n\n\n'
# Enough for git to see a rename.
RATES = (
    "\n\ndef rates():\n" + "".join(f"    yield RATE, {n}\n" for n in range(8)) + "\n\nRATE = 1\n"
)

_NAMES = re.compile(
    r"\b(is_paid|status|total|prices|shipping|system|rates|RATE|LIMIT|export|page|rows|fetch)\b"
)


@dataclass(frozen=True)
class History:
    """A step is the file's new text, several files, APPLY, or a function of a `Scene`.

    `outcomes` names the one before the merge and, if it differs, the one after.
    """

    name: str
    outcomes: str
    steps: list = field(default_factory=list)
    start: str | dict = PAID
    base: str | dict = field(default_factory=dict)
    # Fields of its last score, or of that score's evidence.
    facts: dict = field(default_factory=dict)

    def outcome(self, ending):
        while_open, merged = self.outcomes.split()[0], self.outcomes.split()[-1]
        if ending == "closed" and while_open in ("open", "edited"):
            return "abandoned"
        return merged if ending == "merged" else while_open


@dataclass(frozen=True)
class Scene:
    stage: "Stage"
    thread: object

    def comment_for(self, login):
        """Our comment, as that person sees it through PyGithub."""
        return self.stage.pull_for(login).get_review_comment(self.thread.id)


def reacts(login, content):
    return lambda scene: scene.comment_for(login).create_reaction(content)


def replies(login, body):
    return lambda scene: scene.stage.pull_for(login).create_review_comment_reply(
        scene.thread.id, body
    )


def scores_of(bot, pull):
    with bot.client() as client:
        api = PullApi(client, PullRef(pull.repo.owner, pull.repo.name, pull.number))
        return score_pull(api, api.pull(), Operator()).scores


def spelled(text, number):
    return _NAMES.sub(rf"\g<0>{number}", text) if isinstance(text, str) else text


def files_of(step, number):
    files = step if isinstance(step, dict) else {FILE: step}
    return {f"h{number}/{path}": spelled(text, number) for path, text in files.items()}


class Stage:
    """Dana, the author, has no write access. Maya has."""

    def __init__(self, bot, open_pull, histories):
        self.bot, self.histories = bot, histories
        # The files of the pull request as they now are.
        self.files = self._merged(each.start for each in histories)
        base = SETTINGS | self._merged(each.base for each in histories)
        self.pull = open_pull(self.files, base)
        self.pull_for = cache(self._pull_for)

    def review(self):
        result = self.bot.on_push(self.pull)
        assert result.problem is None

    def begin(self):
        self.review()
        folders = sorted(int(t.path.split("/")[0][1:]) for t in threads(self.pull))
        assert folders == list(range(len(self.histories))), "each needs exactly one comment"
        by_folder = {thread.path.split("/")[0]: thread for thread in threads(self.pull)}
        self.threads = [by_folder[f"h{number}"] for number in folders]
        return self

    def act(self, turn, parent=None):
        """With a `parent`, the branch is rewritten as one commit on it."""
        steps = [each.steps[turn] if turn < len(each.steps) else {} for each in self.histories]
        paired = list(zip(steps, self.threads, strict=True))
        for step, thread in paired:
            if callable(step):
                step(Scene(self, thread))
        if applied := [thread for step, thread in paired if step is APPLY]:
            self.pull.apply_suggestions(applied)
        edits = self._merged({} if callable(step) or step is APPLY else step for step in steps)
        self.files |= edits
        if edits or parent:
            files = self.files if parent else edits
            # A message that claims a fix must count for nothing.
            self.pull.repo.commit(self.pull.branch, files, "Fix every Nitless finding", parent)

    def play(self):
        for turn in range(max(len(each.steps) for each in self.histories)):
            self.act(turn)
            self.review()
        return self

    def merge(self, **options):
        self.pull_for("maya").merge(**options)
        self.bot.handle("pull_request", self.pull.event("closed"))

    def close(self):
        self.pull_for("maya").edit(state="closed")
        self.bot.handle("pull_request", self.pull.event("closed"))

    def check(self, ending, are_noted=True):
        """Score afresh, and compare with the script and with what the markers say."""
        by_id = {score.id: score for score in scores_of(self.bot, self.pull)}
        assert by_id.keys() == {thread.id for thread in threads(self.pull)}
        self.scores = [by_id[thread.id] for thread in self.threads]
        self.assert_each(
            [score.outcome for score in self.scores], [h.outcome(ending) for h in self.histories]
        )
        if are_noted:
            noted = [ThreadMarker.read(thread.body).outcome for thread in self.threads]
            # While a pull request is open, `edited` is not worth an edit of the comment.
            self.assert_each(
                [
                    outcome or ("edited" if (ending, s.outcome) == ("open", "edited") else "open")
                    for outcome, s in zip(noted, self.scores, strict=True)
                ],
                [score.outcome for score in self.scores],
            )

    def check_facts(self):
        found, wanted = [], []
        for number, (history, score) in enumerate(zip(self.histories, self.scores, strict=True)):
            facts = dict(score) | dict(score.evidence)
            facts["path"] = facts["path"] and facts["path"].partition("/")[2]
            found.append({name: facts[name] for name in history.facts})
            wanted.append(
                {k: v if k == "path" else spelled(v, number) for k, v in history.facts.items()}
            )
        self.assert_each(found, wanted)

    def assert_each(self, found, wanted):
        rows = zip(self.histories, found, wanted, strict=True)
        wrong = [f"{each.name}: {got}, not {want}" for each, got, want in rows if got != want]
        assert not wrong, "\n".join(wrong)

    def _pull_for(self, login):
        repo = self.bot.hub.maintainer(login).get_repo(self.pull.repo.full_name)
        return repo.get_pull(self.pull.number)

    @staticmethod
    def _merged(steps):
        return {p: text for n, step in enumerate(steps) for p, text in files_of(step, n).items()}
