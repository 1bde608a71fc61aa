"""The calls that tell a right piece from a wrong one. Only our own code is run here."""

import marshal
import operator
from collections.abc import Callable, Collection, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

from nitless.env.bugs import harness
from nitless.env.probing.dice import Dice
from nitless.env.probing.programs import Program
from nitless.env.probing.running import Trial
from nitless.env.probing.templates import Piece

_CALLS = 50
# For a piece that a fix left as it was.
_FEW_CALLS = 2
# More calls are drawn until the flaw has shown this often.
_LEAST_FAILURES = 3
_MOST_CALLS = 5000
_WORDS = ("ant", "Bee", "bee", "café", "deer", "ox", "Łódź", "a", "heron", "naïve")


class Case(NamedTuple):
    arguments: bytes
    right: str
    # What the piece gives as it stands.
    present: str


def trial_for(program: Program, target: Piece, code: str) -> Trial:
    plan, allowed = [], []
    for piece in program.pieces:
        is_tested = piece == target or piece.text not in code
        cases = cases_for(piece, is_tested)
        plan.append((_probe(piece), [case.arguments for case in cases]))
        _, right, present = zip(*cases, strict=True)
        # Another piece's flaw may stay or go.
        allowed.append({"\t".join(right), "\t".join(right if piece == target else present)})
    return Trial(code=code, plan=plan, accepts=partial(_is_allowed, allowed))


@lru_cache(maxsize=1024)
def cases_for(piece: Piece, in_full: bool = True) -> tuple[Case, ...]:
    right = _function(piece.sound)
    present = _function(piece) if piece.flaw else None
    inputs = compile(piece.spelt(piece.part.data["inputs"]), piece.part.name, "eval")
    makers = _makers(Dice(piece.text))
    least_calls = _CALLS if in_full else _FEW_CALLS
    least_failures = _LEAST_FAILURES if in_full and present else 0
    cases: list[Case] = []
    failures = 0
    while len(cases) < least_calls or (failures < least_failures and len(cases) < _MOST_CALLS):
        arguments = marshal.dumps(eval(inputs, makers))  # nosec B307
        expected = harness.outcome(right, arguments)
        given = harness.outcome(present, arguments) if present else expected
        failures += given != expected
        cases.append(Case(arguments, expected, given))
    return tuple(cases)


def _is_allowed(allowed: Sequence[Collection[str]], seen: str) -> bool:
    lines = seen.split("\n")
    return len(lines) == len(allowed) and all(map(operator.contains, allowed, lines))


def _probe(piece: Piece) -> str:
    return piece.spelt(piece.part.data.get("probe", "$f"))


def _function(piece: Piece) -> Callable[..., object]:
    module = harness.load(Program("", (piece,)).code)
    function: Callable[..., object] = eval(_probe(piece), module)  # nosec B307
    return function


def _makers(dice: Dice) -> dict[str, object]:
    """What a part's `inputs` may call."""

    def numbers(shortest: int, longest: int, least: int = -20, most: int = 40) -> list[int]:
        return [dice.number(least, most) for _ in range(dice.number(shortest, longest))]

    return {
        "number": dice.number,
        "numbers": numbers,
        "text": dice.text,
        "pick": lambda *options: dice.pick(options),
        "words": lambda least, most: [dice.pick(_WORDS) for _ in range(dice.number(least, most))],
        "grid": lambda height, width: [numbers(width, width) for _ in range(height)],
    }
