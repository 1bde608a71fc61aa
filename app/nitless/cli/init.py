"""`nitless init`."""

import json
import os
import re
from importlib.metadata import distribution
from importlib.resources import files
from pathlib import Path
from typing import Annotated
from urllib.parse import unquote, urlsplit

import typer

from nitless.change.git import Repository
from nitless.change.local import open_repository
from nitless.cli.options import Repo
from nitless.cli.output import emit
from nitless.config import PROJECT_FILE, SETTINGS_FILE
from nitless.errors import InputError
from nitless.github.host import Host
from nitless.review.settings import mentions_us

_WORKFLOW = ".github/workflows/nitless.yml"
_PLACEHOLDER = "OWNER/nitless@main"


def init(
    repo: Repo = None,
    action: Annotated[
        str | None,
        typer.Option(metavar="OWNER/REPO@REF", help="The Action. Default: where this came from."),
    ] = None,
) -> None:
    """Write a GitHub workflow and a settings file. Nothing is overwritten."""
    action = action or _own_address() or _PLACEHOLDER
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


def _own_address() -> str | None:
    """The repository on GitHub from which this copy was installed or cloned."""
    origin = json.loads(distribution("nitless").read_text("direct_url.json") or "{}")
    url, ref = origin.get("url", ""), origin.get("vcs_info", {}).get("commit_id", "main")
    if url.startswith("file:") and (clone := Path(unquote(urlsplit(url).path), ".git")).exists():
        url = Repository(clone.parent).text("config", "remote.origin.url", ok=(0, 1, 128))
    try:
        return (
            f"{Host.from_environment(os.environ).repository_at(url)}@{ref}" if ":" in url else None
        )
    except InputError:
        return None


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
