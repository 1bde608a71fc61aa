"""Input whose cost once grew with the square of its length, or worse. Such a case would not end."""

import ast
import json

import pytest

from nitless.change.source import Source
from nitless.config import SETTINGS_FILE, SettingsError
from nitless.env.files.records import read_records
from nitless.errors import InputError
from nitless.fixes import drafts
from nitless.github import skipping
from nitless.graders.changes import body, denials, gates, permissions, rejections, wrappers
from nitless.graders.contracts import cycles
from nitless.graders.flow import guards, sinks
from nitless.graders.imported.reading import MOST_OBJECTS, read_sarif
from nitless.graders.injection import dangers, sql
from nitless.graders.syntax import nodes_over
from nitless.graders.trees import tree_of
from nitless.review.settings import parse_settings
from nitless_webhook.analyses.fragments import Effort, as_python
from nitless_webhook.analyses.patches import read_patches
from tests.languages.sarif import log, result

LONG = 200_000
HEADER = "--- a/a.py\n+++ b/a.py\n"


def many(piece):
    return piece * (LONG // len(piece))


@pytest.mark.parametrize("line", [f"x = 1{many(' ')}$'", "x = " + many('"\\') + "x"], ids="ab")
def test_what_stands_before_an_unreadable_line_is_outlined(line):
    source = Source(f"first = 1\n{line}\n".encode())
    assert source.statement_at(1).binds == {"first"}
    assert "x" in source.statement_at(2).names


def test_punycode_is_not_decoded():
    assert Source(f"# coding: punycode -\n{many('a')}\n".encode()).fault


def test_each_item_of_a_long_literal_is_found():
    (statement,) = Source(b"items = [\n" + b"item,\n" * 5000 + b"]\n").outline.statements
    found = [nodes_over(statement, ((line, 0), (line, 4)))[0] for line in range(2, 5002)]
    assert found == [node for node in statement.nodes[3:] if isinstance(node, ast.Name)]


def test_namesakes_keep_short_names():
    names = tree_of(Source(b"def f(): 1\n" * 1000)).definitions
    assert (len(names), max(map(len, names))) == (1000, 100)


@pytest.mark.parametrize(
    ("search", "piece"),
    [
        (body._LOGS.fullmatch, "log("),
        (denials.DENIAL.search, "redirect"),
        (gates._GATE.search, "check_auth"),
        (permissions.RIGHTS.search, "verify_"),
        (rejections._DANGERS.search, "is_max_"),
        (wrappers._ESCAPE.fullmatch, "escape_"),
        (guards._APPROVES.fullmatch, "valid_"),
        (sinks._UPLOAD.fullmatch, "file"),
        (dangers._QUOTES.fullmatch, "quote_"),
        (sql._RUNS_SQL.fullmatch, "sql"),
        (lambda spaces: cycles._IMPORT.search(f"from{spaces}"), " "),
    ],
)
def test_a_rule_passes_over_a_long_name(search, piece):
    assert search(f"{many(piece)}\n!") is None


def test_a_fix_is_compared_with_a_line_of_many_hashes():
    assert drafts._code([line := f"x{many(' #')}'"]) == [line]


def test_a_pattern_of_many_stars_is_matched():
    assert skipping._matching(["*a" * 30 + "*b", "*[bot]"], ["a" * 60 + "[BOT]"]) == "*[bot]"


@pytest.mark.parametrize(
    ("text", "cause"),
    [(f"\na{'.a' * 2000} = 1", "32 parts.* line 2"), (f"exclude = '{many('[')}'", "1,000 char")],
    ids=["key", "pattern"],
)
def test_endless_settings_are_refused(text, cause):
    with pytest.raises(SettingsError, match=cause):
        parse_settings(text.encode(), SETTINGS_FILE, SETTINGS_FILE)


@pytest.mark.parametrize(
    "header", [f"Binary files a{many(' and b')}", f"diff --git {many('a://')}"], ids="ab"
)
def test_an_endless_header_is_refused(header):
    with pytest.raises(InputError, match="names no file clearly"):
        read_patches(f"{header}\n", {})


def test_once_its_effort_is_spent_a_diff_has_one_attempt_at_each_hunk():
    (patch,) = read_patches(f"{HEADER}@@ -9 +9 @@\n-a\n+b\n@@ -19 +19 @@\n-  c)\n+  d)\n", {})
    assert as_python(patch.hunks, Effort()).true_lines == {9, 19}
    assert as_python(patch.hunks, Effort(0)).true_lines == {9}


def test_what_results_share_is_not_read_or_copied_for_each(tmp_path):
    results = [result({"uri": "a", "uriBaseId": "ROOT"})] * 500
    rules, bases = (
        [{"id": "R1", "properties": {"tags": ["a"] * LONG}}],
        {"ROOT": {"uri": many("a")}},
    )
    (path := tmp_path / "a.sarif").write_text(log(*results, rules=rules, originalUriBaseIds=bases))
    assert {each.location for each in read_sarif(path)[0].results} == {None}


def test_millions_of_empty_objects_are_refused(tmp_path):
    (path := tmp_path / "a.sarif").write_text(f"[{'{},' * MOST_OBJECTS}0]")
    with pytest.raises(InputError, match="2,000,000 objects"):
        read_sarif(path)


def test_a_list_of_tasks_is_found_however_its_key_is_spelt(tmp_path):
    wrapped = json.dumps({"about": {"tasks": []}, "tasks": [{}]})
    (path := tmp_path / "a.json").write_text('{"t\\u0061sks": []}\n' * 10_000 + wrapped)
    assert list(read_records(path)) == [(10_001, {})]
