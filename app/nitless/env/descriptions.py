"""Whether a description says what a fault is, rather than nothing or everything."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from nitless.env.task import Fault, Kind

_WORD = re.compile(r"[^\W_]+")
_TOKEN = re.compile(r"\w+|[-+*/%<>=!]+")
_JOINER = re.compile(r"(?<=[^\W_])[-_\u2010\u2011](?=[^\W_])")
_ENDING = re.compile(r"(?<=\w{3})(?:ions?|ing|ed|es|e|s|ly)$")
_DOUBLED = re.compile(r"(?<=([a-z]))\1$")
# A sentence has some of these, and a list has next to none.
_GRAMMAR = frozenset(
    _WORD.findall(
        """a an the this that these those it its is are was be been being has have had do does did
        of in on at to for from by with as but if so then than there here which when where will
        would can could should must because causes causing leads leading raises raising allows
        allowing lets gives via into"""
    )
)
# These could be said of any fault.
_FILLER = _GRAMMAR | frozenset(
    _WORD.findall(
        """and or may might not no any some something else other another also very seems looks line
        code bug bugs issue issues problem problems error errors fault mistake wrong bad incorrect
        fix fixed needs need please potential possible possibly found check review use uses using
        instead rather logic value result"""
    )
)
# Of kinds besides the fault's own: those unrelated to it, and all. A long text may name a few more.
_MOST_UNRELATED = 2
_MOST_OTHERS = 3
_WORDS_FOR_ONE_MORE = (30, 60)
# What makes a soup of a mere list.
_OTHERS_IN_A_LIST = 2
_HINTS_IN_A_LIST = 7
_LEAST_GRAMMAR = 0.15
# The shares of a user's expected description, and of the solver's, that the two have in common.
_LEAST_RECALLED = 0.3
_LEAST_RELEVANT = 0.1


def fits(description: str, fault: Fault, code: str, kinds: Sequence[Kind]) -> bool:
    """`code` is the faulty lines; `kinds` are all that a guesser might list."""
    if description.strip() == fault.issue.description.strip():
        return True
    # The code is no description of itself.
    if _words(description) <= _words(code) and not _names_the_fix(description, fault, code):
        return False
    said = description
    for line in map(str.strip, code.split("\n")):
        # A short line, such as `break`, is also a word.
        said = said.replace(line, " ") if " " in line else said
    text = _plain(said)
    if fault.kind is None:
        return _overlaps(text, fault.issue.description, kinds)
    if _is_soup(text, {fault.kind.name}, set(fault.kind.related), kinds):
        return False
    if _found(fault.kind.names, text):
        return True
    hints = _found(fault.kind.hints, text)
    telling = sum(any(map(_words, found)) for found in hints)
    # A hint such as "instead of" says something only beside what must change.
    if hints and _names_the_change(said, fault, code):
        return True
    return telling + bool(_words(said) & _words(code)) >= 2


def _names_the_fix(text: str, fault: Fault, code: str) -> bool:
    added = _tokens(fault.issue.suggestion or "") - _tokens(code)
    return not added.keys().isdisjoint(_tokens(text))


def _names_the_change(text: str, fault: Fault, code: str) -> bool:
    """Whether it quotes a name or an operator that the true fix adds or removes."""
    old, new = _tokens(code), _tokens(fault.issue.suggestion or code)
    return not ((old - new) + (new - old)).keys().isdisjoint(_tokens(text))


def _tokens(text: str) -> Counter[str]:
    return Counter(token for token in _TOKEN.findall(text) if token not in _FILLER)


def _is_soup(text: str, meant: set[str], related: set[str], kinds: Sequence[Kind]) -> bool:
    named = _named(text, kinds)
    others, length = named - meant, len(_WORD.findall(text))
    slack = sum(length >= words for words in _WORDS_FOR_ONE_MORE)
    if len(others - related) > _MOST_UNRELATED + slack or len(others) > _MOST_OTHERS + slack:
        return True
    rest = text
    for found in _found((name for kind in kinds for name in kind.names), text):
        for phrase in found:
            rest = rest.replace(phrase, " ")
    words = _WORD.findall(rest.lower())
    if sum(word in _GRAMMAR for word in words) >= _LEAST_GRAMMAR * (len(words) + len(named)):
        return False
    hints = _found((hint for kind in kinds for hint in kind.hints), rest)
    keywords = {word for found in hints for phrase in found for word in _words(phrase)}
    return len(others) >= _OTHERS_IN_A_LIST or len(keywords) >= _HINTS_IN_A_LIST


def _overlaps(text: str, expected: str, kinds: Sequence[Kind]) -> bool:
    meant = _named(_plain(expected), kinds)
    related = {name for kind in kinds if kind.name in meant for name in kind.related}
    said, wanted = _words(text), _words(expected)
    shared = len(said & wanted)
    is_close = shared >= max(1, _LEAST_RECALLED * len(wanted), _LEAST_RELEVANT * len(said))
    is_summary = shared >= max(2, len(said) / 2)
    is_alike = is_close or is_summary or bool(meant & _named(text, kinds))
    return is_alike and not _is_soup(text, meant, related, kinds)


def _plain(text: str) -> str:
    return " ".join(_JOINER.sub(" ", text).replace("\u2019", "'").split())


def _words(text: str) -> set[str]:
    words = set(_WORD.findall(text.lower())) - _FILLER
    return {_DOUBLED.sub("", _ENDING.sub("", word)) for word in words}


def _found(phrases: Iterable[str], text: str) -> list[list[str]]:
    """For each phrase that occurs, the whole words in which it does."""
    patterns = (re.compile(rf"(?<!\w)(?:{phrase})\w*", re.IGNORECASE) for phrase in phrases)
    return list(filter(None, ([match[0] for match in each.finditer(text)] for each in patterns)))


def _named(text: str, kinds: Sequence[Kind]) -> set[str]:
    return {kind.name for kind in kinds if _found(kind.names, text)}
