"""The `nitless-server` command."""

import gc
import os
import signal
from collections.abc import Callable
from contextlib import ExitStack, suppress
from datetime import UTC, datetime
from functools import partial
from typing import Annotated

import typer

from nitless.cli.listening import address_of, listen
from nitless.cli.options import EnvFile, Host, Port
from nitless.cli.output import emit
from nitless.cli.running import new_program
from nitless.errors import InputError
from nitless.review.wording import count
from nitless_webhook.access import cli as user
from nitless_webhook.database import Database
from nitless_webhook.jobs import Queue
from nitless_webhook.logs import log, start_logging
from nitless_webhook.replays import load_replay
from nitless_webhook.settings import ServerSettings

app = new_program("Hosts the GitHub App, with its dashboard and API. Start with `serve`.")
app.add_typer(user.app, name="user")
# More than a page makes, so that none is interrupted to look through its own rows.
_OBJECTS_BETWEEN_COLLECTIONS = 50_000
_DRAIN_SECONDS = 10


@app.command()
def serve(
    host: Host = "127.0.0.1",
    port: Port = 8000,
    env_file: EnvFile = None,
) -> None:
    """Serve webhooks, dashboard and API. With no NITLESS_BROKER_URL, run a worker too."""
    # A worker has no use for the web stack, nor the other way round, and each takes memory.
    import uvicorn

    from nitless_webhook.access.users import Users
    from nitless_webhook.credentials import Identity
    from nitless_webhook.dashboard.rendering import compile_templates
    from nitless_webhook.receiver.embedded import EmbeddedWorker
    from nitless_webhook.receiver.setup import Setup
    from nitless_webhook.site import Site
    from nitless_webhook.web import create_app

    start_logging()
    settings = ServerSettings.from_environment(os.environ)
    variables = settings.variables
    database = Database(variables.database_url, migrating=not variables.broker_url)
    identity = Identity(variables, database)
    with ExitStack() as stack:
        listener = stack.enter_context(listen(host, port))
        address = address_of(host, listener)
        setup = Setup(database, identity, settings.host, variables.public_url or address)
        if variables.broker_url:
            from kombu.exceptions import OperationalError

            from nitless_webhook.broker import open_broker, wake

            waker: Callable[[int], None] = partial(wake, open_broker(variables.broker_url))
            # The first message loads the transport, which would stall the first deliveries.
            with suppress(OperationalError):
                waker(1)
        else:
            waker = stack.enter_context(EmbeddedWorker()).wake
        web = create_app(Site(database, settings, waker), identity, setup)
        compile_templates()
        log.info("Listening on %s.", address)
        if not identity.load():
            emit(f"No App is set up. Open this link within an hour: {setup.new_link()}")
        if not Users(database).exist():
            emit(f"For the dashboard at {address}, run `nitless-server user add NAME --admin`.")
        # An access log would hold the set-up link.
        config = uvicorn.Config(
            web, log_config=None, access_log=False, timeout_graceful_shutdown=_DRAIN_SECONDS
        )
        server = uvicorn.Server(config)
        # uvicorn raises the signal again once it has stopped, and that is no failure.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: setattr(server, "should_exit", True))
        # A full collection over all that was imported would stall every answer in hand.
        gc.freeze()
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        server.run([listener])


@app.command()
def worker(
    embedded: Annotated[bool, typer.Option("--embedded", hidden=True)] = False,
    env_file: EnvFile = None,
) -> None:
    """Run jobs from the database."""
    from nitless_webhook.worker.service import Worker

    start_logging()
    Worker(ServerSettings.from_environment(os.environ)).run(embedded)


@app.command()
def migrate(env_file: EnvFile = None) -> None:
    """Bring the database up to this version."""
    Database.from_environment(migrating=True)
    emit("The database is up to date.")


@app.command()
def failed(env_file: EnvFile = None) -> None:
    """List the jobs that were set aside, each with its reason."""
    jobs = Queue(Database.from_environment()).failed()
    for job, name in jobs:
        ended = f"{datetime.fromtimestamp(job.run_at, UTC):%Y-%m-%d %H:%M} UTC"
        emit(f"{job.id}  {name}#{job.number}  {job.kind}  {job.note}  ({ended})")
    if not jobs:
        emit("No job has been set aside.")


@app.command()
def retry(
    ids: Annotated[
        list[int] | None,
        typer.Argument(min=1, max=2**63 - 1, metavar="JOB", help="An id that `failed` lists."),
    ] = None,
    every: Annotated[bool, typer.Option("--all", help="Every job that was set aside.")] = False,
    env_file: EnvFile = None,
) -> None:
    """Queue jobs that were set aside again."""
    if bool(ids) == every:
        raise InputError(
            "Name the jobs to retry, or give --all; `nitless-server failed` lists them."
        )
    queue = Queue(Database.from_environment())
    queued = queue.retry(ids or [job.id for job, _ in queue.failed()])
    emit(f"Queued {count(len(queued), 'job')} again.")
    if unknown := sorted(set(ids or ()) - set(queued)):
        raise InputError(
            f"Job {unknown[0]} was not set aside; `nitless-server failed` lists those that were."
        )


app.command()(load_replay)
