"""Failures that we expect. The message is one line: the cause, then the remedy."""

from enum import IntEnum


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


class ToolError(NitlessError):
    """A program or service that we rely on failed; trying again may help."""
