"""`nitless env`."""

import os
import signal
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from nitless.cli.listening import address_of, listen
from nitless.cli.options import EnvFile, Host, Port
from nitless.cli.output import emit, tell
from nitless.cli.running import new_group
from nitless.errors import ExitCode, InputError, needs_extra
from nitless.review.wording import count

# The environment is slow to import, and `nitless --help` imports this module.
if TYPE_CHECKING:
    from nitless.env.library import Library
    from nitless.env.playing.rounds import Player, Record
    from nitless.env.playing.tables import Table

app = new_group("Train and measure reviewers on tasks with a known key.")

_Data = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Your own tasks, or `nitless export`'s, as JSON or JSONL."),
]
# The most calls that a model's client makes at once.
_EPISODES_AT_ONCE = 32


@app.command()
def serve(
    host: Host = "127.0.0.1",
    port: Port = 7860,
    data: _Data = None,
) -> None:
    """Serve episodes over HTTP and the OpenEnv protocol."""
    if not all(map(find_spec, ("fastapi", "uvicorn", "websockets"))):
        raise InputError(needs_extra("This command", "env"))
    from nitless.env.probing.running import keeping_spares
    from nitless.env.serving.app import create_server
    from nitless.env.serving.sessions import Sessions

    server = create_server(Sessions(_library(data)))
    # uvicorn raises the signal again once it has stopped, and that is no failure.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: setattr(server, "should_exit", True))
    with listen(host, port) as listener, keeping_spares():
        tell(f"Listening on {address_of(host, listener)}; /docs describes the routes.")
        server.run([listener])


@app.command()
def run(
    task: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="lint-fix, bug-detect or security-audit. Default: every task."
        ),
    ] = None,
    task_id: Annotated[
        str | None, typer.Option(metavar="ID", help="One task of the task file.")
    ] = None,
    max_steps: Annotated[int, typer.Option(metavar="N", min=1, max=8, help="In one episode.")] = 8,
    episodes: Annotated[
        int, typer.Option(metavar="N", min=1, max=100_000, help="Of each task.")
    ] = 1,
    seed: Annotated[
        int, typer.Option(metavar="N", min=0, max=2**62, help="The first episode's.")
    ] = 0,
    url: Annotated[
        str | None,
        typer.Option(
            "--url", metavar="URL", help="A running `nitless env serve`. Default: ENV_BASE_URL."
        ),
    ] = None,
    data: _Data = None,
    env_file: EnvFile = None,
) -> ExitCode:
    """Play episodes, and report on them.

    A model plays or, with none, Nitless's own graders.
    """
    from nitless.env.playing.report import table_lines
    from nitless.env.playing.rounds import Record

    if task is not None and task_id is not None:
        raise InputError("--task and --task-id both name the task; give one.")
    chosen = task_id if task is None else task
    played: list[Record] = []
    with _table(url, data, chosen) as table:
        name, player = _player()
        # The graders would only repeat themselves.
        max_steps = max_steps if name else 1
        names = table.names if chosen is None else [chosen]
        waiting = (Record(each, seed + n) for each in names for n in range(episodes))
        while records := list(islice(waiting, _EPISODES_AT_ONCE if name else 1)):
            _play(records, table, player, max_steps, name or "graders")
            played += records
    emit("\n".join(["", *table_lines(played)]))
    if errors := [record.error for record in played if record.error]:
        tell(f"nitless: {count(len(errors), 'episode')} ended in an error. {errors[0]}")
        return errors[0].exit_code
    return ExitCode.REVIEWED


def _play(
    records: Sequence["Record"], table: "Table", player: "Player", max_steps: int, model: str
) -> None:
    from nitless.env.playing.report import log_lines
    from nitless.env.playing.rounds import play

    try:
        play(records, table, player, max_steps)
    finally:
        emit("\n".join(line for record in records for line in log_lines(record, model)))


def _player() -> tuple[str | None, "Player"]:
    """The model's name, if there is one."""
    from nitless.env.playing.model import ModelPlayer

    if player := ModelPlayer.from_environment(os.environ):
        return player.endpoint.model, player
    from nitless.env.playing.graders import ask_graders

    tell("The graders play. For a model, set NITLESS_MODEL, or MODEL_NAME and HF_TOKEN.")
    return None, ask_graders


@contextmanager
def _table(url: str | None, data: Path | None, chosen: str | None) -> Iterator["Table"]:
    import httpx
    from pydantic import AnyHttpUrl, ValidationError

    from nitless.env.playing.tables import Remote

    if url and data:
        raise InputError("A server has its own tasks; give --data to `nitless env serve`.")
    url = url or ("" if data else os.environ.get("ENV_BASE_URL", "").strip())
    if not url:
        library = _library(data)
        if chosen is not None:
            library.check(chosen)
        yield library
        return
    try:
        address = str(AnyHttpUrl(url))
    except ValidationError:
        raise InputError("--url and ENV_BASE_URL take an http or https address.") from None
    with httpx.Client(base_url=address) as client:
        yield Remote(client)


def _library(data: Path | None) -> "Library":
    from nitless.env.library import Library

    library = Library.open(data)
    if library.remark:
        tell(library.remark)
    return library
