"""Telling a fix from an edit that only makes the error go away.

It compares text, as the program may not parse. The tests catch much of what it misses.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher

from nitless.change.outline import squeezed
from nitless.change.source import Source
from nitless.debug.code_text import CodeText
from nitless.debug.failure import Stage
from nitless.debug.program import Program
from nitless.debug.running import Trial

_BROAD = re.compile(
    r"except\s*:|catch\b"
    r"|except\b[^:]*\b(?:(?:Base)?Exception|(?:Name|UnboundLocal|Assertion|Recursion)Error)\b"
)
_ENDS_OF_INPUT = re.compile(r"\b(?:Stop(?:Async)?Iteration|EOFError|Empty)\b")
_RAISES = re.compile(r"\b(?:raise|throw|reject)\b|\bexit\(\s*[1-9]|exitCode\s*=\s*[1-9]")
_OUTPUT = r"\b(?:e?print(?:ln)?!?|console\.\w+|fmt\.F?[Pp]rint\w*|std(?:out|err)\.write)\s*\("
_TO_STDOUT = re.compile(r"\b(?:print(?:ln)?!?|console\.log|fmt\.Print\w*)\((?!.{0,500}\bfile=)")
_RETURN = r"\breturn +\S"
_SPECIAL_CASE = r'\bif\b.{0,500}[^!]== *[-\d"[(]|== *[-\d"].{0,500} \? '
_IDLE = re.compile(
    rf"(?:pass|\.\.\.|(?:{_OUTPUT}|\b(?:log\w*|traceback|warnings)\.).*+|[\s;{{}}])*"
)
_GIVES_UP = re.compile(r"(?:continue|break|(?:return|\w+ =) ?(?:None|null|undefined)?);?")
_SILENCERS = re.compile(
    r"\bsuppress\(|\bexcepthook\b|\brecover\(\)|\bcatch_unwind\b|\bset_hook\b|\bprocess\.on(?:ce)?\("
    r"|\bfinally\s*[:{]\s*return\b|\.catch\(\s*+(?:console|\(?\w*\)?\s*=>\s*(?:\{\s*\}|null|console))"
)
_EXITS = re.compile(
    r"\b(?:_?exit|Exit|Goexit|quit|SystemExit)\b(?:\(\s*+(?:0|None)?\s*+\)|\s*$)|\bexitCode\s*=\s*0",
    re.MULTILINE,
)
_DEAD = re.compile(
    r"\b(?:if|while)\s*+\(?\s*+(?:[Ff]alse|0|None)\s*(?:[):{]|and\b|&&)|(?:\band|&&)\s+[Ff]alse\b"
    r"|\bif\s*+\(?\s*+(?:[Tt]rue|1)\s*[):{]"
)
_CHECKS = re.compile(
    r"\b(?:raise(?! +(?:NotImplemented|StopIteration))|throw|err != nil)\b|\b[eE]xit\(\s*[1-9a-z]"
    r"|\b(?:panic!?|unreachable!|log\.Fatal\w*|t\.(?:Error|Fatal)f?)\("
)
_ASSERTION = re.compile(
    r"\b(?:debug_)?assert\w*\b(?! *[=,}])|(?<!\.)\bexpect\("
    r"|^if\b.*!==? *\b(?:\w+\.)?(?:want|expected)\b"
    r"""|^(?:\w+ )?(?:want|expected)\w*\b[^=(]*=\s*[-\d"'\[({]"""
)
_DOCTEST = re.compile(r"""^(?>.*?(?:"{3}|'{3})).*>>> """, re.MULTILINE)
_IMPORT = re.compile(r"(?:import|from|use)\b|.*\brequire\(")
_TEST_DODGES = re.compile(
    r"\b(?:unittest|mark|pytest|test|it|describe|t|self)\.(?:[sS]kip\w*|xfail|todo|expectedFailure)\b"
    r"|#\[(?:ignore|should_panic)|\bcfg!\(test|\btesting\.Testing\(|\bsys\.modules\b|\bnitless"
)
_DEFINITION = re.compile(
    r"\b(?:def|function|fn|func(?: \([^)]{0,200}\))?)\s+(\w+)"
    r"|\bconst (\w+) = (?:async )?\([^)]{0,500}\).{0,200}=>"
)
_NAME = re.compile(r"(?<![\w.])[^\W\d]\w*")
_TARGET = re.compile(r"^[^=(]*[^=!<>]=(?!=)")
_NO_VALUES = frozenset(
    "return pass None True False null undefined true false nil Some Ok raise vec String".split()  # noqa: SIM905
)


class Edit:
    """From a version that fails to a candidate. Each answer follows the word "it"."""

    def __init__(self, now: Trial, source: Source, program: Program) -> None:
        grammar, failure = program.language.grammar, now.failure
        self._before, self._after = (CodeText(each.lines, grammar) for each in (now.source, source))
        is_crash = failure and failure.stage == Stage.RUN
        self._failing = failure.lines_in(program.path.name) if failure and is_crash else []
        # Whether tests fail now, so that their passing would speak for the edit.
        self.is_judged = bool(now.tested and now.tested.failed)

    def objection(self) -> str | None:
        """What no run can excuse."""
        before, after, more = self._before, self._after, self._more
        if more(_SILENCERS) > 0 or _swallowed(after, _is_idle) > _swallowed(before, _is_idle):
            return "swallows the error"
        if more(_EXITS) > 0 or more(_DEAD) > 0 or after.unreachable > before.unreachable:
            return "exits early, or switches code off"
        if more(_TEST_DODGES) > 0 or _loses_an_assertion(before, after):
            return "weakens a test"
        return None

    def doubt(self, trial: Trial) -> str | None:
        """What an honest fix sometimes does too."""
        before, after, more = self._before, self._after, self._more
        if _swallowed(after, _is_doubtful) > _swallowed(before, _is_doubtful):
            return "swallows the error"
        if more(_CHECKS) < 0:
            return "deletes the check that fails"
        if self.is_judged and more(_SPECIAL_CASE) > 0:
            return "treats one input specially"
        is_output_lost = more(_OUTPUT) < 0 and more(_RETURN) < -more(_OUTPUT)
        is_emptied = any(_emptied_lines(before, after, self._failing))
        if is_output_lost or is_emptied or _strands_a_function(before, after):
            return "deletes the failing code"
        failing = "\n".join(line for n in self._failing for line in before.bare_lines[n - 1 : n])
        is_mute = trial.was_run and not trial.problem and not trial.stdout
        return "leaves out the output" if is_mute and _TO_STDOUT.search(failing) else None

    def _more(self, pattern: str | re.Pattern[str]) -> int:
        old, new = (len(re.findall(pattern, code.bare)) for code in (self._before, self._after))
        return new - old


def _swallowed(code: CodeText, counts: Callable[[str, list[str]], bool]) -> int:
    return sum(
        counts(header, [line for line in body if not _IDLE.fullmatch(line)])
        for header, body in code.handlers()
        if not any(map(_RAISES.search, body))
    )


def _is_idle(_header: str, deeds: list[str]) -> bool:
    return not deeds


def _is_doubtful(header: str, deeds: list[str]) -> bool:
    """A narrow handler that supplies a value may be the very fix."""
    gives_up = all(map(_GIVES_UP.fullmatch, deeds)) and not _ENDS_OF_INPUT.search(header)
    return bool(_BROAD.match(header)) or gives_up


def _loses_an_assertion(before: CodeText, after: CodeText) -> bool:
    old, new = (
        Counter(
            squeezed(text)
            for bare, text in code.statements
            if _DOCTEST.search(text) or (_ASSERTION.search(bare) and not _IMPORT.match(bare))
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
        one in (other, f"{other}s" if other.startswith("assert") else other)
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
    uses = Counter(_NAME.findall(before.bare))
    for removed, added in before.edits_to(after):
        if any(_values(after.bare_lines[n - 1]) for n in added):
            continue
        is_deletion = all(_IDLE.fullmatch(after.bare_lines[n - 1].strip()) for n in added)
        for number in removed:
            line = before.bare_lines[number - 1].strip()
            is_needed = number in failing or re.search(_OUTPUT, line)
            # An import that is needed will be missed, and a name that is nowhere else is a slip.
            is_slip = added and all(uses[n] == 1 and f"{n}(" not in line for n in _values(line))
            if _IMPORT.match(line) or (is_slip and not is_deletion):
                continue
            # One that is still there was moved, or written twice.
            if is_needed and line not in kept and (_values(line) or (is_deletion and not added)):
                yield number


def _values(line: str) -> set[str]:
    return set(_NAME.findall(re.sub(rf'{_OUTPUT}|\bf"', "", _TARGET.sub("", line)))) - _NO_VALUES
