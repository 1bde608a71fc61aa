"""Input at each limit of docs/limits.md and just past it: `python -m bench.limits [NAME]...`.

Real commands and servers take it, and are killed at 5 minutes or 3 GB. It exits with 1 if one is
killed, or answers otherwise than the page says. Memory is that of all their processes together.
"""

import argparse
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path

import psutil

from bench.limit_cases import CASES, Attempt
from bench.measuring import tree_bytes

_MOST_SECONDS = 300
_MOST_BYTES = 3e9


def capped(attempt: Attempt) -> tuple[object, float, float]:
    """Its answer, seconds and peak megabytes."""
    own, peak, started = psutil.Process(), 0, time.monotonic()
    with ThreadPoolExecutor(1) as pool:
        answer = pool.submit(attempt)
        while True:
            peak = max(peak, sum(map(_bytes_of, own.children())))
            seconds = time.monotonic() - started
            if answer.done():
                return answer.exception() or answer.result(), seconds, peak / 1e6
            if seconds > _MOST_SECONDS or peak > _MOST_BYTES:
                for child in own.children(recursive=True):
                    with suppress(psutil.NoSuchProcess):
                        child.kill()
                return "killed", seconds, peak / 1e6
            wait([answer], timeout=0.05)


def _bytes_of(process: psutil.Process) -> int:
    try:
        return tree_bytes(process)
    except psutil.NoSuchProcess:
        return 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(CASES))
    names = parser.parse_args().names or list(CASES)
    if unknown := set(names) - set(CASES):
        parser.error(f"there is no case {unknown.pop()!r}")
    wrong = 0
    for name in names:
        prepare, answers = CASES[name]
        for is_past, expected in zip((False, True), answers, strict=True):
            with tempfile.TemporaryDirectory() as folder, prepare(Path(folder), is_past) as attempt:
                answer, seconds, megabytes = capped(attempt)
            wrong += answer != expected
            remark = "" if answer == expected else f", but should be {expected}"
            side = "past" if is_past else "at"
            print(f"{name:<18}{side:<5}{seconds:6.1f} s{megabytes:6.0f} MB  {answer}{remark}")
            sys.stdout.flush()
    sys.exit(bool(wrong))


if __name__ == "__main__":
    main()
