"""Where Nitless keeps its files."""

import os
from pathlib import Path

from platformdirs import user_data_path

from nitless.config import expanded
from nitless.errors import ToolError


def home_path() -> Path:
    return expanded(os.environ.get("NITLESS_HOME") or user_data_path("nitless")).resolve()


def home() -> Path:
    """Created if need be, for its owner alone: it holds code and what a model said of it."""
    directory = home_path()
    try:
        directory.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise ToolError(
            f"Cannot use {directory} ({error.strerror}); check NITLESS_HOME."
        ) from error
    return directory
