"""The repository's own tests that are likeliest to notice a change to a file."""

import re
from collections.abc import Sequence
from os.path import commonpath
from pathlib import PurePosixPath

from nitless.agents.sources import Sources

_MOST_FILES = 4
_TEST_FILE = re.compile(r"(?:^|/)(?:test_?([^/]*)|([^/]+)_tests?)\.py\Z")


def nearby_tests(path: str, modules: Sequence[str], sources: Sources) -> list[str]:
    """Those named after it, and then those that import it. Of each, the closest first."""
    file = PurePosixPath(path)
    stem = (file.parent.name if file.stem == "__init__" else file.stem).strip("_")
    subjects = {
        other: match[1] or match[2]
        for other, entry in sources.change.head_entries.items()
        if entry.is_file and (match := _TEST_FILE.search(other))
    }
    named = {other for other, subject in subjects.items() if subject == stem or other == path}
    importing = _importers(modules, sources) & subjects.keys() if subjects else set()

    def distance(other: str) -> tuple[bool, bool, int, str]:
        return other not in named, other not in importing, -len(commonpath([other, path])), other

    return sorted(named | importing, key=distance)[:_MOST_FILES]


def _importers(modules: Sequence[str], sources: Sources) -> set[str]:
    patterns = []
    for module in modules:
        package, _, name = module.rpartition(".")
        if all(part.isidentifier() for part in module.split(".")):
            patterns.append(f"(from|import) +{re.escape(module)}")
            patterns += [f"from +{re.escape(package)} +import +(.*[ (,])?{name}"] if package else []
    if not patterns:
        return set()
    return {path for path, _, _ in sources.grep(f"^ *({'|'.join(patterns)})([^[:alnum:]_]|$)")}
