"""The edge of a command: any failure becomes one line and an exit code."""

import sys
from typing import NoReturn

import typer

from nitless.cli.output import tell
from nitless.errors import ExitCode, explained, unwind_on_termination


def new_app() -> typer.Typer:
    return typer.Typer(
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )


def run(app: typer.Typer, program: str) -> NoReturn:
    unwind_on_termination()
    try:
        code = app(prog_name=program, standalone_mode=False)
    except typer.TyperException as error:
        problem = error.format_message().replace("Value error, ", "").rstrip(".")
        problem += "" if problem.endswith("?") else "."
        known = [each.callback.__name__ for each in app.registered_commands if each.callback]
        known += [str(each.name) for each in app.registered_groups]
        command = [word for word in sys.argv[1:2] if word in known]
        tell(f"{program}: {problem} See `{' '.join([program, *command, '--help'])}`.")
        code = ExitCode.BAD_INPUT
    except Exception as error:
        failure = explained(error)
        tell(f"{program}: {failure}")
        code = failure.exit_code
    sys.exit(code)
