"""`nitless debug`."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from nitless.agents.failures import ModelError
from nitless.cli.options import EnvFile
from nitless.cli.output import emit, emit_styled, tell
from nitless.errors import ExitCode, InputError
from nitless.review.json_report import dump

if TYPE_CHECKING:
    from nitless.debug.chat import Chat

_MOST_INPUT_BYTES = 10_000_000


def debug(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="Python, JavaScript, TypeScript, Go or Rust.")
    ],
    arguments: Annotated[
        list[str] | None,
        typer.Argument(metavar="ARGS", help="After `--`, the program's own arguments."),
    ] = None,
    max_iter: Annotated[
        int, typer.Option(metavar="N", help="The most iterations, each a round of candidates.")
    ] = 5,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the result there, as JSON.")
    ] = None,
    test: Annotated[
        str | None, typer.Option(metavar="COMMAND", help="Your own tests, to be the judge.")
    ] = None,
    stdin: Annotated[
        Path | None, typer.Option("--input", metavar="FILE", help="What the program is to read.")
    ] = None,
    variables: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="A variable for the program."),
    ] = None,
    timeout: Annotated[float, typer.Option(metavar="SECONDS", help="For each run.")] = 10,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show the diff, and leave the file as it is.")
    ] = False,
    chat: Annotated[
        bool, typer.Option("--chat", help="Afterwards, answer questions about the bug and the fix.")
    ] = False,
    no_cache: Annotated[
        bool, typer.Option("--no-cache", help="Ask the model again, and replace what is cached.")
    ] = False,
    no_sandbox: Annotated[
        bool, typer.Option("--no-sandbox", help="Run your code, and the model's, with your rights.")
    ] = False,
    env_file: EnvFile = None,
) -> ExitCode:
    """Run a program and, if it fails, repair it.

    Exit codes: 0 clean or fixed; 1 still failing; 2 bad input, or no toolchain or sandbox;
    3 the model failed.
    """
    # These bring in the store, which the other commands need not wait for.
    from nitless.cli.debug_display import print_result, showing_steps
    from nitless.debug.chat import Chat
    from nitless.debug.debugging import Debugger
    from nitless.debug.invocation import Invocation
    from nitless.debug.program import Program

    program = Program.read(file)
    _check_report(report, file, stdin)
    invocation = Invocation(
        arguments=arguments or (),
        stdin=_read_input(stdin),
        variables=dict(map(_assignment, variables or ())),
        test=test,
        seconds=timeout,
    )
    with showing_steps() as watch:
        debugger = Debugger.at_a_desk(not no_sandbox, watch, afresh=no_cache)
        if chat and not debugger.model:
            raise InputError("--chat needs a model; set NITLESS_MODEL.")
        result = debugger.debug(program, invocation, max_iter, dry_run)
    emit_styled(lambda console: print_result(result, file, console))
    if report:
        report.write_text(f"{dump(result)}\n", encoding="utf-8")
    is_answered = not (chat and debugger.model) or _converse(Chat(debugger.model, program, result))
    if not result["complete"] or not is_answered:
        return ExitCode.INCOMPLETE
    return ExitCode.FINDINGS if result["status"] == "failed" else ExitCode.REVIEWED


def _check_report(report: Path | None, *inputs: Path | None) -> None:
    """Before any work is done."""
    if not report:
        return
    if report.exists() and any(each and each.exists() and report.samefile(each) for each in inputs):
        raise InputError(f"--report would overwrite {report}; name another file.")
    if report.is_dir() or not os.access(report if report.exists() else report.parent, os.W_OK):
        raise InputError(f"Cannot write {report}; give --report a file in a folder that exists.")


def _read_input(path: Path | None) -> bytes | None:
    if not path:
        return None
    try:
        with path.open("rb") as file:
            content = file.read(_MOST_INPUT_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path} ({error.strerror}); check --input.") from error
    if len(content) > _MOST_INPUT_BYTES:
        raise InputError(f"{path} is over {_MOST_INPUT_BYTES:,} bytes; give --input less.")
    return content


def _assignment(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise InputError(f"--set {name} has no value; write --set {name}=VALUE.")
    return name, value


def _converse(chat: "Chat") -> bool:
    """Whether the model answered every question."""
    from nitless.cli.debug_display import inert

    tell("Ask about the bug or the fix. An empty line ends.")
    is_answered = True
    while True:
        print("> ", end="", file=sys.stderr, flush=True)
        if (question := sys.stdin.readline().strip()).lower() in ("", "exit", "quit"):
            return is_answered
        try:
            emit("\n".join(map(inert, chat.answer(question).split("\n"))))
        except ModelError as error:
            tell(f"The model {error}.")
            is_answered = False
