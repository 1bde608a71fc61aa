"""The tasks that are generated from a seed. A new one is a generator and a line in the table."""

from collections.abc import Callable
from dataclasses import dataclass

from nitless.env.bugs import generating as bugs
from nitless.env.lint import generating as lint
from nitless.env.lint.kinds import KINDS as LINT_KINDS
from nitless.env.security import generating as security
from nitless.env.task import Difficulty, Kind, Task
from nitless.errors import InputError


@dataclass(frozen=True)
class Entry:
    name: str
    difficulty: Difficulty
    description: str
    generate: Callable[[int], Task]
    # Every kind of fault that it can hold.
    kinds: tuple[Kind, ...]


# A task needs 5 or more faults on average, among 70 or more lines. With fewer, the answers to all
# the tasks at once, or eight blind guesses, would pay.
_ENTRIES: tuple[Entry, ...] = (
    Entry(lint.NAME, "easy", lint.SUMMARY, lint.generate, LINT_KINDS),
    Entry(bugs.NAME, "medium", bugs.SUMMARY, bugs.generate, bugs.KINDS),
    Entry(security.NAME, "hard", security.SUMMARY, security.generate, security.KINDS),
)

CATALOG = {entry.name: entry for entry in _ENTRIES}
KINDS = tuple(kind for entry in _ENTRIES for kind in entry.kinds)


def generate(name: str, seed: int) -> Task:
    if name not in CATALOG:
        raise InputError(f"There is no task {name[:80]!r}; choose from {', '.join(CATALOG)}.")
    return CATALOG[name].generate(seed)
