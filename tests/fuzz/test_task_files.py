"""Task files and exports."""

import json

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from nitless.env.files.loading import load
from nitless.env.files.records import read_records
from nitless.errors import InputError
from tests.env.own import BY_LINE, FREE_TEXT
from tests.fuzz.support import damaged, fuzzing, is_unicode, mutated, saved, texts, values

ROW = {
    **{"version": 1, "repository": "acme/shop", "commit": "a" * 40, "path": "cart.py"},
    **{"fingerprint": "b" * 16, "rule": "model/bug", "family": "model-bug", "category": "bug"},
    **{"severity": "high", "message": "It is swapped.", "created_at": "2024-01-01T00:00:00Z"},
    **{"start_line": 11, "line": 11, "outcome": "fixed", "code_line": 10},
    "code": "def change(price, paid):\n    return price - paid\n",
    "suggestion": {"start_line": 11, "line": 11, "replacement": "    return paid - price\n"},
    "evidence": {"before": "    return price - paid\n", "after": "    return -(price - paid)\n"},
}
SAMPLES = (FREE_TEXT[1], BY_LINE, ROW)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("tasks") / "tasks.json"


@fuzzing(250)
@given(
    st.one_of([mutated(sample, values()).map(json.dumps) for sample in SAMPLES])
    | damaged(st.just(json.dumps({"tasks": SAMPLES}, indent=1)), texts('"tasks":[', most=2))
)
@example(json.dumps(ROW | {"evidence": {"after": "\ud800"}}))
@example(json.dumps(ROW | {"message": "\x1c"}))
@example(json.dumps(ROW | {"path": "a.\ud800"}))
@example("[" * 5000)
@example(f"[{'9' * 5000}]")
def test_any_file_is_refused_by_name_or_gives_tasks_that_can_be_served(path, text):
    path.write_bytes(saved(text))
    try:
        exercises = load(path).exercises
    except InputError as error:
        assert str(error).startswith(str(path))
        return
    for exercise in exercises:
        assert is_unicode([exercise.text, exercise.by_line and exercise.by_line.language])
        assert exercise.text["expected_issues"]


@fuzzing(60)
@given(
    st.lists(st.dictionaries(st.sampled_from("ab"), values('"tasks": [')), max_size=3),
    st.dictionaries(st.sampled_from(["about", '"tasks": [']), values() | st.just({"tasks": [1]})),
    st.sampled_from([None, 1]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_records_are_the_same_in_any_layout_and_know_their_lines(
    path, records, extra, indent, encoding
):
    records = [{"id": number, **record} for number, record in enumerate(records)]
    for document in (records, extra | {"tasks": records}):
        path.write_text(text := json.dumps(document, indent=indent), encoding)
        found = list(read_records(path))
        assert json.dumps([record for _, record in found]) == json.dumps(records)
        for line, record in found:
            assert f'"id": {record["id"]}' in "".join(text.split("\n")[line - 1 : line + 1])
