"""The objects in a JSON or JSONL file, each with its line."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from nitless.errors import InputError

MAX_BYTES = 100 * 2**20
_DECODER = json.JSONDecoder()
_SPACE = re.compile(r"\s*")
_BETWEEN_ITEMS = re.compile(r"[\s,:]*")


def read_records(path: Path) -> Iterator[tuple[int, Any]]:
    text = _text_of(path)
    line, counted = 1, 0
    try:
        for start, record in _records(text):
            line, counted = line + text.count("\n", counted, start), start
            yield line, record
    except json.JSONDecodeError as error:
        raise InputError(
            f"{path}, line {error.lineno}: this is not JSON ({error.msg}, column {error.colno});"
            " a task file is JSON or JSONL."
        ) from None
    except (RecursionError, ValueError):
        raise InputError(f"{path} has JSON that is too deep, or a number too long.") from None


def _text_of(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise InputError(f"{path} is over {MAX_BYTES // 2**20} MB; split it.")
        # PowerShell writes UTF-16 when it redirects `nitless export`.
        return content.decode(json.detect_encoding(content))
    except OSError as error:
        raise InputError(f"Cannot read {path} ({error.strerror}); check its name.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text; save it as UTF-8.") from error


def _records(text: str) -> Iterator[tuple[int, Any]]:
    """The file is a series of values: tasks, lists of tasks, or objects with a list `tasks`."""
    end = 0
    while (start := _past(_SPACE, text, end)) < len(text):
        if text[start] not in "{[" and not end:
            raise json.JSONDecodeError("Expecting { or [", text, start)
        value, end = _DECODER.raw_decode(text, start)
        items = value.get("tasks") if isinstance(value, dict) else value
        if not isinstance(items, list):
            yield start, value
            continue
        position = (_tasks_at(text, start) if isinstance(value, dict) else start) + 1
        for item in items:
            position = _past(_BETWEEN_ITEMS, text, position)
            yield position, item
            position = _DECODER.raw_decode(text, position)[1]


def _tasks_at(text: str, start: int) -> int:
    """Where the list begins in a sound object, whose other members may have `tasks` too."""
    found, position = start, start + 1
    while text[position := _past(_BETWEEN_ITEMS, text, position)] != "}":
        key, position = _DECODER.raw_decode(text, position)
        position = _past(_BETWEEN_ITEMS, text, position)
        found = position if key == "tasks" else found
        position = _DECODER.raw_decode(text, position)[1]
    return found


def _past(pattern: re.Pattern[str], text: str, position: int) -> int:
    match = pattern.match(text, position)
    return match.end() if match else position
