"""Text that any database can hold, and any reply can carry."""

from typing import Any


def storable(text: str) -> str:
    """PostgreSQL refuses NUL, and UTF-8 a lone surrogate, so both are spelled out."""
    return text.encode(errors="backslashreplace").decode().replace("\0", "\\x00")


def storable_data(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: storable_data(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [storable_data(each) for each in value]
    return storable(value) if isinstance(value, str) else value
