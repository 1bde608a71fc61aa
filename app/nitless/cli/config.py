"""`nitless config`."""

import json
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

import typer

from nitless.change.local import compare, open_repository
from nitless.cli.options import EnvFile, Repo
from nitless.cli.output import emit, tell
from nitless.cli.running import new_group
from nitless.config import PROJECT_FILE, SETTINGS_FILE, Policy, Settings, parse_toml
from nitless.errors import InputError
from nitless.review.settings import (
    ACCUMULATING,
    LoadedSettings,
    OperatorSettings,
    load_settings,
    parse_settings,
)
from nitless.review.settings_schema import json_schema
from nitless.review.wording import printable

app = new_group("Check and explain the settings.")


@app.command()
def check(
    file: Annotated[
        Path | None,
        typer.Argument(metavar="FILE", help="The settings. Default: the working tree's."),
    ] = None,
    repo: Repo = None,
) -> None:
    """Check a settings file before it is merged."""
    if not file:
        root = open_repository(repo or Path()).directory
        present = (root / name for name in (SETTINGS_FILE, PROJECT_FILE) if (root / name).exists())
        if not (file := next(present, None)):
            emit(f"There are no settings in {SETTINGS_FILE} or {PROJECT_FILE}; defaults apply.")
            return
    try:
        content = file.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {file} ({error.strerror}); check its name.") from error
    if file.name not in (SETTINGS_FILE, PROJECT_FILE) and "locked" in parse_toml(
        content, str(file)
    ):
        OperatorSettings.parse(content, str(file))
        emit(printable(f"{file} is valid as an operator's file."))
        return
    values = parse_settings(content, file.name, str(file))
    verdict = "has no [tool.nitless], so the defaults apply" if values is None else "is valid"
    emit(printable(f"{file} {verdict}."))


@app.command()
def show(
    address: Annotated[
        str | None,
        typer.Argument(metavar="OWNER/NAME", help="Read them from GitHub, as a review does."),
    ] = None,
    repo: Repo = None,
    path: Annotated[
        str | None, typer.Option(metavar="FILE", help="As they apply to this file.")
    ] = None,
    env_file: EnvFile = None,
) -> None:
    """Show each setting with where its value comes from."""
    operator = OperatorSettings.from_environment(os.environ)
    if address and repo:
        raise InputError("Name the repository once: drop OWNER/NAME or --repo.")
    loaded = _on_github(address, operator) if address else _in_clone(repo or Path(), operator)
    for key, value, origins in _rows(loaded, operator, path and path.removeprefix("./")):
        origin = ", ".join(origins).replace("`", "") or "default"
        emit(printable(f"{f'{key} = {_as_toml(value)}':<36}  # {origin}"))


@app.command()
def schema() -> None:
    """Print the JSON Schema of the settings, for an editor."""
    emit(json.dumps(json_schema(), indent=2))


def _in_clone(directory: Path, operator: OperatorSettings) -> LoadedSettings:
    with compare(directory, "HEAD", None) as comparison:
        repository, tree = comparison.revisions.repository, comparison.revisions.working_tree
        loaded = load_settings(
            repository, tree or "HEAD", "the working tree", operator.lock, operator.defaults
        )
    tell("Reviews use the base's settings. To see an organisation's defaults, name OWNER/NAME.")
    return loaded


def _on_github(address: str, own: OperatorSettings) -> LoadedSettings:
    from nitless.github.client import Client
    from nitless.github.fetching import settings_of
    from nitless.github.host import Host
    from nitless.github.operator import Operator
    from nitless.github.repo_api import RepoApi

    host = Host.from_environment(os.environ)
    with Client(host) as client:
        api = RepoApi(client, host.repository_at(address))
        return settings_of(api, api.repo(), Operator(own.lock, defaults=own.defaults))


def _rows(
    loaded: LoadedSettings, operator: OperatorSettings, path: str | None
) -> Iterator[tuple[str, object, Sequence[str]]]:
    settings = loaded.settings
    values = settings.model_dump() | settings.model_dump(include={"paths"}, exclude_unset=True)
    for key in Settings.model_fields:
        origins = [layer.origin for layer in loaded.layers if key in layer.values]
        origins = origins if key in ACCUMULATING else origins[-1:]
        origins = ["locked by the operator"] if key in operator.locked else origins
        if path and key == "exclude":
            yield key, settings.excludes(path), origins
        elif not (path and key == "paths"):
            rows = [(key, values[key], origins)]
            for table in settings.paths if path and key in Policy.model_fields else ():
                if table.covers(path or "") and key in table.model_fields_set:
                    row = key, getattr(table, key), [f"[[paths]] for {', '.join(table.match)}"]
                    rows = [*rows, row] if key in (*ACCUMULATING, "max_comments") else [row]
            yield from rows


def _as_toml(value: object) -> str:
    if isinstance(value, dict):
        pairs = (f"{json.dumps(key)} = {_as_toml(each)}" for key, each in value.items())
        return f"{{{', '.join(pairs)}}}"
    if isinstance(value, tuple):
        return f"[{', '.join(map(_as_toml, value))}]"
    return "(none)" if value is None else json.dumps(value, ensure_ascii=False)
