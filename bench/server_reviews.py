"""The latency, memory and cost of reviews, one at a time: `python -m bench.server_reviews`.

Each is the first review of a one-file pull request, with no model. Memory and CPU time are those of
Nitless's processes, without PostgreSQL's and Redis's.
"""

import time
from contextlib import suppress
from statistics import median

import psutil

from bench.measuring import tree_bytes
from bench.server_rig import Result, Rig, command_line, is_reviewed, percentile, report
from tests.app.deployment import Deployment

_MOST_SECONDS = 5
_MOST_IDLE_MEGABYTES = 300
# From the second fifth of the reviews to the last. The first fifth loads modules and fills pools.
_MOST_GROWTH = 0.05
_FIFTHS = 5


def megabytes(deployment: Deployment) -> float:
    """Resident memory, so pages that processes share count once for each."""
    return sum(tree_bytes(psutil.Process(each.pid)) for each in deployment.processes) / 1e6


def cpu_seconds(deployment: Deployment) -> float:
    """With the analyzers and gits that have ended."""
    total = 0.0
    for pid in deployment.pids:
        with suppress(psutil.NoSuchProcess):
            used = psutil.Process(pid).cpu_times()
            total += used.user + used.system + used.children_user + used.children_system
    return total


def database_bytes(deployment: Deployment) -> int:
    [(size,)] = deployment.sql(
        "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
        if deployment.is_embedded
        else "SELECT pg_database_size(current_database())"
    )
    return size


def spent(rig: Rig) -> dict[str, float]:
    """So far. Requests are the installations', whose quotas bound how much can be reviewed."""
    requests = [each for each in rig.github.requests if each.login == rig.app.login]
    rest = [each for each in requests if each.path != "/graphql"]
    return {
        "rest_requests": len(rest),
        "rest_writes": sum(each.method != "GET" for each in rest),
        "graphql_requests": len(requests) - len(rest),
        "git_requests": len(rig.github.git_requests),
        "cpu_seconds": cpu_seconds(rig.deployment),
        "database_bytes": database_bytes(rig.deployment),
    }


def measure(rig: Rig, size: int) -> Result:
    deployment, posted_at = rig.deployment, []
    rig.github.before("POST", "/reviews$", lambda: posted_at.append(time.monotonic()), times=size)
    idle, before = megabytes(deployment), spent(rig)
    seconds, memory = [], []
    for serial in range(size):
        pull = rig.propose(serial)
        message = rig.message(pull, "opened")
        started = time.monotonic()
        rig.app.deliver(message)
        # Polling the database would compete with the worker for it.
        while len(posted_at) <= serial and time.monotonic() < started + 60:
            time.sleep(0.02)
        deployment.wait_until_idle()
        if not is_reviewed(pull):
            return {"reviews": serial}, {"all reviewed": False}
        seconds.append(posted_at[serial] - started)
        memory.append(megabytes(deployment))
    fifths = [
        median(memory[size * n // _FIFTHS : size * (n + 1) // _FIFTHS]) for n in range(_FIFTHS)
    ]
    growth = fifths[-1] / fifths[1] - 1
    figures = {
        "reviews": size,
        "first_seconds": seconds[0],
        "p50_seconds": percentile(seconds, 50),
        "p95_seconds": percentile(seconds, 95),
        "most_seconds": max(seconds),
        "idle_megabytes_before": idle,
        "idle_megabytes_after": memory[-1],
        "megabytes_by_fifth": [round(each, 1) for each in fifths],
        "memory_growth": growth,
        **{f"{name}_a_review": (now - before[name]) / size for name, now in spent(rig).items()},
    }
    targets = {
        "every review within 5 s": max(seconds) < _MOST_SECONDS,
        "memory flat": growth < _MOST_GROWTH,
    }
    if deployment.is_embedded:
        targets["idle under 300 MB"] = max(idle, memory[-1]) < _MOST_IDLE_MEGABYTES
    return figures, targets


if __name__ == "__main__":
    options = command_line(__doc__, "reviews", 200, _FIFTHS).parse_args()
    report(options, lambda rig: measure(rig, options.size), 300 + 10 * options.size)
