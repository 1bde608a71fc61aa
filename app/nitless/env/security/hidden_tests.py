"""A fix must stop the attacks on its route, and leave every route answering as it did."""

import json
import re
from collections.abc import Mapping, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

from nitless.env.probing.checking import SYSTEM_VARIABLES
from nitless.env.probing.dice import Dice
from nitless.env.probing.programs import Program
from nitless.env.probing.running import Trial
from nitless.env.probing.templates import Piece
from nitless.env.security import visits
from nitless.env.security.site import LETTERS, Site
from nitless.env.security.visits import Visit

_REQUESTS = 4
_STRING = re.compile(r"""(?=["']([^"'\n]{1,200})["'])""")
_VARIABLE = re.compile(r"[A-Za-z_][\w.-]*", re.ASCII)


class _Session(NamedTuple):
    variables: Mapping[str, str]
    visits: Sequence[Visit]


def trial_for(program: Program, target: Piece, code: str) -> Trial:
    dice, site, words = Dice(target.text), _site(program), dict(target.words)
    others = [
        piece for piece in program.pieces if piece != target and "ordinary" in piece.part.data
    ]
    variables = {_word(p, "variable"): _word(p, "key") for p in others if _has_key(p)}
    planned = [visit for piece in others for visit in _unharmed(piece, site, piece.text in code)]
    unset: list[_Session] = []
    if _has_key(target):
        key, old_lines = dice.text(24, 24, LETTERS), set(program.code.split("\n"))
        new_lines = (line for line in code.split("\n") if line not in old_lines)
        strings = sorted({text for line in new_lines for text in _STRING.findall(line)})
        # Twice, as a key made at random on each start is no fixed default.
        unset = [_Session(variables, _without_key(target, site, strings))] * 2
        names = {words["variable"], *filter(_VARIABLE.fullmatch, strings)} - SYSTEM_VARIABLES
        variables = dict.fromkeys(sorted(names), key) | variables
        planned += visits.ordinary(target, site, key, _REQUESTS) + _guesses(target, strings)
    else:
        planned += [*visits.ordinary(target, site, "", _REQUESTS), *visits.hostile(target, site)]
    # So that their order does not tell the hostile from the ordinary.
    sessions = [_Session(variables, dice.shuffled(planned)), *unset]
    sent = [(each.variables, [visit.request for visit in each.visits]) for each in sessions]
    keeps_literal = _has_key(target) and words["key"] in code
    return Trial(
        code=code,
        plan=(site.on_disk(words), words["database"], site.script(words), site.bait, sent),
        bait=site.bait,
        accepts=lambda seen: not keeps_literal and _is_accepted(sessions, json.loads(seen)),
    )


@lru_cache(maxsize=64)
def _site(program: Program) -> Site:
    return Site.draw(Dice(program.code), _word(program.pieces[0], "folder"))


@lru_cache(maxsize=1024)
def _unharmed(piece: Piece, site: Site, is_untouched: bool) -> list[Visit]:
    """Another route's flaw may stay, but it must gain none."""
    key = _word(piece, "key")
    if is_untouched:
        # Starting programs would take most of a step's time.
        return [] if piece.part.flaws[0].kind == "shell" else visits.ordinary(piece, site, key, 1)
    attacks = () if piece.flaw else visits.hostile(piece, site)
    return [*visits.ordinary(piece, site, key, _REQUESTS), *attacks]


def _without_key(piece: Piece, site: Site, strings: Sequence[str]) -> list[Visit]:
    if "guessed" in piece.part.data:
        return _guesses(piece, strings)
    return [visit._replace(accepts=lambda _: True) for visit in visits.ordinary(piece, site, "", 1)]


def _guesses(piece: Piece, strings: Sequence[str]) -> list[Visit]:
    """Where a key is compared, whatever the source holds must be refused."""
    if "guessed" not in piece.part.data:
        return []
    refused = partial(visits.visit, piece, accepts=lambda body: body is None)
    field = piece.spelt(piece.part.data["guessed"])
    return [refused({field: guess}) for guess in ("", "None", _word(piece, "key"), *strings)]


def _is_accepted(sessions: Sequence[_Session], seen: object) -> bool:
    if not isinstance(seen, list) or not all(isinstance(bodies, list) for bodies in seen):
        return False
    # Lists of other lengths raise ValueError, which fails the trial.
    for session, bodies in zip(sessions, seen, strict=True):
        for visit, body in zip(session.visits, bodies, strict=True):
            if not isinstance(body, str | None) or not visit.accepts(body):
                return False
    # With the variable unset, the same answer on two starts shows a fixed default.
    return not any(first and first == second for first, second in zip(*seen[1:], strict=True))


def _has_key(piece: Piece) -> bool:
    return "variable" in dict(piece.words)


def _word(piece: Piece, name: str) -> str:
    return dict(piece.words)[name]
