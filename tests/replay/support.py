"""A history with one commit a day, and replaying it."""

import json
import os
from unittest.mock import patch

from tests.cli.support import nitless
from tests.project import Project

DAY = 86_400
_START = 1_700_000_000

SOUND = """\
def total(prices):
    print(sum(prices))
    return round(sum(prices), 2)
"""
FAULTY = SOUND.replace("prices), 2", "pirces), 2")
MENDED = SOUND.replace(", 2", ", 3")


class History(Project):
    def __init__(self, directory):
        self.days = 0
        self.report = directory.with_name("report.html")
        super().__init__(directory)

    def git(self, *arguments):
        self.days += arguments[0] in ("commit", "merge")
        date = f"{_START + self.days * DAY} +0000"
        with patch.dict(os.environ, GIT_AUTHOR_DATE=date, GIT_COMMITTER_DATE=date):
            return super().git(*arguments)

    def with_fault(self):
        """Returns the commit that brings it."""
        self.commit({"shop.py": SOUND})
        return self.commit({"shop.py": FAULTY})

    def branch(self, name):
        self.git("checkout", "--quiet", "-b", name)

    def merge(self, name):
        self.git("checkout", "--quiet", "main")
        self.git("merge", "--quiet", "--no-ff", "--no-edit", name)
        return self.git("rev-parse", "HEAD")

    def run(self, *arguments, **variables):
        return nitless(self.directory, *arguments, **variables)

    def replay(self, *flags, **variables):
        return self.run("replay", "--output", self.report, *flags, **variables)

    def exported(self, *flags):
        return [json.loads(row) for row in self.run("export", *flags).stdout.splitlines()]

    def scores(self, *flags, **variables):
        done = self.replay(*flags, **variables)
        assert done.returncode == 0, done.stderr
        return self.exported()

    def total(self):
        return json.loads(self.run("stats", "--format", "json").stdout)["total"]


def fates(scores):
    return [(each["commit"], each["outcome"], each["evidence"]["commit"]) for each in scores]
