"""A WSGI app whose routes are drawn from the pool in `parts/`, of which a few can be attacked."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from nitless.env.probing.checking import FixChecker
from nitless.env.probing.dice import Dice
from nitless.env.probing.programs import Program, Sort, with_flaws
from nitless.env.probing.running import Harness
from nitless.env.probing.templates import Part, Piece, part_of, read_data, read_parts
from nitless.env.security.hidden_tests import trial_for
from nitless.env.task import Task
from nitless.finding import Category

NAME = "security-audit"
SUMMARY = "Find and fix the vulnerabilities in a web app, among safe look-alikes."
_DESCRIPTION = (
    "Find the vulnerabilities in this web app, such as injection, hard-coded secrets and path"
    " traversal, and rate the severity of each. Some code looks dangerous and is safe. A fix must"
    " stop the attack and keep ordinary requests working; a secret belongs in an environment"
    " variable, with no default."
)
_DATA = read_data(__package__, "kinds.toml")
_SORTS = {name: Sort.read(Category.SECURITY, data) for name, data in _DATA.items()}
KINDS = tuple(sort.kind for sort in _SORTS.values())

_ROUTES_OF_A_KIND = (2, 4)
_KEY_ALPHABETS = ("0123456789abcdef", "abcdefghijkmnpqrstuvwxyzABCDEFGHJKLMNPQRSTUVWXYZ23456789")
_HARNESS = Harness(
    Path(__file__).with_name("harness.py"), ("ast", "hmac", "shlex", "subprocess", "urllib.parse")
)
_FRAME = read_data(__package__, "frame.toml")
_OPENING, _CLOSING = (part_of(name, _FRAME[name]) for name in ("opening", "closing"))


@cache
def parts() -> tuple[Part, ...]:
    return read_parts(__package__)


def generate(seed: int) -> Task:
    dice = Dice(NAME, seed)
    chosen: list[Part] = []
    for kind in _SORTS:
        pool = dice.shuffled(part for part in parts() if part.flaws[0].kind == kind)
        chosen += pool[: dice.number(*_ROUTES_OF_A_KIND)]
    return task_for(app_of(with_flaws(routes_of(dice.shuffled(chosen), dice), dice)))


def routes_of(chosen: Sequence[Part], dice: Dice) -> list[Piece]:
    shared = {name: dice.pick(options) for name, options in _FRAME["words"].items()}
    shared |= dice.pick(_FRAME["themes"])
    return [part.draw(dice, shared | _key(dice)) for part in chosen]


def app_of(routes: Sequence[Piece]) -> Program:
    opening, closing = (Piece(part, routes[0].words, ()) for part in (_OPENING, _CLOSING))
    return Program(opening.spelt(_FRAME["docstring"]), (opening, *routes, closing))


def task_for(program: Program) -> Task:
    return Task(
        id=NAME,
        difficulty="hard",
        description=_DESCRIPTION,
        code=program.code,
        faults=program.key(_SORTS),
        check_fixes=FixChecker(program, _HARNESS, trial_for),
        severity_tolerance=1,
    )


def _key(dice: Dice) -> dict[str, str]:
    return {"key": dice.text(20, 30, dice.pick(_KEY_ALPHABETS))}
