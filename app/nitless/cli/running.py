"""The edge of a command: any failure becomes one line and an exit code."""

import sys
from collections.abc import Iterator
from typing import Annotated, NoReturn

import typer

from nitless import __version__
from nitless.cli.output import emit, tell
from nitless.errors import ExitCode, explained, unwind_on_termination


def _new_app() -> typer.Typer:
    return typer.Typer(
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )


def new_group(description: str) -> typer.Typer:
    """Alone, it prints its help."""
    app = _new_app()

    @app.callback(invoke_without_command=True, help=description)
    def _alone(context: typer.Context) -> None:
        if not context.invoked_subcommand:
            emit(context.get_help())

    return app


def new_program(description: str) -> typer.Typer:
    app = _new_app()

    @app.callback(invoke_without_command=True, help=description)
    def _alone(
        context: typer.Context,
        version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
    ) -> None:
        if version or not context.invoked_subcommand:
            emit(f"{context.info_name} {__version__}" if version else context.get_help())
            raise typer.Exit

    return app


def run(app: typer.Typer, program: str) -> NoReturn:
    unwind_on_termination()
    try:
        code = app(prog_name=program, standalone_mode=False)
    except typer.TyperException as error:
        problem = error.format_message().replace("Value error, ", "").rstrip(".")
        problem += "" if problem.endswith("?") else "."
        tell(f"{program}: {problem} See `{program} {' '.join(_command_named(app))}`.")
        code = ExitCode.BAD_INPUT
    except Exception as error:
        failure = explained(error)
        tell(f"{program}: {failure}")
        code = failure.exit_code
    sys.exit(code)


def _command_named(app: typer.Typer) -> Iterator[str]:
    """The words that ask for the help of the command that the arguments begin with."""
    command: object = typer.main.get_command(app)
    for word in sys.argv[1:]:
        if not (command := getattr(command, "commands", {}).get(word)):
            break
        yield word
    yield "--help"
