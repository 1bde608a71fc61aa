"""The `nitless` command."""

import sys
from typing import Annotated

import typer

from nitless import __version__
from nitless.cli import demo, doctor, init, review, rules
from nitless.cli.output import emit, tell
from nitless.errors import ExitCode, explained, unwind_on_termination

_app = typer.Typer(
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
_COMMANDS = {
    command.__name__: command
    for command in (review.review, demo.demo, rules.rules, init.init, doctor.doctor)
}
for _command in _COMMANDS.values():
    _app.command()(_command)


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
    unwind_on_termination()
    try:
        code = _app(prog_name="nitless", standalone_mode=False)
    except typer.TyperException as error:
        problem = error.format_message().replace("Value error, ", "").rstrip(".")
        command = [word for word in sys.argv[1:2] if word in _COMMANDS]
        tell(f"nitless: {problem}. See `{' '.join(['nitless', *command, '--help'])}`.")
        code = ExitCode.BAD_INPUT
    except Exception as error:
        failure = explained(error)
        tell(f"nitless: {failure}")
        code = failure.exit_code
    sys.exit(code)
