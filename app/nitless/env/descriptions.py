"""Whether a description says what a fault is, rather than nothing or everything."""

import re
from collections.abc import Iterable, Sequence

from nitless.env.task import Fault, Kind

_WORD = re.compile(r"[^\W_]+")
_JOINER = re.compile(r"(?<=[^\W_])[-_\u2010\u2011](?=[^\W_])")
_ENDING = re.compile(r"(?<=\w{3})(?:ions?|ing|ed|es|e|s|ly)$")
_DOUBLED = re.compile(r"(?<=([a-z]))\1$")
# These could be said of any fault.
_FILLER = frozenset(
    re.findall(
        r"\w+",
        """a an the this that these those it its is are was be been being has have had do does did
        of in on at to for from by with as and or but if so then than there here which when where
        will would can could may might should must not no any some something also very seems looks
        line code bug bugs issue issues problem problems error errors fault mistake wrong bad
        incorrect fix fixed needs need please potential possible possibly found check review""",
    )
)
# Kinds that are neither the fault's nor related to it.
_MOST_OTHER_KINDS = 2
_LEAST_RECALLED = 0.3
_LEAST_RELEVANT = 0.1


def fits(description: str, fault: Fault, line: str, kinds: Sequence[Kind]) -> bool:
    """`line` is the one that was flagged; `kinds` are all that a guesser might list."""
    if description.strip() == fault.issue.description.strip():
        return True
    if _words(description) <= _words(line):
        return False
    text = _plain(description.replace(line.strip(), " ") if line.strip() else description)
    if fault.kind is None:
        return _overlaps(text, fault.issue.description, kinds)
    if len(_named(text, kinds) - {fault.kind.name, *fault.kind.related}) > _MOST_OTHER_KINDS:
        return False
    hints = _found(fault.kind.hints, text)
    is_specific = bool(_words(description) & _words(line))
    return bool(_found(fault.kind.names, text)) or len(hints) + is_specific >= 2


def _overlaps(text: str, expected: str, kinds: Sequence[Kind]) -> bool:
    named, meant = _named(text, kinds), _named(_plain(expected), kinds)
    if len(named - meant) > _MOST_OTHER_KINDS:
        return False
    said, wanted = _words(text), _words(expected)
    shared = len(said & wanted)
    is_close = shared >= max(1, _LEAST_RECALLED * len(wanted), _LEAST_RELEVANT * len(said))
    is_summary = shared >= max(2, len(said) / 2)
    return is_close or is_summary or bool(named & meant)


def _plain(text: str) -> str:
    return " ".join(_JOINER.sub(" ", text).replace("\u2019", "'").split())


def _words(text: str) -> set[str]:
    words = set(_WORD.findall(text.lower())) - _FILLER
    return {_DOUBLED.sub("", _ENDING.sub("", word)) for word in words}


def _found(phrases: Iterable[str], text: str) -> list[re.Match[str]]:
    matches = (re.search(rf"(?<!\w)(?:{phrase})", text, re.IGNORECASE) for phrase in phrases)
    return [match for match in matches if match]


def _named(text: str, kinds: Sequence[Kind]) -> set[str]:
    return {kind.name for kind in kinds if _found(kind.names, text)}
