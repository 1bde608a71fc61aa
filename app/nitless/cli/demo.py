"""`nitless demo`."""

import os
import tempfile
import tomllib
from importlib.resources import files
from pathlib import Path
from typing import Annotated

import typer

from nitless.change.git import Repository
from nitless.cli.options import ReportFormat
from nitless.cli.output import Format, emit_report, tell
from nitless.cli.review import review_locally
from nitless.errors import ExitCode, InputError
from nitless.review.report import Report

_AUTHOR = {"user.name": "Nitless demo", "user.email": "demo@example.invalid"}


def demo(
    form: ReportFormat = Format.TEXT,
    keep: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Build the repository here, and keep it.")
    ] = None,
) -> ExitCode:
    """Build a small repository with a faulty change, and review it."""
    if keep and keep.exists() and (not keep.is_dir() or any(keep.iterdir())):
        raise InputError(f"{keep} is in use; give --keep a new or empty directory.")
    report = review_demo(keep)
    emit_report(report, form)
    tell("`shop/legacy.py` also calls `eval`, but it did before the change, so it gets no comment.")
    if keep:
        tell(f"Next, try: nitless review --repo {keep} --fix")
    return report.exit_code


def review_demo(directory: Path | None = None) -> Report:
    with tempfile.TemporaryDirectory(prefix="nitless-") as scratch:
        _build((directory or Path(scratch)).resolve())
        return review_locally(directory or Path(scratch), "main", "discounts")


def _build(directory: Path) -> None:
    directory.mkdir(parents=True, exist_ok=True)
    # The user's own configuration may sign commits or ignore files.
    alone = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    repository = Repository(directory, _AUTHOR, alone)
    repository.run("init", "--quiet", "--template=")
    branches = tomllib.loads((files(__package__) / "data/demo.toml").read_text("utf-8"))
    for branch, contents in branches.items():
        repository.run("checkout", "--quiet", "-b", branch)
        for path, text in contents.items():
            (directory / path).parent.mkdir(exist_ok=True)
            (directory / path).write_text(text, encoding="utf-8")
        repository.run("add", "--all")
        repository.run("commit", "--quiet", "--message", f"Start {branch}")
