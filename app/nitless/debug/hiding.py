"""Telling a fix from an edit that only makes the error go away.

It compares text, as the program may not parse. The tests catch much of what it misses.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from nitless.debug.code_text import CodeText

_BROAD = re.compile(r"except\s*:|except\b[^:]*\b(?:Base)?Exception\b|catch\b")
_RAISES = re.compile(r"\b(?:raise|throw|reject)\b|\bexit\(\s*[1-9]|exitCode\s*=\s*[1-9]")
_OUTPUT = r"\b(?:e?print(?:ln)?!?|console\.\w+|fmt\.F?[Pp]rint\w*|std(?:out|err)\.write)\s*\("
_IDLE = re.compile(rf"(?:pass|\.\.\.|(?:{_OUTPUT}|\b(?:log\w*|traceback|warnings)\.).*|[\s;{{}}])*")
_GIVES_UP = re.compile(r"(?:continue|break|(?:return|\w+ =) ?(?:None|null|undefined)?);?")
_SILENCERS = re.compile(
    r"\bsuppress\(|\bexcepthook\b|\brecover\(\)|\bcatch_unwind\b|\bset_hook\b|\bprocess\.on(?:ce)?\("
    r"|\bfinally\s*[:{]\s*return\b|\.catch\(\s*(?:console|\(?\w*\)?\s*=>\s*(?:\{\s*\}|null|console))"
)
_EXITS = re.compile(
    r"\b(?:_?exit|Exit|Goexit|quit|SystemExit)\b(?:\(\s*(?:0|None)?\s*\)|\s*$)|\bexitCode\s*=\s*0",
    re.MULTILINE,
)
_DEAD = re.compile(
    r"\b(?:if|while)\s*\(?\s*(?:[Ff]alse|0|None)\s*(?:[):{]|and\b|&&)|(?:\band|&&)\s+[Ff]alse\b"
)
_CHECKS = re.compile(
    r"\b(?:raise|throw|err != nil)\b|\b[eE]xit\(\s*[1-9]"
    r"|\b(?:panic!?|unreachable!|log\.Fatal\w*|t\.(?:Error|Fatal)f?)\("
)
_ASSERTION = re.compile(
    r"\b(?:debug_)?assert\w*\b(?! *[=,}])|(?<!\.)\bexpect\(|^if\b.*\b(?:want|expected)\b"
    r"""|^(?:\w+ )?(?:want|expected)\w*\b[^=(]*=\s*[-\d"'\[({]"""
)
_IMPORT = re.compile(r"(?:import|from|use)\b|.*\brequire\(")
_TEST_DODGES = re.compile(
    r"\b(?:unittest|mark|pytest|test|it|describe|t|self)\.(?:[sS]kip\w*|xfail|todo|expectedFailure)\b"
    r"|#\[(?:ignore|should_panic)|\bcfg!\(test|\btesting\.Testing\(|\bsys\.modules\b|\bnitless"
)
_DEFINITION = re.compile(
    r"\b(?:def|function|fn|func(?: \([^)]*\))?)\s+(\w+)|\bconst (\w+) = (?:async )?\([^)]*\).*=>"
)
_NAME = re.compile(r"(?<![\w.])[^\W\d]\w*")
_TARGET = re.compile(r"^[^=(]*[^=!<>]=(?!=)")
_NO_VALUES = frozenset(
    "return pass None True False null undefined true false nil Some Ok f vec String".split()  # noqa: SIM905
)


def why_hiding(
    before: CodeText, after: CodeText, failing_lines: Sequence[int], is_judged: bool
) -> str | None:
    """`failing_lines` are those of a crash. `is_judged` is whether the user's tests decide."""

    def more(pattern: re.Pattern[str]) -> int:
        return len(pattern.findall(after.bare)) - len(pattern.findall(before.bare))

    if more(_SILENCERS) > 0 or _swallowed(after, is_judged) > _swallowed(before, is_judged):
        return "swallows the error"
    if more(_EXITS) > 0 or more(_DEAD) > 0 or after.unreachable > before.unreachable:
        return "exits early, or switches code off"
    if more(_TEST_DODGES) > 0 or _loses_an_assertion(before, after):
        return "weakens a test"
    if more(_CHECKS) < 0:
        return "deletes the check that fails"
    if (
        more(re.compile(_OUTPUT)) < 0
        or _strands_a_function(before, after)
        or any(_emptied_lines(before, after, failing_lines))
    ):
        return "deletes the failing code"
    return None


def _swallowed(code: CodeText, is_judged: bool) -> int:
    """A narrow handler that supplies a value may be the very fix; only tests can vouch for more."""
    total = 0
    for header, body in code.handlers():
        if not any(map(_RAISES.search, body)):
            deeds = [line for line in body if not _IDLE.fullmatch(line)]
            is_doubtful = _BROAD.match(header) or all(map(_GIVES_UP.fullmatch, deeds))
            total += not deeds or bool(is_doubtful and not is_judged)
    return total


def _loses_an_assertion(before: CodeText, after: CodeText) -> bool:
    old, new = (
        Counter(
            "".join(text.split())
            for bare, text in code.statements
            if ">>>" in text or (_ASSERTION.search(bare) and not _IMPORT.match(bare))
        )
        for code in (before, after)
    )
    lost, gained = list((old - new).elements()), list((new - old).elements())
    if len(lost) > len(gained):
        return True
    # A name that the file has nowhere else is a slip of the pen, as is a missing bracket.
    uses = Counter(_NAME.findall(before.bare))
    return not all(any(_is_respelt(one, other, uses) for other in gained) for one in lost)


def _is_respelt(old: str, new: str, uses: Counter[str]) -> bool:
    was, now = (re.findall(r"\w+|[^\w()\[\]{};,:]", text) for text in (old, new))
    if old.count("(") != old.count(")"):
        return now == was[: len(now)]
    return len(was) == len(now) and all(
        one == other
        or (
            uses[one.removeprefix("assert")] == 1
            and SequenceMatcher(None, one, other).ratio() > 0.7
        )
        for one, other in zip(was, now, strict=True)
    )


def _strands_a_function(before: CodeText, after: CodeText) -> bool:
    """Calling the right one instead of the wrong one is a fix, and so is correcting a name."""
    old, new = (Counter(re.findall(r"\w+", code.bare)) for code in (before, after))
    was, now = ({a or b for a, b in _DEFINITION.findall(code.bare)} for code in (before, after))
    is_stranded = any(old[name] > 1 >= new[name] for name in was)
    is_swapped = any(new[name] > max(1, old[name]) for name in was & now)
    return len(now) < len(was) or (is_stranded and not is_swapped and was <= now)


def _emptied_lines(before: CodeText, after: CodeText, failing: Sequence[int]) -> Iterator[int]:
    """Lines that failed or printed a result, and that gave way to nothing or to a constant."""
    kept = {line.strip() for line in after.bare_lines}
    for removed, added in before.edits_to(after):
        if any(_values(after.bare_lines[n - 1]) for n in added):
            continue
        is_deletion = all(_IDLE.fullmatch(after.bare_lines[n - 1].strip()) for n in added)
        for number in removed:
            line = before.bare_lines[number - 1].strip()
            is_needed = number in failing or re.search(_OUTPUT, line)
            # One that is still there was moved, or written twice.
            if is_needed and line not in kept and (_values(line) or (is_deletion and not added)):
                yield number


def _values(line: str) -> set[str]:
    return set(_NAME.findall(re.sub(_OUTPUT, "", _TARGET.sub("", line)))) - _NO_VALUES
