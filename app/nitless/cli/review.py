"""`nitless review`."""

import os
from collections.abc import Sequence
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from nitless.agents.client import Model
from nitless.agents.endpoint import Endpoint
from nitless.change.local import Comparison, compare, compare_staged
from nitless.cli.options import EnvFile, Repo, ReportFormat
from nitless.cli.output import Format, emit_report, showing_progress, tell
from nitless.cli.proofs import (
    MAY_BE_A_FORK,
    checkout,
    is_in_actions,
    may_be_a_forks,
    named_environment,
)
from nitless.config import SETTINGS_FILE, Override, Settings, SettingsError
from nitless.errors import ExitCode, InputError
from nitless.fixes.writing import write_fixes
from nitless.graders.imported.results import Run
from nitless.proofs.environment import Environment
from nitless.review import pipeline
from nitless.review.remembering import cache_memory, cached_memory
from nitless.review.report import Report
from nitless.review.settings import LoadedSettings, load_settings
from nitless.review.wording import count, location


class _Gate(StrEnum):
    NEVER = "never"
    LOW = "low"
    MEDIUM = "medium"
    HIGH = "high"
    CRITICAL = "critical"


def review(
    pull_url: Annotated[
        str | None,
        typer.Argument(
            metavar="PULL_URL", help="A pull request to review instead of a local change."
        ),
    ] = None,
    repo: Repo = None,
    base: Annotated[
        str | None,
        typer.Option(metavar="REF", help="What to compare with. Default: the default branch."),
    ] = None,
    head: Annotated[
        str | None, typer.Option(metavar="REF", help="What to review. Default: the working tree.")
    ] = None,
    staged: Annotated[
        bool, typer.Option("--staged", help="Review what is staged, against HEAD.")
    ] = False,
    form: ReportFormat = Format.TEXT,
    fail_on: Annotated[
        _Gate | None,
        typer.Option(
            case_sensitive=False,
            help="Exit 1 for a finding of this severity or more. Default: the settings'.",
        ),
    ] = None,
    fix: Annotated[
        bool, typer.Option("--fix", help="Write checked fixes into the working tree.")
    ] = False,
    post: Annotated[
        bool, typer.Option("--post", help="Post the review on PULL_URL. Needs GITHUB_TOKEN.")
    ] = False,
    proof_env: Annotated[
        str | None,
        typer.Option(
            metavar="PATH",
            help="Run tests of findings and fixes, sandboxed, in this Python environment."
            " Default: NITLESS_PROOF_ENV.",
        ),
    ] = None,
    sarif: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FILE", help="Also report what is new in another tool's SARIF. Repeatable."
        ),
    ] = None,
    env_file: EnvFile = None,
) -> ExitCode:
    """Review a local change or a pull request.

    It reports what broke since the merge base of --base and --head.

    Exit codes: 0 reviewed; 1 a finding reached --fail-on; 2 bad usage, settings or input;
    3 incomplete.
    """

    def override(settings: Settings) -> Settings:
        return settings.overridden("--fail-on", fail_on=fail_on and fail_on.value)

    endpoint, environment = Endpoint.from_environment(os.environ), named_environment(proof_env)
    imported = _read_sarif(sarif) if sarif else []
    if pull_url and os.path.exists(pull_url):  # noqa: PTH110 (it takes any text)
        raise InputError(
            f"{pull_url!r} is not a pull request's URL; to review a local change, give no argument,"
            " or --repo DIR."
        )
    if pull_url is not None:
        if repo or base or head or fix or staged:
            raise InputError(
                "--repo, --base, --head, --staged and --fix are for a local change; drop them."
            )
        return _review_pull(pull_url, post, form, override, endpoint, environment, imported)
    if post:
        raise InputError("--post needs a pull request; give its URL.")
    if fix and head is not None:
        raise InputError("--fix writes to the working tree; drop --head, or check that commit out.")
    if staged and (base or head or fix):
        raise InputError("--staged compares the index with HEAD; drop --base, --head and --fix.")
    if fix and sarif:
        raise InputError("--fix moves the lines that --sarif names; use one at a time.")
    report = review_locally(
        repo or Path(), base, head, override, endpoint, staged, environment, imported
    )
    if fix and _write_fixes(report):
        report = review_locally(repo or Path(), base, head, override, endpoint, staged, environment)
    emit_report(report, form)
    if form == Format.TEXT and not staged:
        _explain_surprises(report)
    return report.exit_code


