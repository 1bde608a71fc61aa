"""Putting suggestions into a file's bytes."""

import pytest

from nitless.change.source import Source
from nitless.finding import Suggestion
from nitless.fixes.applying import apply_suggestions

CASES = {
    "crlf": (b"a\r\nb\r\nc\r\n", b"a\r\nx\r\ny\r\nc\r\n"),
    "crlf-among-lf": (b"a\nb\r\nc\n", b"a\nx\r\ny\r\nc\n"),
    "lf-among-crlf": (b"a\r\nb\nc\r\n", b"a\r\nx\ny\nc\r\n"),
    "no-final-newline": (b"a\r\nb", b"a\r\nx\r\ny"),
    "form-feed": (b"a\x0c\nb\n", b"a\x0c\nx\ny\n"),
    "bom": (b"\xef\xbb\xbfa\nb\n", b"\xef\xbb\xbfa\nx\ny\n"),
}


@pytest.mark.parametrize(("before", "after"), CASES.values(), ids=CASES)
def test_new_lines_end_like_the_one_that_they_replace(before, after):
    assert apply_suggestions(Source(before), [Suggestion(2, 2, "x\ny\n")]) == after


def test_a_bom_outlives_the_first_line():
    source = Source(b"\xef\xbb\xbfa\nb\n")
    assert apply_suggestions(source, [Suggestion(1, 1, "")]) == b"\xef\xbb\xbfb\n"


def test_new_lines_take_the_declared_encoding():
    source = Source(b"# coding: latin-1\na\n")
    assert apply_suggestions(source, [Suggestion(2, 2, "é\n")]) == b"# coding: latin-1\n\xe9\n"


def test_each_suggestion_of_a_batch_counts_lines_as_they_were():
    batch = [Suggestion(3, 3, "x\ny\n"), Suggestion(1, 2, ""), Suggestion(4, 4, "z\n")]
    assert apply_suggestions(Source(b"a\nb\nc\nd\ne\n"), batch) == b"x\ny\nz\ne\n"
