"""How long each page and read route of a real `nitless-server serve` takes on a large store.

    python -m bench.dashboard

Each is asked for several times in a row. The server caches no answer, but a page's first includes
loading its templates and libraries, and drawing its chart. CPU time, which a busy machine distorts
less, is the server's and the database's. It exits with 1 if any answer takes 300 ms.
"""

import argparse
import os
import signal
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from statistics import median

import httpx
import psutil

from bench.dashboard_data import LAYOUTS, fill
from bench.measuring import Timing
from nitless_webhook.access.guard import COOKIE
from nitless_webhook.access.users import Users
from nitless_webhook.database import Database
from tests import services
from tests.app.deployment import Deployment

_DATABASES = ("sqlite", "postgres")
_TARGET_MS = 300
_PASSWORD = "correct horse battery"
_PERIODS = (7, 30, 90, 365, "all")
_GRANTS = [f"acme/service{number}" for number in range(1, 21)]


def paths(client: httpx.Client, is_admin: bool) -> Iterator[str]:
    """The first repository is the busiest."""

    def last_page(path: str) -> int:
        return max(0, int(client.get(path).raise_for_status().json()["total"]) - 25)

    for days in _PERIODS:
        yield from (f"/?days={days}", f"/?repository=1&days={days}", f"/repositories/1?days={days}")
    latest = client.get("/api/findings?repository_id=1&limit=50").json()["items"]
    busiest = max(latest, key=lambda one: sum(one["pull"] == other["pull"] for other in latest))
    pull = busiest["pull"]
    yield from ("/repositories", "/repositories/1/pulls", f"/repositories/1/pulls/{pull}")
    pulls = client.get("/api/statistics?repository_id=1").json()["pulls"]
    yield f"/repositories/1/pulls?offset={max(0, pulls - 25)}"
    for query in ("", "&outcome=fixed", f"&offset={last_page('/api/findings?repository_id=1')}"):
        yield f"/repositories/1/findings?days=all{query}"
    for part in ("", "/1", "/1/rules", "/1/mutes"):
        yield f"/api/repositories{part}"
    yield from ("/api/statistics", "/api/statistics?repository_id=1")
    yield from (f"/api/reviews/{busiest['review_id']}", f"/api/findings?pull={pull}")
    yield f"/api/findings?review_id={busiest['review_id']}"
    yield "/api/exports?repository_id=1&days=1"
    for path in ("/api/reviews", "/api/findings", "/api/outcomes"):
        yield from (path, f"{path}?offset={last_page(path)}", f"{path}?repository_id=1&pull={pull}")
    for path in ("/api/findings", "/api/outcomes"):
        yield f"{path}?severity=high&outcome=rejected&days=90"
    if is_admin:
        jobs, deliveries = (last_page(f"/api/operations/{x}") for x in ("jobs", "deliveries"))
        for query in ("", "?status=skipped", "?repository=1", f"?repository=1&pull={pull}"):
            yield f"/operations{query}"
        yield from (f"/operations?pull={pull}", f"/operations?jobs={jobs}&deliveries={deliveries}")
        yield from (f"/api/operations/{name}" for name in ("queue", "jobs", "deliveries"))


def timed(client: httpx.Client, path: str, processes: Sequence[psutil.Process]) -> Timing:
    def cpu_seconds() -> float:
        total = 0.0
        for each in processes:
            with suppress(psutil.NoSuchProcess):
                total += sum(each.cpu_times()[:4])
        return total

    before, started = cpu_seconds(), time.perf_counter()
    client.get(path).raise_for_status()
    return Timing(time.perf_counter() - started, cpu_seconds() - before)


def serving(deployment: Deployment) -> list[psutil.Process]:
    """The web process, and any of PostgreSQL's."""
    started = psutil.Process().children(recursive=True)
    return [psutil.Process(deployment.server.pid), *(p for p in started if p.name() == "postgres")]


@contextmanager
def served(name: str, layout: str, findings: int) -> Iterator[Deployment]:
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        own = (services.postgres(), services.redis()) if name == "postgres" else ()
        inherited = {key: value for key, value in os.environ.items() if key == "PYTHONPATH"}
        deployment = Deployment(folder, inherited, *map(stack.enter_context, own), workers=0)
        deployment.home.mkdir()
        url = deployment.environment.get("NITLESS_DATABASE_URL")
        database = Database(url or f"sqlite:///{deployment.home}/nitless.db", migrating=True)
        fill(database.engine, layout, findings)
        users = Users(database)
        for user in ("admin", "viewer"):
            users.add(user, _PASSWORD, user == "admin")
        users.grant("viewer", _GRANTS)
        database.engine.dispose()
        yield stack.enter_context(deployment)


@contextmanager
def signed_in(url: str, user: str) -> Iterator[httpx.Client]:
    login = {"username": user, "password": _PASSWORD}
    with httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
        token = client.post("/api/auth/login", json=login).json()["access_token"]
        cookie = client.post("/login", data=login).cookies[COOKIE]
        client.headers.update({"Authorization": f"Bearer {token}", "Cookie": f"{COOKIE}={cookie}"})
        yield client


def measure(deployment: Deployment, runs: int) -> float:
    """Prints a line for each, and gives the slowest answer of all."""
    tables = ("findings", "scores", "subjects", "reviews", "jobs", "deliveries")
    sizes = (f"{deployment.sql(f'SELECT COUNT(*) FROM {t}')[0][0]:,} {t}" for t in tables)
    print(
        ", ".join(sizes),
        "    ms to answer        ms of CPU",
        " first median  worst  first median",
        sep="\n",
    )
    slowest = 0.0
    for user in ("admin", "viewer"):
        with signed_in(deployment.url, user) as client:
            for path in paths(client, user == "admin"):
                processes = serving(deployment)
                times, cpu = zip(
                    *(timed(client, path, processes) for _ in range(runs)), strict=True
                )
                row = times[0], median(times), max(times), cpu[0], median(cpu)
                figures = "".join(f"{seconds * 1000:6.0f} " for seconds in row)
                print(f"{figures} {user:<6} {path}", flush=True)
                slowest = max(slowest, max(times) * 1000)
    return slowest


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--findings", type=int, default=100_000)
    parser.add_argument("--database", choices=_DATABASES, help="by default both")
    parser.add_argument("--layout", choices=LAYOUTS, help="by default both")
    # More would pass the rate limit, which stays on.
    parser.add_argument("--runs", type=int, choices=range(1, 10), default=5)
    options = parser.parse_args()
    # It unwinds the stack, so that no server outlives the benchmark.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("Stopped."))
    slowest = 0.0
    for name in [options.database] if options.database else _DATABASES:
        for layout in [options.layout] if options.layout else LAYOUTS:
            print(f"\n{name}, {layout}", flush=True)
            with served(name, layout, options.findings) as deployment:
                slowest = max(slowest, measure(deployment, options.runs))
    print(f"\nThe slowest answer took {slowest:.0f} ms; the target is under {_TARGET_MS}.")
    sys.exit(slowest >= _TARGET_MS)


if __name__ == "__main__":
    main()
