"""Whether a description says what a fault is, rather than nothing or everything.

It earns points for what it shares with the key's account of the fault, and must earn more for that
than for what belongs to other faults. So no list of guesses fits them all.
"""

import re
from functools import lru_cache
from itertools import pairwise

from nitless.env.catalog import KINDS
from nitless.env.probing.templates import read_data
from nitless.env.task import Fault, Kind, Task
from nitless.finding import Category

_TOKEN = re.compile(r"\w+|[-+*/%<>=!]+")
_JOINER = re.compile(r"(?<=[^\W_])[-_\u2010\u2011](?=[^\W_])")
_ENDING = re.compile(r"(?<=\w{3})(?:ions?|ing|ed|es|e|(?<!s)s|ly)$")
_DOUBLED = re.compile(r"(?<=([a-z]))\1$")
_DENIAL = re.compile(
    r"^\W*(?:(?:th\w+ )?(?:line|code)|this|it) (?:is|looks|seems) (?:correct|fine|ok|okay|safe)"
    r"(?!.*\b(?:but|only|unless|except)\b)"
    r"|^\W*(?:there is )?(?:no|not an?) (?:bug|issue|problem|fault|vulnerability)\b",
    re.IGNORECASE,
)
_PROPOSAL = re.compile(r"\b(?:should|must|need|us[ei]|instead|rather|not\b|replac|chang)", re.I)
_NEGATION = r"(?<!\bno )(?<!\bnot a )(?<!\bnot an )"

# Points, where a word is worth 1. A fit needs so many, and a lead over those against it.
_ENOUGH = 1.5
_LEAD = 1.0
# For naming a kind, or the fix.
_NAMING = 2.0
_VAGUE = 0.5
_MOST_VAGUE = 3
# For words that can be copied from the code, however many.
_MOST_COPIED = 1.5
# What a word of another fault counts against it. Honest prose has a few.
_STRAY = 0.5
# So many tokens in a row from the code are a quotation.
_QUOTED = 4


def _stems(text: str) -> list[str]:
    words = re.findall(r"[^\W_]+", text.lower())
    return [_DOUBLED.sub("", _ENDING.sub("", word)) for word in words]


_DATA = read_data(__package__, "words.toml")
_FILLER = frozenset(_stems(_DATA["filler"]))
_SAME = {stem: group[0] for group in map(_stems, _DATA["synonyms"]) for stem in group}


def _terms(text: str) -> list[str]:
    return [_SAME.get(stem, stem) for stem in _stems(text) if stem not in _FILLER]


@lru_cache(maxsize=1024)
def _words(text: str) -> frozenset[str]:
    return frozenset(_terms(text))


_VAGUE_WORDS = _words(_DATA["vague"])
_HINTS = _words(" ".join(kind.hints for kind in KINDS))


def fits(description: str, fault: Fault, task: Task) -> bool:
    account = fault.issue.description
    if description.strip() == account.strip():
        return True
    faulty, around = _code_at(fault, task.code)
    if _DENIAL.search(description) or description.strip() in faulty:
        return False
    said = _unquoted(description, around)
    meant = _named(account).union([fault.kind] if fault.kind else [])
    # Lint is often a lack, as in "no docstring".
    named = _named(said, "" if fault.category is Category.LINT else _NEGATION)
    # An identifier such as `line_width` names no kind.
    named -= _named(faulty) - {fault.kind}
    own = _words(f"{account} {fault.kind.hints if fault.kind else ''}")
    shown, words = _words(around), _words(said)

    points = _worth(words & own - shown)
    points += _VAGUE * bool(_pairs(said) & _pairs(account) - _pairs(around))
    points += _NAMING * (bool(named & meant) + _names_the_fix(said, fault, faulty))
    if not points:
        return False
    copied = _worth(words & shown & own) + _VAGUE * bool(_words(description) & _words(faulty))
    points += min(_MOST_COPIED, copied)

    others = _HINTS.union(*(_words(other.issue.description) for other in task.faults))
    # Lint's own account is little more than its kind's name, which so earns twice.
    hedge = _NAMING + (fault.category is Category.LINT)
    against = _STRAY * len(words & others - own - shown) + hedge * len(named - meant)
    return points >= min(_ENOUGH, _worth(own)) and points - against >= _LEAD


def _worth(words: frozenset[str]) -> float:
    return len(words - _VAGUE_WORDS) + _VAGUE * min(_MOST_VAGUE, len(words & _VAGUE_WORDS))


@lru_cache(maxsize=1024)
def _pairs(text: str) -> frozenset[tuple[str, str]]:
    return frozenset(pairwise(_terms(text)))


def _code_at(fault: Fault, code: str) -> tuple[str, str]:
    """The faulty lines, and all between the pairs of blank lines that set a definition apart."""
    lines = code.split("\n")
    first, last = fault.issue.line - 1, fault.issue.last_line
    faulty = "\n".join(lines[first:last])
    before = "\n".join(lines[max(0, first - 20) : first]).rpartition("\n\n\n")[2]
    after = "\n".join(lines[last : last + 20]).partition("\n\n\n")[0]
    return faulty, f"{before}\n{faulty}\n{after}"


def _unquoted(text: str, code: str) -> str:
    """The code and its docstring are no description of their own fault."""
    source, found = _TOKEN.findall(code), list(_TOKEN.finditer(text))
    runs = {tuple(source[n : n + _QUOTED]) for n in range(len(source))}
    kept = list(text)
    for n in range(len(found) - _QUOTED + 1):
        run = found[n : n + _QUOTED]
        if tuple(token[0] for token in run) in runs:
            start, end = run[0].start(), run[-1].end()
            kept[start:end] = " " * (end - start)
    return "".join(kept)


def _names_the_fix(text: str, fault: Fault, faulty: str) -> bool:
    """Whether it proposes a name or an operator that the fix brings in, and few others."""
    old, new = set(_TOKEN.findall(faulty)), set(_TOKEN.findall(fault.issue.suggestion or ""))
    given = set(_TOKEN.findall(re.sub(r"\b-\b", " ", text))) if _PROPOSAL.search(text) else set()
    added = {t for t in given & new - old if not t.isalnum() or _words(t) - _VAGUE_WORDS}
    strange = {t for t in given - new - old if not t[0].isalnum()}
    return len(added) > len(strange)


@lru_cache(maxsize=1024)
def _named(text: str, guard: str = "") -> frozenset[Kind]:
    plain = " ".join(_JOINER.sub(" ", text).replace("\u2019", "'").split())
    return frozenset(
        kind
        for kind in KINDS
        if re.search(rf"(?<!\w){guard}(?:{'|'.join(kind.names)})", plain, re.IGNORECASE)
    )
