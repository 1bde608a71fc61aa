"""A module of helpers, drawn from the pool in `parts/`, of which a few have a fault."""

from functools import cache
from pathlib import Path

from nitless.env.bugs.hidden_tests import trial_for
from nitless.env.probing.checking import FixChecker
from nitless.env.probing.dice import Dice
from nitless.env.probing.programs import Program, Sort, with_flaws
from nitless.env.probing.running import Harness
from nitless.env.probing.templates import Part, read_data, read_parts
from nitless.env.task import Task
from nitless.finding import Category

NAME = "bug-detect"
SUMMARY = "Find and fix the bugs in a working module."
_DESCRIPTION = (
    "Find the bugs in this module: places where the code does not do what its docstrings say."
    " Inputs that a docstring rules out or does not mention need no handling, and style is not"
    " judged. Each bug can be fixed on its own line."
)
_DATA = read_data(__package__, "kinds.toml")
_SORTS = {name: Sort.read(Category.BUG, {"name": name, **data}) for name, data in _DATA.items()}
KINDS = tuple(sort.kind for sort in _SORTS.values())

_PIECES = (11, 14)
_HARNESS = Harness(Path(__file__).with_name("harness.py"), ("math",))
_TITLES = ("Helpers for", "Utilities shared by", "Small routines used in", "Building blocks of")
_PRODUCTS = (
    *("the booking service", "the café's till", "the Zürich office's reports", "the billing jobs"),
    *("the São Paulo warehouse", "the 東京 dashboard", "the nightly import", "the support desk"),
)


@cache
def parts() -> tuple[Part, ...]:
    return read_parts(__package__)


def generate(seed: int) -> Task:
    dice = Dice(NAME, seed)
    chosen = dice.shuffled(parts())[: dice.number(*_PIECES)]
    pieces = with_flaws([part.draw(dice, {}) for part in chosen], dice)
    return task_for(Program(f"{dice.pick(_TITLES)} {dice.pick(_PRODUCTS)}.", tuple(pieces)))


def task_for(program: Program) -> Task:
    return Task(
        id=NAME,
        difficulty="medium",
        description=_DESCRIPTION,
        code=program.code,
        faults=program.key(_SORTS),
        check_fixes=FixChecker(program, _HARNESS, trial_for),
    )
