import pytest

from nitless.env.own_tasks import own_task
from nitless.env.patching import patched
from nitless.review.issue import Issue

CODE = '''\
"""Settings."""
from __future__ import annotations
import sys


def load(text):
    if text:
        return eval(text)
    print(
        "empty",
        file=sys.stderr,
    )
'''


def apply(suggestion, line=8, end_line=None, code=CODE):
    issue = Issue(
        line=line, end_line=end_line, issue_type="bug", description="Runs it", suggestion=suggestion
    )
    known = Issue(line=1, issue_type="bug", description="Runs it")
    return patched(own_task(task_id="load", code=code, issues=[known]), issue)


@pytest.mark.parametrize("wrapping", ["{}", "{}\n", "```python\n{}\n```", "~~~\n{}\n~~~\n"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "text",
    [
        "        if text.isdigit():\n            return int(text)\n        return text",
        "if text.isdigit():\n    return int(text)\nreturn text",
        "if text.isdigit():\n            return int(text)\n        return text",
        "  if text.isdigit():\n      return int(text)\n  return text",
    ],
    ids=["indented", "bare", "stripped", "shallow"],
)
def test_every_layout_gives_the_same_program(text, newline, wrapping):
    new = "if text.isdigit():\n            return int(text)\n        return text"
    assert apply(wrapping.format(text).replace("\n", newline)) == CODE.replace(
        "return eval(text)", new
    )


@pytest.mark.parametrize("text", ["`return int(text)`", " return int(text)", "\treturn int(text)"])
def test_one_line_finds_its_indentation(text):
    assert apply(text) == CODE.replace("eval", "int")


def test_an_empty_fence_deletes():
    assert apply("```python\n```", line=3) == CODE.replace("import sys\n", "")


def test_a_bare_guard_keeps_its_depth():
    code = "def first(rows):\n    return rows[0]\n"
    expected = "def first(rows):\n    if rows:\n        return rows[0]\n"
    assert apply("if rows:\n    return rows[0]", line=2, code=code) == expected


@pytest.mark.parametrize("start", ["", "import ast\n", "import ast\n\n"])
def test_a_standard_module_is_imported_after_the_preamble(start):
    expected = CODE.replace("eval", "ast.literal_eval").replace(
        "import sys", "import ast\nimport sys"
    )
    assert apply(f"{start}return ast.literal_eval(text)") == expected


def test_an_import_may_begin_a_suggestion_in_the_middle_of_a_statement():
    code = apply("from shlex import quote\nquote(text),", line=10)
    assert code == CODE.replace('"empty"', "quote(text)").replace(
        "import sys", "from shlex import quote\nimport sys"
    )


def test_a_variable_is_not_taken_for_a_module():
    assert "import string" not in apply("string = text\nreturn string.strip()")


def test_several_lines_are_replaced_or_deleted():
    start = CODE[: CODE.index("    print(")]
    assert apply("return None", line=9, end_line=12) == f"{start}    return None\n"
    assert apply("", line=9, end_line=12) == start


@pytest.mark.parametrize(
    "suggestion",
    [
        None,
        "",
        "return eval(text)",
        "        return eval(text)\n",
        "# Safe now.\nreturn eval(text)",
        "return eval(text)  # checked",
        "return eval(str(text))  # nosec",
        "return eval(str(text))  # pylint: disable=eval-used",
        "Use something safer here.",
        "return \0",
        "return " + "(" * 4000 + ")" * 4000,
        "return " + "-" * 9000 + "1",
    ],
    ids=lambda suggestion: repr(suggestion)[:40],
)
def test_these_are_no_fix(suggestion):
    assert apply(suggestion) is None


def test_lines_past_the_end_cannot_be_replaced():
    assert apply("return 1", end_line=13) is None
