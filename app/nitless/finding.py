"""What a review says. Lines are 1-based, at head and inclusive; paths are relative to the root."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

# As a source of findings, beside the graders' names.
MODEL = "model"
# As a part of a review that can be skipped, or fail.
PROOFS = "proofs"

# Told what a review is doing, as each step begins.
Progress = Callable[[str], None]


class Severity(StrEnum):
    LOW = "low"
    MEDIUM = "medium"
    HIGH = "high"
    CRITICAL = "critical"

    @property
    def rank(self) -> int:
        return list(Severity).index(self)

    def reaches(self, threshold: "Severity") -> bool:
        return self.rank >= threshold.rank


class Category(StrEnum):
    LINT = "lint"
    BUG = "bug"
    SECURITY = "security"


class Reason(StrEnum):
    """Why a finding is withheld."""

    OVER_CAP = "over-cap"
    MUTED = "muted"
    COVERED_BY_CI = "covered-by-ci"
    SUPPRESSED = "suppressed"
    LOW_CONFIDENCE = "low-confidence"
    MINOR = "minor"
    DISMISSED = "dismissed"
    REFUTED = "refuted"


class Check(StrEnum):
    """What a fix has passed. All but the first two need proofs to be on."""

    PARSES = "parses"
    REGRADED = "regraded"
    # The fixed file was imported.
    RUNS = "runs"
    # The test that shows its finding passes.
    PROOF = "proof"
    # Those that pass at head still do; or there are none.
    NEARBY_TESTS = "nearby-tests"
    NO_NEARBY_TESTS = "no-nearby-tests"


class Verdict(StrEnum):
    """What a test showed of a finding."""

    REPRODUCED = "reproduced"
    REFUTED = "refuted"
    INCONCLUSIVE = "inconclusive"
    UNTESTED = "untested"


@dataclass(frozen=True, kw_only=True)
class Proof:
    """`test` is a model's and `failure` is the reviewed code's, so both are untrusted."""

    verdict: Verdict
    test: str = ""
    failure: str = ""
    # Where the test passes.
    passes: Literal["base", "fix", "head"] | None = None
    # A sentence that says what was run.
    detail: str


@dataclass(frozen=True, order=True)
class Place:
    path: str
    line: int


@dataclass(frozen=True)
class Suggestion:
    """Whole lines, each ending in LF, to stand in place of `start_line` to `line`."""

    start_line: int
    line: int
    replacement: str
    checks: tuple[str, ...] = ()
    # Out of 100; `fixes/checking.py` says for what.
    score: int = 0

    def overlaps(self, other: "Suggestion") -> bool:
        return self.start_line <= other.line and other.start_line <= self.line


@dataclass(frozen=True, kw_only=True)
class Finding:
    """`message` and `explanation` quote the repository, so they are untrusted.

    Both are plain text in which backticks mark code.
    """

    fingerprint: str
    rule: str
    # The kind of fault, whichever tool's rule saw it.
    family: str
    category: Category
    severity: Severity
    confidence: float
    # Whether it is on a line of the diff, and important enough to open a thread there.
    inline: bool
    path: str
    start_line: int
    line: int
    message: str
    explanation: str
    related: tuple[Place, ...] = ()
    suggestion: Suggestion | None = None
    proof: Proof | None = None

    @property
    def reproduction(self) -> Proof | None:
        return self.proof if self.proof and self.proof.verdict == Verdict.REPRODUCED else None

    @property
    def place(self) -> Place:
        return Place(self.path, self.line)

    @property
    def source(self) -> str:
        """The grader that found it, or `MODEL`."""
        return source_of(self.rule)


@dataclass(frozen=True)
class Withheld:
    finding: Finding
    reason: Reason
    # Whether it is muted by what collaborators did with others like it, not by the settings.
    is_learned: bool = False


@dataclass(frozen=True)
class Skipped:
    """Something that was not reviewed: a path, or a grader."""

    what: str
    reason: str


@dataclass
class Usage:
    """What a review asked of the model. Tokens are estimated where a server does not count them."""

    model: str
    calls: int = 0
    cached_calls: int = 0
    prompt_characters: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    # Those that the code contradicted.
    dropped_findings: int = 0

    @property
    def tokens(self) -> int:
        return self.prompt_tokens + self.completion_tokens


def source_of(rule: str) -> str:
    """`ruff` for `ruff/F821`."""
    return rule.partition("/")[0]
