"""Deliveries from 20 clients at once, while workers review: `python -m bench.server_load`."""

import json
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import urlsplit

from bench.server_rig import Result, Rig, command_line, is_reviewed, percentile, report
from tests.standin.webhooks import Message

_CLIENTS = 20
_DELIVERIES_A_PULL = 20
_MOST_P99_MILLISECONDS = 250


def send(port: int, messages: list[Message]) -> tuple[list[tuple[int, float]], float]:
    """Each answer's status and seconds, and the seconds that they all took."""
    command = [sys.executable, "-I", Path(__file__).with_name("server_client.py"), str(port)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with ExitStack() as stack:
        clients = []
        for n in range(_CLIENTS):
            clients.append(client := stack.enter_context(subprocess.Popen(command, **pipes)))
            stack.callback(client.kill)
            share = [(each.headers, each.body.decode()) for each in messages[n::_CLIENTS]]
            print(json.dumps(share), file=client.stdin, flush=True)
        for client in clients:
            client.stdout.readline()
        started = time.monotonic()
        for client in clients:
            client.stdin.close()
        answers = [answer for client in clients for answer in json.loads(client.stdout.readline())]
        return answers, time.monotonic() - started


def measure(rig: Rig, size: int) -> Result:
    pulls = [rig.propose(n) for n in range(size // _DELIVERIES_A_PULL)]
    messages = [rig.message(pulls[n % len(pulls)], "synchronize") for n in range(size)]
    answers, seconds = send(urlsplit(rig.deployment.url).port, messages)
    stored = len(rig.stored() & {message.guid for message in messages})
    [(jobs,)] = rig.deployment.sql("SELECT count(DISTINCT delivery) FROM jobs")
    started = time.monotonic()
    rig.deployment.wait_until_idle(60 + 10 * len(pulls))
    milliseconds = [1000 * taken for _, taken in answers]
    figures = {
        "deliveries": size,
        "clients": _CLIENTS,
        "accepted": sum(status == 202 for status, _ in answers),
        "stored": stored,
        "jobs": jobs,
        "deliveries_a_second": size / seconds,
        "p50_milliseconds": percentile(milliseconds, 50),
        "p99_milliseconds": percentile(milliseconds, 99),
        "most_milliseconds": max(milliseconds),
        "pulls": len(pulls),
        "reviewed": sum(map(is_reviewed, pulls)),
        "seconds_to_drain": time.monotonic() - started,
    }
    return figures, {
        "all accepted": figures["accepted"] == size,
        "all stored, each with its job": stored == jobs == size,
        "p99 under 250 ms": figures["p99_milliseconds"] < _MOST_P99_MILLISECONDS,
        "all reviewed": figures["reviewed"] == len(pulls),
    }


if __name__ == "__main__":
    options = command_line(__doc__, "deliveries", 1000, _CLIENTS).parse_args()
    report(options, lambda rig: measure(rig, options.size), 300 + options.size)
