"""Check runs and check suites."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .apps import app_json
from .common import timestamp

if TYPE_CHECKING:
    from ..checks import CheckRun, CheckSuite

_WORST_FIRST = ("action_required", "cancelled", "timed_out", "failure", "success", "neutral")


def check_run_json(run: CheckRun) -> dict:
    suite = run.suite
    url = f"{suite.repo.url}/check-runs/{run.id}"
    return {
        "id": run.id,
        "node_id": f"CR_{run.id}",
        "name": run.name,
        "head_sha": run.head_sha,
        "external_id": run.external_id,
        "url": url,
        "html_url": f"{suite.repo.html_url}/runs/{run.id}",
        "details_url": run.details_url,
        "status": run.status,
        "conclusion": run.conclusion,
        "started_at": run.started_at,
        "completed_at": run.completed_at,
        "output": {
            "title": run.title,
            "summary": run.summary,
            "text": run.text,
            "annotations_count": len(run.annotations),
            "annotations_url": f"{url}/annotations",
        },
        "check_suite": {"id": suite.id},
        "app": app_json(suite.app),
        "pull_requests": _pulls_json(suite),
    }


def check_suite_json(suite: CheckSuite) -> dict:
    pulls, runs = _pulls_json(suite), suite.latest()
    conclusions = {run.conclusion for run in runs}
    finished = None not in conclusions
    worst = next((each for each in _WORST_FIRST if each in conclusions), "skipped")
    url = f"{suite.repo.url}/check-suites/{suite.id}"
    return {
        "id": suite.id,
        "node_id": f"CS_{suite.id}",
        "head_branch": pulls[0]["head"]["ref"] if pulls else None,
        "head_sha": suite.head_sha,
        "status": "completed" if finished else "in_progress",
        "conclusion": worst if finished else None,
        "url": url,
        "check_runs_url": f"{url}/check-runs",
        "latest_check_runs_count": len(runs),
        "before": None,
        "after": suite.head_sha,
        "pull_requests": pulls,
        "app": app_json(suite.app),
        **dict.fromkeys(("created_at", "updated_at"), timestamp(suite.created_at)),
    }


def _pulls_json(suite: CheckSuite) -> list[dict]:
    """GitHub does not connect checks with pull requests from forks."""
    repo = suite.repo
    stub = {"id": repo.id, "url": repo.url, "name": repo.name}
    return [
        {
            "id": pull.id,
            "number": pull.number,
            "url": pull.url,
            "head": {"ref": pull.branch, "sha": pull.head_sha, "repo": stub},
            "base": {"ref": pull.base, "sha": pull.base_sha, "repo": stub},
        }
        for pull in list(repo.pulls.values())
        if pull.head_sha == suite.head_sha and pull.state == "open" and pull.head_repo is repo
    ]
