"""Speaking to the Actions runner, which obeys commands that it finds in a log."""

import sys
from collections.abc import Mapping
from pathlib import Path

from nitless.review.wording import printable

_PROPERTY_ESCAPES = str.maketrans({":": "%3A", ",": "%2C"})


def log(text: str) -> None:
    # The prefix keeps `::` from the start of the line.
    _print(f"nitless: {printable(text)}")


def annotate(level: str, message: str, **properties: object) -> None:
    pairs = (
        f"{name}={_escaped(str(value)).translate(_PROPERTY_ESCAPES)}"
        for name, value in {"title": "Nitless", **properties}.items()
    )
    _print(f"::{level} {','.join(pairs)}::{_escaped(message)}")


def set_outputs(environment: Mapping[str, str], outputs: Mapping[str, object]) -> None:
    lines = "".join(f"{name}={printable(str(value))}\n" for name, value in outputs.items())
    _append(environment.get("GITHUB_OUTPUT"), lines)


def add_to_summary(environment: Mapping[str, str], markdown: str) -> None:
    _append(environment.get("GITHUB_STEP_SUMMARY"), f"{markdown}\n")


def _escaped(text: str) -> str:
    return printable(text).replace("%", "%25")


def _print(line: str) -> None:
    sys.stdout.buffer.write(f"{line}\n".encode())
    sys.stdout.flush()


def _append(path: str | None, text: str) -> None:
    if path:
        with Path(path).open("a", encoding="utf-8") as file:
            file.write(text)
