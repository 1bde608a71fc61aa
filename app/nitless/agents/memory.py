"""What the model has read and said of a pull request, carried from one push to the next.

It is kept in the summary's marker and in the cache, so a field may be added but never changed.
"""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from nitless.finding import Category, Severity

LONGEST_TEXT = 5000

_Text = Annotated[str, Field(max_length=LONGEST_TEXT)]
LineNumber = Annotated[int, Field(ge=1, le=10**6)]
_Fingerprint = Annotated[str, Field(pattern=r"^[0-9a-f]{16}$")]


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True)


class Rewrite(_Frozen):
    """A fix that does not depend on line numbers."""

    replaces: str
    replacement: str


class Witness(_Frozen):
    """A test, with the exception and the piece of its message that would show a claim is right."""

    code: _Text
    error: _Text
    message: _Text
    # Whether it is a second attempt, after which none is asked for.
    is_final: bool = False
    # The last head at which it failed as claimed, and a hash of the code if it was last refuted.
    reproduced_at: _Text = ""
    refuted_on: _Text = ""


class Claim(_Frozen):
    """A defect that the model reported, and that the code did not contradict."""

    fingerprint: _Fingerprint
    # Percent-encoded, as a path need not be valid Unicode.
    quoted_path: _Text
    start_line: LineNumber
    line: LineNumber
    # The flagged lines, by which it is found again, and the definition that holds them.
    quote: _Text
    symbol: _Text
    category: Category
    severity: Severity
    is_sure: bool
    message: _Text
    explanation: _Text
    related: tuple[tuple[_Text, LineNumber], ...] = ()
    # The deleted file that is to blame, if the flagged lines are themselves unchanged.
    quoted_deletion: _Text = ""


class Memory(_Frozen):
    # Stands for the model and its instructions. Another reader starts afresh.
    reader: str = ""
    # The keys of the passages that it has read.
    read: tuple[str, ...] = ()
    # Those of them whose defect was mended somewhere else, which a revert would bring back.
    mended: tuple[str, ...] = ()
    claims: tuple[Claim, ...] = ()
    # For each finding that it was asked to fix, what passed the checks.
    fixes: dict[_Fingerprint, Rewrite | None] = {}
    # For each finding that it was asked to test, what it wrote.
    tests: dict[_Fingerprint, Witness | None] = {}
    # Spent on all its reviews so far.
    tokens: Annotated[int, Field(ge=0, lt=2**62)] = 0
