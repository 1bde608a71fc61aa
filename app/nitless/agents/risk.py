"""The order in which files get the model's attention."""

import re
from collections.abc import Sequence
from enum import IntEnum

from nitless.agents.passages import Passage
from nitless.change.model import FileChange


class Kind(IntEnum):
    CODE = 0
    CONFIGURATION = 1
    TEST = 2
    # These two are read only if there is room, and leaving them does not make a review incomplete.
    PROSE = 3
    DATA = 4


_PROSE = re.compile(r"\.(md|rst|adoc)\Z|(^|/)(readme|licen[cs]e|changes|changelog|authors|news)\Z")
_DATA = re.compile(r"\.(csv|tsv|jsonl|ndjson|txt|log|svg|po|pot|snap|dat|geojson|har|out|ipynb)\Z")
_CONFIGURATION = re.compile(
    r"\.(json|ya?ml|toml|ini|cfg|conf|xml|properties)\Z|(requirements.*|cmakelists)\.txt"
)
_TEST = re.compile(r"(^|/)(tests?|__tests__|spec|fixtures|testdata)/|(^|/)test_|[._](test|spec)\.")
_SENSITIVE = re.compile(
    r"auth|passw|token|secret|permission|crypt|sign|sql|query|exec|shell|path|lock|session|pay",
    re.I,
)
# A larger change to such a file is a dump, not something that a person wrote.
_MOST_CONFIGURATION_BYTES = 30_000


def kind_of(file: FileChange) -> Kind:
    path = file.name.lower()
    if _CONFIGURATION.search(path):
        added = sum(len(file.new.lines[line - 1]) for line in file.added_lines)
        is_dump = added > _MOST_CONFIGURATION_BYTES and path.endswith((".json", ".xml"))
        return Kind.DATA if is_dump else Kind.CONFIGURATION
    if _PROSE.search(path):
        return Kind.PROSE
    if _DATA.search(path):
        return Kind.DATA
    return Kind.TEST if _TEST.search(path) else Kind.CODE


def by_risk(passages: Sequence[Passage]) -> tuple[Kind, int, str]:
    """Sorts first the file that changes working code in the most places, or sensitive code."""
    file = passages[0].file
    places = sum(2 if passage.removed else 1 for passage in passages)
    lines = (file.new.lines[line - 1] for passage in passages for line in passage.added)
    is_sensitive = any(map(_SENSITIVE.search, (passages[0].path, *lines)))
    return kind_of(file), -min(places, 20) * (2 if is_sensitive else 1), passages[0].path
