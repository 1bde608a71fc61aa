"""The result of a review."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from typing import Self

from nitless.agents.memory import Memory
from nitless.change.model import Change
from nitless.config import Settings
from nitless.errors import ExitCode
from nitless.finding import PROOFS, Category, Finding, Place, Reason, Skipped, Usage, Withheld
from nitless.graders.catalog import is_about_a_secret


@dataclass(frozen=True, kw_only=True)
class ModelsPart:
    usage: Usage
    # The changed files that it has not read in full.
    unread: tuple[Skipped, ...]
    has_failed_calls: bool
    is_misconfigured: bool
    cache_problem: str | None


@dataclass(frozen=True, kw_only=True)
class SandboxPart:
    python: str
    runs: int
    # How many findings had a test run, and how many candidate fixes were.
    tests: int
    fixes: int
    # Of the repository's own.
    test_files: int


@dataclass(frozen=True, kw_only=True)
class Report:
    change: Change = field(repr=False)
    settings: Settings = field(repr=False)
    # Such as "`.nitless.toml` on `main`"; None for the defaults.
    settings_origin: str | None = None
    # Most important first. So is `withheld`, after those over the cap.
    findings: tuple[Finding, ...] = ()
    withheld: tuple[Withheld, ...] = ()
    # What was left out on purpose.
    skipped: tuple[Skipped, ...] = ()
    # What failed: a grader, the model or a file. Any of them makes the review incomplete.
    failures: tuple[Skipped, ...] = ()
    # The changed files that graders read.
    checked: tuple[str, ...] = ()
    # The others, that were only searched for secrets.
    searched: tuple[str, ...] = ()
    # The tools whose results came in SARIF files, such as `sarif/eslint`.
    imported: tuple[str, ...] = ()
    # The graders that the change has files for, and whose program is not installed.
    lacking: frozenset[str] = frozenset()
    # None with no model.
    model: ModelsPart | None = None
    # None if no code was run.
    sandbox: SandboxPart | None = None
    # As in `FixTrial.broken`.
    broken_fixes: frozenset[tuple[str, str]] = frozenset()
    # The fingerprints of the model's earlier findings that it, or their test, now says are mended.
    confirmed: frozenset[str] = frozenset()
    # For the review of the next push.
    memory: Memory = field(default_factory=Memory, repr=False)

    @property
    def base(self) -> str:
        return self.change.revisions.base

    @property
    def head(self) -> str:
        return self.change.revisions.head

    @property
    def complete(self) -> bool:
        return not self.failures

    @property
    def read_by_model(self) -> list[str]:
        unread = {each.what for each in self.model.unread} if self.model else self.change.by_path
        return [path for path in self.change.by_path if path not in unread]

    @property
    def left_out(self) -> list[Skipped]:
        """`skipped`, and what the model alone left."""
        if not self.model:
            return list(self.skipped)
        unread = [Skipped(s.what, f"not read by the model: {s.reason}") for s in self.model.unread]
        problem = self.model.cache_problem
        return [*self.skipped, *unread, *([Skipped("the cache", problem)] if problem else [])]

    @property
    def every_finding(self) -> tuple[Finding, ...]:
        """Those shown, and then those withheld."""
        return (*self.findings, *(held.finding for held in self.withheld))

    def withheld_for(self, reason: Reason) -> list[Finding]:
        return [held.finding for held in self.withheld if held.reason == reason]

    @property
    def suppressed_security(self) -> list[Finding]:
        """What the change's own comments would hide. It is always listed."""
        return [f for f in self.withheld_for(Reason.SUPPRESSED) if f.category == Category.SECURITY]

    @property
    def standing(self) -> list[Finding]:
        """Every finding that is open at head, whether or not the cap lets it be a thread."""
        return [*self.findings, *self.withheld_for(Reason.OVER_CAP)]

    @property
    def secret_places(self) -> set[Place]:
        """Each line that any finding calls a secret."""
        return {
            Place(finding.path, line)
            for finding in filter(is_about_a_secret, self.every_finding)
            for line in range(finding.start_line, finding.line + 1)
        }

    @property
    def secret_lines(self) -> set[str]:
        """Their text, stripped, by which they are known in other commits."""
        return {
            text.strip()
            for place in self.secret_places
            if (file := self.change.by_path.get(place.path))
            for text in file.new.lines[place.line - 1 : place.line]
            if text.strip()
        }

    def unproved(self, reason: str | None) -> Self:
        """With a note, if there is a `reason` why proofs that are on were not made."""
        return replace(self, skipped=(*self.skipped, Skipped(PROOFS, reason))) if reason else self

    def without(self, dismissed: Collection[Finding]) -> Self:
        withheld = [held for held in self.withheld if held.finding not in dismissed]
        withheld += [Withheld(finding, Reason.DISMISSED) for finding in dismissed]
        findings = tuple(finding for finding in self.findings if finding not in dismissed)
        return replace(self, findings=findings, withheld=tuple(withheld))

    def blocking(self) -> Iterator[Finding]:
        """The findings that reach `fail_on`. An author cannot clear one about security."""
        for finding in (*self.standing, *self.suppressed_security):
            if self.settings.blocks(finding.severity, finding.path):
                yield finding

    @property
    def exit_code(self) -> ExitCode:
        if any(self.blocking()):
            return ExitCode.FINDINGS
        return ExitCode.REVIEWED if self.complete else ExitCode.INCOMPLETE
