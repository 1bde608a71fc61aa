"""One client of the load benchmark: `server_client.py PORT`.

Reads its deliveries as a line of JSON, says that it is ready, and starts when stdin closes. It is a
process of its own, so that its timings include no wait for the stand-in's interpreter lock.
"""

import json
import sys
import time
from contextlib import closing
from http.client import HTTPConnection, HTTPException

# As long as GitHub waits.
_SECONDS = 10


def post(port: int, headers: dict[str, str], body: str) -> tuple[int, float]:
    """The status, or 0 for no answer, and the seconds. Each has a new connection."""
    started = time.perf_counter()
    try:
        with closing(HTTPConnection("127.0.0.1", port, timeout=_SECONDS)) as link:
            link.request("POST", "/webhook", body.encode(), headers)
            answer = link.getresponse()
            answer.read()
            status = answer.status
    except (OSError, HTTPException):
        status = 0
    return status, time.perf_counter() - started


def main() -> None:
    deliveries = json.loads(sys.stdin.readline())
    print("ready", flush=True)
    sys.stdin.read()
    print(json.dumps([post(int(sys.argv[1]), *delivery) for delivery in deliveries]), flush=True)
    # An interpreter that exits takes the processor from those still being timed.
    time.sleep(_SECONDS)


if __name__ == "__main__":
    main()
