"""Whether a fix silences its message, brings no other and keeps the program's meaning."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import takewhile

from nitless.env.lint.kinds import NAMING
from nitless.env.lint.meaning import has_wordless_docstring, is_free, new_spellings
from nitless.env.lint.programs import LONGEST_LINE, program_with_everything
from nitless.env.patching import parsed
from nitless.env.task import Checked, Checking, Patch, Task
from nitless.sandbox.warm_pylint import WarmPylint

PYLINT = WarmPylint(program_with_everything)

_QUOTED_NAME = re.compile(r'"(\w+)"')


@dataclass(frozen=True)
class _Edit:
    """`lines` take the place of those from index `start` up to `stop`."""

    patch: Patch
    start: int
    stop: int
    lines: tuple[str, ...]
    renaming: tuple[str, str] | None


def check_fixes(task: Task, patches: Sequence[Patch]) -> Checked:
    edits = [edit for patch in patches if (edit := _as_edit(task, patch))]
    passed = {edit.patch for edit in _passing(task, edits)}
    return Checked(tuple(patch in passed for patch in patches), Checking.STATIC)


def renamed(code: str, renamings: Iterable[tuple[str, str] | None]) -> str:
    """The generator misspells only names that stand for one thing, wherever they appear."""
    names = dict(filter(None, renamings))
    return re.sub(r"\w+", lambda word: names.get(word[0], word[0]), code) if names else code


def _as_edit(task: Task, patch: Patch) -> _Edit | None:
    """None if it changes the program's meaning, documents nothing or must bring a new message."""
    old_tree, new_tree = parsed(task.code), parsed(patch.code)
    if not old_tree or not new_tree or (spellings := new_spellings(old_tree, new_tree)) is None:
        return None
    if has_wordless_docstring(new_tree):
        return None
    renaming = spellings.pop() if spellings else None
    if renaming:
        is_faulty = renaming[0] in _QUOTED_NAME.findall(patch.fault.issue.description)
        if spellings or patch.fault.kind is not NAMING or not is_faulty:
            return None
        if not is_free(old_tree, *renaming):
            return None
    old, new = task.code.split("\n"), patch.code.split("\n")
    start = _shared(old, new)
    kept = _shared(old[start:][::-1], new[start:][::-1])
    lines = tuple(new[start : len(new) - kept])
    # pylint would object too, but takes minutes over a very long comment.
    if any(len(line) > LONGEST_LINE for line in set(lines) - set(old)):
        return None
    return _Edit(patch, start, len(old) - kept, lines, renaming)


def _shared(old: Sequence[str], new: Sequence[str]) -> int:
    return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(old, new, strict=False))))


def _passing(task: Task, edits: Sequence[_Edit]) -> list[_Edit]:
    """They share one run of pylint. Where that does not tell them apart, they are halved."""
    if not edits:
        return []
    before = Counter(fault.issue.description for fault in task.faults)
    code = _merged(task.code, edits)
    after = None if code is None else Counter(_messages(code))
    if after is None or after - before:
        return _in_halves(task, edits)
    by_message = defaultdict(list)
    for edit in edits:
        by_message[edit.patch.fault.issue.description].append(edit)
    passed = []
    for message, group in by_message.items():
        if gone := before[message] - after[message]:
            passed += group if gone >= len(group) else _in_halves(task, group)
    return passed


@lru_cache(maxsize=256)
def _messages(code: str) -> tuple[str, ...]:
    """A solver's later steps mostly repeat its fixes."""
    return tuple(message.text for message in PYLINT.lint(code))


def _in_halves(task: Task, edits: Sequence[_Edit]) -> list[_Edit]:
    half = len(edits) // 2
    return _passing(task, edits[:half]) + _passing(task, edits[half:]) if half else []


def _merged(code: str, edits: Sequence[_Edit]) -> str | None:
    """None if two are for one fault, or overlap."""
    if len({edit.patch.fault for edit in edits}) < len(edits):
        return None
    lines = code.split("\n")
    untouched = len(lines)
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.stop), reverse=True):
        if edit.stop > untouched:
            return None
        lines[edit.start : edit.stop] = edit.lines
        untouched = edit.start
    return renamed("\n".join(lines), (edit.renaming for edit in edits))
