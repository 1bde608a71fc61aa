"""Paths in JSON, which holds only valid Unicode."""

import os
from urllib.parse import quote, unquote_to_bytes


def plain_path(quoted: str) -> str:
    return os.fsdecode(unquote_to_bytes(quoted))


def quoted_path(path: str) -> str:
    return quote(os.fsencode(path))
