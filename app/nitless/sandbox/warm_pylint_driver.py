"""The worker behind `warm_pylint.py`. `launcher.py` runs it, with its scratch folder as argument.

Standard input is a socket over which other sockets arrive. For each it forks a process that reads
a program as a line of JSON, and answers with another.
"""

import gc
import io
import json
import os
import shutil
import signal
import socket
import sys
from collections.abc import Sequence
from pathlib import Path

from pylint.lint import PyLinter, Run
from pylint.reporters import CollectingReporter

_SECONDS = 30
_MOST_AT_ONCE = min(os.cpu_count() or 1, 8)


def _lint(linter: PyLinter, name: str, code: str) -> list[tuple[int, str, str]]:
    sys.stdin = io.TextIOWrapper(io.BytesIO(code.encode()))
    linter.set_reporter(reporter := CollectingReporter())
    linter.check([name])
    return sorted((message.line, message.symbol, message.msg) for message in reporter.messages)


def _answer(linter: PyLinter, descriptor: int) -> None:
    signal.alarm(_SECONDS)
    with socket.socket(fileno=descriptor) as client, client.makefile("rb") as requests:
        messages = _lint(linter, "program.py", json.loads(requests.readline()))
        client.sendall(json.dumps(messages).encode() + b"\n")


def _serve(linter: PyLinter, control: socket.socket) -> None:
    running = 0
    while descriptors := socket.recv_fds(control, 1, 1)[1]:
        while running and os.waitpid(-1, 0 if running >= _MOST_AT_ONCE else os.WNOHANG)[0]:
            running -= 1
        if not os.fork():
            try:
                control.close()
                _answer(linter, descriptors[0])
            finally:
                os._exit(0)
        running += 1
        os.close(descriptors[0])


def _main(arguments: Sequence[str]) -> None:
    scratch, control = Path(arguments[0]), socket.socket(fileno=os.dup(0))
    try:
        sys.stdin = io.TextIOWrapper(io.BytesIO())
        options = [f"--rcfile={os.devnull}", "--persistent=n", "--from-stdin", "empty.py"]
        linter = Run(options, reporter=CollectingReporter(), exit=False).linter
        _lint(linter, "warm_up.py", (scratch / "warm_up.txt").read_text("utf-8"))
        # A collection in a forked process would copy every page of the syntax trees.
        gc.freeze()
        _serve(linter, control)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


if __name__ == "__main__":
    _main(sys.argv[1:])
