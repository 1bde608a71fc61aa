"""The Action's threads, which the App does not repeat.

Any workflow can write as the Action, so such a thread saves a comment and decides nothing else.
"""

import re
from collections.abc import Sequence

from nitless.finding import MODEL, Finding
from nitless.github import bodies
from nitless.github.feedback import dismissals
from nitless.github.history import History, Thread, followed, threads_by
from nitless.github.mirror import Mirror
from nitless.github.pull_api import PullApi
from nitless.review.pairing import pair
from nitless.review.report import Report

_ACTION = "github-actions[bot]"


def raised_by_action(
    api: PullApi, mirror: Mirror, report: Report, findings: Sequence[Finding], history: History
) -> dict[Finding, str]:
    """The address of a thread for each of the findings that people can read in one."""
    threads = [t for t in threads_by({_ACTION}, history.comments) if _headline(t)]
    if not threads or not findings:
        return {}
    minimised = {id_ for id_, first in api.first_comments("isMinimized") if first["isMinimized"]}
    in_sight = [thread for thread in threads if thread.comment.id not in minimised]
    pairs = pair(report, findings, followed(in_sight, mirror, report))
    return {f: thread.comment.html_url for f, thread in pairs.items() if _states(thread, f)}


def _headline(thread: Thread) -> str:
    """The first line, as any later one can be hidden by what precedes it.

    A closed comment folds its finding away, which counts only where a person asked for that.
    """
    body = (thread.comment.body or "").replace("\r\n", "\n")
    if thread.marker.dismissed and any(dismissals(thread)):
        body = bodies.unfolded(body)
    first = body.partition("\n")[0]
    return first if first.startswith("**") else ""


def _states(thread: Thread, finding: Finding) -> bool:
    title = finding.message
    # A model words it differently each time.
    if finding.source == MODEL and _words(thread.marker.title) & _words(title):
        title = thread.marker.title
    return _headline(thread) == bodies.headline(title)


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w{4,}", text.lower()))
