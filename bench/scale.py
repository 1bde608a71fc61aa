"""How a review's cost grows with the change and with the repository: `python -m bench.scale`."""

import json
import random
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

from bench import click_pull
from bench.cases import git
from bench.measuring import cold_cost, compile_nitless

_RUNS = 3
_FACTOR = 10
# "About ten times".
_MOST_GROWTH = 11
_MOST_SECONDS = 5
_PACKAGES, _MODULES_EACH = 100, 49
_IMPORTS_EACH, _CLASSES_EACH = 6, 8
_EDITS = {"head": ("return round(", "return int("), "common": ("get(key, ())", "get(key, [])")}

_CLASS = '''

class Ledger{name}:
    """Keeps the entries of one account, and gives their totals."""

    def __init__(self, owner: str, limit: int = 100) -> None:
        self.owner = owner
        self.limit = limit
        self.entries: dict[str, list[int]] = {{}}

    def add(self, key: str, amount: int) -> bool:
        """Record an amount, unless that would pass the limit."""
        if amount < 0:
            raise ValueError(f"{{self.owner}} cannot add {{amount}}")
        if self.total(key) + amount > self.limit:
            return False
        self.entries.setdefault(key, []).append(amount)
        return True

    def total(self, key: str) -> int:
        return sum(self.entries.get(key, ()))

    def dump(self) -> str:
        totals = {{key: self.total(key) for key in sorted(self.entries)}}
        return json.dumps({{"owner": self.owner, "totals": totals}})


def settle_{name}(amounts: list[int], rate: float = 1.0) -> int:
    """The sum that is due, in whole units, after what others have settled."""
    ledger = Ledger{name}("settlement")
    for index, amount in enumerate(amounts):
        if not ledger.add(str(index % 3), amount):
            break
    return round(ledger.total("0") * rate) + {rest}
'''


def _module(number: int, imported: Iterable[int]) -> str:
    names = {other: f"settle_{other}_0" for other in imported}
    lines = [f"from {_dotted(other)} import {name}\n" for other, name in names.items()]
    rests = [*(f"{name}(amounts)" for name in names.values()), *["1"] * _CLASSES_EACH]
    classes = (_CLASS.format(name=f"{number}_{n}", rest=rests[n]) for n in range(_CLASSES_EACH))
    return f'"""Accounts of kind {number}."""\n\nimport json\n\n{"".join(lines)}{"".join(classes)}'


def _dotted(number: int) -> str:
    return f"part{number // _MODULES_EACH}.accounts{number}"


def build_large(repo: Path) -> Path:
    """5,000 files of about 280 lines, each of which imports up to six earlier ones.

    `head` changes one line of a function in an early module, which has many users. Beside it,
    `common` changes one line of a method whose name every module uses.
    """
    choices = random.Random(0)
    for number in range(_PACKAGES * _MODULES_EACH):
        file = repo / f"{_dotted(number).replace('.', '/')}.py"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.with_name("__init__.py").touch()
        imported = choices.sample(range(number), min(number, _IMPORTS_EACH))
        file.write_text(_module(number, sorted(imported)))
    git(repo, "init", "-q", "-b", "main")
    click_pull.commit(repo, "base")
    edited = repo / f"{_dotted(10).replace('.', '/')}.py"
    text = edited.read_text()
    for tag, (old, new) in _EDITS.items():
        git(repo, "checkout", "-q", "--detach", "base")
        edited.write_text(text.replace(old, new, 1))
        click_pull.commit(repo, tag)
    # As in a clone.
    git(repo, "gc", "-q")
    return repo


def main() -> None:
    compile_nitless()
    with tempfile.TemporaryDirectory() as scratch:
        copies = [f"click{number}" for number in range(_FACTOR)]
        small = cold_cost(click_pull.build(Path(scratch, "small")), _RUNS)
        tenfold = cold_cost(click_pull.build(Path(scratch, "tenfold"), copies), _RUNS)
        large = build_large(Path(scratch, "large"))
        rare, common = (cold_cost(large, _RUNS, tag) for tag in _EDITS)
    figures = {
        "click": small._asdict(),
        "ten_clicks": tenfold._asdict(),
        "growth": {name: getattr(tenfold, name) / value for name, value in small._asdict().items()},
        "one_line_in_5000_files": rare._asdict(),
        "the_same_with_a_common_name": common._asdict(),
    }
    rounded = {name: {k: round(v, 2) for k, v in row.items()} for name, row in figures.items()}
    print(json.dumps(rounded, indent=2))
    if max(figures["growth"].values()) > _MOST_GROWTH:
        sys.exit("Over the target: growth")
    if max(rare.seconds, common.seconds) >= _MOST_SECONDS:
        sys.exit("Over the target: one line in 5,000 files")


if __name__ == "__main__":
    main()
