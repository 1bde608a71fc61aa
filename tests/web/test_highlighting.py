"""Code and diffs as rows."""

import pytest

from nitless_webhook.dashboard.highlighting import change_rows, code_rows, patch_rows

SCRIPT = "</pre><script>alert(1)</script>"


def shown(rows):
    return [(row.kind, row.number, row.html.striptags()) for row in rows]


def test_only_the_marked_lines_and_a_few_around_are_shown():
    code = "".join(f"line_{n}\n" for n in range(100, 130))

    rows = code_rows(code, "a.py", 100, range(110, 112))

    assert shown(rows) == [
        ("marked" if n in (110, 111) else "plain", n, f"line_{n}") for n in range(107, 115)
    ]


def test_a_window_that_opens_inside_a_string_is_coloured_as_one():
    code = 'TEXT = """\n' + "if else\n" * 8 + '"""\nreturn\n'

    rows = code_rows(code, "a.py", 1, [11])

    assert rows[0].html == '<span class="string">if else</span>'
    assert rows[-1].html == '<span class="keyword">return</span>'


@pytest.mark.parametrize("path", ["a.py", "a.JS", "a.sh", "a.yml", "a.go", "a.c", "a.json", "a"])
def test_code_stays_text_and_keeps_its_lines(path):
    rows = code_rows(f"\ufeff\r\n{SCRIPT}\r\n\r\nx\f\u202e\udce9", path)

    assert [text for _, _, text in shown(rows)] == ["", SCRIPT, "", r"x\x0c\u202e\udce9"]
    assert "<script" not in "".join(row.html for row in rows)


def test_long_code_is_cut_and_left_plain():
    rows = code_rows(f"{'x' * 9000}\n" + "import something\n" * 5000, "a.py")

    assert len(rows) == 401
    assert rows[0].html == f"{'x' * 500}…"
    assert rows[1].html == "import something"
    assert "not shown" in rows[-1].html


def test_a_change_is_numbered_on_each_side():
    assert shown(change_rows("a\nb\nc\n", "a\nx\ny\nc\n", "a.py", 7)) == [
        ("plain", 7, "a"),
        ("removed", 8, "b"),
        ("added", 8, "x"),
        ("added", 9, "y"),
        ("plain", 10, "c"),
    ]


def test_a_patch_is_numbered_by_its_hunks():
    patch = "--- a/a.py\n+++ b/a.py\n@@ -4,2 +6,2 @@ def f():\n a\n-b\n\\ No newline\n+c\n"

    assert shown(patch_rows(patch, "a.py")) == [
        ("gap", None, "@@ -4,2 +6,2 @@"),
        ("plain", 6, "a"),
        ("removed", 5, "b"),
        ("added", 7, "c"),
    ]
