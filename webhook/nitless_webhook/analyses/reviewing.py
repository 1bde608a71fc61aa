"""Reviewing what a user sent or named. Nothing is posted, and nothing is scored."""

import tempfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from nitless.agents.explanation import code_around
from nitless.agents.sources import Sources
from nitless.change.model import Revisions
from nitless.change.writing import commit_of, revisions_of
from nitless.errors import InputError
from nitless.finding import Reason, Skipped
from nitless.github.client import Client
from nitless.github.fetching import layers_beneath
from nitless.github.host import PullRef
from nitless.github.metering import metered_alone
from nitless.github.mirror import Mirror
from nitless.github.operator import Operator
from nitless.github.pull_api import PullApi
from nitless.github.repo_api import RepoApi
from nitless.github.reviewing import NotReviewed, review_pull
from nitless.outcomes.reviewed import KeptFinding
from nitless.review import pipeline
from nitless.review.keeping import coverage_of, kept_findings
from nitless.review.report import Report
from nitless.review.selection import ranked
from nitless.review.settings import LoadedSettings, load_settings, stacked
from nitless.review.wording import count
from nitless.store.cache import Cache
from nitless.store.text import storable
from nitless_webhook.analyses.sent import Sent
from nitless_webhook.analyses.views import Findings, Stored

_MOST_FINDINGS = 500


def review_sent(sent: Sent, operator: Operator, cache: Cache) -> Report:
    """Under the operator's settings alone."""
    loaded = stacked(operator.defaults, operator.override)
    loaded = replace(loaded, settings=sent.narrowed(loaded.settings))
    with tempfile.TemporaryDirectory(prefix="nitless-") as scratch:
        revisions = revisions_of(sent.before, sent.after, Path(scratch))
        return sent.sifted(_review(revisions, loaded, operator, cache))


def review_repository(
    api: RepoApi, mirror: Mirror, branch: str, operator: Operator, cache: Cache
) -> Report:
    """Its code is never run, as no collaborator has asked for that."""
    operator.progress(f"Fetching {api.owner}/{api.name}")
    beneath, tip = layers_beneath(api, operator), mirror.fetch_with_default_tip()
    repository = mirror.repository
    loaded = load_settings(repository, tip, branch, operator.override, beneath)
    return _review(Revisions(repository, commit_of(repository, {}), tip), loaded, operator, cache)


def review_pull_request(client: Client, name: str, number: int, operator: Operator) -> Report:
    owner, repo = name.split("/")
    api = PullApi(client, PullRef(owner, repo, number))
    try:
        pull = api.pull()
    except InputError as error:
        raise InputError(f"The App sees no pull request {number} in {name}.") from error
    result = review_pull(api, pull, operator, post=False)
    if isinstance(result, NotReviewed):
        raise InputError(result.reason)
    return result.report


def stored(
    report: Report,
    can_run: bool = False,
    shown: Callable[[KeptFinding], KeptFinding] = lambda same: same,
    has_commits: bool = True,
) -> Stored:
    report = _within_limits(report)
    kept = list(map(shown, kept_findings(report)))
    coverage = coverage_of(report).model_copy(update={} if has_commits else {"base": ""})
    result = Findings(
        **dict(coverage),
        head=report.head if has_commits else "",
        findings=[each for each in kept if not each.withheld],
        withheld=[each for each in kept if each.withheld],
        files_checked=len(report.checked),
        can_ask=report.model is not None,
        can_run=can_run,
    )
    sources = Sources(report.change, report.settings)
    contexts = [
        # A finding with no code is about a secret.
        storable(code_around(sources, found.path, found.line))
        if each.code and sources.can_show(found.path)
        else ""
        for found, each in zip(report.findings, result.findings, strict=True)
        if report.model
    ]
    return Stored(result=result, contexts=contexts)


def _review(
    revisions: Revisions, loaded: LoadedSettings, operator: Operator, cache: Cache
) -> Report:
    with metered_alone(operator.endpoint, cache, loaded.settings) as allowance:
        consulting = pipeline.Consulting(allowance.model)
        return allowance.noted_in(pipeline.review(revisions, loaded, operator.progress, consulting))


def _within_limits(report: Report) -> Report:
    """The cap on comments spares a pull request's readers, and has no place here."""
    findings = ranked(report.standing)
    withheld = [held for held in report.withheld if held.reason != Reason.OVER_CAP]
    left = sum(max(0, len(each) - _MOST_FINDINGS) for each in (findings, withheld))
    cut = Skipped(count(left, "finding"), f"past the limit of {_MOST_FINDINGS}, and not listed")
    return replace(
        report,
        findings=tuple(findings[:_MOST_FINDINGS]),
        withheld=tuple(withheld[:_MOST_FINDINGS]),
        failures=(*report.failures, *([cut] if left else [])),
    )
