import io
import os

from markdown_it import MarkdownIt
from rich.console import Console

from nitless.change.git import Repository
from nitless.change.model import Change, Revisions
from nitless.change.reading import compared
from nitless.config import Settings
from nitless.finding import Category, Finding, Severity
from nitless.review import markdown
from nitless.review.report import Report
from nitless.review.terminal import print_report

BASE, HEAD = "b" * 40, "4f2a9c1" + "0" * 33


def a_finding(**fields):
    line = fields.get("line", 1)
    usual = {
        "fingerprint": "0123456789abcdef",
        "rule": "ruff/F821",
        "family": "undefined-name",
        "category": Category.BUG,
        "severity": Severity.HIGH,
        "confidence": 0.9,
        "inline": True,
        "path": "a.py",
        "start_line": line,
        "line": line,
        "message": "`total` is not defined.",
        "explanation": "It raises `NameError`.",
    }
    return Finding(**usual | fields)


def a_report(*findings, files=None, settings=None, **fields):
    """Of a change that adds `files`, for tests in which it does not matter who found what."""
    added = compared({(None, path): (b"", text.encode()) for path, text in (files or {}).items()})
    change = Change(Revisions(Repository(os.devnull), BASE, HEAD), added, (), {}, {})
    return Report(
        change=change,
        settings=Settings(**settings or {}),
        findings=findings,
        checked=tuple(change.python_paths),
        **fields,
    )


def as_text(report, width=100, colour=False):
    output = io.StringIO()
    print_report(report, Console(file=output, width=width, force_terminal=colour, _environ={}))
    return output.getvalue()


def as_markdown(report, longest=65_000):
    return markdown.summary(report, longest=longest, with_fixes=True)


def tokens(text):
    """Every block and inline token that GitHub's dialect of Markdown makes of the text."""
    blocks = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(text)
    return [token for block in blocks for token in block.children or [block]]
