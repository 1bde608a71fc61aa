"""How the Action is given a model, and which of the model's failures fail the job."""

import pytest

from tests.github.fixtures import BOT, push, summary_of, threads
from tests.github.samples import BROKEN, EXPORT, LOST_PAGE, STILL_WRONG, refusal
from tests.standin import READ_ONLY

KEY = "the-operators-key"


def test_the_models_inputs_outrank_the_jobs_variables(step, open_pull, elsewhere):
    variables = {"NITLESS_MODEL": "job", "OPENAI_API_KEY": "job", "NITLESS_TOKEN_BUDGET": "0"}
    inputs = {"INPUT_MODEL": "Large", "INPUT_API_KEY": KEY, "INPUT_TOKEN_BUDGET": "50000"}
    urls = {"OPENAI_BASE_URL": f"{elsewhere.url}/job", "INPUT_BASE_URL": f"{elsewhere.url}/v1"}

    step.run(open_pull({"a.js": "go();\n"}), **variables, **inputs, **urls)

    [request] = elsewhere.requests
    assert (request.path, request.body["model"]) == ("/v1/chat/completions", "Large")
    assert request.headers["Authorization"] == f"Bearer {KEY}"


def test_empty_inputs_leave_the_jobs_variables_in_force(step, open_pull, model):
    pull = open_pull({"export.py": EXPORT})
    model.finds(LOST_PAGE)

    outcome = step.run(pull, **model.environment, INPUT_MODEL="", INPUT_BASE_URL="")

    assert (outcome.code, outcome.outputs["complete"]) == (0, "true")
    assert "found by a model" in threads(pull)[0].body


def test_a_wrong_key_fails_the_job_after_posting_the_graders_findings(step, open_pull, model):
    pull = open_pull({"cart.py": BROKEN})
    model.intercept = lambda _: refusal(401)

    outcome = step.run(pull, **model.environment, INPUT_API_KEY=KEY)

    assert (outcome.code, len(threads(pull))) == (3, 1)
    assert "**Incomplete:** model refused the key" in summary_of(pull)
    assert KEY not in outcome.log + outcome.summary + summary_of(pull)


@pytest.mark.parametrize(
    ("details", "event", "code"),
    [
        ({"fork": True}, "pull_request", 0),
        ({"author": "dependabot[bot]"}, "pull_request", 0),
        ({"fork": True}, "pull_request_target", 3),
        ({}, "pull_request", 3),
    ],
    ids=["a fork", "a bot", "a fork with secrets", "our own branch"],
)
def test_a_missing_key_only_warns_where_github_withholds_secrets(
    hub, step, open_pull, model, details, event, code
):
    pull = open_pull({"cart.py": BROKEN}, {".nitless.toml": "dependency_bots = []"}, **details)
    model.intercept = lambda _: refusal(401)
    token = hub.token(BOT, READ_ONLY)

    outcome = step.run(pull, **model.environment, GITHUB_TOKEN=token, GITHUB_EVENT_NAME=event)

    problem, finding = outcome.annotations
    level = "error" if code else "warning"
    assert (outcome.code, problem["level"], finding["file"]) == (code, level, "cart.py")
    assert "OPENAI_API_KEY (the `api-key` input)" in problem["message"]


def test_an_outage_warns_and_never_looks_clean(step, open_pull, model):
    pull = open_pull({"export.py": EXPORT})
    model.intercept = lambda _: refusal(503)

    outcome = step.run(pull, **model.environment)

    assert (outcome.code, outcome.outputs["complete"]) == (0, "false")
    assert [each["level"] for each in outcome.annotations] == ["warning"]
    assert all("incomplete" in text.splitlines()[0] for text in (outcome.summary, summary_of(pull)))


def test_a_finding_that_could_not_be_checked_again_still_fails_the_job(step, open_pull, model):
    pull = open_pull({"export.py": EXPORT})
    model.finds(LOST_PAGE)
    step.run(pull, **model.environment)
    push(pull, {"export.py": STILL_WRONG})

    high, critical = (step.run(pull, INPUT_FAIL_ON=gate) for gate in ("high", "critical"))

    assert (high.code, critical.code) == (1, 0)
    assert high.annotations[0]["message"] == "1 finding reached `fail-on`."
    assert "Not checked again: [The last partial page" in high.summary
