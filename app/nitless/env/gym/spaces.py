"""Spaces for real code and for lists of issues, which Gymnasium's own cannot hold."""

import ctypes
import multiprocessing
import string
from collections.abc import Sequence
from typing import Any

from gymnasium import spaces
from gymnasium.vector import utils
from pydantic import TypeAdapter, ValidationError

from nitless.finding import Category
from nitless.review.issue import MAX_ISSUES, Issue

ISSUES = TypeAdapter(list[Issue])
_MOST_BYTES_PER_CHARACTER = 4
_LENGTH_BYTES = 4
_MOST_SAMPLED_ISSUES = 3
_LAST_SAMPLED_LINE = 50


class Unicode(spaces.Text):
    """Any string that is short enough. Samples are ASCII."""

    def __init__(self, max_length: int) -> None:
        super().__init__(max_length, min_length=0, charset=string.printable)

    def contains(self, x: Any) -> bool:
        return isinstance(x, str) and len(x) <= self.max_length

    @property
    def is_np_flattenable(self) -> bool:
        return False

    def __repr__(self) -> str:
        return f"Unicode({self.max_length})"


class Issues(spaces.Space[Sequence[dict[str, Any]]]):
    """A list of issues, each a dict as in the HTTP API."""

    def contains(self, x: Any) -> bool:
        try:
            return isinstance(x, list | tuple) and len(ISSUES.validate_python(x)) <= MAX_ISSUES
        except ValidationError:
            return False

    def sample(self, mask: Any = None, probability: Any = None) -> list[dict[str, Any]]:
        random = self.np_random
        return [
            {
                "line": int(random.integers(1, _LAST_SAMPLED_LINE)),
                "issue_type": str(random.choice([each.value for each in Category])),
                "description": "".join(random.choice(list(string.ascii_lowercase), 10)),
            }
            for _ in range(random.integers(_MOST_SAMPLED_ISSUES + 1))
        ]

    @property
    def is_np_flattenable(self) -> bool:
        return False

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Issues)

    def __repr__(self) -> str:
        return "Issues()"


class _SharedTexts(Sequence[str]):
    """A string for each environment, read when it is asked for.

    `AsyncVectorEnv` reads its shared memory once, before anything is written, and then copies what
    it read. For `Text` that is a tuple of strings, which stay zeros for ever.
    """

    def __init__(self, slots: Sequence[Any]) -> None:
        self._slots = slots

    def __len__(self) -> int:
        return len(self._slots)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return tuple(self)[index]
        slot = self._slots[index]
        end = _LENGTH_BYTES + int.from_bytes(slot[:_LENGTH_BYTES])
        return slot[_LENGTH_BYTES:end].decode(errors="surrogatepass")

    def __deepcopy__(self, _memo: object) -> tuple[str, ...]:
        return tuple(self)


@utils.create_shared_memory.register(Unicode)
def _create(space: Unicode, n: int = 1, ctx: Any = multiprocessing) -> tuple[Any, ...]:
    size = _LENGTH_BYTES + _MOST_BYTES_PER_CHARACTER * space.max_length
    return tuple(ctx.RawArray(ctypes.c_char, size) for _ in range(n))


@utils.read_from_shared_memory.register(Unicode)
def _read(_space: Unicode, slots: Sequence[Any], n: int = 1) -> _SharedTexts:
    return _SharedTexts(slots)


@utils.write_to_shared_memory.register(Unicode)
def _write(_space: Unicode, index: int, value: str, slots: Sequence[Any]) -> None:
    content = value.encode(errors="surrogatepass")
    slots[index][: _LENGTH_BYTES + len(content)] = len(content).to_bytes(_LENGTH_BYTES) + content
