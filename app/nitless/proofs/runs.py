"""What the driver saw of one run. Reviewed code shares its process, so this is untrusted."""

import re

from pydantic import BaseModel, ConfigDict

from nitless.change.secrets import masked

_LONGEST_FAILURE = 400
# What differs from run to run would make each prompt, and each comment, a new one.
_PASSING_DETAILS = [
    (re.compile(pattern), stand_in)
    for pattern, stand_in in (
        (r"\b0x[0-9a-f]{6,}", "0x…"),
        (r"(?<=/tmp/)[\w.-]+|\btmp[a-z0-9_]{8}\b", "…"),
        (r"\b[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}\b", "…"),
        (r"\b(\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d(\.\d+)?", "…"),
        (r"\b\d+\.\d+(?= ?(ms|s|secs?|seconds)\b)", "…"),
        (r"((?:127\.0\.0\.1|localhost)(?::|', ))\d{5}\b", r"\1…"),
    )
]


class Run(BaseModel):
    model_config = ConfigDict(frozen=True)

    # Why it came to no result, as in "it passed the time limit".
    stopped: str = ""
    out_of_memory: bool = False
    # The class of the exception that ended the test, and then its bases.
    errors: tuple[str, ...] = ()
    message: str = ""
    frames: tuple[str, ...] = ()
    # The module that an ImportError names, and the one that it did not find.
    imported: str = ""
    missing: str = ""
    # The paths in the copy that it tried to open.
    opened: frozenset[str] = frozenset()
    # What it wanted that a real installation may have, as in "the copy leaves out `ca.pem`".
    lacking: str = ""
    # Of the flagged file: the lines that ran, and those in the traceback.
    lines: frozenset[int] = frozenset()
    failed_at: frozenset[int] = frozenset()
    read_source: bool = False
    # Whether the flagged module came from the environment, and not from the copy.
    used_installed: bool = False
    # Of the repository's own, each as `FILE::NAME`.
    passed_tests: frozenset[str] = frozenset()

    @property
    def passed(self) -> bool:
        return not self.stopped and not self.errors

    @property
    def failure(self) -> str:
        """On one line, and the same each time."""
        if not self.errors:
            return ""
        text = " ".join(masked(f"{self.errors[0]}: {self.message}").split()).removesuffix(":")
        for pattern, stand_in in _PASSING_DETAILS:
            text = pattern.sub(stand_in, text)
        return text if len(text) <= _LONGEST_FAILURE else f"{text[:_LONGEST_FAILURE]}…"

    @property
    def traceback(self) -> str:
        return "\n".join(filter(None, [*self.frames, self.failure]))
