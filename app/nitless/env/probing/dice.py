"""Seeded choices. Of the `random` module, only `random()` is the same in every Python version."""

import random
from collections.abc import Iterable, Sequence
from typing import TypeVar

_T = TypeVar("_T")


class Dice:
    def __init__(self, *seed: object) -> None:
        self._random = random.Random(" ".join(map(str, seed))).random

    def number(self, least: int, most: int) -> int:
        return least + int(self._random() * (most - least + 1))

    def pick(self, options: Sequence[_T]) -> _T:
        return options[self.number(0, len(options) - 1)]

    def shuffled(self, items: Iterable[_T]) -> list[_T]:
        return sorted(items, key=lambda _: self._random())

    def text(self, least: int, most: int, alphabet: str = "abcdé ") -> str:
        return "".join(self.pick(alphabet) for _ in range(self.number(least, most)))
