"""The `nitless` command."""

import atexit
import gc
import sys
from collections.abc import Iterable
from importlib import import_module

import typer

from nitless.cli.running import new_program, run

# Each is a module here, with a function of its name or else a group of commands called `app`.
_COMMANDS = (
    *("review", "score", "stats", "export", "replay", "debug", "env"),
    *("demo", "rules", "init", "doctor", "config"),
)
# Modules and syntax trees are many objects and no garbage, so collecting often is wasted time.
_OBJECTS_BETWEEN_COLLECTIONS = 50_000
_DESCRIPTION = """Reviews a change: few comments, real defects, checked fixes. Try `nitless demo`.

Exit codes: 0 reviewed; 1 a finding reached --fail-on; 2 bad usage, settings or input; 3 incomplete.
"""


def _app_with(commands: Iterable[str]) -> typer.Typer:
    app = new_program(_DESCRIPTION)
    for name in commands:
        module = import_module(f"nitless.cli.{name}")
        if group := getattr(module, "app", None):
            app.add_typer(group, name=name)
        else:
            app.command()(getattr(module, name))
    return app


def main() -> None:
    """Only the command that is named is imported, as imports are most of a short run."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    named = [word for word in sys.argv[1:2] if word in _COMMANDS]
    run(_app_with(named or _COMMANDS), "nitless")
