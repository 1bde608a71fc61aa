"""What a run of the Action posts, prints and hands to later steps."""

import json
from pathlib import Path

import pytest

from bench import cases
from nitless.github.markers import SummaryMarker
from tests.github.fixtures import as_maintainer, push, writes
from tests.github.rendering import effects
from tests.github.samples import BROKEN, CLEAN, FIXABLE, HOSTILE, undefined
from tests.standin import READ_ONLY


def test_the_installed_command_posts_the_review_of_a_defect_that_shipped(hub, step):
    [case] = [case for case in cases.CASES if case["id"] == "click-7.1"]
    repo = hub.import_repo("pallets/click", cases.repository(case), default_ref="base")
    repo.set_branch("feature", "defect")
    pull = repo.open_pull("feature")

    outcome = step.run_program("pull_request", pull.event("opened"))

    assert (outcome.code, outcome.outputs["complete"]) == (0, "true"), outcome.log
    assert len(hub.requests) <= 15
    [comment] = as_maintainer(hub, pull).get_review_comments()
    [defect] = case["locations"]
    assert comment.path == defect["path"]
    assert defect["start"] <= comment.line <= defect["end"]
    assert f"]({comment.html_url})" in outcome.summary


def test_outputs_tell_what_stands_from_what_is_new_and_a_rerun_stays_red(hub, step, open_pull):
    pull = open_pull({"cart.py": BROKEN, "spare.py": "import os\n"})

    first = step.run(pull)
    hub.requests.clear()
    second = step.run(pull, INPUT_FAIL_ON="High")

    assert (first.code, first.annotations) == (0, [])
    expected = {"findings": "2", "new-findings": "2", "complete": "true", "head": pull.head_sha}
    assert expected.items() <= first.outputs.items()
    report, sarif = (json.loads(Path(first.outputs[o]).read_bytes()) for o in ("report", "sarif"))
    assert [found["path"] for found in report["findings"]] == ["cart.py", "spare.py"]
    assert len(sarif["runs"][0]["results"]) == 2
    assert first.summary.startswith("**Nitless: 2 open**")
    assert (second.code, second.summary) == (1, first.summary)
    [edit] = writes(hub.requests)
    assert (edit.method, SummaryMarker.read(edit.body["body"]).failed) == ("PATCH", True)
    assert (second.outputs["findings"], second.outputs["new-findings"]) == ("2", "0")
    assert [each["message"] for each in second.annotations] == ["1 finding reached `fail-on`."]


def test_a_clean_pull_request_gets_only_a_job_summary(hub, step, open_pull):
    pull = open_pull({"cart.py": CLEAN})

    outcome = step.run(pull)

    assert (outcome.code, outcome.outputs["findings"], writes(hub.requests)) == (0, "0", [])
    assert f"No findings in 1 file at {pull.head_sha[:7]}" in outcome.summary


def test_inputs_outrank_the_repositorys_settings_and_empty_ones_do_not(step, open_pull):
    settings = {".nitless.toml": 'max_comments = 0\nfail_on = "high"\n'}
    pull = open_pull({"cart.py": undefined("tax", "tip", "fee"), "paid.py": FIXABLE}, settings)

    outcome = step.run(pull, INPUT_MAX_COMMENTS="2", INPUT_FAIL_ON="")

    assert (outcome.code, len(pull.review_comments), outcome.outputs["findings"]) == (1, 2, "4")


def test_a_late_event_reviews_the_head_as_it_is_now(step, open_pull, tmp_path):
    pull = open_pull({"cart.py": CLEAN}, fork=True)
    event = tmp_path / "late.json"
    event.write_text(json.dumps(pull.event("opened")))
    push(pull, {"cart.py": BROKEN})

    outcome = step.run(pull, GITHUB_EVENT_PATH=str(event), GITHUB_EVENT_NAME="pull_request_target")

    assert [review.commit_id for review in pull.reviews] == [outcome.outputs["head"]]
    assert outcome.outputs["head"] == pull.head_sha


def test_a_forks_read_only_token_gives_annotations_and_succeeds(hub, step, open_pull):
    pull = open_pull({"cart.py": BROKEN, "paid.py": FIXABLE, "spare.py": "import os\n"}, fork=True)

    outcome = step.run(pull, GITHUB_TOKEN=hub.token("github-actions[bot]", READ_ONLY))

    assert (outcome.code, pull.reviews, pull.issue_comments) == (0, [], [])
    assert [(each["level"], each["file"], each["line"]) for each in outcome.annotations] == [
        ("error", "cart.py", "2"),
        ("warning", "paid.py", "2"),
        ("notice", "spare.py", "1"),
    ]
    assert "`shipping`" in outcome.annotations[0]["message"]
    assert '+    return status == "paid"' in outcome.summary
    assert outcome.outputs["findings"] == "3"


def test_hostile_text_commands_nothing_in_the_log_or_the_job_summary(hub, step, open_pull):
    pull = open_pull(HOSTILE, fork=True, title="::error::forged")
    token = hub.token("github-actions[bot]", READ_ONLY)

    outcome = step.run(pull, GITHUB_TOKEN=token)

    assert len(outcome.annotations) == int(outcome.outputs["findings"]) >= 2 * len(HOSTILE)
    assert {tuple(each) for each in outcome.annotations} == {
        ("level", "message", "title", "file", "line", "endLine")
    }
    assert any(each["file"].endswith(",b:c%0A.py") for each in outcome.annotations)
    assert all(line.startswith(("nitless: ", "::")) for line in outcome.log.splitlines())
    assert "##[" not in outcome.log
    assert token not in outcome.log + outcome.summary
    assert set(effects(outcome.summary)) == {"diff"}


@pytest.mark.parametrize(
    ("event", "reason"), [("push", "`push` event"), ("pull_request", "closed")]
)
def test_another_event_or_a_closed_pull_request_is_skipped(hub, step, open_pull, event, reason):
    pull = open_pull({"cart.py": BROKEN})
    pull.close()

    outcome = step.run(pull, GITHUB_EVENT_NAME=event)

    assert (outcome.code, outcome.outputs, writes(hub.requests)) == (0, {}, [])
    assert reason in outcome.summary
