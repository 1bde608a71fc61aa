"""What the server's benchmarks share: the stand-in, a deployment, and the command line."""

import argparse
import json
import math
import signal
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from tests import services
from tests.app.deployment import Deployment
from tests.standin import GitHubStandIn
from tests.standin.app import App
from tests.standin.pull import Pull
from tests.standin.repository import Repository
from tests.standin.webhooks import Message

_MODES = ("embedded", "postgres")
_INSTALLATIONS = 5
_SOUND = "def total(prices):\n    return sum(prices)\n"
# One finding: `discount` is not defined.
_BROKEN = "def total_{}(prices):\n    return sum(prices) - discount\n"

# The figures, and for each target whether it was met.
Result = tuple[dict[str, object], dict[str, bool]]


@dataclass
class Rig:
    github: GitHubStandIn
    app: App
    repos: list[Repository]
    deployment: Deployment
    redis: services.Redis | None

    def propose(self, serial: int) -> Pull:
        """A small pull request with one defect, in each installation by turns."""
        repo, branch = self.repos[serial % len(self.repos)], f"change{serial}"
        repo.commit(branch, {"part0.py": _BROKEN.format(0)})
        return repo.open_pull(branch)

    def push(self, pull: Pull) -> None:
        """One more file, with one more defect."""
        part = len(pull.diff().files)
        pull.repo.commit(pull.branch, {f"part{part}.py": _BROKEN.format(part)})

    def message(self, pull: Pull, action: str) -> Message:
        return self.app.prepare("pull_request", pull.event(action))

    def stored(self) -> set[str]:
        return {guid for (guid,) in self.deployment.sql("SELECT guid FROM deliveries")}


def is_reviewed(pull: Pull) -> bool:
    """At its head: every defect has a thread, and the check says that the review ran."""
    threads = {comment.path for comment in pull.review_comments}
    conclusions = {run.conclusion for run in pull.repo.check_runs(pull.head_sha)}
    return threads == {file.path for file in pull.diff().files} and conclusions == {"success"}


def percentile(values: Sequence[float], percent: int) -> float:
    return sorted(values)[math.ceil(len(values) * percent / 100) - 1]


def command_line(description: str, unit: str, size: int, least: int) -> argparse.ArgumentParser:
    def count(text: str) -> int:
        if int(text) < least:
            raise argparse.ArgumentTypeError(f"give {least} or more")
        return int(text)

    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--size", type=count, default=size, help=f"{unit}; by default {size}")
    parser.add_argument("--mode", choices=_MODES, help="by default both")
    parser.add_argument("--keep", type=Path, help="a folder in which to leave the logs and data")
    return parser


def report(options: argparse.Namespace, measure: Callable[[Rig], Result], seconds: int) -> None:
    """Measure in each mode for at most `seconds`, print, and exit with 1 if a target is missed."""
    # Both unwind the stack, so that no server outlives the benchmark.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("Stopped."))
    signal.signal(signal.SIGALRM, _out_of_time)
    results = {}
    for mode in [options.mode] if options.mode else _MODES:
        signal.alarm(seconds)
        try:
            with _rig(mode, options.keep) as rig:
                figures, targets = measure(rig)
        except (TimeoutError, _OutOfTimeError) as error:
            figures, targets = {"error": str(error)}, {"finished": False}
        signal.alarm(0)
        results[mode] = {
            **{name: round(v, 3) if isinstance(v, float) else v for name, v in figures.items()},
            "missed": [name for name, is_met in targets.items() if not is_met],
        }
    print(json.dumps(results, indent=2))
    sys.exit(any(result["missed"] for result in results.values()))


class _OutOfTimeError(Exception):
    """Not a TimeoutError, which the stand-in's sender would take for a slow answer."""


def _out_of_time(*_: object) -> None:
    raise _OutOfTimeError("the benchmark ran past its time limit")


@contextmanager
def _rig(mode: str, keep: Path | None) -> Iterator[Rig]:
    with ExitStack() as stack:
        if keep:
            keep.mkdir(parents=True, exist_ok=True)
            folder = Path(tempfile.mkdtemp(prefix=f"{mode}-", dir=keep))
        else:
            # A killed worker's analyzer may still be writing there.
            scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
            folder = Path(stack.enter_context(scratch))
        github = stack.enter_context(GitHubStandIn(folder))
        app = github.create_app()
        repos = [
            github.create_repo(f"team{n}/shop", {"cart.py": _SOUND}) for n in range(_INSTALLATIONS)
        ]
        for repo in repos:
            app.install(repo)
        postgres = redis = None
        if mode == "postgres":
            postgres = stack.enter_context(services.postgres())
            redis = stack.enter_context(services.redis())
        deployment = stack.enter_context(Deployment(folder, app.environment, postgres, redis))
        app.webhook_url = deployment.webhook_url
        yield Rig(github, app, repos, deployment, redis)
