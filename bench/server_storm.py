"""The faults that `bench.server_faults` inflicts, in rounds of one SIGKILL each."""

import random
import threading
import time
from collections import Counter

from bench.server_rig import Rig
from tests.app.deployment import wait_until
from tests.standin.pull import Pull
from tests.standin.webhooks import Message

# The stand-in has read the request by the time of the kill and goes on to serve it, so a write is
# stored and its sender never hears of that.
_AT_REQUEST = {
    "review stored": ("POST", "/reviews$"),
    "summary stored": ("POST", r"/issues/\d+/comments$"),
    "check created": ("POST", "/check-runs$"),
    "check concluded": ("PATCH", r"/check-runs/\d+$"),
    "fetching": ("POST", "/git-upload-pack$"),
}
_MOMENTS = (*_AT_REQUEST, "just accepted", "at random")
_READS = (("GET", r"/pulls/\d+$"), ("GET", "/check-runs$"), ("POST", "/graphql$"))
_WRITES = tuple(request for moment, request in _AT_REQUEST.items() if moment != "fetching")
_PATIENCE = 180


class Storm:
    def __init__(self, rig: Rig, seed: int) -> None:
        self._rig, self._random = rig, random.Random(seed)
        self._moments = self._random.sample(_MOMENTS, len(_MOMENTS))
        self.pulls: list[Pull] = []
        self.kills: Counter[str] = Counter()
        self.flushes = 0
        # For each job that was running at a kill, from the restart until it was taken up again.
        self.resume_seconds: list[float] = []

    def round(self) -> None:
        rig, deployment = self._rig, self._rig.deployment
        moment = self._moments[len(self.pulls) % len(self._moments)]
        # Every worker, since any of them may hold the job.
        victims = list(deployment.workers)
        if deployment.is_embedded or self._random.random() < 0.5:
            victims.append(deployment.server)
        self._plan_refusals(sparing=_AT_REQUEST.get(moment))
        self._deliver_and_kill(self._changes(), moment, victims)
        self.kills[moment] += 1
        held = deployment.sql("SELECT id, lease FROM jobs WHERE state = 'running'")
        if self._random.random() < 0.5:
            # With the server down, only a redelivery tells of this. With it up, the wake is lost.
            rig.app.deliver(self._push(self.pulls[-1]))
        if rig.redis:
            rig.redis.flush()
            self.flushes += 1
        restarted = time.monotonic()
        deployment.start(*victims)
        for job, lease in held:
            self._wait_for_resumption(job, lease)
            self.resume_seconds.append(time.monotonic() - restarted)
        if rig.redis:
            # Again, under workers that are listening.
            rig.redis.flush()
            self.flushes += 1
        deployment.wait_until_idle(_PATIENCE)

    def _changes(self) -> list[Message]:
        """A new pull request with a burst of pushes, perhaps one to the last; twice, shuffled."""
        # Only every other one, as a push would mend a review that the last round lost.
        messages = [self._push(self.pulls[-1])] if len(self.pulls) % 2 else []
        self.pulls.append(pull := self._rig.propose(len(self.pulls)))
        messages.append(self._rig.message(pull, "opened"))
        messages += [self._push(pull) for _ in range(self._random.randint(1, 3))]
        return self._random.sample(messages * 2, len(messages) * 2)

    def _push(self, pull: Pull) -> Message:
        self._rig.push(pull)
        return self._rig.message(pull, "synchronize")

    def _plan_refusals(self, sparing: tuple[str, str] | None) -> None:
        """The request that brings the kill is spared, so that its write is stored."""
        github, choose = self._rig.github, self._random.choice
        writes = [request for request in _WRITES if request != sparing]
        github.fail(*choose(_READS))
        github.fail(*choose(writes), after_write=choose([True, False]))
        limited = choose([*_READS, *writes])
        github.rate_limit(*limited, choose(["primary", "secondary"]), seconds=2)

    def _deliver_and_kill(self, messages: list[Message], moment: str, victims: list) -> None:
        killed = threading.Event()

        def kill() -> None:
            self._rig.deployment.kill(*victims)
            killed.set()

        if moment in _AT_REQUEST:
            self._rig.github.before(*_AT_REQUEST[moment], kill)
        for message in messages:
            self._rig.app.deliver(message)
        if moment not in _AT_REQUEST:
            time.sleep(self._random.uniform(0.1, 3) if moment == "at random" else 0)
            kill()
        wait_until(killed.is_set, f"the moment '{moment}'", _PATIENCE)

    def _wait_for_resumption(self, job: int, lease: str) -> None:
        query = "SELECT id FROM jobs WHERE id = :job AND (state = 'done' OR lease != :lease)"
        sql = self._rig.deployment.sql
        wait_until(lambda: sql(query, job=job, lease=lease), f"job {job} to resume", _PATIENCE)
