"""The hidden last line of each comment, in which GitHub keeps what we have said.

Other workflows can write as the same account, so a marker is validated like any other input.
"""

import base64
import binascii
import re
import zlib
from collections.abc import Mapping
from typing import Annotated, Literal, NamedTuple, Self
from urllib.parse import quote, unquote

from pydantic import BaseModel, Field, TypeAdapter

from nitless.agents.memory import LineNumber, Memory
from nitless.finding import Category, Severity
from nitless.github.models import Sha
from nitless.outcomes.score import Outcome

_MARKER = re.compile(r"<!-- nitless:v1((?: \w+(?:=[\w%./~-]*)?)+) -->", re.ASCII)
_LONGEST_LIST = 16_000
_LONGEST_MEMORY = 24_000
_LONGEST_UNPACKED = 1_000_000

_Fingerprint = Annotated[str, Field(pattern=r"^[0-9a-f]{8,64}$")]
# A count in the pattern would copy all of Unicode's letters that often, which takes 9 MB.
_Name = Annotated[str, Field(pattern=r"^[\w./-]+$", max_length=100)]
_Count = Annotated[int, Field(ge=0, le=2**33)]
_Share = Annotated[float, Field(ge=0, le=1)]


class _Plain(BaseModel):
    @classmethod
    def read(cls, body: str | None) -> Self | None:
        try:
            return cls.model_validate(_fields(body))
        except ValueError:
            return None


class ThreadMarker(_Plain):
    fingerprint: _Fingerprint
    rule: _Name
    family: _Name
    title: Annotated[str, Field(max_length=500)]
    # For `fail_on`, while the finding cannot be checked again.
    severity: Severity | None = None
    # Only where the family does not tell, as for another tool's rule.
    category: Category | None = None
    # The head at which the fault was first seen to be gone.
    fixed: Sha | None = None
    # Whether the fault shows in other files than the comment's.
    elsewhere: bool | None = None
    # Whether its lines must not be quoted.
    secret: bool | None = None
    # Only a collaborator's dismissal clears the finding.
    dismissed: Literal["author", "collaborator"] | None = None

    # Of the review that made it: Nitless's version, the merge base, the model, its share of the
    # tokens, and the suggestion with the lines that it replaces.
    version: _Name | None = None
    base: Sha | None = None
    model: Annotated[str, Field(max_length=100)] | None = None
    tokens: _Count | None = None
    fix: str | None = None
    fix_start: LineNumber | None = None
    fix_end: LineNumber | None = None

    # Whether it was not fixed but left the change, as when the base is another.
    left: bool | None = None
    # Whether it shows a test that reproduces the finding, or was closed as one refuted it.
    proved: bool | None = None
    withdrawn: bool | None = None
    # Whether the thread waits to be resolved, for want of the permission.
    owed: bool | None = None
    # Whether the model said that its finding is mended, and when `fixed` was committed.
    confirmed: bool | None = None
    fixed_at: _Count | None = None
    # As in `Score`, when it was last scored.
    outcome: Outcome | None = None
    lesson: Outcome | None = None
    endorsed: bool | None = None
    final: bool | None = None
    reason: Annotated[str, Field(max_length=500)] | None = None
    changed: _Share | None = None
    background: _Share | None = None

    def __str__(self) -> str:
        return _written(self.model_dump(exclude_none=True))


class ReplyMarker(_Plain):
    # The comment that it answers, who wrote that, and whether they lack write access.
    to: int
    asker: str
    guest: bool

    def __str__(self) -> str:
        return _written({"reply": None} | self.model_dump())


class Listed(NamedTuple):
    """A finding that stands in the summary alone, and where it is at the summary's head."""

    fingerprint: _Fingerprint
    family: _Name
    # Percent-encoded, as a path need not be valid Unicode.
    quoted_path: str
    # None once the line is gone.
    line: LineNumber | None
    severity: Severity | None = None
    # By a collaborator.
    dismissed: bool = False


_LIST = TypeAdapter(tuple[Listed, ...])


class SummaryMarker(BaseModel):
    head: Sha
    listed: tuple[Listed, ...] = ()
    # Whether there were more than `listed` has room for.
    overflow: bool = False
    paused: bool = False
    # Whether the review failed its check, and whether part of the change went unreviewed.
    failed: bool = False
    partial: bool = False
    memory: Memory = Memory()

    def __str__(self) -> str:
        listed, overflow = self.listed, self.overflow
        while not (packed := _packed(_LIST.dump_json(listed), _LONGEST_LIST)):
            listed, overflow = listed[: len(listed) * 3 // 4], True
        fields = {
            "summary": None,
            "head": self.head,
            "listed": packed,
            "overflow": str(int(overflow)),
        }
        fields |= {flag: "1" for flag in ("paused", "failed", "partial") if getattr(self, flag)}
        if self.memory != Memory():
            fields["memory"] = _packed_memory(self.memory)
        return _written(fields)

    @classmethod
    def read(cls, body: str | None) -> Self | None:
        fields = _fields(body)
        if "summary" not in fields:
            return None
        try:
            listed = _LIST.validate_json(_unpacked(fields.get("listed", "")) or b"[]")
            memory = Memory.model_validate_json(_unpacked(fields.get("memory", "")) or b"{}")
            return cls.model_validate({**fields, "listed": listed, "memory": memory})
        except (ValueError, binascii.Error, zlib.error):
            return None


def without_marker(body: str) -> str:
    return body.rstrip().rpartition("\n")[0].rstrip()


def is_marked(body: str | None) -> bool:
    return bool(_fields(body))


REVIEW_MARKER = "<!-- nitless:v1 review -->"


def _packed_memory(memory: Memory) -> str:
    """What does not fit is forgotten, and so read again."""
    while not (packed := _packed(memory.model_dump_json().encode(), _LONGEST_MEMORY)):
        if memory.tests:
            memory = memory.model_copy(update={"tests": {}})
            continue
        fewer = memory.model_copy(update={"read": memory.read[: len(memory.read) * 3 // 4]})
        memory = fewer if memory.read else Memory(tokens=memory.tokens)
    return packed


def _packed(content: bytes, longest: int) -> str | None:
    """None if it is too long to post, or to be read back."""
    packed = base64.urlsafe_b64encode(zlib.compress(content)).decode().rstrip("=")
    return packed if len(packed) <= longest and len(content) <= _LONGEST_UNPACKED else None


def _unpacked(field: str) -> bytes:
    packed = base64.urlsafe_b64decode(f"{field}==")
    return zlib.decompressobj().decompress(packed, _LONGEST_UNPACKED)


def _written(fields: Mapping[str, object]) -> str:
    words = (
        key if value is None else f"{key}={quote(str(value))}" for key, value in fields.items()
    )
    return f"<!-- nitless:v1 {' '.join(words)} -->"


def _fields(body: str | None) -> dict[str, str]:
    """Only the last line counts: above it stands quoted code, which anyone can write."""
    match = _MARKER.fullmatch((body or "").rstrip().rpartition("\n")[2])
    pairs = (word.partition("=") for word in (match[1].split() if match else ()))
    return {key: unquote(value) for key, _, value in pairs}
