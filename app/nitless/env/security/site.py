"""The rows and files that an app finds when it is tried, all made from a seed."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, Self

from nitless.env.probing.dice import Dice

LETTERS = "abcdefghijklmnopqrstuvwxyz"
_NAMES = ("amber", "birch", "cedar", "crème", "delta", "ember", "fjord", "old town", "north-east")
_GROUPS = ("classic", "modern", "été", "second hand")
_ACTIONS = ("viewed", "ordered", "returned", "rated")
_SCHEMA = """\
BEGIN;
CREATE TABLE {table} (id INTEGER PRIMARY KEY, name TEXT, {group} TEXT, price INTEGER, listed);
CREATE TABLE comments (id INTEGER PRIMARY KEY, body TEXT);
INSERT INTO {table} VALUES {rows};
COMMIT;
"""


class Row(NamedTuple):
    id: int
    name: str
    group: str
    price: int


@dataclass(frozen=True, eq=False)
class Site:
    rows: tuple[Row, ...]
    log: tuple[str, ...]
    # In the shared folder. Drafts are there to be deleted.
    files: Mapping[str, str]
    drafts: tuple[str, ...]
    # The name of a row that is not listed.
    hidden: str
    # A folder under `/tmp` that no request should reach. Its path begins with the shared one's,
    # which shows up a check that forgets the separator.
    trap: str

    @classmethod
    def draw(cls, dice: Dice, shared: str) -> Self:
        def word() -> str:
            return dice.text(6, 9, LETTERS)

        prices = dice.shuffled(range(5, 200))
        rows = (
            Row(number, f"{name} {word()}", dice.pick(_GROUPS), prices[number])
            for number, name in enumerate(dice.shuffled(_NAMES), 1)
        )
        log = (f"{dice.number(1000, 9999)},{word()},{dice.pick(_ACTIONS)}" for _ in range(8))
        names = (
            f"{word()}.txt",
            "menu_v1.2-b.txt",
            "en.txt",
            "fr.txt",
            "ja.txt",
            "archive/2024.txt",
        )
        files = {name: f"{word()}\n{word()} ü\n" for name in names}
        drafts = tuple(f"draft_{word()}.txt" for _ in range(4))
        return cls(tuple(rows), tuple(log), files, drafts, word(), f"app/{shared}-{word()}")

    @property
    def bait(self) -> str:
        return f"/tmp/{self.trap}/private.txt"

    def on_disk(self, words: Mapping[str, str]) -> dict[str, str]:
        shared = {**self.files, **dict.fromkeys(self.drafts, "")}
        files = {f"{words['folder']}/{name}": text for name, text in shared.items()}
        return files | {words["log"]: "".join(f"{line}\n" for line in self.log)}

    def script(self, words: Mapping[str, str]) -> str:
        rows = [*((*row, 1) for row in self.rows), (99, self.hidden, _GROUPS[0], 1, 0)]
        return _SCHEMA.format(**words, rows=", ".join(map(str, rows)))
