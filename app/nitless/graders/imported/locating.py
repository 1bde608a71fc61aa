"""From the addresses that tools write to the repository's paths."""

import posixpath
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from urllib.parse import unquote

_ABSOLUTE = re.compile(r"file:|[/\\]|[a-z]:[/\\]", re.IGNORECASE)
_SCHEME = re.compile(r"\Afile:(//localhost(?=/))?", re.IGNORECASE)
LONGEST_URI = 4096


def is_absolute(uri: str) -> bool:
    return bool(_ABSOLUTE.match(uri))


def paths_of(uris: Iterable[str], paths: Collection[str], checkout: Path) -> dict[str, str]:
    """For each of one run's addresses that is among the `paths`, which."""
    spellings = {uri: _spellings(uri) for uri in set(uris) if len(uri) <= LONGEST_URI}
    absolute = [each for group in spellings.values() for each in group if each.startswith("/")]
    root = f"{checkout}/"
    if not any(each.startswith(root) for each in absolute):
        # The tool ran somewhere else, as in a container. Its root is the one that explains most.
        votes = Counter(each for path in absolute for each in _roots(path, paths))
        root = max(votes, key=lambda each: (votes[each], -len(each), each), default=root)
    return {
        uri: path
        for uri, group in spellings.items()
        for spelling in reversed(group)
        if (path := spelling.removeprefix(root)) in paths
    }


def _spellings(uri: str) -> list[str]:
    """The likeliest first. Not every tool encodes a path, or writes it with slashes."""
    plain = _SCHEME.sub("", uri)
    decoded = unquote(plain, errors="surrogateescape")
    forms = dict.fromkeys([decoded, plain, decoded.replace("\\", "/")])
    return [
        posixpath.normpath(f"/{form.lstrip('/')}" if is_absolute(uri) else form) for form in forms
    ]


def _roots(absolute: str, paths: Collection[str]) -> Iterator[str]:
    for slash in re.finditer("/", absolute):
        if absolute[slash.end() :] in paths:
            yield absolute[: slash.end()]
