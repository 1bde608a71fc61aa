"""`nitless review`."""

import os
from collections.abc import Callable
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from nitless.change.local import compare
from nitless.cli.options import EnvFile, Repo, ReportFormat
from nitless.cli.output import Format, emit_report, showing_progress, tell
from nitless.config import Settings
from nitless.errors import ExitCode, InputError
from nitless.fixes.writing import write_fixes
from nitless.review import pipeline
from nitless.review.report import Report
from nitless.review.settings import load_settings
from nitless.review.wording import count, location

_Override = Callable[[Settings], Settings]


class _Gate(StrEnum):
    NEVER = "never"
    LOW = "low"
    MEDIUM = "medium"
    HIGH = "high"
    CRITICAL = "critical"


def review(
    pull_url: Annotated[
        str | None, typer.Argument(help="A pull request to review instead of a local change.")
    ] = None,
    repo: Repo = None,
    base: Annotated[
        str | None, typer.Option(metavar="REF", help="Default: the default branch.")
    ] = None,
    head: Annotated[
        str | None, typer.Option(metavar="REF", help="Default: the working tree.")
    ] = None,
    form: ReportFormat = Format.TEXT,
    fail_on: Annotated[
        _Gate | None,
        typer.Option(case_sensitive=False, help="Exit 1 for a finding of this severity or more."),
    ] = None,
    fix: Annotated[
        bool, typer.Option("--fix", help="Write checked fixes into the working tree.")
    ] = False,
    post: Annotated[
        bool, typer.Option("--post", help="Post the review on PULL_URL. Needs GITHUB_TOKEN.")
    ] = False,
    env_file: EnvFile = None,
) -> ExitCode:
    """Review what a change broke, from the merge base of --base and --head."""

    def override(settings: Settings) -> Settings:
        return settings.overridden("--fail-on", fail_on=fail_on and fail_on.value)

    if pull_url is not None:
        if repo or base or head or fix:
            raise InputError("--repo, --base, --head and --fix are for a local change; drop them.")
        return _review_pull(pull_url, post, form, override)
    if post:
        raise InputError("--post needs a pull request; give its URL.")
    if fix and head is not None:
        raise InputError("--fix writes to the working tree; drop --head, or check that commit out.")
    report = review_locally(repo or Path(), base, head, override)
    if fix and _write_fixes(report):
        report = review_locally(repo or Path(), base, head, override)
    emit_report(report, form)
    return report.exit_code


def review_locally(
    directory: Path, base: str | None, head: str | None, override: _Override = lambda same: same
) -> Report:
    with showing_progress() as progress, compare(directory, base, head) as comparison:
        repository = comparison.revisions.repository
        loaded = load_settings(repository, comparison.base_tip, comparison.base_name)
        loaded = replace(loaded, settings=override(loaded.settings))
        return pipeline.review(comparison.revisions, loaded, progress)


def _write_fixes(report: Report) -> bool:
    fixed, left = write_fixes(report.change, report.standing)
    for finding in fixed:
        tell(f"Fixed {location(finding.place)}: {finding.message}")
    for file in left:
        tell(f"Left {file.what} as it is: {file.reason}")
    if not fixed and not left:
        tell("No finding has a checked fix.")
    return bool(fixed)


def _review_pull(url: str, post: bool, form: Format, override: _Override) -> ExitCode:
    # githubkit takes a third of a second to import, which a local review need not spend.
    from nitless.github.client import Client
    from nitless.github.handler import review_pull
    from nitless.github.host import Host
    from nitless.github.pull_api import PullApi

    host = Host.from_environment(os.environ)
    ref = host.pull_at(url)
    if post and not host.token:
        raise InputError("--post needs a token; set GITHUB_TOKEN.")
    with showing_progress() as progress, Client(host) as client:
        api = PullApi(client, ref)
        pull = api.pull()
        if post and pull.state != "open":
            raise InputError(f"{ref} is closed; reopen it, or drop --post.")
        result = review_pull(api, pull, post, override, progress)
    emit_report(result.report, form)
    if result.publication:
        for warning in result.publication.warnings:
            tell(f"nitless: {warning}")
        tell(f"Posted {count(len(result.publication.new), 'new finding')} on {ref}.")
    if result.problem:
        tell(f"nitless: {result.problem}")
    return result.exit_code