def review_locally(
    directory: Path,
    base: str | None,
    head: str | None,
    override: Override = lambda same: same,
    endpoint: Endpoint | None = None,
    staged: bool = False,
    proof_env: Environment | None = None,
    imported: Sequence[Run] = (),
) -> Report:
    comparing = compare_staged(directory) if staged else compare(directory, base, head)
    with showing_progress() as progress, comparing as comparison:
        repository = comparison.revisions.repository
        loaded = _settings(comparison, override, staged)
        model = Model.open(endpoint, str(repository.directory), loaded.settings)
        memory = cached_memory(model, comparison.head_name)
        consulting = pipeline.Consulting(model, memory=memory, imported=imported)
        refusal = MAY_BE_A_FORK if proof_env and may_be_a_forks(comparison.revisions) else None
        if proof_env and not refusal:
            proof_env = replace(proof_env, checkout=repository.directory)
            consulting = replace(consulting, proof_env=proof_env)
        report = pipeline.review(comparison.revisions, loaded, progress, consulting)
        cache_memory(model, comparison.head_name, report)
        return report.unproved(refusal)


def _read_sarif(files: Sequence[Path]) -> list[Run]:
    from nitless.graders.imported.reading import read_sarif

    return [run for file in files for run in read_sarif(file)]


def _settings(comparison: Comparison, override: Override, staged: bool) -> LoadedSettings:
    repository, tree = comparison.revisions.repository, comparison.revisions.working_tree
    try:
        return load_settings(repository, comparison.base_tip, comparison.base_name, override)
    except SettingsError:
        if not staged or not tree:
            raise
        # Or the hook would stop the very commit that mends them.
        return load_settings(repository, tree, "the next commit", override)


def _explain_surprises(report: Report) -> None:
    if not report.change.files and not report.skipped and report.complete:
        tell("Nothing differs from the base. To review the last commit, add --base HEAD~1.")
    if SETTINGS_FILE in report.change.by_path:
        tell(f"The change to {SETTINGS_FILE} does not apply until it is on the base.")


def _write_fixes(report: Report) -> bool:
    fixed, left = write_fixes(report.change, report.standing)
    for finding in fixed:
        tell(f"Fixed {location(finding.place)}: {finding.message}")
    for file in left:
        tell(f"Left {file.what} as it is: {file.reason}")
    if not fixed and not left:
        tell("No finding has a checked fix.")
    return bool(fixed)


def _review_pull(
    url: str,
    post: bool,
    form: Format,
    override: Override,
    endpoint: Endpoint | None,
    proof_env: Environment | None,
    imported: Sequence[Run],
) -> ExitCode:
    # githubkit takes a third of a second to import, which a local review need not spend.
    from nitless.github.client import Client
    from nitless.github.history import read_summary
    from nitless.github.host import Host
    from nitless.github.operator import Operator
    from nitless.github.pull_api import PullApi
    from nitless.github.reviewing import NotReviewed, review_pull

    host = Host.from_environment(os.environ)
    ref = host.pull_at(url)
    if post and not host.token:
        raise InputError("--post needs a token; set GITHUB_TOKEN.")
    with showing_progress() as progress, Client(host) as client:
        api = PullApi(client, ref)
        pull = api.pull()
        if post and pull.state != "open":
            raise InputError(f"{ref} is closed; reopen it, or drop --post.")
        summary = read_summary(api) if post else None
        proof_env = proof_env and replace(proof_env, checkout=checkout())
        operator = Operator(
            override,
            endpoint,
            progress,
            proof_env=proof_env,
            is_in_actions=is_in_actions(),
            imported={pull.head.sha: imported},
        )
        # At a terminal it is the operator who asks. In a job, an event does.
        approved = None if operator.is_in_actions else pull.head.sha
        result = review_pull(api, pull, operator, post, summary, approved=approved)
    if isinstance(result, NotReviewed):
        raise InputError(result.reason)
    emit_report(result.report, form)
    if result.shadowed is not None:
        tell("Nothing was posted, as the repository is in shadow mode.")
    if result.publication:
        for warning in result.publication.warnings:
            tell(f"nitless: {warning}")
        new = result.publication.new
        threads = count(sum(finding in result.publication.links for finding in new), "thread")
        tell(f"Posted {count(len(new), 'new finding')} on {ref}, opening {threads}.")
    if result.problem:
        tell(f"nitless: {result.problem}")
    return result.exit_code
