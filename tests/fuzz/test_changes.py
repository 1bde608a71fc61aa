"""Hunks, line tracking and outlines."""

import ast
import difflib
import warnings
from unittest.mock import patch

from hypothesis import example, given
from hypothesis import strategies as st

from nitless.agents.passages import passages_of
from nitless.change import outline
from nitless.change.hunks import parse_patch
from nitless.change.reading import compared
from nitless.change.source import Source
from nitless.change.tracking import Fate, Tracker
from nitless.finding import Place
from tests.fuzz.support import damaged, fuzzing, is_unicode, saved, texts

PROGRAM = '''\
#!/usr/bin/env python
"""A module."""
from os import path as where

@cache
async def total(prices, rate=0.2):  # With tax.
    amount = sum(
        price for price in prices
    ) \\
        * (1 + rate)
    if amount > 10:
        return f"{amount:.2f} {'€'!r}"
    else:
        password = "hunter2-Xk29"
class Cart: pass
'''
CODINGS = ("latin-1", "utf-7", "utf-16", "unicode_escape", "idna", "punycode", "rot13", "cp037")
CODE = ("    ", "\n", "def f():", "'''", '"""', "f'{", "\\\n", "#", "$", "\\ud800", "+2AA-", "\\n")
ROWS = ("first_line = 1", "second_line = 2", "pass", "", "--- a/x", "+++ b/x", "@@ -1 +1 @@", "\\ ")

programs = st.builds(
    "{}{}".format,
    st.sampled_from([""] * len(CODINGS) + [f"# coding: {name}\n" for name in CODINGS]),
    damaged(st.just(PROGRAM), texts(*CODE, most=2)) | texts(*CODE, most=12),
)
files = st.lists(st.sampled_from(ROWS) | texts(most=2), max_size=12).map("\n".join)


def rows(content):
    return [f"{row}\n".encode("latin-1") for row in content.decode("latin-1").split("\n")[:-1]] + (
        [] if not content or content.endswith(b"\n") else [content.rpartition(b"\n")[2]]
    )


@fuzzing(25)
@given(st.lists(st.tuples(files, files) | st.tuples(st.just(PROGRAM), programs), max_size=4))
@example([(PROGRAM, "\xa0\n")])
def test_edits_turn_the_old_file_into_the_new_and_lines_are_followed(pairs):
    sides = {(f"{n}.py", f"{n}.py"): tuple(map(saved, pair)) for n, pair in enumerate(pairs)}
    for file in compared(sides):
        old, new = rows(file.old_content), rows(file.content)
        model = list(range(1, len(old) + 1))
        for edit in reversed(file.edits):
            model[edit.removed.start - 1 : edit.removed.stop - 1] = [None] * len(edit.added)
        assert [old[was - 1] if was else new[n] for n, was in enumerate(model)] == new
        assert {n for n, was in enumerate(model, 1) if not was} == file.added_lines
        tracker = Tracker([file])
        for line in range(1, len(old) + 1):
            tracked = tracker.follow(Place(file.path, line))
            if line in model:
                assert (tracked.fate, tracked.place.line) == (Fate.KEPT, model.index(line) + 1)
            else:
                assert tracked.fate == Fate.DELETED or tracked.place.line in file.added_lines
        assert all(each.key and each.changes_code in (True, False) for each in passages_of(file))


@fuzzing(80)
@given(files, files, st.data())
def test_a_patch_from_github_gives_its_added_lines_or_if_damaged_no_error(old, new, data):
    old, new = old.split("\n"), new.split("\n")
    text = "\n".join(list(difflib.unified_diff(old, new, lineterm=""))[2:])
    added = [new[n - 1] for hunk in parse_patch(text) for edit in hunk.edits for n in edit.added]
    assert added == [row[1:] for row in text.split("\n") if row.startswith("+")]
    broken = data.draw(damaged(st.just(text), texts(*ROWS, "9" * 5000, most=2)))
    assert all(hunk.lines.start >= 0 for hunk in parse_patch(broken))


def outlined(source):
    found = outline.Outline(source.python_text, source.git_line)
    return [(s.lines, s.text, s.start, s.symbol) for s in found.statements], found.comments


@fuzzing(200)
@given(programs)
@example("# coding: unicode_escape\nx = '\\ud800'\n")
@example("def f(a):\n  if a:\n    a()\n\\\n    a()\n  a()\n")
@example("# coding: utf-7\nx = '+2AA-'\n")
def test_any_bytes_have_an_outline_and_valid_python_has_pythons_own(text):
    source = Source(content := saved(text))
    assert len(source.lines) == len(source.masked_lines) == len(rows(content))
    assert is_unicode([source.lines, source.python_text])
    for line in range(1, len(source.lines) + 1):
        statement = source.statement_at(line)
        assert line in statement.lines
        assert statement.lines[-1] <= len(source.lines)
        assert all(map(str.strip, statement.names | statement.binds))
        assert (block := source.blocks.at(line)) is None or line in block.lines
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source.python_text)
    except (SyntaxError, ValueError):
        return
    starts = (source.git_line(n.lineno) for n in ast.walk(tree) if isinstance(n, ast.stmt))
    assert all(map(source.outline.at, starts))
    quick = outlined(source)
    with patch.object(outline, "scanned", lambda _: None):
        assert quick == outlined(source)
