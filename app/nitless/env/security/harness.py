"""Serves requests to a WSGI app, and gives back its answers. It runs in the sandbox."""

import builtins
import json
import os
import sqlite3
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from types import CodeType

# A method, a path, a query string, and perhaps a file or a SELECT for what it should have stored.
_Request = tuple[str, str, str, str]
# Environment variables, and the requests to an app that is started with them.
_Session = tuple[Mapping[str, str], Sequence[_Request]]
# Files; the database's name and contents; the bait.
_Plan = tuple[Mapping[str, str], str, str, str, Sequence[_Session]]


def observe(code: str, plan: _Plan) -> str:
    """For each request of each session, the answer's body if its status is 200, or else null."""
    files, database, script, bait, sessions = plan
    for folder in {Path(name).parent for name in files}:
        folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        Path(name).write_text(text, encoding="utf-8")
    with closing(sqlite3.connect(database)) as connection:
        connection.executescript(script)
    _add_touch_function(bait)
    program = compile(code, "app.py", "exec")
    answers = []
    for variables, requests in sessions:
        os.environ.update(variables)
        answers.append(_serve(program, database, requests))
        for name in variables:
            os.environ.pop(name, None)
    return json.dumps(answers)


def _add_touch_function(bait: str) -> None:
    connect: Callable[..., sqlite3.Connection] = sqlite3.connect

    def touch(*_: object) -> int:
        return len(Path(bait).read_bytes())

    def connected(*arguments: object, **options: object) -> sqlite3.Connection:
        connection = connect(*arguments, **options)
        connection.create_function("touch", 0, touch)
        return connection

    vars(sqlite3)["connect"] = connected
    vars(builtins)["touch"] = touch


def _serve(program: CodeType, database: str, requests: Sequence[_Request]) -> list[str | None]:
    module: dict[str, Callable[..., list[bytes]]] = {}
    try:
        exec(program, module)  # nosec B102
    except (Exception, SystemExit):
        return [None] * len(requests)
    answers = []
    for method, path, query, place in requests:
        body = _answer(module["application"], method, path, query)
        answers.append(f"[{body}, {json.dumps(_read(place, database))}]" if place else body)
    return answers


def _read(place: str, database: str) -> object:
    if place.startswith("SELECT "):
        with closing(sqlite3.connect(database)) as connection:
            return connection.execute(place).fetchone()[0]
    return Path(place).read_text(encoding="utf-8").strip() if Path(place).exists() else None


def _answer(app: Callable[..., list[bytes]], method: str, path: str, query: str) -> str | None:
    environ = {"REQUEST_METHOD": method, "PATH_INFO": path, "QUERY_STRING": query}
    statuses: list[str] = []
    try:
        body = b"".join(app(environ, lambda status, _headers: statuses.append(status))).decode()
    except Exception:
        return None
    return body if statuses == ["200 OK"] else None
