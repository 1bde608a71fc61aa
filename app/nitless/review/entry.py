"""What the stages of a review pass on."""

from dataclasses import dataclass

from nitless.finding import Finding, Reason, Suggestion
from nitless.graders.fault import Fault


@dataclass(frozen=True)
class Entry:
    """A finding from any source, on its way to the report."""

    finding: Finding
    withheld: Reason | None = None
    # What a fix must remove, and the tool's own attempt at one.
    faults: tuple[Fault, ...] = ()
    tool_fix: Suggestion | None = None
    is_learned: bool = False
    # Whether the model reported it, alone or beside a grader.
    is_claimed: bool = False
