"""The hidden last line of each comment, in which GitHub keeps what we have said.

Other workflows can write as the same account, so a marker is validated like any other input.
"""

import base64
import binascii
import re
import zlib
from collections.abc import Mapping, Sequence
from typing import Annotated, NamedTuple, Self
from urllib.parse import quote, unquote

from pydantic import BaseModel, Field, TypeAdapter

from nitless.github.models import Sha

_MARKER = re.compile(r"<!-- nitless:v1((?: \w+(?:=[\w%./~-]*)?)+) -->", re.ASCII)
_LONGEST_LIST = 16_000
_LONGEST_UNPACKED_LIST = 1_000_000

_Fingerprint = Annotated[str, Field(pattern=r"^[0-9a-f]{8,64}$")]
_Name = Annotated[str, Field(pattern=r"^[\w./-]{1,100}$")]


class ThreadMarker(BaseModel):
    fingerprint: _Fingerprint
    rule: _Name
    family: _Name
    title: Annotated[str, Field(max_length=500)]
    # The head at which the fault was first seen to be gone.
    fixed: Sha | None = None

    def __str__(self) -> str:
        return _written(self.model_dump(exclude_none=True))

    @classmethod
    def read(cls, body: str | None) -> Self | None:
        try:
            return cls.model_validate(_fields(body))
        except ValueError:
            return None


class Listed(NamedTuple):
    """A finding that stands in the summary alone, and where it is at the summary's head."""

    fingerprint: _Fingerprint
    family: _Name
    # Percent-encoded, as a path need not be valid Unicode.
    quoted_path: str
    line: Annotated[int, Field(ge=1)]


_LIST = TypeAdapter(tuple[Listed, ...])


class SummaryMarker(BaseModel):
    head: Sha
    listed: tuple[Listed, ...] = ()
    # Whether there were more than `listed` has room for.
    overflow: bool = False

    def __str__(self) -> str:
        listed, overflow = self.listed, self.overflow
        while not (packed := _packed(listed)):
            listed, overflow = listed[: len(listed) * 3 // 4], True
        fields = {
            "summary": None,
            "head": self.head,
            "listed": packed,
            "overflow": str(int(overflow)),
        }
        return _written(fields)

    @classmethod
    def read(cls, body: str | None) -> Self | None:
        fields = _fields(body)
        if "summary" not in fields:
            return None
        try:
            packed = base64.urlsafe_b64decode(fields.get("listed", "") + "==")
            listed = zlib.decompressobj().decompress(packed, _LONGEST_UNPACKED_LIST)
            return cls.model_validate({**fields, "listed": _LIST.validate_json(listed or b"[]")})
        except (ValueError, binascii.Error, zlib.error):
            return None


def without_marker(body: str) -> str:
    return body.rstrip().rpartition("\n")[0].rstrip()


def is_marked(body: str | None) -> bool:
    return bool(_fields(body))


REVIEW_MARKER = "<!-- nitless:v1 review -->"


def _packed(listed: Sequence[Listed]) -> str | None:
    """None if it is too long to post, or to be read back."""
    unpacked = _LIST.dump_json(tuple(listed))
    if len(unpacked) > _LONGEST_UNPACKED_LIST:
        return None
    packed = base64.urlsafe_b64encode(zlib.compress(unpacked)).decode().rstrip("=")
    return packed if len(packed) <= _LONGEST_LIST else None


def _written(fields: Mapping[str, str | None]) -> str:
    words = (key if value is None else f"{key}={quote(value)}" for key, value in fields.items())
    return f"<!-- nitless:v1 {' '.join(words)} -->"


def _fields(body: str | None) -> dict[str, str]:
    """Only the last line counts: above it stands quoted code, which anyone can write."""
    match = _MARKER.fullmatch((body or "").rstrip().rpartition("\n")[2])
    pairs = (word.partition("=") for word in (match[1].split() if match else ()))
    return {key: unquote(value) for key, _, value in pairs}
