"""Users' task files, and the output of `nitless export`."""

import json

import pytest

from nitless.env.episode import Episode
from nitless.env.files import records
from nitless.env.files.loading import load
from nitless.errors import InputError
from nitless.outcomes import exporting
from nitless.outcomes.score import Evidence, Fix
from tests.env.own import BY_LINE, FREE_TEXT, ISSUE, as_jsonl, task_file
from tests.learning.support import a_score

TASKS = [FREE_TEXT[1], BY_LINE]
CODE = '    def is_paid(self, status):\n        seen = [status][1]\n        return seen is "paid"\n'
LAYOUTS = {
    "list": json.dumps(TASKS, indent=2).encode(),
    "wrapped": json.dumps({"name": "ours", "tasks": TASKS}, indent="\t").encode(),
    "windows": as_jsonl(*TASKS).replace("\n", "\r\n\r\n").encode("utf-8-sig"),
    "powershell": as_jsonl(*TASKS).encode("utf-16"),
    "no final newline": as_jsonl(*TASKS).strip().encode(),
    "nulls": as_jsonl(*({"expected_fixes": None, "language": None} | t for t in TASKS)).encode(),
    "code with CRLF": as_jsonl(*TASKS).replace("\\n", "\\r\\n").encode(),
}


@pytest.fixture
def loading(tmp_path):
    def loading(content):
        path = tmp_path / "ours.json"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load(path)

    return loading


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_file_gives_the_same_tasks_however_it_was_saved(tmp_path, loading, layout):
    loaded = loading(LAYOUTS[layout])

    assert loaded == load(task_file(tmp_path, *TASKS))
    assert [bool(each.by_line) for each in loaded.exercises] == [False, True]
    assert loaded.exercises[0].text["code_input"] == TASKS[0]["code_input"]


@pytest.mark.parametrize(
    ("second", "said"),
    [
        (FREE_TEXT[0] | {"code_input": " "}, "code_input: Input should not be blank"),
        (FREE_TEXT[0] | {"code_input": "x" * 200_001}, "code_input: .* 200000 characters"),
        (FREE_TEXT[0] | {"expected_issues": []}, "expected_issues: .* at least 1"),
        (FREE_TEXT[0] | {"expected_fixes": ["a", None]}, r"expected_fixes\[1\]"),
        (FREE_TEXT[0] | {"difficulty_level": "tough"}, "difficulty_level: .*'hard'"),
        (FREE_TEXT[0] | {"task_id": "\ud800"}, "task_id: "),
        ({"code": "x", "expected_issues": "a"}, "task_id: Field required"),
        (BY_LINE | {"expected_issues": [ISSUE | {"line": 0}]}, r"expected_issues\[0\].line"),
        (BY_LINE | {"expected_issues": [ISSUE | {"line": 9}]}, "expected_issues: .* line 9"),
        (
            BY_LINE | {"expected_issues": [ISSUE | {"suggestion": "Stop one item sooner"}]},
            r"expected_issues\[0\].suggestion: .* does not parse",
        ),
        (BY_LINE | {"expected_fixes": ["a"]}, "expected_fixes: .* `suggestion`"),
        (FREE_TEXT[1], "task_id: 'total' is already used on line 1"),
        ({"outcome": "fixed", "version": 2}, "fingerprint: Field required"),
        (7, "Input should be a JSON object"),
    ],
)
@pytest.mark.parametrize("form", ["{}\n\n{}\n", '{{"tasks": [{},\n\n {}]}}'])
def test_a_mistake_is_named_by_file_line_and_field(loading, form, second, said):
    with pytest.raises(InputError, match=rf"ours\.json, line 3: {said}"):
        loading(form.format(json.dumps(FREE_TEXT[1]), json.dumps(second)))


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (as_jsonl(BY_LINE) + "{'task_id': 1}", "line 2: this is not JSON"),
        ("[" * 100_000, "too deep"),
        ("\n", "holds no task"),
        (b'{"task_id": "caf\xe9"}', "not UTF-8"),
        (" " * 200_001, "is over"),
    ],
    ids=lambda value: repr(value[:20]),
)
def test_a_file_that_cannot_be_read_is_refused(loading, monkeypatch, content, said):
    monkeypatch.setattr(records, "MAX_BYTES", 200_000)

    with pytest.raises(InputError, match=said):
        loading(content)


def comment(outcome, line, after="", **fields):
    """On `CODE`, which begins on line 40 of its file."""
    evidence = Evidence(before=CODE.splitlines(True)[line - 40], after=after)
    place = {"start_line": line, "line": line, "code": CODE, "code_line": 40}
    usual = place | {"fingerprint": f"{outcome}{line}", "evidence": evidence}
    return a_score(outcome).model_copy(update=usual | fields)


def exported(*scores):
    return "\n".join(exporting.as_jsonl("acme/shop", scores))


def test_addressed_comments_on_the_same_code_make_one_task_with_the_developers_fixes(loading):
    own, ours = "        seen = status\n", Fix(start_line=41, line=41, replacement="seen = 0\n")
    equal = '        return seen == "paid"\n'
    scores = [
        comment("fixed", 41, own, suggestion=ours, message="The index is past the end."),
        comment("applied", 42, equal),
        comment("applied", 42, equal, commit="b" * 40),
    ]

    (both, single), left_out = loading(exported(*scores))

    answer = both.by_line.answer
    assert [(issue.line, issue.suggestion) for issue in answer] == [(2, own), (3, equal)]
    assert (both.by_line.code, both.text["repository_id"], left_out) == (CODE, "acme/shop", "")
    assert Episode(both.by_line).step(answer).reward.score == 1
    assert len(single.by_line.faults) == 1


def test_no_other_comment_is_taught_as_a_fault_and_each_is_counted(loading):
    fixed = comment("fixed", 42, '        return seen == "paid"\n')
    others = ("rejected", "rejected", "open", "ignored", "edited", "removed", "abandoned")
    scores = [
        *(fixed, fixed),
        *(comment(outcome, 41, "        seen = status\n") for outcome in others),
        comment("fixed", 41, code=""),
        # Mended in another file.
        comment("fixed", 41, CODE.splitlines(True)[1]),
    ]

    [exercise], left_out = loading(exported(*scores))

    assert [issue.line for issue in exercise.by_line.answer] == [3]
    assert left_out.startswith(
        "Left out 10 of 11 exported comments (2 rejected, 1 repeated, 1 open, 1 ignored, 1 edited,"
        " 1 removed, 1 abandoned, 1 without code, 1 without a fix in the code shown)"
    )


def test_an_export_with_no_addressed_comment_says_why_it_holds_no_task(loading):
    with pytest.raises(InputError, match=r"holds no task\. Left out 1 of 1 .*1 rejected"):
        loading(exported(comment("rejected", 41)))


def test_an_export_as_csv_is_refused(loading):
    with pytest.raises(InputError, match="JSON or JSONL"):
        loading("\n".join(exporting.as_csv("acme/shop", [comment("fixed", 41)])))
