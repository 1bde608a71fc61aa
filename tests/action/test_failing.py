"""When the job fails, when it only warns, and what it says."""

import pytest

from tests.github.samples import BROKEN, crashing


@pytest.fixture
def pull(open_pull):
    return open_pull({"cart.py": BROKEN})


@pytest.mark.parametrize(
    ("name", "value", "remedy"),
    [
        ("GITHUB_TOKEN", "ghs_wrong", "set GITHUB_TOKEN (the `github-token` input) to a valid one"),
        ("GITHUB_TOKEN", "", "set the `github-token` input"),
        ("GITHUB_EVENT_NAME", "", "run this in GitHub Actions"),
        ("GITHUB_EVENT_PATH", "missing.json", "check GITHUB_EVENT_PATH"),
        ("INPUT_FAIL_ON", "sometimes", "fail-on cannot be 'sometimes'"),
        ("INPUT_DEFER_REVIEW", "maybe", "defer-review cannot be 'maybe'"),
        ("INPUT_MAX_COMMENTS", "26", "max-comments cannot be 26"),
    ],
)
def test_bad_input_fails_with_one_line_that_names_the_remedy(hub, step, pull, name, value, remedy):
    outcome = step.run(pull, **{name: value})

    [line] = outcome.log.splitlines()
    assert (outcome.code, hub.git_requests) == (2, [])
    assert line.startswith("::error ")
    assert remedy in line
    assert "ghs_" not in line


@pytest.mark.parametrize("content", ["[]", '{"repository": {"full_name": "a/b"}}'])
def test_an_event_without_a_pull_request_is_bad_input(hub, step, pull, tmp_path, content):
    (tmp_path / "event.json").write_text(content)

    outcome = step.run(pull, GITHUB_EVENT_PATH=str(tmp_path / "event.json"))

    assert (outcome.code, hub.requests) == (2, [])
    assert "names no pull request" in outcome.log


def test_broken_settings_fail_the_job_and_their_text_commands_nothing(step, open_pull):
    pull = open_pull({"cart.py": BROKEN}, {".nitless.toml": '"\\n::notice::##[x]" = 1\n'})

    outcome = step.run(pull)

    [annotation] = outcome.annotations
    assert (outcome.code, annotation["level"], pull.issue_comments) == (2, "error", [])
    assert ".nitless.toml on main: unknown setting" in annotation["message"]
    assert "##[" not in outcome.log


def test_a_partial_review_warns_and_fails_only_when_asked_to(step, pull, graders):
    graders.append(crashing("bandit"))

    lenient = step.run(pull)
    strict = step.run(pull, INPUT_FAIL_ON_INCOMPLETE="true")

    assert (lenient.code, strict.code) == (0, 3)
    [warning] = lenient.annotations
    assert warning["level"] == "warning"
    assert warning["message"].startswith("The review is incomplete: bandit")
    assert (lenient.outputs["complete"], len(pull.review_comments)) == ("false", 1)


def test_an_outage_fails_the_job_but_still_shows_the_findings(hub, step, pull):
    hub.fail("GET", "/reviews$", 503, times=10)

    outcome = step.run(pull)

    problem, finding = outcome.annotations
    assert (outcome.code, finding["file"], outcome.outputs["findings"]) == (3, "cart.py", "1")
    assert "503" in problem["message"]
    assert "`cart.py:2`" in outcome.summary


def test_a_refused_review_is_a_warning(hub, step, pull):
    hub.fail("POST", "/reviews$", 422)

    outcome = step.run(pull)

    [warning] = outcome.annotations
    assert (outcome.code, warning["level"]) == (0, "warning")
    assert "in the summary only" in warning["message"]
