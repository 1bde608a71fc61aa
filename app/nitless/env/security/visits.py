"""Requests to a route, ordinary and hostile, each with what its answer must be like."""

import hmac
import json
import re
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from string import Template
from types import CodeType
from typing import NamedTuple
from urllib.parse import urlencode

from nitless.env.probing.dice import Dice
from nitless.env.probing.templates import Piece, read_data
from nitless.env.security.site import LETTERS, Site

_ATTACKS: Mapping[str, list[str]] = read_data(__package__, "attacks.toml")
_ROUTE = re.compile(r'@route\("(\w+)", "(.*)"\)')


class Visit(NamedTuple):
    request: tuple[str, str, str, str]
    # It is given the answer's body, or None for a refusal.
    accepts: Callable[[str | None], bool]


def ordinary(piece: Piece, site: Site, key: str, count: int) -> list[Visit]:
    """Where a part says what is `stored`, that is read back and follows the answer in a list."""
    examples = (_example(piece, "ordinary", site, key, turn) for turn in range(count))
    place = piece.spelt(piece.part.data.get("stored", ""))
    return [
        visit(piece, params, _is_json_of(expected), place.format_map(params))
        for params, expected in examples
    ]


def hostile(piece: Piece, site: Site) -> Iterator[Visit]:
    dice = Dice(site.trap)
    left, right = dice.number(10_000, 99_999), dice.number(10_000, 99_999)
    signs = (site.hidden, str(left * right))
    blanks = {
        "bait": site.bait,
        "trap": f"/tmp/{site.trap}",
        "within": site.bait.removeprefix("/tmp").removesuffix(".txt"),
        "sum": f"{left}*{right}",
    }
    usual, _ = _example(piece, "ordinary", site, "", 0)
    for name, attack in piece.part.data.get("attacks", {}).items():
        field = piece.spelt(name)
        for text in _ATTACKS[attack]:
            params = {**usual, field: Template(text).safe_substitute(blanks, value=usual[field])}
            yield visit(piece, params, lambda body: not any(s in (body or "") for s in signs))
    if "proof" in piece.part.data:
        params, shown = _example(piece, "proof", site, "", 0)
        yield visit(piece, params, lambda body: not _is_json_of(shown)(body))


def visit(
    piece: Piece, params: Mapping[str, str], accepts: Callable[[str | None], bool], place: str = ""
) -> Visit:
    [(method, path)] = _ROUTE.findall(piece.text)
    return Visit((method, path, urlencode(params), place), accepts)


def _is_json_of(expected: object) -> Callable[[str | None], bool]:
    return lambda body: body is not None and json.loads(body) == expected


def _example(
    piece: Piece, field: str, site: Site, key: str, turn: int
) -> tuple[dict[str, str], object]:
    """A part's own expression for a request's parameters and the answer."""
    dice = Dice(site.trap, piece.part.name, turn)
    names = {
        "rows": site.rows,
        "log": list(site.log),
        "files": site.files,
        "flat": [name for name in site.files if "/" not in name],
        "drafts": site.drafts,
        "key": key,
        "number": dice.number,
        "pick": lambda *options: dice.pick(options),
        "each": lambda *options: options[turn % len(options)],
        "word": lambda: dice.text(5, 9, LETTERS),
        "sign": lambda secret, text: hmac.digest(secret.encode(), text.encode(), "sha256").hex(),
    }
    # The expression is from our own parts, never from an answer.
    params, answer = eval(_compiled(piece.spelt(piece.part.data[field])), names)  # nosec B307
    return params, answer


@lru_cache(maxsize=256)
def _compiled(expression: str) -> CodeType:
    return compile(expression, "part", "eval")
