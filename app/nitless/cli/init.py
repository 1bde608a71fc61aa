"""`nitless init`."""

import re
from importlib.resources import files
from pathlib import Path
from typing import Annotated

import typer

from nitless.change.local import open_repository
from nitless.cli.options import Repo
from nitless.cli.output import emit
from nitless.config import PROJECT_FILE, SETTINGS_FILE
from nitless.errors import InputError
from nitless.review.settings import mentions_us

_WORKFLOW = ".github/workflows/nitless.yml"
_PLACEHOLDER = "OWNER/nitless@main"


def init(
    repo: Repo = None,
    action: Annotated[
        str, typer.Option(metavar="OWNER/REPO@REF", help="Where your copy of the Action is.")
    ] = _PLACEHOLDER,
) -> None:
    """Write a GitHub workflow and a settings file. Nothing is overwritten."""
    if not re.fullmatch(r"[\w-]+/[\w./-]+@[\w./-]+", action, re.ASCII):
        raise InputError(f"--action {action!r} is not an Action's address; write OWNER/REPO@REF.")
    root = open_repository(repo or Path()).directory
    is_new = _create(root, _WORKFLOW, _template("workflow.yml").replace(_PLACEHOLDER, action))
    project = root / PROJECT_FILE
    if project.is_file() and mentions_us(project.read_bytes()):
        emit(f"Kept the settings in {PROJECT_FILE}")
    else:
        _create(root, SETTINGS_FILE, _template("settings.toml"))
    if is_new and action == _PLACEHOLDER:
        emit(f"In {_WORKFLOW}, replace {_PLACEHOLDER} with the repository of your copy of Nitless.")
    emit("Settings take effect once they are on the default branch.")


def _template(name: str) -> str:
    return (files(__package__) / "data" / name).read_text("utf-8")


def _create(root: Path, name: str, text: str) -> bool:
    if not (root / name).parent.resolve().is_relative_to(root):
        raise InputError(f"{Path(name).parent} links out of the repository; make it a directory.")
    (root / name).parent.mkdir(parents=True, exist_ok=True)
    try:
        with (root / name).open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        emit(f"Kept {name}")
        return False
    emit(f"Wrote {name}")
    return True
