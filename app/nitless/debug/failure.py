"""How a version of the program failed, in words that are the same on every run."""

import re
from dataclasses import dataclass
from enum import IntEnum

from nitless.change.secrets import masked
from nitless.sandbox.job import Bounds, Limit, Ran

_HEAD, _TAIL = 2000, 4000
_LONGEST_LINE = 500
# What differs between two runs of the same fault.
_UNSTEADY = [
    (re.compile(pattern, re.MULTILINE), replacement)
    for pattern, replacement in (
        (r"\x1b\[[\d;]*m", ""),
        (r"\b0x[\da-f]{6,}\b", "0x…"),
        (r" \+0x[\da-f]+$", ""),
        (r"\bgo-build\d+", "go-build"),
        (r"\bgoroutine \d+", "goroutine"),
        (r"(?<=/tmp/)\.?tmp\w{6,}", "…"),
        (r"(?<=^thread )('[^'\n]*') \(\d+\)", r"\1"),
        (r"^.*\bduration_ms\b.*\n", ""),
        (r"^ ++.*\(?node:(?:internal|async_hooks).*?(?: (\{))?\n", r"\1"),
        (r"(\bin |\(|\t)\d+\.\d+ ?m?s\b", r"\1…s"),
        (r"\b\d{4}[-/]\d\d[-/]\d\d[ T]\d\d:\d\d:\d\d(?:[.,]\d+)?", "(time)"),
    )
]


class Stage(IntEnum):
    """In the order in which they are reached."""

    BUILD = 1
    RUN = 2
    TESTS = 3


@dataclass(frozen=True)
class Failure:
    stage: Stage
    headline: str
    error: str = ""
    # What the user must supply, if the fault may not be in the code at all.
    advice: str | None = None
    limit: Limit | None = None

    def __str__(self) -> str:
        return f"{self.headline}\n{self.error}".strip()

    @property
    def gist(self) -> str:
        """The same for the same error, after lines have been added above it."""
        return re.sub(r"(?m)(?:line |:|^ *(?=\d+ \|))\d+|\s", "", str(self))

    def normalised(self, file_name: str) -> str:
        """Whatever the file is called, and wherever it is."""
        return re.sub(rf"[^\s\"'(]*{re.escape(file_name)}", "FILE", str(self))

    def lines_in(self, file_name: str) -> list[int]:
        return lines_named(self.error, file_name)


def lines_named(error: str, file_name: str) -> list[int]:
    """The innermost first."""
    pattern = rf'(?<![\w.-]){re.escape(file_name)}(?:", line |:)(\d{{1,9}})'
    lines = [int(number) for number in re.findall(pattern, error)]
    return lines[::-1] if "(most recent call last)" in error else lines


def steady(output: bytes, is_whole: bool = True) -> str:
    """Its start and its end. Where a run was cut off is chance, so then only its start."""
    if len(output) > _HEAD + _TAIL:
        # Cut after the replacements too, so that their lengths cannot move the cut.
        output = output[: 8 * _HEAD] + output[max(8 * _HEAD, len(output) - 8 * _TAIL) :]
    lines = output.decode(errors="replace").split("\n")
    text = "\n".join(line[:_LONGEST_LINE].rstrip() for line in lines)
    for pattern, replacement in _UNSTEADY:
        text = pattern.sub(replacement, text)
    if len(text) > (_HEAD + _TAIL if is_whole else _HEAD):
        text = f"{text[:_HEAD]}\n[cut]\n{text[-_TAIL:] if is_whole else ''}"
    return masked(text).strip("\n")


def ending(ran: Ran, bounds: Bounds) -> str:
    """To follow "The program" or "The tests"."""
    if not ran.limit:
        return f"exited with code {ran.exit_code}"
    seconds = bounds.seconds if ran.was_built else bounds.build_seconds
    return {
        Limit.TIME: f"did not end within {seconds:g} s",
        Limit.MEMORY: f"used over {bounds.megabytes:,} MB of memory",
        Limit.PROCESSES: f"started over {bounds.processes} processes and threads",
        Limit.OUTPUT: f"printed over {bounds.output_bytes:,} bytes",
        Limit.DISK: f"wrote over {bounds.disk_megabytes:,} MB",
    }[ran.limit]
