"""Whatever goes wrong with the model, graders' findings survive and no review looks clean."""

import json
from types import SimpleNamespace

import pytest

from nitless.review.json_report import to_json
from nitless.review.sarif import to_sarif
from tests.agents.support import (
    FAULTY_JS,
    FAULTY_PY,
    ROUNDS_DOWN_JS,
    ROUNDS_DOWN_PY,
    SOUND_JS,
    SOUND_PY,
    error,
    functions,
    review,
)
from tests.cli.support import nitless
from tests.project import Project, spots
from tests.reports.support import as_markdown, as_text
from tests.standin.model import completion
from tests.standin.server import Server
from tests.standin.wire import Response

KEY = "plain-test-key"
CLEAN = '{"defects": [], "resolved": []}'
# Each reply, and what the report says of it.
FAULTS = {
    "wrong key": (error(401, f"Incorrect API key provided: {KEY}"), "check OPENAI_API_KEY"),
    "wrong name": (error(404, "No such model"), "check NITLESS_MODEL"),
    "outage": (error(503, f"Upstream refused {KEY}"), "answered 503"),
    "quota": (error(429, "Request too large for your plan"), "rate limit or quota"),
    "refusal": (completion(None, refusal="I cannot help."), "refused to answer"),
    "filtered": (completion(CLEAN, finish_reason="content_filter"), "refused to answer"),
    "prose": (completion("Looks good to me!"), "JSON"),
    "nothing": (completion(None), "JSON"),
    "other json": (completion('{"issues": []}'), "JSON"),
    "fenced prose": (completion("```\nNo defects.\n```"), "JSON"),
    "cut silently": (completion('```json\n{"defects": [{"path": "a.py", "li'), "JSON"),
    "deep json": (completion('{"defects": ' + "[" * 100_000), "JSON"),
    "cut at the cap": (completion(CLEAN, finish_reason="length"), "ran out of room"),
    "small window": (error(400, "Maximum context length is 512"), "NITLESS_CONTEXT_TOKENS"),
    "web page": (Response(b"<html>", 200, {"content-type": "text/html"}), "no chat completion"),
    "error as 200": (error(200, f"No credit on {KEY}"), "no chat completion"),
}


@pytest.fixture(scope="module")
def faulty(tmp_path_factory):
    """A change with one finding of ruff's, and enough else to fill a small context window."""
    head = {"a.py": "print(total)\n", "steps.js": functions(300)}
    return Project(tmp_path_factory.mktemp("faulty")).change({}, head)


def assert_partial(report, said):
    assert spots(report.findings) == [("undefined-name", "a.py", 1)]
    assert report.exit_code == 3
    text, markdown = as_text(report, width=300), as_markdown(report).partition("<details>")[0]
    assert said in text
    assert "review is incomplete" in text
    assert "**Incomplete:** model" in markdown
    assert json.loads(to_json(report))["complete"] is False
    assert '"executionSuccessful": false' in to_sarif(report)
    assert KEY not in text + as_markdown(report) + to_json(report) + to_sarif(report)


@pytest.mark.parametrize(("reply", "said"), FAULTS.values(), ids=FAULTS)
def test_an_unusable_reply_leaves_a_partial_review(faulty, model, reply, said):
    model.intercept = lambda _: reply
    report = review(faulty, model, OPENAI_API_KEY=KEY)
    assert_partial(report, said)
    assert report.read_by_model == []


def test_a_dropped_connection_leaves_a_partial_review(faulty):
    server = Server(lambda _: None)
    variables = {"NITLESS_MODEL": "gone", "OPENAI_BASE_URL": server.url}
    try:
        report = review(faulty, SimpleNamespace(environment=variables))
    finally:
        server.stop()
    assert_partial(report, "could not be reached")


def test_a_server_that_silently_cuts_the_prompt_is_found_out(faulty, model):
    model.replies["defects"] = completion(CLEAN, usage={"prompt_tokens": 2048})
    assert_partial(review(faulty, model), "read only part of the prompt")


@pytest.mark.parametrize("budget", ["0", "4000"])
def test_a_spent_budget_leaves_a_partial_review(faulty, model, budget):
    report = review(faulty, model, NITLESS_TOKEN_BUDGET=budget)
    assert_partial(report, "NITLESS_TOKEN_BUDGET")
    assert report.model.usage.tokens <= int(budget)


def test_a_hunk_too_large_for_the_window_leaves_a_partial_review(project, model):
    project.change({}, {"a.py": "print(total)\n", "long.js": "total = total + 1;\n" * 200})
    report = review(project, model, NITLESS_CONTEXT_TOKENS="2048")
    assert_partial(report, "too large for its context window")


def test_one_failed_call_does_not_lose_what_another_found(project, model):
    project.change({"pages.js": SOUND_JS}, {"pages.js": FAULTY_JS, "steps.js": functions(100)})
    found = {"defects": [ROUNDS_DOWN_JS]}
    model.replies["defects"] = lambda text: found if "Math.floor" in text else completion("Sorry")
    report = review(project, model, NITLESS_CONTEXT_TOKENS="4000")
    assert (spots(report.findings), report.exit_code) == ([("model-bug", "pages.js", 2)], 3)
    assert report.read_by_model == ["pages.js"]


def test_a_failure_while_fixing_keeps_the_finding(project, model):
    project.change({"pages.py": SOUND_PY}, {"pages.py": FAULTY_PY})
    model.finds(ROUNDS_DOWN_PY)
    model.replies["fixes"] = error(503, "Down")
    report = review(project, model)
    assert (spots(report.findings), report.exit_code) == ([("model-bug", "pages.py", 2)], 3)
    assert "wrote no fixes" in report.failures[0].reason


@pytest.mark.parametrize("form", ["text", "json", "markdown", "sarif"])
def test_the_command_exits_3_and_says_why_even_with_nothing_found(project, model, form):
    project.change({"pages.js": SOUND_JS}, {"pages.js": FAULTY_JS})
    model.intercept = lambda _: FAULTS["wrong key"][0]
    variables = model.environment | {"OPENAI_API_KEY": KEY}
    done = nitless(project.directory, "review", "--format", form, **variables)
    assert done.returncode == 3
    assert "refused the key" in done.stdout
    assert KEY not in done.stdout + done.stderr


@pytest.mark.parametrize(
    "code",
    [f"{'a' * 200_000}(1);\n", "".join(f"{' ' * depth}def a():\n" for depth in range(1100))],
    ids=["endless name", "deep nesting"],
)
def test_code_made_to_break_the_analyzer_does_not_lose_a_graders_finding(project, model, code):
    project.change({}, {"a.py": "print(total)\n", "odd.rb": code})
    assert spots(review(project, model).findings) == [("undefined-name", "a.py", 1)]
