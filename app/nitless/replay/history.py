"""The past changes of a local repository."""

from dataclasses import dataclass
from datetime import datetime

from nitless.change.git import Repository
from nitless.change.model import Revisions
from nitless.outcomes.following import commit_time


@dataclass(frozen=True)
class Past:
    commit: str
    parent: str
    time: datetime
    title: str


@dataclass(frozen=True)
class Timeline:
    repository: Repository
    tip: str
    # Whether to take the commits on merged branches one by one, and not each merge whole.
    each_commit: bool = False

    def changes(self, most: int) -> list[Past]:
        """Oldest first. The first commit, and the edge of a shallow clone, change nothing."""
        kind = "--no-merges" if self.each_commit else "--first-parent"
        options = (kind, "--min-parents=1", f"--max-count={most}", "--reverse", "--encoding=UTF-8")
        output = self.repository.run("rev-list", *options, "--format=%ct %P%n%s", self.tip, "--")
        rows = iter(output.decode(errors="replace").split("\n")[:-1])
        changes = []
        for header, facts, title in zip(rows, rows, rows, strict=True):
            seconds, parent, *_ = facts.split()
            changes.append(Past(header.split()[1], parent, commit_time(seconds), title))
        return changes

    def revisions(self, past: Past) -> Revisions:
        return Revisions(self.repository, past.parent, past.commit)

    def descendants(self, commit: str) -> dict[str, list[str]]:
        """The commits that lead from it to the tip, each with its parents."""
        span = f"{commit}..{self.tip}"
        rows = self.repository.text("rev-list", "--ancestry-path", "--parents", span, "--")
        return {child: parents for child, *parents in map(str.split, rows.splitlines())}
