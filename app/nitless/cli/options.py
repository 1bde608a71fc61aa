"""Options that several commands share."""

import os
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from nitless.cli.output import Format
from nitless.errors import InputError

_OUR_PREFIXES = ("NITLESS_", "GITHUB_", "OPENAI_")
# For `nitless env run`.
_OTHER_VARIABLES = ("MODEL_NAME", "API_BASE_URL", "HF_TOKEN", "ENV_BASE_URL")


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
        help="Read Nitless's variables from it, unless they are already set.",
    ),
]
Repo = Annotated[
    Path | None, typer.Option(metavar="DIR", help="The repository. Default: the current one.")
]
ReportFormat = Annotated[Format, typer.Option("--format", case_sensitive=False)]


class Origin(StrEnum):
    STORE = "store"
    GITHUB = "github"
    SHADOW = "shadow"


Address = Annotated[
    str | None,
    typer.Argument(metavar="[OWNER/NAME]", help="Default: this clone's replay, or its origin."),
]
From = Annotated[
    Origin | None,
    typer.Option("--from", case_sensitive=False, help="Default: the store, if it has any."),
]
AppName = Annotated[
    str | None, typer.Option(metavar="NAME", help="Also read the comments of this GitHub App.")
]
Days = Annotated[int | None, typer.Option(min=1, max=36_500, help="Only comments this recent.")]
