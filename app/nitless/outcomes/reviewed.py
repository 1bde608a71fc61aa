"""What is kept of a review, for showing. The store holds these, so fields are only added."""

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import BaseModel, ConfigDict, Field

from nitless.finding import Category, Place, Proof, Reason, Severity, Skipped, Suggestion


class KeptFinding(BaseModel):
    """A finding with its code. Lines are those of the reviewed head, and secrets are masked."""

    model_config = ConfigDict(frozen=True)

    fingerprint: str
    rule: str
    family: str
    category: Category
    severity: Severity
    confidence: float
    inline: bool = Field(description="Whether it opens a thread.")
    path: str
    start_line: int
    line: int
    message: str
    explanation: str
    related: tuple[Place, ...] = ()
    suggestion: Suggestion | None = None
    proof: Proof | None = None
    withheld: Reason | None = Field(default=None, description="Why it was not shown.")
    learned: bool = Field(default=False, description="Muted by learning, not by the settings.")
    code: str = Field(default="", description="The lines around it; empty if they are secret.")
    code_line: int | None = Field(default=None, description="The number of `code`'s first line.")


class Coverage(BaseModel):
    """What a review read, and what it did not."""

    model_config = ConfigDict(frozen=True)

    base: str = ""
    model: str | None = None
    complete: bool = True
    skipped: tuple[Skipped, ...] = ()
    failures: tuple[Skipped, ...] = ()


@dataclass(frozen=True)
class Reviewed:
    coverage: Coverage
    # Each with the address of its thread, which is empty if it has none.
    findings: Sequence[tuple[KeptFinding, str]]
    settings_origin: str | None = None
