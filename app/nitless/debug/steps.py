"""What the loop tells whoever watches it. All text may quote the program or the model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum

from nitless.debug.result import Scored


class Mood(StrEnum):
    # Work that has begun, and whose result is the next step.
    BUSY = "busy"
    PLAIN = "plain"
    GOOD = "good"
    BAD = "bad"


@dataclass(frozen=True)
class Step:
    title: str
    mood: Mood = Mood.PLAIN
    detail: str = ""
    scores: Sequence[Scored] = ()
    diff: str = ""


Watcher = Callable[[Step], None]
