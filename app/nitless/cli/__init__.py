"""The `nitless` command."""

from typing import Annotated

import typer

from nitless import __version__
from nitless.cli import (
    config,
    debug,
    demo,
    doctor,
    export,
    init,
    replay,
    review,
    rules,
    score,
    stats,
)
from nitless.cli.output import emit
from nitless.cli.running import new_app, run

_app = new_app()
for _command in (
    review.review,
    score.score,
    stats.stats,
    export.export,
    replay.replay,
    debug.debug,
    demo.demo,
    rules.rules,
    init.init,
    doctor.doctor,
):
    _app.command()(_command)
_app.add_typer(config.app, name="config")


@_app.callback(invoke_without_command=True)
def _top(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Reviews a change: few comments, real defects, checked fixes. Try `nitless demo`.

    Exit codes: 0 reviewed; 1 a finding reached --fail-on; 2 bad usage, settings or input;
    3 incomplete.
    """
    if version or not context.invoked_subcommand:
        emit(f"nitless {__version__}" if version else context.get_help())
        raise typer.Exit


def main() -> None:
    run(_app, "nitless")
