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
from nitless.review.wording import printable

_WORKFLOW = ".github/workflows/nitless.yml"
_PLACEHOLDER = "OWNER/nitless@main"
_USES_US = re.compile(rb"(?im)^[ \t-]*+uses:[^#\n]*/nitless(\.ya?ml)?@")
_MACHINE_WRITTEN = re.compile(
    r"((?:[\w.-]+/)*?(?:migrations|alembic/versions|_*snapshots_*|_?generated)/).*\.py", re.ASCII
)


def init(
    repo: Repo = None,
    action: Annotated[
        str | None,
        typer.Option(metavar="OWNER/REPO@REF", help="The Action. Default: where this came from."),
    ] = None,
) -> None:
    """Write a GitHub workflow and a settings file. Nothing is overwritten."""
    is_named, action = bool(action), action or _own_address() or _PLACEHOLDER
    if not re.fullmatch(r"[\w-]+/[\w./-]+@[\w./-]+", action, re.ASCII):
        raise InputError(f"--action {action!r} is not an Action's address; write OWNER/REPO@REF.")
    repository = open_repository(repo or Path())
    root, is_new = repository.directory, False
    if in_use := _workflow_in_use(root):
        emit(printable(f"Kept {in_use}"))
    else:
        is_new = _create(root, _WORKFLOW, _template("workflow.yml").replace(_PLACEHOLDER, action))
    project = root / PROJECT_FILE
    if project.is_file() and mentions_us(project.read_bytes()):
        emit(f"Kept the settings in {PROJECT_FILE}")
    else:
        _create(root, SETTINGS_FILE, _settings_for(repository))
    if is_named and not is_new:
        emit("--action was not applied; edit the workflow's `uses:` line.")
    if is_new and action == _PLACEHOLDER:
        emit(f"In {_WORKFLOW}, replace {_PLACEHOLDER} with the repository of your copy of Nitless.")
    emit("Settings take effect once they are on the default branch.")


def _workflow_in_use(root: Path) -> str | None:
    """A second workflow would review everything twice."""
    for file in sorted((root / _WORKFLOW).parent.glob("*.y*ml")):
        if file.is_file() and _USES_US.search(file.read_bytes()):
            return file.relative_to(root).as_posix()
    return None


def _settings_for(repository: Repository) -> str:
    """The folders are only offered: a fault in an excluded file is never seen."""
    paths = repository.fields("ls-files", "-z", "--cached", "--others", "--exclude-standard")
    folders = {match[1] for path in paths if (match := _MACHINE_WRITTEN.fullmatch(path))}
    template = _template("settings.toml")
    if not folders:
        return template
    offer = f"# exclude = {json.dumps(sorted(f'/{folder}' for folder in folders))}"
    return re.sub(r"(?m)^# exclude = .*\]", offer, template, count=1)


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
