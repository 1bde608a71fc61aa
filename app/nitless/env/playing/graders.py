"""Nitless's own graders as a player: they review the code as a new file, and offer their fixes."""

import tempfile
import textwrap
from collections.abc import Sequence
from pathlib import Path

from nitless.change.writing import revisions_of
from nitless.config import Settings
from nitless.env.languages import file_name_for
from nitless.env.playing.rounds import Answer, Turn
from nitless.errors import NitlessError, ToolError
from nitless.finding import Finding
from nitless.review import pipeline
from nitless.review.issue import MAX_DESCRIPTION, MAX_ISSUES, MAX_SUGGESTION, Issue
from nitless.review.settings import LoadedSettings


def ask_graders(turns: Sequence[Turn]) -> list[Answer | NitlessError]:
    return [_review(turn.observation.code, turn.observation.language) for turn in turns]


def _review(code: str, language: str) -> Answer | NitlessError:
    files = {file_name_for(language): textwrap.dedent(code)}
    with tempfile.TemporaryDirectory(prefix="nitless-") as scratch:
        revisions = revisions_of({}, files, Path(scratch))
        report = pipeline.review(revisions, LoadedSettings(Settings()))
    if report.failures:
        return ToolError(f"{report.failures[0].what} {report.failures[0].reason}")
    return tuple(map(_issue, report.standing[:MAX_ISSUES]))


def _issue(finding: Finding) -> Issue:
    fix = finding.suggestion
    fix = fix if fix and len(fix.replacement) <= MAX_SUGGESTION else None
    return Issue(
        line=fix.start_line if fix else finding.line,
        end_line=fix.line if fix else None,
        issue_type=finding.category,
        severity=finding.severity.value,
        description=f"{finding.message} {finding.explanation}"[:MAX_DESCRIPTION],
        suggestion=fix.replacement if fix else None,
    )
