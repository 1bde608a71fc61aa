"""The result of a review."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from nitless.change.model import Change
from nitless.config import Settings
from nitless.errors import ExitCode
from nitless.finding import Category, Finding, Reason, Severity, Skipped, Withheld


@dataclass(frozen=True, kw_only=True)
class Report:
    change: Change = field(repr=False)
    settings: Settings = field(repr=False)
    # Such as "`.nitless.toml` on `main`"; None for the defaults.
    settings_origin: str | None = None
    # Most important first, as is `withheld`.
    findings: tuple[Finding, ...] = ()
    withheld: tuple[Withheld, ...] = ()
    # What was left out on purpose.
    skipped: tuple[Skipped, ...] = ()
    # The graders that failed, by name. Any of them makes the review incomplete.
    failures: tuple[Skipped, ...] = ()
    # The changed files that graders read.
    checked: tuple[str, ...] = ()

    @property
    def base(self) -> str:
        return self.change.revisions.base

    @property
    def head(self) -> str:
        return self.change.revisions.head

    @property
    def complete(self) -> bool:
        return not self.failures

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

    def blocking(self) -> Iterator[Finding]:
        """The findings that reach `fail_on`. An author cannot clear one about security."""
        for finding in (*self.standing, *self.suppressed_security):
            gate = self.settings.fail_on_for(finding.path)
            if gate != "never" and finding.severity.reaches(Severity(gate)):
                yield finding

    @property
    def exit_code(self) -> ExitCode:
        if any(self.blocking()):
            return ExitCode.FINDINGS
        return ExitCode.REVIEWED if self.complete else ExitCode.INCOMPLETE
