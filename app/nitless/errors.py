"""Failures that we expect. The message is one line: the cause, then the remedy."""

import os
import shlex
import signal
import sys
from enum import IntEnum
from importlib.util import find_spec


class ExitCode(IntEnum):
    REVIEWED = 0
    FINDINGS = 1
    BAD_INPUT = 2
    INCOMPLETE = 3


class NitlessError(Exception):
    exit_code = ExitCode.INCOMPLETE


class InputError(NitlessError):
    """The user must change something: an argument, a setting, a token or the change itself."""

    exit_code = ExitCode.BAD_INPUT


class UnreviewableError(InputError):
    """The repository's own settings or the change's size are at fault, so no retry can help."""


class ToolError(NitlessError):
    """A program or service that we rely on failed; trying again may help."""


def explained(error: Exception) -> NitlessError:
    """Any failure as one that a program's edge can report. `NITLESS_DEBUG` raises it instead."""
    if os.environ.get("NITLESS_DEBUG"):
        raise error
    if isinstance(error, NitlessError):
        return error
    if isinstance(error, OSError):
        return ToolError(f"{error}; check free space and permissions, then try again.")
    return ToolError(
        f"Internal error ({type(error).__name__}: {error}); please report it, with the traceback"
        " that NITLESS_DEBUG=1 prints."
    )


def needs_extra(what: str, extra: str) -> str:
    """Names this Python, as the `pip` on PATH may belong to another. uv installs no pip."""
    python = shlex.quote(sys.executable)
    start = f"{python} -m pip install" if find_spec("pip") else f"uv pip install --python {python}"
    return f"{what} needs the {extra} extra; run `{start} 'nitless[{extra}]'`."


def unwind_on_termination() -> None:
    """So that scratch copies of the code are removed when a job is cancelled."""
    signal.signal(signal.SIGTERM, lambda number, _frame: sys.exit(128 + number))
