"""Options that several commands share."""

import os
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from nitless.cli.output import Format
from nitless.errors import InputError

_OUR_PREFIXES = ("NITLESS_", "GITHUB_", "OPENAI_")
# For `nitless env run`, and for the web server behind a proxy.
_OTHER_VARIABLES = ("MODEL_NAME", "API_BASE_URL", "HF_TOKEN", "ENV_BASE_URL", "FORWARDED_ALLOW_IPS")


def _load_env_file(path: Path | None) -> None:
    if path is None:
        return
    from dotenv import dotenv_values

    try:
        with path.open(encoding="utf-8-sig") as file:
            values = dotenv_values(stream=file)
    except OSError as error:
        raise InputError(f"Cannot read {path} ({error.strerror}); check --env-file.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text; save it as UTF-8.") from error
    for name, value in values.items():
        if (name.startswith(_OUR_PREFIXES) or name in _OTHER_VARIABLES) and value is not None:
            os.environ.setdefault(name, value)


EnvFile = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE",
        callback=_load_env_file,
        help="Read Nitless's own variables from it, and no others, unless already set.",
    ),
]
Repo = Annotated[
    Path | None, typer.Option(metavar="DIR", help="The repository. Default: the current one.")
]
FORMAT = typer.Option("--format", case_sensitive=False, help="The output's format.")
ReportFormat = Annotated[Format, FORMAT]
Host = Annotated[str, typer.Option("--host", metavar="HOST", help="The address to bind.")]
Port = Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="0 picks a free port.")]


class TextOrJson(StrEnum):
    TEXT = "text"
    JSON = "json"


class Origin(StrEnum):
    STORE = "store"
    GITHUB = "github"
    SHADOW = "shadow"


Address = Annotated[
    str | None,
    typer.Argument(metavar="OWNER/NAME", help="Default: this clone's replay, or else its origin."),
]
From = Annotated[
    Origin | None,
    typer.Option(
        "--from",
        case_sensitive=False,
        help="Where to read scores; `shadow` is the App's shadow mode."
        " Default: the store if it has any, or else GitHub.",
    ),
]
AppName = Annotated[
    str | None, typer.Option(metavar="NAME", help="Also read the comments of this GitHub App.")
]
Days = Annotated[
    int | None, typer.Option(metavar="N", min=1, max=36_500, help="Only comments this recent.")
]
