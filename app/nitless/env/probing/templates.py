"""Parts of programs, each of which can be written in many ways, right and wrong.

In a part's code, `$name` stands for one of `words.name`. `«a|b|!kind:c»` is a slot: `a` and `b` are
both right, and `c` is a fault of that kind. A line that ends in `#@ kind` is another on which a
fault of that kind may be reported. `accounts` says what goes wrong, as a reviewer would: one for
each flaw in order, or one for them all.
"""

import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from importlib.resources import files
from string import Template
from typing import Any, NamedTuple

from nitless.env.probing.dice import Dice

_SLOT = re.compile(r"«(.*?)»", re.DOTALL)
_WRONG = re.compile(r"!([a-z-]+):(.*)", re.DOTALL)
_MARK = re.compile(r" #@ (.*)")


class Flaw(NamedTuple):
    slot: int
    kind: str
    text: str
    account: str


@dataclass(frozen=True, eq=False)
class Part:
    name: str
    # Its table in the data file.
    data: Mapping[str, Any]
    # The code round the slots, and the right ways to fill each.
    between: tuple[str, ...]
    rights: tuple[tuple[str, ...], ...]
    flaws: tuple[Flaw, ...]

    def draw(self, dice: Dice, shared: Mapping[str, str]) -> "Piece":
        own = {
            name: Template(dice.pick(options)).safe_substitute(shared)
            for name, options in self.data.get("words", {}).items()
        }
        return Piece(self, tuple({**shared, **own}.items()), tuple(map(dice.pick, self.rights)))


@dataclass(frozen=True)
class Piece:
    """A part as it stands in one program."""

    part: Part
    words: tuple[tuple[str, str], ...]
    fillings: tuple[str, ...]
    flaw: Flaw | None = None
    text: str = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "text", _MARK.sub("", self._up_to(len(self.fillings))))

    @property
    def sound(self) -> "Piece":
        return replace(self, flaw=None)

    def spelt(self, template: str) -> str:
        return Template(template).safe_substitute(dict(self.words))

    def repairs(self) -> Iterator["Piece"]:
        """Each known way to put its flaw right."""
        if self.flaw:
            before, after = self.fillings[: self.flaw.slot], self.fillings[self.flaw.slot + 1 :]
            for right in self.part.rights[self.flaw.slot]:
                yield replace(self, fillings=(*before, right, *after), flaw=None)

    def span(self, slot: int) -> range:
        """The slot's lines, counting from 0."""
        first = self._up_to(slot).count("\n")
        return range(first, first + self._filling(slot).count("\n") + 1)

    def marked(self, kind: str) -> list[int]:
        lines = enumerate(self._up_to(len(self.fillings)).split("\n"))
        return [n for n, line in lines if (mark := _MARK.search(line)) and kind in mark[1].split()]

    def _filling(self, slot: int) -> str:
        return self.flaw.text if self.flaw and self.flaw.slot == slot else self.fillings[slot]

    def _up_to(self, slot: int) -> str:
        rest = (self._filling(n) + self.part.between[n + 1] for n in range(slot))
        return self.spelt(self.part.between[0] + "".join(rest))


def read_data(package: str, name: str) -> dict[str, Any]:
    return tomllib.loads((files(package) / name).read_text(encoding="utf-8"))


def read_parts(package: str) -> tuple[Part, ...]:
    names = sorted(file.name for file in (files(package) / "parts").iterdir())
    tables = (read_data(package, f"parts/{name}") for name in names if name.endswith(".toml"))
    return tuple(part_of(name, data) for table in tables for name, data in table.items())


def part_of(name: str, data: Mapping[str, Any]) -> Part:
    stretches = _SLOT.split(data["code"])
    slots = [slot.split("|") for slot in stretches[1::2]]
    rights = (tuple(text for text in slot if not _WRONG.fullmatch(text)) for slot in slots)
    wrongs = [
        (index, wrong[1], wrong[2])
        for index, slot in enumerate(slots)
        for wrong in filter(None, map(_WRONG.fullmatch, slot))
    ]
    accounts = data.get("accounts", [])
    accounts = accounts * len(wrongs) if len(accounts) == 1 else accounts
    flaws = (Flaw(*wrong, account) for wrong, account in zip(wrongs, accounts, strict=True))
    return Part(name, data, tuple(stretches[::2]), tuple(rights), tuple(flaws))
