"""The team of the story: its repository, its code and its model.

Maya maintains the shop. Dana, who has no write access, proposes a change with four faults.
"""

import re
import subprocess

from tests.github.fixtures import Bot
from tests.github.samples import EXPORT, FIXABLE, LOST_PAGE, ROUNDS_DOWN, ROUNDS_UP, STRICT
from tests.project import run_program
from tests.standin import READ_ONLY

CART = "def total(prices):\n    return sum(prices)\n"
PROPOSAL = {
    # Dana applies the suggestion.
    "orders.py": FIXABLE,
    # Only the model sees this one. Dana asks about it, and mends it herself.
    "export.py": EXPORT,
    # Maya rejects the comment.
    "rates.py": "def remember(rate, seen=[]):\n    seen.append(rate)\n    return seen\n",
    # Nobody does anything about it.
    "cart.py": f'{CART}\n\ndef is_gift(kind):\n    return kind is not "sale"\n',
}
MENDED_EXPORT = EXPORT.replace(ROUNDS_DOWN, ROUNDS_UP)
ANSWER = "With 250 orders, `250 // 100` is 2, so the last 50 are never fetched."


def find_defects(prompt):
    if ROUNDS_UP in prompt:
        return {"defects": [], "resolved": re.findall(r"\b[0-9a-f]{16}\b", prompt)}
    return {"defects": [LOST_PAGE] if ROUNDS_DOWN in prompt else [], "resolved": []}


class Shop:
    def __init__(self, hub, model, directory):
        self.hub, self.model, self.directory = hub, model, directory
        model.replies |= {"defects": find_defects, "answer": {"answer": ANSWER}}
        self.repo = hub.create_repo("acme/shop", {"cart.py": CART} | STRICT)
        self.repo.grant("maya", "write")
        self.pull = None
        self._variables = Bot(hub, "maya", READ_ONLY).environment
        self._variables["NITLESS_HOME"] = str(directory / "maya")

    def seen_by(self, login):
        """The pull request through PyGithub."""
        return self.hub.maintainer(login).get_repo("acme/shop").get_pull(self.pull.number)

    @property
    def threads(self):
        """The comment that opens each, by its file."""
        opening = [c for c in self.comments if not c.in_reply_to_id]
        assert len({comment.path for comment in opening}) == len(opening), "one was repeated"
        return {comment.path: comment for comment in opening}

    @property
    def comments(self):
        return list(self.seen_by("maya").get_review_comments())

    @property
    def summary(self):
        [comment] = self.seen_by("maya").get_issue_comments()
        return comment

    def clone(self, name):
        target = self.directory / name / "shop"
        subprocess.run(["git", "clone", "--quiet", self.repo.git_dir, target], check=True)
        return target

    def run(self, *arguments, **variables):
        """What `nitless` prints for Maya, whose token can only read."""
        done = run_program("nitless", *arguments, cwd=self.directory, **self._variables | variables)
        assert done.returncode == 0, done.stderr
        return done.stdout
