"""One run of the Action."""

import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from nitless.errors import ExitCode, InputError
from nitless.finding import Finding, Severity
from nitless.github.client import Client
from nitless.github.handler import handle_event
from nitless.github.host import Host
from nitless.github.operator import Operator
from nitless.github.publishing import Publication
from nitless.github.pull_api import ReadOnlyError
from nitless.github.reviewing import NotReviewed, PullReview
from nitless.review import markdown, wording
from nitless.review.escaping import code, prose
from nitless.review.json_report import to_json
from nitless.review.report import Report
from nitless.review.sarif import to_sarif
from nitless_action import runner
from nitless_action.inputs import (
    naming_inputs,
    read_defer_review,
    read_endpoint,
    read_event,
    read_imported,
    read_override,
    read_proof_env,
)
from nitless_action.tools import Tools

# The runner discards a summary above 1 MiB, and a character takes up to four bytes.
_LONGEST_SUMMARY = 250_000
# The runner shows no more of one level.
_MOST_ANNOTATIONS = 10
_MOST_SCORES = 200
_EVENTS_WITH_SECRETS = ("pull_request_target", "issue_comment")
_LEVELS = {Severity.LOW: "notice", Severity.MEDIUM: "warning"}


def run(environment: Mapping[str, str]) -> ExitCode:
    name, payload = read_event(environment)
    operator = Operator(
        read_override(environment),
        read_endpoint(environment),
        runner.log,
        read_defer_review(environment),
        proof_env=read_proof_env(environment),
        is_in_actions=True,
        provide_tools=Tools(environment).provide,
        imported=read_imported(environment, payload),
    )
    host = Host.from_environment(environment)
    if not host.token:
        raise InputError("There is no token; set the `github-token` input, or GITHUB_TOKEN.")
    with Client(host) as client:
        result = handle_event(name, payload, client, operator)
    if isinstance(result, NotReviewed):
        return _without_review(result, environment)
    if result.shadowed is not None:
        return _in_shadow(result, environment)

    report, publication = result.report, result.publication or Publication()
    exit_code = _exit_code(result, operator, name)
    _annotate_problems(result, exit_code)
    if not result.publication:
        _annotate_findings(report.findings)
    runner.log(f"{wording.verdict(report)}.")
    summary = markdown.summary(
        report,
        longest=_LONGEST_SUMMARY,
        links=publication.links if result.publication else None,
        fixed=publication.fixed,
        unchecked=result.verdict.unchecked,
        with_fixes=not result.publication,
        notes=publication.warnings,
    )
    runner.add_to_summary(environment, summary)
    new = publication.new if result.publication else report.standing
    runner.set_outputs(environment, _outputs(report, new, environment))
    return exit_code


def _without_review(result: NotReviewed, environment: Mapping[str, str]) -> ExitCode:
    runner.log(f"No review. {result.reason}")
    rows = [
        f"- {score.outcome.title()}: {prose(score.message)} {code(f'{score.path}:{score.line}')}"
        for score in result.scored.scores
    ]
    heading = f"**Nitless:** no review. {prose(result.reason)}"
    runner.add_to_summary(environment, "\n".join([heading, *rows[:_MOST_SCORES]]))
    if result.is_deferred:
        runner.set_outputs(environment, {"review-deferred": "true"})
    if result.is_blocked:
        runner.annotate("error", result.reason)
    return ExitCode.FINDINGS if result.is_blocked else ExitCode.REVIEWED


def _in_shadow(result: PullReview, environment: Mapping[str, str]) -> ExitCode:
    """With no annotations either, as they show on the pull request."""
    report = result.report
    runner.log(f"{wording.verdict(report)}. {wording.SHADOW}")
    summary = markdown.summary(
        report, longest=_LONGEST_SUMMARY, with_fixes=True, notes=[wording.SHADOW]
    )
    runner.add_to_summary(environment, summary)
    runner.set_outputs(environment, _outputs(report, (), environment))
    is_misconfigured = report.model and report.model.is_misconfigured
    return ExitCode.INCOMPLETE if is_misconfigured else ExitCode.REVIEWED


def _annotate_problems(result: PullReview, exit_code: ExitCode) -> None:
    """They go first, as the runner drops annotations past its limit."""
    if blocking := result.verdict.blocking:
        runner.annotate("error", f"{wording.count(blocking, 'finding')} reached `fail-on`.")
    if isinstance(result.problem, ReadOnlyError):
        runner.log(f"{result.problem.cause}, so findings are annotations and not comments.")
    elif result.problem:
        runner.annotate("error", naming_inputs(str(result.problem)))
    for failure in result.report.failures:
        problem = f"The review is incomplete: {failure.what} {failure.reason}"
        runner.annotate(
            "error" if exit_code == ExitCode.INCOMPLETE else "warning", naming_inputs(problem)
        )
    for warning in result.publication.warnings if result.publication else ():
        runner.annotate("warning", warning)


def _annotate_findings(findings: Sequence[Finding]) -> None:
    shown = [finding for finding in findings if finding.inline]
    shown += [finding for finding in findings if not finding.inline][:_MOST_ANNOTATIONS]
    for finding in shown:
        runner.annotate(
            _LEVELS.get(finding.severity, "error"),
            f"{finding.message} {wording.full_explanation(finding)}",
            title=f"Nitless: {finding.family}",
            file=finding.path,
            line=finding.start_line,
            endLine=finding.line,
        )


def _outputs(
    report: Report, new: Sequence[Finding], environment: Mapping[str, str]
) -> dict[str, object]:
    outputs: dict[str, object] = {
        "findings": len(report.standing),
        "new-findings": len(new),
        "complete": str(report.complete).lower(),
        "head": report.head,
    }
    if temp := environment.get("RUNNER_TEMP"):
        folder = Path(tempfile.mkdtemp(prefix="nitless-report-", dir=temp))
        for output, name, write in (
            ("report", "report.json", to_json),
            ("sarif", "report.sarif", to_sarif),
        ):
            (folder / name).write_text(write(report), encoding="utf-8")
            outputs[output] = folder / name
    return outputs


def _exit_code(result: PullReview, operator: Operator, event: str) -> ExitCode:
    report = result.report
    if result.verdict.blocking:
        return ExitCode.FINDINGS
    if result.problem and not isinstance(result.problem, ReadOnlyError):
        return result.problem.exit_code
    # A fork's run, or Dependabot's, is given no secrets, which is no mistake of the operator's.
    is_keyless = operator.endpoint and not operator.endpoint.key
    is_forks_run = result.pull.is_from_fork and event not in _EVENTS_WITH_SECRETS
    is_denied_secrets = is_keyless and (is_forks_run or result.pull.is_from_bot)
    if report.model and report.model.is_misconfigured and not is_denied_secrets:
        return ExitCode.INCOMPLETE
    if not report.complete and report.settings.fail_on_incomplete:
        return ExitCode.INCOMPLETE
    return ExitCode.REVIEWED
