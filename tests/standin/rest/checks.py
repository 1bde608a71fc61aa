"""Check runs. A request is checked in full before any of it is stored."""

import time
from datetime import datetime

from .. import limits
from ..checks import CheckRun, CheckSuite
from ..payloads.checks import check_run_json
from ..payloads.common import present, timestamp
from ..wire import ApiError, Response, not_found, validation_failed
from .call import Call
from .fields import Fields
from .routing import REPO, Routes

routes = Routes("checks")

_STATUSES = ("queued", "in_progress", "completed")
# Only GitHub itself may conclude `stale`.
_CONCLUSIONS = (
    "action_required",
    "cancelled",
    "failure",
    "neutral",
    "success",
    "skipped",
    "timed_out",
)


@routes.on("POST", REPO + "/check-runs")
def create_check_run(call: Call) -> Response:
    repo, app = call.repo, call.installation_token.installation.app
    name, sha = call.fields.required("name"), call.fields.required("head_sha")
    changes = _changes(call.fields, creating=True)
    if repo.git.resolve(sha) != sha:
        raise ApiError(422, f"No commit found for SHA: {sha}")
    new_suite = CheckSuite(call.site.next_id(), repo, app, sha, int(time.time()))
    suite = repo.check_suites.setdefault((app.id, sha), new_suite)
    run = CheckRun(call.site.next_id(), suite, _now())
    _apply(run, changes)
    suite.runs.append(run)
    namesakes = [each for each in suite.runs if each.name == name]
    if len(namesakes) > limits.SAME_NAMED_CHECK_RUNS:
        suite.runs.remove(namesakes[0])
    return Response(check_run_json(run), 201)


@routes.on("PATCH", REPO + "/check-runs/{check_run_id}")
def update_check_run(call: Call) -> dict:
    wanted = int(call.arguments["check_run_id"])
    run = next((run for run in call.repo.check_runs() if run.id == wanted), None)
    if run is None:
        raise not_found()
    if run.suite.app is not call.installation_token.installation.app:
        raise ApiError(403, "A check run can only be modified by the App that created it.")
    _apply(run, _changes(call.fields, creating=False))
    return check_run_json(run)


@routes.on("GET", REPO + "/commits/{ref}/check-runs")
def list_check_runs(call: Call) -> Response:
    repo, query, ref = call.repo, call.query, call.arguments["ref"]
    sha = repo.git.resolve(ref)
    if sha is None:
        raise ApiError(422, f"No commit found for SHA: {ref}")
    which = Fields(query).optional("filter", among=("latest", "all"))
    runs = [
        run
        for run in reversed(repo.check_runs(sha))
        if (which == "all" or run in run.suite.latest())
        and query.get("check_name") in (None, run.name)
        and query.get("status") in (None, run.status)
        and query.get("app_id") in (None, str(run.suite.app.id))
    ]
    page = call.page(runs, check_run_json)
    page.body = {"total_count": len(runs), "check_runs": page.body}
    return page


def _apply(run: CheckRun, changes: dict) -> None:
    # Each update appends, so a retry duplicates.
    run.annotations += changes.pop("annotations", [])
    if "conclusion" in changes:
        changes = {"completed_at": _now(), **changes, "status": "completed"}
    elif run.conclusion:
        # GitHub documents no way to reopen a run, so a client must not count on one.
        changes.pop("status", None)
    for name, value in changes.items():
        setattr(run, name, value)
    run.history.append((run.status, run.conclusion))


def _changes(fields: Fields, creating: bool) -> dict:
    changes = present(
        **{name: fields.optional(name) for name in ("name", "external_id", "details_url")},
        **{name: _moment(fields, name) for name in ("started_at", "completed_at")},
        status=fields.optional("status", among=_STATUSES),
        conclusion=fields.optional("conclusion", among=_CONCLUSIONS),
        actions=fields.at_most(limits.CHECK_ACTIONS, "actions", list),
    )
    if changes.get("status") == "completed" or "completed_at" in changes:
        fields.required("conclusion")
    for action in map(Fields, changes.get("actions", ())):
        for name, longest in (("label", 20), ("description", 40), ("identifier", 20)):
            action.required(name)
            action.at_most(longest, name)
    if (output := fields.optional("output", dict)) is not None:
        changes |= _output(Fields(output), creating)
    return changes


def _output(output: Fields, creating: bool) -> dict:
    output.required("summary")
    annotations = output.at_most(limits.ANNOTATIONS, "annotations", list)
    for annotation in annotations or ():
        _check_annotation(Fields(annotation))
    return present(
        title=output.required("title") if creating else output.optional("title"),
        summary=output.at_most(limits.CHECK_TEXT_CHARACTERS, "summary"),
        text=output.at_most(limits.CHECK_TEXT_CHARACTERS, "text"),
        annotations=annotations,
    )


def _check_annotation(fields: Fields) -> None:
    fields.required("path")
    fields.required("annotation_level", among=("notice", "warning", "failure"))
    fields.at_most(limits.ANNOTATION_TITLE_CHARACTERS, "title")
    for text in (fields.required("message"), fields.optional("raw_details") or ""):
        if len(text.encode()) > limits.ANNOTATION_BYTES:
            raise validation_failed("CheckRun", "annotations", "is too long (maximum is 64 KB)")
    start, end = fields.required("start_line", int), fields.required("end_line", int)
    columns = [fields.optional(name, int) for name in ("start_column", "end_column")]
    if start != end and columns != [None, None]:
        raise validation_failed("CheckRun", "annotations", "columns need a single line")


def _moment(fields: Fields, name: str) -> str | None:
    text = fields.optional(name)
    try:
        return None if text is None else timestamp(int(datetime.fromisoformat(text).timestamp()))
    except ValueError:
        raise validation_failed("CheckRun", name, "is not an ISO 8601 time") from None


def _now() -> str:
    return timestamp(int(time.time()))
